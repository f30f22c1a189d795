//! From a model to problems, and through an algorithm to a preorder.

mod advantage;
mod buchi;
mod context;
mod engine;
mod guards;
mod kripke;
mod mediated;
mod modal;
mod options;
mod pebbles;
mod players;
mod proxy;
mod side_by_side;
mod silent;
mod strong;
mod trees;

pub use advantage::Advantage;
pub use context::Context;
pub(crate) use engine::Engine;
pub(crate) use mediated::mediated;
pub(crate) use modal::Modal;
pub use options::{Labels, Options};
pub(crate) use proxy::{Proxy, from_above};
pub use side_by_side::Turn;
pub(crate) use strong::{Matching, Strong};
pub(crate) use trees::{Downward, Mediated, Upward, UpwardIdentity};

use crate::algorithm::ProblemClass;
use crate::error::Result;
use crate::relation::Preorder;

/// A plan that computes one relation on models of the type `M`.
pub(crate) trait Simulate<M> {
    /// The problem whose solver has the last word.
    fn class(&self) -> ProblemClass;

    /// The largest such relation inside `initial`.
    fn simulate(&self, model: &M, initial: &Preorder, engine: &mut Engine) -> Result<Preorder>;

    /// The same with an advantage for the answering side; `None` if the relation has no such variant.
    fn simulate_with(
        &self,
        _model: &M,
        _advantage: Advantage,
        _initial: &Preorder,
        _engine: &mut Engine,
    ) -> Result<Option<Preorder>> {
        Ok(None)
    }
}
