//! The relations on Büchi automata.

use super::players::Players;
use super::{Advantage, Engine, Simulate, Strong};
use crate::algorithm::lookahead::Acceptance;
use crate::algorithm::{Debt, Game, ProblemClass};
use crate::bits::BitSet;
use crate::error::{Error, Result};
use crate::model::{BuchiAutomaton, Edge, Marking, Marks, State};
use crate::problem::{Direction, Saturated, by_state_marks, degeneralised};
use crate::relation::Preorder;

/// Direct and backward simulation and their bisimulations, which compare marks at each move.
impl Simulate<BuchiAutomaton> for Strong {
    fn class(&self) -> ProblemClass {
        self.problem_class()
    }

    fn simulate(
        &self,
        automaton: &BuchiAutomaton,
        initial: &Preorder,
        engine: &mut Engine,
    ) -> Result<Preorder> {
        let initial = engine.respecting_marks(automaton, self.direction, initial)?;
        match automaton.marking() {
            Marking::States(_) => self.on_edges(automaton.graph().edges(), &initial, engine),
            Marking::Edges(edges) => {
                let saturated = engine.saturated(automaton, edges)?;
                self.on_edges(&saturated.moves, &initial, engine)
            }
        }
    }

    fn simulate_with(
        &self,
        automaton: &BuchiAutomaton,
        advantage: Advantage,
        initial: &Preorder,
        engine: &mut Engine,
    ) -> Result<Option<Preorder>> {
        let marks = &engine.within(by_state_marks(automaton, self.direction), initial)?;
        let ends = if self.direction == Direction::Forward { &[] } else { automaton.initial() };
        let saturated = match automaton.marking() {
            Marking::States(_) => None,
            Marking::Edges(edges) => Some(engine.saturated(automaton, edges)?),
        };
        let edges = saturated.as_ref().map_or(automaton.graph().edges(), |it| &it.moves);
        self.on_edges_with(edges, (marks, ends), advantage, engine)
    }
}

/// Delayed and fair simulation.
impl Simulate<BuchiAutomaton> for Debt {
    fn class(&self) -> ProblemClass {
        ProblemClass::Game
    }

    fn simulate(
        &self,
        automaton: &BuchiAutomaton,
        initial: &Preorder,
        engine: &mut Engine,
    ) -> Result<Preorder> {
        self.check(automaton)?;
        Ok(engine.on_copies(automaton, (*self, 1), initial)?.restricted(initial.states()))
    }

    fn simulate_with(
        &self,
        automaton: &BuchiAutomaton,
        advantage: Advantage,
        initial: &Preorder,
        engine: &mut Engine,
    ) -> Result<Option<Preorder>> {
        let Advantage::Lookahead(steps) = advantage else { return Ok(None) };
        self.check(automaton)?;
        Ok(Some(engine.on_copies(automaton, (*self, steps), initial)?.restricted(initial.states())))
    }
}

impl Debt {
    /// Refuses an automaton on which the game is not defined.
    pub(crate) fn check(self, automaton: &BuchiAutomaton) -> Result<()> {
        let relation = if self == Self::Delayed { "delayed" } else { "fair" };
        match automaton.is_generalised_buchi() {
            true => Ok(()),
            false => {
                Err(Error::UnsuitableAcceptance { relation, acceptance: automaton.acceptance() })
            }
        }
    }
}

impl Engine<'_> {
    /// The marked `edges` of `automaton` as moves.
    pub fn saturated(
        &mut self,
        automaton: &BuchiAutomaton,
        edges: &[(Edge, Marks)],
    ) -> Result<Saturated> {
        let (states, order) = (automaton.graph().states().len(), automaton.mark_order());
        Saturated::new(states, edges, order, self.guards.as_mut(), &self.run.budget)
    }

    /// The pairs of `initial` that the marks on states allow and, looking backward, the initial
    /// states.
    pub fn respecting_marks(
        &self,
        automaton: &BuchiAutomaton,
        direction: Direction,
        initial: &Preorder,
    ) -> Result<Preorder> {
        let marks = self.within(by_state_marks(automaton, direction), initial)?;
        match direction {
            Direction::Forward => Ok(marks),
            Direction::Backward => self.respecting(automaton.initial(), &marks),
        }
    }

    /// Delayed or fair simulation with some lookahead, on a plain automaton or on any other's
    /// [`degeneralised`] form.
    pub fn on_copies(
        &mut self,
        automaton: &BuchiAutomaton,
        (debt, lookahead): (Debt, usize),
        initial: &Preorder,
    ) -> Result<Preorder> {
        let Some(accepting) = automaton.accepting() else {
            let (plain, _lease) = degeneralised(automaton, &self.run.budget)?;
            let originals = State::all(initial.states()).cycle().take(plain.graph().states().len());
            return self.on_copies(
                &plain,
                (debt, lookahead),
                &initial.clone().among(&Vec::from_iter(originals)),
            );
        };
        let direct = Strong::FORWARD.simulate(automaton, initial, self)?;
        if accepting.len() == direct.states() && lookahead == 1 {
            return Ok(direct);
        }

        let Players { states, edges, of_state } =
            &Players::new(automaton.graph().edges(), &direct, &self.run)?;
        let accepting =
            &BitSet::of(states.len(), accepting.iter().map(|q| of_state[q.index()].index()));
        let _direct = direct.lease(&self.run.budget)?;
        let (lower, upper) = (direct.among(states), &initial.clone().among(states));
        let _upper = upper.lease(&self.run.budget)?;
        let order = match lookahead {
            1 => self.play(&Game { edges, accepting, debt, lower: &lower, upper })?,
            _ => {
                let acceptance = Acceptance::Buchi(debt, [accepting; 2]);
                self.look_ahead([edges; 2], upper, acceptance, lower, lookahead)?
            }
        };
        Ok(order.among(of_state))
    }
}
