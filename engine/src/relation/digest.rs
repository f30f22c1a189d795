//! Sums over all pairs of a preorder, taken class by class.

use std::num::Wrapping;

use super::{Class, Preorder};
use crate::bits::{RowRef, SimdLevel};
use crate::model::{Names, State};

type Weight = Wrapping<u64>;

impl Preorder {
    /// How many ordered pairs of states `u ≤ v` there are, those with `u = v` included.
    pub fn pairs(&self) -> u64 {
        self.sum_over_pairs(|_| (1, 1))
    }

    /// A checksum of the pairs that depends on the states' names but not on their order.
    ///
    /// It is the sum of `mix(h(u)) · mix(mix(h(v)))` over all `u ≤ v`, modulo 2⁶⁴, where `h` is the
    /// FNV-1a hash of a name and `mix(x)` is the first output of SplitMix64 seeded with `x`.
    pub fn digest(&self, names: &Names) -> u64 {
        self.sum_over_pairs(|state| Self::digest_weights(&names.get(state.index())))
    }

    /// The factors that a state of this `name` has in the [digest](Preorder::digest): as the lower
    /// and as the upper one of a pair.
    pub fn digest_weights(name: &str) -> (u64, u64) {
        let lower = mix(fnv1a(name));
        (lower, mix(lower))
    }

    /// Sums `lower(u) · upper(v)` over all `u ≤ v`, given both weights of each state.
    pub(crate) fn sum_over_pairs(&self, weights: impl Fn(State) -> (u64, u64)) -> u64 {
        let mut lower = vec![Wrapping(0u64); self.classes()];
        let mut upper = vec![Wrapping(0u64); self.class_at.len()];
        for state in State::all(self.states()) {
            let (class, weights) = (self.class_of(state).index(), weights(state));
            lower[class] += weights.0;
            upper[self.column_of[class] as usize] += weights.1;
        }
        upper.resize(upper.len().next_multiple_of(64), Wrapping(0));
        let (words, simd) = (upper.as_chunks::<64>().0, SimdLevel::default());
        let totals: Vec<Weight> = words.iter().map(|word| word.iter().sum()).collect();
        let mut before = vec![Wrapping(0)];
        if self.has_intervals() {
            upper.iter().for_each(|weight| before.push(before[before.len() - 1] + weight));
        }
        let row_sum = |class: Class| match self.rows[class.index()].view() {
            RowRef::Sparse(columns) => columns.iter().map(|&column| upper[column as usize]).sum(),
            RowRef::Intervals(all) => {
                all.iter().map(|at| before[at.end as usize] - before[at.start as usize]).sum()
            }
            RowRef::Dense(row) => simd.run(
                #[inline(always)]
                || dense_sum(row, words, &totals),
            ),
        };
        Class::all(self.classes()).map(|c| lower[c.index()] * row_sum(c)).sum::<Weight>().0
    }
}

/// The weight of the members of `row`, given that of each bit and the total of each word.
#[inline(always)]
fn dense_sum(row: &[u64], weights: &[[Weight; 64]], totals: &[Weight]) -> Weight {
    let mut sum = Wrapping(0);
    for ((&word, weights), total) in row.iter().zip(weights).zip(totals) {
        if word == !0 {
            sum += total;
        } else if word != 0 {
            // Without a branch for each bit, this vectorises.
            for (bit, &weight) in weights.iter().enumerate() {
                sum += if word & 1 << bit != 0 { weight } else { Wrapping(0) };
            }
        }
    }
    sum
}

fn fnv1a(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

fn mix(seed: u64) -> u64 {
    let x = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}
