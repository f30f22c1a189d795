//! Sets of small numbers as slices of words.

use std::ops::{Deref, DerefMut, Range};

/// How many words hold `bits` bits.
pub(crate) const fn words_for(bits: usize) -> usize {
    bits.div_ceil(64)
}

/// Set operations on any slice of words, be it a [`BitSet`] or a row of a matrix.
pub(crate) trait Bits {
    fn has(&self, bit: usize) -> bool;
    fn set(&mut self, bit: usize);
    fn set_all(&mut self, bits: Range<usize>);
    fn unset(&mut self, bit: usize);
    /// Sets the bit and tells whether it was clear.
    fn insert(&mut self, bit: usize) -> bool;
    /// Sets the bit under a `condition` that is too hard to predict for a branch.
    fn set_if(&mut self, bit: usize, condition: bool);
    /// Clears the bit and tells whether it was set.
    fn take(&mut self, bit: usize) -> bool;
    fn count(&self) -> usize;
    fn is_blank(&self) -> bool;
    fn meets(&self, other: &[u64]) -> bool;
    fn is_subset(&self, other: &[u64]) -> bool;

    fn for_each_outside(&self, other: &[u64], visit: impl FnMut(usize));
    /// The least member in `range`.
    fn first_in(&self, range: Range<usize>) -> Option<usize>;
    /// The members in ascending order.
    fn ones(&self) -> Ones<'_>;
    /// Visits the members in ascending order, and is quick over long runs of zeros.
    fn for_each_one(&self, visit: impl FnMut(usize));
    fn intersect(&mut self, other: &[u64]);
    fn unite(&mut self, other: &[u64]);
    fn subtract(&mut self, other: &[u64]);
}

impl Bits for [u64] {
    #[inline(always)]
    fn is_blank(&self) -> bool {
        self.iter().all(|&word| word == 0)
    }

    #[inline(always)]
    fn meets(&self, other: &[u64]) -> bool {
        self.iter().zip(other).any(|(ours, theirs)| ours & theirs != 0)
    }

    #[inline(always)]
    fn is_subset(&self, other: &[u64]) -> bool {
        self.iter().zip(other).all(|(ours, theirs)| ours & !theirs == 0)
    }

    #[inline(always)]
    fn has(&self, bit: usize) -> bool {
        self[bit / 64] >> (bit % 64) & 1 != 0
    }

    #[inline(always)]
    fn set(&mut self, bit: usize) {
        self[bit / 64] |= 1 << (bit % 64);
    }

    #[inline]
    fn set_all(&mut self, bits: Range<usize>) {
        if bits.is_empty() {
            return;
        }
        let (from_start, to_end) = (!0 << (bits.start % 64), !0 >> (bits.end.wrapping_neg() % 64));
        match &mut self[bits.start / 64..words_for(bits.end)] {
            [first, between @ .., last] => {
                (*first, *last) = (*first | from_start, *last | to_end);
                between.fill(!0);
            }
            only => only[0] |= from_start & to_end,
        }
    }

    #[inline(always)]
    fn unset(&mut self, bit: usize) {
        self[bit / 64] &= !(1 << (bit % 64));
    }

    #[inline(always)]
    fn insert(&mut self, bit: usize) -> bool {
        let new = !self.has(bit);
        self.set(bit);
        new
    }

    #[inline(always)]
    fn count(&self) -> usize {
        // An iterator's `sum` may not be inlined, and would then miss the caller's SIMD level.
        let mut count = 0;
        for word in self {
            count += word.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    fn set_if(&mut self, bit: usize, condition: bool) {
        self[bit / 64] |= u64::from(condition) << (bit % 64);
    }

    #[inline(always)]
    fn take(&mut self, bit: usize) -> bool {
        let was_set = self.has(bit);
        self.unset(bit);
        was_set
    }

    #[inline(always)]
    fn for_each_outside(&self, other: &[u64], visit: impl FnMut(usize)) {
        visit_words(self, other, |word, other| word & !other, visit);
    }

    #[inline(always)]
    fn for_each_one(&self, visit: impl FnMut(usize)) {
        visit_words(self, self, |word, _| word, visit);
    }

    #[inline(always)]
    fn first_in(&self, range: Range<usize>) -> Option<usize> {
        let mut from = range.start;
        while from < range.end {
            match self[from / 64] >> (from % 64) {
                0 => from = (from / 64 + 1) * 64,
                rest => {
                    return Some(from + rest.trailing_zeros() as usize)
                        .filter(|&bit| bit < range.end);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn subtract(&mut self, other: &[u64]) {
        self.iter_mut().zip(other).for_each(|(word, other)| *word &= !other);
    }

    #[inline(always)]
    fn ones(&self) -> Ones<'_> {
        Ones { words: self.iter(), word: 0, end: 0 }
    }

    #[inline(always)]
    fn intersect(&mut self, other: &[u64]) {
        self.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
    }

    #[inline(always)]
    fn unite(&mut self, other: &[u64]) {
        self.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
    }
}

/// Visits the bits of `combine(a[i], b[i])`. Which of 64 words have any is found first, by a loop
/// that vectorises, since a branch for each word would be unpredictable.
#[inline(always)]
fn visit_words(
    a: &[u64],
    b: &[u64],
    combine: impl Fn(u64, u64) -> u64,
    mut visit: impl FnMut(usize),
) {
    for (chunk, (a, b)) in a.chunks(64).zip(b.chunks(64)).enumerate() {
        let mut occupied = 0u64;
        for (index, (&a, &b)) in a.iter().zip(b).enumerate() {
            occupied |= u64::from(combine(a, b) != 0) << index;
        }
        while occupied != 0 {
            let index = occupied.trailing_zeros() as usize;
            occupied &= occupied - 1;
            let mut word = combine(a[index], b[index]);
            while word != 0 {
                visit((chunk * 64 + index) * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

/// The set bits of a slice, ascending.
#[derive(Clone)]
pub(crate) struct Ones<'a> {
    words: std::slice::Iter<'a, u64>,
    word: u64,
    /// The first bit after `word`.
    end: usize,
}

impl Iterator for Ones<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            self.word = *self.words.next()?;
            self.end += 64;
        }
        let bit = self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(self.end - 64 + bit)
    }
}

/// An owned set of the numbers below some bound. Its operations are those of [`Bits`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BitSet(Box<[u64]>);

impl BitSet {
    pub fn empty(bound: usize) -> Self {
        Self(vec![0; words_for(bound)].into())
    }

    pub fn full(bound: usize) -> Self {
        let mut words = vec![!0; words_for(bound)];
        if let Some(last) = words.last_mut() {
            *last >>= bound.wrapping_neg() % 64;
        }
        Self(words.into())
    }

    pub fn of(bound: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::empty(bound);
        members.into_iter().for_each(|member| set.set(member));
        set
    }

    pub fn from_fn(bound: usize, is_member: impl Fn(usize) -> bool) -> Self {
        let mut set = Self::empty(bound);
        (0..bound).for_each(|bit| set.set_if(bit, is_member(bit)));
        set
    }
}

impl From<&[u64]> for BitSet {
    fn from(words: &[u64]) -> Self {
        Self(words.into())
    }
}

impl Deref for BitSet {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for BitSet {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}
