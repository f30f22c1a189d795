//! Checking a universal formula on the image of a model, and refining the map while the
//! counterexample is spurious (Clarke, Grumberg, Jha, Lu and Veith, CAV 2000).

use hashbrown::HashMap;
use itertools::Itertools;

use super::arena::Arena;
use super::checker::Checker;
use super::property::Property;
use super::witness::{Path, Witness};
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::model::{Edges, Groups, State};
use crate::relation::Preorder;
use crate::run::{Budget, Run};

/// A counter can need a refinement for each of its states. After so many, the model itself is cheaper.
const MOST_REFINEMENTS: usize = 100;

/// How a map fared in a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refined {
    /// The states of the image on which the verdict was found.
    pub states: usize,
    /// How often the map was refined, after it was made to keep the formula's propositions.
    pub refinements: usize,
}

/// A counterexample, unless `property` holds in all `initial` states. The map has these `classes`.
pub(super) fn refute(
    property: &Property,
    (arena, initial): (&Arena, &[State]),
    mut classes: Preorder,
    run: &Run,
) -> Result<(Option<Witness>, Refined)> {
    let states = arena.moves.states();
    let _copies = run.budget.lease(4 * arena.moves.bytes() + 128 * states as u64)?;
    for set in arena.atoms.values() {
        run.check()?;
        classes = split(&classes, |state| set.has(state.index()));
    }
    for refinements in 0.. {
        let refined = Refined { states: classes.classes(), refinements };
        log::debug!("checking an image with {} states", refined.states);
        let class = |state: State| State(classes.class_of(state).0);
        let image = image(arena, &class, refined.states);
        let checker = Checker::new(property, &image, run)?;
        let Some(&start) = initial.iter().find(|&&q| !checker.holds(property.root, class(q)))
        else {
            return Ok((None, refined));
        };
        let witness = checker.witness(!property.root, class(start))?;
        let replayed = replay(&witness.path, (&arena.moves, initial), &class, &run.budget)?;
        let mut moves = Groups::default();
        let taken = hashbrown::HashSet::<_>::from_iter(&witness.path.edges);
        for state in State::all(states) {
            // Where one path cannot show the failure, all moves are suspect.
            let own = arena.moves.leaving(state).iter().map(|edge| edge.mapped(class));
            moves.push(
                own.filter(|edge| replayed.is_some() || taken.contains(edge)).sorted().dedup(),
            );
        }
        let finer = split(&classes, |state| &moves[state.index()]);
        if let Some(path) =
            replayed.filter(|_| witness.is_proof || finer.classes() == refined.states)
        {
            return Ok((Some(Witness { path, ..witness }), refined));
        }
        classes = if refinements < MOST_REFINEMENTS { finer } else { Preorder::identity(states) };
    }
    unreachable!("the identity has no spurious path")
}

fn split<K: std::hash::Hash + Eq>(classes: &Preorder, key: impl Fn(State) -> K) -> Preorder {
    Preorder::from_keys(
        State::all(classes.states()).map(|state| (classes.class_of(state), key(state))),
    )
}

fn image<'a>(arena: &Arena<'a>, class: &dyn Fn(State) -> State, classes: usize) -> Arena<'a> {
    let moves = arena.moves.all().iter().map(|edge| edge.mapped(class)).collect();
    let of_set =
        |set: &BitSet| BitSet::of(classes, set.ones().map(|it| class(State::new(it)).index()));
    Arena {
        moves: std::borrow::Cow::Owned(Edges::new(classes, arena.moves.labels(), moves)),
        atoms: arena.atoms.iter().map(|(&name, set)| (name, of_set(set))).collect(),
        actions: arena.actions.clone(),
    }
}

/// A path of the model whose image is `path`, by a depth-first search in their product.
fn replay(
    path: &Path,
    (moves, initial): (&Edges, &[State]),
    class: &dyn Fn(State) -> State,
    budget: &Budget,
) -> Result<Option<Path>> {
    // For each state and place on the path: its depth on the stack, while it is there.
    let (mut depths, lease) = (HashMap::new(), budget.lease(0)?);
    for &start in initial.iter().filter(|&&state| class(state) == path.start) {
        let (mut edges, mut stack) = (Vec::new(), vec![((start, 0), moves.leaving(start).iter())]);
        depths.insert((start, 0), Some(0));
        while let Some(((state, place), untried)) = stack.last_mut() {
            let Some(wanted) = path.edges.get(*place) else {
                return Ok(Some(Path { start, edges, cycle: None }));
            };
            let Some(&edge) = untried.find(|edge| edge.mapped(class) == *wanted) else {
                depths.insert((*state, *place), None);
                stack.pop();
                edges.pop();
                continue;
            };
            let next = (
                edge.target,
                path.cycle.filter(|_| *place + 1 == path.edges.len()).unwrap_or(*place + 1),
            );
            lease.grow_table(96, depths.len())?;
            match depths.get(&next) {
                Some(None) => continue,
                Some(&cycle) => {
                    return Ok(Some(Path { start, edges: [edges, vec![edge]].concat(), cycle }));
                }
                None => edges.push(edge),
            }
            depths.insert(next, Some(edges.len()));
            stack.push((next, moves.leaving(edge.target).iter()));
        }
    }
    Ok(None)
}
