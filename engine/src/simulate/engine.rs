//! An algorithm with its resources: what every plan computes with.

use std::fmt::Arguments;

use super::{Labels, Options};
use crate::algorithm::lookahead::Allowance;
use crate::algorithm::{Algorithm, Game, SilentProblem, guarded, tiny};
use crate::error::Result;
use crate::model::formula::GuardStore;
use crate::model::{Edges, Rules, State};
use crate::problem::{Direction, LabelRange, Problem, TreeDirection, TreeProblem};
use crate::relation::Preorder;
use crate::run::{Lease, Run, Work};

/// The steps per state and transition that a job spends on a cheap method before a costly one.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// For the game of `compare`: enough to walk two similar, mostly deterministic models.
    pub game: usize,
    /// For the plain search of `include`, and for the one with a simulation.
    pub searches: [usize; 2],
}

/// One job's way to the solvers. A job that needs many relations keeps one for all of them.
pub(crate) struct Engine<'a> {
    pub(super) algorithm: Algorithm,
    labels: Labels,
    /// How many labels the job's model declares.
    pub declared_labels: usize,
    /// What the labels of all edges stand for, if they are guards; see [`Engine::admit_labels`].
    pub guards: Option<GuardStore>,
    /// Whether the job cannot work on guards.
    pub needs_letters: bool,
    pub patience: Patience,
    /// The work of the plain solvers so far, estimated from the sizes of their problems so that no
    /// algorithm or number of threads changes it.
    pub counted: usize,
    /// What lookahead may still spend, in the same unit.
    pub allowance: Allowance,
    pub run: Run<'a>,
    /// See [`Engine::reserve`].
    pub(super) reserved: Vec<Lease>,
    scratch: u64,
}

impl<'a> Engine<'a> {
    pub(super) fn new(options: &Options, run: Run<'a>) -> Self {
        Self {
            algorithm: options.algorithm,
            labels: options.labels,
            declared_labels: 0,
            guards: None,
            needs_letters: false,
            patience: Patience { game: 4, searches: [64, 256] },
            counted: 0,
            allowance: Allowance::unbounded(),
            run,
            reserved: Vec::new(),
            scratch: 0,
        }
    }

    /// Pays for all that is linear in a model, so that no single copy has to. The `kept` bytes stay
    /// leased to the end of the job. The `scratch` bytes are needed only between solvers, so they
    /// are lent to each solver, and must fit beside its answer.
    pub fn reserve(&mut self, kept: u64, scratch: u64) -> Result<()> {
        self.reserved.push(self.run.budget.lease(kept)?);
        self.scratch += scratch;
        self.run.budget.lease(self.scratch).map(drop)
    }

    /// Runs `stage` with the scratch bytes leased, since it keeps further copies meanwhile.
    pub fn with_scratch_kept<T>(
        &mut self,
        stage: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let _copies = self.run.budget.lease(self.scratch)?;
        stage(self)
    }

