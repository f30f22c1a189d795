//! The simulation for a few letters, which contains that for all of them.

use std::cmp::Reverse;

use crate::algorithm::Algorithm;
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::model::formula::GuardStore;
use crate::model::{Edge, Edges, Label};
use crate::problem::{Direction, Problem};
use crate::relation::Preorder;
use crate::run::Run;

/// Up to this many states, checking every pair costs less than the samples.
const FEW_STATES: usize = 64;

/// The letters stop once they have made this many edges of each one with a guard.
const EDGES_PER_EDGE: usize = 4;

/// They also stop once each guard has been evaluated this often.
const MOST_LETTERS: usize = 1024;

/// A preorder inside `initial` that contains every simulation there.
pub(super) fn upper_bound(
    moves: &Edges,
    initial: &Preorder,
    guards: &mut GuardStore,
    run: &mut Run,
) -> Result<Preorder> {
    if moves.states() <= FEW_STATES {
        return Ok(initial.clone());
    }
    let _edges = run.budget.lease((3 * EDGES_PER_EDGE as u64 + 4) * moves.bytes())?;
    let by_label = moves.by_label();
    let mut used =
        Vec::from_iter(Label::all(by_label.len()).filter(|l| !by_label[l.index()].is_empty()));
    used.sort_by_key(|label| Reverse(by_label[label.index()].len()));
    // A letter is a valuation and the marks of the most frequent guard that has none yet.
    let (mut edges, mut letters, mut sampled) = (Vec::new(), 0, BitSet::empty(by_label.len()));
    for &origin in &used {
        if letters == MOST_LETTERS || edges.len() >= EDGES_PER_EDGE * moves.len() {
            break;
        } else if sampled.has(origin.index()) {
            continue;
        }
        guards.pace.step(8 * guards.len())?;
        for label in guards.answering_witness(origin).filter(|it| it.index() < by_label.len()) {
            sampled.set(label.index());
            let lettered = |&edge: &Edge| Edge { label: Label::new(letters), ..edge };
            edges.extend(by_label[label.index()].iter().map(lettered));
        }
        letters += 1;
    }
    log::debug!("{letters} sample letters bound the simulation from above");
    let edges = Edges::new(moves.states(), letters, edges);
    Algorithm::default().simulation().solve(&Problem::new(&edges, Direction::Forward, initial), run)
}
