//! The steps that jobs take on Büchi automata.

use super::StateMap;
use super::emptiness::{has_accepting_cycle, inner_edges};
use crate::bits::{BitSet, Bits};
use crate::error::{Error, Result};
use crate::model::formula::GuardStore;
use crate::model::{BuchiAutomaton, Condition, Edge, Graph, Marking, Marks, Names, State};
use crate::run::{Budget, Run};
use crate::simulate::Engine;

/// An automaton on the new states of `map`, with the given `initial` ones and marked `edges`.
/// A merged state gets the marks of all its members.
pub(super) fn rebuilt(
    old: &BuchiAutomaton,
    map: &StateMap,
    initial: Vec<State>,
    edges: impl Iterator<Item = (Edge, Marks)>,
    engine: &mut Engine,
) -> Result<BuchiAutomaton> {
    let edges = match (&mut engine.guards, old.marking()) {
        (None, Marking::States(_)) => edges.collect(),
        (None, Marking::Edges(_)) => tidy_letters(old, edges.collect(), &engine.run.budget)?,
        (Some(guards), Marking::Edges(_)) => tidy_guards(old, edges.collect(), guards)?,
        (Some(guards), Marking::States(_)) => {
            tidy_guards(old, edges.map(|(edge, _)| (edge, Marks::NONE)).collect(), guards)?
        }
    };
    let (states, alphabet) = (map.names(old.graph().states()), engine.alphabet(old.graph()));
    let new = match old.marking() {
        Marking::States(old_marks) => {
            let mut marks = vec![Marks::NONE; map.states()];
            for (state, &own) in State::all(old_marks.len()).zip(old_marks) {
                if let Some(new) = map.get(state) {
                    marks[new.index()] = marks[new.index()] | own;
                }
            }
            let graph = Graph::new(states, alphabet, edges.iter().map(|edge| edge.0).collect());
            BuchiAutomaton::with_marked_states(graph, initial, old.sets(), marks)
        }
        Marking::Edges(_) => {
            BuchiAutomaton::with_marked_edges(states, alphabet, initial, old.sets(), edges)
        }
    };
    let captions = old.captions().map(|captions| map.names(captions));
    Ok(new.with_condition_of(old).with_captions(captions).with_header(old.header().lasting()))
}

/// Of edges that differ only in their marks, the best stay. Under generalised Büchi acceptance they
/// become one with the marks of all: a run that takes it infinitely often could have taken each in
/// turn. Under `Fin` it could not.
fn tidy_letters(
    old: &BuchiAutomaton,
    mut edges: Vec<(Edge, Marks)>,
    budget: &Budget,
) -> Result<Vec<(Edge, Marks)>> {
    edges.sort_unstable();
    edges.dedup();
    let (order, mut kept, mut pace) = (old.mark_order(), Vec::new(), budget.pace());
    for same in edges.chunk_by(|a, b| a.0 == b.0) {
        if old.is_generalised_buchi() {
            kept.push((same[0].0, same.iter().map(|edge| edge.1).collect()));
        } else {
            pace.step(same.len() * same.len())?;
            let is_beaten =
                |own| same.iter().any(|&(_, rival)| rival != own && order.le(own, rival));
            kept.extend(same.iter().filter(|edge| !is_beaten(edge.1)));
        }
    }
    Ok(kept)
}

/// Like [`tidy_letters`], for each valuation.
fn tidy_guards(
    old: &BuchiAutomaton,
    mut edges: Vec<(Edge, Marks)>,
    guards: &mut GuardStore,
) -> Result<Vec<(Edge, Marks)>> {
    guards.order = old.mark_order();
    edges.sort_unstable();
    let mut kept = Vec::with_capacity(edges.len());
    for leaving in edges.chunk_by(|a, b| a.0.source == b.0.source) {
        let mut moves = guards.normal_form(guards.marked_moves(leaving))?;
        if old.is_generalised_buchi() && old.sets() > 1 {
            moves = guards.join_marks(&moves)?;
        }
        guards.add_marked_edges(leaving[0].0.source, &moves, &mut kept)?;
    }
    Ok(kept)
}

