//! The `simrel` command: arguments in, one library call, text out.
//!
//! It is a library so that a crate with algorithms of its own can be the whole command: see [`main`].

mod abstraction;
mod batch;
mod bench;
mod bisect;
mod check;
mod compare;
mod completions;
mod convert;
mod cost;
mod crosscheck;
mod engine_args;
mod failure;
mod generate;
mod guard;
mod include;
mod info;
mod input;
mod output;
mod reduce;
mod regress;
mod report;
mod reproduce;
mod silent;
mod sim;
mod symbolic;
mod track;
mod watch;
mod wording;
mod worker;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{CommandFactory, Parser, Subcommand};
use mimalloc::MiMalloc;
use simrel::Algorithm;
use simrel_harness::CountingAllocator;

/// The type of [`ALLOCATOR`].
pub type Allocator = CountingAllocator<MiMalloc>;

/// The global allocator for a binary that calls [`main`]. With it, samples report their heap, and
/// are timed like those of `simrel` itself.
pub const ALLOCATOR: Allocator = CountingAllocator(MiMalloc);

/// Compute simulation preorders, put them to work, and benchmark the algorithms
#[derive(Parser)]
#[command(name = "simrel", version)]
#[command(after_help = "The exit status is 0 for success or yes, 1 for no, and 2 for an error.

Examples:
  simrel sim model.aut
  simrel reduce words.mata -o small.mata
  simrel reproduce")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Sim(sim::Args),
    Reduce(reduce::Args),
    Compare(compare::Args),
    Include(include::Args),
    Check(check::Args),
    Abstract(abstraction::Args),
    Convert(convert::Args),
    Info(info::Args),
    Generate(generate::Args),
    Reproduce(reproduce::Args),
    Bench(bench::Args),
    Report(report::Args),
    Regress(regress::Args),
    Track(track::Args),
    Bisect(bisect::Args),
    Crosscheck(crosscheck::Args),
    Worker(worker::Args),
    Completions(completions::Args),
}

/// Does what the arguments of the process ask, with `algorithms` beside simrel's own.
pub fn main(algorithms: &[Algorithm]) -> ExitCode {
    let added = simrel_harness::add_algorithms(algorithms).map_err(anyhow::Error::msg);
    let outcome = added.and_then(|()| run(Cli::parse()));
    end(outcome)
}

/// What the Python package needs, so that it answers as the command does. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::abstraction::to_json as breach_json;
    pub use crate::check::to_json as path_json;
    pub use crate::compare::to_json as difference_json;
    pub use crate::include::to_json as counterexample_json;
    pub use crate::info::{as_json as info_json, kind_key};
    pub use crate::symbolic::{family_key, system_json, to_json as symbolic_difference_json};
    pub use crate::wording::describe;

    use super::{Cli, ExitCode, OsString, PROGRAM, Parser, PathBuf, end, run};

    /// Runs the command in an interpreter, which the script `program` has started.
    pub fn main_as(program: PathBuf, arguments: Vec<OsString>) -> u8 {
        _ = PROGRAM.set(program);
        let status =
            end(run(Cli::parse_from([OsString::from("simrel")].into_iter().chain(arguments))));
        (0..=u8::MAX).find(|&code| status == ExitCode::from(code)).unwrap_or(2)
    }
}

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// The file that starts this command again, for a sample in a process of its own.
fn program() -> std::io::Result<PathBuf> {
    PROGRAM.get().cloned().map_or_else(std::env::current_exe, Ok)
}

fn end(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    watch::end();
    outcome.unwrap_or_else(|error| failure::report(&error).into())
}

fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command {
        Command::Sim(args) => sim::run(&args),
        Command::Reduce(args) => reduce::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Include(args) => include::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Abstract(args) => abstraction::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Reproduce(args) => reproduce::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Regress(args) => regress::run(&args),
        Command::Track(args) => track::run(&args),
        Command::Bisect(args) => bisect::run(&args),
        Command::Crosscheck(args) => crosscheck::run(&args),
        Command::Worker(args) => worker::run(&args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the command lines in `text`, and counts them.
    fn parse_examples(text: &str) -> usize {
        // A quoted formula is one word, whatever it holds.
        let text: String = text
            .split('\'')
            .enumerate()
            .map(|(at, it)| if at % 2 == 0 { it } else { "x" })
            .collect();
        let commands = text.split(['\n', '|', '&', '>', '#']).map(str::trim);
        let examples = commands.filter(|text| text.starts_with("simrel ")).inspect(|example| {
            if let Err(error) = Cli::try_parse_from(example.split_whitespace()) {
                assert_eq!(error.exit_code(), 0, "{example}: {error}");
            }
        });
        examples.count()
    }

    #[test]
    fn every_help_has_examples_that_parse() {
        let cli = Cli::command();
        for command in cli.get_subcommands().filter(|command| !command.is_hide_set()).chain([&cli])
        {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(parse_examples(&help) > 0, "`{command}` has no example");
        }
    }

    /// The `console` blocks are run. These need the corpus, a peer or minutes.
    #[test]
    fn the_other_commands_and_suites_of_the_docs_parse() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let (mut commands, mut suites) = (0, 0);
        for page in pages.chain([root.join("README.md")]).filter(|page| page.is_file()) {
            for block in std::fs::read_to_string(page).unwrap().split("```") {
                commands += block.strip_prefix("sh\n").map_or(0, parse_examples);
                if let Some(suite) = block.strip_prefix("toml\n") {
                    simrel_harness::Suite::parse("docs", suite).unwrap();
                    suites += 1;
                }
            }
        }
        assert!(commands > 0 && suites > 0);
    }
}
