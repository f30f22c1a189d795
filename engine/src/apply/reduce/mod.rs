//! Smaller models that behave the same.

mod ahead;
mod buchi;
mod buchi_steps;
mod detours;
mod kripke;
mod modal;
mod silent;
mod traces;
mod transient;
mod trees;
mod words;

use super::StateMap;
use crate::error::Result;
use crate::simulate::Engine;
pub use ahead::ReduceOptions;
pub(super) use ahead::Shrink;

/// A plan that makes a smaller, equivalent model of the type `M`.
pub(crate) trait Reduce<M> {
    fn reduce(&self, model: &M, engine: &mut Engine) -> Result<(M, StateMap)>;

    /// The same with other than the default `options`; `None` if the plan has no such variant.
    fn reduce_with(
        &self,
        _model: &M,
        _options: ReduceOptions,
        _engine: &mut Engine,
    ) -> Result<Option<(M, StateMap)>> {
        Ok(None)
    }
}

/// The plan that quotients and prunes by several relations until nothing changes.
pub(crate) struct ToFixpoint;

/// Books a step that has left so many `states`.
fn end_step(states: usize, engine: &mut Engine) -> Result<()> {
    log::debug!("a reduction step leaves {states} states");
    engine.run.work.count("reduction steps", 1);
    engine.run.work.end_phase("quotient");
    engine.run.budget.progress("states left", states, None)
}
