//! Labelled edges, indexed by source.

use std::ops::Range;

use super::{Components, Groups, Label, State};
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::run::{Run, even_ranges};

/// The edges that one thread sorts at a time.
const SHARE: usize = if cfg!(test) { 4 } else { 1 << 16 };

/// `source -label-> target`. Edges order by source, then label, then target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// Where the edge starts.
    pub source: State,
    /// What it reads.
    pub label: Label,
    /// Where it ends.
    pub target: State,
}

impl Edge {
    /// The edge between the states and with the label of these numbers.
    #[inline(always)]
    pub fn new(source: u32, label: u32, target: u32) -> Self {
        Self { source: State(source), label: Label(label), target: State(target) }
    }

    /// The same edge the other way.
    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self { source: self.target, target: self.source, ..self }
    }

    /// The edge between the images of its ends.
    #[inline(always)]
    pub(crate) fn mapped(self, image: impl Fn(State) -> State) -> Self {
        Self { source: image(self.source), target: image(self.target), ..self }
    }

    /// The same, if both ends have an image.
    #[inline(always)]
    pub(crate) fn try_mapped(self, image: impl Fn(State) -> Option<State>) -> Option<Self> {
        Some(Self { source: image(self.source)?, target: image(self.target)?, ..self })
    }
}

/// A sorted set of edges over numbered states and labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edges {
    by_source: Groups<Edge>,
    labels: usize,
}

impl Edges {
    /// Sorts `edges`, which are among so many `states` and `labels`, and drops repeats.
    pub(crate) fn new(states: usize, labels: usize, mut edges: Vec<Edge>) -> Self {
        let known = |e: &Edge| e.source.max(e.target).index() < states && e.label.index() < labels;
        debug_assert!(edges.iter().all(known), "an edge names an unknown state or label");
        if !edges.is_sorted_by_key(|edge| edge.source) {
            edges =
                Groups::by_key(states, edges.iter().map(|&e| (e.source.index(), e))).into_items();
        }
        sort_by_label_and_target(&mut edges);
        edges.dedup();
        Self::from_sorted(states, labels, edges)
    }

    /// The same edges, among so many `labels`.
    pub(crate) fn with_labels(self, labels: usize) -> Self {
        debug_assert!(self.all().iter().all(|edge| edge.label.index() < labels));
        Self { labels, ..self }
    }

    /// Like [`Edges::new`], on the threads of `run`.
    pub(crate) fn new_on(
        states: usize,
        labels: usize,
        mut edges: Vec<Edge>,
        run: &Run,
    ) -> Result<Self> {
        let (size, workers, budget) = (edges.len(), run.workers, &run.budget);
        if size < 2 * SHARE {
            return Ok(Self::new(states, labels, edges));
        }
        let ascends =
            |part: Range<usize>| edges[part.start..=part.end].is_sorted_by_key(|e| e.source);
        if workers
            .map_shares(budget, even_ranges(size - 1, size / SHARE), ascends)?
            .contains(&false)
        {
            let sourced = |part: Range<usize>| edges[part].iter().map(|&e| (e.source.index(), e));
            edges = Groups::by_key_on(states, size, size, sourced, run)?.into_items();
        }
        let (mut shares, mut rest) = (Vec::new(), &mut edges[..]);
        while let Some(&last) = rest.get(SHARE).or(rest.last()) {
            let length = rest.partition_point(|edge| edge.source <= last.source);
            shares.extend(rest.split_off_mut(..length));
        }
        let repeats = workers.map_shares(budget, shares, |share| {
            sort_by_label_and_target(share);
            share.windows(2).any(|pair| pair[0] == pair[1])
        })?;
        if repeats.contains(&true) {
            edges.dedup();
        }
        Ok(Self::from_groups(
            Groups::from_sorted_on(states, edges, |e| e.source.index(), run)?,
            labels,
        ))
    }

    /// How many states there are, with or without edges.
    #[inline(always)]
    pub fn states(&self) -> usize {
        self.by_source.len()
    }

    /// How many labels there are, used or not.
    #[inline(always)]
    pub fn labels(&self) -> usize {
        self.labels
    }

    /// Whether no state has two edges with one label.
    pub(crate) fn is_deterministic(&self) -> bool {
        siblings(self.all()).all(|edges| edges.len() == 1)
    }

    /// What a copy takes.
    pub(crate) fn bytes(&self) -> u64 {
        (size_of_val(self.all()) + self.states() * size_of::<u32>()) as u64
    }

    /// How many labels are on some edge.
    pub(crate) fn used_labels(&self) -> usize {
        BitSet::of(self.labels, self.all().iter().map(|edge| edge.label.index())).count()
    }

