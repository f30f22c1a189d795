//! `simrel compare`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::{Value, json};
use simrel::format::Document;
use simrel::{Difference, Job, Model, Question, Relation, Role, Side};
use simrel_symbolic::Timing;

use crate::cost::Cost;
use crate::engine_args::{EngineArgs, relations};
use crate::input::{self, InputArgs};
use crate::silent::{self, DivergenceArgs};
use crate::symbolic::{self, Query};
use crate::wording;
use crate::{abstraction, output};

/// Ask whether B simulates A
///
/// Labels match by name. The exit status is 0 for yes, 1 for no and 2 for an error. A no comes with
/// a formula that tells two LTSs apart, or with the state of an automaton that has no match.
/// On Büchi automata a yes proves that B accepts every word of A, and a no leaves that open.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel compare implementation.aut specification.aut
  simrel compare old.aut new.aut --both
  simrel compare protocol.aut buffer.aut --relation weak-bisimulation --visible get,put
  simrel compare system.hoa property.hoa --relation fair
  simrel compare system.tck specification.tck --untimed
  simrel compare old.tmb new.tmb --relation bisimulation --json")]
pub struct Args {
    /// The model to be simulated, or - for standard input
    a: PathBuf,
    /// The model to simulate it
    b: PathBuf,
    /// The preorder to compare by [default: forward; for trees, downward]
    #[arg(long, value_parser = relations(Job::Compare))]
    relation: Option<Relation>,
    /// Ask whether each simulates the other
    #[arg(long)]
    both: bool,
    /// Ask whether this map of A's states is a simulation map; with --relation bisimulation, whether
    /// it is a bisimulation map
    #[arg(long, value_name = "FILE", conflicts_with = "both")]
    map: Option<PathBuf>,
    /// On timed automata, let any delay answer any other
    #[arg(long)]
    untimed: bool,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    divergence: DivergenceArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let relation = args.divergence.of(args.relation)?;
    let mut cost = Cost::new(args.engine.start()?);
    let files = [&*args.a, &*args.b];
    let question = if args.both { Question::Equivalence } else { Question::Preorder };
    let sources = cost.reading(|context| input::open_pair(files, context))?;
    let [a, b] = cost.reading(|_| [0, 1].map(|side| args.input.read_system(&sources[side], side)));
    if let (Some(a), Some(b)) = (a?, b?) {
        ensure!(args.map.is_none(), "{} takes no --map", a.family());
        let timing = if args.untimed { Timing::Untimed } else { Timing::Timed };
        let relation = relation.unwrap_or(Relation::Forward);
        let query = Query { files, relation, question, timing, is_json: args.json };
        return symbolic::compare([&a, &b], &query, &mut cost);
    }
    let documents =
        cost.reading(|it| args.input.read_pair((files, sources.each_ref()), args.relation, it))?;
    drop(sources);
    ensure!(!args.untimed, "--untimed is for timed automata");
    let models @ [a, b] = documents.each_ref().map(|document| &document.model);
    let relation = relation.unwrap_or_else(|| Relation::default_for(a));
    if let Some(map) = &args.map {
        return args.compare_by_map(models, map, relation, &mut cost);
    }
    let comparison = cost.computing(|context| context.compare(a, b, relation, question))?;

    let difference = comparison.difference.as_ref();
    output::verdict(difference.is_none(), |out| {
        if !args.json {
            args.write_summary(relation, difference, models, out)?;
            return args.write_meaning(relation, difference, &documents, out);
        }
        let mut answer = json!({
            "relation": relation.name(),
            "silent": args.input.silent.under(Some(relation), &models),
            "model": wording::kind(a),
            "converted_to": wording::conversion(relation, &models),
            "both": args.both,
            "holds": difference.is_none(),
            "difference": difference.map(|difference| to_json(difference, models)),
        });
        if let Model::Buchi(_) = a {
            answer["inclusion"] = json!(if difference.is_none() { "proved" } else { "open" });
        }
        writeln!(out, "{}", cost.report(answer, &comparison.work))
    })
}

impl Args {
    fn compare_by_map(
        &self,
        models: [&Model; 2],
        map: &Path,
        relation: Relation,
        cost: &mut Cost,
    ) -> anyhow::Result<ExitCode> {
        let map = cost.reading(|context| input::open(map, context)?.mapping(models[0].states()))?;
        let breach = cost.computing(|context| context.compare_by_map(models, &map, relation))?;
        let kind = if relation.is_symmetric() { "bisimulation" } else { "simulation" };
        output::verdict(breach.is_none(), |out| match &breach {
            _ if self.json => {
                let answer = json!({
                    "relation": relation.name(),
                    "model": wording::kind(models[0]),
                    "holds": breach.is_none(),
                    "breach": breach.as_ref().map(abstraction::to_json),
                });
                writeln!(out, "{answer}")
            }
            None => writeln!(out, "yes: the map is a {kind} map"),
            Some(breach) => writeln!(out, "no: the map is no {kind} map\n{breach}"),
        })
    }

    fn write_summary(
        &self,
        relation: Relation,
        difference: Option<&Difference>,
        models: [&Model; 2],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let file = |side: Side| side.of([&self.a, &self.b]).display();
        let silent = match relation.is_silent() {
            true => Some(format!("silent labels: {}", self.input.silent.describe(&models))),
            false => difference.and_then(|_| silent::hint(relation, &models)),
        };
        let silent = silent.map_or_else(String::new, |line| format!("\n{line}"));
        let headline = wording::headline(
            [&self.a, &self.b],
            relation,
            self.both,
            difference.map(Difference::side),
        );
        writeln!(out, "{headline} ({relation}){silent}")?;
        let Some(difference) = difference else { return Ok(()) };
        let (lower, upper) = (file(difference.side()), file(difference.side().other()));
        match *difference {
            Difference::Formula { ref formula, .. } => {
                let has_several = matches!(difference.side().of(models), Model::Kripke(it) if it.initial().len() > 1);
                let place = if has_several { "an initial state of " } else { "" };
                writeln!(out, "this formula holds in {place}{lower} but not in {upper}:\n{formula}")
            }
            Difference::Unmatched { side, role, state } => {
                let (role, state) = (role_name(role), side.of(models).states().get(state.index()));
                writeln!(out, "the {role} state {state:?} of {lower} has no match in {upper}")
            }
        }
    }

    /// Tells how the files were taken and, for Büchi automata, what follows for their languages.
    fn write_meaning(
        &self,
        relation: Relation,
        difference: Option<&Difference>,
        documents: &[Document; 2],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let models = documents.each_ref().map(|document| &document.model);
        if let Some(form) = wording::conversion(relation, &models) {
            writeln!(out, "compared after converting to {form}")?;
        }
        let meaning = match (models[0], difference) {
            (Model::Buchi(_), Some(_)) => "inclusion of their languages is still open",
            (Model::Buchi(_), None) if self.both => "they accept the same words",
            (Model::Buchi(_), None) => "the second accepts every word of the first",
            _ => return wording::write_finite_reading(documents, out),
        };
        writeln!(out, "as Büchi automata, {meaning}")
    }
}

/// Why a comparison fails.
pub fn to_json(difference: &Difference, models: [&Model; 2]) -> Value {
    let name = difference.side().of(["A", "B"]);
    match *difference {
        Difference::Formula { ref formula, .. } => {
            json!({ "side": name, "formula": formula.to_string(), "depth": formula.depth() })
        }
        Difference::Unmatched { side, role, state } => {
            let state = side.of(models).states().get(state.index());
            json!({ "side": name, "role": role_name(role), "state": state })
        }
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Initial => "initial",
        Role::Final => "final",
    }
}
