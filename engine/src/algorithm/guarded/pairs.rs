//! Sets of pairs of states, and the fixpoints of one round of play on them.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::bits::{BitSet, Bits, Row};
use crate::error::Result;
use crate::model::formula::GuardStore;
use crate::model::{Edge, Edges, Groups, Label, State};
use crate::relation::{Class, Preorder};
use crate::run::{Budget, Lease, Run};

/// For a dense row of so many members, a pass over the edges of a few labels is quicker than a check
/// of each pair.
const MANY: usize = if cfg!(test) { 2 } else { 32 };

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
    /// For some labels, those that answer them alone.
    weaker: HashMap<Label, Vec<Label>>,
    lease: Lease,
}

impl<'a> Arena<'a> {
    pub fn new(moves: &'a Edges, guards: &'a mut GuardStore, budget: &Budget) -> Result<Self> {
        let lease = budget.lease(64 * moves.states() as u64 + 2 * moves.bytes())?;
        let sources = moves.all().iter().map(|edge| (edge.target.index(), edge.source));
        let sources = Groups::by_key(moves.states(), sources);
        Ok(Self {
            moves,
            guards,
            sources,
            schedule: moves.components().members.into_items(),
            by_label: moves.by_label(),
            weaker: HashMap::new(),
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
        let (mut attacks, mut members, mut flipped) = (Vec::new(), Vec::new(), Vec::new());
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
                Row::Dense(words) if trend == Trend::Shrink && outer.count() >= MANY => {
                    let sure = self.answering_alone(&attacks, pairs)?;
                    words.for_each_outside(&sure, |v| members.push(v));
                }
                _ => members.extend(outer.ones()),
            }
            flipped.clear();
            for &v in members.iter().filter(|&&v| !inner.has(v)) {
                checks += 1;
                if self.answers(State::new(v), &mut attacks, pairs)? == (trend == Trend::Grow) {
                    flipped.push(v);
                }
                self.guards.tidy_up(nodes);
            }
            if !flipped.is_empty() {
                members.clear();
                members.extend(pairs.row(u).ones().filter(|v| flipped.binary_search(v).is_err()));
                members.extend(flipped.iter().filter(|_| trend == Trend::Grow));
                pairs.set(u, Row::from_unsorted(&mut members, states))?;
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

    /// The states that answer each of `attacks` into `pairs` with a single edge.
    fn answering_alone(&mut self, attacks: &[Edge], pairs: &Pairs) -> Result<BitSet> {
        let Self { moves, guards, by_label, weaker, lease, .. } = self;
        let mut sure = BitSet::full(moves.states());
        for attack in attacks {
            if !weaker.contains_key(&attack.label) {
                let mut labels = Vec::new();
                for label in
                    Label::all(by_label.len()).filter(|it| !by_label[it.index()].is_empty())
                {
                    if guards.is_answered(attack.label, [label].into_iter())? {
                        labels.push(label);
                    }
                }
                lease.grow_table(128 + 2 * size_of_val(&labels[..]), 0)?;
                weaker.insert(attack.label, labels);
            }
            let (above, mut answering) = (pairs.row(attack.target), BitSet::empty(moves.states()));
            for edge in weaker[&attack.label].iter().flat_map(|label| &by_label[label.index()]) {
                answering.set_if(edge.source.index(), above.has(edge.target.index()));
            }
            guards.pace.step(moves.len())?;
            sure.intersect(&answering);
        }
        Ok(sure)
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
