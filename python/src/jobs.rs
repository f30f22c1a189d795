//! The jobs, under the names and with the options of the command line.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use simrel::model::{Hiding, State};
use simrel::{Advantage, Mapping, Property, Question, ReduceOptions, Relation};
use simrel_cli::internal as json;
use simrel_symbolic::{System, Timing};

use crate::answers::{Abstraction, Reduction, Verdict};
use crate::build;
use crate::context::{Keywords, run};
use crate::error::{Raise, named, usage};
use crate::model::{Content, Model};
use crate::preorder::Preorder;

/// Computes the largest `relation` on the states of `model`, inside the preorder `initial` if given.
#[pyfunction]
#[pyo3(signature = (model, relation = None, *, initial = None, lookahead = None, pebbles = None, divergence = false, **options))]
pub fn simulate(
    model: &Bound<Model>,
    relation: Option<&str>,
    initial: Option<&Preorder>,
    lookahead: Option<usize>,
    pebbles: Option<usize>,
    divergence: bool,
    options: Option<&Keywords>,
) -> PyResult<Preorder> {
    let finite = model.get().finite()?;
    let relation =
        relation_of(relation, divergence)?.unwrap_or_else(|| Relation::default_for(finite));
    if lookahead.is_some() && pebbles.is_some() {
        return Err(usage("give lookahead or pebbles, not both"));
    }
    if let Some(initial) = initial
        && initial.model.get().names()? != finite.states()
    {
        return Err(usage("the initial preorder is on other states than the model's"));
    }
    let advantage = lookahead.map(Advantage::Lookahead).or(pebbles.map(Advantage::Pebbles));
    let initial = initial.map(|it| &it.order);
    let simulation =
        run(model.py(), options, |it| it.simulate_with(finite, relation, advantage, initial))?;
    Ok(Preorder { order: simulation.preorder, model: model.clone().unbind() })
}

/// Makes a smaller model that is equivalent to `model`. With a `relation`, only that is used, once.
#[pyfunction]
#[pyo3(signature = (model, relation = None, *, lookahead = None, saturate = false, divergence = false, **options))]
pub fn reduce(
    model: &Bound<Model>,
    relation: Option<&str>,
    lookahead: Option<usize>,
    saturate: bool,
    divergence: bool,
    options: Option<&Keywords>,
) -> PyResult<Reduction> {
    let (py, relation) = (model.py(), relation_of(relation, divergence)?);
    let (small, images) = match model.get().system() {
        Some(System::Nested(old)) if relation.is_none() && lookahead.is_none() && !saturate => {
            let (small, mut text) = (run(py, options, |context| old.reduce(context))?, Vec::new());
            small.automaton.write(&mut text).map_err(Raise::raise)?;
            let content = Content::Symbolic(Box::new(System::Nested(small.automaton)), text, None);
            (Model(content), small.map.iter().map(|image| image.map(State)).collect())
        }
        _ => {
            let (old, how) = (model.get().finite()?, ReduceOptions { lookahead, saturate });
            let small = run(py, options, |context| context.reduce_with(old, relation, how))?;
            (
                small.model.into(),
                State::all(old.states().len()).map(|it| small.map.get(it)).collect(),
            )
        }
    };
    Ok(Reduction { old: model.clone().unbind(), model: Py::new(py, small)?, images })
}

/// Asks whether `b` simulates `a`, or with `both` whether each simulates the other.
///
/// With a `map` from the states of `a` to those of `b`, it asks whether that is a simulation map.
#[pyfunction]
#[pyo3(signature = (a, b, relation = None, *, both = false, map = None, untimed = false, divergence = false, **options))]
#[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
pub fn compare(
    a: &Bound<Model>,
    b: &Model,
    relation: Option<&str>,
    both: bool,
    map: Option<&Bound<PyDict>>,
    untimed: bool,
    divergence: bool,
    options: Option<&Keywords>,
) -> PyResult<Verdict> {
    let (py, a, relation) = (a.py(), a.get(), relation_of(relation, divergence)?);
    if let (Some(a), Some(b), None) = (a.system(), b.system(), map) {
        let timing = if untimed { Timing::Untimed } else { Timing::Timed };
        let relation = relation.unwrap_or(Relation::Forward);
        let answer = run(py, options, |it| {
            simrel_symbolic::compare([a, b], relation, question(both), timing, it)
        })?;
        return Ok(Verdict::unless(answer.difference.as_ref().map(json::symbolic_difference_json)));
    }
    if untimed || both && map.is_some() {
        return Err(usage(if untimed {
            "untimed is for timed automata"
        } else {
            "give both or map, not both"
        }));
    }
    let [a, b] = &simrel::Model::of_one_kind([a.finite()?, b.finite()?]);
    let (relation, models) = (relation.unwrap_or_else(|| Relation::default_for(a)), [&**a, &**b]);
    Ok(Verdict::unless(match map.map(|map| mapping(map, a)).transpose()? {
        Some(map) => run(py, options, |it| it.compare_by_map(models, &map, relation))?
            .as_ref()
            .map(json::breach_json),
        None => {
            let answer = run(py, options, |it| it.compare(a, b, relation, question(both)))?;
            answer.difference.map(|difference| json::difference_json(&difference, models))
        }
    }))
}

