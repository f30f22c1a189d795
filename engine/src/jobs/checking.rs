//! The jobs that check a formula on an LTS or a Kripke structure, and that map one to another.

use std::borrow::Cow;

use super::Copies;
use crate::apply::{Breach, Mapping, Property, Verdict, maps, temporal};
use crate::error::{Error, Result};
use crate::model::{Kripke, Lts, Model};
use crate::run::Work;
use crate::simulate::{Context, Engine, Options};
use crate::table::Relation;

/// The answer of [`check()`].
#[derive(Clone, Debug)]
pub struct Check {
    /// Whether the formula holds, where, and why.
    pub verdict: Verdict,
    /// Work counters and the time of each phase.
    pub work: Work,
}

/// The image of a model under a map.
#[derive(Clone, Debug)]
pub struct Abstraction {
    /// The image. It lacks each proposition on which two states with one image differ.
    pub model: Model,
    /// Why the map is no bisimulation map; `None` if it is one.
    pub breach: Option<Breach>,
}

/// Decides whether each initial state of an LTS or a Kripke structure satisfies `property`.
///
/// ```
/// let mut builder = simrel::model::GraphBuilder::default();
/// builder.edge("off", "press", "on").edge("on", "press", "off").edge("on", "wait", "on");
/// let lamp = builder.kripke(["off"], [("on", "lit")]).into();
/// let verdict = simrel::check(&lamp, &"AG AF !lit".parse()?, &Default::default())?.verdict;
/// assert!(!verdict.holds);
/// assert_eq!(verdict.witness.unwrap().cycle, Some(1)); // press, and then wait for ever
/// # Ok::<(), simrel::Error>(())
/// ```
pub fn check(model: &Model, property: &Property, options: &Options) -> Result<Check> {
    Context::new(*options).check(model, property, None)
}

impl Context {
    /// [`check()`] in this context. With a `map`, it checks a universal formula on the image, and
    /// refines the map while a counterexample is spurious.
    pub fn check(
        &self,
        model: &Model,
        property: &Property,
        map: Option<&Mapping>,
    ) -> Result<Check> {
        let mut engine = self.start(&[model])?;
        let system = system("checking a formula", model, map, &mut engine)?;
        let verdict = temporal::check(&system, property, map, &mut engine.run)?;
        Ok(Check { verdict, work: engine.finish() })
    }

    /// The image of an LTS or a Kripke structure under `map`, which simulates it.
    pub fn abstraction(&self, model: &Model, map: &Mapping) -> Result<Abstraction> {
        let mut engine = self.start(&[model])?;
        let system = system("a map", model, Some(map), &mut engine)?;
        let has_loops = matches!(model, Model::Kripke(_));
        let (image, image_of, merged) = maps::image(&system, map, has_loops);
        let breach =
            maps::breach([&system, &image], &image_of, [true, has_loops], &engine.run.budget)?;
        let model = match has_loops {
            true => image.into(),
            false => Lts::new(image.graph().clone(), image.initial()[0]).into(),
        };
        Ok(Abstraction { model, breach: breach.or(merged) })
    }

    /// Why `map` is no simulation map from `a` to `b`; or, for [`Relation::Bisimulation`], no
    /// bisimulation map. `None` if it is one.
    pub fn compare_by_map(
        &self,
        [a, b]: [&Model; 2],
        map: &Mapping,
        relation: Relation,
    ) -> Result<Option<Breach>> {
        let mut engine = self.start(&[a, b])?;
        let (lower, upper) =
            (system("a map", a, Some(map), &mut engine)?, system("a map", b, None, &mut engine)?);
        if !matches!(relation, Relation::Forward | Relation::Bisimulation) {
            return Err(Error::Unavailable {
                what: "a map",
                relation: Some(relation.name()),
                kind: a.kind(),
            });
        }
        let image_of = map.onto(&lower, b.states())?;
        let rules = [relation.is_symmetric(), matches!(a, Model::Kripke(_))];
        maps::breach([&lower, &upper], &image_of, rules, &engine.run.budget)
    }
}

/// `model` as a Kripke structure, which `map` fits. The job is paid for.
fn system<'m>(
    what: &'static str,
    model: &'m Model,
    map: Option<&Mapping>,
    engine: &mut Engine,
) -> Result<Cow<'m, Kripke>> {
    Copies::CHECK.pay(&[model], engine)?;
    let unavailable = Error::Unavailable { what, relation: None, kind: model.kind() };
    let system =
        Kripke::of_system(model).filter(|_| model.guards().is_none()).ok_or(unavailable)?;
    map.map_or(Ok(()), |map| map.check(&system, &engine.run))?;
    Ok(system)
}
