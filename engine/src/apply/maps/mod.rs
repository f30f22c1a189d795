//! Maps from the states of one system to those of another: their images, and what breaks them.

mod breach;
mod image;

pub use breach::Breach;
pub(crate) use breach::breach;
pub(crate) use image::image;

use itertools::Itertools;

use crate::bits::Bits;
use crate::error::{Error, Result};
use crate::model::{Interner, Kripke, Names, State};
use crate::relation::Preorder;
use crate::run::Run;

/// A map that gives each state of a model the name of its image. States that cannot be reached
/// need none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    images: Names,
    image_of: Vec<Option<u32>>,
}

/// Takes the image of each state, in order.
impl<S: AsRef<str>> FromIterator<Option<S>> for Mapping {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(names: I) -> Self {
        let mut images = Interner::default();
        let image_of = names.into_iter().map(|name| Some(images.intern(name?.as_ref()))).collect();
        Self { images: images.finish(), image_of }
    }
}

impl Mapping {
    /// The name of the image of `state`.
    pub fn get(&self, state: State) -> Option<std::borrow::Cow<'_, str>> {
        Some(self.images.get((*self.image_of.get(state.index())?)? as usize))
    }

    /// Fails unless it is a map of the states of `system`, and has all that can be reached.
    pub(crate) fn check(&self, system: &Kripke, run: &Run) -> Result<()> {
        let (states, own) = (system.graph().states(), self.image_of.len());
        if own != states.len() {
            return Err(Error::Map(format!(
                "it is for {own} states, but the model has {}",
                states.len()
            )));
        }
        let reached = system.graph().edges().reach(system.initial(), run)?;
        match reached.ones().find(|&q| self.image_of[q].is_none()) {
            Some(state) => {
                Err(Error::Map(format!("the state {:?} has no image", states.get(state))))
            }
            None => Ok(()),
        }
    }

    pub(super) fn classes(&self) -> Preorder {
        Preorder::from_keys(&self.image_of)
    }

    /// The images as the states of a new system, and the one of each state of `system`. Numbers
    /// ascend; other names go by their first use, after that of the initial state. So a format that
    /// only numbers states keeps the order.
    fn numbered(&self, system: &Kripke) -> (Names, Vec<Option<State>>) {
        let first = system.initial().first().and_then(|state| self.image_of[state.index()]);
        let numbers: Option<Vec<u64>> = self.images.iter().map(|name| name.parse().ok()).collect();
        let key = |&image: &u32| {
            numbers.as_ref().map_or(u64::from(Some(image) != first), |all| all[image as usize])
        };
        let order = (0..self.images.len() as u32).sorted_by_key(key).collect_vec();
        let mut place = vec![State(0); order.len()];
        order.iter().zip(0..).for_each(|(&image, new)| place[image as usize] = State(new));
        let names = order.iter().map(|&image| self.images.get(image as usize)).collect();
        (names, self.image_of.iter().map(|&image| Some(place[image? as usize])).collect())
    }

    /// The state of `other` for each state of `system`: by name, or else by [`Mapping::numbered`].
    pub(crate) fn onto(&self, system: &Kripke, other: &Names) -> Result<Vec<Option<State>>> {
        let (names, image_of) = self.numbered(system);
        let are_numbers = || other.iter().all(|name| name.parse::<u64>().is_ok());
        let found = names.iter().map(|name| other.find(&name).map(State::new).ok_or(name));
        match found.collect::<std::result::Result<Vec<_>, _>>() {
            Ok(found) => {
                Ok(image_of.into_iter().map(|image| Some(found[image?.index()])).collect())
            }
            Err(_) if other.len() == names.len() && are_numbers() => Ok(image_of),
            Err(name) => Err(Error::Map(format!("the second model has no state {name:?}"))),
        }
    }
}
