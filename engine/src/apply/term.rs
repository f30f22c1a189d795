//! Terms with shared subterms, as formulas and counterexample trees are, and their text.
//!
//! Written out, a term can be exponentially larger than it is here, and it can be as deep as its
//! model is large. So nothing here recurses, and shared subterms get names where that matters.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::model::Groups;

/// A term of at most this many nodes is written out, whatever it shares.
const SMALL: u64 = 100;

/// Nodes numbered from zero, each after its children. The last is the root and reaches them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term<Head> {
    heads: Vec<Head>,
    children: Groups<u32>,
}

/// A term in which equal nodes are one.
pub(super) struct Interned<Head> {
    pub term: Term<Head>,
    nodes: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<Head> Default for Interned<Head> {
    fn default() -> Self {
        Self { term: Term::default(), nodes: HashTable::new(), hasher: Default::default() }
    }
}

impl<Head: Hash + Eq> Interned<Head> {
    /// The number of this node, which is the next one if it is new.
    #[inline]
    pub fn number(&mut self, head: Head, children: &[u32]) -> u32 {
        let Self { term, nodes, hasher } = self;
        let hash = hasher.hash_one((&head, children));
        if let Some(&node) = nodes.find(hash, |&node| term.node(node) == (&head, children)) {
            return node;
        }
        let node = term.push(head, children.iter().copied());
        nodes.insert_unique(hash, node, |&node| hasher.hash_one(term.node(node)));
        node
    }

    /// The same for a node whose `operands` are a set.
    pub fn of_set(&mut self, head: Head, mut operands: Vec<u32>) -> u32 {
        operands.sort_unstable();
        operands.dedup();
        self.number(head, &operands)
    }
}

/// The text of a node around its children.
pub(super) trait Notation<Head> {
    /// What the names of shared subterms start with.
    fn variable(&self) -> &str;

    /// What precedes the definition of a named subterm. The root has number zero.
    fn define(&self, number: usize, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{number} = ", if number == 0 { "" } else { "\n" }, self.variable())
    }

    fn refer(&self, number: usize, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{number}", self.variable())
    }

    fn open(&self, head: &Head, children: usize, f: &mut fmt::Formatter) -> fmt::Result;
    fn separator(&self, head: &Head) -> &'static str;
    fn close(&self, head: &Head, children: usize) -> &'static str;
}

impl<Head> Default for Term<Head> {
    fn default() -> Self {
        Self { heads: Vec::new(), children: Groups::default() }
    }
}

impl<Head> Term<Head> {
    /// Adds a node and gives its number.
    pub fn push(&mut self, head: Head, children: impl IntoIterator<Item = u32>) -> u32 {
        self.heads.push(head);
        self.children.push(children);
        self.heads.len() as u32 - 1
    }

    pub fn node(&self, node: u32) -> (&Head, &[u32]) {
        (&self.heads[node as usize], &self.children[node as usize])
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (&Head, &[u32])> {
        self.heads.iter().zip(self.children.iter())
    }

    /// The term whose root is `root`.
    pub fn subterm(&self, root: u32) -> Self
    where
        Head: Copy,
    {
        let mut numbers = vec![None; root as usize + 1];
        numbers[root as usize] = Some(0);
        for node in (0..numbers.len()).rev() {
            if numbers[node].is_some() {
                self.children[node].iter().for_each(|&child| numbers[child as usize] = Some(0));
            }
        }
        let mut subterm = Self::default();
        for (node, (&head, children)) in self.nodes().enumerate().take(numbers.len()) {
            if numbers[node].is_some() {
                let children = children.iter().filter_map(|&child| numbers[child as usize]);
                numbers[node] = Some(subterm.push(head, children));
            }
        }
        subterm
    }

    /// The nodes on a longest path from the root.
    pub fn depth(&self) -> u64 {
        self.fold(u64::max).pop().unwrap_or(0)
    }

    /// For each node, one more than its children's values taken together by `join`.
    fn fold(&self, join: impl Fn(u64, u64) -> u64) -> Vec<u64> {
        let mut values: Vec<u64> = Vec::with_capacity(self.heads.len());
        for children in self.children.iter() {
            let below = children.iter().map(|&child| values[child as usize]).fold(0, &join);
            values.push(below.saturating_add(1));
        }
        values
    }

    /// The nodes that get an equation, descending: the root and, if writing it out would more than
    /// double the text, each inner node that occurs twice.
    fn named(&self) -> Vec<u32> {
        let root = self.heads.len() - 1;
        let written_out = self.fold(u64::saturating_add)[root];
        let mut named = vec![root as u32];
        if written_out > SMALL.max(2 * (self.children.items().len() as u64 + 1)) {
            let mut uses = vec![0u32; root];
            self.children.items().iter().for_each(|&child| uses[child as usize] += 1);
            let shared = |&node: &usize| uses[node] > 1 && !self.children[node].is_empty();
            named.extend((0..root).rev().filter(shared).map(|node| node as u32));
        }
        named
    }

    /// Writes the term on one line, or as equations, one a line, with the root's first.
    pub fn write(&self, notation: &impl Notation<Head>, f: &mut fmt::Formatter) -> fmt::Result {
        let named = self.named();
        let mut path = Vec::new();
        for (number, &top) in named.iter().enumerate() {
            if named.len() > 1 {
                notation.define(number, f)?;
            }
            path.push((top, 0));
            while let Some((node, written)) = path.pop() {
                let (head, children) = self.node(node);
                if written == 0 {
                    notation.open(head, children.len(), f)?;
                }
                let Some(&child) = children.get(written) else {
                    f.write_str(notation.close(head, children.len()))?;
                    continue;
                };
                if written > 0 {
                    f.write_str(notation.separator(head))?;
                }
                path.push((node, written + 1));
                match named.binary_search_by(|other| child.cmp(other)) {
                    Ok(number) => notation.refer(number, f)?,
                    Err(_) => path.push((child, 0)),
                }
            }
        }
        Ok(())
    }
}

/// Writes `name` as it is if it `is_plain`, and else in double quotes with backslash escapes.
pub(super) fn write_name(name: &str, is_plain: bool, f: &mut fmt::Formatter) -> fmt::Result {
    if is_plain { f.write_str(name) } else { write!(f, "{name:?}") }
}