    /// Runs `stage` with an `allowance` of its own for lookahead.
    pub fn with_allowance<T>(
        &mut self,
        allowance: Allowance,
        stage: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.allowance, allowance);
        let outcome = stage(self);
        self.allowance = outer;
        outcome
    }

    /// Ends the last phase and gives the work of the whole job.
    pub fn finish(mut self) -> Work {
        self.run.work.end_phase("finish");
        self.run.work
    }

    /// The pairs of `initial` whose upper state is marked if the lower one is.
    pub fn respecting(&self, marked: &[State], initial: &Preorder) -> Result<Preorder> {
        self.within(Preorder::respecting(initial.states(), marked), initial)
    }

    /// The pairs of `order` that are in `initial`.
    pub fn within(&self, order: Preorder, initial: &Preorder) -> Result<Preorder> {
        if initial.classes() <= 1 {
            return Ok(order);
        }
        let _order = order.lease(&self.run.budget)?;
        order.intersection(initial, &self.run.budget)
    }

    /// The largest simulation inside `initial`.
    pub fn solve(
        &mut self,
        edges: &Edges,
        direction: Direction,
        initial: &Preorder,
    ) -> Result<Preorder> {
        let problem = Problem { edges, direction, initial, labels: self.range(edges.labels()) };
        self.begin_on_rows(format_args!("{direction:?} simulation"), edges);
        let answer = match &mut self.guards {
            Some(guards) => guarded::simulation(&problem, guards, &mut self.run)?,
            None => self.algorithm.simulation().solve(&problem, &mut self.run)?,
        };
        self.admit(answer)
    }

    /// Like [`Engine::solve`], on the rules of a tree automaton.
    pub fn solve_trees(
        &mut self,
        rules: &Rules,
        direction: TreeDirection,
        initial: &Preorder,
    ) -> Result<Preorder> {
        let labels = self.range(rules.symbols());
        self.begin(format_args!("tree simulation"), rules.states(), rules.len());
        let problem = TreeProblem { rules, direction, initial, labels };
        let answer = self.algorithm.simulation().solve_trees(&problem, &mut self.run)?;
        self.admit(answer)
    }

    /// The coarsest bisimulation that keeps the classes of `initial` apart.
    pub fn bisimulation(
        &mut self,
        edges: &Edges,
        direction: Direction,
        initial: &Preorder,
    ) -> Result<Preorder> {
        self.begin(format_args!("{direction:?} bisimulation"), edges.states(), edges.len());
        let problem = Problem::new(edges, direction, initial);
        let answer = match &mut self.guards {
            Some(guards) => guarded::bisimulation(&problem, guards, &mut self.run)?,
            None => self.algorithm.bisimulation().solve(&problem, &mut self.run)?,
        };
        self.admit(answer)
    }

    /// Like [`Engine::bisimulation`], on the rules of a tree automaton.
    pub fn tree_bisimulation(
        &mut self,
        rules: &Rules,
        direction: TreeDirection,
        initial: &Preorder,
    ) -> Result<Preorder> {
        self.begin(format_args!("tree bisimulation"), rules.states(), rules.len());
        let problem = TreeProblem::new(rules, direction, initial);
        let answer = self.algorithm.bisimulation().solve_trees(&problem, &mut self.run)?;
        self.admit(answer)
    }

    /// The pairs from which Duplicator wins `game`.
    pub fn play(&mut self, game: &Game) -> Result<Preorder> {
        self.begin_on_rows(format_args!("{:?} game", game.debt), game.edges);
        let answer = match &mut self.guards {
            Some(guards) => guarded::play(game, guards, &mut self.run)?,
            None => self.algorithm.games().solve(game, &mut self.run)?,
        };
        self.admit(answer)
    }

    /// The largest weak or branching relation that `problem` asks for.
    pub fn solve_silent(&mut self, problem: &SilentProblem) -> Result<Preorder> {
        let SilentProblem { edges, relation, .. } = problem;
        self.begin(format_args!("{relation:?}"), edges.states(), edges.len());
        let answer = self.algorithm.silent().solve(problem, &mut self.run)?;
        self.admit(answer)
    }

    /// Books a call of a solver.
    fn begin(&mut self, problem: Arguments, states: usize, transitions: usize) {
        self.book(problem, [states, transitions], 50);
    }

    /// Books a call of a solver that is far cheaper where a row is one word.
    fn begin_on_rows(&mut self, problem: Arguments, edges: &Edges) {
        let is_tiny = self.guards.is_none() && tiny::fits(edges.states(), edges.len());
        self.book(problem, [edges.states(), edges.len()], if is_tiny { 10 } else { 50 });
    }

    fn book(&mut self, problem: Arguments, [states, transitions]: [usize; 2], steps_each: usize) {
        log::debug!("{problem} on {states} states and {transitions} transitions");
        let work = (40 + states + transitions) * steps_each;
        self.counted += work;
        self.allowance.spend(work);
    }

    fn range(&self, labels: usize) -> LabelRange {
        match self.labels {
            Labels::Used => LabelRange::Used,
            Labels::Declared => LabelRange::Declared(labels.max(self.declared_labels)),
        }
    }

    /// Checks that there is time and room to go on with a solver's answer.
    fn admit(&self, answer: Preorder) -> Result<Preorder> {
        log::debug!("found {} classes", answer.classes());
        match self.scratch {
            0 => self.run.check()?,
            scratch => drop(self.run.budget.lease(scratch + answer.bytes())?),
        }
        Ok(answer)
    }
}
