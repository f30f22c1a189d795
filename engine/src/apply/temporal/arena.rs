//! A model as a formula sees it: every state has a move, and names have their meanings.

use std::borrow::Cow;

use hashbrown::HashMap;
use itertools::Itertools;

use super::property::{Node, Property, fault};
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::model::{Edge, Edges, Kripke, Label, State};
use crate::run::Lease;

/// The moves that a step may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    /// Any, as for `X`.
    Move,
    /// Any but the loop of a deadlock, which has this label.
    Except(Label),
    /// Those with a label, if the model has it.
    Only(Option<Label>),
}

impl Action {
    #[inline]
    pub fn allows(self, edge: &Edge) -> bool {
        match self {
            Self::Move => true,
            Self::Except(label) => edge.label != label,
            Self::Only(label) => Some(edge.label) == label,
        }
    }
}

pub(super) struct Arena<'a> {
    /// The edges, and for each deadlock a loop with a label of its own, which is the last.
    pub moves: Cow<'a, Edges>,
    /// The states of each proposition in the formula.
    pub atoms: HashMap<&'a str, BitSet>,
    /// The meaning of each label in the formula.
    pub actions: HashMap<Option<&'a str>, Action>,
}

impl<'a> Arena<'a> {
    /// Also lists the values that the formula asks for and no state has.
    pub fn new(
        kripke: &'a Kripke,
        property: &'a Property,
        lease: &Lease,
    ) -> Result<(Self, Vec<String>)> {
        let (edges, labels) = (kripke.graph().edges(), kripke.graph().alphabet().names());
        let (states, idle) = (edges.states(), Label::new(labels.len()));
        let deadlocks = State::all(states).filter(|&state| kripke.is_deadlock(state));
        let mut loops = deadlocks.map(|it| Edge { source: it, label: idle, target: it }).peekable();
        let moves = match loops.peek() {
            None => Cow::Borrowed(edges),
            Some(_) => {
                let moves = edges.all().iter().copied().merge_by(loops, |a, b| a.source < b.source);
                Cow::Owned(Edges::from_sorted(states, labels.len() + 1, moves.collect()))
            }
        };
        let (mut atoms, mut actions, mut absent) = (HashMap::new(), HashMap::new(), Vec::new());
        for (node, _) in &property.nodes {
            match node {
                Node::Atom(name, column) if !atoms.contains_key(name.as_str()) => {
                    lease.grow(states as u64 / 4)?;
                    let meaning = meaning(kripke, name).map_err(|cause| fault(*column, cause))?;
                    absent.extend(meaning.is_none().then(|| name.clone()));
                    atoms.insert(name.as_str(), meaning.unwrap_or_else(|| BitSet::empty(states)));
                }
                Node::Diamond(label, ..) => {
                    let silent = |name| labels.find("i").filter(|_| name == "tau");
                    let only =
                        |name| Action::Only(labels.find(name).or(silent(name)).map(Label::new));
                    actions.insert(
                        label.as_deref(),
                        label.as_deref().map_or(Action::Except(idle), only),
                    );
                }
                _ => {}
            }
        }
        Ok((Self { moves, atoms, actions }, absent))
    }
}

/// The states in which `name` holds; `None` for a value that its column never has.
fn meaning(kripke: &Kripke, name: &str) -> std::result::Result<Option<BitSet>, String> {
    let (known, states) = (kripke.propositions(), kripke.graph().states().len());
    let having = |proposition: Option<usize>, holds: bool| {
        let (wanted, mut having) = (proposition.map(|it| it as u32), BitSet::empty(states));
        for state in State::all(states) {
            kripke
                .holding(state)
                .iter()
                .for_each(|&it| having.set_if(state.index(), Some(it) == wanted));
        }
        if holds { having } else { BitSet::from_fn(states, |state| !having.has(state)) }
    };
    if name == Kripke::DEADLOCK {
        let mut deadlocks = having(known.find(name), true);
        State::all(states)
            .filter(|&q| kripke.is_deadlock(q))
            .for_each(|q| deadlocks.set(q.index()));
        return Ok(Some(deadlocks));
    }
    let with_value = || {
        let mut fitting =
            known.iter().positions(|it| it.split_once('=').is_some_and(|it| it.1 == name));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    if let Some(proposition) = known.find(name).or_else(with_value) {
        return Ok(Some(having(Some(proposition), true)));
    }
    if let Some((column, value)) = name.split_once('=') {
        if let (Some(proposition), Some(holds)) = (known.find(column), Kripke::truth(value)) {
            return Ok(Some(having(Some(proposition), holds)));
        }
        if known.iter().any(|it| it.split_once('=').is_some_and(|it| it.0 == column)) {
            return Ok(None);
        }
    }
    let choices =
        known.iter().filter(|it| it != Kripke::DEADLOCK).take(12).map(|it| format!("`{it}`, "));
    let (choices, more) =
        (choices.collect::<String>(), if known.len() > 12 { " and more" } else { "" });
    Err(format!("the model has no proposition `{name}`; it has {choices}`deadlock`{more}"))
}
