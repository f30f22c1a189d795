//! From a file to a model, by way of the format that its first token tells.

use std::path::Path;

use super::codec::{Reader, Text};
use super::error::{Fault, Parsed, Position, ReadError, cite};
use super::escape::{unescape, with_meanings};
use super::source::{Source, parse, split_line};
use super::{Format, WordLength, foreign, hoa, sections};
use crate::error::named;
use crate::model::{Model, Start};
use crate::run::Budget;
use crate::simulate::Context;

/// A model and the format it came in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    /// The model.
    pub model: Model,
    /// The file's format.
    pub format: Format,
}

/// What a file leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// What a Timbuk file is about. By default it is words if no rule has more than one child and
    /// at most one symbol has none; but see [`Model::of_one_kind`].
    pub reading: Option<Reading>,
    /// Which automaton of the file to read, counting from zero. A file with several needs it.
    pub index: Option<usize>,
    /// What a .ba file accepts; by default infinite words.
    pub words: WordLength,
}

/// What the rules of a Timbuk file are about, or how to take a probabilistic model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// `a(p) -> q` is an edge from `p` to `q`, and `x -> p` makes `p` initial.
    Word,
    /// Trees of any rank.
    Tree,
    /// The graph of a probabilistic model, without the probabilities.
    Graph,
}

impl Reading {
    /// Every reading.
    pub const ALL: &[Self] = &[Self::Word, Self::Tree, Self::Graph];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Word => "word",
            Self::Tree => "tree",
            Self::Graph => "graph",
        }
    }
}

named!(Reading, "reading", Self::ALL);

impl ReadOptions {
    /// What a word automaton starts with, if its file names a `leaf` for it.
    pub(super) fn start(&self, leaf: Option<&str>) -> Start {
        match leaf {
            Some(leaf) if self.reading != Some(Reading::Word) => {
                Start::Leaf(unescape(leaf).into_owned())
            }
            _ => Start::Marker,
        }
    }

    /// Refuses the probability at `place`, unless only the graph is asked for.
    pub(super) fn allow_probabilities(&self, place: &str) -> Parsed<()> {
        if self.reading == Some(Reading::Graph) {
            return Ok(());
        }
        Err(Fault::at(
            place,
            "this model is probabilistic; to drop the probabilities, read it as a graph",
        ))
    }

    /// The index of the wanted one among the `count` automata of a file.
    pub(super) fn choose(&self, count: usize) -> Parsed<usize> {
        let cause = match (self.index, count) {
            (_, 0) => "the file holds no automaton".to_owned(),
            (None, 1) => return Ok(0),
            (Some(index), _) if index < count => return Ok(index),
            (Some(index), 1) => {
                format!("there is no index {index}: the file's one model has index 0")
            }
            _ => format!(
                "the file holds {count} automata; choose one by its index, from 0 to {}",
                count - 1
            ),
        };
        Err(Fault::whole(cause))
    }
}

/// Reads the model in the file at `path`.
pub fn read_path(path: &Path, options: &ReadOptions) -> Result<Document, ReadError> {
    let context = Context::default();
    Source::open_in(path, &context)?.model_in(options, &context)
}

/// Reads the model in `bytes`. Errors call the file `name`.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Document, ReadError> {
    read_in(name, Position::START, bytes, options, &Context::default())
}

impl Source {
    /// Reads it as a model.
    pub fn model(&self, options: &ReadOptions) -> Result<Document, ReadError> {
        self.model_in(options, &Context::default())
    }

    /// Like [`Source::model`], on the threads of `context`. Formula labels and epsilon transitions
    /// can take far more memory than their text, and its memory limit bounds that.
    pub fn model_in(
        &self,
        options: &ReadOptions,
        context: &Context,
    ) -> Result<Document, ReadError> {
        self.labelled_model_in(None, options, context)
    }

