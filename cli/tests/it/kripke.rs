//! Kripke structures in their formats, `check`, `abstract` and maps.

use serde_json::json;

use crate::scratch::Scratch;

fn models() -> Scratch {
    Scratch::with(&[
        ("m.aut", "des (1,4,5)\n(1,go,0)\n(1,go,2)\n(2,go,3)\n(3,go,2)\n"),
        (
            "labels.csv",
            "state;busy;light;odd\n0;0;red;=1\n1;0;off;\n2;1;red;\n3;1;red;\n4;0;on;x\n",
        ),
        ("spaced.csv", "state,is red\n0,1\n1,0\n2,0\n3,0\n4,0\n"),
        ("die.tra", "# Transitions (DTMC)\n3 4\n0 1 0.5\n0 2 0.5\n1 1 1\n2 0 1\n"),
        ("die.lab", "0=\"init\" 1=\"deadlock\" 2=\"six\"\n2: 0\n1: 2\n"),
    ])
}

#[test]
fn propositions_survive_reduction_and_every_conversion() {
    let scratch = models();
    scratch.run("reduce m.aut --state-labels labels.csv -o small.aut");
    scratch.run("convert small.aut --state-labels small.csv a.fsm");
    scratch.run("convert a.fsm b.tra");
    scratch.run("convert b.tra c.aut");
    assert!(!scratch.read("small.csv").contains(",="), "a spreadsheet would run it");
    for model in ["m.aut --state-labels labels.csv", "a.fsm", "b.tra", "c.aut --state-labels c.csv"]
    {
        scratch.run(&format!(
            "check {model} EX(deadlock&red&!busy&\"odd==1\")&EXEG(busy=1&light!=off)"
        ));
        scratch.exits(1, &format!("check {model} AF(busy)"));
    }
    assert_eq!(scratch.json("info c.aut")["states"], 3);
    scratch.run("compare m.aut b.tra --state-labels labels.csv --relation bisimulation");
    assert!(scratch.error("convert a.fsm a.mata").contains("propositions"));
    assert!(scratch.error("convert m.aut --state-labels spaced.csv d.fsm").contains("`is red`"));
}

#[test]
fn the_second_file_replaces_nothing_else() {
    let scratch = models();
    let before = scratch.read("labels.csv");
    for output in ["labels.aut", "-", "x.aut --labels-out labels.csv"] {
        assert!(
            scratch
                .error(&format!("reduce m.aut --state-labels labels.csv -o {output}"))
                .contains("--labels-out")
        );
    }
    assert!(scratch.error("convert die.tra --as graph labels.aut").contains("labels.csv"));
    assert_eq!(scratch.read("labels.csv"), before);
    scratch.run("reduce die.tra --as graph -o die.tra");
    scratch.run("check die.tra init&EF(six)");
}

#[test]
fn probabilities_are_dropped_only_when_asked() {
    let scratch = models();
    assert!(scratch.error("info die.tra").contains("die.tra:3:5: this model is probabilistic"));
    let answer = scratch.json("check die.tra --as graph EG(!six)");
    assert_eq!([&answer["holds"], &answer["satisfying_states"]], [&json!(true), &json!(2)]);
    assert_eq!(
        [&answer["witness"]["prefix"], &answer["witness"]["cycle"]],
        [&json!([]), &json!(["2", "0"])]
    );
    assert!(
        scratch.error("check die.tra --as graph EF(seven)").contains("column 4 of the formula")
    );
}

#[test]
fn the_bakery_has_five_seven_and_eleven_abstract_states() {
    let scratch = models();
    for (size, states, format) in [(2, 5, "fsm"), (3, 7, "tra"), (5, 11, "fsm")] {
        scratch.run(&format!("generate ticket-bakery --size {size} -o b.{format} --map b.json"));
        let answer = scratch.json(&format!("abstract b.{format} --map b.json -o image.{format}"));
        assert_eq!(
            [&answer["after"]["states"], &answer["bisimulation"]],
            [&json!(states), &json!(true)]
        );
        scratch.run(&format!(
            "compare b.{format} image.{format} --map b.json --relation bisimulation"
        ));
        let answer = scratch
            .json(&format!("check b.{format} G(!collision&(waiting->F(critical))) --map b.json"));
        assert_eq!(
            [&answer["abstract_states"], &answer["refinements"]],
            [&json!(states), &json!(0)]
        );
    }
    assert!(scratch.error("check b.fsm EF(critical) --map b.json").contains("about all paths"));
}

#[test]
fn a_coarse_map_is_named_by_an_edge_and_refined() {
    let scratch = Scratch::with(&[
        ("m.aut", "des (0,3,4)\n(0,a,1)\n(1,a,2)\n(2,b,3)\n"),
        ("map.csv", "0,x\n1,x\n2,x\n3,y\n"),
    ]);
    assert_eq!(
        scratch.json("abstract m.aut --map map.csv -o image.aut")["breach"]["edge"],
        json!(["x", "b", "y"])
    );
    scratch.run("compare m.aut image.aut --map map.csv");
    scratch.exits(1, "compare m.aut image.aut --map map.csv --relation bisimulation");
    assert!(
        scratch.json("check m.aut AF(deadlock) --map map.csv")["refinements"].as_u64() > Some(0)
    );
    assert!(scratch.error("abstract m.aut --map map.csv -o m.aut").contains("would replace"));
}

#[test]
fn propositions_replace_an_earlier_table_of_them_and_no_other() {
    let scratch = models();
    let convert = "convert m.aut out.aut --state-labels labels.csv";
    scratch.run(convert);
    scratch.run(convert);
    std::fs::write(scratch.path("out.csv"), "tool,seconds\n").unwrap();
    assert!(scratch.error(convert).contains("would replace out.csv"));
    assert_eq!(scratch.read("out.csv"), "tool,seconds\n");
}