    /// How many edges there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.all().len()
    }

    /// Whether there is no edge.
    pub fn is_empty(&self) -> bool {
        self.all().is_empty()
    }

    /// All edges in order.
    #[inline(always)]
    pub fn all(&self) -> &[Edge] {
        self.by_source.items()
    }

    /// The edges that leave `source`, by label and target.
    #[inline(always)]
    pub fn leaving(&self, source: State) -> &[Edge] {
        &self.by_source[source.index()]
    }

    /// Where the edges that leave `source` lie in [`Edges::all`].
    #[inline(always)]
    pub(crate) fn positions(&self, source: State) -> Range<usize> {
        self.by_source.range(source.index())
    }

    /// The edges that leave `source` with `label`.
    #[inline]
    pub fn leaving_by(&self, source: State, label: Label) -> &[Edge] {
        let edges = self.leaving(source);
        let edges = &edges[edges.partition_point(|edge| edge.label < label)..];
        &edges[..edges.partition_point(|edge| edge.label == label)]
    }

    /// Every edge turned round.
    #[must_use]
    pub fn reversed(&self) -> Self {
        Self::reversing(self.states(), &self.by_label())
    }

    /// Like [`Edges::reversed`], on the threads of `run`.
    pub(crate) fn reversed_on(&self, run: &Run) -> Result<Self> {
        Self::sorting(self.states(), self.labels, self.all(), Edge::reversed, run)
    }

    /// Sorts what `map` makes of `edges`, which is distinct. Of those with one source and one label,
    /// the targets must already ascend, since both passes are stable and nothing is compared.
    pub(crate) fn sorting(
        states: usize,
        labels: usize,
        edges: &[Edge],
        map: impl Fn(Edge) -> Edge + Copy + Sync,
        run: &Run,
    ) -> Result<Self> {
        let (size, _lease) = (edges.len(), run.budget.lease(size_of_val(edges) as u64)?);
        let labelled =
            |range: Range<usize>| edges[range].iter().map(move |&e| (e.label.index(), map(e)));
        let by_label = Groups::by_key_on(labels, size, size, labelled, run)?.into_items();
        let sourced = |range: Range<usize>| by_label[range].iter().map(|&e| (e.source.index(), e));
        Ok(Self::from_groups(Groups::by_key_on(states, size, size, sourced, run)?, labels))
    }

    /// Takes the edges of each source, which are in order and distinct.
    pub(crate) fn from_groups(by_source: Groups<Edge>, labels: usize) -> Self {
        debug_assert!(by_source.items().is_sorted_by(|a, b| a < b));
        Self { by_source, labels }
    }

    pub(crate) fn into_groups(self) -> Groups<Edge> {
        self.by_source
    }

    /// All edges in so many `parts` of about equal length, which keep each source's together.
    pub(crate) fn parts(&self, parts: usize) -> impl ExactSizeIterator<Item = &[Edge]> {
        let cut =
            |at: usize| self.all().get(at).map_or(at, |edge| self.positions(edge.source).start);
        even_ranges(self.len(), parts.max(1))
            .map(move |part| &self.all()[cut(part.start)..cut(part.end)])
    }

    /// The strongly connected components, whatever the labels.
    pub(crate) fn components(&self) -> Components {
        Components::of(self.states(), |state| self.leaving(state).iter().map(|edge| edge.target))
    }

    /// The edges of each label, by source and target.
    pub(crate) fn by_label(&self) -> Groups<Edge> {
        Groups::by_key(self.labels, self.all().iter().map(|&edge| (edge.label.index(), edge)))
    }

    /// Turns round what [`Edges::by_label`] gave. Both passes are stable, so nothing is compared.
    pub(crate) fn reversing(states: usize, by_label: &Groups<Edge>) -> Self {
        let turned = by_label.items().iter().map(|edge| (edge.target.index(), edge.reversed()));
        Self { by_source: Groups::by_key(states, turned), labels: by_label.len() }
    }

    /// Takes `edges` that are in order and distinct.
    pub(crate) fn from_sorted(states: usize, labels: usize, edges: Vec<Edge>) -> Self {
        debug_assert!(edges.is_sorted_by(|a, b| a < b));
        Self { by_source: Groups::from_sorted(states, edges, |e| e.source.index()), labels }
    }
}

/// Sorts `edges` whose sources already ascend.
fn sort_by_label_and_target(edges: &mut [Edge]) {
    for siblings in edges.chunk_by_mut(|a, b| a.source == b.source) {
        siblings.sort_unstable_by_key(|e| u64::from(e.label.0) << 32 | u64::from(e.target.0));
    }
}

/// Splits sorted `edges` into those with one source and one label.
#[inline(always)]
pub(crate) fn siblings(edges: &[Edge]) -> impl Iterator<Item = &[Edge]> + Clone {
    edges.chunk_by(|a, b| (a.source, a.label) == (b.source, b.label))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, with_run};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn threads_sort_like_the_plain_pass(
            triples in prop::collection::vec((0..9u32, 0..3u32, 0..9u32), 0..90),
            ascending in 0..120usize,
        ) {
            let mut edges = Vec::from_iter(triples.iter().map(|&(p, a, q)| Edge::new(p, a, q)));
            edges[..ascending.min(triples.len())].sort_by_key(|edge| edge.source);
            let sorted = with_run(3, |run| Edges::new_on(9, 3, edges.clone(), run));
            prop_assert_eq!(sorted.unwrap(), Edges::new(9, 3, edges));
        }
    }
}
