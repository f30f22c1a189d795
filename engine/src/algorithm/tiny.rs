//! Simulation and the games for up to 64 states, where a row is one word and any preparation would
//! cost more than it saves. Solvers and streams ask for thousands of these.

use super::{Debt, Game};
use crate::bits::{Bits, Row};
use crate::model::{Edge, Edges, Groups, State};
use crate::problem::{Direction, Problem};
use crate::relation::{Class, Preorder};
use crate::run::Run;

/// For each state, the states beside it.
type Rows = [u64; 64];

/// The edges with one label into one state.
#[derive(Clone, Copy)]
struct Fan {
    /// The state's bit.
    target: u64,
    sources: u64,
}

/// Whether a model is small enough for this module. With more edges, merging labels may pay.
pub(crate) fn fits(states: usize, edges: usize) -> bool {
    states <= 64 && edges < 2048
}

pub(super) fn simulation(problem: &Problem, run: &mut Run) -> Preorder {
    let (fans, mut sim) = (fans_by_label(problem.edges, problem.direction), rows(problem.initial));
    let cuts = run.simd.run(
        #[inline(always)]
        || refine(&fans, &mut sim),
    );
    run.work.count("cuts", cuts);
    run.work.end_phase("refine");
    preorder(&sim[..problem.states()])
}

/// The pairs from which Duplicator wins, by the fixpoints that [`games`](super::games) defines.
pub(super) fn play(game: &Game, run: &mut Run) -> Preorder {
    let (fans, direct) = (&fans_by_label(game.edges, Direction::Forward), rows(game.lower));
    let (accepting, mut relation) = (game.accepting.first().map_or(0, |&it| it), rows(game.upper));
    let settle = |start: Rows, floor: &Rows, ceiling: &Rows| {
        run.simd.run(
            #[inline(always)]
            || settle(fans, start, floor, ceiling),
        )
    };
    let by_acceptance = |yes: &Rows, no: &Rows| -> Rows {
        std::array::from_fn(|u| if [accepting].has(u) { yes[u] } else { no[u] })
    };
    let is_fair = game.debt == Debt::Fair;
    loop {
        relation = settle(relation, &direct, &relation);
        if relation == direct {
            break;
        }
        let mut won: Rows =
            std::array::from_fn(|u| relation[u] & accepting | if is_fair { direct[u] } else { 0 });
        loop {
            won = settle(won, &won, &relation);
            // Duplicator also wins by keeping to `relation` until Spoiler next accepts, and being
            // in `won` then.
            let start = if is_fair { by_acceptance(&won, &relation) } else { won };
            let trial = settle(start, &won, &start);
            if std::mem::replace(&mut won, trial) == trial {
                break;
            }
        }
        let smaller = by_acceptance(&won, &relation);
        if std::mem::replace(&mut relation, smaller) == smaller {
            break;
        }
    }
    run.work.end_phase("game");
    preorder(&relation[..game.edges.states()])
}

/// Sweeps the rows that have shrunk until none does, and returns how many cuts that took.
#[inline(always)]
fn refine(fans: &Groups<Fan>, sim: &mut Rows) -> u64 {
    let (mut dirty, mut cuts) = (!0, 0);
    while dirty != 0 {
        let mut shrunk = 0;
        for fans in fans.iter() {
            for fan in fans {
                if fan.target & (dirty | shrunk) == 0 {
                    continue;
                }
                let image = preimage(fans, sim[fan.target.trailing_zeros() as usize]);
                for source in [fan.sources].ones() {
                    shrunk |= u64::from(sim[source] & !image != 0) << source;
                    sim[source] &= image;
                    cuts += 1;
                }
            }
        }
        dirty = shrunk;
    }
    cuts
}

/// Plays rounds between `floor` and `ceiling` until the `pairs` are stable. From the floor that gives
/// the least fixpoint, and from the ceiling the greatest.
#[inline(always)]
fn settle(fans: &Groups<Fan>, mut pairs: Rows, floor: &Rows, ceiling: &Rows) -> Rows {
    let open = (0..64).fold(0, |open, u| open | u64::from(floor[u] != ceiling[u]) << u);
    let mut dirty = open;
    while dirty != 0 {
        let mut answered = *ceiling;
        for fans in fans.iter() {
            for fan in fans.iter().filter(|fan| fan.sources & dirty != 0) {
                let image = preimage(fans, pairs[fan.target.trailing_zeros() as usize]);
                [fan.sources & dirty].ones().for_each(|source| answered[source] &= image);
            }
        }
        let mut changed = 0;
        for u in [dirty].ones() {
            let row = floor[u] | answered[u];
            changed |= u64::from(std::mem::replace(&mut pairs[u], row) != row) << u;
        }
        dirty = open & preimage(fans.items(), changed);
    }
    pairs
}

#[inline(always)]
fn preimage(fans: &[Fan], targets: u64) -> u64 {
    fans.iter()
        .fold(0, |image, fan| image | if fan.target & targets != 0 { fan.sources } else { 0 })
}

/// The fans of each label in use.
fn fans_by_label(edges: &Edges, direction: Direction) -> Groups<Fan> {
    let mut fans = Groups::with_capacity(edges.labels(), edges.len());
    let mut sources = [0; 64];
    for edges in edges.by_label().iter().filter(|edges| !edges.is_empty()) {
        let mut targets = 0u64;
        for &edge in edges {
            let Edge { source, target, .. } = match direction {
                Direction::Forward => edge,
                Direction::Backward => edge.reversed(),
            };
            sources[target.index()] |= 1 << source.0;
            targets |= 1 << target.0;
        }
        let fan = |target: usize| Fan {
            target: 1 << target,
            sources: std::mem::take(&mut sources[target]),
        };
        fans.push([targets].ones().map(fan));
    }
    fans
}

fn rows(order: &Preorder) -> Rows {
    let class_of = |state| order.class_of(state).index();
    let (mut members, mut above, mut rows) = ([0; 64], [0; 64], [0; 64]);
    State::all(order.states()).for_each(|state| members[class_of(state)] |= 1 << state.0);
    for class in Class::all(order.classes()) {
        order.above(class).for_each(|upper| above[class.index()] |= members[upper.index()]);
    }
    State::all(order.states()).for_each(|state| rows[state.index()] = above[class_of(state)]);
    rows
}

fn preorder(rows: &[u64]) -> Preorder {
    let blocks = rows.iter().map(|&row| Row::from_bits(&[row]));
    Preorder::from_blocks((0..rows.len() as u32).collect(), blocks.collect())
}
