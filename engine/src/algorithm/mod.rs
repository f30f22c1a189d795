//! The algorithms, behind one interface.
//!
//! To add one, implement [`Solver`] in a new file and add a line to [`Algorithm::ALL`].

pub(crate) mod bisimulation;
mod bitsim;
mod cece;
mod counting;
mod fixpoint;
mod games;
mod gpp;
pub(crate) mod guarded;
mod hhk;
pub(crate) mod lookahead;
mod lrt;
pub(crate) mod modal;
mod naive;
mod partition;
mod plain;
mod prepare;
mod scramble;
pub(crate) mod silent;
mod solver;
pub(crate) mod tiny;

use std::fmt;

use self::counting::Span::{AllStates, Sources};
use self::hhk::Hhk;
use self::lrt::Lrt;
use self::lrt::Start::{ByOut, Initial};
use self::lrt::Tables::{AllLabels, Incoming};
use self::plain::Plain;
use crate::error::{Result, UnknownName, by_name, named};
use crate::problem::{Problem, TreeProblem};
use crate::relation::Preorder;
use crate::run::Run;
pub use games::{Debt, Game};
pub use silent::{Answer, Divergence, SilentProblem, SilentRelation};
pub use solver::{BisimulationSolver, GameSolver, ProblemClass, SilentSolver, Solver};

/// An algorithm: a name, and a solver for one or more [classes of problem](ProblemClass). For any
/// other class it uses the default algorithm's. All give the same [`Preorder`]; get
/// one by `"olrt".parse()`.
#[derive(Clone, Copy)]
pub struct Algorithm {
    name: &'static str,
    summary: &'static str,
    simulation: Option<&'static dyn Solver>,
    bisimulation: Option<&'static dyn BisimulationSolver>,
    games: Option<&'static dyn GameSolver>,
    silent: Option<&'static dyn SilentSolver>,
}

/// The default solver of all but plain simulations.
struct Fastest;

impl BisimulationSolver for Fastest {
    fn solve(&self, problem: &Problem, run: &mut Run) -> Result<Preorder> {
        bisimulation::of_edges(problem, run)
    }

    fn solve_trees(&self, problem: &TreeProblem, run: &mut Run) -> Result<Preorder> {
        bisimulation::of_trees(problem, run)
    }
}

impl GameSolver for Fastest {
    fn solve(&self, game: &Game, run: &mut Run) -> Result<Preorder> {
        (*game).solve(run)
    }
}

impl SilentSolver for Fastest {
    fn solve(&self, problem: &SilentProblem, run: &mut Run) -> Result<Preorder> {
        silent::solve(problem, run)
    }
}

impl Algorithm {
    /// Every algorithm, the default first.
    pub const ALL: &[Self] = &[
        Self::new("bitsim", "whole rows of bits at a time; the fastest", &bitsim::Bitsim::DEFAULT)
            .with_bisimulation(&Fastest)
            .with_games(&Fastest)
            .with_silent(&Fastest),
        Self::new("naive", "the definition, as an oracle for small models", &naive::Naive)
            .with_bisimulation(&Plain)
            .with_games(&Plain)
            .with_silent(&Plain),
        Self::new("hhk", "Henzinger, Henzinger and Kopke", &Hhk::DEFAULT),
        Self::new("lrt", "Ranzato and Tapparo, with labels", &Lrt::new(Initial, AllLabels)),
        Self::new("olrt", "Holík and Šimáček's optimised LRT", &Lrt::new(ByOut(Sources), Incoming)),
        Self::new("cece", "Cécé: counters for one state of each block", &cece::Cece::DEFAULT),
        Self::new("gpp", "Gentilini, Piazza and Policriti, corrected", &gpp::Gpp::DEFAULT),
        Self::new("lrt+1", "LRT with OLRT's change 1", &Lrt::new(ByOut(AllStates), AllLabels)),
        Self::new("lrt+2", "LRT with OLRT's change 2", &Lrt::new(Initial, Incoming)),
        Self::new("lrt+12", "LRT with changes 1 and 2", &Lrt::new(ByOut(AllStates), Incoming)),
        Self::new("lrt+13", "LRT with changes 1 and 3", &Lrt::new(ByOut(Sources), AllLabels)),
        Self::new("hhk-counted", "HHK with counters for single successors too", &Hhk::COUNTED),
        Self::new("lrt-counted", "LRT likewise", &Lrt::new(Initial, AllLabels).counted()),
        Self::new("olrt-counted", "OLRT likewise", &Lrt::new(ByOut(Sources), Incoming).counted()),
    ];

    /// An algorithm for simulations.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        solver: &'static dyn Solver,
    ) -> Self {
        Self { simulation: Some(solver), ..Self::named(name, summary) }
    }

    /// An algorithm that has no solver of its own yet.
    pub const fn named(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, simulation: None, bisimulation: None, games: None, silent: None }
    }

    /// Gives it a solver for bisimulations.
    #[must_use]
    pub const fn with_bisimulation(self, solver: &'static dyn BisimulationSolver) -> Self {
        Self { bisimulation: Some(solver), ..self }
    }

    /// Gives it a solver for the games of delayed and fair simulation.
    #[must_use]
    pub const fn with_games(self, solver: &'static dyn GameSolver) -> Self {
        Self { games: Some(solver), ..self }
    }

    /// Gives it a solver for the weak and branching relations.
    #[must_use]
    pub const fn with_silent(self, solver: &'static dyn SilentSolver) -> Self {
        Self { silent: Some(solver), ..self }
    }

    /// Whether it has a solver of its own for `class`.
    pub fn solves(self, class: ProblemClass) -> bool {
        match class {
            ProblemClass::Simulation => self.simulation.is_some(),
            ProblemClass::Bisimulation => self.bisimulation.is_some(),
            ProblemClass::Game => self.games.is_some(),
            ProblemClass::Silent => self.silent.is_some(),
        }
    }

    pub(crate) fn simulation(self) -> &'static dyn Solver {
        self.simulation.unwrap_or(&bitsim::Bitsim::DEFAULT)
    }

    pub(crate) fn bisimulation(self) -> &'static dyn BisimulationSolver {
        self.bisimulation.unwrap_or(&Fastest)
    }

    pub(crate) fn games(self) -> &'static dyn GameSolver {
        self.games.unwrap_or(&Fastest)
    }

    /// The one of `choices` that is called `name`.
    pub fn among(choices: &[Self], name: &str) -> std::result::Result<Self, UnknownName> {
        by_name("algorithm", name, choices, Self::name)
    }

    pub(crate) fn silent(self) -> &'static dyn SilentSolver {
        self.silent.unwrap_or(&Fastest)
    }

    /// The name on the command line and in suites.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it is, in a few words.
    pub fn summary(self) -> &'static str {
        self.summary
    }
}

impl Default for Algorithm {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl PartialEq for Algorithm {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Algorithm {}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

named!(Algorithm, "algorithm", Self::ALL);
