//! Forces each strategy of `bitsim` on small models, and compares with the definition.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::Bitsim;
use crate::algorithm::Algorithm;
use crate::algorithm::fixpoint::{Costs, Kernel, any_costs};
use crate::model::{Edge, Graph, Lts, Names, State};
use crate::testing::{cases, counter, deep_cases, seeded};
use crate::{Options, Relation, simulate};

fn bitsim_with(costs: Costs) -> Algorithm {
    Algorithm::new("bitsim", "", Box::leak(Box::new(Bitsim { has_shortcut: false, costs })))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn every_strategy_agrees_on_small_models(case in cases(0..40usize), costs in any_costs()) {
        case.assert_like_naive(&[bitsim_with(costs)]);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_strategy_agrees_across_words_and_tiles(
        case in cases(prop_oneof![3 => 60..140usize, 1 => 510..700usize]),
        all in proptest::collection::vec(any_costs(), 12),
    ) {
        case.assert_like_naive(&all.into_iter().map(bitsim_with).collect::<Vec<_>>());
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_strategy_agrees_on_deep_models(case in deep_cases(), costs in any_costs()) {
        case.assert_like_naive(&[bitsim_with(costs)]);
        // The Hasse diagram and the digest have their own ways through intervals.
        let answers = [bitsim_with(costs), "olrt".parse().unwrap()].map(|algorithm| {
            let (preorder, mut covers) = (case.solve(algorithm), Vec::new());
            let listed = preorder.try_for_each_cover(|_, uppers| { covers.push(uppers.to_vec()); Ok::<_, ()>(()) });
            (listed, covers, preorder.digest(case.model.states()))
        });
        prop_assert_eq!(&answers[0], &answers[1]);
    }
}

/// The comparisons above would not notice a stage that never applies.
#[test]
fn random_cases_reach_every_stage() {
    let (mut runner, mut unseen) = (TestRunner::new(seeded(0)), Kernel::COUNTERS.to_vec());
    unseen.extend(["pruned edges", "signatures"]);
    for _ in 0..300 {
        let (case, costs) = (prop_oneof![cases(10..40usize), deep_cases()], any_costs())
            .new_tree(&mut runner)
            .unwrap()
            .current();
        let options = Options { algorithm: bitsim_with(costs), ..case.options };
        let work = simulate(&case.model, case.relation, &options).unwrap().work;
        unseen
            .retain(|name| !work.counters().iter().any(|(seen, count)| seen == name && *count > 0));
    }
    assert_eq!(unseen, [""; 0]);
}

/// Sweep by sweep, the rows of a counter would take two million cuts.
#[test]
fn a_long_component_takes_a_few_cuts_for_each_state() {
    const TOP: u32 = 2000;
    let steps = (0..TOP).flat_map(|n| [Edge::new(n, 0, n + 1), Edge::new(n + 1, 1, n)]);
    let edges = steps.chain([Edge::new(TOP, 0, TOP)]).collect();
    let graph = Graph::new(Names::numbered(TOP as usize + 1), Names::numbered(2), edges);
    let model = Lts::new(graph, State(0)).into();
    let sim = simulate(&model, Relation::Forward, &Options::default()).unwrap();
    assert_eq!(sim.preorder.pairs(), 2001 * 2002 / 2);
    let cuts = counter(&sim.work, "cuts");
    assert!(cuts < 50 * u64::from(TOP), "{cuts}");
}
