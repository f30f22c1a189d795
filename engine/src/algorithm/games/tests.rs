//! Every path against the plainest one, which the integration tests hold against the game itself.

use std::num::NonZeroUsize;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Debt, Game};
use crate::algorithm::fixpoint::{Costs, Kernel, any_costs};
use crate::bits::{BitSet, SimdLevel};
use crate::model::{Edge, Edges, State};
use crate::problem::Direction;
use crate::relation::Preorder;
use crate::testing::seeded;
use crate::{Context, Options};

/// Lists, each pair tested alone.
const PLAIN: Costs = Costs { list_ratio: 1, wave: 1, forced: Some(Kernel::Test), ..Costs::DEFAULT };

#[test]
fn every_strategy_gives_the_same_relation() {
    let mut runner = TestRunner::new(seeded(0));
    let (mut rng, levels) = (ChaCha8Rng::seed_from_u64(7), SimdLevel::available());
    let mut beyond_direct = 0;
    for (case, states) in [9, 30, 63, 64, 65, 100].repeat(8).into_iter().chain([530]).enumerate() {
        let labels = rng.random_range(1..3);
        let count = states * labels * rng.random_range(2..6) / 2;
        let mut below = |bound: usize| rng.random_range(0..bound as u32);
        // Every fifth case is a path with a few more edges, whose rows are intervals.
        let (path, count) = if case % 5 > 0 { (0, count) } else { (states as u32 - 1, 3) };
        let edges = (0..count).map(|_| Edge::new(below(states), below(labels), below(states)));
        let edges = edges.chain((0..path).map(|state| Edge::new(state, 0, state + 1)));
        let edges = &Edges::new(states, labels, edges.collect());
        let finals: Vec<State> = State::all(states)
            .filter(|_| rng.random_bool(if path == 0 { 0.3 } else { 0.05 }))
            .collect();
        let accepting = &BitSet::of(states, finals.iter().map(|state| state.index()));

        let (threads, simd) = (NonZeroUsize::new(1 + case % 3), levels[case % levels.len()]);
        let context = Context::new(Options { threads, simd, ..Options::default() });
        let mut engine = context.engine();
        let mut solve = |initial| engine.solve(edges, Direction::Forward, &initial).unwrap();
        let lower = &solve(Preorder::respecting(states, &finals));
        let upper = &solve(Preorder::full(states));
        for debt in [Debt::Delayed, Debt::Fair] {
            let game = Game { edges, accepting, debt, lower, upper };
            let expected = game.solve_by(&PLAIN, &mut engine.run).unwrap();
            assert!(game.solve(&mut engine.run).unwrap() == expected, "case {case}, {debt:?}");
            beyond_direct += usize::from(expected != *lower && expected != *upper);
            for strategy in [(); 8].map(|()| any_costs().new_tree(&mut runner).unwrap().current()) {
                let found = game.solve_by(&strategy, &mut engine.run).unwrap();
                assert!(found == expected, "case {case}, {debt:?}, {strategy:?}");
            }
        }
    }
    assert!(beyond_direct > 10, "only {beyond_direct} games were left to the fixpoints");
}

/// Each state of a path into an accepting loop joins the loop's row one pass after its successor.
#[test]
fn a_creeping_fixpoint_computes_each_row_a_few_times() {
    const LAST: u32 = 1000;
    let edges = (0..=LAST).map(|state| Edge::new(state, 0, LAST.min(state + 1)));
    let (states, finals) = (LAST as usize + 1, [State(LAST)]);
    let edges = &Edges::new(states, 1, edges.collect());
    let context = Context::default();
    let mut engine = context.engine();
    let lower = engine.solve(edges, Direction::Forward, &Preorder::respecting(states, &finals));
    let (lower, upper) = (&lower.unwrap(), &Preorder::full(states));
    let accepting = &BitSet::of(states, [LAST as usize]);
    let game = Game { edges, accepting, debt: Debt::Delayed, lower, upper };
    assert_eq!(game.solve(&mut engine.run).unwrap(), *upper);
    let (_, rows) = engine.run.work.counters().iter().find(|c| c.0 == "game rows").unwrap();
    assert!(*rows < 4 * states as u64, "{rows} rows");
}
