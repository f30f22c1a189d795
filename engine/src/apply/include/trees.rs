//! The bottom-up search for a tree that only the smaller automaton accepts.
//!
//! Subsumption uses upward simulation with equal siblings, under which a child can be exchanged
//! for a larger one whatever the other children are.

use super::antichain::{Antichain, PairId, SetId};
use super::{Automaton, Outcome};
use crate::apply::StateMap;
use crate::apply::nta::{Nta, with_symbol};
use crate::apply::reduce::{ReduceOptions, Shrink};
use crate::apply::roots::{Roots, Side};
use crate::apply::term::Interned;
use crate::error::Result;
use crate::model::{Groups, Label, Rule, State};
use crate::relation::Preorder;
use crate::simulate::{Downward, Engine};

impl Automaton for Nta {
    fn size(&self) -> usize {
        self.size()
    }

    fn reduced(self, engine: &mut Engine) -> Result<Self> {
        Ok(self.shrunk(ReduceOptions::default(), engine)?.0)
    }

    /// A final state that one of the larger automaton simulates downward has no counterexample.
    fn simulated(pair: &[Self; 2], engine: &mut Engine) -> Result<([Self; 2], Preorder)> {
        let [a, b] = pair.clone().map(|nta| nta.trimmed(&engine.run.budget));
        let (mut a, b) = (a?.0, b?.0);
        let down = Downward::Simulation.on_rules(&a.union(&b).rules, engine)?;
        let roots = Roots::new([&a.finals, &b.finals], a.states());
        a.finals = roots.unmatched(Side::A, &down, &engine.run.budget)?;
        drop(down);
        let identity = Preorder::identity(b.states());
        let up = if a.finals.is_empty() { identity } else { b.upward(&identity, engine)? };
        Ok(([a.trimmed(&engine.run.budget)?.0, b.mapped(&StateMap::merging(&up))], up))
    }

    fn search(
        [a, b]: &[Self; 2],
        order: Option<&Preorder>,
        allowance: usize,
        engine: &mut Engine,
    ) -> Result<Outcome> {
        let run = &mut engine.run;
        let automata = [a, b].map(|nta| (nta.states(), nta.final_set()));
        let mut search = Search {
            antichain: Antichain::new(automata, order, allowance, run)?,
            subsets: Subsets::new(b),
            expanded: vec![Vec::new(); a.states()],
            choice: Vec::new(),
            children: Vec::new(),
        };
        for leaf in a.rules.iter().filter(|rule| rule.children.is_empty()) {
            search.apply(leaf)?;
        }
        let uses = a.uses();
        // For each rule, the positions whose state has no expanded pair yet.
        let mut missing = Vec::from_iter(a.rules.iter().map(|rule| rule.children.len() as u32));
        while let Some(pair) = search.antichain.next()? {
            let state = search.antichain.pair(pair).state.index();
            let is_first = search.expanded[state].is_empty();
            search.expanded[state].retain(|&old| !search.antichain.pair(old).subsumed);
            search.expanded[state].push(pair);
            for &(rule, position) in &uses[state] {
                search.antichain.steps += 1;
                missing[rule as usize] -= u32::from(is_first);
                if missing[rule as usize] == 0 {
                    search.combine(a.rules.get(rule as usize), position as usize, pair)?;
                }
            }
        }
        Ok(search.antichain.finish(run))
    }
}

struct Search<'a> {
    antichain: Antichain<'a>,
    subsets: Subsets<'a>,
    /// The expanded pairs of each state.
    expanded: Vec<Vec<PairId>>,
    /// For each child of the current rule, which of its state's expanded pairs is taken.
    choice: Vec<usize>,
    /// Those pairs.
    children: Vec<PairId>,
}

impl Search<'_> {
    /// Applies `rule` with `pair` at `position` and every choice of expanded pairs elsewhere.
    fn combine(&mut self, rule: Rule, position: usize, pair: PairId) -> Result<()> {
        self.choice.clear();
        self.choice.resize(rule.children.len(), 0);
        while !self.antichain.is_over() {
            self.children.clear();
            let chosen = rule.children.iter().zip(&self.choice);
            self.children.extend(chosen.map(|(child, &at)| self.expanded[child.index()][at]));
            self.children[position] = pair;
            self.antichain.steps += 4;
            self.antichain.check()?;
            if !self.children.iter().any(|&child| self.antichain.pair(child).subsumed) {
                self.apply(rule)?;
            }
            // Count on, like an odometer.
            let has_more = |&at: &usize| {
                at != position
                    && self.choice[at] + 1 < self.expanded[rule.children[at].index()].len()
            };
            let Some(wheel) = (0..self.choice.len()).find(has_more) else { break };
            self.choice[..wheel].fill(0);
            self.choice[wheel] += 1;
        }
        Ok(())
    }

    /// Offers the pair of `rule` over the current children.
    fn apply(&mut self, rule: Rule) -> Result<()> {
        let set = self.subsets.post(rule.symbol, &self.children, &mut self.antichain)?;
        self.antichain.offer(rule.parent, set, rule.symbol, &self.children)
    }
}

/// The part of the larger automaton's subset construction that has been needed so far.
struct Subsets<'a> {
    /// The rules by first child, in order; the leaves come after the last state.
    rules: Groups<Rule<'a>>,
    /// The symbols and sets that have been combined, as nodes whose children are sets.
    arguments: Interned<Label>,
    /// Where each of those leads.
    results: Vec<SetId>,
    sets: Vec<u32>,
}

impl<'a> Subsets<'a> {
    fn new(nta: &'a Nta) -> Self {
        let first = |rule: &Rule| rule.children.first().map_or(nta.states(), |child| child.index());
        let mut rules: Vec<Rule> = nta.rules.iter().collect();
        rules.sort_by_key(first);
        Self {
            rules: Groups::from_sorted(nta.states() + 1, rules, first),
            arguments: Interned::default(),
            results: Vec::new(),
            sets: Vec::new(),
        }
    }

    /// The states that `symbol` leads to from the sets of `children`.
    fn post(
        &mut self,
        symbol: Label,
        children: &[PairId],
        antichain: &mut Antichain,
    ) -> Result<SetId> {
        let Self { rules, arguments, results, sets } = self;
        sets.clear();
        sets.extend(children.iter().map(|&child| antichain.pair(child).set.0));
        if let Some(&set) = results.get(arguments.number(symbol, sets) as usize) {
            return Ok(set);
        }

        let leaves = [State::new(rules.len() - 1)];
        let set = antichain.make_set(|members, draft| {
            let mut steps = 0;
            let has =
                |(&set, child): (&u32, &State)| members[set as usize].binary_search(child).is_ok();
            for first in sets.first().map_or(&leaves[..], |&set| &members[set as usize]) {
                let rules = with_symbol(&rules[first.index()], symbol);
                let fitting = rules.iter().filter(|r| sets.iter().zip(r.children).skip(1).all(has));
                fitting.for_each(|rule| draft.insert(rule.parent));
                steps += 4 + 2 * rules.len();
            }
            steps
        })?;
        let bytes = size_of::<[(u32, SetId); 3]>() + size_of_val(&sets[..]);
        antichain.lease.grow_table(bytes, (results.len() + 1) * sets.len())?;
        results.push(set);
        Ok(set)
    }
}
