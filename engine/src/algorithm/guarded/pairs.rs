//! Sets of pairs of states, and the fixpoints of one round of play on them.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::bits::{BitSet, Bits, Row};
use crate::error::Result;
use crate::model::formula::GuardStore;
use crate::model::{Edge, Edges, Groups, Label, State};
use crate::relation::{Class, Preorder};
use crate::run::{Budget, Lease, Run};

/// A pass over so many edges takes as long as the check of one pair.
const EDGES_PER_CHECK: usize = 16;

/// For each state, the states beside it.
pub(super) struct Pairs {
    rows: Vec<Row>,
    lease: Lease,
}

impl Pairs {
    /// Takes the distinct members of each row.
    pub fn from_fn<I: Iterator<Item = usize>>(
        states: usize,
        budget: &Budget,
        row: impl Fn(State) -> I,
    ) -> Result<Self> {
        let lease = budget.lease((states * size_of::<(Row, usize)>()) as u64)?;
        let mut pairs = Self { rows: vec![Row::default(); states], lease };
        let (mut members, mut pace) = (Vec::new(), budget.pace());
        for state in State::all(states) {
            members.clear();
            members.extend(row(state));
            pace.step(1 + members.len())?;
            pairs.set(state, Row::from_unsorted(&mut members, states))?;
        }
        Ok(pairs)
    }

    pub fn of(order: &Preorder, budget: &Budget) -> Result<Self> {
        let (states, members) = (order.states(), order.members());
        let mut pairs = Self::from_fn(states, budget, |_| std::iter::empty())?;
        let (mut uppers, mut pace) = (Vec::new(), budget.pace());
        for class in Class::all(order.classes()) {
            uppers.clear();
            order.above(class).for_each(|upper| {
                members[upper.index()].iter().for_each(|state| uppers.push(state.index()));
            });
            let row = Row::from_unsorted(&mut uppers, states);
            for &state in &members[class.index()] {
                pace.step(1 + uppers.len())?;
                pairs.set(state, row.clone())?;
            }
        }
        Ok(pairs)
    }

    #[inline]
    pub fn row(&self, state: State) -> &Row {
        &self.rows[state.index()]
    }

    fn set(&mut self, state: State, row: Row) -> Result<()> {
        self.lease.grow(row.bytes())?;
        self.lease.shrink(std::mem::replace(&mut self.rows[state.index()], row).bytes());
        Ok(())
    }

    /// Takes the rows of `states` from `other`, which are subsets or supersets of its own. Tells
    /// whether that changed any.
    pub fn adopt(&mut self, other: &Self, states: impl Iterator<Item = State>) -> Result<bool> {
        let mut has_changed = false;
        for state in states {
            if self.row(state).count() != other.row(state).count() {
                self.set(state, other.row(state).clone())?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// The pairs must be a preorder. `node_of` has the row for each state of the result.
    pub fn into_preorder(self, node_of: Vec<u32>) -> Preorder {
        Preorder::from_blocks(node_of, self.rows)
    }
}

/// Which way a set of pairs moves towards its fixpoint.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trend {
    /// It loses each pair in which some move has no answer into it.
    Shrink,
    /// It gains each pair in which every move has one.
    Grow,
}

pub(super) struct Arena<'a> {
    pub moves: &'a Edges,
    pub guards: &'a mut GuardStore,
    sources: Groups<State>,
    /// Successors come before their predecessors, but for cycles.
    schedule: Vec<State>,
    by_label: Groups<Edge>,
    /// From so many members on, a row is first cut by one valuation of each attack.
    many: usize,
    /// For some labels, those that answer that valuation.
    allowing: HashMap<Label, Vec<Label>>,
    lease: Lease,
}

impl<'a> Arena<'a> {
    pub fn new(moves: &'a Edges, guards: &'a mut GuardStore, budget: &Budget) -> Result<Self> {
        let lease = budget.lease(64 * moves.states() as u64 + 2 * moves.bytes())?;
        let many = if cfg!(test) { 2 } else { guards.len().max(moves.len() / EDGES_PER_CHECK) };
        let sources = moves.all().iter().map(|edge| (edge.target.index(), edge.source));
        let sources = Groups::by_key(moves.states(), sources);
        Ok(Self {
            moves,
            guards,
            sources,
            schedule: moves.components().members.into_items(),
            by_label: moves.by_label(),
            many,
            allowing: HashMap::new(),
            lease,
        })
    }

