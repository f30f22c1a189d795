//! `simrel abstract`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::{Value, json};
use simrel::format::{Document, Written};
use simrel::{Abstraction, Breach};

use crate::engine_args::ResourceArgs;
use crate::guard;
use crate::input::{self, InputArgs};
use crate::output::{self, FormatArgs};
use crate::wording;

/// Write the image of an LTS or a Kripke structure under a map of its states
///
/// It also says whether the map is a bisimulation map, and else what breaks that.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel abstract bakery.fsm --map bakery.json -o small.fsm
  simrel abstract model.aut --map parity.csv --json")]
pub struct Args {
    /// The model, or - for standard input
    model: PathBuf,
    /// The image of each state: a JSON object, or a table of `state,image` rows
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// Write the image, in the input's format unless the extension names another; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let context = &args.resources.start(Default::default())?;
    let Document { model, format, .. } = args.input.read_one(&args.model, context)?;
    let map = input::open(&args.map, context)?.mapping(model.states())?;
    let Abstraction { model: image, breach } = context.abstraction(&model, &map)?;
    let mut written = Written::default();
    if let Some(path) = &args.output {
        let inputs = [&args.model, &args.map].into_iter().chain(&args.input.state_labels);
        let inputs = Vec::from_iter(inputs.cloned());
        let is_lost = inputs.iter().any(|input| guard::replaces(path, input));
        ensure!(!is_lost, "writing to {} would replace an input by the image", path.display());
        let format = args.format.unlike_input(path, &args.model)?.unwrap_or(format);
        written = args.format.with_labels(path, (&image, format), (&inputs, false), || {
            output::write_model(path, &image, format, context)
        })?;
    }

    let out = &mut output::beside(args.output.as_deref().is_some_and(output::is_stdout));
    if args.json {
        let answer = json!({
            "model": wording::kind(&model),
            "before": wording::sizes(&model),
            "after": wording::sizes(&image),
            "bisimulation": breach.is_none(),
            "breach": breach.as_ref().map(to_json),
        });
        writeln!(out, "{answer}")?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "before  {}\nafter   {}", wording::describe(&model), wording::describe(&image))?;
    match breach {
        None => writeln!(out, "the map is a bisimulation map")?,
        Some(breach) => writeln!(out, "the map is no bisimulation map: {breach}")?,
    }
    wording::write_changes(&image, &written, out)?;
    Ok(ExitCode::SUCCESS)
}

/// What keeps a map from being a simulation or bisimulation map.
pub fn to_json(breach: &Breach) -> Value {
    json!({ "text": breach.to_string(), "edge": breach.edge() })
}
