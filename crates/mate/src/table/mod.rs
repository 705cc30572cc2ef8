//! Remembers what has been proved and disproved, for all threads and without locks.

mod entry;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

pub use entry::Fact;
use entry::priority;
pub(crate) use entry::{Entry, Hint};

use crate::board::Board;
use crate::endings::Endings;
use crate::hunt::GraphPool;
use crate::solve::Drafts;
use crate::{Budget, Stopped};
use plymill_chess::Mover;

const WORDS_PER_BUCKET: usize = 8;
const BUCKET_BYTES: usize = WORDS_PER_BUCKET * size_of::<AtomicU64>();
const FIRST_BUCKETS: usize = 256;
/// One key in this many is counted when it takes a slot, so that threads rarely meet at the counter.
const SAMPLING: usize = 64;

/// The key, exclusive-ored with the data, and the data: halves of two different writes match no key.
type Slot = [AtomicU64; 2];

// Four slots fill a cache line. Shorter keys would fit more, at the price of wrong answers.
const _: () = assert!(4 * size_of::<Slot>() == BUCKET_BYTES);

fn read(slot: &Slot) -> (u64, u64) {
    let data = slot[1].load(Relaxed);
    (slot[0].load(Relaxed) ^ data, data)
}

fn write(slot: &Slot, key: u64, data: u64) {
    slot[0].store(key ^ data, Relaxed);
    slot[1].store(data, Relaxed);
}

/// Keeps a counter that is written off the cache line that every probe reads.
#[repr(align(128))]
struct Padded(AtomicUsize);

/// A transposition table, to be shared by all threads and all puzzles of a process.
///
/// It starts small and doubles as it fills, so it touches memory in proportion to the work done.
pub struct Table {
    words: Box<[AtomicU64]>,
    /// The first word that starts a cache line.
    start: usize,
    capacity: usize,
    /// The buckets in use are `capacity >> halvings`.
    halvings: AtomicUsize,
    /// An estimate of the slots taken since the table was made.
    taken: Padded,
    pub(crate) graphs: GraphPool,
    pub(crate) endings: Endings,
    pub(crate) drafts: Drafts,
}

impl Table {
    /// The memory for the searches of so many threads. Half of it goes to the hunts for long mates, which get
    /// a graph for each question that the threads may hold. The tables of endings borrow up to three quarters of that.
    pub fn new(bytes: usize, threads: usize) -> Table {
        let questions = threads + threads.div_ceil(4);
        Table {
            graphs: GraphPool::new(bytes / 2, questions),
            endings: Endings::new(bytes / 8 * 3, threads),
            drafts: Drafts::new(2 * questions),
            ..Table::without_hunts(bytes / 2)
        }
    }

    /// A table of at most `bytes`, or of one bucket if that is more.
    /// If the system refuses that much, the table is smaller.
    pub(crate) fn without_hunts(bytes: usize) -> Table {
        let mut capacity = (bytes / BUCKET_BYTES).saturating_sub(1).max(1);
        let words = loop {
            match zeroed_words((capacity + 1) * WORDS_PER_BUCKET) {
                Some(words) => break words,
                None if capacity > 1 => capacity /= 2,
                None => panic!("out of memory"),
            }
        };
        let start = words.as_ptr().addr().wrapping_neg() % BUCKET_BYTES / size_of::<AtomicU64>();
        Table {
            words,
            start,
            capacity,
            halvings: first_halvings(capacity).into(),
            taken: Padded(0.into()),
            graphs: GraphPool::new(0, 1),
            endings: Endings::new(0, 1),
            drafts: Drafts::new(0),
        }
    }

    /// As [`Endings::probe_or_build`]. The hunts give up the memory that a new table takes.
    #[inline(never)]
    pub(crate) fn ending_or_build(
        &self,
        board: &Board,
        mover: Mover,
        moves: u8,
        budget: &mut Budget,
    ) -> Result<Option<Entry>, Stopped> {
        let before = self.endings.bytes();
        let found = self.endings.probe_or_build(board, mover, moves, budget);
        if self.endings.bytes() > before {
            self.graphs.lend(self.endings.bytes());
        }
        found
    }

    /// Makes it as it was new, in time that follows the part in use. No other thread may be using it.
    pub(crate) fn clear(&self) {
        let in_use = self.capacity >> self.halvings.swap(first_halvings(self.capacity), Relaxed);
        self.words[self.start..][..in_use * WORDS_PER_BUCKET].iter().for_each(|word| word.store(0, Relaxed));
        self.taken.0.store(0, Relaxed);
    }

    #[inline]
    pub(crate) fn probe(&self, key: u64) -> Entry {
        let mut found = 0;
        // Racing threads can leave a key in two slots. The first must count, since only that one is kept up to date.
        for slot in self.bucket_of(key).iter().rev() {
            let (stored_key, data) = read(slot);
            found = if stored_key == key { data } else { found };
        }
        Entry::unpack(found)
    }

    /// Brings a key's bucket into the cache.
    pub(crate) fn fetch(&self, key: u64) {
        std::hint::black_box(self.bucket_of(key)[0][0].load(Relaxed));
    }

    /// Records an entry that took `work` nodes to find.
    ///
    /// Replacement is Young's GreedyDual: the lowest priority in the bucket goes, and the newcomer's is
    /// that plus its work. So costly results outlive cheap ones, yet all age as the floor rises.
    pub(crate) fn store(&self, key: u64, mut entry: Entry, work: u64) {
        let bucket = self.bucket_of(key);
        let mut victim = &bucket[0];
        let mut floor = u64::MAX;
        for slot in bucket {
            let (stored_key, data) = read(slot);
            if stored_key == key {
                let old = Entry::unpack(data);
                entry.disproved = entry.disproved.max(old.disproved);
                entry.proved = entry.proved.min(old.proved);
                return write(slot, key, entry.pack(priority(data) + work));
            }
            if priority(data) < floor {
                victim = slot;
                floor = priority(data);
            }
        }
        write(victim, key, entry.pack(floor + work.max(1)));
        if (key as usize).is_multiple_of(SAMPLING) {
            self.count_sample();
        }
    }

