//! Delayed and fair simulation (Etessami, Wilke and Schuller), as nested fixpoints on rows.
//!
//! Spoiler moves from `u`, Duplicator answers from `v` with the same letter, and whoever cannot
//! move loses. Let `step(X)` be the pairs from which Duplicator can answer each move into `X`, and
//! `Fu` and `Fv` those whose left and right state accepts. Both relations are the largest `Z` with
//! `Z ⊆ step(Z)` and `Z ∩ Fu ⊆ W`, where `W` holds the pairs from which Duplicator, inside `Z`,
//! can settle a debt of acceptance:
//!
//! - delayed, by accepting: `W = μY. Z ∩ (Fv ∪ step(Y))`;
//! - fair, also by a play in which Spoiler accepts no more:
//!   `W = μY. νX. Z ∩ (Fv ∪ step(Y) ∪ (step(X) \ Fu))`.
//!
//! Both lie between direct simulation and the simulation that ignores acceptance, so only the
//! pairs in between are ever open. With `p` of those, each fixpoint changes at most `p` times, and
//! a change costs at most `m²` steps for `m` edges. In practice the outer ones take a few rounds.

mod pairs;
mod step;
#[cfg(test)]
mod tests;

use super::fixpoint::{self, Costs, Dirty, Moves, Numbering, Pullback, strong};
use super::tiny;
use crate::bits::{BitSet, Bits, Row};
use crate::error::Result;
use crate::model::{Edges, State};
use crate::relation::Preorder;
use crate::run::{Run, Tally};
use pairs::Pairs;
use step::{Arena, Step, Trend, Worker};

/// What Duplicator owes for Spoiler's accepting states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Debt {
    /// An accepting state then or later, for each of them.
    Delayed,
    /// Infinitely many accepting states, if they are infinitely many.
    Fair,
}

/// A simulation game on a plain Büchi automaton.
#[derive(Clone, Copy)]
pub struct Game<'a> {
    /// The moves of both players.
    pub edges: &'a Edges,
    pub(crate) accepting: &'a BitSet,
    /// When Duplicator wins an infinite play.
    pub debt: Debt,
    /// A direct simulation inside `upper`.
    pub lower: &'a Preorder,
    /// The pairs that a play may visit.
    pub upper: &'a Preorder,
}

impl Game<'_> {
    /// The pairs from which Duplicator wins.
    pub(crate) fn solve(self, run: &mut Run) -> Result<Preorder> {
        if tiny::fits(self.edges.states(), self.edges.len()) {
            return Ok(tiny::play(&self, run));
        }
        self.solve_by(&Costs::DEFAULT, run)
    }

    fn solve_by(self, costs: &Costs, run: &mut Run) -> Result<Preorder> {
        // Direct simulation has chosen a numbering for its rows, which suits the game's too.
        let mut states = Vec::from_iter(State::all(self.edges.states()));
        states.sort_by_key(|&state| self.lower.column(self.lower.class_of(state)));
        let numbering = Numbering::in_order(self.edges, states);
        let (moves, states) =
            (&Moves::new(self.edges, &numbering, costs, run)?, &numbering.representatives);
        let universe = moves.universe;

        let upper = Pullback::new(self.upper, states, universe, run)?;
        let relation = Pairs::new(strong::simulation(moves, upper, costs, run)?, universe);
        let lower = Pullback::new(self.lower, states, universe, run)?;
        let direct = Pairs::from_fn(universe, |state| lower.above(lower.class_of(state)).0, run)?;
        let accepting = (0..states.len()).filter(|&node| self.accepting.has(states[node].index()));
        let accepting = universe.compact(Row::from_sorted(accepting)).0;
        if State::all(moves.states).any(|state| !relation.agrees_with(&direct, state)) {
            let arena = &Arena::new(moves, costs, &run.budget)?;
            let mut solver =
                Fixpoints { arena, accepting, workers: Vec::new(), tally: Tally::default(), run };
            solver.shrink_to_winning(&relation, &direct, self.debt)?;
            solver.workers.iter().for_each(|worker| worker.count_work(&mut solver.run.work));
        }
        run.work.end_phase("game");
        let (rows, sizes) = relation.into_rows();
        Preorder::from_sized_blocks(&numbering.node_of, rows, &sizes, run)
    }
}

