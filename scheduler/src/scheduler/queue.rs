//! One job's window of units, and the order in which they are handed out.

use std::collections::{BTreeMap, BTreeSet};

use plymill_job_api::{Offer, PartId, UnitId, WorkerId};

use super::LeaseId;

const SMALLEST_BUNDLE_LIMIT: usize = 8;
/// A lease costs a round trip and a commit, which is as much as a few dozen mates in 1.
const LARGEST_BUNDLE: usize = 1024;
/// A unit's first loss takes it out of bundles, and this one gives it a whole worker.
const LOSSES_UNTIL_ALONE: u8 = 2;
pub(crate) const MOST_LOSSES_ALONE: u8 = 3;

/// Who should run a unit next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Placement {
    /// The worker whose table has worked on the unit.
    pub preferred: Option<WorkerId>,
    /// These get it only if no other worker could.
    pub avoid: [Option<WorkerId>; 2],
}

/// Units wait together if the same workers may take them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Lane {
    /// Its units may kill or hang their worker, which therefore runs nothing else.
    pub alone: bool,
    pub placement: Placement,
}

#[derive(Clone, Copy, Debug, Default)]
struct Unit {
    offer: Offer,
    placement: Placement,
    /// Workers that died or hung with it since it was last answered.
    losses: u8,
    /// A failure in a bundle may be another unit's.
    has_failed: bool,
    lease: Option<LeaseId>,
}

impl Unit {
    /// Where it waits, unless it is leased.
    fn place(&self, id: UnitId) -> Option<(Lane, Ticket)> {
        let lane = Lane { alone: self.losses >= LOSSES_UNTIL_ALONE, placement: self.placement };
        self.lease.is_none().then_some((lane, Ticket { item: id.item, rank: self.offer.rank, part: id.part }))
    }

    fn may_share_a_lease(&self) -> bool {
        self.offer.easy && self.losses == 0 && !self.has_failed
    }
}

/// A waiting unit, sorted by when it should run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    item: u64,
    rank: u64,
    part: PartId,
}

impl Ticket {
    fn unit(&self) -> UnitId {
        UnitId { item: self.item, part: self.part }
    }
}

#[derive(Debug)]
pub(super) struct Queue {
    units: BTreeMap<UnitId, Unit>,
    /// The waiting units. No lane is empty.
    lanes: BTreeMap<Lane, BTreeSet<Ticket>>,
    waiting: usize,
    bundle_limit: usize,
}

impl Queue {
    pub(super) fn new() -> Self {
        Self {
            units: BTreeMap::new(),
            lanes: BTreeMap::new(),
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

    pub(super) fn is_waiting(&self, id: UnitId) -> bool {
        self.units.get(&id).is_some_and(|unit| unit.lease.is_none())
    }

    /// Makes `offers` the item's only units. Returns the leased units that this drops.
    pub(super) fn replace_item(&mut self, item: u64, offers: &[Offer]) -> Vec<(LeaseId, UnitId)> {
        // Sorted, each with whether it is still on offer.
        let mut old = Vec::from_iter(self.units.range(UnitId::all_of(item)).map(|(id, _)| (*id, false)));
        for &offer in offers {
            let id = UnitId { item, part: offer.part };
            match old.binary_search_by_key(&id, |&(id, _)| id) {
                Ok(at) => {
                    old[at].1 = true;
                    self.change(id, |unit| unit.offer = offer);
                }
                Err(_) => self.insert(id, Unit { offer, ..Unit::default() }),
            }
        }
        let dropped = old.into_iter().filter(|&(_, is_offered)| !is_offered);
        dropped.filter_map(|(id, _)| Some((self.remove(id)?.lease?, id))).collect()
    }

    pub(super) fn withdraw(&mut self, id: UnitId) {
        if self.is_waiting(id) {
            self.remove(id);
        }
    }

    pub(super) fn leases(&self) -> BTreeSet<LeaseId> {
        self.units.values().filter_map(|unit| unit.lease).collect()
    }

    /// For a unit whose lease has ended.
    pub(super) fn release(&mut self, id: UnitId) {
        self.change(id, |unit| {
            unit.lease = None;
            unit.placement.preferred = None;
        });
    }

    /// For a unit that a worker has answered or failed, and so has not killed.
    pub(super) fn place(&mut self, id: UnitId, placement: Placement, has_failed: bool) {
        self.change(id, |unit| *unit = Unit { placement, has_failed, losses: 0, ..*unit });
    }

    /// Notes that a worker died or hung with the unit. Returns whether the unit is now known to be the cause.
    pub(super) fn note_loss(&mut self, id: UnitId) -> bool {
        self.change(id, |unit| unit.losses = unit.losses.saturating_add(1));
        self.units.get(&id).is_some_and(|unit| unit.losses >= LOSSES_UNTIL_ALONE + MOST_LOSSES_ALONE)
    }

    pub(super) fn prefer(&mut self, item: u64, worker: WorkerId) {
        let is_unplaced =
            |unit: &Unit| unit.lease.is_none() && unit.placement == Placement::default() && !unit.offer.easy;
        let unplaced = self.units.range(UnitId::all_of(item)).filter(|(_, unit)| is_unplaced(unit));
        for id in unplaced.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.change(id, |unit| unit.placement.preferred = Some(worker));
        }
    }

    pub(super) fn forget_preference(&mut self, worker: WorkerId) {
        let lanes = self.lanes.iter().filter(|(lane, _)| lane.placement.preferred == Some(worker));
        for id in lanes.flat_map(|(_, tickets)| tickets).map(Ticket::unit).collect::<Vec<_>>() {
            self.change(id, |unit| unit.placement.preferred = None);
        }
    }

    /// Of the lanes that `suits`, the one whose first unit is most urgent.
    pub(super) fn best_lane(&self, suits: impl Fn(&Lane) -> bool) -> Option<Lane> {
        let lanes = self.lanes.iter().filter(|(lane, _)| suits(lane));
        lanes.min_by_key(|(_, tickets)| tickets.first()).map(|(lane, _)| *lane)
    }

    /// The lane of each waiting unit that must run alone.
    pub(super) fn lone_units(&self) -> impl Iterator<Item = Lane> + '_ {
        let lanes = self.lanes.iter().rev().take_while(|(lane, _)| lane.alone);
        lanes.flat_map(|(lane, tickets)| std::iter::repeat_n(*lane, tickets.len()))
    }