    /// Doubles the part in use once half of its slots have been taken.
    #[cold]
    fn count_sample(&self) {
        let halvings = self.halvings.load(Relaxed);
        if halvings == 0 {
            return;
        }
        if self.taken.0.fetch_add(SAMPLING, Relaxed) >= 2 * (self.capacity >> halvings) {
            self.double(halvings);
        }
    }

    /// Grows until so many new entries will seldom drive each other out.
    pub(crate) fn reserve(&self, entries: usize) {
        while let halvings @ 1.. = self.halvings.load(Relaxed)
            && self.capacity >> halvings < 2 * entries
        {
            self.double(halvings);
        }
    }

    /// Unless another thread has done it since `halvings` was read.
    fn double(&self, halvings: usize) {
        if self.halvings.compare_exchange(halvings, halvings - 1, Relaxed, Relaxed).is_err() {
            return;
        }
        let buckets = self.capacity >> halvings;
        // Entries only move up, so going down moves each once. A race with another thread can lose
        // an entry, but every slot still holds a true one or matches no key.
        for index in (0..buckets).rev() {
            for slot in self.bucket(index) {
                let (key, data) = read(slot);
                if data != 0 {
                    write(slot, 0, 0);
                    if let Some(free) = self.bucket_of(key).iter().find(|slot| read(slot).1 == 0) {
                        write(free, key, data);
                    }
                }
            }
        }
    }

    #[inline]
    fn bucket_of(&self, key: u64) -> &[Slot; 4] {
        let buckets = self.capacity >> self.halvings.load(Relaxed);
        self.bucket(((u128::from(key) * buckets as u128) >> 64) as usize)
    }

    #[inline]
    fn bucket(&self, index: usize) -> &[Slot; 4] {
        let (slots, _) = self.words[self.start + index * WORDS_PER_BUCKET..].as_chunks();
        slots.first_chunk().expect("the index is below the capacity")
    }
}

fn first_halvings(capacity: usize) -> usize {
    (capacity / FIRST_BUCKETS).max(1).ilog2() as usize
}

/// Zeroed words whose pages the system supplies only as they are touched.
fn zeroed_words(len: usize) -> Option<Box<[AtomicU64]>> {
    let layout = std::alloc::Layout::array::<AtomicU64>(len).ok().filter(|layout| layout.size() > 0)?;
    // SAFETY: the layout is not empty.
    let words = std::ptr::NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?.cast::<AtomicU64>();
    // SAFETY: the global allocator gave this memory the layout of `len` words, nothing else owns it,
    // and zero is a valid `AtomicU64`.
    Some(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(words.as_ptr(), len)) })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const DISPROVED: Entry = Entry { disproved: 3, ..Entry::UNKNOWN };

    #[test]
    fn the_two_bounds_merge() {
        let table = Table::without_hunts(1 << 16);
        assert_eq!([0, 9].map(|key| table.probe(key)), [Entry::UNKNOWN; 2]);
        table.store(9, DISPROVED, 1);
        table.store(9, Entry { proved: 6, ..Entry::UNKNOWN }, 1);
        table.store(9, Entry { disproved: 2, ..Entry::UNKNOWN }, 1);
        let verdicts = [3, 4, 5, 6].map(|moves| table.probe(9).verdict(moves));
        assert_eq!(verdicts, [Some(false), None, None, Some(true)]);
    }

    #[test]
    fn a_torn_slot_matches_neither_key() {
        let table = Table::without_hunts(0);
        table.store(5, DISPROVED, 1);
        table.bucket(0)[0][1].store(Entry { proved: 2, ..Entry::UNKNOWN }.pack(1), Relaxed);
        assert_eq!(table.probe(5), Entry::UNKNOWN);
    }

    #[test]
    fn a_stale_copy_of_a_key_hides_no_later_result() {
        let table = Table::without_hunts(0);
        table.bucket(0).iter().for_each(|slot| write(slot, 5, DISPROVED.pack(1)));
        let deeper = Entry { disproved: 4, ..Entry::UNKNOWN };
        table.store(5, deeper, 1);
        assert_eq!(table.probe(5), deeper);
    }

    #[test]
    fn it_grows_with_use_and_keeps_its_entries() {
        let table = Table::without_hunts(100_000_000);
        let mut rng = Rng::with_seed(1);
        assert!(size_of_val(&*table.words) <= 100_000_000);
        let keys: Vec<u64> = (0..50_000).map(|_| rng.u64(..)).collect();
        keys.iter().for_each(|&key| table.store(key, DISPROVED, 1));
        let kept = keys.iter().filter(|&&key| table.probe(key) == DISPROVED).count();
        let in_use = table.capacity >> table.halvings.load(Relaxed);
        assert!(kept > 45_000 && in_use < 60_000, "{kept} entries in {in_use} buckets");
    }

    #[test]
    fn costly_entries_outlive_cheap_ones_but_not_for_ever() {
        let table = Table::without_hunts(0);
        table.store(1, DISPROVED, 1000);
        (2..1000).for_each(|key| table.store(key, DISPROVED, 1));
        assert_eq!(table.probe(1), DISPROVED);
        (1000..5000).for_each(|key| table.store(key, DISPROVED, 1));
        assert_eq!(table.probe(1), Entry::UNKNOWN);
    }
}