/// The nested fixpoints of one game.
struct Fixpoints<'s, 'a, 'r> {
    arena: &'s Arena<'a>,
    accepting: Row,
    workers: Vec<Worker<'a>>,
    tally: Tally,
    run: &'s mut Run<'r>,
}

impl<'s, 'a> Fixpoints<'s, 'a, '_> {
    /// Shrinks `relation`, the `Z` above, which contains `direct`.
    fn shrink_to_winning(&mut self, relation: &Pairs, direct: &Pairs, debt: Debt) -> Result<()> {
        let (arena, states) = (self.arena, State::all(self.arena.moves.states));
        while states.clone().any(|state| !relation.agrees_with(direct, state)) {
            self.run.work.count("game rounds", 1);
            let won = self.winning(relation, direct, debt)?;
            let step = Step { arena, pairs: relation, trend: Trend::Shrink, limit: direct };
            let indebted = Vec::from_iter(self.accepting.ones().map(State::new));
            let Some(dirty) = self.adopt(&step, &won, indebted.into_iter())? else { break };
            self.solve(&step, dirty)?;
        }
        Ok(())
    }

    /// The `W` above.
    fn winning(&mut self, relation: &Pairs, direct: &Pairs, debt: Debt) -> Result<Pairs> {
        let (arena, universe) = (self.arena, self.arena.moves.universe);
        let accepting = self.accepting.clone();
        let start = |state| {
            let paid = universe.intersection(relation.row(state).view(), accepting.view());
            if debt == Debt::Fair {
                universe.union(paid.view(), direct.row(state).view())
            } else {
                paid
            }
        };
        let won = Pairs::from_fn(universe, start, self.run)?;
        let grow = Step { arena, pairs: &won, trend: Trend::Grow, limit: relation };
        self.solve_all(&grow)?;
        // Duplicator also wins by keeping to `relation` until Spoiler next accepts, and being in
        // `won` then.
        let start = |state: State| {
            if accepting.has(state.index()) { &won } else { relation }.row(state).view().to_row()
        };
        let is_open =
            |state: State| !won.agrees_with(relation, state) && !accepting.has(state.index());
        while debt == Debt::Fair && State::all(universe.columns).any(is_open) {
            let trial = Pairs::from_fn(universe, start, self.run)?;
            self.solve_all(&Step { arena, pairs: &trial, trend: Trend::Shrink, limit: &won })?;
            let Some(dirty) = self.adopt(&grow, &trial, State::all(universe.columns))? else {
                break;
            };
            self.solve(&grow, dirty)?;
        }
        Ok(won)
    }

    fn solve_all(&mut self, step: &Step<'_, 'a>) -> Result<()> {
        let open = State::all(self.arena.moves.states)
            .filter(|&state| !step.pairs.agrees_with(step.limit, state));
        self.solve(step, open.map(|state| self.arena.doubt(state)).collect())
    }

    fn solve(&mut self, step: &Step<'_, 'a>, dirty: Vec<Dirty>) -> Result<()> {
        let Arena { moves, costs, .. } = self.arena;
        fixpoint::solve(&mut { *step }, &mut self.workers, dirty, moves.states, costs, self.run)
    }

    /// Gives the pairs of `step` some `rows` of `other`, which lie further along its trend. If that
    /// changes any, it returns the rows that are now in doubt.
    fn adopt(
        &mut self,
        step: &Step,
        other: &Pairs,
        rows: impl Iterator<Item = State>,
    ) -> Result<Option<Vec<Dirty>>> {
        let (universe, mut dirty) = (&self.arena.moves.universe, None);
        for state in rows.filter(|&state| !step.pairs.agrees_with(other, state)) {
            self.run.check()?;
            let (new, mut changed) = (other.row(state), Row::default());
            step.pairs.update(state, |old| {
                changed = match step.trend {
                    Trend::Grow => universe.difference(new.view(), old),
                    Trend::Shrink => universe.difference(old, new.view()),
                };
                new.view().to_row()
            })?;
            let (changed, count) = universe.compact(changed);
            step.doubt_predecessors(
                state,
                changed.view(),
                count,
                &mut self.tally,
                dirty.get_or_insert_default(),
            )?;
        }
        Ok(dirty)
    }
}
