//! Keeps finished tables within their memory, and chooses the one that is built next.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::construction::Construction;
use super::ending::Ending;
use super::material::Material;
use super::retrograde::Analysis;

pub(super) struct Shelf {
    /// By the number of their material.
    slots: Box<[RwLock<Option<Finished>>]>,
    room: usize,
    /// Of the finished tables and the one under construction.
    bytes: AtomicUsize,
    /// Counts the tables that were begun, as a clock for their use.
    era: AtomicU64,
    work: Mutex<Work>,
}

struct Finished {
    ending: Arc<Ending>,
    /// In this ending or a lesser one.
    longest: u8,
    last_used: AtomicU64,
}

/// One table is built at a time, by every thread that waits for any.
#[derive(Default)]
struct Work {
    /// The ending whose lesser ones are kept and built. Two that do not fit together would drive each other out.
    goal: Option<Material>,
    construction: Option<Arc<Construction>>,
}

impl Shelf {
    pub(super) fn new(room: usize) -> Self {
        let slots = super::ending::blank(Material::COUNT);
        Self { slots, room, bytes: 0.into(), era: 0.into(), work: Mutex::default() }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub(super) fn can_hold(&self, material: &Material) -> bool {
        let tables: usize = material.with_lesser().iter().map(Ending::bytes_for).sum();
        let building = material.with_lesser().iter().map(Analysis::bytes_for).max();
        tables + building.unwrap_or(0) <= self.room
    }

    /// `None` if the table is not there.
    pub(super) fn read<T>(&self, material: &Material, read: impl FnOnce(&Ending) -> T) -> Option<T> {
        let slot = self.slot(material);
        let finished = slot.as_ref()?;
        finished.last_used.store(self.era.load(Relaxed), Relaxed);
        Some(read(&finished.ending))
    }

    /// Does a piece of the work towards a table that the shelf can hold, and gives its count of placements.
    /// `None` once the table is there.
    pub(super) fn advance(&self, material: &Material) -> Option<usize> {
        let construction = self.construction_for(material)?;
        let placements = construction.advance();
        if placements.is_none() {
            self.finish(&construction);
        }
        Some(placements.unwrap_or(0))
    }

    fn construction_for(&self, material: &Material) -> Option<Arc<Construction>> {
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        if self.slot(material).is_some() {
            return None;
        }
        if work.construction.is_none() {
            // The nearer goal goes first, so a small ending does not wait for a large one.
            let goals = work
                .goal
                .take()
                .filter(|goal| self.slot(goal).is_none())
                .into_iter()
                .chain([material.clone()]);
            let goal = goals
                .min_by_key(|goal| self.missing(goal).map(|part| Ending::bytes_for(&part)).sum::<usize>())?;
            work.construction = self.missing(&goal).next().map(|next| Arc::new(self.begin(next, &goal)));
            work.goal = Some(goal);
        }
        work.construction.clone()
    }

    fn missing(&self, goal: &Material) -> impl Iterator<Item = Material> {
        goal.with_lesser().into_iter().filter(|material| self.slot(material).is_none())
    }

    fn begin(&self, material: Material, goal: &Material) -> Construction {
        self.era.fetch_add(1, Relaxed);
        self.make_room(Ending::bytes_for(&material) + Analysis::bytes_for(&material), goal);
        let mut lesser = vec![None; Material::COUNT];
        let mut longest = 0;
        for other in material.with_lesser() {
            if let Some(finished) = &*self.slot(&other) {
                lesser[other.number()] = Some(finished.ending.clone());
                longest = longest.max(finished.longest);
            }
        }
        Construction::new(Analysis::new(material, lesser), longest)
    }

    /// Drops the tables that have gone unused longest, of those that the goal does not need.
    fn make_room(&self, bytes: usize, goal: &Material) {
        let needed = goal.with_lesser();
        let use_of = |slot: &RwLock<Option<Finished>>| {
            let slot = slot.read().unwrap_or_else(PoisonError::into_inner);
            slot.as_ref().map(|table| (table.last_used.load(Relaxed), table.ending.layout.material().clone()))
        };
        let mut spare: Vec<_> =
            self.slots.iter().filter_map(use_of).filter(|(_, its)| !needed.contains(its)).collect();
        spare.sort_by_key(|&(last_used, _)| last_used);
        for (_, material) in spare.iter().take_while(|_| self.bytes() + bytes > self.room) {
            self.put(material, None);
            self.bytes.fetch_sub(Ending::bytes_for(material), Relaxed);
        }
        self.bytes.fetch_add(bytes, Relaxed);
    }

    fn finish(&self, construction: &Arc<Construction>) {
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        if work.construction.take_if(|current| Arc::ptr_eq(current, construction)).is_some() {
            let ending = &construction.analysis.ending;
            let (longest, last_used) = (construction.longest(), self.era.load(Relaxed).into());
            self.put(ending.layout.material(), Some(Finished { ending: ending.clone(), longest, last_used }));
            self.bytes.fetch_sub(Analysis::bytes_for(ending.layout.material()), Relaxed);
        }
    }

    fn slot(&self, material: &Material) -> RwLockReadGuard<'_, Option<Finished>> {
        self.slots[material.number()].read().unwrap_or_else(PoisonError::into_inner)
    }

    fn put(&self, material: &Material, table: Option<Finished>) {
        *self.slots[material.number()].write().unwrap_or_else(PoisonError::into_inner) = table;
    }
}