/// Asks whether `b` accepts all that `a` accepts, or has all its behaviours under `semantics`.
#[pyfunction]
#[pyo3(signature = (a, b, semantics = None, *, both = false, **options))]
pub fn include(
    py: Python,
    a: &Model,
    b: &Model,
    semantics: Option<&str>,
    both: bool,
    options: Option<&Keywords>,
) -> PyResult<Verdict> {
    let (a, b, semantics) = (a.finite()?, b.finite()?, named(semantics)?);
    let answer = run(py, options, |it| it.include_under(a, b, semantics, question(both)))?;
    Ok(Verdict::unless(answer.counterexample.as_ref().map(|counterexample| {
        let mut witness = json::counterexample_json(counterexample);
        witness["side"] = answer.side.of(["A", "B"]).into();
        witness
    })))
}

/// Checks a `formula` of CTL*. With a `map`, it starts on the image, and refines where it must.
#[pyfunction]
#[pyo3(signature = (model, formula, *, map = None, **options))]
pub fn check(
    py: Python,
    model: &Model,
    formula: &str,
    map: Option<&Bound<PyDict>>,
    options: Option<&Keywords>,
) -> PyResult<Verdict> {
    let model = model.finite()?;
    let map = map.map(|map| mapping(map, model)).transpose()?;
    let verdict =
        run(py, options, |it| it.check(model, &formula.parse::<Property>()?, map.as_ref()))?
            .verdict;
    Ok(Verdict {
        holds: verdict.holds,
        witness: verdict.witness.map(|path| json::path_json(&path, model)).into(),
        satisfying_states: verdict.satisfying.map(|states| states.len()),
    })
}

/// The image of `model` under a `map` of its states.
#[pyfunction(name = "abstract")]
#[pyo3(signature = (model, map, **options))]
pub fn abstraction(
    model: &Model,
    map: &Bound<PyDict>,
    options: Option<&Keywords>,
) -> PyResult<Abstraction> {
    let (py, model) = (map.py(), model.finite()?);
    let map = mapping(map, model)?;
    let image = run(py, options, |context| context.abstraction(model, &map))?;
    let bisimulation = Py::new(py, Verdict::unless(image.breach.as_ref().map(json::breach_json)))?;
    Ok(Abstraction { model: Py::new(py, Model::from(image.model))?, bisimulation })
}

/// The time-abstracted quotient of a timed automaton, or its graph of `regions`, as a Kripke structure.
#[pyfunction]
#[pyo3(signature = (model, *, regions = false, **options))]
pub fn quotient(
    py: Python,
    model: &Model,
    regions: bool,
    options: Option<&Keywords>,
) -> PyResult<Model> {
    use simrel_symbolic::Abstraction::{Quotient, Regions};
    let Some(System::Timed(network)) = model.system() else {
        return Err(usage("this is for timed automata"));
    };
    Ok(run(py, options, |it| network.abstraction(if regions { Regions } else { Quotient }, it))?
        .into())
}

/// Copies of the LTSs `models`, in which the `actions` and the labels in `silent` are silent, or all but the `visible` actions.
#[pyfunction]
#[pyo3(signature = (*models, actions = None, visible = None, silent = None))]
pub fn hide(
    models: &Bound<PyTuple>,
    actions: Option<&Bound<PyAny>>,
    visible: Option<&Bound<PyAny>>,
    silent: Option<&Bound<PyAny>>,
) -> PyResult<Vec<Model>> {
    let names = |list: Option<&Bound<PyAny>>| list.map(build::names).transpose();
    let hiding = Hiding::default()
        .silent(names(silent)?.unwrap_or_default())
        .hide(names(actions)?.unwrap_or_default());
    let hiding = names(visible)?.into_iter().fold(hiding, Hiding::visible);
    let copies = models.iter().map(|model| model.cast::<Model>()?.get().finite().cloned());
    let mut copies = copies.collect::<PyResult<Vec<_>>>()?;
    for name in hiding.unmatched(&Vec::from_iter(&copies)) {
        let warning = format!("no label or action is called {name:?}");
        models.py().import("warnings")?.call_method1("warn", (warning,))?;
    }
    models.py().detach(|| hiding.apply(&mut Vec::from_iter(&mut copies))).map_err(Raise::raise)?;
    Ok(copies.into_iter().map(Model::from).collect())
}

fn relation_of(name: Option<&str>, divergence: bool) -> PyResult<Option<Relation>> {
    let relation = named::<Relation>(name)?;
    let variant = || {
        relation
            .and_then(Relation::with_divergence)
            .ok_or_else(|| usage("divergence needs weak-bisimulation or branching-bisimulation"))
    };
    if divergence { variant().map(Some) } else { Ok(relation) }
}

fn question(both: bool) -> Question {
    if both { Question::Equivalence } else { Question::Preorder }
}

fn mapping(map: &Bound<PyDict>, model: &simrel::Model) -> PyResult<Mapping> {
    let mut images = vec![None; model.states().len()];
    for (state, image) in map.copy()? {
        let name = build::name(&state)?;
        let state =
            model.state(&name).ok_or_else(|| usage(format!("there is no state {name:?}")))?;
        images[state.index()] =
            (!image.is_none()).then(|| build::name(&image).map(String::from)).transpose()?;
    }
    Ok(images.into_iter().collect())
}
