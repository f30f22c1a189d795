//! `simrel reduce`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::json;
use simrel::format::{Document, Format, Written};
use simrel::{Context, Job, Model, ReduceOptions, Reduction, Relation};

use crate::batch::{Batch, Destination, Input, Report, Task};
use crate::engine_args::{EngineArgs, relations};
use crate::guard;
use crate::input::InputArgs;
use crate::output::{self, FormatArgs};
use crate::silent::DivergenceArgs;
use crate::wording;

/// Make a smaller model that is equivalent
///
/// An LTS becomes the smallest simulation-equivalent one. An automaton keeps its language, and is
/// quotiented and pruned in both directions until nothing changes, and then with some lookahead.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel reduce words.mata -o small.mata
  simrel reduce model.aut --relation bisimulation -o model.aut --map states.json
  simrel reduce model.aut --relation branching-bisimulation --hide send,ack -o small.aut
  simrel reduce property.hoa --lookahead 12 -o small.hoa
  simrel reduce models/ --out-dir small
  ltl2tgba -F formulas.ltl | simrel reduce - -o - | autfilt
  simrel reduce trees.tmb --json")]
pub struct Args {
    /// The models: files, folders, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write the result, in the input's format unless the extension names another; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the results of each file under its name in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    /// Write a JSON object that gives each old state its new one, or null if it was dropped
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir")]
    map: Option<PathBuf>,
    /// Reduce by this relation alone
    #[arg(long, value_parser = relations(Job::Reduce))]
    relation: Option<Relation>,
    /// Merge and prune an automaton with K moves of lookahead; 1 takes only the plain steps
    /// [default: as much as three times their work buys]
    #[arg(long, value_name = "K")]
    lookahead: Option<usize>,
    /// Add transitions to an automaton where that saves states
    #[arg(long, conflicts_with = "relation")]
    saturate: bool,
    /// Print a line of JSON for each model instead of the summary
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
    let context = args.engine.start()?;
    let rename = |name: &Path| args.format.rename(name);
    let destination = Destination::of(args.output.as_deref(), args.out_dir.as_deref(), &rename);
    let mut batch = Batch::new(&args.files, destination, &args.input, args.json, &context)?;
    if let Some(map) = &args.map {
        batch.take_one_for("--map")?;
        batch.make_way_for(map);
    }
    batch.inputs.iter().try_for_each(|input| args.check_outputs(input))?;
    batch.run(|task| args.reduce(task, relation, &context))
}

impl Args {
    fn reduce(
        &self,
        task: &mut Task,
        relation: Option<Relation>,
        context: &Context,
    ) -> anyhow::Result<Report> {
        if let Some(system) = task.read_system()? {
            let is_plain = relation.is_none()
                && self.lookahead.is_none()
                && !self.saturate
                && self.format.asked("".as_ref()).is_none();
            ensure!(
                is_plain,
                "{} takes no --relation, --lookahead, --saturate or --to",
                system.family()
            );
            return crate::symbolic::reduce(&system, self.map.as_deref(), task);
        }
        let Document { model, format, .. } = task.read(self.relation)?;
        if task.input.is_replaced {
            self.input.check_word_length(format)?;
        }
        let options = ReduceOptions { lookahead: self.lookahead, saturate: self.saturate };
        let reduction =
            task.cost.computing(|context| context.reduce_with(&model, relation, options))?;
        let format = self.asked_format(task.input)?.unwrap_or(format);
        let written = match &self.map {
            Some(map) => task.with_labels((&reduction.model, format), &self.format, |task| {
                write_with_map(task.input, map, &model, &reduction, format, context)
            })?,
            None => task.write_model(&reduction.model, format, &self.format)?,
        };

        let json = || {
            let answer = json!({
                "relation": relation.map(Relation::name),
                "silent": self.input.silent.under(relation, &[&model]),
                "model": wording::kind(&model),
                "before": wording::sizes(&model),
                "after": wording::sizes(&reduction.model),
            });
            task.cost.report(answer, &reduction.work)
        };
        task.report(json, |out| {
            writeln!(out, "before  {}", wording::describe(&model))?;
            writeln!(out, "after   {}", wording::describe(&reduction.model))?;
            if relation.is_some_and(Relation::is_silent) {
                writeln!(out, "silent  {}", self.input.silent.describe(&[&model]))?;
            }
            wording::write_changes(&reduction.model, &written, out)
        })
    }

    /// The format to write, unless it is the input's.
    fn asked_format(&self, input: &Input) -> anyhow::Result<Option<Format>> {
        let Some(output) = &input.output else { return Ok(None) };
        self.format.unlike_input(output, &input.path)
    }

    fn check_outputs(&self, input: &Input) -> anyhow::Result<()> {
        if let Some(map) = &self.map {
            ensure!(!guard::replaces(map, &input.path), "--map would replace the model by its map");
            let is_lost = self.input.state_labels.iter().any(|labels| guard::replaces(map, labels));
            ensure!(!is_lost, "--map would replace the state labels");
            let collides = input.output.as_ref().is_some_and(|output| guard::collide(output, map));
            ensure!(!collides, "-o and --map both name {}", map.display());
        }
        self.asked_format(input)?.map_or(Ok(()), |format| input.check_drawing(format))
    }
}

fn write_with_map(
    input: &Input,
    map: &Path,
    old: &Model,
    reduction: &Reduction,
    format: Format,
    context: &Context,
) -> io::Result<Written> {
    let (model, mut held) = (&reduction.model, Vec::new());
    // Nested, so that a map that cannot be created leaves the old model in place.
    let written = output::write_to(map, |out| {
        let written = match &input.output {
            None => Written::default(),
            // A reader that leaves the pipe early must not cost the map, so the model waits.
            Some(path) if output::is_stdout(path) => {
                output::write_in(model, format, &mut held, context)?
            }
            Some(path) => output::write_model(path, model, format, context)?,
        };
        let new = written.states.as_ref().unwrap_or(model.states());
        let image = |state| Some(new.get(reduction.map.get(state)?.index()));
        output::write_map(old.states(), image, out)?;
        Ok(written)
    })?;
    output::write_to(Path::new("-"), |out| out.write_all(&held)).map(|()| written)
}
