use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::models::{chain, complete_tree, graph, pairs, trees, words};
use super::text::accepts;
use super::{ORACLE_LIMIT, counter, system};
use crate::apply::{Counterexample, Side};
use crate::error::Error;
use crate::model::{Model, State, WordAutomaton};
use crate::table::column;
use crate::testing::seeded;
use crate::{Context, Options, Question, include, reduce};

/// Checks the verdict and the counterexample of each stage.
fn assert_like_determinisation([a, b]: &[Model; 2]) {
    let (smaller, larger) = (system(a), system(b));
    let mut expected = smaller.is_included(&larger, ORACLE_LIMIT);
    for patience in [[usize::MAX, 0], [0, usize::MAX], [0, 0], [2, 2]] {
        let context = Context::default();
        let mut engine = context.engine();
        engine.patience.searches = patience;
        let found =
            column(a.kind()).include([a, b], None, Question::Preorder, &mut engine).unwrap();
        let found = found.map(|(_, found)| found);
        assert_eq!(found.is_none(), *expected.get_or_insert(found.is_none()), "{patience:?}");
        if let Some(found) = found {
            assert!(accepts(&smaller, &found) && !accepts(&larger, &found), "{found}");
        }
    }
}

fn assert_both_is_each_in_turn([a, b]: &[Model; 2]) {
    let context = Context::default();
    let one_way =
        |side, a, b| context.include(a, b).unwrap().counterexample.map(|found| (side, found));
    let both = context.include_under(a, b, None, Question::Equivalence).unwrap();
    let expected = one_way(Side::A, a, b).or_else(|| one_way(Side::B, b, a));
    assert_eq!(both.counterexample.map(|found| (both.side, found)), expected);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn verdicts_agree_with_determinisation(models in prop_oneof![pairs(words()), pairs(trees())]) {
        assert_like_determinisation(&models);
        assert_both_is_each_in_turn(&models);
        let [a, b] = models;
        assert_like_determinisation(&[a, reduce(&b, None, &Options::default()).unwrap().model]);
    }
}

/// The checks would prove little if the oracle mostly gave up, or most languages were empty.
#[test]
fn random_pairs_have_both_answers() {
    let mut runner = TestRunner::new(seeded(0));
    for models in [pairs(words()).boxed(), pairs(trees()).boxed()] {
        let (mut yes, mut no, mut unknown) = (0, 0, 0);
        for _ in 0..300 {
            let [a, b] = models.new_tree(&mut runner).unwrap().current();
            let inhabited = reduce(&a, None, &Options::default()).unwrap().model.transitions() > 0;
            match system(&a).is_included(&system(&b), ORACLE_LIMIT) {
                Some(true) => yes += usize::from(inhabited),
                Some(false) => no += 1,
                None => unknown += 1,
            }
        }
        assert!(yes > 40 && no > 20 && unknown < 20, "{yes}, {no}, {unknown}");
    }
}

fn counterexample(a: &Model, b: &Model) -> Counterexample {
    include(a, b, &Options::default()).unwrap().counterexample.unwrap()
}

#[test]
fn an_easy_question_takes_no_simulation() {
    let word = |n| WordAutomaton::new(chain(n), vec![State(0)], vec![State(n)]).into();
    let answer = include(&word(200_000), &word(200_001), &Options::default()).unwrap();
    assert!(answer.counterexample == Some(Counterexample::Word(vec!["a".into(); 200_000])));
    assert_eq!((counter(&answer.work, "searches"), counter(&answer.work, "signatures")), (1, 0));
}

#[test]
fn a_deep_tree_is_written_without_recursion() {
    let text = counterexample(&complete_tree(200_000, 1), &complete_tree(5, 1)).to_string();
    assert!(text == "f(".repeat(200_000) + "leaf" + &")".repeat(200_000));
}

#[test]
fn a_rule_of_high_rank_is_applied_once() {
    let tree = complete_tree(1, 20_000);
    let answer = include(&tree, &tree, &Options::default()).unwrap();
    assert!(answer.counterexample.is_none() && counter(&answer.work, "search steps") < 21_000);
}

#[test]
fn only_a_huge_tree_becomes_equations() {
    let (small, huge) = (complete_tree(2, 2), complete_tree(80, 2));
    assert_eq!(counterexample(&small, &huge).to_string(), "f(f(leaf, leaf), f(leaf, leaf))");
    let tree = counterexample(&huge, &small);
    assert!(tree.to_string().starts_with("#0 = f(#1, #1)\n#1 = f(#2, #2)\n"), "{tree}");
    assert!(accepts(&system(&huge), &tree));
}

/// A accepts every word of 80 letters. B accepts those whose halves agree at some place, or differ
/// at both of their last two. That is all of them, but each first half leaves B in other
/// states.
#[test]
fn an_exploding_search_runs_out_of_memory() {
    const HALF: u32 = 40;
    const LENGTH: u32 = 2 * HALF;
    // Each chain fixes the letters at a few places.
    let automaton = |chains: Vec<Vec<(u32, u32)>>| -> Model {
        let starts = || (0..chains.len() as u32).map(|chain| chain * (LENGTH + 1));
        let mut edges = Vec::new();
        for (start, fixed) in starts().zip(&chains) {
            for (at, label) in (0..LENGTH).flat_map(|at| [(at, 0), (at, 1)]) {
                if !fixed.contains(&(at, 1 - label)) {
                    edges.push((start + at, label, start + at + 1));
                }
            }
        }
        let finals = starts().map(|start| State(start + LENGTH)).collect();
        let graph = graph(chains.len() as u32 * (LENGTH + 1), edges);
        WordAutomaton::new(graph, starts().map(State).collect(), finals).into()
    };
    let agree = (0..HALF).flat_map(|at| [0, 1].map(|label| vec![(at, label), (HALF + at, label)]));
    let differ = [(0, 0), (0, 1), (1, 0), (1, 1)]
        .map(|(x, y)| vec![(HALF - 2, x), (HALF - 1, y), (LENGTH - 2, 1 - x), (LENGTH - 1, 1 - y)]);
    let (a, b) = (automaton(vec![vec![]]), automaton(agree.chain(differ).collect()));
    let options = Options { memory_limit: Some(8 << 20), ..Options::default() };
    assert!(matches!(include(&a, &b, &options), Err(Error::OutOfMemory { .. })));
}
