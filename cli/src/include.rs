//! `simrel include`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use simrel::{Counterexample, Inclusion, Model, Question, Semantics};

use crate::cost::Cost;
use crate::engine_args::EngineArgs;
use crate::input::{self, InputArgs};
use crate::output;
use crate::wording;

/// Ask whether B accepts every word or tree that A accepts, or has all its behaviours
///
/// Labels match by name. The exit status is 0 for yes, 1 for no and 2 for an error. A no comes with
/// a word or tree that only one accepts, or with a trace and perhaps a refusal or divergence. An
/// infinite word is a prefix and a cycle that repeats.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel include reachable.mata safe.mata
  simrel include small.tmb large.tmb --both --memory-limit 4GiB --json
  simrel include system.hoa property.hoa
  simrel include protocol.aut service.aut --semantics failures --hide send,ack")]
pub struct Args {
    /// The model that should be the smaller, such as an implementation, or - for standard input
    a: PathBuf,
    /// The model that should be the larger, such as a specification
    b: PathBuf,
    /// Which behaviours of two LTSs to compare [default: weak-traces]
    #[arg(long, value_name = "NAME", value_parser = semantics())]
    semantics: Option<Semantics>,
    /// Ask whether each is included in the other
    #[arg(long)]
    both: bool,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut cost = Cost::new(args.engine.start()?);
    let paths = [&*args.a, &*args.b];
    let documents = cost.reading(|context| {
        args.input.read_pair((paths, input::open_pair(paths, context)?.each_ref()), None, context)
    })?;
    let [a, b] = documents.each_ref().map(|document| &document.model);
    let question = if args.both { Question::Equivalence } else { Question::Preorder };
    let inclusion =
        cost.computing(|context| context.include_under(a, b, args.semantics, question))?;

    let semantics = matches!(a, Model::Lts(_)).then(|| args.semantics.unwrap_or_default());
    let is_weak = semantics.is_some_and(Semantics::is_weak);
    let counterexample = inclusion.counterexample.as_ref();
    output::verdict(counterexample.is_none(), |out| {
        if !args.json {
            args.write_summary(&inclusion, semantics, out)?;
            if is_weak {
                writeln!(out, "silent labels: {}", args.input.silent.describe(&[a, b]))?;
            }
            return wording::write_finite_reading(&documents, out);
        }
        let answer = json!({
            "model": wording::kind(a),
            "semantics": semantics.map(Semantics::name),
            "silent": is_weak.then(|| args.input.silent.labels(&[a, b])),
            "both": args.both,
            "holds": counterexample.is_none(),
            "side": counterexample.map(|_| inclusion.side.of(["A", "B"])),
            "counterexample": counterexample.map(to_json),
        });
        writeln!(out, "{}", cost.report(answer, &inclusion.work))
    })
}

impl Args {
    fn write_summary(
        &self,
        Inclusion { counterexample, side, .. }: &Inclusion,
        semantics: Option<Semantics>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let [a, b] = [*side, side.other()].map(|side| side.of([&self.a, &self.b]).display());
        let under = semantics.map_or_else(String::new, |semantics| format!(" ({semantics})"));
        let Some(counterexample) = counterexample else {
            let relation = if self.both { "equivalent to" } else { "included in" };
            return writeln!(out, "yes: {a} is {relation} {b}{under}");
        };
        write!(out, "no: {a} is not included in {b}{under}\nonly {a} ")?;
        let what = match counterexample {
            Counterexample::Word(letters) if letters.is_empty() => {
                return writeln!(out, "accepts the empty word");
            }
            Counterexample::Word(_) => "accepts this word",
            Counterexample::Lasso { .. } => "accepts this infinite word",
            Counterexample::Tree(_) => "accepts this tree",
            Counterexample::Failure { .. } => "has this failure",
            Counterexample::Divergence(_) => "has this divergence",
            _ => "has this trace",
        };
        writeln!(out, "{what}:\n{counterexample}")
    }
}

/// A counterexample as data.
pub fn to_json(counterexample: &Counterexample) -> Value {
    match counterexample {
        Counterexample::Word(letters) => json!({ "word": letters }),
        Counterexample::Lasso { prefix, cycle } => json!({ "prefix": prefix, "cycle": cycle }),
        Counterexample::Tree(tree) => {
            json!({ "tree": tree.to_string(), "nodes": tree.nodes().collect::<Vec<_>>() })
        }
        Counterexample::Trace(trace) => json!({ "trace": trace }),
        Counterexample::Failure { trace, refusal } => json!({ "trace": trace, "refusal": refusal }),
        Counterexample::Divergence(trace) => json!({ "trace": trace, "divergence": true }),
        other => json!({ "text": other.to_string() }),
    }
}

fn semantics() -> impl TypedValueParser<Value = Semantics> {
    PossibleValuesParser::new(Semantics::ALL.iter().map(|semantics| semantics.name()))
        .try_map(|name| name.parse::<Semantics>())
}
