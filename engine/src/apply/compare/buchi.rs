//! Comparing Büchi automata. Each of the relations implies that one language includes the other.

use super::{Compare, Difference, Question, Role};
use crate::algorithm::Debt;
use crate::apply::nba::{implied_marks, mapped, reachable, union};
use crate::apply::roots::Roots;
use crate::error::Result;
use crate::model::BuchiAutomaton;
use crate::problem::{Direction, degeneralised};
use crate::relation::Preorder;
use crate::simulate::{Engine, Simulate, Strong};

impl Compare<BuchiAutomaton> for Strong {
    fn compare(
        &self,
        pair: [&BuchiAutomaton; 2],
        question: Question,
        engine: &mut Engine,
    ) -> Result<Option<Difference>> {
        debug_assert_eq!(self.direction, Direction::Forward);
        let pair = aligned(pair, engine)?;
        unmatched(pair, self, question.under(self.matching), engine)
    }
}

impl Compare<BuchiAutomaton> for Debt {
    fn compare(
        &self,
        pair: [&BuchiAutomaton; 2],
        question: Question,
        engine: &mut Engine,
    ) -> Result<Option<Difference>> {
        pair.iter().try_for_each(|automaton| self.check(automaton))?;
        let mut pair = aligned(pair, engine)?;
        for automaton in pair.iter_mut().filter(|automaton| !automaton.is_plain()) {
            // The copies that are initial keep their states' numbers.
            (*automaton, _) = degeneralised(automaton, &engine.run.budget)?;
            engine.reserve(automaton.bytes(), 3 * automaton.bytes())?;
        }
        unmatched(pair, self, question, engine)
    }
}

/// Both over their common alphabet.
fn aligned([a, b]: [&BuchiAutomaton; 2], engine: &mut Engine) -> Result<[BuchiAutomaton; 2]> {
    let [in_a, in_b] = a.graph().alphabet().common(b.graph().alphabet())?;
    engine.run.check()?;
    Ok([in_a.buchi(a)?, in_b.buchi(b)?])
}

/// An initial state that has no match in the relation of `plan`.
fn unmatched(
    pair: [BuchiAutomaton; 2],
    plan: &dyn Simulate<BuchiAutomaton>,
    question: Question,
    engine: &mut Engine,
) -> Result<Option<Difference>> {
    let implied = [implied_marks(&pair[0], &pair[1])?, implied_marks(&pair[1], &pair[0])?];
    let maps = [reachable(&pair[0], &engine.run)?, reachable(&pair[1], &engine.run)?];
    let (a, b) = (mapped(&pair[0], &maps[0], engine)?, mapped(&pair[1], &maps[1], engine)?);
    drop(pair);
    engine.run.check()?;
    let both = union([&a, &b], implied);
    let roots = Roots::new([a.initial(), b.initial()], a.graph().states().len());
    drop((a, b));
    let order = plan.simulate(&both, &Preorder::full(both.graph().states().len()), engine)?;
    let unmatched = roots.first_unmatched(question.sides(), &order, &engine.run.budget)?;
    Ok(unmatched.map(|(side, state)| {
        let state = side.of(maps).representatives()[state.index()];
        Difference::Unmatched { side, role: Role::Initial, state }
    }))
}
