//! The image of a system under a map.

use itertools::Itertools;

use super::{Breach, Mapping};
use crate::bits::{BitSet, Bits};
use crate::model::{Edge, Graph, Groups, Kripke, Label, Names, State};

/// The image, the state there of each state, and the first proposition that the map does not keep.
/// The image lacks all such propositions.
///
/// With `has_loops`, a deadlock gets its loop wherever its image has other edges.
pub(crate) fn image(
    system: &Kripke,
    map: &Mapping,
    has_loops: bool,
) -> (Kripke, Vec<Option<State>>, Option<Breach>) {
    let (graph, (states, image_of)) = (system.graph(), map.numbered(system));
    let image = |state: State| image_of[state.index()];
    let mapped = |edge: &Edge| edge.try_mapped(image);
    let mut edges = graph.edges().all().iter().filter_map(mapped).collect_vec();
    let members =
        State::all(image_of.len()).filter_map(|state| Some((image(state)?.index(), state)));
    let members = Groups::by_key(states.len(), members);

    let mut labels = graph.alphabet().names().clone();
    let is_mixed =
        |all: &[State]| has_loops && !all.iter().map(|&q| system.is_deadlock(q)).all_equal();
    let mixed = members.iter().positions(is_mixed).map(State::new).collect_vec();
    if !mixed.is_empty() && labels.len() > 1 && labels.find(Kripke::DEADLOCK).is_none() {
        labels = labels.iter().chain([Kripke::DEADLOCK.into()]).collect();
    }
    let label = Label::new(labels.find(Kripke::DEADLOCK).unwrap_or(0));
    edges.extend(mixed.iter().map(|&state| Edge { source: state, label, target: state }));

    let (names, mut breach) = (system.propositions(), None);
    let mut kept = BitSet::full(names.len());
    for (&one, &other) in members.iter().flat_map(|all| all.iter().tuple_windows()) {
        for (state, rival) in [(one, other), (other, one)] {
            let lacks = |it: &&u32| system.holding(rival).binary_search(it).is_err();
            for &proposition in system.holding(state).iter().filter(lacks) {
                kept.unset(proposition as usize);
                let proposition = names.get(proposition as usize);
                breach = breach.or_else(|| {
                    let [state, rival] =
                        [state, rival].map(|it| graph.states().get(it.index()).into());
                    (proposition != Kripke::INIT).then(|| Breach::Merged {
                        proposition: proposition.into(),
                        state,
                        rival,
                    })
                });
            }
        }
    }
    let kept = kept.ones().collect_vec();
    let holds = members.iter().zip(0..).flat_map(|(all, new)| {
        let own =
            system.holding(all[0]).iter().filter_map(|&it| kept.binary_search(&(it as usize)).ok());
        own.map(move |proposition| (State(new), proposition as u32))
    });
    let (holds, names) = (holds.collect(), Names::from_iter(kept.iter().map(|&it| names.get(it))));
    let initial = system.initial().iter().filter_map(|&state| image(state)).collect();
    (Kripke::new(Graph::new(states, labels, edges), initial, names, holds), image_of, breach)
}
