//! Reducing Büchi automata, by the steps that keep their language (Clemente and Mayr,
//! arXiv 1711.09946):
//!
//! | Simulation | Merges | Drops an edge in favour of |
//! |---|---|---|
//! | direct, backward | yes | any better sibling |
//! | delayed | yes | a better sibling that is on no cycle |
//! | fair | no | a better sibling that is on no cycle |
//! | proxy | yes | none |
//!
//! Two sound prunings need not be sound together. So each step uses one relation, computed on the
//! very automaton that it changes. Delayed and fair simulation need Büchi acceptance.

use super::ahead::{Shrink, Step};
use super::buchi_steps::{Reduced, quotient, retrimmed, trimmed, untrimmed};
use super::transient::prune_transient;
use super::{Reduce, ReduceOptions, ToFixpoint, end_step};
use crate::algorithm::Debt;
use crate::error::Result;
use crate::model::{BuchiAutomaton, Marking, Marks};
use crate::problem::Direction;
use crate::simulate::{Engine, Matching, Proxy, Strong};

impl Reduce<BuchiAutomaton> for Strong {
    fn reduce(&self, automaton: &BuchiAutomaton, engine: &mut Engine) -> Result<Reduced> {
        let mut current = trimmed(automaton, engine)?;
        let next = quotient(&current.0, *self, engine)?;
        go_on(&mut current, next, engine).map(|_| current)
    }

    fn reduce_with(
        &self,
        automaton: &BuchiAutomaton,
        options: ReduceOptions,
        engine: &mut Engine,
    ) -> Result<Option<Reduced>> {
        let (Matching::Simulation, Some(lookahead)) = (self.matching, options.of_one_step()) else {
            return Ok(None);
        };
        let step = (Step::Traces(self.direction), lookahead);
        Shrink::after(trimmed(automaton, engine)?, step, engine).map(Some)
    }
}

impl Reduce<BuchiAutomaton> for Proxy {
    fn reduce(&self, automaton: &BuchiAutomaton, engine: &mut Engine) -> Result<Reduced> {
        Shrink::after(trimmed(automaton, engine)?, (Step::Proxy(Direction::Forward), 1), engine)
    }
}

impl Reduce<BuchiAutomaton> for Debt {
    fn reduce(&self, automaton: &BuchiAutomaton, engine: &mut Engine) -> Result<Reduced> {
        by_game(automaton, (*self, 1), engine)
    }

    fn reduce_with(
        &self,
        automaton: &BuchiAutomaton,
        options: ReduceOptions,
        engine: &mut Engine,
    ) -> Result<Option<Reduced>> {
        options.of_one_step().map(|steps| by_game(automaton, (*self, steps), engine)).transpose()
    }
}

impl Reduce<BuchiAutomaton> for ToFixpoint {
    fn reduce(&self, automaton: &BuchiAutomaton, engine: &mut Engine) -> Result<Reduced> {
        automaton.clone().shrunk(ReduceOptions::default(), engine)
    }

    fn reduce_with(
        &self,
        automaton: &BuchiAutomaton,
        options: ReduceOptions,
        engine: &mut Engine,
    ) -> Result<Option<Reduced>> {
        automaton.clone().shrunk(options, engine).map(Some)
    }
}

/// Cheapest first. Fair simulation prunes all that delayed simulation would.
const STEPS: [Step; 5] = [
    Step::Proxy(Direction::Forward),
    Step::Traces(Direction::Forward),
    Step::Traces(Direction::Backward),
    Step::Game(Debt::Delayed),
    Step::Game(Debt::Fair),
];

impl Shrink for BuchiAutomaton {
    fn measure(&self) -> [usize; 3] {
        [self.graph().states().len(), self.transitions(), self.initial().len()]
    }

    fn plain(self, engine: &mut Engine) -> Result<Reduced> {
        let (mut current, mut idle) = (trimmed(&{ self }, engine)?, Vec::new());
        while let Some(&step) =
            plain_steps(&current.0, engine).iter().find(|step| !idle.contains(*step))
        {
            let next = match step {
                Step::Traces(direction) => {
                    quotient(&current.0, Strong { direction, ..Strong::FORWARD }, engine)?
                }
                _ => untrimmed(&current.0, step, 1, engine)?,
            };
            if go_on(&mut current, next, engine)? {
                idle.clear();
                // A quotient leaves nothing for itself, unless it has joined the marks of edges.
                if !matches!((step, current.0.marking()), (Step::Traces(_), Marking::States(_))) {
                    continue;
                }
            }
            idle.push(step);
        }
        Ok(current)
    }

    fn steps(&self, engine: &Engine) -> &'static [Step] {
        // Without a choice, lookahead shows nothing new.
        if is_deterministic(self, engine) && engine.allowance.is_bounded() {
            return &[];
        }
        if has_games(self) { &STEPS } else { &STEPS[..3] }
    }

    fn take(&self, step: Step, lookahead: usize, engine: &mut Engine) -> Result<Option<Reduced>> {
        untrimmed(self, step, lookahead, engine)?.map(|next| retrimmed(next, engine)).transpose()
    }
}

/// The steps without lookahead that may change a trimmed `automaton`.
fn plain_steps(automaton: &BuchiAutomaton, engine: &Engine) -> &'static [Step] {
    const WITHOUT_CHOICE: [Step; 2] = [Step::Traces(Direction::Forward), Step::Game(Debt::Delayed)];
    // Without a choice there is nothing to prune, and no two states share a word.
    match (is_deterministic(automaton, engine), has_games(automaton)) {
        (true, true) => &WITHOUT_CHOICE,
        (true, false) => &WITHOUT_CHOICE[..1],
        (false, true) => &STEPS[1..],
        (false, false) => &STEPS[1..3],
    }
}

/// Whether it is known to have no two runs for a word.
fn is_deterministic(automaton: &BuchiAutomaton, engine: &Engine) -> bool {
    let edges = automaton.graph().edges();
    engine.guards.is_none()
        && automaton.initial().len() <= 1
        && edges.len() == automaton.transitions()
        && edges.is_deterministic()
}

/// Where every run accepts, the games are direct simulation again.
fn has_games(automaton: &BuchiAutomaton) -> bool {
    let all = Marks::all(automaton.sets());
    automaton.is_generalised_buchi() && automaton.marked_edges().any(|(_, marks)| marks != all)
}

/// Goes on to the `next` automaton, trimmed, and tells whether there is one.
fn go_on(
    (automaton, map): &mut Reduced,
    next: Option<Reduced>,
    engine: &mut Engine,
) -> Result<bool> {
    let has_changed = next.is_some();
    if let Some(next) = next {
        let (smaller, next) = retrimmed(next, engine)?;
        (*automaton, *map) = (smaller, map.then(&next));
    }
    end_step(map.states(), engine).map(|()| has_changed)
}

/// One row of the table above, once.
fn by_game(
    automaton: &BuchiAutomaton,
    game: (Debt, usize),
    engine: &mut Engine,
) -> Result<Reduced> {
    game.0.check(automaton)?;
    let mut current = trimmed(automaton, engine)?;
    if game.0 == Debt::Delayed {
        let merged = untrimmed(&current.0, Step::Game(game.0), game.1, engine)?;
        go_on(&mut current, merged, engine)?;
    }
    let pruned = prune_transient(&current.0, game, engine)?;
    go_on(&mut current, pruned, engine).map(|_| current)
}
