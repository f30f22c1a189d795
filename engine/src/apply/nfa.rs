//! Word automata and LTSs without their names, and the steps that every job takes on them.

use smallvec::SmallVec;

use super::StateMap;
use super::dominance::{for_each_maximal, maximal};
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::model::formula::Relabelling;
use crate::model::{Alphabet, Edge, Edges, Graph, Label, Lts, State, WordAutomaton, siblings};
use crate::problem::Direction;
use crate::relation::Preorder;
use crate::run::{Pace, Run};
use crate::simulate::{Engine, Matching, Strong};

/// Edges with sorted sets of initial and final states. An LTS has one of the first and none of
/// the second.
#[derive(Clone, Debug)]
pub(super) struct Nfa {
    pub edges: Edges,
    pub initial: Vec<State>,
    pub finals: Vec<State>,
}

impl From<Edges> for Nfa {
    fn from(edges: Edges) -> Self {
        Self { edges, initial: vec![], finals: vec![] }
    }
}

impl From<&Lts> for Nfa {
    fn from(lts: &Lts) -> Self {
        Self { edges: lts.graph().edges().clone(), initial: vec![lts.initial()], finals: vec![] }
    }
}

impl From<&WordAutomaton> for Nfa {
    fn from(automaton: &WordAutomaton) -> Self {
        Self {
            edges: automaton.graph().edges().clone(),
            initial: automaton.initial().to_vec(),
            finals: automaton.finals().to_vec(),
        }
    }
}

impl Nfa {
    /// Two models over their common alphabet, and that alphabet.
    pub fn aligned([a, b]: [(Self, &Graph); 2]) -> Result<([Self; 2], Alphabet)> {
        let [in_a, in_b] = a.1.alphabet().common(b.1.alphabet())?;
        Ok(([a.0.relabelled(&in_a)?, b.0.relabelled(&in_b)?], in_a.alphabet))
    }

    pub fn relabelled(self, letters: &Relabelling) -> Result<Self> {
        let (parts, labels) = (&letters.letters_of, letters.alphabet.len());
        let unchanged = parts.iter().zip(Label::all(parts.len())).all(|(new, old)| new == [old]);
        if unchanged && labels == self.edges.labels() {
            return Ok(self);
        }
        let edges = letters.bare_edges(self.edges.all().iter().copied())?;
        Ok(Self { edges: Edges::new(self.states(), labels, edges), ..self })
    }

    pub fn states(&self) -> usize {
        self.edges.states()
    }

    /// States and edges together, the unit in which jobs ration their work.
    pub fn size(&self) -> usize {
        self.states() + self.edges.len()
    }

    /// What a reduction makes smaller, in order of importance.
    pub fn measure(&self) -> [usize; 3] {
        [self.states(), self.edges.len(), self.initial.len() + self.finals.len()]
    }

    /// The image under a `map` that drops no state.
    pub fn mapped(&self, map: &StateMap) -> Self {
        let edges =
            self.edges.all().iter().filter_map(|edge| edge.try_mapped(|state| map.get(state)));
        Self {
            edges: Edges::new(map.states(), self.edges.labels(), edges.collect()),
            initial: map.image(&self.initial),
            finals: map.image(&self.finals),
        }
    }

    pub fn final_set(&self) -> BitSet {
        BitSet::of(self.states(), self.finals.iter().map(|state| state.index()))
    }

    /// Both side by side, over one alphabet; the states of `other` come last.
    pub fn union(&self, other: &Self, run: &Run) -> Result<Self> {
        let shift = |state: State| State::new(self.states() + state.index());
        let both = |own: &[State], others: &[State]| -> Vec<State> {
            own.iter().copied().chain(others.iter().copied().map(shift)).collect()
        };
        Ok(Self {
            edges: self.edges.beside(&other.edges, run)?,
            initial: both(&self.initial, &other.initial),
            finals: both(&self.finals, &other.finals),
        })
    }

    /// The automaton of the mirrored language.
    pub fn reversed(self) -> Self {
        Self { edges: self.edges.reversed(), initial: self.finals, finals: self.initial }
    }

