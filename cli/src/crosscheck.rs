//! `simrel crosscheck`.

use std::io::{self, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::TypedValueParser;
use simrel::{Kind, Relation};
use simrel_harness::{Contender, Coverage, CrosscheckOptions, Suite, crosscheck, parse_duration};

use crate::engine_args::relations;
use crate::output::verdict;
use crate::wording::count;

/// The definition takes too long beyond this, and so does shrinking.
const MOST_STATES: i64 = 100;

/// Hold a contender against the definition on small random models
///
/// The first model on which it is wrong or fails is shrunk to a minimal file, and shown with the
/// wrong pair and the reason. The exit status is then 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel crosscheck olrt
  simrel crosscheck --binary ../old/simrel --kind tree
  simrel crosscheck --input-format json --relation forward -- python3 mine.py
  simrel crosscheck --suite race.toml mata")]
pub struct Args {
    /// An algorithm, or with --suite one of its contenders
    #[arg(required_unless_present_any = ["binary", "command"])]
    name: Option<String>,
    /// A program that follows the contenders' protocol, with its arguments
    #[arg(last = true, conflicts_with = "binary")]
    command: Option<Vec<String>>,
    /// Another build of simrel to run the algorithm in
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// The suite that describes the contender
    #[arg(long, conflicts_with_all = ["binary", "command", "input_format"])]
    suite: Option<PathBuf>,
    /// The format in which it gets the models, or json [default: each kind's own]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<String>,
    /// Only these kinds of model, such as lts, word, tree or buchi
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kind)]
    kind: Vec<Kind>,
    /// Only these relations
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = relations(simrel::Job::Simulate))]
    relation: Vec<Relation>,
    /// How many models to try
    #[arg(long, value_name = "N", default_value = "1000")]
    models: NonZeroU32,
    /// The most states of a model
    #[arg(long, value_name = "N", default_value = "8")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MOST_STATES).try_map(NonZeroU32::try_from))]
    states: NonZeroU32,
    /// The same seed gives the same models
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many threads it is told to use
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// The wall time for one model
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse_duration)]
    time_limit: Duration,
    /// The directory for the minimal file, which replaces none [default: the current one]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let contender = match (&args.suite, &args.name) {
        (Some(suite), Some(name)) => Contender::of_suite(&Suite::load(suite)?, name)?,
        (_, name) => {
            let (binary, command) = (args.binary.clone(), args.command.clone());
            Contender::new(name.clone(), binary, command, args.input_format.as_deref())?
        }
    };
    let options = CrosscheckOptions {
        binary: crate::program()?,
        kinds: args.kind.clone(),
        relations: args.relation.clone(),
        models: args.models,
        states: args.states,
        seed: args.seed,
        threads: args.threads,
        time_limit: args.time_limit,
    };
    let found = crosscheck(&contender, &options, &crate::bench::progress()?)?;
    let Some(disagreement) = found.disagreement else {
        return verdict(true, |out| write_coverage(&found.coverage, out));
    };
    let saved = disagreement.save(args.out.as_deref().unwrap_or(Path::new("")));
    let status = verdict(false, |out| {
        write!(out, "{disagreement}")?;
        let mut files = saved.iter().flatten();
        files.try_for_each(|file| writeln!(out, "The model is in {}", file.display()))
    });
    saved?;
    status
}

/// The relations that were checked on each kind of model.
fn write_coverage(coverage: &[Coverage], out: &mut dyn Write) -> io::Result<()> {
    for of_kind in coverage.chunk_by(|a, b| a.kind == b.kind) {
        let answered = of_kind.iter().filter(|it| it.right > 0);
        let relations = Vec::from_iter(answered.map(|it| format!("{} {}", it.relation, it.right)));
        if !relations.is_empty() {
            writeln!(out, "{:16} {}", of_kind[0].kind.name(), relations.join(", "))?;
        }
    }
    let sum = |part: fn(&Coverage) -> u32| coverage.iter().map(|it| u64::from(part(it))).sum();
    let models = count(sum(|it| it.right), "model", "models");
    match sum(|it| it.refused) {
        0 => writeln!(out, "No disagreement on {models}."),
        refused => writeln!(out, "No disagreement on {models}; it did not support {refused} more."),
    }
}

fn kind(given: &str) -> Result<Kind, String> {
    let names = Vec::from_iter(Kind::ALL.iter().map(|kind| format!("{kind:?}").to_lowercase()));
    let place = names.iter().position(|name| name == given);
    place.map(|place| Kind::ALL[place]).ok_or_else(|| format!("the kinds are {}", names.join(", ")))
}
