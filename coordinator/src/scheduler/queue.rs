//! One job's window of units, and the order in which they are handed out.

use std::collections::{BTreeMap, BTreeSet};

use super::Offer;
use crate::ids::{LeaseId, UnitId, WorkerId};

const SMALLEST_BUNDLE_LIMIT: usize = 8;
const LARGEST_BUNDLE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// `home` is the worker whose table has worked on the unit.
    Waiting {
        home: Option<WorkerId>,
    },
    Leased(LeaseId),
}

#[derive(Clone, Copy, Debug)]
struct Unit {
    offer: Offer,
    place: Place,
}

/// A waiting unit, sorted by when it should run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    item: u64,
    rank: u64,
    part: u64,
}

#[derive(Debug)]
pub(super) struct Queue {
    units: BTreeMap<UnitId, Unit>,
    /// The waiting units, by home. No set is empty.
    lines: BTreeMap<Option<WorkerId>, BTreeSet<Ticket>>,
    waiting: usize,
    bundle_limit: usize,
}

impl Queue {
    pub(super) fn new() -> Self {
        Self {
            units: BTreeMap::new(),
            lines: BTreeMap::new(),
            waiting: 0,
            bundle_limit: SMALLEST_BUNDLE_LIMIT,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.units.len()
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting
    }

    pub(super) fn place(&self, id: UnitId) -> Option<Place> {
        self.units.get(&id).map(|unit| unit.place)
    }

    /// Makes `offers` the item's only units. Returns the leased units that this drops.
    pub(super) fn replace_item(&mut self, item: u64, offers: &[Offer]) -> Vec<(LeaseId, UnitId)> {
        let range = UnitId { item, part: 0 }..=UnitId { item, part: u64::MAX };
        let mut old: BTreeMap<UnitId, Unit> =
            self.units.range(range).map(|(id, unit)| (*id, *unit)).collect();
        for &offer in offers {
            let id = UnitId { item, part: offer.part };
            match old.remove(&id) {
                Some(unit) if unit.offer == offer => {}
                Some(unit) => self.set(id, Some(Unit { offer, ..unit })),
                None => self.set(id, Some(Unit { offer, place: Place::Waiting { home: None } })),
            }
        }
        let mut dropped = Vec::new();
        for (id, unit) in old {
            self.set(id, None);
            if let Place::Leased(lease) = unit.place {
                dropped.push((lease, id));
            }
        }
        dropped
    }

    pub(super) fn move_to(&mut self, id: UnitId, place: Place) {
        if let Some(&unit) = self.units.get(&id) {
            self.set(id, Some(Unit { place, ..unit }));
        }
    }

    /// The workers that waiting units call home.
    pub(super) fn homes(&self) -> impl Iterator<Item = WorkerId> + '_ {
        self.lines.keys().flatten().copied()
    }

    pub(super) fn forget_home(&mut self, worker: WorkerId) {
        for Ticket { item, part, .. } in self.lines.get(&Some(worker)).cloned().unwrap_or_default() {
            self.move_to(UnitId { item, part }, Place::Waiting { home: None });
        }
    }

    /// The first unit among those of this home and those with none.
    pub(super) fn first(&self, home: WorkerId) -> Option<UnitId> {
        let heads = [Some(home), None].into_iter().filter_map(|home| self.lines.get(&home)?.first());
        heads.min().map(|&Ticket { item, part, .. }| UnitId { item, part })
    }

    /// Leases the first unit and, if it is easy, the easy ones behind it.
    pub(super) fn lease(&mut self, home: WorkerId, lease: LeaseId, cluster_threads: usize) -> Vec<UnitId> {
        // Leave enough for every thread to be busy and to have its next lease.
        let most = (self.waiting / (2 * cluster_threads)).clamp(1, self.bundle_limit);
        let mut bundle = Vec::new();
        while let Some(id) = self.first(home) {
            let easy = self.units[&id].offer.easy;
            if easy || bundle.is_empty() {
                self.move_to(id, Place::Leased(lease));
                bundle.push(id);
            }
            if !easy || bundle.len() == most {
                break;
            }
        }
        bundle
    }

    /// Sizes later bundles by how many units of this one a worker got through.
    pub(super) fn note_bundle(&mut self, answered: usize) {
        self.bundle_limit = (2 * answered).clamp(SMALLEST_BUNDLE_LIMIT, LARGEST_BUNDLE);
    }

    fn set(&mut self, id: UnitId, unit: Option<Unit>) {
        let ticket = |offer: Offer| Ticket { item: id.item, rank: offer.rank, part: id.part };
        let old = match unit {
            Some(unit) => self.units.insert(id, unit),
            None => self.units.remove(&id),
        };
        if let Some(Unit { offer, place: Place::Waiting { home } }) = old {
            let line = self.lines.entry(home).or_default();
            line.remove(&ticket(offer));
            if line.is_empty() {
                self.lines.remove(&home);
            }
            self.waiting -= 1;
        }
        if let Some(Unit { offer, place: Place::Waiting { home } }) = unit {
            self.lines.entry(home).or_default().insert(ticket(offer));
            self.waiting += 1;
        }
    }

    #[cfg(test)]
    pub(super) fn check_invariants(&self) {
        let mut waiting = 0;
        for (id, unit) in &self.units {
            if let Place::Waiting { home } = unit.place {
                assert!(self.lines[&home].contains(&Ticket {
                    item: id.item,
                    rank: unit.offer.rank,
                    part: id.part
                }));
                waiting += 1;
            }
        }
        assert_eq!(self.waiting, waiting);
        assert_eq!(self.lines.values().map(BTreeSet::len).sum::<usize>(), waiting);
    }
}
