//! Vectors whose items refer to each other in four bytes.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// An `Option` of it is no larger.
pub(super) struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    fn at(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// Items that were added together, at most 65,535.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(2))]
pub(super) struct Run {
    first: u32,
    count: u16,
}

impl Run {
    pub(super) fn len(self) -> usize {
        self.count.into()
    }

    pub(super) fn ids<T>(self) -> impl Iterator<Item = Id<T>> + use<T> {
        (self.first as usize..self.first as usize + self.len()).map(Id::at)
    }
}

pub(super) struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Arena<T> {
    pub(super) fn add(&mut self, item: T) -> Id<T> {
        self.0.push(item);
        Id::at(self.0.len() - 1)
    }

    pub(super) fn add_run(&mut self, items: impl IntoIterator<Item = T>) -> Run {
        let first = self.0.len();
        self.0.extend(items);
        Run { first: first as u32, count: (self.0.len() - first) as u16 }
    }

    pub(super) fn run(&self, run: Run) -> &[T] {
        &self.0[run.first as usize..][..run.len()]
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The system supplies the pages of the spare capacity only when they are used.
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.0.iter().enumerate().map(|(index, item)| (Id::at(index), item))
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id<T>> + use<T> {
        (0..self.0.len()).map(Id::at)
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}
