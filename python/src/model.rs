//! The class `Model`.

use std::io::{self, Write};
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use simrel::format::{self, Format};
use simrel::model::{BuchiAutomaton, Kripke, Lts, Names, State, TreeBuilder, WordAutomaton};
use simrel_symbolic::System;

use crate::build::{self, Parts};
use crate::context;
use crate::error::{InvalidModel, Raise, WriteError, named, usage};

type Any<'py> = Bound<'py, PyAny>;

/// The arguments of `_restore_model`.
type Text = (Vec<u8>, Option<usize>, Option<Py<PyDict>>);

/// A transition system, a Kripke structure or an automaton. It never changes.
///
/// `read`, `parse` and `generate` give one, and so do the static methods. Their `edges` are triples
/// of a source, a label and a target: names in a list, or numbers in an array. `states` and `labels`
/// fix the order and add unused ones.
#[pyclass(frozen, module = "simrel")]
pub struct Model(pub Content);

#[expect(clippy::large_enum_variant, reason = "it lives on Python's heap")]
pub enum Content {
    Finite(simrel::Model),
    /// With the text that it came from, and its index there.
    Symbolic(Box<System>, Vec<u8>, Option<usize>),
}

impl From<simrel::Model> for Model {
    fn from(model: simrel::Model) -> Self {
        Self(Content::Finite(model))
    }
}

impl Model {
    pub fn finite(&self) -> PyResult<&simrel::Model> {
        match &self.0 {
            Content::Finite(model) => Ok(model),
            Content::Symbolic(system, ..) => {
                Err(usage(format!("this is not defined on {}", system.family())))
            }
        }
    }

    pub fn system(&self) -> Option<&System> {
        if let Content::Symbolic(system, ..) = &self.0 { Some(system) } else { None }
    }

    pub fn names(&self) -> PyResult<&Names> {
        match self.system() {
            Some(System::Nested(automaton)) => Ok(automaton.states()),
            _ => Ok(self.finite()?.states()),
        }
    }

    fn checked(model: impl Into<simrel::Model>) -> PyResult<Self> {
        let model = model.into();
        model.validate().map_err(|fault| InvalidModel::new_err(fault.to_string()))?;
        Ok(model.into())
    }

    fn spelled<'py>(&self, py: Python<'py>, states: &[State]) -> PyResult<Bound<'py, PyList>> {
        let names = self.names()?;
        PyList::new(py, states.iter().map(|state| names.get(state.index())))
    }

    fn put(
        &self,
        format: Option<Format>,
        out: &mut dyn Write,
        context: &simrel::Context,
    ) -> io::Result<()> {
        match (&self.0, format) {
            (Content::Finite(model), _) => {
                format::write_in(model, format.unwrap_or(Format::default_for(model)), out, context)
                    .map(drop)
            }
            (Content::Symbolic(system, ..), Some(format)) => {
                Err(io::Error::other(format!("{} cannot be written as {format}", system.family())))
            }
            (Content::Symbolic(system, text, _), None) => match &**system {
                System::Nested(automaton) => automaton.write(out),
                _ => out.write_all(text),
            },
        }
    }
}

/// A JSON value as `json.loads` gives it.
pub fn loaded<'py>(py: Python<'py>, value: &serde_json::Value) -> PyResult<Any<'py>> {
    py.import("json")?.call_method1("loads", (value.to_string(),))
}

fn strings<'py>(py: Python<'py>, names: &Names) -> Vec<Bound<'py, PyString>> {
    names.iter().map(|name| PyString::new(py, &name)).collect()
}

