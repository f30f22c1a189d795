//! `simrel check`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::{Value, json};
use simrel::{Check, Model, Path, Property, Verdict};

use crate::cost::Cost;
use crate::engine_args::ResourceArgs;
use crate::input::{self, InputArgs};
use crate::output;
use crate::wording::{self, count};

/// Check a formula of CTL*, CTL or LTL on a Kripke structure or an LTS
///
/// The exit status is 0 if each initial state satisfies the formula, 1 if not, and 2 for an error.
/// A deadlock loops for ever, and satisfies `deadlock`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel check model.tra 'AG (request -> AF grant)'
  simrel check model.aut 'EF deadlock'
  simrel check model.aut --state-labels labels.csv 'G F light=green'
  simrel check bakery.fsm 'AG !collision' --map bakery.json")]
pub struct Args {
    /// The model, or - for standard input
    model: PathBuf,
    /// The formula, with A, E, X, F, G, U, R, !, &, |, ->, <a> and [a]; or - for standard input
    formula: String,
    /// Check a universal formula on the image under this map, and refine the map where it must
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut cost = Cost::new(args.resources.start(Default::default())?);
    let property: Property = if args.formula == "-" {
        ensure!(args.model != *"-", "only one file can come from standard input");
        io::read_to_string(io::stdin())?.parse()?
    } else {
        args.formula.parse()?
    };
    let model = cost.reading(|context| args.input.read_one(&args.model, context))?.model;
    let read_map =
        |path: &PathBuf| cost.reading(|it| input::open(path, it)?.mapping(model.states()));
    let map = args.map.as_ref().map(read_map).transpose()?;
    let Check { verdict, work } = cost.computing(|it| it.check(&model, &property, map.as_ref()))?;

    for name in &verdict.absent {
        _ = writeln!(io::stderr(), "warning: no state has {name:?}");
    }
    output::verdict(verdict.holds, |out| {
        if !args.json {
            return write_summary(&verdict, &model, out);
        }
        let answer = json!({
            "model": wording::kind(&model),
            "holds": verdict.holds,
            "states": model.states().len(),
            "satisfying_states": verdict.satisfying.as_ref().map(Vec::len),
            "deadlocks": verdict.deadlocks,
            "witness": verdict.witness.as_ref().map(|path| to_json(path, &model)),
            "abstract_states": verdict.refined.map(|it| it.states),
            "refinements": verdict.refined.map(|it| it.refinements),
        });
        writeln!(out, "{}", cost.report(answer, &work))
    })
}

fn write_summary(verdict: &Verdict, model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let states = |number: usize| count(number as u64, "state", "states");
    let answer =
        if verdict.holds { "yes: the formula holds" } else { "no: the formula does not hold" };
    writeln!(out, "{answer}")?;
    if let Some(satisfying) = &verdict.satisfying {
        writeln!(
            out,
            "it is satisfied by {} of {}",
            satisfying.len(),
            states(model.states().len())
        )?;
    }
    if let Some(refined) = verdict.refined {
        let refinements = count(refined.refinements as u64, "refinement", "refinements");
        writeln!(out, "decided on an image with {}, after {refinements}", states(refined.states))?;
    }
    if verdict.deadlocks > 0 {
        let deadlocks = count(verdict.deadlocks as u64, "deadlock loops", "deadlocks loop");
        writeln!(out, "{deadlocks} for ever")?;
    }
    let Some(path) = &verdict.witness else { return Ok(()) };
    let (states, labels) = path.spelled(model);
    writeln!(out, "{}:", if verdict.holds { "witness" } else { "counterexample" })?;
    for (place, (state, label)) in states.iter().zip(&labels).enumerate() {
        let opening = if path.cycle == Some(place) { "(repeats " } else { "" };
        match label.as_deref() {
            None | Some("") => write!(out, "{opening}{state} -> ")?,
            Some(label) => write!(out, "{opening}{state} -{label}-> ")?,
        }
    }
    writeln!(out, "{}{}", states[labels.len()], if path.cycle.is_some() { ")" } else { "" })
}

/// A path as its prefix, its cycle and its labels.
pub fn to_json(path: &Path, model: &Model) -> Value {
    let (states, labels) = path.spelled(model);
    let (prefix, cycle) =
        path.cycle.map_or((&states[..], &[][..]), |at| states[..labels.len()].split_at(at));
    json!({ "prefix": prefix, "cycle": cycle, "labels": labels })
}
