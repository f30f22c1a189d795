//! `simrel sim`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::json;
use simrel::format::{Format, RelationForm, write_relation};
use simrel::{Advantage, Context, Job, Model, Preorder, Relation, Simulation};

use crate::batch::{self, Batch, Destination, Task};
use crate::cost::Cost;
use crate::engine_args::{EngineArgs, relations};
use crate::guard;
use crate::input::{self, InputArgs};
use crate::output;
use crate::silent::{DivergenceArgs, SilentArgs};
use crate::wording::{self, count};

/// Compute a simulation preorder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  simrel sim model.aut
  simrel sim trees.tmb --relation upward --algorithm olrt --json
  simrel sim property.hoa --relation delayed
  simrel sim words.mata --lookahead 4
  simrel sim words.mata -o words.rel
  simrel sim models/ --out-dir relations
  simrel sim kripke.aut --state-labels labels.csv --hasse | dot -Tsvg > order.svg")]
pub struct Args {
    /// The models: files, folders, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The preorder to compute [default: forward; for trees, downward]
    #[arg(long, value_parser = relations(Job::Simulate))]
    relation: Option<Relation>,
    /// Let the answering side see K moves ahead, which relates more states
    #[arg(long, value_name = "K")]
    lookahead: Option<usize>,
    /// Let the answering side be in K states at once, which relates more states
    #[arg(long, value_name = "K", conflicts_with = "lookahead")]
    pebbles: Option<usize>,
    /// Relate only states that this preorder does, given as -o writes it
    #[arg(long, value_name = "FILE")]
    initial: Option<PathBuf>,
    /// Write the relation, as classes and their order; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the relations of each file to NAME.rel in this folder; with --hasse, to NAME.dot
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// Write the relation as one line for each pair, to -o or else standard output
    #[arg(long, conflicts_with = "hasse")]
    pairs: bool,
    /// Draw the order on the classes as DOT, to -o or else standard output
    #[arg(long)]
    hasse: bool,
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
    let extension = if args.hasse { "dot" } else { "rel" };
    let rename = |name: &Path| output::renamed(name, |name| name.with_added_extension(extension));
    let output = args.output.as_deref().or((args.pairs || args.hasse).then_some(Path::new("-")));
    let destination = Destination::of(output, args.out_dir.as_deref(), &rename);
    let mut batch = Batch::new(&args.files, destination, &args.input, args.json, &context)?;
    args.check_paths(&mut batch)?;
    batch.run(|task| args.simulate(task, relation))
}

impl Args {
    fn simulate(
        &self,
        task: &mut Task,
        relation: Option<Relation>,
    ) -> anyhow::Result<batch::Report> {
        // State labels restrict the relation on any kind of model, but a .tra file needs its own.
        let is_labelled = Format::of_path(&task.input.path) == Some(Format::Prism);
        let model = task.read_labelled(self.relation, is_labelled)?.model;
        let initial = task.cost.reading(|context| self.initial_preorder(&model, context))?;

        let relation = relation.unwrap_or_else(|| Relation::default_for(&model));
        let advantage =
            self.lookahead.map(Advantage::Lookahead).or(self.pebbles.map(Advantage::Pebbles));
        let simulation = task.cost.computing(|context| {
            context.simulate_with(&model, relation, advantage, initial.as_ref())
        })?;

        task.write(None, |out| {
            write_relation(&simulation.preorder, model.states(), self.form(), out)
        })?;
        let (silent, cost) = (&self.input.silent, &task.cost);
        let report = Report { model: &model, silent, relation, advantage, simulation, cost };
        task.report(|| report.to_json(), |out| report.write_summary(out))
    }

    fn check_paths(&self, batch: &mut Batch) -> anyhow::Result<()> {
        for (option, file) in [
            ("--state-labels", self.input.state_labels.first()),
            ("--initial", self.initial.as_ref()),
        ] {
            file.iter().try_for_each(|_| batch.take_one_for(option))?;
        }
        let inputs = self.files.iter().chain(&self.input.state_labels).chain(&self.initial);
        let piped = inputs.filter(|path| *path == "-").count();
        ensure!(piped <= 1, "only one file can come from standard input");
        let replaces_model = batch.inputs.iter().any(|input| input.is_replaced);
        ensure!(!replaces_model, "-o would replace the model by its relation");
        let Some(output) = &batch.inputs[0].output else { return Ok(()) };
        let is_output = |path: &Path| guard::replaces(output, path);
        let draws_over =
            self.form() == RelationForm::Hasse && self.initial.as_deref().is_some_and(is_output);
        ensure!(!draws_over, "-o would replace the initial preorder by a drawing");
        Ok(())
    }

    fn initial_preorder(
        &self,
        model: &Model,
        context: &Context,
    ) -> anyhow::Result<Option<Preorder>> {
        let open = |path: Option<&PathBuf>| path.map(|path| input::open(path, context)).transpose();
        let (states, options) = (model.states(), context.options());
        let labels = open(self.input.state_labels.first())?
            .map(|file| file.state_labels(states))
            .transpose()?;
        let given =
            open(self.initial.as_ref())?.map(|file| file.relation(states, options)).transpose()?;
        Ok(match (labels, given) {
            (Some(labels), Some(given)) => Some(simrel::intersect(&labels, &given, options)?),
            (labels, given) => labels.or(given),
        })
    }

    fn form(&self) -> RelationForm {
        if self.pairs {
            RelationForm::Pairs
        } else if self.hasse
            || self.output.as_deref().and_then(Format::of_path) == Some(Format::Dot)
        {
            RelationForm::Hasse
        } else {
            RelationForm::Classes
        }
    }
}

struct Report<'a> {
    model: &'a Model,
    silent: &'a SilentArgs,
    relation: Relation,
    advantage: Option<Advantage>,
    simulation: Simulation,
    cost: &'a Cost,
}

impl Report<'_> {
    fn to_json(&self) -> serde_json::Value {
        let Self { model, simulation: Simulation { preorder, work }, .. } = self;
        let mut answer = json!({
            "relation": self.relation.name(),
            "silent": self.silent.under(Some(self.relation), &[model]),
            "model": wording::kind(model),
            "converted_to": wording::conversion(self.relation, &[model]),
            "states": model.states().len(),
            "labels": model.used_labels(),
            "transitions": model.transitions(),
            "classes": preorder.classes(),
            "pairs": preorder.pairs(),
            "digest": format!("{:016x}", preorder.digest(model.states())),
        });
        if let Some(advantage) = self.advantage {
            answer[advantage.name()] = json!(advantage.amount());
        }
        self.cost.report(answer, work)
    }

    fn write_summary(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { model, relation, cost, .. } = self;
        let preorder = &self.simulation.preorder;
        writeln!(out, "model     {}", wording::describe(model))?;
        let classes = count(preorder.classes() as u64, "class", "classes");
        let (pairs, digest) =
            (count(preorder.pairs(), "pair", "pairs"), preorder.digest(model.states()));
        let with = self.advantage.map(|it| format!(" with {} {}", it.name(), it.amount()));
        let with = with.unwrap_or_default();
        writeln!(out, "relation  {relation}{with}: {classes}, {pairs}, digest {digest:016x}")?;
        if let Some(form) = wording::conversion(*relation, &[model]) {
            writeln!(
                out,
                "          computed after converting to {form}, for the file's own states"
            )?;
        }
        if relation.is_silent() {
            writeln!(out, "silent    {}", self.silent.describe(&[model]))?;
        }
        writeln!(out, "cost      {cost}")
    }
}
