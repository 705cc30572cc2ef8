//! Remembers what has been proved and disproved, for all threads and without locks.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

const WORDS_PER_BUCKET: usize = 8;
const BUCKET_BYTES: usize = WORDS_PER_BUCKET * size_of::<AtomicU64>();
const FIRST_BUCKETS: usize = 256;
/// One key in this many is counted when it takes a slot, so that threads rarely meet at the counter.
const SAMPLING: usize = 64;
const MAX_PRIORITY: u64 = (1 << 36) - 1;

/// What is known of a position, in attacking moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    /// There is no mate in this many moves or fewer, unless it is zero.
    pub(crate) disproved: u8,
    /// There is a mate in this many moves or fewer, unless it is `u8::MAX`.
    pub(crate) proved: u8,
    /// Twelve bits that name the move that last decided the position. They only order moves.
    pub(crate) hint: u16,
}

impl Entry {
    pub(crate) const UNKNOWN: Entry = Entry { disproved: 0, proved: u8::MAX, hint: 0 };

    /// Whether there is a mate within `moves`, at least one, if the bounds tell.
    #[inline]
    pub(crate) fn verdict(self, moves: u8) -> Option<bool> {
        (moves <= self.disproved || moves >= self.proved).then_some(moves >= self.proved)
    }

    /// `proved` is stored inverted, so that zeroed memory reads as `UNKNOWN` whatever key it matches.
    fn pack(self, priority: u64) -> u64 {
        u64::from(self.disproved)
            | u64::from(!self.proved) << 8
            | u64::from(self.hint & 0xfff) << 16
            | priority << 28
    }

    fn unpack(data: u64) -> Entry {
        Entry { disproved: data as u8, proved: !(data >> 8) as u8, hint: (data >> 16) as u16 & 0xfff }
    }
}

fn priority(data: u64) -> u64 {
    data >> 28
}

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
}

impl Table {
    /// A table of at most `bytes`, or of one bucket if that is more.
    /// If the system refuses that much, the table is smaller.
    pub fn new(bytes: usize) -> Table {
        let mut capacity = (bytes / BUCKET_BYTES).saturating_sub(1).max(1);
        let words = loop {
            match zeroed_words((capacity + 1) * WORDS_PER_BUCKET) {
                Some(words) => break words,
                None if capacity > 1 => capacity /= 2,
                None => panic!("out of memory"),
            }
        };
        let start = words.as_ptr().addr().wrapping_neg() % BUCKET_BYTES / size_of::<AtomicU64>();
        let halvings = (capacity / FIRST_BUCKETS).max(1).ilog2() as usize;
        Table { words, start, capacity, halvings: halvings.into(), taken: Padded(0.into()) }
    }

    #[inline]
    pub(crate) fn probe(&self, key: u64) -> Entry {
        let mut found = 0;
        for slot in self.bucket_of(key) {
            let (stored_key, data) = read(slot);
            found = if stored_key == key { data } else { found };
        }
        Entry::unpack(found)
    }

    /// Records an entry that took `work` nodes to find.
    ///
    /// Replacement is Young's GreedyDual: the lowest priority in the bucket goes, and the newcomer's is
    /// that plus its work. So costly results outlive cheap ones, yet all age as the floor rises.
    pub(crate) fn store(&self, key: u64, mut entry: Entry, work: u64) {
        let bucket = self.bucket_of(key);
        let (mut victim, mut floor) = (&bucket[0], u64::MAX);
        for slot in bucket {
            let (stored_key, data) = read(slot);
            if stored_key == key {
                let old = Entry::unpack(data);
                entry.disproved = entry.disproved.max(old.disproved);
                entry.proved = entry.proved.min(old.proved);
                return write(slot, key, entry.pack((priority(data) + work).min(MAX_PRIORITY)));
            }
            if priority(data) < floor {
                (victim, floor) = (slot, priority(data));
            }
        }
        write(victim, key, entry.pack((floor + work.max(1)).min(MAX_PRIORITY)));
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
        let buckets = self.capacity >> halvings;
        let taken = self.taken.0.fetch_add(SAMPLING, Relaxed);
        if taken < 2 * buckets
            || self.halvings.compare_exchange(halvings, halvings - 1, Relaxed, Relaxed).is_err()
        {
            return;
        }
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

/// Zeroed words whose pages the system supplies only as they are touched.
fn zeroed_words(len: usize) -> Option<Box<[AtomicU64]>> {
    let layout = std::alloc::Layout::array::<AtomicU64>(len).ok().filter(|layout| layout.size() > 0)?;
    // SAFETY: the layout is not empty.
    let words = std::ptr::NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?.cast::<AtomicU64>();
    // SAFETY: the global allocator gave this memory the layout of `len` words, nothing else owns it,
    // and zero is a valid `AtomicU64`.
    Some(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(words.as_ptr(), len)) })
}
