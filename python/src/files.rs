//! Models and preorders from files, from text and from the generators.

use std::collections::HashMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use simrel::Context;
use simrel::format::{ReadError, ReadOptions, Source, Stream, WordLength, model_files};
use simrel::model::Names;
use simrel_symbolic::{Family, System};

use crate::context::{Keywords, run};
use crate::error::{Raise, named, usage};
use crate::model::{Content, Model};
use crate::preorder::Preorder;

/// Reads the model in a file, whose content tells its format.
///
/// `read_as` is `word`, `tree` or `graph`, as for `--as`. `index` picks one of several automata,
/// `finite` takes a .ba file for finite words, and `state_labels` is a file of propositions.
#[pyfunction]
#[pyo3(signature = (path, *, read_as = None, index = None, finite = false, state_labels = None, **options))]
pub fn read(
    py: Python,
    path: PathBuf,
    read_as: Option<&str>,
    index: Option<usize>,
    finite: bool,
    state_labels: Option<PathBuf>,
    options: Option<&Keywords>,
) -> PyResult<Model> {
    let how = reading(read_as, index, finite)?;
    run(py, options, |context| {
        let labels = state_labels.map(|path| Source::open_in(&path, context)).transpose()?;
        model(&Source::open_in(&path, context)?, labels.as_ref(), &how, context)
    })
}

/// Reads every model in a file that holds several, or in a folder.
#[pyfunction]
#[pyo3(signature = (path, *, read_as = None, finite = false, **options))]
pub fn read_all(
    py: Python,
    path: PathBuf,
    read_as: Option<&str>,
    finite: bool,
    options: Option<&Keywords>,
) -> PyResult<Vec<Model>> {
    let how = reading(read_as, None, finite)?;
    let files = match path.is_dir() {
        true => {
            let found = model_files(&path, &Family::EXTENSIONS).map_err(Raise::raise)?;
            found.models.iter().map(|name| path.join(name)).collect()
        }
        false => vec![path],
    };
    let mut models = Vec::new();
    for file in files {
        py.check_signals()?;
        models.extend(run(py, options, |context| {
            let stream = Stream::open(&file, context)?;
            stream.map(|source| model(&source?, None, &how, context)).collect::<Result<Vec<_>, _>>()
        })?);
    }
    Ok(models)
}

/// Like `read`, from the text of a file.
#[pyfunction]
#[pyo3(signature = (text, *, read_as = None, index = None, finite = false, **options))]
pub fn parse(
    py: Python,
    text: &str,
    read_as: Option<&str>,
    index: Option<usize>,
    finite: bool,
    options: Option<&Keywords>,
) -> PyResult<Model> {
    let how = reading(read_as, index, finite)?;
    run(py, options, |context| model(&Source::new("<text>", text), None, &how, context))
}

/// Reads a relation file, as a preorder on the states of `model`.
#[pyfunction]
pub fn read_relation(py: Python, path: PathBuf, model: Py<Model>) -> PyResult<Preorder> {
    let names = model.get().names()?;
    let order = run(py, None, |context| {
        Source::open_in(&path, context)?.relation(names, context.options())
    })?;
    Ok(Preorder { order, model })
}

/// Generates the model or the specification of a `family`, which is JSON as in a suite.
#[pyfunction(name = "_generate")]
pub fn generate(py: Python, family: &str, seed: u64, specification: bool) -> PyResult<Model> {
    let family: simrel_generators::Family = serde_json::from_str(family).map_err(usage)?;
    let model =
        py.detach(|| if specification { family.specification() } else { family.generate(seed) });
    Ok(model.map_err(usage)?.into())
}

/// Unpickles a model from its text, and gives back the `names` that writing changed.
#[pyfunction(name = "_restore_model")]
pub fn restore_model(
    text: &[u8],
    index: Option<usize>,
    names: Option<HashMap<String, String>>,
) -> PyResult<Model> {
    let how = ReadOptions { index, ..ReadOptions::default() };
    let read = model(&Source::new("<pickle>", text), None, &how, &Context::default())
        .map_err(Raise::raise)?;
    let Some(names) = names.filter(|names| !names.is_empty()) else { return Ok(read) };
    let names = Names::from_iter(
        read.names()?.iter().map(|new| names.get(&*new).cloned().unwrap_or(new.into())),
    );
    let renamed: Option<simrel::Model> = match read.0 {
        Content::Finite(simrel::Model::Word(automaton)) => automaton.renamed(names).map(Into::into),
        Content::Finite(simrel::Model::Buchi(automaton)) => {
            automaton.renamed(names).map(Into::into)
        }
        _ => None,
    };
    renamed.map(Model::from).ok_or_else(|| usage("the pickle holds no automaton"))
}

fn reading(read_as: Option<&str>, index: Option<usize>, finite: bool) -> PyResult<ReadOptions> {
    let words = if finite { WordLength::Finite } else { WordLength::Infinite };
    Ok(ReadOptions { reading: named(read_as)?, index, words })
}

fn model(
    source: &Source,
    labels: Option<&Source>,
    how: &ReadOptions,
    context: &Context,
) -> Result<Model, ReadError> {
    if Family::of(source).is_none() {
        let document = source.labelled_model_in(labels, how, context)?;
        return how.check(source, &document).map(|()| document.model.into());
    }
    if labels.is_some() {
        let cause = "a timed or visibly pushdown automaton takes no state labels".into();
        return Err(ReadError { file: source.name().into(), position: None, cause });
    }
    let system = Box::new(System::read(source, how.index)?);
    Ok(Model(Content::Symbolic(system, source.bytes().to_vec(), how.index)))
}