/// The image under `map`, without the edges that touch a dropped state.
pub(super) fn mapped(
    automaton: &BuchiAutomaton,
    map: &StateMap,
    engine: &mut Engine,
) -> Result<BuchiAutomaton> {
    let edges = automaton
        .marked_edges()
        .filter_map(|(edge, marks)| Some((edge.try_mapped(|state| map.get(state))?, marks)));
    rebuilt(automaton, map, map.image(automaton.initial()), edges, engine)
}

/// The `new` automaton with its `map`, unless it is the `old` one.
pub(super) fn if_changed(
    old: &BuchiAutomaton,
    new: BuchiAutomaton,
    map: StateMap,
) -> Option<(BuchiAutomaton, StateMap)> {
    let is_same = map.is_identity()
        && new.initial() == old.initial()
        && new.marked_edges().eq(old.marked_edges());
    (!is_same).then_some((new, map))
}

/// Keeps the states that can be reached from an initial one.
pub(super) fn reachable(automaton: &BuchiAutomaton, run: &Run) -> Result<StateMap> {
    let edges = automaton.graph().edges();
    Ok(StateMap::keeping(edges.states(), &edges.reach(automaton.initial(), run)?))
}

/// Keeps the states that some accepting run visits.
pub(super) fn useful(automaton: &BuchiAutomaton, run: &Run) -> Result<StateMap> {
    let (edges, condition) = (automaton.graph().edges(), automaton.condition());
    let (components, reached) = (edges.components(), edges.reach(automaton.initial(), run)?);
    run.check()?;
    let inner = inner_edges(&components, automaton.marked_edges());
    let mut live = BitSet::empty(edges.states());
    for (states, inner) in components.members.iter().zip(inner.iter()) {
        let mut leaving = states.iter().flat_map(|&state| edges.leaving(state));
        if reached.has(states[0].index())
            && (leaving.any(|edge| live.has(edge.target.index()))
                || has_accepting_cycle(inner, &condition, &run.budget)?)
        {
            states.iter().for_each(|state| live.set(state.index()));
        }
    }
    Ok(StateMap::keeping(edges.states(), &live))
}

/// The marks that the edges of `side` lack to be read under the condition of `other`. Where every
/// run accepts, every edge has the best marks that there are.
pub(super) fn implied_marks(side: &BuchiAutomaton, other: &BuchiAutomaton) -> Result<Marks> {
    let [own, theirs] = [side, other].map(|automaton| automaton.condition().sorted());
    let best = other.mark_order().top(other.sets());
    let accepts = |marks: Marks| theirs.holds(&|edges| edges.has(marks));
    match best {
        _ if own == theirs || other.sets() == 0 && theirs == Condition::TRUE => Ok(Marks::NONE),
        Some(best) if side.sets() == 0 && own == Condition::TRUE && accepts(best) => Ok(best),
        _ if side.is_generalised_buchi() && other.is_generalised_buchi() => {
            Err(Error::DifferentSets(side.sets(), other.sets()))
        }
        _ => Err(Error::DifferentConditions(
            side.condition().to_string(),
            other.condition().to_string(),
        )),
    }
}

/// Both side by side, without initial states; those of `b` come last. Each side gets its `implied`
/// marks, and `b` has the labels of both.
pub(super) fn union([a, b]: [&BuchiAutomaton; 2], implied: [Marks; 2]) -> BuchiAutomaton {
    let (offset, sets) = (a.graph().states().len(), a.sets().max(b.sets()));
    let states = Names::numbered(offset + b.graph().states().len());
    let alphabet = b.graph().alphabet().clone();
    let sides = [(a, 0, implied[0]), (b, offset as u32, implied[1])];
    let edges = sides.into_iter().flat_map(|(side, by, implied)| {
        side.marked_edges().map(move |(Edge { source, label, target }, marks)| {
            (Edge::new(source.0 + by, label.0, target.0 + by), marks | implied)
        })
    });
    let both = if let (Marking::States(in_a), Marking::States(in_b)) = (a.marking(), b.marking()) {
        let graph = Graph::new(states, alphabet, edges.map(|(edge, _)| edge).collect());
        let marks =
            in_a.iter().map(|&m| m | implied[0]).chain(in_b.iter().map(|&m| m | implied[1]));
        BuchiAutomaton::with_marked_states(graph, Vec::new(), sets, marks.collect())
    } else {
        BuchiAutomaton::with_marked_edges(states, alphabet, Vec::new(), sets, edges.collect())
    };
    both.with_condition_of(if a.is_generalised_buchi() { b } else { a })
}
