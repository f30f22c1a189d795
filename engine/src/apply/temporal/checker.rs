//! The states that satisfy each state formula, from the atoms up (Emerson and Lei, 1987).
//!
//! An operator of CTL takes one search backward, in linear time. Any other path formula goes to
//! the [tableau](super::tableau), with its largest state formulas as propositions.

use std::ops::Range;

use super::arena::{Action, Arena};
use super::property::{Level, Literal, Node, Property, Quest, Repeat};
use super::tableau::Tableau;
use crate::bits::{BitSet, Bits};
use crate::error::Result;
use crate::model::{Groups, State};
use crate::run::{Lease, Run};

/// The states that a search takes at a time.
const BATCH: usize = if cfg!(test) { 2 } else { 512 };

pub(super) struct Checker<'a> {
    pub property: &'a Property,
    pub arena: &'a Arena<'a>,
    /// The sources of the moves into each state, for the action that was searched last.
    entering: Option<(Action, Groups<State>)>,
    /// For each node; empty for a path formula.
    sets: Vec<BitSet>,
    pub lease: Lease,
}

impl<'a> Checker<'a> {
    pub fn new(property: &'a Property, arena: &'a Arena, run: &Run) -> Result<Self> {
        let states = arena.moves.states();
        let lease = run.budget.lease(2 * arena.moves.bytes() + 32 * states as u64)?;
        let mut checker = Self { property, arena, entering: None, sets: Vec::new(), lease };
        for (node, level) in &property.nodes {
            run.budget.progress("subformulas", checker.sets.len(), Some(property.nodes.len()))?;
            let set = if *level == Level::Path {
                BitSet::empty(0)
            } else {
                checker.evaluate(node, run)?
            };
            checker.lease.grow(32 + size_of_val(&set[..]) as u64)?;
            checker.sets.push(set);
        }
        Ok(checker)
    }

    #[inline]
    pub fn holds(&self, literal: Literal, state: State) -> bool {
        self.sets[literal.node].has(state.index()) != literal.is_negated
    }

    pub fn set(&self, literal: Literal) -> BitSet {
        let mut set = BitSet::full(self.arena.moves.states());
        match literal.is_negated {
            true => set.subtract(&self.sets[literal.node]),
            false => set.intersect(&self.sets[literal.node]),
        }
        set
    }

    /// What a quantifier or modality asks for, and along which moves.
    pub fn quest(&self, node: &Node) -> Option<(Quest, Action)> {
        Some(match *node {
            Node::Exists(path) => (self.property.quest(path), Action::Move),
            Node::Diamond(ref label, repeat, operand) => {
                let quest = match repeat {
                    Repeat::Once | Repeat::Optional => Quest::Next(operand),
                    Repeat::Star => Quest::Until(Literal::TRUE, operand),
                    Repeat::Forever => Quest::Always(operand, !Literal::TRUE),
                };
                (quest, self.arena.actions[&label.as_deref()])
            }
            _ => return None,
        })
    }

    fn evaluate(&mut self, node: &Node, run: &Run) -> Result<BitSet> {
        let mut set = match (node, self.quest(node)) {
            (_, Some((Quest::Now(operand), _))) => self.set(operand),
            (_, Some((Quest::Next(operand), action))) => self.before(operand, action),
            (_, Some((Quest::Until(left, right), action))) => {
                self.until(left, right, action, run)?
            }
            (_, Some((Quest::Always(kept, unless), action))) => {
                self.always(kept, unless, action, run)?
            }
            (_, Some((Quest::General(path), _))) => Tableau::new(self, path)?.satisfying()?,
            (Node::Atom(name, _), None) => self.arena.atoms[name.as_str()].clone(),
            (_, None) => {
                let mut all = BitSet::full(self.arena.moves.states());
                node.operands().for_each(|operand| all.intersect(&self.set(operand)));
                all
            }
        };
        if let Node::Diamond(_, Repeat::Optional, operand) = *node {
            set.unite(&self.set(operand));
        }
        Ok(set)
    }

    fn before(&self, operand: Literal, action: Action) -> BitSet {
        let (targets, mut set) = (self.set(operand), BitSet::empty(self.arena.moves.states()));
        for edge in self.arena.moves.all() {
            set.set_if(edge.source.index(), action.allows(edge) & targets.has(edge.target.index()));
        }
        set
    }

    fn until(
        &mut self,
        left: Literal,
        right: Literal,
        action: Action,
        run: &Run,
    ) -> Result<BitSet> {
        let (mut set, mut unreached) = (self.set(right), self.set(left));
        unreached.subtract(&set);
        self.search(&set, action, |source| unreached.take(source), run)?;
        set.unite(&self.set(left));
        set.subtract(&unreached);
        Ok(set)
    }

    /// A state leaves the set once its last move into the set is gone.
    fn always(
        &mut self,
        kept: Literal,
        unless: Literal,
        action: Action,
        run: &Run,
    ) -> Result<BitSet> {
        let (moves, inside) = (&self.arena.moves, self.set(kept));
        // A state outside the set starts too high to reach zero.
        let spare = |q| u32::from(self.holds(unless, q) | !inside.has(q.index()));
        let mut moves_left = Vec::from_iter(State::all(moves.states()).map(spare));
        for edge in moves.all() {
            let counts = action.allows(edge) & inside.has(edge.target.index());
            moves_left[edge.source.index()] += u32::from(counts);
        }
        let stuck = |left: &[u32]| BitSet::from_fn(left.len(), |state| left[state] == 0);
        let first = stuck(&moves_left);
        let loses_last = |source: usize| {
            moves_left[source] -= 1;
            moves_left[source] == 0
        };
        self.search(&first, action, loses_last, run)?;
        let mut set = inside;
        set.subtract(&stuck(&moves_left));
        Ok(set)
    }

    /// Goes backward from `starts`, and on from the source of each move that `passes`. It takes
    /// many states at a time, so that the misses of the cache overlap and no branch depends on them.
    fn search(
        &mut self,
        starts: &BitSet,
        action: Action,
        mut passes: impl FnMut(usize) -> bool,
        run: &Run,
    ) -> Result<()> {
        if self.entering.as_ref().is_none_or(|known| known.0 != action) {
            let (states, moves) = (self.arena.moves.states(), self.arena.moves.all());
            let by_target = |range: Range<usize>| {
                let allowed = moves[range].iter().filter(move |edge| action.allows(edge));
                allowed.map(|edge| (edge.target.index(), edge.source))
            };
            let sources = Groups::by_key_on(states, moves.len(), moves.len(), by_target, run)?;
            self.entering = Some((action, sources));
        }
        let (_, entering) = self.entering.as_ref().expect("it was just made");
        let (mut open, mut pace) =
            (Vec::from_iter(starts.ones().map(State::new)), run.budget.pace());
        let mut sources = Vec::new();
        while !open.is_empty() {
            let rest = open.len().saturating_sub(BATCH);
            entering.gather(open.drain(rest..).map(State::index), &mut sources);
            pace.step(8 + 4 * sources.len())?;
            let mut kept = 0;
            for at in 0..sources.len() {
                sources[kept] = sources[at];
                kept += usize::from(passes(sources[at].index()));
            }
            open.extend_from_slice(&sources[..kept]);
        }
        Ok(())
    }
}
