//! Comparing modal systems.

use hashbrown::HashMap;

use super::{Compare, Difference, Formula, Modality, Question};
use crate::apply::nfa::Nfa;
use crate::apply::term::Interned;
use crate::error::Result;
use crate::model::{Groups, Label, Lts, Names, State};
use crate::problem::ModalEdges;
use crate::relation::Preorder;
use crate::run::Budget;
use crate::simulate::{Engine, Modal};

impl Compare<Lts> for Modal {
    fn compare(
        &self,
        [a, b]: [&Lts; 2],
        question: Question,
        engine: &mut Engine,
    ) -> Result<Option<Difference>> {
        let (pair, alphabet) = Nfa::aligned([(a.into(), a.graph()), (b.into(), b.graph())])?;
        let [a, b] = pair.map(|nfa| nfa.reachable(&engine.run));
        let (union, labels) = (a?.0.union(&b?.0, &engine.run)?, alphabet.names());
        let order = Self::on_labels(&union.edges, labels, &Preorder::full(union.states()), engine)?;
        let (roots, _order) =
            ([union.initial[0], union.initial[1]], order.lease(&engine.run.budget)?);
        for &side in question.sides() {
            let roots = [side.of(roots), side.other().of(roots)];
            if !order.le(roots[0], roots[1]) {
                let edges = ModalEdges::new(&union.edges, labels, &engine.run)?;
                let formula = refute(roots, (&edges, labels), &order, &engine.run.budget)?;
                return Ok(Some(Difference::Formula { side, formula }));
            }
        }
        Ok(None)
    }
}

/// An edge of either state whose answers all lead to pairs outside the relation.
struct Attack {
    pair: usize,
    action: Label,
    is_must: bool,
    /// How many of those pairs have no formula yet.
    open: usize,
}

/// A formula that holds in the first of `roots` but not in the second. It has `<a>` for edges that
/// may be there and `[a]` for those that must, so refinement preserves its negation.
///
/// Pairs are explored breadth first. One gets its formula once all answers to some attack have theirs.
fn refute(
    roots: [State; 2],
    (ModalEdges { may, must, meanings }, labels): (&ModalEdges, &Names),
    order: &Preorder,
    budget: &Budget,
) -> Result<Formula> {
    let spellings =
        meanings.iter().zip(Label::all(labels.len())).map(|(it, own)| (it.0.index(), own));
    let (spellings, lease) = (Groups::by_key(may.labels(), spellings), budget.lease(0)?);
    let (mut pairs, mut numbers) = (vec![roots], HashMap::<_, _>::from_iter([(roots, 0)]));
    // For each pair, its formula and the attacks that wait for that.
    let mut known: Vec<(Option<u32>, Vec<usize>)> = vec![Default::default()];
    let (mut attacks, mut answers, mut nodes) =
        (Vec::new(), Groups::default(), Interned::default());
    let mut pace = budget.pace();
    for pair in 0.. {
        let ([lower, upper], mut won) = (pairs[pair], Vec::new());
        let moves = may.leaving(lower).iter().map(|edge| (edge, false));
        for (edge, is_must) in moves.chain(must.leaving(upper).iter().map(|edge| (edge, true))) {
            let own = if is_must {
                must.leaving_by(lower, edge.label)
            } else {
                may.leaving_by(upper, edge.label)
            };
            let next = own.iter().map(|it| {
                if is_must { [it.target, edge.target] } else { [edge.target, it.target] }
            });
            pace.step(1 + own.len())?;
            if next.clone().any(|[lower, upper]| order.le(lower, upper)) {
                continue;
            }
            lease.grow_table(64 + 96 * own.len(), answers.items().len())?;
            answers.push(next.map(|next| {
                *numbers.entry(next).or_insert_with(|| {
                    pairs.push(next);
                    known.push(Default::default());
                    pairs.len() - 1
                })
            }));
            let mut open = 0;
            for &next in &answers[attacks.len()] {
                if let (None, waiting) = &mut known[next] {
                    waiting.push(attacks.len());
                    open += 1;
                }
            }
            won.extend((open == 0).then_some(attacks.len()));
            attacks.push(Attack { pair, action: edge.label, is_must, open });
        }
        while let Some(attack) = won.pop() {
            let Attack { pair, action, is_must, .. } = attacks[attack];
            if known[pair].0.is_some() {
                continue;
            }
            let operands = Vec::from_iter(answers[attack].iter().filter_map(|&it| known[it].0));
            let modality = if is_must { Modality::Box } else { Modality::Diamond };
            let fitting =
                spellings[action.index()].iter().filter(|it| !is_must || meanings[it.index()].1);
            let cases =
                Vec::from_iter(fitting.map(|&it| nodes.of_set((modality, it), operands.clone())));
            let formula = match cases[..] {
                [only] => only,
                _ => nodes.of_set((Modality::Any, Label(0)), cases),
            };
            if pair == 0 {
                return Ok(Formula::new(nodes.term.subterm(formula), labels.clone()));
            }
            for waiting in std::mem::replace(&mut known[pair], (Some(formula), Vec::new())).1 {
                attacks[waiting].open -= 1;
                won.extend((attacks[waiting].open == 0).then_some(waiting));
            }
        }
    }
    unreachable!("a pair outside the greatest fixpoint has a finite refutation")
}
