//! One state for each class, to play a game for all of its members.

use crate::error::Result;
use crate::model::{Edges, State};
use crate::relation::Preorder;
use crate::run::Run;

/// States that are bisimilar, or simulate each other directly, are alike in every game.
pub(super) struct Players {
    /// The first state of each class.
    pub states: Vec<State>,
    pub edges: Edges,
    /// The player of each state.
    pub of_state: Vec<State>,
}

impl Players {
    pub fn new(edges: &Edges, direct: &Preorder, run: &Run) -> Result<Self> {
        let class = |state: State| State(direct.class_of(state).0);
        let states = Vec::from_iter(direct.members().iter().map(|members| members[0]));
        let own = states.iter().flat_map(|&player| edges.leaving(player));
        let own = own.map(|edge| edge.mapped(class));
        let edges = match states.len() == edges.states() {
            true => edges.clone(),
            false => Edges::new_on(states.len(), edges.labels(), own.collect(), run)?,
        };
        Ok(Self { states, edges, of_state: State::all(direct.states()).map(class).collect() })
    }
}
