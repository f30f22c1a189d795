//! The locations and integer values of a network as one graph, made on demand. Only clocks are left.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use simrel::solver::{Budget, Lease};

use super::network::{Effect, Network, Transition};
use super::zone::{Constraint, Update, Zone};
use crate::error::Result;

/// The name of each label: the events of a step, sorted and joined by `|`.
pub(super) type Labels = IndexSet<String>;

/// A location for each process and a value for each integer.
pub(super) struct Configuration {
    pub invariant: Vec<Constraint>,
    /// Whether no location is urgent or committed.
    pub can_wait: bool,
    /// Its locations and values, as the user knows them.
    pub name: String,
    steps: Option<Rc<[Step]>>,
}

/// An edge of one process, or one of each of several.
pub(super) struct Step {
    pub label: u32,
    /// It also says that the invariant of the target will hold.
    pub guard: Vec<Constraint>,
    pub updates: Vec<Update>,
    pub target: usize,
    /// The locations that it leaves and enters, by which the steps of two networks look alike.
    pub route: String,
}

pub(super) struct Control<'a> {
    pub network: &'a Network,
    /// The network's clocks follow this one.
    clocks_before: usize,
    keys: IndexSet<(Vec<usize>, Vec<i64>)>,
    pub all: Vec<Configuration>,
    pub initial: Vec<usize>,
    lease: Lease,
}

impl<'a> Control<'a> {
    pub fn new(network: &'a Network, clocks_before: usize, budget: &Budget) -> Result<Self> {
        let (keys, all, initial) = Default::default();
        let mut control =
            Self { network, clocks_before, keys, all, initial, lease: budget.lease(0)? };
        let choices = network
            .processes
            .iter()
            .map(|it| it.locations.iter().positions(|it| it.is_initial).collect_vec());
        let zero = Zone::zero(1 + clocks_before + network.clocks);
        for locations in choices.multi_cartesian_product() {
            let found = control.configuration(locations, network.initial_values())?;
            let is_allowed =
                |&it: &usize| control.all[it].invariant.iter().all(|&bound| zero.implies(bound));
            control.initial.extend(found.filter(is_allowed));
        }
        Ok(control)
    }

    pub fn locations(&self, configuration: usize) -> &[usize] {
        &self.keys[configuration].0
    }

    /// `None` if the integers break an invariant.
    fn configuration(&mut self, locations: Vec<usize>, values: Vec<i64>) -> Result<Option<usize>> {
        let (network, key) = (self.network, (locations, values));
        if let Some(known) = self.keys.get_index_of(&key) {
            return Ok(Some(known));
        }
        self.lease.budget().check()?;
        let own =
            || network.processes.iter().zip(&key.0).map(|(process, &at)| &process.locations[at]);
        let mut effect = Effect::new(key.1.clone(), self.clocks_before);
        for location in own() {
            if !network.test(&location.invariant, location.line, &mut effect)? {
                return Ok(None);
            }
        }
        let name = own().map(|it| it.name.clone()).chain(network.spelled(&key.1)).join(",");
        self.lease.grow(
            (400 + 16 * (key.0.len() + key.1.len()) + name.len() + 48 * effect.constraints.len())
                as u64,
        )?;
        let can_wait = own().all(|it| !it.is_urgent && !it.is_committed);
        self.all.push(Configuration { invariant: effect.constraints, can_wait, name, steps: None });
        Ok(Some(self.keys.insert_full(key).0))
    }

    /// By label.
    pub fn steps(&mut self, source: usize, labels: &mut Labels) -> Result<Rc<[Step]>> {
        if let Some(steps) = &self.all[source].steps {
            return Ok(Rc::clone(steps));
        }
        let (network, (locations, values)) = (self.network, self.keys[source].clone());
        let location = |process: usize| &network.processes[process].locations[locations[process]];
        // The edges of each process that the integers allow, with their guards on clocks.
        let mut enabled = vec![Vec::new(); locations.len()];
        let mut effect = Effect::new(values.clone(), self.clocks_before);
        for (process, enabled) in enabled.iter_mut().enumerate() {
            for edge in &location(process).edges {
                effect.constraints.clear();
                if network.test(&edge.guard, edge.line, &mut effect)? {
                    enabled.push((process, edge, effect.constraints.clone()));
                }
            }
        }
        let alone = enabled
            .iter()
            .flatten()
            .filter(|it| !network.synchronous.contains(&(it.0, it.1.event)));
        let together = network.syncs.iter().filter_map(|sync| {
            let mut choices = Vec::new();
            for member in sync {
                let own = enabled[member.process]
                    .iter()
                    .filter(|it| it.1.event == member.event)
                    .collect_vec();
                match own.is_empty() {
                    true if member.is_weak => {}
                    true => return None,
                    false => choices.push(own),
                }
            }
            (!choices.is_empty()).then(|| choices.into_iter().multi_cartesian_product())
        });
        let (is_committed, mut steps) =
            ((0..locations.len()).any(|it| location(it).is_committed), Vec::new());
        for edges in alone.map(|edge| vec![edge]).chain(together.flatten()) {
            self.lease.budget().check()?;
            if !is_committed || edges.iter().any(|edge| location(edge.0).is_committed) {
                steps.extend(self.step((&locations, &values), &edges, labels)?);
            }
        }
        steps.sort_by_key(|step| step.label);
        Ok(Rc::clone(self.all[source].steps.insert(steps.into())))
    }

    /// `None` if the integers do not allow it.
    fn step(
        &mut self,
        (locations, values): (&[usize], &[i64]),
        edges: &[&(usize, &Transition, Vec<Constraint>)],
        labels: &mut Labels,
    ) -> Result<Option<Step>> {
        let (network, mut next, mut route) = (self.network, locations.to_vec(), String::new());
        let mut effect = Effect::new(values.to_vec(), self.clocks_before);
        for &&(process, edge, _) in edges {
            if !network.run(&edge.statements, edge.line, &mut effect)? {
                return Ok(None);
            }
            let name = |location: usize| &*network.processes[process].locations[location].name;
            route.extend([name(next[process]), ">", name(edge.target), " "]);
            next[process] = edge.target;
        }
        let Effect { values, updates, .. } = effect;
        let Some(target) = self.configuration(next, values)? else { return Ok(None) };
        let after = self.all[target].invariant.iter().map(|it| it.before(&[&updates]));
        let guard = edges.iter().flat_map(|edge| edge.2.iter().copied()).chain(after).collect_vec();
        let events =
            edges.iter().map(|edge| &network.events[edge.1.event]).sorted().dedup().join("|");
        self.lease
            .grow((300 + 48 * (guard.len() + updates.len()) + route.len() + events.len()) as u64)?;
        Ok(Some(Step { label: labels.insert_full(events).0 as u32, guard, updates, target, route }))
    }
}
