//! Where results go: a file written whole, or standard output for `-`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::Serializer;
use simrel::format::{self, Compression, Format, Written};
use simrel::model::{Names, State};
use simrel::{Context, Model};
use terminal_size::terminal_size_of;

use crate::{guard, watch};

/// The choice of a written model's format.
#[derive(clap::Args)]
pub struct FormatArgs {
    /// The format to write, whatever the output's extension
    #[arg(long, visible_alias = "to", value_name = "FORMAT", value_parser = formats())]
    format: Option<Format>,
    /// Where the propositions of an .aut or .tra file go [default: beside it, as .csv or .lab]
    #[arg(long, value_name = "FILE")]
    labels_out: Option<PathBuf>,
}

impl FormatArgs {
    /// The format asked for by option or by the extension of `output`.
    pub fn asked(&self, output: &Path) -> Option<Format> {
        self.format.or_else(|| Format::of_path(output))
    }

    /// Like [`FormatArgs::asked`], but an extension that means a format of other tools is an error.
    pub fn asked_if_known(&self, output: &Path) -> anyhow::Result<Option<Format>> {
        ensure!(
            self.format.is_some() || !Format::is_foreign(output),
            "the name {} tells a format that simrel does not write; choose another, or give --to",
            output.display()
        );
        Ok(self.asked(output))
    }

    /// The format that the option or the extension asks for, unless that is the one of `input`.
    pub fn unlike_input(&self, output: &Path, input: &Path) -> anyhow::Result<Option<Format>> {
        let [new, old] = [output, input].map(|path| Compression::plain_name(path).extension());
        let same_extension = self.format.is_none() && new == old;
        if same_extension { Ok(None) } else { self.asked_if_known(output) }
    }

    /// Has `write` put `model` at `path`, and then writes its propositions if they need a file of their
    /// own. That replaces only what belongs to the old file at `path`, and one of the `inputs` only if
    /// the model is written `in_place`.
    pub fn with_labels(
        &self,
        path: &Path,
        (model, format): (&Model, Format),
        (inputs, in_place): (&[PathBuf], bool),
        write: impl FnOnce() -> io::Result<Written>,
    ) -> anyhow::Result<Written> {
        let Some(beside) = format.labels_beside(path, model) else { return Ok(write()?) };
        let (labels, is_named) =
            (self.labels_out.as_ref().unwrap_or(&beside), self.labels_out.is_some());
        ensure!(
            is_named || !is_stdout(path),
            "the propositions need a second file; name one with --labels-out, or give --to fsm"
        );
        let is_input = inputs.iter().any(|input| guard::replaces(labels, input));
        let is_stale =
            is_named || format.may_write_labels(labels, path) && !(in_place && labels.exists());
        ensure!(
            if is_input { in_place } else { is_stale } && !guard::collide(labels, path),
            "the propositions would replace {}; name another file with --labels-out",
            labels.display()
        );
        // Nested, so that a file that cannot be created leaves the old model in place.
        Ok(write_to(labels, |out| {
            let written = write()?;
            format::write_labels(model, format, out).map(|()| written)
        })?)
    }

    /// The name for what becomes of the file `name` in a folder of outputs.
    pub fn rename(&self, name: &Path) -> PathBuf {
        let format = self.format.filter(|&format| Format::of_path(name) != Some(format));
        let Some(format) = format else { return name.to_owned() };
        renamed(name, |plain| plain.with_extension(format.extensions()[0]))
    }
}

/// `path` with the `new` file name, and compressed as before.
pub fn renamed(path: &Path, new: impl FnOnce(&Path) -> PathBuf) -> PathBuf {
    let packing = Compression::of_path(path).map_or("", Compression::extension);
    path.with_file_name(new(Compression::plain_name(path))).with_added_extension(packing)
}

/// Writes `model` to `path`.
pub fn write_model(
    path: &Path,
    model: &Model,
    format: Format,
    context: &Context,
) -> io::Result<Written> {
    write_to(path, |out| write_in(model, format, out, context))
}

/// [`format::write_in`], with errors that name the options.
pub fn write_in(
    model: &Model,
    format: Format,
    out: &mut dyn Write,
    context: &Context,
) -> io::Result<Written> {
    format::write_in(model, format, out, context).map_err(|error| {
        let hinted = error.to_string().replace("is read as words", "is read --as word");
        io::Error::new(error.kind(), hinted)
    })
}

/// Puts the output's name to an `error`.
pub fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    if is_stdout(path) {
        return error;
    }
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// Call this before a file is begun.
pub fn start_writing() {
    watch::stage("writing");
    #[cfg(unix)]
    tidy_up_on_signals();
}

/// Runs `writer` on the file at `path`, whole or not at all, or on standard output for `-`.
pub fn write_to<T>(
    path: &Path,
    writer: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    if !is_stdout(path) {
        start_writing();
        return format::write_file(path, writer);
    }
    watch::hide_bar();
    let mut out = io::BufWriter::new(io::stdout().lock());
    let result = writer(&mut out)?;
    out.flush()?;
    Ok(result)
}

/// From now on, Ctrl-C and SIGTERM remove unfinished files before they end the process.
#[cfg(unix)]
fn tidy_up_on_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::{iterator::Signals, low_level::emulate_default_handler};

    static WATCHER: std::sync::Once = std::sync::Once::new();
    WATCHER.call_once(|| {
        let (ready, wait) = std::sync::mpsc::channel::<()>();
        // If no thread can start, the signals keep their usual effect.
        _ = std::thread::Builder::new().spawn(move || {
            let signals = Signals::new([SIGINT, SIGTERM]);
            drop(ready);
            if let Some(signal) = signals.ok().and_then(|mut signals| signals.forever().next()) {
                _ = format::abandon_drafts(|| emulate_default_handler(signal));
            }
        });
        _ = wait.recv();
    });
}

/// Where a summary goes: standard output, unless an output `has_taken` that.
pub fn beside(has_taken: bool) -> Box<dyn Write> {
    if has_taken { Box::new(io::stderr()) } else { Box::new(io::stdout()) }
}

/// Prints the answer to a question, and gives 0 if it `holds` and else 1, also on a closed pipe.
pub fn verdict(
    holds: bool,
    writer: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<ExitCode> {
    watch::end();
    match write_to(Path::new("-"), writer) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(!holds))),
    }
}

/// The columns of the terminal, or no limit if standard output is none.
pub fn width() -> usize {
    terminal_size_of(io::stdout()).map_or(usize::MAX, |(width, _)| width.0.into())
}

/// Writes a JSON object with the `image` of each of the `states`.
pub fn write_map<'a>(
    states: &Names,
    image: impl Fn(State) -> Option<Cow<'a, str>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let images = State::all(states.len()).map(image);
    serde_json::Serializer::pretty(&mut *out).collect_map(states.iter().zip(images))?;
    writeln!(out)
}

pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path == *name)
}

/// Each format by its name or by an extension.
fn formats() -> impl TypedValueParser<Value = Format> {
    let values = Format::ALL.iter().map(|f| PossibleValue::new(f.name()).aliases(f.extensions()));
    PossibleValuesParser::new(values).try_map(|name| {
        let by_extension = Format::ALL.iter().find(|format| format.extensions().contains(&&*name));
        by_extension.map_or_else(|| name.parse(), |&format| Ok(format))
    })
}
