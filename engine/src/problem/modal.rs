//! An LTS read as a modal system.

use crate::error::Result;
use crate::model::{Edge, Edges, Interner, Label, Names};
use crate::run::Run;

/// An edge whose label ends in `?` may be there. Any other must, and so also may. The labels here
/// are the actions, which have no `?`.
pub(crate) struct ModalEdges {
    pub may: Edges,
    pub must: Edges,
    /// For each label of the LTS, its action and whether it must be there.
    pub meanings: Vec<(Label, bool)>,
}

impl ModalEdges {
    /// Takes `edges` and the names of their `labels`.
    pub fn new(edges: &Edges, labels: &Names, run: &Run) -> Result<Self> {
        let mut actions = Interner::default();
        let meanings = Vec::from_iter(labels.iter().map(|name| {
            let action = name.strip_suffix('?');
            (Label(actions.intern(action.unwrap_or(&name))), action.is_none())
        }));
        let action_of = Vec::from_iter(meanings.iter().map(|meaning| meaning.0));
        let must = edges.all().iter().filter(|edge| meanings[edge.label.index()].1);
        let must = must.map(|&edge| Edge { label: action_of[edge.label.index()], ..edge });
        let must = Edges::new_on(edges.states(), actions.len(), must.collect(), run)?;
        Ok(Self { may: edges.relabelled(&action_of, actions.len(), run)?, must, meanings })
    }
}
