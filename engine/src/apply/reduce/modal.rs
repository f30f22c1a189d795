//! Reducing a modal system.

use super::words::named;
use super::{Reduce, end_step};
use crate::apply::StateMap;
use crate::apply::nfa::Nfa;
use crate::error::Result;
use crate::model::{Edge, Edges, Lts, State};
use crate::problem::ModalEdges;
use crate::relation::Preorder;
use crate::simulate::{Engine, Modal};

/// Merges the states that refine each other. An edge goes if another allows more and, should it be a
/// must-edge, another demands more.
impl Reduce<Lts> for Modal {
    fn reduce(&self, lts: &Lts, engine: &mut Engine) -> Result<(Lts, StateMap)> {
        let (nfa, reachable) = Nfa::from(lts).reachable(&engine.run)?;
        let labels = lts.graph().alphabet().names();
        let order = Self::on_labels(&nfa.edges, labels, &Preorder::full(nfa.states()), engine)?;
        let (merged, order) = (StateMap::merging(&order), order.on_classes());
        let all = nfa.mapped(&merged);
        let ModalEdges { may, must, meanings } = ModalEdges::new(&all.edges, labels, &engine.run)?;
        let (mut kept, mut pace) = (Vec::new(), engine.run.budget.pace());
        for &edge @ Edge { source, label, target } in all.edges.all() {
            let (action, is_must) = meanings[label.index()];
            let [may, must] = [&may, &must].map(|edges| edges.leaving_by(source, action));
            pace.step(may.len())?;
            let has = |edges: &[Edge], is_better: &dyn Fn(State) -> bool| {
                edges.iter().any(|rival| rival.target != target && is_better(rival.target))
            };
            let is_allowed = has(may, &|rival| order.le(target, rival));
            let is_needless = match is_must {
                true => is_allowed && has(must, &|rival| order.le(rival, target)),
                false => is_allowed || must.iter().any(|rival| rival.target == target),
            };
            kept.extend((!is_needless).then_some(edge));
        }
        let edges = Edges::from_sorted(all.states(), all.edges.labels(), kept);
        let (small, left) = Nfa { edges, ..all }.reachable(&engine.run)?;
        end_step(small.states(), engine)?;
        let map = reachable.then(&merged).then(&left);
        Ok((lts.with_graph(named(lts.graph(), small.edges, &map, engine), small.initial[0]), map))
    }
}
