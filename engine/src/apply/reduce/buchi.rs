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

use super::ahead::{Shrink, Shrunk, Step};
use super::transient::prune_transient;
use super::{Reduce, ReduceOptions, ToFixpoint, end_step, traces};
use crate::algorithm::Debt;
use crate::apply::StateMap;
use crate::apply::nba::{mapped, rebuilt, useful};
use crate::apply::nfa::Nfa;
use crate::error::Result;
use crate::model::{BuchiAutomaton, Edge, Groups, Label, Marking, Marks, State, siblings};
use crate::problem::{Direction, by_state_marks};
use crate::relation::Preorder;
use crate::simulate::{Engine, Matching, Proxy, Simulate, Strong};

pub(super) type Reduced = Shrunk<BuchiAutomaton>;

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
        let Some((next, map)) = untrimmed(self, step, lookahead, engine)? else { return Ok(None) };
        let (next, kept) = trimmed(&next, engine)?;
        Ok(Some((next, map.then(&kept))))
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
        && siblings(edges.all()).count() == automaton.transitions()
}

/// Where every run accepts, the games are direct simulation again.
fn has_games(automaton: &BuchiAutomaton) -> bool {
    let all = Marks::all(automaton.sets());
    automaton.is_generalised_buchi() && automaton.marked_edges().any(|(_, marks)| marks != all)
}

fn untrimmed(
    automaton: &BuchiAutomaton,
    step: Step,
    lookahead: usize,
    engine: &mut Engine,
) -> Result<Option<Reduced>> {
    let all = &Preorder::full(automaton.graph().states().len());
    match step {
        Step::Traces(direction) | Step::Saturate(direction) => {
            let marks = &by_state_marks(automaton, direction);
            let take =
                if step == Step::Traces(direction) { traces::shrunk } else { traces::saturated };
            on_moves(automaton, direction, engine, |moves, engine| {
                take(moves, marks, lookahead, engine)
            })
        }
        Step::Proxy(_) => merge(automaton, &Proxy.simulate(automaton, all, engine)?, engine),
        Step::Game(Debt::Fair) => prune_transient(automaton, (Debt::Fair, lookahead), engine),
        Step::Game(debt) => {
            merge(automaton, &engine.on_copies(automaton, (debt, lookahead), all)?, engine)
        }
    }
}

/// Without the states that no accepting run visits.
fn trimmed(automaton: &BuchiAutomaton, engine: &mut Engine) -> Result<Reduced> {
    let map = useful(automaton, &engine.run.budget)?;
    engine.run.check()?;
    let small = mapped(automaton, &map, engine)?;
    engine.run.work.end_phase("trim");
    Ok((small, map))
}

/// Goes on to the `next` automaton, trimmed, and tells whether there is one.
fn go_on(
    (automaton, map): &mut Reduced,
    next: Option<Reduced>,
    engine: &mut Engine,
) -> Result<bool> {
    let has_changed = next.is_some();
    if let Some((smaller, next)) = next {
        let kept = useful(&smaller, &engine.run.budget)?;
        *automaton = if kept.is_identity() { smaller } else { mapped(&smaller, &kept, engine)? };
        *map = map.then(&next.then(&kept));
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

/// Merges and prunes by a relation that compares marks at each move.
fn quotient(
    automaton: &BuchiAutomaton,
    Strong { direction, matching }: Strong,
    engine: &mut Engine,
) -> Result<Option<Reduced>> {
    on_moves(automaton, direction, engine, |moves, engine| {
        let marks =
            engine.respecting_marks(automaton, direction, &Preorder::full(moves.states()))?;
        let relation = Strong::forward(engine.enough_for(moves, matching));
        let order = relation.on_edges(&moves.edges, &marks, engine)?;
        engine.quotient(moves, &order).map(Some)
    })
}

/// Takes a `step` of word automata. With marks at least as good at each move, it keeps every finite
/// run, and so by König's lemma every infinite one.
fn on_moves(
    automaton: &BuchiAutomaton,
    direction: Direction,
    engine: &mut Engine,
    step: impl FnOnce(&Nfa, &mut Engine) -> Result<Option<Shrunk<Nfa>>>,
) -> Result<Option<Reduced>> {
    let graph = automaton.graph();
    let letters = graph.alphabet().len();
    let (edges, labels, _lease) = match automaton.marking() {
        Marking::States(_) => (
            graph.edges().clone(),
            Label::all(letters).map(|letter| (letter, Marks::NONE)).collect(),
            None,
        ),
        Marking::Edges(edges) => {
            let saturated = engine.saturated(automaton, edges)?;
            (saturated.moves, saturated.labels, Some(saturated.lease))
        }
    };
    let moves = Nfa { edges, initial: automaton.initial().to_vec(), finals: Vec::new() };
    let Some((small, map)) = step(&moves.facing(direction), engine)? else { return Ok(None) };
    let Nfa { edges, initial, .. } = small.facing(direction);
    let unsaturated = |&edge: &Edge| {
        let (label, marks) = match &mut engine.guards {
            Some(guards) => {
                (guards.marked(edge.label, Marks::NONE)?, guards.guard(edge.label).marks)
            }
            None => labels[edge.label.index()],
        };
        Ok((Edge { label, ..edge }, marks))
    };
    let edges = edges.all().iter().map(unsaturated).collect::<Result<Vec<_>>>()?;
    let small = rebuilt(automaton, &map, initial, edges.into_iter(), engine)?;
    Ok(if_changed(automaton, small, map))
}

pub(super) fn if_changed(
    old: &BuchiAutomaton,
    new: BuchiAutomaton,
    map: StateMap,
) -> Option<Reduced> {
    let is_same = map.is_identity()
        && new.initial() == old.initial()
        && new.marked_edges().eq(old.marked_edges());
    (!is_same).then_some((new, map))
}

/// Merges the classes of `order`. If that is on copies, states merge if all their copies would, which
/// is a part of the merging that is sound there.
fn merge(
    automaton: &BuchiAutomaton,
    order: &Preorder,
    engine: &mut Engine,
) -> Result<Option<Reduced>> {
    let states = automaton.graph().states().len();
    let mut keys = Groups::default();
    for state in 0..states {
        let copies = (state..order.states()).step_by(states);
        // The marks of a state belong to its edges, which must not gain any.
        let marks = match automaton.marking() {
            Marking::States(marks) if !automaton.is_plain() => marks[state],
            _ => Marks::NONE,
        };
        keys.push(copies.map(|copy| order.class_of(State::new(copy)).0).chain([marks.0]));
    }
    let map = StateMap::merging(&Preorder::from_keys(keys.iter()));
    if map.is_identity() {
        return Ok(None);
    }
    Ok(Some((mapped(automaton, &map, engine)?, map)))
}
