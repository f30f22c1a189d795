//! Puts out the results of a batch, which it is given in order.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use simrel::format::{Format, ReadError};

use super::files::Input;
use super::outputs::Outputs;
use super::task::Text;
use super::{Batch, Place};
use crate::output;
use crate::wording::count;
use crate::{failure, watch};

/// What has become of a model.
pub(super) struct Outcome {
    pub place: Place,
    /// What the model calls itself.
    pub title: Option<String>,
    pub text: Text,
    /// Its summary or JSON line.
    pub report: anyhow::Result<Vec<u8>>,
}

pub(super) struct Reporter<'b> {
    batch: &'b Batch<'b>,
    pub outputs: Outputs<'b>,
    /// The first report waits to see if it is the only one, which needs no name.
    first: Option<Outcome>,
    models: u64,
    failures: u64,
    has_printed: bool,
    /// Whether the bar must make room for what goes to standard output.
    is_on_terminal: bool,
}

impl<'b> Reporter<'b> {
    pub fn new(batch: &'b Batch<'b>) -> Self {
        Self {
            batch,
            outputs: Outputs::new(batch.has_folder),
            first: None,
            models: 0,
            failures: 0,
            has_printed: false,
            is_on_terminal: io::stdout().is_terminal(),
        }
    }

    /// Starts a model of `input` with `bytes`.
    pub fn begin(
        &mut self,
        input: &'b Input,
        format: Option<Format>,
        bytes: &[u8],
    ) -> io::Result<()> {
        self.turn_to(input);
        if self.is_on_terminal && self.batch.takes_stdout {
            watch::hide_bar();
        }
        self.outputs.begin(format)?;
        self.outputs.write(bytes)
    }

    /// An error ends the batch.
    pub fn deliver(&mut self, mut outcome: Outcome) -> anyhow::Result<()> {
        let (batch, place) = (self.batch, outcome.place);
        let input = &batch.inputs[place.operand];
        self.first.take().map_or(Ok(()), |first| self.print(first))?;
        self.turn_to(input);
        let written = match std::mem::take(&mut outcome.text) {
            Text::Held(format, held) if outcome.report.is_ok() => self.begin(input, format, &held),
            _ => Ok(()),
        };
        if let Err(error) = written.and_then(|()| self.outputs.flush()) {
            outcome.report = Err(error.into());
        }
        let is_stuck = self.outputs.is_abandoned() && !batch.has_folder && !input.is_replaced;
        outcome.report = match outcome.report {
            Err(error) if is_stuck || failure::ends_all(&error) => return Err(error),
            report => report,
        };
        if outcome.report.is_err() && input.is_replaced {
            self.outputs.abandon();
        }

        self.models += 1;
        let is_awaited = batch.is_json && !batch.writes_files() && !place.is_last;
        if self.models == 1 && !batch.has_several_files() && !is_awaited {
            self.first = Some(outcome);
            return Ok(());
        }
        self.print(outcome)?;
        watch::tally(self.models, place.operand + usize::from(place.is_last), batch.inputs.len());
        Ok(())
    }

    /// Finishes the last output, unless the batch has `ended` in an error.
    pub fn finish(mut self, ended: anyhow::Result<()>) -> anyhow::Result<ExitCode> {
        let is_kept = self.outputs.is_abandoned();
        let ended = ended.and_then(|()| Ok(self.outputs.finish()?));
        watch::end();
        match ended {
            Err(error) if failure::is_closed_pipe(&error) => return Ok(self.status()),
            ended => ended?,
        }
        if let Some(only) = self.first.take() {
            self.summary(&only.report?)?;
            return Ok(ExitCode::SUCCESS);
        }
        let models = count(self.models, "model", "models");
        if self.failures > 0 && self.models > 1 {
            let (failures, is_kept) = (self.failures, is_kept || self.batch.has_folder);
            let is_kept = is_kept && self.batch.inputs.iter().any(|input| input.is_replaced);
            let kept = if is_kept { "; no file with such a model was replaced" } else { "" };
            _ = writeln!(io::stderr(), "error: {failures} of {models} failed{kept}");
        } else if self.is_brief() && self.failures == 0 {
            self.summary(format!("{models}\n").as_bytes())?;
        }
        if self.batch.other_files > 0 {
            let files = count(self.batch.other_files as u64, "file", "files");
            _ = writeln!(io::stderr(), "passed over {files} without the extension of a model");
        }
        Ok(self.status())
    }

    fn status(&self) -> ExitCode {
        ExitCode::from(if self.failures > 0 { 2 } else { 0 })
    }

    /// A summary for each model would flood the terminal of a pipeline.
    fn is_brief(&self) -> bool {
        self.batch.takes_stdout && !self.batch.is_json
    }

    fn turn_to(&mut self, input: &'b Input) {
        if let Err(error) = self.outputs.turn_to(input) {
            self.fail(&error.into());
        }
    }

    fn fail(&mut self, error: &anyhow::Error) {
        self.failures += 1;
        watch::hide_bar();
        failure::report(error);
    }

    /// Prints a report that is one of several.
    fn print(&mut self, Outcome { place, title, report, .. }: Outcome) -> io::Result<()> {
        let file = name(&self.batch.inputs[place.operand].path);
        let which = || {
            let title = title.as_ref().map_or_else(String::new, |title| format!(" {title:?}"));
            (place.index > 0 || !place.is_last).then(|| format!("automaton {}{title}", place.index))
        };
        let heading = || which().map_or_else(|| file.to_string(), |it| format!("{file}: {it}"));
        match report {
            Err(mut error) => {
                match (error.downcast_mut::<ReadError>(), which()) {
                    (Some(error), Some(which)) => error.cause = format!("{which}: {}", error.cause),
                    (Some(_), None) => {}
                    (None, _) => error = error.context(heading()),
                }
                self.fail(&error);
                Ok(())
            }
            Ok(_) if self.is_brief() => Ok(()),
            Ok(line) if self.batch.is_json => self.summary(&line),
            Ok(summary) => {
                let gap = if std::mem::replace(&mut self.has_printed, true) { "\n" } else { "" };
                self.summary(&[format!("{gap}{}\n", heading()).into_bytes(), summary].concat())
            }
        }
    }

    fn summary(&self, text: &[u8]) -> io::Result<()> {
        if self.is_on_terminal || self.batch.takes_stdout {
            watch::hide_bar();
        }
        match output::beside(self.batch.takes_stdout).write_all(text) {
            // The files are the result, so the batch goes on when nobody reads along.
            Err(e) if e.kind() == ErrorKind::BrokenPipe && self.batch.writes_files() => Ok(()),
            printed => printed,
        }
    }
}

/// What messages call the input at `path`.
pub(super) fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    if path == "-" { crate::input::STDIN.into() } else { path.to_string_lossy() }
}
