//! Modal refinement (Larsen and Thomsen, LICS 1988).
//!
//! It is the largest relation that is a simulation on the may-edges, and whose converse is one on the
//! must-edges. So the two simulations take turns, each inside the result of the other. Once few pairs
//! are left, or the turns gain little, the rest goes pair by pair.

use super::players::Players;
use super::{Engine, Simulate};
use crate::algorithm::{ProblemClass, modal};
use crate::bits::Row;
use crate::error::Result;
use crate::model::{Edges, Lts, Names, State};
use crate::problem::{Direction, ModalEdges};
use crate::relation::Preorder;

/// So many pairs for each state and edge take as long to check as one more simulation does.
const FEW_PAIRS: u64 = if cfg!(test) { 1 } else { 16 };

/// Copying a pair is so many times quicker than checking it.
const COPIES_PER_CHECK: u64 = 16;

/// The most turns of both simulations.
const TURNS: usize = 3;

/// The plan for modal refinement.
pub(crate) struct Modal;

impl Modal {
    /// The largest refinement inside `initial`, on `edges` whose `labels` have these names.
    pub fn on_labels(
        edges: &Edges,
        labels: &Names,
        initial: &Preorder,
        engine: &mut Engine,
    ) -> Result<Preorder> {
        // Bisimilar states would multiply the pairs.
        let _copies = engine.run.budget.lease(5 * edges.bytes() + initial.bytes())?;
        let blocks = engine.bisimulation(edges, Direction::Forward, initial)?;
        let players = Players::new(edges, &blocks, &engine.run)?;
        let edges = ModalEdges::new(&players.edges, labels, &engine.run)?;
        let initial = initial.clone().among(&players.states);
        Ok(Self::on_edges(&edges, &initial, engine)?.among(&players.of_state))
    }

    fn on_edges(edges: &ModalEdges, initial: &Preorder, engine: &mut Engine) -> Result<Preorder> {
        let (ModalEdges { may, must, .. }, budget) = (edges, &engine.run.budget.clone());
        if must.is_empty() {
            return engine.solve(may, Direction::Forward, initial);
        }
        if must.len() == may.len() && initial.is_equivalence() {
            return engine.bisimulation(may, Direction::Forward, initial);
        }
        let mut order = engine.within(by_must_labels(must), initial)?;
        for turn in 1.. {
            let _order = order.lease(budget)?;
            order = engine.solve(may, Direction::Forward, &order)?;
            let (pairs, _order) = (order.pairs(), order.lease(budget)?);
            if pairs == may.states() as u64 {
                return Ok(order);
            }
            let few = FEW_PAIRS * (may.states() + may.len()) as u64;
            // Only the pairs of two states with must-edges are in doubt at first.
            let has_must = |state| u64::from(!must.leaving(state).is_empty());
            let are_few =
                || order.sum_over_pairs(|state| (has_must(state), has_must(state))) <= few;
            if turn == TURNS || pairs <= few || pairs <= COPIES_PER_CHECK * few && are_few() {
                break;
            }
            let converse = order.converse(budget)?;
            let _converse = converse.lease(budget)?;
            let smaller = engine.solve(must, Direction::Forward, &converse)?;
            if smaller.pairs() == pairs {
                return Ok(order);
            }
            let _smaller = smaller.lease(budget)?;
            order = smaller.converse(budget)?;
        }
        modal::refine(edges, &order, &mut engine.run)
    }
}

impl Simulate<Lts> for Modal {
    fn class(&self) -> ProblemClass {
        ProblemClass::Simulation
    }

    fn simulate(&self, lts: &Lts, initial: &Preorder, engine: &mut Engine) -> Result<Preorder> {
        Self::on_labels(lts.graph().edges(), lts.graph().alphabet().names(), initial, engine)
    }
}

/// A first bound: the lower state has each must-label of the upper one. Labels count modulo a number
/// that keeps the order on the classes smaller than the model.
fn by_must_labels(must: &Edges) -> Preorder {
    let bits = (must.states().max(4).ilog2() / 2).min(10).min(must.labels() as u32);
    let mask = |state| must.leaving(state).iter().fold(0, |all, e| all | 1 << (e.label.0 % bits));
    let above = |own: usize| Row::from_sorted((0..1 << bits).filter(|other| other & !own == 0));
    Preorder::from_leaders(
        State::all(must.states()).map(mask).collect(),
        (0..1 << bits).map(above).collect(),
    )
}
