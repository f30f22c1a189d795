//! Pruning a Büchi automaton in favour of edges that lie on no cycle.
//!
//! A run takes finitely many of those, so it can be led onto a better one at each chance and still
//! accept in the end. Initial states count as the targets of such edges.

use hashbrown::HashSet;

use super::ahead::Shrunk;
use crate::algorithm::Debt;
use crate::apply::StateMap;
use crate::apply::dominance::dominator;
use crate::apply::nba::{if_changed, rebuilt};
use crate::error::Result;
use crate::model::formula::{GuardStore, Move};
use crate::model::{BuchiAutomaton, Edge, Marks, State, siblings};
use crate::relation::Preorder;
use crate::run::Pace;
use crate::simulate::Engine;

pub(super) fn prune_transient(
    automaton: &BuchiAutomaton,
    game: (Debt, usize),
    engine: &mut Engine,
) -> Result<Option<Shrunk<BuchiAutomaton>>> {
    let (edges, initial) = (automaton.graph().edges(), automaton.initial());
    let pruner = Pruner { automaton, component_of: edges.components().component_of };
    if initial.len() <= 1 && !pruner.has_choice(engine.guards.as_mut())? {
        return Ok(None);
    }
    let order = &engine.on_copies(automaton, game, &Preorder::full(edges.states()))?;
    let mut pace = engine.run.budget.pace();
    let kept = match &mut engine.guards {
        Some(guards) => pruner.on_guards(order, guards)?,
        None => pruner.on_letters(order, &mut pace)?,
    };
    let is_beaten = beaten_by(order, initial.iter().copied());
    let mut starts = Vec::new();
    for &state in initial {
        pace.step(initial.len())?;
        starts.extend((!is_beaten(state)).then_some(state));
    }
    let map = StateMap::identity(edges.states());
    Ok(if_changed(automaton, rebuilt(automaton, &map, starts, kept.into_iter(), engine)?, map))
}

struct Pruner<'a> {
    automaton: &'a BuchiAutomaton,
    component_of: Vec<u32>,
}

impl Pruner<'_> {
    fn is_transient(&self, source: State, target: State) -> bool {
        self.component_of[source.index()] != self.component_of[target.index()]
    }

    /// The edges of each state and letter that has several, one of them on no cycle.
    fn choices(&self) -> impl Iterator<Item = &[Edge]> {
        let is_transient = |edge: &Edge| self.is_transient(edge.source, edge.target);
        let all = siblings(self.automaton.graph().edges().all());
        all.filter(move |edges| edges.len() > 1 && edges.iter().any(is_transient))
    }

    fn has_choice(&self, guards: Option<&mut GuardStore>) -> Result<bool> {
        let Some(guards) = guards else { return Ok(self.choices().next().is_some()) };
        let edges = self.automaton.graph().edges();
        for edge in edges.all().iter().filter(|edge| self.is_transient(edge.source, edge.target)) {
            guards.pace.step(edges.leaving(edge.source).len())?;
            for other in edges.leaving(edge.source).iter().filter(|e| e.target != edge.target) {
                let [own, theirs] = [edge, other].map(|edge| guards.guard(edge.label).valuations);
                if guards.meet(own, theirs)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The edges that stay.
    fn on_letters(&self, order: &Preorder, pace: &mut Pace) -> Result<Vec<(Edge, Marks)>> {
        let mut dropped = HashSet::<Edge>::new();
        for siblings in self.choices() {
            let rivals = siblings.iter().filter(|edge| self.is_transient(edge.source, edge.target));
            let is_beaten = beaten_by(order, rivals.map(|edge| edge.target));
            for edge in siblings {
                pace.step(siblings.len())?;
                dropped.extend(is_beaten(edge.target).then_some(edge));
            }
        }
        Ok(self.automaton.marked_edges().filter(|(edge, _)| !dropped.contains(edge)).collect())
    }

    /// What stays of each edge.
    fn on_guards(&self, order: &Preorder, guards: &mut GuardStore) -> Result<Vec<(Edge, Marks)>> {
        let (edges, mut kept) = (Vec::from_iter(self.automaton.marked_edges()), Vec::new());
        for leaving in edges.chunk_by(|a, b| a.0.source == b.0.source) {
            let source = leaving[0].0.source;
            let beats = |(rival, _): Move, (own, _): Move| {
                let has_priority = rival < own || !self.is_transient(source, own);
                self.is_transient(source, rival)
                    && order.le(own, rival)
                    && (has_priority || !order.le(rival, own))
            };
            let (moves, mut left) = (guards.marked_moves(leaving), Vec::new());
            guards.prune(&moves, &moves, beats, &mut left)?;
            guards.add_marked_edges(source, &left, &mut kept)?;
        }
        Ok(kept)
    }
}

/// Tells whether one of `rivals` is above a state, unless the state is the first of its class there.
fn beaten_by(order: &Preorder, rivals: impl Iterator<Item = State>) -> impl Fn(State) -> bool {
    let class = |state: State| State(order.class_of(state).0);
    let mut rivals: Vec<(State, State)> = rivals.map(|rival| (class(rival), rival)).collect();
    rivals.sort_unstable();
    rivals.dedup_by_key(|&mut (class, _)| class);
    let (classes, firsts): (Vec<State>, Vec<State>) = rivals.into_iter().unzip();
    move |state| {
        classes.binary_search(&class(state)).is_ok_and(|equal| firsts[equal] != state)
            || dominator(order, class(state), &classes).is_some()
    }
}
