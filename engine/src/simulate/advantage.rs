//! Simulations in which the answering side looks ahead, or has several pebbles.

use super::Engine;
use super::pebbles::Pebbles;
use super::players::Players;
use crate::algorithm::lookahead::{self, Acceptance, LookaheadGame};
use crate::bits::{BitMatrix, Bits};
use crate::error::{Error, Result};
use crate::model::{Edges, Rules, State};
use crate::problem::{Direction, upward_game};
use crate::relation::{Class, Preorder};
use crate::run::{Budget, Lease};

/// What the answering side gains over plain simulation. The relation grows towards language
/// inclusion, and is not transitive, so jobs give its transitive closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Advantage {
    /// It sees so many moves before it answers some of them.
    Lookahead(usize),
    /// It may be in so many states at once.
    Pebbles(usize),
}

impl Advantage {
    /// The most moves or pebbles. The work grows exponentially with either.
    pub const MOST: usize = 64;

    /// `lookahead` or `pebbles`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lookahead(_) => "lookahead",
            Self::Pebbles(_) => "pebbles",
        }
    }

    /// How many moves or pebbles.
    pub fn amount(self) -> usize {
        let (Self::Lookahead(amount) | Self::Pebbles(amount)) = self;
        amount
    }

    pub(crate) fn check(self) -> Result<()> {
        match self.amount() {
            1..=Self::MOST => Ok(()),
            found => Err(Error::OutOfRange { what: self.name(), most: Self::MOST, found }),
        }
    }
}

impl Engine<'_> {
    /// Simulation on `moves` with an `advantage`. Each answer stays inside `marks`, and some answer
    /// is in `ends` whenever the attack is.
    pub(super) fn solve_with(
        &mut self,
        moves: &Edges,
        (marks, ends): (&Preorder, &[State]),
        advantage: Advantage,
    ) -> Result<Preorder> {
        let (budget, demands) = (&self.run.budget.clone(), self.respecting(ends, marks)?);
        let direct = self.solve(moves, Direction::Forward, &demands)?;
        let _orders = budget.lease(2 * (direct.bytes() + demands.bytes()) + moves.bytes())?;
        let Players { states, edges, of_state } = Players::new(moves, &direct, &self.run)?;
        let (demands, direct) = (&demands.among(&states), direct.among(&states));
        let order = match advantage {
            Advantage::Lookahead(steps) => {
                self.look_ahead([&edges; 2], demands, Acceptance::None, direct, steps)?
            }
            Advantage::Pebbles(most) => {
                let ends = Vec::from_iter(ends.iter().map(|end| of_state[end.index()]));
                let marks = &marks.clone().among(&states);
                let pebbles = Pebbles::new(&edges, (marks, &ends), demands, most, budget)?;
                self.closure_of(pebbles.game(&edges, demands))?.unwrap_or(direct)
            }
        };
        Ok(order.among(&of_state))
    }

    /// The closure of simulation with so many `steps` of lookahead, on the graphs of Spoiler and of
    /// Duplicator, which have the same states. If the allowance runs out, it is the plain
    /// simulation that is `known`.
    pub fn look_ahead(
        &mut self,
        [spoiler, duplicator]: [&Edges; 2],
        demands: &Preorder,
        acceptance: Acceptance,
        known: Preorder,
        lookahead: usize,
    ) -> Result<Preorder> {
        let _known = known.lease(&self.run.budget)?;
        let (allowed, _lease) = &above_classes(demands, &self.run.budget)?;
        let game = LookaheadGame {
            spoiler,
            duplicator,
            demands,
            allowed,
            acceptance,
            known: Some(&known),
            lookahead,
        };
        Ok(self.closure_of(game)?.unwrap_or(known))
    }

    /// Like [`Engine::look_ahead`], from parents to their children.
    pub fn look_down(
        &mut self,
        rules: &Rules,
        initial: &Preorder,
        known: Preorder,
        lookahead: usize,
    ) -> Result<Preorder> {
        let (states, budget) = (rules.states(), &self.run.budget);
        let (by_class, _lease) = above_classes(initial, budget)?;
        let _allowed = budget.lease(BitMatrix::bytes(states, states))?;
        let mut allowed = BitMatrix::empty(states, states);
        for (state, row) in State::all(states).zip(allowed.rows_mut()) {
            row.copy_from_slice(&by_class[initial.class_of(state).index()]);
        }
        let above = lookahead::downward(rules, &allowed, lookahead, &self.allowance, &self.run)?;
        self.run.work.end_phase("lookahead");
        above.map_or(Ok(known), |above| Preorder::closure(&above, states, &self.run.budget))
    }

    /// Like [`Engine::look_ahead`], from children to their parents.
    pub fn look_up(
        &mut self,
        rules: &Rules,
        (siblings, demands): (&Preorder, &Preorder),
        known: Preorder,
        lookahead: usize,
    ) -> Result<Preorder> {
        let lease = self.run.budget.lease(0)?;
        let graphs = upward_game(rules, siblings, &lease)?;
        self.look_ahead(graphs.each_ref(), demands, Acceptance::None, known, lookahead)
    }

    /// The first states of Duplicator are those of Spoiler.
    fn closure_of(&mut self, game: LookaheadGame) -> Result<Option<Preorder>> {
        let (states, Self { guards, allowance, run, .. }) = (game.spoiler.states(), self);
        log::debug!("lookahead {} on {states} states", game.lookahead);
        let Some(below) = game.solve(guards.as_mut(), allowance, run)? else { return Ok(None) };
        let _both =
            run.budget.lease(BitMatrix::bytes(states + game.duplicator.states(), states))?;
        let (mut above, mut pace) = (BitMatrix::empty(states, states), run.budget.pace());
        for (upper, lowers) in below.rows().take(states).enumerate() {
            pace.step(states)?;
            lowers.for_each_one(|lower| above[lower].set(upper));
        }
        Preorder::closure(&above, states, &run.budget).map(Some)
    }
}

/// For each class of `order`, the states above it.
fn above_classes(order: &Preorder, budget: &Budget) -> Result<(BitMatrix, Lease)> {
    let lease = budget.lease(BitMatrix::bytes(order.classes(), order.states()))?;
    let (mut rows, members) = (BitMatrix::empty(order.classes(), order.states()), order.members());
    let mut pace = budget.pace();
    for (class, row) in Class::all(order.classes()).zip(rows.rows_mut()) {
        let above = order.above(class).flat_map(|upper| &members[upper.index()]);
        pace.step(above.inspect(|state| row.set(state.index())).count())?;
    }
    Ok((rows, lease))
}
