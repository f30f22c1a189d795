//! Büchi automata through each subcommand.

use crate::scratch::Scratch;

/// Infinitely many a, with the mark on an edge.
const EDGES: (&str, &str) = (
    "edges.hoa",
    "HOA: v1 Start: 0 AP: 1 \"a\" Acceptance: 1 Inf(0) --BODY-- State: 0 [0] 0 {0} [!0] 0 --END--",
);
/// Always a and b, with the propositions in another order.
const ALWAYS: (&str, &str) = (
    "always.hoa",
    "HOA: v1 Start: 0 AP: 2 \"b\" \"a\" Acceptance: 0 t --BODY-- State: 0 [0&1] 0 --END--",
);
const RING: (&str, &str) = ("ring.ba", "a,p->q\na,q->p\np\n");

#[test]
fn sim_says_when_it_converts_and_counts_the_file_s_states() {
    let scratch = Scratch::with(&[EDGES]);
    let report = scratch.json("sim edges.hoa --relation fair");
    assert!(report["converted_to"] == "state-based Büchi" && report["states"] == 1);
    assert!(scratch.run("sim edges.hoa --relation delayed").contains("converting to state-based"));
    assert!(scratch.json("sim edges.hoa")["converted_to"].is_null());
}

#[test]
fn the_reading_of_a_ba_file_is_told_and_changes_the_result() {
    let scratch = Scratch::with(&[RING, EDGES]);
    let [infinite, finite] = ["", "--finite"].map(|o| scratch.json(&format!("reduce ring.ba {o}")));
    assert!(infinite["model"] == "Büchi automaton" && infinite["after"]["states"] == 1);
    assert!(finite["model"] == "word automaton" && finite["after"]["states"] == 2);
    for job in ["compare", "include"] {
        assert!(scratch.run(&format!("{job} ring.ba ring.ba --finite")).contains("finite words"));
        assert!(!scratch.run(&format!("{job} ring.ba ring.ba")).contains("on finite words"));
    }
    assert!(scratch.error("sim ring.ba --finite --relation fair").contains("not defined"));
    assert!(scratch.error("sim edges.hoa --finite").contains("only a .ba file"));
}

#[test]
fn reduce_writes_the_input_s_format() {
    let bits = ("m.mata", "@NFA-bits\n%Initial q0\n%Final q1 q2\nq0 a1&a2 q1\nq0 a1&!a2 q2\n");
    let scratch = Scratch::with(&[RING, bits]);
    assert_eq!(scratch.run("reduce ring.ba -o -"), "p\na,p->p\np\n");
    assert_eq!(
        scratch.run("reduce m.mata -o -"),
        "@NFA-bits\n%Propositions a1 a2\n%Initial q0\n%Final q1\nq0 a1 q1\n"
    );
}

#[test]
fn a_fair_yes_proves_inclusion_and_a_no_leaves_it_open() {
    let scratch = Scratch::with(&[EDGES, ALWAYS]);
    assert_eq!(scratch.json("compare always.hoa edges.hoa --relation fair")["inclusion"], "proved");
    let no = scratch.exits(1, "compare edges.hoa always.hoa --relation fair").stdout;
    assert!(String::from_utf8(no).unwrap().contains("still open"));
}

#[test]
fn include_gives_a_lasso_for_the_side_that_has_more() {
    let once = ("once.ba", "p\na,p->q\nb,q->r\nc,r->q\nq\n");
    let scratch = Scratch::with(&[EDGES, ALWAYS, RING, once]);
    assert_eq!(scratch.json("include always.hoa edges.hoa")["holds"], true);
    let no = |command| -> serde_json::Value {
        serde_json::from_slice(&scratch.exits(1, command).stdout).unwrap()
    };
    assert_eq!(no("include always.hoa edges.hoa --both --json")["side"], "B");
    let lasso = serde_json::json!({ "prefix": ["a"], "cycle": ["b", "c"] });
    assert_eq!(no("include once.ba ring.ba --json")["counterexample"], lasso);
}

#[test]
fn letters_survive_the_way_through_hoa() {
    let scratch = Scratch::with(&[("m.ba", "go,p->q\nstop,p->q\ngo,q->p\np\n")]);
    assert!(scratch.run("convert m.ba m.hoa").contains("each letter became a proposition"));
    assert_eq!(scratch.json("info m.hoa")["propositions"], 2);
    scratch.run("convert m.hoa back.ba");
    scratch.run("compare m.ba back.ba --relation bisimulation");
    assert!(scratch.run("convert m.hoa - --to dot").contains("[label=\"go &amp; !stop\"]"));
}
