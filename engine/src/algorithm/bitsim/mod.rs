//! `bitsim`: simulation on whole rows, without counters.
//!
//! **Idea.** For every move `u -a-> v` it solves `Sim(u) ⊆ pre_a(Sim(v))`. Rows only lose members,
//! so every order of cuts ends in the same greatest fixpoint. A `tiny` model needs nothing more. Any
//! other is [prepared](super::prepare), divided by bisimulation, and given to the
//! [fixpoint engine](super::fixpoint).
//!
//! A tree automaton is the case of moves into tuples ([`Products`]). A tuple has no row: what is
//! above it is the product of its positions' rows.
//!
//! **Cost**, for an LTS whose quotient has n states and m edges. A row is propagated only after it
//! has lost a member, so at most n times. Whichever kernel is chosen, one propagation takes at most
//! O(m·log n) steps for each edge into the row's state. That gives O(n·m²·log n) in the worst case,
//! which is above HHK's O(n·m): the price of having no counters. The estimates only choose among
//! kernels, and the bound does not rest on them. `docs/bitsim.md` has what is usual.
//!
//! Space is O(m) for the index, O(n + m) for each thread, and the rows: n²/8 bytes at worst, 4 bytes
//! a pair as lists, and 8 bytes an interval. Shared images add at most a row for every three edges.

#[cfg(test)]
mod tests;

use super::fixpoint::{Costs, Moves, Numbering, Pullback, strong};
use super::prepare::{Prepared, prepare};
use super::{Solver, tiny};
use crate::error::Result;
use crate::problem::{Problem, Products, TreeProblem};
use crate::relation::Preorder;
use crate::run::Run;

pub(super) struct Bitsim {
    /// Whether a [`tiny`] model takes its shortcut.
    has_shortcut: bool,
    costs: Costs,
}

impl Bitsim {
    pub const DEFAULT: Self = Self { has_shortcut: true, costs: Costs::DEFAULT };

    /// Solves `problem` for the nodes before `first_tuple`; see [`Products`].
    fn solve_nodes(
        &self,
        problem: &Problem,
        first_tuple: usize,
        run: &mut Run,
    ) -> Result<Preorder> {
        let _numbering = run.budget.lease(8 * problem.states() as u64)?;
        let (numbering, moves) = match prepare(problem, first_tuple, run)? {
            Prepared::Solved(answer) => return Ok(answer),
            Prepared::Reduced { moves, history, lease: _lease } => {
                let numbering = Numbering::of_blocks(&moves, &history, first_tuple, run)?;
                let moves = Moves::new(&moves, &numbering, &self.costs, run)?;
                (numbering, moves)
            }
        };
        let states = &numbering.representatives[..moves.states];
        let initial = Pullback::new(problem.initial, states, moves.universe, run)?;
        run.work.end_phase("quotient");

        let (rows, sizes, _lease) = strong::simulation(&moves, initial, &self.costs, run)?;
        drop(moves);
        Preorder::from_sized_blocks(&numbering.node_of[..first_tuple], rows, &sizes, run)
    }
}

impl Solver for Bitsim {
    fn solve(&self, problem: &Problem, run: &mut Run) -> Result<Preorder> {
        if self.has_shortcut && tiny::fits(problem.states(), problem.edges.len()) {
            return Ok(tiny::simulation(problem, run));
        }
        self.solve_nodes(problem, problem.states(), run)
    }

    fn solve_trees(&self, problem: &TreeProblem, run: &mut Run) -> Result<Preorder> {
        let products = Products::of(problem, run)?;
        let nodes = self.solve_nodes(&products.problem(), products.first_tuple, run)?;
        Ok(nodes.restricted(problem.rules.states()))
    }
}
