//! The options shared by every subcommand that reads models.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use simrel::format::{
    Document, Format, ReadError, ReadOptions, Reading, Source, Stream, WordLength,
};
use simrel::{Context, Model, Relation};
use simrel_symbolic::{Family, System};

use crate::silent::SilentArgs;
use crate::watch;

/// What messages call standard input.
pub const STDIN: &str = "<stdin>";

/// The library's errors name no option.
const HINTS: [(&str, &str); 3] = [
    ("choose one by its index", "choose one with --index N"),
    ("read it as a graph", "read it --as graph"),
    (".lab file must be given", ".lab file must be given with --state-labels"),
];

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Read a Timbuk file as words or as trees [default: words if its rules allow], or a
    /// probabilistic model as its graph
    #[arg(long = "as", value_name = "KIND", value_parser = readings())]
    reading: Option<Reading>,
    /// Take only this automaton of a file with several, counting from 0; give it twice for two files
    #[arg(long, value_name = "N", value_delimiter = ',')]
    index: Vec<usize>,
    /// Read a .ba file as an automaton on finite words, not as a Büchi automaton
    #[arg(long)]
    finite: bool,
    /// Confirm that a .ba file is a Büchi automaton, as `reduce` in place needs
    #[arg(long, conflicts_with = "finite")]
    infinite: bool,
    /// The propositions of the states: a table of `state,label` rows, or a .lab file; give it twice
    /// for two models
    #[arg(long, value_name = "FILE.csv")]
    pub state_labels: Vec<PathBuf>,
    #[command(flatten)]
    pub silent: SilentArgs,
}

impl InputArgs {
    /// Reads the model in `source`, as trees if only they have `relation`. Unless it `is_labelled`,
    /// the state labels are left to the caller.
    pub fn read(
        &self,
        source: &Source,
        operand: usize,
        (relation, is_labelled): (Option<Relation>, bool),
        context: &Context,
    ) -> anyhow::Result<Document> {
        let labels = self.state_labels.get(operand).filter(|_| is_labelled);
        let mut document = self.model(source, labels, &self.options(operand, relation), context)?;
        self.silent.apply(&mut [&mut document.model])?;
        Ok(document)
    }

    /// Reads the one model of a command.
    pub fn read_one(&self, path: &Path, context: &Context) -> anyhow::Result<Document> {
        self.check_indices(1)?;
        self.read(&open(path, context)?, 0, (None, true), context)
    }

    /// Refuses to replace the file of `source`, which is at `output`, if it holds more than models.
    pub fn check_replacement(&self, source: &Source, output: &Path) -> anyhow::Result<()> {
        let output = output.display();
        if !self.index.is_empty() {
            bail!("with --index, writing to {output} could lose its other automata");
        }
        if let Some(part) = source.skipped_part() {
            bail!("writing to {output} would lose its {part}; choose another file");
        }
        Ok(())
    }

    /// Reads `source` if it holds a timed or visibly pushdown automaton.
    pub fn read_system(&self, source: &Source, operand: usize) -> anyhow::Result<Option<System>> {
        let Some(family) = Family::of(source) else { return Ok(None) };
        ensure!(self.state_labels.is_empty(), "{family} takes no --state-labels");
        self.silent.check_unused(family)?;
        Ok(Some(System::read(source, self.index(operand)).map_err(hinted)?))
    }

    /// Reads two operands, as models of one kind where their files allow.
    pub fn read_pair(
        &self,
        (paths, sources): ([&Path; 2], [&Source; 2]),
        relation: Option<Relation>,
        context: &Context,
    ) -> anyhow::Result<[Document; 2]> {
        ensure!(self.state_labels.len() <= 2, "give one --state-labels, or one for each file");
        ensure!(self.index.len() <= 2, "give one --index, or one for each file");
        let read = |side: usize, source| {
            // One table is for each operand that has no labels of its own.
            let has_own = matches!(Format::of_path(paths[side]), Some(Format::Prism | Format::Fsm));
            let labels = match &self.state_labels[..] {
                [only] => Some(only).filter(|_| !has_own),
                all => all.get(side),
            };
            self.model(source, labels, &self.options(side, relation), context)
        };
        let mut documents = [read(0, sources[0])?, read(1, sources[1])?];
        let changed = Model::of_one_kind(documents.each_ref().map(|document| &document.model))
            .map(|model| if let Cow::Owned(model) = model { Some(model) } else { None });
        for (document, model) in documents.iter_mut().zip(changed) {
            if let Some(model) = model {
                document.model = model;
            }
        }
        self.silent.apply(&mut documents.each_mut().map(|document| &mut document.model))?;
        Ok(documents)
    }

