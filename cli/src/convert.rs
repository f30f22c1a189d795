//! `simrel convert`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde_json::json;
use simrel::Model;
use simrel::format::{Document, Format, Written};
use simrel_symbolic::{Abstraction, System};

use crate::batch::{Batch, Destination, Report, Task};
use crate::engine_args::ResourceArgs;
use crate::input::InputArgs;
use crate::output::{self, FormatArgs};
use crate::symbolic;
use crate::wording;

/// Write a model in another format, or draw it as DOT
///
/// With a folder as OUT, the models of several files get one alphabet, so that any tool can compare
/// them. With --out-dir, each is converted on its own.
#[derive(clap::Args)]
#[command(override_usage = "simrel convert [OPTIONS] <IN>... <OUT>
       simrel convert [OPTIONS] <IN>... --out-dir <DIR> --to <FORMAT>")]
#[command(after_help = "Examples:
  simrel convert words.tmb words.mata
  simrel convert trees.vtf trees.tmb --json
  simrel convert system.hoa property.hoa rabit/ --to ba
  simrel convert models/ --out-dir timbuk --to timbuk
  simrel convert model.aut - --to dot | dot -Tsvg > model.svg")]
pub struct Args {
    /// Each IN is a file, a folder, or - for standard input. OUT is a file whose extension tells the
    /// format, a folder/, or - for standard output
    #[arg(value_name = "IN... OUT", required = true)]
    paths: Vec<PathBuf>,
    /// In place of OUT: write the models of each file under its name in this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
    /// For a timed automaton, write its region graph in place of its time-abstracted quotient
    #[arg(long)]
    regions: bool,
    /// Print a line of JSON for each model, with every renamed state and label, instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

/// One model's way, but for its model.
struct Conversion<'a> {
    output: &'a Path,
    from: &'a str,
    to: Format,
    read: Duration,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let context = args.resources.start(Default::default())?;
    let (files, output) = args.operands()?;
    if symbolic::is_ats(output) && args.out_dir.is_none() && files.len() == 1 {
        let batch = Batch::new(files, Destination::One(output), &args.input, args.json, &context)?;
        return batch.run(|task| match task.read_system()? {
            Some(System::Nested(automaton)) => symbolic::convert(&automaton, task),
            _ => bail!("only a visibly pushdown automaton can be written as .ats"),
        });
    }
    let to = args.format.asked(output).with_context(|| {
        format!("the name {} does not tell a format; give one with --to", output.display())
    })?;
    let rename =
        |name: &Path| output::renamed(name, |name| name.with_extension(to.extensions()[0]));
    let has_folder = args.out_dir.is_some() || is_folder(output);
    let destination = Destination::of(Some(output), has_folder.then_some(output), &rename);
    // `convert *.hoa` must not take the last input for the output.
    let is_safe = has_folder || files.len() == 1 || output::is_stdout(output) || !output.is_file();
    ensure!(
        is_safe,
        "{} exists; several files need a folder as OUT, such as `out/`, or a new file",
        output.display()
    );
    let batch = Batch::new(files, destination, &args.input, args.json, &context)?;
    batch.inputs.iter().try_for_each(|input| input.check_drawing(to))?;
    if has_folder && args.out_dir.is_none() && batch.inputs.len() > 1 {
        return convert_together(&batch, to, &args.format);
    }
    batch.run(|task| {
        if let Some(System::Timed(network)) = task.read_system()? {
            ensure!(
                !task.input.is_replaced,
                "this would replace the timed automaton by a finite model"
            );
            let kind = if args.regions { Abstraction::Regions } else { Abstraction::Quotient };
            let model = task.cost.computing(|context| network.abstraction(kind, context))?;
            return convert(task, &model, ("tchecker", to), &args.format, Duration::ZERO);
        }
        ensure!(!args.regions, "--regions is for timed automata");
        let Document { model, format, .. } = task.read(None)?;
        convert(task, &model, (format.name(), to), &args.format, Duration::ZERO)
    })
}

impl Args {
    /// The inputs, and the file or folder to write.
    fn operands(&self) -> anyhow::Result<(&[PathBuf], &Path)> {
        match (&self.out_dir, &self.paths[..]) {
            (Some(folder), files) => Ok((files, folder)),
            (None, [files @ .., output]) if !files.is_empty() => Ok((files, output)),
            _ => bail!("give the file to write after the input, or --out-dir"),
        }
    }
}

fn is_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator) || path != "-" && path.is_dir()
}

/// Reads all models before it writes any, to give them one alphabet.
fn convert_together(batch: &Batch, to: Format, args: &FormatArgs) -> anyhow::Result<ExitCode> {
    let (items, mut models) = (Vec::from_iter(batch.items()), Vec::new());
    let places = Vec::from_iter(items.iter().map(|item| {
        let start = Instant::now();
        let Document { model, format, .. } = batch.read_item(item).ok()?;
        models.push(model);
        Some((models.len() - 1, format, start.elapsed()))
    }));
    let models = Model::over_one_alphabet(models)?;
    batch.run_on(&mut items.into_iter(), &|task| match places[task.number] {
        Some((place, from, read)) => convert(task, &models[place], (from.name(), to), args, read),
        // A second try gives the error. If it succeeds, the first lacked memory.
        None => task.read(None).and(Err(anyhow::anyhow!("too little memory to hold all models"))),
    })
}

/// Writes `model`, which has taken the time `read` before the task began.
fn convert(
    task: &mut Task,
    model: &Model,
    (from, to): (&str, Format),
    args: &FormatArgs,
    read: Duration,
) -> anyhow::Result<Report> {
    let (start, read) = (Instant::now(), read + task.cost.read_time());
    let written = task.write_model(model, to, args)?;
    let output = task.input.output.as_deref().expect("each input has one");
    let json = || Conversion { output, from, to, read }.to_json(model, &written, start.elapsed());
    task.report(json, |out| {
        if task.has_folder() {
            write!(out, "{}: ", output.display())?;
        }
        writeln!(out, "{from} to {to}: {}", wording::describe(model))?;
        wording::write_changes(model, &written, out)
    })
}

impl Conversion<'_> {
    fn to_json(&self, model: &Model, written: &Written, write: Duration) -> serde_json::Value {
        let renaming = |[old, new]: [Cow<str>; 2]| (old.into_owned(), new.into_owned());
        let mut report = json!({
            "output": self.output.to_string_lossy(),
            "from": self.from,
            "to": self.to.name(),
            "model": wording::kind(model),
            "states": model.states().len(),
            "labels": model.used_labels(),
            "transitions": model.transitions(),
            "read_seconds": self.read.as_secs_f64(),
            "write_seconds": write.as_secs_f64(),
            "unused_labels_dropped": written.unused_labels_dropped,
        });
        report["renamed_states"] = written.renamed_states(model).map(renaming).collect();
        report["renamed_labels"] = written.renamed_labels(model).map(renaming).collect();
        report["changes"] = written.changes.iter().map(wording::explain).collect();
        report
    }
}
