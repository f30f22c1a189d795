//! The cost model: every number by which the engine chooses. Times are estimated nanoseconds on a
//! current CPU. None changes the answer, and tests move them to force each path on small models.

use std::ops::AddAssign;

use crate::bits::{SimdLevel, Universe};

/// Following one edge.
pub(super) const EDGE: usize = 2;

/// Finding the edges of one state under one label, or handling one interval.
pub(super) const LOOKUP: usize = 6;

/// Taking a row from the worklist, or cutting one that is in the cache.
pub(super) const ROW: usize = 30;

/// Transposing 64 rows of 512 columns.
pub(super) const TILE: usize = 100;

/// The bytes that stay in a core's cache. Beyond them, a tile takes four times as long.
pub(super) const CACHE: usize = 1 << 19;

/// A way to find the states with a move into a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kernel {
    /// Follow the edges back from each member of the row.
    Push,
    /// Ask, of each candidate that the row's predecessors still have, whether it has such a move.
    Test,
    /// Find the states that lost their last such move with what the row has lost: HHK's `Remove`.
    Remove,
    /// Shift each interval of the row along parallel edges.
    Shift,
    /// Go through the label's edges, up to 64 at a step.
    Scan,
    /// Go through the label's edges once for 64 transposed rows.
    Batch,
    /// The same for 512 rows.
    WideBatch,
}

impl Kernel {
    /// The work counter of each kernel, in order.
    pub const COUNTERS: [&str; 7] =
        ["pushed", "tested", "removed", "shifted", "scanned", "batched", "batched wide"];
}

/// The thresholds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    /// A row is a list, of members, losses or intervals, up to one entry in so many columns.
    pub list_ratio: usize,
    /// A row goes ahead of its level if it has at most one in so many columns, or four if rows
    /// are dear.
    pub small_ratio: usize,
    /// From so many bytes on, a row is dear: it becomes a list as soon as that is smaller, and
    /// states without a row share an image instead of copying it.
    pub large_row: usize,
    /// The most rows of a level that one thread takes at a time.
    pub wave: usize,
    /// The work that is worth handing to another thread.
    pub thread_grain: usize,
    /// The work after which threads are worth starting.
    pub pool_grain: usize,
    /// Take this kernel wherever it applies, whatever it costs.
    pub forced: Option<Kernel>,
}

impl Costs {
    pub const DEFAULT: Self = Self {
        list_ratio: 128,
        small_ratio: 1024,
        large_row: 2048,
        wave: 512,
        thread_grain: 50_000,
        pool_grain: 3_000_000,
        forced: None,
    };

    /// Whether dense rows of so many `columns` are large.
    #[inline(always)]
    pub(super) fn are_dear(&self, columns: usize) -> bool {
        columns / 8 >= self.large_row
    }

    /// The most members of a row that goes ahead of its level.
    pub(super) fn small_limit(&self, columns: usize) -> usize {
        (if self.are_dear(columns) { 4 * columns } else { columns } / self.small_ratio).max(1)
    }

    /// The forms of rows with so many `columns`. Intervals pay only if the numbering `is_regular`.
    pub fn universe(&self, columns: usize, is_regular: bool, simd: SimdLevel) -> Universe {
        let entries = columns / self.list_ratio;
        let (most_listed, most_intervals) = match self.are_dear(columns) {
            // The rows of a square grid have an interval for each of its lines.
            true => (columns / 32, entries.max(columns.isqrt())),
            false => (entries, entries / 4 + 1),
        };
        let most_intervals = if is_regular { most_intervals } else { 0 };
        Universe { columns, most_listed: most_listed.max(1), most_intervals, simd }
    }

    /// What `kernel` counts as when its estimate is `cost`.
    #[inline(always)]
    pub(super) fn of(&self, kernel: Kernel, cost: usize) -> usize {
        match self.forced {
            None => cost,
            Some(forced) if forced == kernel => 0,
            Some(_) => cost + (1 << 20),
        }
    }
}

/// The estimated time that some rows took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    pub spent: usize,
    /// What batches saved over taking the rows one by one.
    pub saved: usize,
}

impl AddAssign for Effort {
    fn add_assign(&mut self, other: Self) {
        self.spent += other.spent;
        self.saved += other.saved;
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::{Costs, Kernel::*};

    /// Each threshold at "always", somewhere between, and "never".
    pub(crate) fn any_costs() -> impl Strategy<Value = Costs> {
        let ratio = || select(&[1, 4, usize::MAX][..]);
        let kernels = select(&[Push, Test, Remove, Shift, Scan, Batch, WideBatch][..]);
        let sizes = (select(&[0, 1 << 20][..]), select(&[1, 3, 512][..]));
        ([ratio(), ratio()], sizes, proptest::option::of(kernels)).prop_map(
            |([list_ratio, small_ratio], (large_row, wave), forced)| Costs {
                list_ratio,
                small_ratio,
                large_row,
                wave,
                thread_grain: 100,
                pool_grain: 10,
                forced,
            },
        )
    }
}