    /// Moves `pairs` along `trend` until nothing changes, but never past `limit`.
    pub fn settle(
        &mut self,
        pairs: &mut Pairs,
        trend: Trend,
        limit: &Pairs,
        run: &mut Run,
    ) -> Result<()> {
        let (states, nodes) = (self.moves.states(), self.guards.nodes());
        let (mut queue, mut is_queued) =
            (VecDeque::from(self.schedule.clone()), BitSet::full(states));
        // When each row last changed, and when it was last checked against its successors'.
        let (mut clock, mut changed, mut checked) = (1, vec![1u64; states], vec![0; states]);
        let (mut attacks, mut members, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        let mut checks = 0;
        while let Some(u) = queue.pop_front() {
            is_queued.unset(u.index());
            let since = std::mem::replace(&mut checked[u.index()], clock);
            let is_open = |e: &&Edge| trend == Trend::Grow || changed[e.target.index()] > since;
            attacks.clear();
            attacks.extend(self.moves.leaving(u).iter().filter(is_open));
            let (outer, inner) = match trend {
                Trend::Shrink => (pairs.row(u), limit.row(u)),
                Trend::Grow => (limit.row(u), pairs.row(u)),
            };
            members.clear();
            match outer {
                Row::Dense(words) if trend == Trend::Shrink && outer.count() >= self.many => {
                    let mut left = self.answering_witnesses(&attacks, pairs)?;
                    inner.view().add_to(&mut left);
                    left.intersect(words);
                    left.for_each_one(|v| members.push(v));
                }
                _ => members.extend(outer.ones()),
            }
            kept.clear();
            for &v in &members {
                checks += 1;
                if inner.has(v) || self.answers(State::new(v), &mut attacks, pairs)? {
                    kept.push(v);
                }
                self.guards.tidy_up(nodes);
            }
            if kept.len() != pairs.row(u).count() {
                pairs.set(u, Row::from_unsorted(&mut kept, states))?;
                clock += 1;
                changed[u.index()] = clock;
                let sources = self.sources[u.index()].iter();
                queue.extend(sources.filter(|source| is_queued.insert(source.index())));
            }
            self.guards.pace.step(8 + members.len())?;
        }
        run.work.count("guarded pairs", checks);
        Ok(())
    }

    /// The states that answer one valuation of each of `attacks` into `pairs`.
    fn answering_witnesses(&mut self, attacks: &[Edge], pairs: &Pairs) -> Result<BitSet> {
        let Self { moves, guards, by_label, allowing, lease, .. } = self;
        let mut left = BitSet::full(moves.states());
        for attack in attacks {
            if !allowing.contains_key(&attack.label) {
                let labels = Vec::from_iter(guards.answering_witness(attack.label));
                lease.grow_table(128 + 2 * size_of_val(&labels[..]), 0)?;
                allowing.insert(attack.label, labels);
            }
            let (above, mut answering) = (pairs.row(attack.target), BitSet::empty(moves.states()));
            let labels = allowing[&attack.label].iter().filter(|it| it.index() < by_label.len());
            for edge in labels.flat_map(|label| &by_label[label.index()]) {
                answering.set_if(edge.source.index(), above.has(edge.target.index()));
            }
            guards.pace.step(moves.len() + guards.len())?;
            left.intersect(&answering);
        }
        Ok(left)
    }

    /// Whether `v` answers each of `attacks` into `pairs`. One that it fails is tried first next.
    #[inline]
    fn answers(&mut self, v: State, attacks: &mut [Edge], pairs: &Pairs) -> Result<bool> {
        let own = self.moves.leaving(v);
        for at in 0..attacks.len() {
            self.guards.pace.step(1 + own.len())?;
            let above = pairs.row(attacks[at].target);
            let answers = own.iter().filter(|answer| above.has(answer.target.index()));
            if !self.guards.is_answered(attacks[at].label, answers.map(|answer| answer.label))? {
                attacks.swap(0, at);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