#[pymethods]
impl Model {
    /// A labelled transition system.
    #[staticmethod]
    #[pyo3(signature = (edges, initial, *, states = None, labels = None))]
    fn lts<'py>(
        edges: &Any<'py>,
        initial: &Any<'py>,
        states: Option<&Any<'py>>,
        labels: Option<&Any<'py>>,
    ) -> PyResult<Self> {
        let (graph, sets) = Parts { edges, states, labels }.graph(&[initial])?;
        let [initial] = sets[0][..] else {
            return Err(InvalidModel::new_err("an LTS has one initial state"));
        };
        Self::checked(Lts::new(graph, initial))
    }

    /// An automaton on finite words.
    #[staticmethod]
    #[pyo3(signature = (edges, initial, r#final, *, states = None, labels = None))]
    fn word_automaton<'py>(
        edges: &Any<'py>,
        initial: &Any<'py>,
        r#final: &Any<'py>,
        states: Option<&Any<'py>>,
        labels: Option<&Any<'py>>,
    ) -> PyResult<Self> {
        let (graph, mut sets) = Parts { edges, states, labels }.graph(&[initial, r#final])?;
        Self::checked(WordAutomaton::new(graph, sets.remove(0), sets.remove(0)))
    }

    /// An automaton on infinite words, which must visit `final` again and again.
    #[staticmethod]
    #[pyo3(signature = (edges, initial, r#final, *, states = None, labels = None))]
    fn buchi_automaton<'py>(
        edges: &Any<'py>,
        initial: &Any<'py>,
        r#final: &Any<'py>,
        states: Option<&Any<'py>>,
        labels: Option<&Any<'py>>,
    ) -> PyResult<Self> {
        let (graph, mut sets) = Parts { edges, states, labels }.graph(&[initial, r#final])?;
        Self::checked(BuchiAutomaton::new(graph, sets.remove(0), &sets[0]))
    }

    /// A Kripke structure. `propositions` maps each one's name to the states where it holds.
    #[staticmethod]
    #[pyo3(signature = (edges, initial, propositions, *, states = None, labels = None))]
    fn kripke<'py>(
        edges: &Any<'py>,
        initial: &Any<'py>,
        propositions: &Bound<'py, PyDict>,
        states: Option<&Any<'py>>,
        labels: Option<&Any<'py>>,
    ) -> PyResult<Self> {
        let (names, places) =
            (build::names(&propositions.keys())?, build::items(&propositions.values())?);
        let (graph, mut sets) = Parts { edges, states, labels }
            .graph(&Vec::from_iter([initial].into_iter().chain(&places)))?;
        let initial = sets.remove(0);
        let holds =
            sets.iter().zip(0..).flat_map(|(set, it)| set.iter().map(move |&state| (state, it)));
        Self::checked(Kripke::new(graph, initial, Names::from_iter(names), holds.collect()))
    }

    /// An automaton on finite trees. A rule is a symbol, its children's states and the parent's.
    #[staticmethod]
    #[pyo3(signature = (rules, r#final, *, states = None))]
    fn tree_automaton(rules: &Any, r#final: &Any, states: Option<&Any>) -> PyResult<Self> {
        let mut builder = TreeBuilder::default();
        for state in states.map(build::names).transpose()?.iter().flatten() {
            builder.state(state);
        }
        for rule in rules.try_iter()? {
            let [symbol, children, parent] = build::triple(&rule?)?;
            builder.rule(&build::name(&symbol)?, build::names(&children)?, &build::name(&parent)?);
        }
        Self::checked(builder.tree_automaton(build::names(r#final)?))
    }

    /// One of `lts`, `word`, `tree`, `buchi`, `kripke`, `timed` and `nested`.
    #[getter]
    fn kind(&self) -> &'static str {
        match &self.0 {
            Content::Finite(model) => simrel_cli::internal::kind_key(model),
            Content::Symbolic(system, ..) => simrel_cli::internal::family_key(system),
        }
    }

    /// The names of all states.
    #[getter]
    fn states<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyString>>> {
        Ok(strings(py, self.names()?))
    }

    /// The names of all labels or symbols, used or not.
    #[getter]
    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyString>>> {
        Ok(strings(py, self.finite()?.labels()))
    }

    /// The initial states. A tree automaton has none.
    #[getter]
    fn initial<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        match self.finite()? {
            simrel::Model::Lts(lts) => self.spelled(py, &[lts.initial()]),
            simrel::Model::Word(automaton) => self.spelled(py, automaton.initial()),
            simrel::Model::Buchi(automaton) => self.spelled(py, automaton.initial()),
            simrel::Model::Kripke(kripke) => self.spelled(py, kripke.initial()),
            simrel::Model::Tree(_) => self.spelled(py, &[]),
        }
    }

    /// The final or accepting states, or `None` if acceptance is no set of states.
    #[getter]
    fn r#final<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyList>>> {
        let finals = match self.finite()? {
            simrel::Model::Word(automaton) => Some(automaton.finals().to_vec()),
            simrel::Model::Tree(automaton) => Some(automaton.finals().to_vec()),
            simrel::Model::Buchi(automaton) => automaton.accepting(),
            simrel::Model::Lts(_) | simrel::Model::Kripke(_) => None,
        };
        finals.map(|finals| self.spelled(py, &finals)).transpose()
    }

    /// The triples of a source, a label and a target.
    #[getter]
    fn edges<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let graph =
            self.finite()?.graph().ok_or_else(|| usage("a tree automaton has rules, not edges"))?;
        let (states, labels) = (self.states(py)?, self.labels(py)?);
        let edges = graph.edges().all().iter();
        PyList::new(
            py,
            edges.map(|it| {
                (&states[it.source.index()], &labels[it.label.index()], &states[it.target.index()])
            }),
        )
    }

    /// The triples of a symbol, its children's states and the parent's, of a tree automaton.
    #[getter]
    fn rules<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let simrel::Model::Tree(automaton) = self.finite()? else {
            return Err(usage("only a tree automaton has rules"));
        };
        let (states, symbols) = (self.states(py)?, self.labels(py)?);
        let rules = automaton.rules().iter().map(|rule| {
            let children =
                PyTuple::new(py, rule.children.iter().map(|child| &states[child.index()]))?;
            (&symbols[rule.symbol.index()], children, &states[rule.parent.index()])
                .into_pyobject(py)
        });
        rules.collect()
    }

    /// The states where each proposition of a Kripke structure holds.
    #[getter]
    fn propositions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let all = PyDict::new(py);
        let simrel::Model::Kripke(kripke) = self.finite()? else { return Ok(all) };
        let mut places = vec![Vec::new(); kripke.propositions().len()];
        for state in State::all(kripke.graph().states().len()) {
            kripke.holding(state).iter().for_each(|&it| places[it as usize].push(state));
        }
        for (name, states) in kripke.propositions().iter().zip(places) {
            all.set_item(name, self.spelled(py, &states)?)?;
        }
        Ok(all)
    }

    /// The figures that `simrel info --json` prints.
    fn info<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let figures = py.detach(|| match &self.0 {
            Content::Finite(model) => {
                simrel_cli::internal::info_json(model, Format::default_for(model), &model.shape())
            }
            Content::Symbolic(system, ..) => simrel_cli::internal::system_json(system),
        });
        loaded(py, &figures)
    }

    /// The model as a file in `format` would hold it, by default in the usual format of its kind.
    #[pyo3(signature = (format = None))]
    fn text(&self, py: Python, format: Option<&str>) -> PyResult<String> {
        let (format, mut text) = (named::<Format>(format)?, Vec::new());
        if let (Some(format), Ok(model @ simrel::Model::Kripke(_))) = (format, self.finite())
            && format.labels_beside("model".as_ref(), model).is_some()
        {
            return Err(WriteError::new_err(format!(
                "as {format}, the propositions need a second file; use `write`"
            )));
        }
        context::run(py, None, |context| self.put(format, &mut text, context))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// Writes a file, whole or not at all, in `format` or else that of the extension.
    ///
    /// Propositions that the format cannot hold go into a .csv or .lab file beside it.
    #[pyo3(signature = (path, format = None))]
    fn write(&self, py: Python, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let format = named(format)?.or(Format::of_path(&path));
        if format.is_none() && self.system().is_none() && Format::is_foreign(&path) {
            return Err(WriteError::new_err(format!(
                "the name {} tells a format that simrel does not write",
                path.display()
            )));
        }
        let beside = format
            .zip(self.finite().ok())
            .and_then(|(format, model)| Some((format.labels_beside(&path, model)?, format, model)));
        context::run(py, None, |context| {
            let write = || format::write_file(&path, |out| self.put(format, out, context));
            let Some((labels, format, model)) = beside else { return write() };
            if !format.may_write_labels(&labels, &path) {
                return Err(io::Error::other(format!(
                    "the propositions would replace {}",
                    labels.display()
                )));
            }
            format::write_file(&labels, |out| {
                write().and_then(|()| format::write_labels(model, format, out))
            })
        })
    }

    /// The text, its index and the states' names, for a model that its lists do not describe.
    fn _as_text(&self, py: Python) -> PyResult<Option<Text>> {
        let model = match &self.0 {
            Content::Symbolic(_, text, index) => return Ok(Some((text.clone(), *index, None))),
            Content::Finite(model) => model,
        };
        let has_formulas = model.graph().is_some_and(|it| it.alphabet().propositions().is_some());
        if !has_formulas && !matches!(model, simrel::Model::Word(it) if it.start_symbol().is_some())
        {
            return Ok(None);
        }
        let (mut text, names) = (Vec::new(), PyDict::new(py));
        let written =
            format::write(model, Format::default_for(model), &mut text).map_err(Raise::raise)?;
        for [old, new] in written.renamed_states(model) {
            names.set_item(new, old)?;
        }
        Ok(Some((text, None, Some(names.unbind()))))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Any<'py>> {
        this.py().import("simrel._support")?.call_method1("pickled", (this,))
    }

    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Any<'py>> {
        this.py().import("simrel._support")?.call_method1("drawn", (this,))
    }

    fn __repr__(&self) -> String {
        match &self.0 {
            Content::Finite(model) => {
                format!("<simrel.Model: {}>", simrel_cli::internal::describe(model))
            }
            Content::Symbolic(system, ..) => format!("<simrel.Model: {}>", system.family()),
        }
    }
}
