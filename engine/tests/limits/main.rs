//! Every job of the table on every shape, against the limits of a context.
//!
//! `SIMREL_SHAPE_SIZE` asks for larger shapes than the default, which is chosen to be quick.

#[cfg(target_os = "linux")]
mod fork;
mod memory;
mod shapes;
mod stopping;

use std::sync::{Mutex, MutexGuard, PoisonError};

use simrel::{Advantage, Context, Error, Job, Kind, Model, Question, ReduceOptions, Relation};

/// The heap is counted for the whole process, so the tests take turns.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn shape_size(default: u32) -> u32 {
    std::env::var("SIMREL_SHAPE_SIZE").map_or(default, |size| size.parse().unwrap())
}

/// One thing that can be asked about a model and a partner of its kind.
#[derive(Clone, Copy, Debug)]
enum Call {
    Simulate(Relation),
    Reduce(Option<Relation>),
    Compare(Relation),
    Include,
    Ahead(Relation, Advantage),
    Thorough,
    Check(&'static str),
}

impl Call {
    fn all_for(model: &Model) -> impl Iterator<Item = Self> {
        let kind = model.kind();
        let reductions = kind.relations(Job::Reduce).map(Some).chain([None]);
        (kind.relations(Job::Simulate).map(Self::Simulate))
            .chain(reductions.map(Self::Reduce))
            .chain(kind.relations(Job::Compare).map(Self::Compare))
            .chain(kind.has_inclusion().then_some(Self::Include))
            .chain([
                Self::Ahead(Relation::default_for(model), Advantage::Lookahead(2)),
                Self::Thorough,
            ])
            .chain(
                (kind == Kind::Word)
                    .then_some(Self::Ahead(Relation::Backward, Advantage::Pebbles(2))),
            )
            .chain(
                ["AG EF p", "G F p -> F G q"]
                    .map(Self::Check)
                    .into_iter()
                    .filter(move |_| kind == Kind::Kripke),
            )
    }

    fn make(self, [model, partner]: [&Model; 2], context: &Context) -> simrel::Result<()> {
        let outcome = match self {
            Self::Ahead(relation, it) => {
                context.simulate_with(model, relation, Some(it), None).map(drop)
            }
            Self::Thorough => context
                .reduce_with(model, None, ReduceOptions { lookahead: Some(2), saturate: false })
                .map(drop),
            Self::Check(formula) => context.check(model, &formula.parse()?, None).map(drop),
            Self::Simulate(relation) => context.simulate(model, relation).map(drop),
            Self::Reduce(relation) => context.reduce(model, relation).map(drop),
            Self::Compare(relation) => {
                context.compare(model, partner, relation, Question::Equivalence).map(drop)
            }
            Self::Include => context.include(model, partner).map(drop),
        };
        if let Err(Error::Unavailable { .. }) = outcome { Ok(()) } else { outcome }
    }
}

#[test]
fn each_kind_of_model_has_a_shape() {
    let (_turn, shapes) = (turn(), shapes::shapes(100));
    for &kind in Kind::ALL {
        assert!(shapes.iter().any(|(_, model)| model.kind() == kind), "{kind}");
    }
}

/// Gives `visit` each call on each shape, by name. A partner is the model itself, and then the same
/// shape in another size.
fn for_each_call(size: u32, mut visit: impl FnMut(&str, &dyn Fn(&Context) -> simrel::Result<()>)) {
    for ((shape, model), (_, other)) in shapes::shapes(size).iter().zip(&shapes::shapes(size / 2)) {
        for call in Call::all_for(model) {
            visit(&format!("{shape}: {call:?}"), &|context| call.make([model, model], context));
            if matches!(call, Call::Compare(_) | Call::Include) {
                let name = format!("{shape}: {call:?} with another");
                visit(&name, &|context| call.make([model, other], context));
            }
        }
    }
}
