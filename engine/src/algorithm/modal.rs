//! The end of modal refinement: the pairs of a simulation on the may-edges, one by one.
//!
//! The first round checks the must-edges. Each later one checks only the pairs from which one step
//! leads to a pair that the round before has lost. Threads read the rows, which change between rounds.

use std::ops::Range;

use itertools::Itertools;

use super::fixpoint::{Costs, Pullback};
use crate::bits::{Bits, Columns, Row, RowRef};
use crate::error::Result;
use crate::model::{Edges, State, siblings};
use crate::problem::ModalEdges;
use crate::relation::Preorder;
use crate::run::{Lease, Pace, Run, Tally, even_ranges};

/// The rows or lost pairs that one thread takes at a time.
const SHARE: usize = if cfg!(test) { 2 } else { 2048 };

/// A lower and an upper state.
type Pair = [State; 2];

/// The largest refinement inside `upper`. That is a simulation on the may-edges, in which no state
/// without must-edges is below one that has some.
pub(crate) fn refine(edges: &ModalEdges, upper: &Preorder, run: &mut Run) -> Result<Preorder> {
    let (states, must) = (upper.states(), &edges.must);
    let lease = run.budget.lease(96 * states as u64 + edges.may.bytes())?;
    let universe = Costs::DEFAULT.universe(states, upper.has_intervals(), run.simd);
    let upper = Pullback::new(upper, &Vec::from_iter(State::all(states)), universe, run)?;
    let rows = gather(states, run, |state, rows, (pace, tally)| {
        let (row, size) = upper.above(upper.class_of(State::new(state)));
        pace.step(size)?;
        tally.spend(row.bytes(), &lease)?;
        rows.push(row);
        Ok(())
    })?;
    let mut relation = Relation { edges, rows };

    let mut lost = relation.failing(states, run, |lower, check| {
        // The upper state of any other pair has no must-edge either.
        let (row, lower) = (&relation.rows[lower], State::new(lower));
        let uppers = row.ones().take_while(|_| !must.leaving(lower).is_empty()).map(State::new);
        uppers.filter(|&upper| upper != lower).try_for_each(|upper| check([lower, upper], false))
    })?;
    let into = (!lost.0.is_empty()).then(|| edges.may.reversed_on(run)).transpose()?;
    while let Some(into) = into.as_ref().filter(|_| !lost.0.is_empty()) {
        let pairs = &mut lost.0;
        pairs.sort_unstable();
        pairs.dedup();
        for of_row in pairs.chunk_by(|a, b| a[0] == b[0]) {
            let uppers = of_row.iter().map(|pair| pair[1].0);
            match &mut relation.rows[of_row[0][0].index()] {
                Row::Dense(words) => uppers.for_each(|upper| words.unset(upper as usize)),
                row => {
                    let uppers = Columns::from_iter(uppers);
                    let rest = universe.difference(row.view(), RowRef::Sparse(&uppers));
                    lease.grow(rest.bytes())?;
                    lease.shrink(std::mem::replace(row, rest).bytes());
                }
            }
        }
        let pairs = &lost.0;
        lost = relation.failing(pairs.len(), run, |at, check| {
            relation.before(pairs[at], into).try_for_each(|pair| check(pair, true))
        })?;
    }
    run.work.end_phase("pairs");
    let workers = run.workers.for_work(states, 4 * SHARE);
    let sizes = workers.tabulate(states, |row| universe.count(relation.rows[row].view()) as u32)?;
    Preorder::from_sized_blocks(&Vec::from_iter(0..states as u32), relation.rows, &sizes, run)
}

struct Relation<'a> {
    edges: &'a ModalEdges,
    rows: Vec<Row>,
}

impl Relation<'_> {
    #[inline]
    fn le(&self, lower: State, upper: State) -> bool {
        self.rows[lower.index()].has(upper.index())
    }

    /// The related pairs from which a step with one label leads to this one, given the may-edges `into`
    /// each state.
    fn before(&self, [lower, upper]: Pair, into: &Edges) -> impl Iterator<Item = Pair> {
        let of_labels = siblings(into.leaving(upper)).flat_map(move |uppers| {
            let lowers = into.leaving_by(lower, uppers[0].label).iter();
            lowers.flat_map(move |lower| uppers.iter().map(|upper| [lower.target, upper.target]))
        });
        of_labels.filter(|&[lower, upper]| self.le(lower, upper))
    }

    /// The pairs that fail, of those that `doubts` gives to a check for each of so many `items`. It
    /// also says whether the may-edges are in doubt.
    fn failing(
        &self,
        items: usize,
        run: &Run,
        doubts: impl Fn(usize, &mut dyn FnMut(Pair, bool) -> Result<()>) -> Result<()> + Sync,
    ) -> Result<(Vec<Pair>, Lease)> {
        let (ModalEdges { may, must, .. }, lease) = (self.edges, run.budget.lease(0)?);
        let pairs = gather(items, run, |item, failing, (pace, tally)| {
            doubts(item, &mut |pair @ [lower, upper], with_may| {
                let holds = is_answered(must, [upper, lower], |own, other| self.le(other, own))
                    && (!with_may || is_answered(may, pair, |own, other| self.le(own, other)));
                if !holds {
                    tally.spend(3 * size_of::<Pair>() as u64, &lease)?;
                    failing.push(pair);
                }
                pace.step(20 + 10 * may.leaving(lower).len())
            })
        })?;
        Ok((pairs, lease))
    }
}

#[inline]
fn is_answered(
    edges: &Edges,
    [attacker, defender]: Pair,
    fit: impl Fn(State, State) -> bool,
) -> bool {
    siblings(edges.leaving(attacker)).all(|attacks| {
        let answers = edges.leaving_by(defender, attacks[0].label);
        attacks.iter().all(|own| answers.iter().any(|other| fit(own.target, other.target)))
    })
}

/// All that `append` gives for so many `items`, in order.
fn gather<T: Send>(
    items: usize,
    run: &Run,
    append: impl Fn(usize, &mut Vec<T>, &mut (Pace, Tally)) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let piece = |mut share: Range<usize>| -> Result<_> {
        let (mut piece, mut accounts) = (Vec::new(), (run.budget.pace(), Tally::default()));
        share.try_for_each(|item| append(item, &mut piece, &mut accounts))?;
        Ok(piece)
    };
    let shares = even_ranges(items, items.div_ceil(SHARE).max(1));
    let pieces = run.workers.for_work(items, 4 * SHARE).map_shares(&run.budget, shares, piece)?;
    pieces.into_iter().flatten_ok().collect()
}
