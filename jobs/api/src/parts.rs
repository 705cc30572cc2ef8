//! Numbers an item's units, so that a planner can think of them by a type of its own.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::mem;

use crate::PartId;

/// The units that one item has on offer. A unit keeps its id while it stays on offer, and no id is used again.
pub struct Parts<T> {
    offered: BTreeMap<PartId, T>,
    next: u64,
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { offered: BTreeMap::new(), next: 0 }
    }
}

impl<T: Eq + Hash> Parts<T> {
    /// Makes these the only units, and gives their ids in the same order.
    pub fn offer(&mut self, units: impl IntoIterator<Item = T>) -> Vec<PartId> {
        let before: HashMap<T, PartId> =
            mem::take(&mut self.offered).into_iter().map(|(id, unit)| (unit, id)).collect();
        let number = |unit| {
            let id = before.get(&unit).copied().unwrap_or_else(|| {
                self.next += 1;
                PartId(self.next - 1)
            });
            self.offered.insert(id, unit);
            id
        };
        units.into_iter().map(number).collect()
    }

    /// Takes one unit off offer.
    pub fn withdraw(&mut self, id: PartId) {
        self.offered.remove(&id);
    }

    pub fn count(&self) -> usize {
        self.offered.len()
    }

    pub fn get(&self, id: PartId) -> Option<&T> {
        self.offered.get(&id)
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
        assert_eq!(parts.offer(["a"]), [PartId(3)]);
    }
}