    /// Like [`Source::model_in`], for a Kripke structure with these [`labels`](Source::labelled).
    /// Without them, a .tra file takes the .lab file beside it.
    pub fn labelled_model_in(
        &self,
        labels: Option<&Self>,
        options: &ReadOptions,
        context: &Context,
    ) -> Result<Document, ReadError> {
        let Document { model, format } =
            read_in(self.name(), self.origin(), self.bytes(), options, context)?;
        let model = match labels {
            Some(labels) => labels.labelled(&model)?,
            None if format == Format::Prism => {
                let beside = self.path.as_ref().and_then(|path| format.labels_beside(path, &model));
                let lost = || {
                    Fault::whole("its .lab file must be given").locate(
                        self.name(),
                        Position::START,
                        "",
                    )
                };
                Self::open_in(&beside.ok_or_else(lost)?, context)?.labelled(&model)?
            }
            None => model,
        };
        Ok(Document { model, format })
    }

    /// A part that no model holds, such as "@CODE section" or "%Name key". Replacing the file by
    /// its model would lose it.
    pub fn skipped_part(&self) -> Option<String> {
        self.parse(|text| Ok(sections::skipped(skip_comments(text)))).ok()?
    }

    /// What its first automaton calls itself, as with HOA's `name:`. The rest may be faulty.
    pub fn title(&self) -> Option<String> {
        const HEADER: usize = 1 << 16;
        let start = self.bytes()[..self.bytes().len().min(HEADER)].utf8_chunks().next()?.valid();
        hoa::title(skip_comments(start.trim_start_matches('\u{feff}')))
    }
}

fn read_in(
    name: &str,
    origin: Position,
    bytes: &[u8],
    options: &ReadOptions,
    context: &Context,
) -> Result<Document, ReadError> {
    let document = parse(name, origin, bytes, |text| {
        let text = Text { whole: text, body: skip_comments(text) };
        let reader = reader_of(text)?;
        let Document { model, format } = (reader.read)(text, options, &context.reading())?;
        // This copy is no larger than the model, which the limit leaves out.
        let lease = Budget::new(None).lease(0)?;
        Ok(Document { model: with_meanings(model, reader.meaning, &lease)?, format })
    });
    document.map_err(|error| match foreign::binary_lts(name, bytes) {
        Some(cause) => ReadError { position: None, cause, ..error },
        None => error,
    })
}

fn reader_of(text: Text) -> Parsed<&'static Reader> {
    if text.body.is_empty() {
        return Err(Fault::at(text.body, "the file is empty"));
    }
    let readers = || Format::ALL.iter().filter_map(|format| format.codec().reader);
    readers().find(|reader| (reader.recognises)(text)).ok_or_else(|| {
        let mut markers = Vec::from_iter(readers().map(|reader| reader.marker));
        markers.dedup();
        let (last, found) = (markers.pop().unwrap_or_default(), cite(split_line(text.body).0));
        let cause =
            format!("unknown format: expected {} or {last}, found {found}", markers.join(", "));
        Fault::at(text.body, cause)
    })
}

/// What follows the blank lines and `#` comments at the top.
pub(super) fn skip_comments(text: &str) -> &str {
    let mut text = text.trim_ascii_start();
    while text.starts_with('#') {
        text = split_line(text).1.trim_ascii_start();
    }
    text
}

impl ReadOptions {
    /// Refuses what was asked for but means nothing for the `document` that `source` held.
    pub fn check(&self, source: &Source, document: &Document) -> Result<(), ReadError> {
        let (kind, is_finite) = (document.model.kind(), self.words == WordLength::Finite);
        let cause = match self.reading.filter(|&reading| reading != Reading::Graph) {
            Some(it) if (it == Reading::Tree) != matches!(document.model, Model::Tree(_)) => {
                format!("it holds {kind}; only a Timbuk file can be read as {it}")
            }
            _ if is_finite && document.format == Format::Hoa => {
                "it is about infinite words; only a .ba file can be read as finite".into()
            }
            _ => return Ok(()),
        };
        Err(ReadError { file: source.name().into(), position: None, cause })
    }
}