    pub fn check_indices(&self, files: usize) -> anyhow::Result<()> {
        ensure!(
            self.index.len() <= 1 || self.index.len() == files,
            "give one --index, or one for each file"
        );
        ensure!(
            [0, files].contains(&self.state_labels.len()),
            "give --state-labels once for each file"
        );
        Ok(())
    }

    /// Refuses a .ba file that was taken for a Büchi automaton just by default.
    pub fn check_word_length(&self, format: Format) -> anyhow::Result<()> {
        ensure!(
            format != Format::Rabit || self.finite || self.infinite,
            "a .ba file does not say whether its words are finite, and reducing it in place as the \
             wrong kind would lose its language; say which with --finite or --infinite"
        );
        Ok(())
    }

    /// The automaton that is asked for of the file `operand`.
    pub fn index(&self, operand: usize) -> Option<usize> {
        self.index.get(operand).or(self.index.first()).copied()
    }

    fn options(&self, operand: usize, relation: Option<Relation>) -> ReadOptions {
        let implied = relation.is_some_and(Relation::implies_trees).then_some(Reading::Tree);
        ReadOptions {
            reading: self.reading.or(implied),
            index: self.index(operand),
            words: if self.finite { WordLength::Finite } else { WordLength::Infinite },
        }
    }

    fn model(
        &self,
        source: &Source,
        labels: Option<&PathBuf>,
        options: &ReadOptions,
        context: &Context,
    ) -> anyhow::Result<Document> {
        let labels = labels.map(|path| open(path, context)).transpose()?;
        match Family::of(source) {
            Some(Family::Timed) => bail!(
                "{} holds {}, which only `compare` and `info` take; `convert` writes its finite quotient",
                source.name(),
                Family::Timed
            ),
            Some(family) => bail!(
                "{} holds {family}, which only `compare`, `reduce` and `info` take",
                source.name()
            ),
            None => {}
        }
        let document =
            source.labelled_model_in(labels.as_ref(), options, context).map_err(hinted)?;
        ReadOptions { reading: self.reading, ..*options }.check(source, &document)?;
        Ok(document)
    }
}

fn hinted(mut error: ReadError) -> ReadError {
    HINTS.iter().for_each(|(words, hinted)| error.cause = error.cause.replace(words, hinted));
    error
}

/// Loads two operands. One file may hold both, and a pipe can be read only once.
pub fn open_pair([a, b]: [&Path; 2], context: &Context) -> Result<[Source; 2], ReadError> {
    let first = open(a, context)?;
    let second = if a == b { first.clone() } else { open(b, context)? };
    Ok([first, second])
}

pub type Sources = Box<dyn Iterator<Item = Result<Source, ReadError>> + Send>;

/// The text of each model at `path`; or, if the caller `takes_one`, that of the whole file.
pub fn sources(path: &Path, takes_one: bool, context: &Context) -> Sources {
    if takes_one {
        return Box::new(std::iter::once(open(path, context)));
    }
    if path == "-" {
        watch::hide_bar();
        return Box::new(
            Stream::from_reader(STDIN, std::io::stdin()).inspect(|_| watch::stage("reading")),
        );
    }
    watch::stage("reading");
    match Stream::open(path, context) {
        Ok(stream) => Box::new(stream),
        Err(error) => Box::new(std::iter::once(Err(error))),
    }
}

/// Loads the file at `path`, or standard input for `-`.
pub fn open(path: &Path, context: &Context) -> Result<Source, ReadError> {
    if path != "-" {
        watch::stage("reading");
        return Source::open_in(path, context);
    }
    // Until the input ends, the terminal belongs to whoever types it or writes it.
    watch::hide_bar();
    let source = Source::from_reader(STDIN, std::io::stdin().lock())?;
    watch::stage("reading");
    Ok(source)
}

fn readings() -> impl TypedValueParser<Value = Reading> {
    PossibleValuesParser::new(Reading::ALL.iter().map(|r| r.name()))
        .try_map(|name| name.parse::<Reading>())
}
