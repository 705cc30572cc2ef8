//! Numbers an item's units, so that a planner can think of them by a type of its own.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem;

use crate::PartId;

/// The units that one item has on offer. A unit keeps its id while it stays on offer, and no id is used again.
pub struct Parts<T> {
    /// Sorted, with `None` for those that are withdrawn. Most items have one unit, for which a map is too large.
    offered: Vec<(PartId, Option<T>)>,
    count: usize,
    next: u64,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { offered: Vec::new(), count: 0, next: 0 }
    }
}

impl<T: Eq + Hash> Parts<T> {
    /// Makes these the only units, and gives their ids in the same order.
    pub fn offer(&mut self, units: impl IntoIterator<Item = T>) -> Vec<PartId> {
        let before: HashMap<T, PartId> =
            mem::take(&mut self.offered).into_iter().filter_map(|(id, unit)| Some((unit?, id))).collect();
        let number = |unit| {
            let id = before.get(&unit).copied().unwrap_or_else(|| {
                self.next += 1;
                PartId(self.next - 1)
            });
            (id, Some(unit))
        };
        self.offered = units.into_iter().map(number).collect();
        let ids = self.offered.iter().map(|&(id, _)| id).collect();
        self.offered.sort_unstable_by_key(|&(id, _)| id);
        self.offered.dedup_by_key(|&mut (id, _)| id);
        self.count = self.offered.len();
        ids
    }

    /// Takes one unit off offer.
    pub fn withdraw(&mut self, id: PartId) {
        let withdrawn = self.place_of(id).and_then(|at| self.offered[at].1.take());
        self.count -= usize::from(withdrawn.is_some());
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&self, id: PartId) -> Option<&T> {
        self.offered[self.place_of(id)?].1.as_ref()
    }

    fn place_of(&self, id: PartId) -> Option<usize> {
        self.offered.binary_search_by_key(&id, |&(id, _)| id).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_keeps_its_id_only_while_it_is_offered() {
        let mut parts = Parts::default();
        assert_eq!(parts.offer(["a", "b"]), [0, 1].map(PartId));
        assert_eq!(parts.offer(["c", "b"]), [2, 1].map(PartId));
        assert_eq!([0, 1, 2].map(|id| parts.get(PartId(id))), [None, Some(&"b"), Some(&"c")]);
        assert_eq!(parts.offer(["a", "b"]), [3, 1].map(PartId));
        [1, 1, 2].into_iter().for_each(|id| parts.withdraw(PartId(id)));
        assert_eq!((parts.count(), parts.get(PartId(1)), parts.get(PartId(3))), (1, None, Some(&"a")));
        assert_eq!(parts.offer(["b"]), [PartId(4)]);
    }
}
