//! Every algorithm against `naive`, and `naive` against answers worked out by hand.

use std::num::NonZeroUsize;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::algorithm::{Algorithm, ProblemClass};
use crate::bits::SimdLevel;
use crate::model::{Edge, Graph, Lts, Model, Names, State};
use crate::testing::{Case, cases, cases_of_class, seeded};
use crate::{Options, Relation, simulate};

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn tiny_models(case in cases(0..10usize)) {
        case.assert_like_naive(Algorithm::ALL);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn small_models(case in cases(10..40usize)) {
        case.assert_like_naive(Algorithm::ALL);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn models_around_64_states(case in cases(62..=67usize)) {
        case.assert_like_naive(Algorithm::ALL);
    }

    #[test]
    fn every_simd_level(case in cases(0..140usize)) {
        for simd in SimdLevel::available() {
            let case = Case { options: Options { simd, ..case.options }, ..case.clone() };
            case.assert_like_naive(&[Algorithm::default()]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    // The filter spares HHK the square of ten thousand tree environments.
    #[test]
    fn models_around_512_states(case in cases(510..=515usize).prop_filter("too many rules", |case| {
        !case.relation.implies_trees() || case.model.transitions() < 1000
    })) {
        case.assert_like_naive(Algorithm::ALL);
    }
}

#[test]
fn every_solver_on_every_relation_of_its_class() {
    for &class in ProblemClass::ALL {
        let solvers = Vec::from_iter(Algorithm::ALL.iter().copied().filter(|it| it.solves(class)));
        assert!(solvers.len() > 1, "no contenders for {class}");
        proptest!(seeded(300), |(case in cases_of_class(class, 0..12usize))| {
            case.assert_like_naive(&solvers);
        });
    }
}

/// Up to 64 states, the default algorithm takes a shortcut.
#[test]
fn games_and_simulations_beyond_one_word() {
    for class in [ProblemClass::Simulation, ProblemClass::Game] {
        proptest!(seeded(12), |(case in cases_of_class(class, 66..72usize))| {
            case.assert_like_naive(&[Algorithm::default()]);
        });
    }
}

/// The comparisons above would prove little if most answers were equivalences.
#[test]
fn random_cases_have_strictly_ordered_and_equivalent_states() {
    let mut runner = TestRunner::new(seeded(0));
    let mut rich = 0;
    for _ in 0..100 {
        let case = cases(10..40usize).new_tree(&mut runner).unwrap().current();
        let sim = case.solve(Algorithm::default());
        let states = || State::all(sim.states());
        let strict = states().any(|u| states().any(|v| sim.le(u, v) && !sim.le(v, u)));
        rich += usize::from(strict && sim.classes() < sim.states());
    }
    assert!(rich > 50, "only {rich} of 100");
}

#[test]
fn the_documented_digest() {
    let edges = vec![Edge::new(0, 0, 1), Edge::new(1, 1, 2), Edge::new(3, 0, 2)];
    let graph = Graph::new(Names::numbered(4), Names::from_iter(["a", "b"]), edges);
    let model = Model::from(Lts::new(graph, State(0)));
    for &algorithm in Algorithm::ALL {
        let options = Options { algorithm, threads: NonZeroUsize::new(1), ..Options::default() };
        let sim = simulate(&model, Relation::Forward, &options).unwrap().preorder;
        let answer = (sim.classes(), sim.pairs(), sim.digest(model.states()));
        assert_eq!(answer, (4, 8, 0xcbc9_8809_c8ce_48b4), "{algorithm}");
    }
}
