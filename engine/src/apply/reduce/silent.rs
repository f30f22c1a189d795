//! Reducing an LTS by a weak or branching relation.
//!
//! Each step only merges states or drops edges, so no result is larger than its input.

use hashbrown::HashSet;

use super::words::named;
use super::{Reduce, end_step};
use crate::algorithm::{Answer, SilentRelation};
use crate::apply::StateMap;
use crate::apply::branching::{branching_quotient, silent_successors};
use crate::apply::nfa::Nfa;
use crate::bits::Bits;
use crate::error::Result;
use crate::model::{Edge, Edges, Label, Lts, State, siblings};
use crate::relation::Preorder;
use crate::run::{Pace, Run};
use crate::simulate::{Engine, Strong};

/// The search for redundant edges takes about so many steps in all, and so many more for each edge.
const STEPS: usize = 1 << 24;
const STEPS_PER_EDGE: usize = 4;

impl Reduce<Lts> for SilentRelation {
    fn reduce(&self, lts: &Lts, engine: &mut Engine) -> Result<(Lts, StateMap)> {
        let Some(silent) = Lts::silent_in(&[lts], lts.graph().alphabet())? else {
            let strong = if self.is_symmetric() { Strong::BISIMULATION } else { Strong::FORWARD };
            return strong.reduce(lts, engine);
        };
        let (edges, divergence) = (lts.graph().edges(), self.divergence());
        let reached = edges.reach(&[lts.initial()], &engine.run)?;
        engine.run.work.end_phase("reach");
        let (edges, mut map) = if reached.count() == edges.states() {
            branching_quotient(edges, silent, divergence, engine)?
        } else {
            let (part, kept) = Nfa::from(lts).keeping(&reached, &engine.run)?;
            let (edges, merged) = branching_quotient(&part.edges, silent, divergence, engine)?;
            (edges, kept.then(&merged))
        };
        let mut small = Nfa { edges, initial: map.image(&[lts.initial()]), finals: Vec::new() };
        if !matches!(self, Self::Bisimulation(Answer::Branching, _)) {
            let next;
            (small, next) = coarsened(small, *self, silent, engine)?;
            map = map.then(&next);
        }
        end_step(small.states(), engine)?;
        Ok((lts.with_graph(named(lts.graph(), small.edges, &map, engine), small.initial[0]), map))
    }
}

/// Reduces a `quotient` by branching bisimulation further, by a coarser `relation`.
fn coarsened(
    quotient: Nfa,
    relation: SilentRelation,
    silent: Label,
    engine: &mut Engine,
) -> Result<(Nfa, StateMap)> {
    let order = relation.on_quotient(&quotient.edges, silent, engine)?;
    let (run, mut map) = (&engine.run, StateMap::merging(&order));
    let mut small = Nfa { initial: map.image(&quotient.initial), ..quotient };
    if !map.is_identity() {
        small.edges = merged(&small.edges, &order, silent);
    }
    if !relation.is_symmetric() {
        let _order = order.lease(&run.budget)?;
        let order = order.among(map.representatives());
        let reachable;
        (small, reachable) = small.quotient(&order, run)?.0.reachable(run)?;
        map = map.then(&reachable);
    }
    if relation.answer() == Answer::Weak {
        small.edges = without_shortcuts(&small.edges, silent, run)?;
    }
    Ok((small, map))
}

/// The edges between the classes of `order`. A silent one inside a class stays only if it was a loop.
fn merged(edges: &Edges, order: &Preorder, silent: Label) -> Edges {
    let class = |state| State(order.class_of(state).0);
    let is_inert =
        |e: &Edge| e.label == silent && e.source != e.target && class(e.source) == class(e.target);
    let kept = edges.all().iter().filter(|edge| !is_inert(edge));
    let kept = kept.map(|edge| edge.mapped(class));
    Edges::new(order.classes(), edges.labels(), kept.collect())
}

/// Drops each edge that a longer weak step with its label makes redundant, as far as a bounded
/// search tells. Silent paths end, so all of them can go at once.
fn without_shortcuts(edges: &Edges, silent: Label, run: &Run) -> Result<Edges> {
    let steps_per_edge = STEPS_PER_EDGE + STEPS / edges.len().max(1);
    let _searches = run
        .budget
        .lease(64 * (run.workers.threads_for(edges.len(), 1 << 16) * edges.states()) as u64)?;
    let below = |state| silent_successors(edges, state, silent);
    let leaving = |source, kept: &mut Vec<Edge>, pace: &mut Pace| {
        let own = edges.leaving(source);
        let mut before = Search::default();
        before.run(below(source), below, steps_per_edge * own.len(), pace)?;
        let mut after = Search::default();
        for siblings in siblings(own) {
            let (label, targets) = (siblings[0].label, siblings.iter().map(|edge| edge.target));
            let is_loop = |target| label == silent && target == source;
            let later = targets.filter(|&target| !is_loop(target)).flat_map(below);
            let detours = before.found.iter().filter(|_| label != silent);
            let detours = detours.flat_map(|&state| edges.leaving_by(state, label));
            let starts = later.chain(detours.take(steps_per_edge * own.len()).map(|e| e.target));
            after.run(starts, below, steps_per_edge * siblings.len(), pace)?;
            kept.extend(siblings.iter().filter(|edge| !after.seen.contains(&edge.target)));
        }
        Ok(())
    };
    Edges::collect(edges.states(), edges.labels(), edges.len(), leaving, run)
}

/// A breadth-first search that may stop early.
#[derive(Default)]
struct Search {
    found: Vec<State>,
    seen: HashSet<State>,
}

impl Search {
    fn run<I: Iterator<Item = State>>(
        &mut self,
        starts: impl Iterator<Item = State>,
        successors: impl Fn(State) -> I,
        mut steps: usize,
        pace: &mut Pace,
    ) -> Result<()> {
        let Self { found, seen } = self;
        found.clear();
        seen.clear();
        found.extend(starts.take(2 * steps).filter(|&state| seen.insert(state)));
        let mut next = 0;
        while let Some(&state) = found.get(next).filter(|_| steps > 0) {
            let allowed = successors(state).take(steps).inspect(|_| steps -= 1);
            found.extend(allowed.filter(|&state| seen.insert(state)));
            next += 1;
        }
        pace.step(4 * found.len())
    }
}
