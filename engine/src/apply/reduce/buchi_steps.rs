//! The single steps by which a Büchi automaton shrinks; [`buchi`](super::buchi) says which are sound.

use super::ahead::{Shrunk, Step};
use super::traces;
use super::transient::prune_transient;
use crate::algorithm::Debt;
use crate::apply::StateMap;
use crate::apply::nba::{if_changed, mapped, rebuilt, useful};
use crate::apply::nfa::Nfa;
use crate::error::Result;
use crate::model::{BuchiAutomaton, Edge, Groups, Label, Marking, Marks, State};
use crate::problem::{Direction, by_state_marks};
use crate::relation::Preorder;
use crate::simulate::{Engine, Proxy, Simulate, Strong};

pub(super) type Reduced = Shrunk<BuchiAutomaton>;

/// The automaton after `step`, or `None` if that changes nothing.
pub(super) fn untrimmed(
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
pub(super) fn trimmed(automaton: &BuchiAutomaton, engine: &mut Engine) -> Result<Reduced> {
    let map = useful(automaton, &engine.run)?;
    engine.run.check()?;
    let small = mapped(automaton, &map, engine)?;
    engine.run.work.end_phase("trim");
    Ok((small, map))
}

/// What a step has left, trimmed again.
pub(super) fn retrimmed((automaton, map): Reduced, engine: &mut Engine) -> Result<Reduced> {
    let kept = useful(&automaton, &engine.run)?;
    let small = if kept.is_identity() { automaton } else { mapped(&automaton, &kept, engine)? };
    Ok((small, map.then(&kept)))
}

/// Merges and prunes by a relation that compares marks at each move.
pub(super) fn quotient(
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
