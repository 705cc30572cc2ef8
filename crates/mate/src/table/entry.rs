//! What the table keeps of one position, and how that fits a word.

use shakmaty::Square;

const HINT_BITS: u32 = 13;
const PRIORITY_SHIFT: u32 = 16 + HINT_BITS;

/// The move that last decided a position, or under which its search was stopped. It only orders moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hint(u16);

impl Hint {
    pub(crate) const NONE: Hint = Hint(0);
    const UNFINISHED: u16 = 1 << 12;

    pub(crate) fn new(from: Square, to: Square) -> Hint {
        Hint(from as u16 | (to as u16) << 6)
    }

    pub(crate) fn unfinished(self) -> Hint {
        Hint(self.0 | Hint::UNFINISHED)
    }

    pub(crate) fn is_unfinished(self) -> bool {
        self.0 & Hint::UNFINISHED != 0
    }

    pub(crate) fn names(self, from: Square, to: Square) -> bool {
        self.unfinished() == Hint::new(from, to).unfinished()
    }
}

/// What is known of a position, in attacking moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Entry {
    /// There is no mate in this many moves or fewer, unless it is zero.
    pub(crate) disproved: u8,
    /// There is a mate in this many moves or fewer, unless it is `u8::MAX`.
    pub(crate) proved: u8,
    pub(crate) hint: Hint,
}

impl Entry {
    pub(crate) const UNKNOWN: Entry = Entry { disproved: 0, proved: u8::MAX, hint: Hint::NONE };

    /// Whether there is a mate within `moves`, at least one, if the bounds tell.
    #[inline]
    pub(crate) fn verdict(self, moves: u8) -> Option<bool> {
        (moves <= self.disproved || moves >= self.proved).then_some(moves >= self.proved)
    }

    /// `proved` is stored inverted, so that zeroed memory reads as `UNKNOWN` whatever key it matches.
    pub(super) fn pack(self, priority: u64) -> u64 {
        let priority = priority.min(u64::MAX >> PRIORITY_SHIFT);
        u64::from(self.disproved)
            | u64::from(!self.proved) << 8
            | u64::from(self.hint.0) << 16
            | priority << PRIORITY_SHIFT
    }

    pub(super) fn unpack(data: u64) -> Entry {
        let hint = Hint((data >> 16) as u16 & ((1 << HINT_BITS) - 1));
        Entry { disproved: data as u8, proved: !(data >> 8) as u8, hint }
    }
}

/// The replacement priority of a packed entry.
pub(super) fn priority(data: u64) -> u64 {
    data >> PRIORITY_SHIFT
}

/// A table entry on its way to another worker. A release that changes what entries mean must change their keys too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fact {
    pub key: u64,
    pub entry: u32,
}

impl Fact {
    pub(crate) fn new(key: u64, entry: Entry) -> Self {
        Self { key, entry: entry.pack(0) as u32 }
    }

    pub(crate) fn entry(self) -> Entry {
        Entry::unpack(self.entry.into())
    }
}
