//! The guards of one job, which makes new ones as it prunes and merges edges.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::bdds::{Bdd, Bdds};
use super::cube::conjunction;
use super::{Connective, Formula, Formulas, Guards, Relabelling};
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::model::{Alphabet, Groups, Label, MarkOrder, Marks, Names};
use crate::run::{Budget, Lease, Pace};

/// What an edge reads, and the marks that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Guard {
    pub marks: Marks,
    pub valuations: Bdd,
}

/// Gives each [`Guard`] a label, so that the edges of a job are ordinary ones. The first labels are
/// those of its alphabet, without marks.
pub(crate) struct GuardStore {
    bdds: Bdds,
    /// Its circuit has the spellings, and its own guards mean nothing.
    formulas: Formulas,
    /// A formula for each set of valuations that may come to be written.
    spellings: HashMap<Bdd, Formula>,
    guards: Vec<Guard>,
    labels: HashMap<Guard, Label>,
    /// Which marks answer which.
    pub order: MarkOrder,
    pub pace: Pace,
    lease: Lease,
}

impl GuardStore {
    pub fn new(alphabet: &Guards, budget: &Budget) -> Result<Self> {
        let Guards { formulas, nodes, roots, .. } = alphabet;
        let mut store = Self {
            lease: budget.lease(2 * formulas.circuit.bytes() as u64)?,
            bdds: Bdds::new(nodes.clone(), budget)?,
            formulas: formulas.clone(),
            spellings: roots.iter().copied().zip(formulas.guards.iter().copied()).collect(),
            guards: Vec::new(),
            labels: HashMap::new(),
            order: MarkOrder::INCLUSION,
            pace: budget.pace(),
        };
        for &valuations in roots {
            store.label(Guard { valuations, marks: Marks::NONE })?;
        }
        Ok(store)
    }

    /// How many labels there are so far.
    pub fn len(&self) -> usize {
        self.guards.len()
    }

    #[inline]
    pub fn guard(&self, label: Label) -> Guard {
        self.guards[label.index()]
    }

    pub fn label(&mut self, guard: Guard) -> Result<Label> {
        let label = *self.labels.entry(guard).or_insert(Label::new(self.guards.len()));
        if label.index() == self.guards.len() {
            self.lease.grow_table(size_of::<[(Guard, Label); 4]>(), self.guards.len())?;
            self.guards.push(guard);
        }
        Ok(label)
    }

    /// The label with the valuations of `label`, and these `marks`.
    pub fn marked(&mut self, label: Label, marks: Marks) -> Result<Label> {
        self.label(Guard { marks, ..self.guard(label) })
    }

    pub fn meet(&mut self, a: Bdd, b: Bdd) -> Result<bool> {
        Ok(self.bdds.meet(a, b)?)
    }

    pub fn union(&mut self, a: Bdd, b: Bdd) -> Result<Bdd> {
        let either = self.bdds.or(a, b)?;
        self.spell(either, Connective::Or, [a, b])
    }

    pub fn intersection(&mut self, a: Bdd, b: Bdd) -> Result<Bdd> {
        let both = self.bdds.and(a, b)?;
        self.spell(both, Connective::And, [a, b])
    }

    /// Remembers how `bdd` was made, since unfolded it can be exponentially longer.
    fn spell(&mut self, bdd: Bdd, connective: Connective, operands: [Bdd; 2]) -> Result<Bdd> {
        if self.spelling(bdd).is_none() {
            let operands = operands.map(|it| self.spelling(it).expect("operands have spellings"));
            self.lease.grow_table(size_of::<[Formula; 10]>(), 0)?;
            self.spellings.insert(bdd, self.formulas.circuit.join(connective, &operands));
        }
        Ok(bdd)
    }

    fn spelling(&self, bdd: Bdd) -> Option<Formula> {
        match bdd {
            Bdd::TRUE => Some(Formula::TRUE),
            Bdd::FALSE => Some(Formula::FALSE),
            _ => self.spellings.get(&bdd).copied().or_else(|| Some(!*self.spellings.get(&!bdd)?)),
        }
    }

    /// Whether each valuation of `attack` is in one of `answers` whose marks are as good.
    #[inline]
    pub fn is_answered(
        &mut self,
        attack: Label,
        answers: impl Iterator<Item = Label>,
    ) -> Result<bool> {
        let (attack, order) = (self.guard(attack), self.order);
        let answers = answers.map(|answer| self.guards[answer.index()]);
        let mut answers = answers.filter(|answer| order.le(attack.marks, answer.marks));
        let (mut open, Some(mut last)) = (attack.valuations, answers.next()) else {
            return Ok(false);
        };
        for next in answers {
            open = self.bdds.and(open, !last.valuations)?;
            if open == Bdd::FALSE || next.valuations == attack.valuations {
                return Ok(true);
            }
            last = next;
        }
        Ok(!self.bdds.meet(open, !last.valuations)?)
    }

    /// How many BDD nodes there are, for [`GuardStore::tidy_up`].
    pub fn nodes(&self) -> usize {
        self.bdds.len()
    }

    /// Forgets the nodes after the first `kept`, if they are many. Only
    /// [`GuardStore::is_answered`] may have made them.
    pub fn tidy_up(&mut self, kept: usize) {
        if self.bdds.len() > 2 * kept + (1 << 18) {
            self.bdds.keep_first(kept);
        }
    }

    /// A valuation of `label`, as the propositions that hold.
    pub fn witness(&self, label: Label) -> BitSet {
        let holding = self.bdds.nodes.path(self.guard(label).valuations).filter(|step| step.1);
        BitSet::of(self.formulas.propositions.len(), holding.map(|step| step.0))
    }

    /// The labels that have the [witness](Self::witness) of `attack`, and marks as good.
    pub fn answering_witness(&self, attack: Label) -> impl Iterator<Item = Label> {
        let (valuation, marks) = (self.witness(attack), self.guard(attack).marks);
        Label::all(self.len()).filter(move |&label| {
            self.order.le(marks, self.guard(label).marks) && self.allows(label, &valuation)
        })
    }

    pub fn allows(&self, label: Label, valuation: &[u64]) -> bool {
        self.bdds
            .nodes
            .holds(self.guard(label).valuations, |proposition| valuation.has(proposition))
    }

    /// A conjunction that only valuations of `label` satisfy.
    pub fn letter(&self, label: Label) -> String {
        let path = self.bdds.nodes.path(self.guard(label).valuations);
        conjunction(
            path.map(|(proposition, value)| (self.formulas.propositions.get(proposition), value)),
        )
    }

    /// An alphabet that stands in for the labels so far, in the job's own copies of its model.
    pub fn placeholder(&self) -> Alphabet {
        Names::numbered(self.len()).into()
    }

    /// The alphabet of the `used` labels, which have no marks.
    pub fn finish(self, used: impl Iterator<Item = Label>) -> Relabelling {
        let used = BitSet::of(self.len(), used.map(Label::index));
        let (mut roots, mut letters_of) = (Vec::new(), Groups::default());
        for (label, guard) in self.guards.iter().enumerate() {
            letters_of.push(used.has(label).then(|| Label::new(roots.len())));
            roots.extend(used.has(label).then_some(guard.valuations));
        }
        let spelling = |&root: &Bdd| self.spelling(root).expect("labels have spellings");
        let formulas = Formulas { guards: roots.iter().map(spelling).collect(), ..self.formulas };
        let guards = Guards { formulas, nodes: self.bdds.nodes, roots, names: OnceLock::new() };
        Relabelling { alphabet: guards.into(), letters_of }
    }
}