    /// The automaton on which looking forward is looking in `direction` on this one.
    pub fn facing(self, direction: Direction) -> Self {
        match direction {
            Direction::Forward => self,
            Direction::Backward => self.reversed(),
        }
    }

    /// The part that can be reached from an initial state.
    pub fn reachable(self, run: &Run) -> Result<(Self, StateMap)> {
        let reached = self.edges.reach(&self.initial, run)?;
        self.keeping(&reached, run)
    }

    /// The part that lies between an initial and a final state.
    pub fn trimmed(self, run: &Run) -> Result<(Self, StateMap)> {
        let mut useful = self.edges.reach(&self.initial, run)?;
        useful.intersect(&self.edges.reversed_on(run)?.reach(&self.finals, run)?);
        self.keeping(&useful, run)
    }

    /// The states in `kept`, with the edges among them.
    pub fn keeping(self, kept: &[u64], run: &Run) -> Result<(Self, StateMap)> {
        let map = StateMap::keeping(self.states(), kept);
        if map.is_identity() {
            return Ok((self, map));
        }
        let leaving = |source: State, edges: &mut Vec<Edge>, _: &mut Pace| {
            let old = self.edges.leaving(map.representatives()[source.index()]).iter();
            edges.extend(
                old.filter_map(|e| Some(Edge { source, target: map.get(e.target)?, ..*e })),
            );
            Ok(())
        };
        let edges =
            Edges::collect(map.states(), self.edges.labels(), self.edges.len(), leaving, run)?;
        Ok((
            Self { edges, initial: map.image(&self.initial), finals: map.image(&self.finals) },
            map,
        ))
    }

    /// Whether no word has two runs.
    pub fn is_deterministic(&self) -> bool {
        self.initial.len() <= 1 && self.edges.is_deterministic()
    }

    /// A relation that gives the same [`Nfa::quotient`] as `matching`. Without a choice there is
    /// nothing to prune, and similar states are bisimilar. That spares an order that can be
    /// quadratic, as on a chain.
    pub fn enough_for(&self, matching: Matching) -> Matching {
        if !self.is_deterministic() {
            return matching;
        }
        log::debug!("the model is deterministic, so bisimulation is enough");
        Matching::Bisimulation
    }

    /// The largest relation that looks forward with this `matching`.
    pub fn preorder(&self, matching: Matching, engine: &mut Engine) -> Result<Preorder> {
        let marks = Preorder::respecting(self.states(), &self.finals);
        Strong::forward(matching).on_edges(&self.edges, &marks, engine)
    }

    /// Merges each class of the forward simulation `order` into the state of the same number, and
    /// drops every edge and initial state that has a strictly larger sibling.
    ///
    /// The members of a class have the same maximal successors, so one of them supplies the edges.
    pub fn quotient(&self, order: &Preorder, run: &Run) -> Result<(Self, StateMap)> {
        let map = StateMap::merging(order);
        let class = |edge: &Edge| State(order.class_of(edge.target).0);
        let leaving = |source: State, edges: &mut Vec<Edge>, pace: &mut Pace| {
            let mut targets = SmallVec::<[State; 16]>::new();
            for siblings in siblings(self.edges.leaving(map.representatives()[source.index()])) {
                let mut keep =
                    |target| edges.push(Edge { source, label: siblings[0].label, target });
                if let [only] = siblings {
                    keep(class(only));
                    continue;
                }
                targets.clear();
                targets.extend(siblings.iter().map(class));
                targets.sort_unstable();
                targets.dedup();
                for_each_maximal(order, &targets, pace, keep)?;
            }
            Ok(())
        };
        let quotient = Self {
            edges: Edges::collect(
                map.states(),
                self.edges.labels(),
                self.edges.len(),
                leaving,
                run,
            )?,
            initial: maximal(order, &map.image(&self.initial), &run.budget)?,
            finals: map.image(&self.finals),
        };
        Ok((quotient, map))
    }
}
