//! The parts of a formula while it is built: each is kept once, and can be evaluated.

use hashbrown::HashMap;

use super::formula::{Formula, Modality};
use crate::apply::term::Interned;
use crate::error::Result;
use crate::model::{Edges, Label, Names, State};
use crate::run::{Budget, Lease, Pace};

/// For the modalities of silent steps, the only silent cycles of the edges must be loops.
pub(super) struct Subformulas<'a> {
    edges: &'a Edges,
    nodes: Interned<(Modality, Label)>,
    /// Whether a node holds in a state, as far as that has been asked.
    values: HashMap<(u32, State), bool>,
    pace: Pace,
    pub lease: Lease,
}

impl<'a> Subformulas<'a> {
    pub fn new(edges: &'a Edges, budget: &Budget) -> Result<Self> {
        let (nodes, values) = Default::default();
        Ok(Self { edges, nodes, values, pace: budget.pace(), lease: budget.lease(0)? })
    }

    pub fn node(&mut self, modality: Modality, label: Label, operands: Vec<u32>) -> u32 {
        self.nodes.of_set((modality, label), operands)
    }

    pub fn modality(&self, node: u32) -> Modality {
        self.nodes.term.node(node).0.0
    }

    /// The formula whose root is `node`.
    pub fn formula(&self, node: u32, labels: Names) -> Formula {
        Formula::new(self.nodes.term.subterm(node), labels)
    }

    /// Keeps those of `states` in which `node` has this `value`.
    pub fn retain(&mut self, states: &mut Vec<State>, node: u32, value: bool) -> Result<()> {
        self.pace.step(8 * states.len())?;
        for state in std::mem::take(states) {
            if self.holds(node, state)? == value {
                states.push(state);
            }
        }
        Ok(())
    }

    /// Evaluates `node` in `state`.
    ///
    /// A diamond is true, and a box false, if all operands of some [way](Self::way) have that value.
    fn holds(&mut self, node: u32, state: State) -> Result<bool> {
        // Each question with the way and the operand that it has got to.
        let mut questions = vec![(node, state, 0, 0)];
        while !self.values.contains_key(&(node, state))
            && let Some((node, state, way, operand)) = questions.pop()
        {
            self.pace.step(8)?;
            let (sought, found) = (self.modality(node).is_diamond(), self.way(&node, state, way));
            let Some((target, &inner)) = found.and_then(|(at, all)| Some((at, all.get(operand)?)))
            else {
                let value = found.is_some() == sought;
                self.values.insert((node, state), value);
                self.lease.grow_table(size_of::<[(u32, State, bool); 2]>(), 0)?;
                continue;
            };
            match self.values.get(&(inner, target)) {
                Some(&value) if value == sought => questions.push((node, state, way, operand + 1)),
                Some(_) => questions.push((node, state, way + 1, 0)),
                None => questions.extend([(node, state, way, operand), (inner, target, 0, 0)]),
            }
        }
        Ok(self.values[&(node, state)])
    }

    /// The way with this `number` to decide `node` in `state`: another state, and what to ask there.
    fn way<'s>(&'s self, node: &'s u32, state: State, number: usize) -> Option<(State, &'s [u32])> {
        use Modality::*;
        let (&(modality, label), operands) = self.nodes.term.node(*node);
        let edges = self.edges.leaving_by(state, label);
        match (modality, number) {
            (Diamond | Box, _) => Some((edges.get(number)?.target, operands)),
            // Under the star that always precedes it, a loop is as good as an infinite path.
            (Divergent | Convergent, _) => (number == 0 && edges.iter().any(|e| e.target == state))
                .then_some((state, operands)),
            (_, 0) => Some((state, operands)),
            (OptionalDiamond | OptionalBox, _) => Some((edges.get(number - 1)?.target, operands)),
            (StarDiamond | StarBox, _) => Some(match edges.get(number - 1)?.target {
                target if target == state => (state, operands),
                target => (target, std::slice::from_ref(node)),
            }),
            (All | Any | SomeNext | EachNext | Holds | Fails, _) => None,
        }
    }
}