    /// Leases the lane's first unit and, if it is easy, the easy ones behind it.
    pub(super) fn lease(&mut self, lane: Lane, lease: LeaseId, cluster_threads: usize) -> Vec<UnitId> {
        // Leave enough for every thread to be busy and to have its next lease.
        let most = (self.waiting / (2 * cluster_threads)).clamp(1, self.bundle_limit);
        let units = self.lanes[&lane].iter().map(Ticket::unit);
        let easy = units.clone().take(most).take_while(|id| self.units[id].may_share_a_lease()).count();
        let bundle: Vec<UnitId> = units.take(easy.max(1)).collect();
        for &id in &bundle {
            self.change(id, |unit| unit.lease = Some(lease));
        }
        bundle
    }

    /// Sizes later bundles by how many units of this one a worker got through.
    pub(super) fn note_bundle(&mut self, answered: usize) {
        self.bundle_limit = (2 * answered).clamp(SMALLEST_BUNDLE_LIMIT, LARGEST_BUNDLE);
    }

    fn change(&mut self, id: UnitId, change: impl FnOnce(&mut Unit)) {
        if let Some(unit) = self.units.get_mut(&id) {
            let before = unit.place(id);
            change(unit);
            let after = unit.place(id);
            self.move_ticket(before, after);
        }
    }

    fn insert(&mut self, id: UnitId, unit: Unit) {
        let before = self.units.insert(id, unit).and_then(|old| old.place(id));
        self.move_ticket(before, unit.place(id));
    }

    fn remove(&mut self, id: UnitId) -> Option<Unit> {
        let unit = self.units.remove(&id)?;
        self.move_ticket(unit.place(id), None);
        Some(unit)
    }

    fn move_ticket(&mut self, from: Option<(Lane, Ticket)>, to: Option<(Lane, Ticket)>) {
        if from == to {
            return;
        }
        if let Some((lane, ticket)) = from {
            let tickets = self.lanes.entry(lane).or_default();
            tickets.remove(&ticket);
            if tickets.is_empty() {
                self.lanes.remove(&lane);
            }
            self.waiting -= 1;
        }
        if let Some((lane, ticket)) = to {
            self.lanes.entry(lane).or_default().insert(ticket);
            self.waiting += 1;
        }
    }

    /// Returns the leased units.
    pub(super) fn check_invariants(&self) -> impl Iterator<Item = (LeaseId, UnitId)> {
        let waiting = self.units.iter().filter_map(|(id, unit)| unit.place(*id));
        assert!(waiting.clone().all(|(lane, ticket)| self.lanes[&lane].contains(&ticket)));
        assert_eq!(self.waiting, waiting.count());
        assert_eq!(self.waiting, self.lanes.values().map(BTreeSet::len).sum::<usize>());
        self.units.iter().filter_map(|(id, unit)| Some((unit.lease?, *id)))
    }
}
