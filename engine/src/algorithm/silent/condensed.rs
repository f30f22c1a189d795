//! A graph whose nodes are groups of states, numbered so that silent steps lead downwards.

use std::ops::Range;

use super::Divergence;
use crate::algorithm::fixpoint::Link;
use crate::error::Result;
use crate::model::{Components, Edge, Edges, Groups, Label, State};
use crate::run::{Lease, Run, even_ranges};

/// The edges that one thread copies at a time.
const SHARE: usize = if cfg!(test) { 16 } else { 1 << 16 };

/// The label of a silent step here.
pub(super) const SILENT: Label = Label(u32::MAX);

/// The fresh label of the loop that stands for a silent cycle.
pub(super) const DIVERGENT: Label = Label(u32::MAX - 1);

/// The strongly connected components of the `silent` edges that `count`, successors first.
pub(super) fn silent_components(
    edges: &Edges,
    silent: Label,
    counts: impl Fn(&Edge) -> bool + Copy,
) -> Groups<State> {
    // Most edges of a generated model lead to later states. A search from the last state backwards
    // then stays shallow, and its order keeps the model's locality.
    let mirrored = |state: State| State::new(edges.states() - 1 - state.index());
    let successors = |state| {
        let leaving = edges.leaving(mirrored(state)).iter();
        let steps = leaving.filter(move |edge| edge.label == silent && counts(edge));
        steps.map(|edge| mirrored(edge.target))
    };
    let (starts, mut members) = Components::of(edges.states(), successors).members.into_parts();
    members.iter_mut().for_each(|member| *member = mirrored(*member));
    // A large component is then read in the order of memory.
    starts.windows(2).for_each(|ends| members[ends[0] as usize..ends[1] as usize].sort_unstable());
    Groups::from_parts(starts, members)
}

pub(super) struct Condensed {
    /// The node of each state.
    pub node_of: Vec<u32>,
    /// A state of each node.
    pub members: Vec<State>,
    spans: Vec<Span>,
    links: Vec<Link>,
    _lease: Lease,
}

/// Where the links of a node lie: the visible ones, and then the silent ones.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    silent: u32,
    end: u32,
}

impl Condensed {
    /// What [`silent_components`] takes for each state, on the deepest search.
    pub const BYTES_PER_STATE: usize = 160;

    /// Makes a node of each of `groups`. A silent edge inside one is dropped, or is divergence.
    pub fn new(
        edges: &Edges,
        silent: Label,
        groups: &Groups<State>,
        divergence: Divergence,
        run: &Run,
    ) -> Result<Self> {
        let (nodes, budget) = (groups.len(), &run.budget);
        let _lease = budget.lease((20 * edges.states() + 8 * edges.len()) as u64)?;
        let workers = run.workers.for_work(edges.len(), 2 * SHARE);
        let mut node_of = vec![0; edges.states()];
        for (group, node) in groups.iter().zip(0..) {
            group.iter().for_each(|state| node_of[state.index()] = node);
        }
        let shares = even_ranges(nodes, edges.len().div_ceil(SHARE).max(1));
        let degrees = |share: Range<usize>| {
            share.flat_map(|node| &groups[node]).map(|&q| edges.leaving(q).len()).sum::<usize>()
        };
        let sizes = workers.map_shares(budget, shares.clone(), degrees)?;
        let mut links = workers.filled(Link::default(), edges.len())?;
        let mut spans = workers.filled(Span::default(), nodes)?;
        let (mut rest, mut next) = ((&mut spans[..], &mut links[..]), 0);
        let shares = shares.zip(sizes).map(|(share, size)| {
            next += size;
            let spans = rest.0.split_off_mut(..share.len()).expect("the shares add up");
            (share, spans, next - size, rest.1.split_off_mut(..size).expect("the sizes add up"))
        });
        workers.map_shares(budget, shares, |(share, spans, offset, links)| {
            let mut end = 0;
            for (node, span) in share.zip(spans) {
                let start = end;
                for edge in groups[node].iter().flat_map(|&state| edges.leaving(state)) {
                    let target = State(node_of[edge.target.index()]);
                    let is_inner = edge.label == silent && target.index() == node;
                    let label = if edge.label == silent { SILENT } else { edge.label };
                    links[end] = Link::new(if is_inner { DIVERGENT } else { label }, target);
                    end += usize::from(!is_inner || divergence == Divergence::Kept);
                }
                if groups[node].len() > 1 {
                    end = start + sort_distinct(&mut links[start..end]);
                }
                let visible = start + visible_first(&mut links[start..end]);
                let [start, silent, end] = [start, visible, end].map(|at| (offset + at) as u32);
                *span = Span { start, silent, end };
            }
        })?;
        let members = workers.tabulate(nodes, |node| groups[node][0])?;
        Ok(Self { node_of, members, spans, links, _lease })
    }

    #[inline(always)]
    pub fn nodes(&self) -> usize {
        self.spans.len()
    }

    /// At least as many as there are links.
    pub fn size(&self) -> usize {
        self.links.len()
    }

    #[inline(always)]
    pub fn all(&self, node: State) -> &[Link] {
        let Span { start, end, .. } = self.spans[node.index()];
        &self.links[start as usize..end as usize]
    }

    #[inline(always)]
    pub fn visible(&self, node: State) -> &[Link] {
        let Span { start, silent, .. } = self.spans[node.index()];
        &self.links[start as usize..silent as usize]
    }

    /// Where the silent steps of `node` lead.
    #[inline(always)]
    pub fn silent(&self, node: State) -> impl Iterator<Item = State> + Clone {
        let Span { silent, end, .. } = self.spans[node.index()];
        self.links[silent as usize..end as usize].iter().map(|link| link.node())
    }

    /// The nodes that have no infinite path, successors first.
    pub fn well_founded(&self) -> Vec<State> {
        let (mut order, mut path) = (Vec::new(), Vec::new());
        if self.spans.iter().all(|span| span.start < span.end) {
            return order;
        }
        // A node that has been entered but never left has an infinite path.
        let mut is_left: Vec<Option<bool>> = vec![None; self.nodes()];
        for root in State::all(self.nodes()) {
            if is_left[root.index()].is_none() {
                is_left[root.index()] = Some(false);
                path.push((root, 0u32));
            }
            while let Some((node, next)) = path.last_mut() {
                let Some(link) = self.all(*node).get(*next as usize) else {
                    is_left[node.index()] = Some(true);
                    order.push(*node);
                    path.pop();
                    continue;
                };
                *next += 1;
                match is_left[link.node().index()] {
                    Some(true) => {}
                    Some(false) => path.clear(),
                    None => {
                        is_left[link.node().index()] = Some(false);
                        path.push((link.node(), 0));
                    }
                }
            }
        }
        order
    }
}

/// Moves the silent `links` to the end, keeps the order of the others, and counts those.
#[inline(always)]
fn visible_first(links: &mut [Link]) -> usize {
    let mut visible = 0;
    for index in 0..links.len() {
        let is_visible = links[index].label() != SILENT;
        links.swap(visible, index);
        visible += usize::from(is_visible);
    }
    visible
}

/// Sorts `links`, moves the distinct ones to the front, and counts them.
fn sort_distinct(links: &mut [Link]) -> usize {
    links.sort_unstable();
    let mut kept = 0;
    for index in 0..links.len() {
        links[kept] = links[index];
        kept += usize::from(kept == 0 || links[kept] != links[kept - 1]);
    }
    kept
}
