//! Lets work that is made of many searches stop between slices, and go on at any worker.
//!
//! A tree, an audit or a solution follows from the verdicts of its searches. So the work is done again from
//! its start, with the verdicts read from notes, until those run out. Notes are stored: a release that
//! changes which searches are made, or their order, must not read an earlier one's.

use plymill_chess::{Mover, moves_in_text_order};
use shakmaty::{Chess, Move};

use crate::board::Board;
use crate::search::Depth;
use crate::{Budget, Searcher, Stopped};

/// The verdicts of searches in the order in which they were made, as a string of bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The lowest bit first. The bits past the end are 0.
    bytes: Vec<u8>,
    bits: usize,
}

impl Notes {
    /// `None` unless the bytes hold just so many bits.
    pub fn from_bytes(bytes: Vec<u8>, bits: usize) -> Option<Self> {
        let notes = Self { bytes, bits };
        let is_exact = notes.bytes.len() == bits.div_ceil(8);
        (is_exact && (bits..bits.next_multiple_of(8)).all(|at| !notes.bit(at))).then_some(notes)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    pub fn append(&mut self, later: &Self) {
        (0..later.bits).for_each(|at| self.push(later.bit(at)));
    }

    /// The shorter of two notes from the same point on, unless they contradict each other.
    pub fn common<'a>(&'a self, other: &'a Self) -> Option<&'a Self> {
        let shorter = if self.bits <= other.bits { self } else { other };
        (0..shorter.bits).all(|at| self.bit(at) == other.bit(at)).then_some(shorter)
    }

    /// Those after the first so many bits.
    pub(crate) fn after(&self, bits: usize) -> Self {
        let mut later = Self::default();
        (bits..self.bits).for_each(|at| later.push(self.bit(at)));
        later
    }

    fn bit(&self, at: usize) -> bool {
        self.bytes[at / 8] >> (at % 8) & 1 == 1
    }

    fn push(&mut self, bit: bool) {
        self.bytes.resize(self.bits / 8 + 1, 0);
        self.bytes[self.bits / 8] |= u8::from(bit) << (self.bits % 8);
        self.bits += 1;
    }
}

/// Why a solution was not written to its end.
pub(crate) enum Unfinished {
    Stopped,
    TooLong,
}

impl From<Stopped> for Unfinished {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

/// Gives the verdict of a search: from the notes while they last, and then by making it and noting it.
pub(crate) struct Oracle<'a> {
    searcher: &'a mut Searcher,
    pub budget: Budget<'a>,
    pub notes: Notes,
    /// The bits that have been used.
    pub read: usize,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(searcher: &'a mut Searcher, budget: Budget<'a>, notes: Notes) -> Self {
        Self { searcher, budget, notes, read: 0 }
    }

    /// The side to move defends: whether it is mated within `depth`, by the exact search.
    pub(crate) fn gets_mated(&mut self, position: &Chess, depth: impl Into<Depth>) -> Result<bool, Stopped> {
        self.whether(|searcher, budget| searcher.gets_mated(position, depth, budget))
    }

    /// The side to move attacks: whether it mates within `depth`, by the exact search.
    pub(crate) fn mates(&mut self, position: &Chess, depth: impl Into<Depth>) -> Result<bool, Stopped> {
        self.whether(|searcher, budget| Ok(searcher.mating_move(position, depth, budget)?.is_some()))
    }

    /// Whether the attacker mates within `depth`, by whichever search shows it first.
    pub(crate) fn is_won(&mut self, position: &Chess, mover: Mover, depth: Depth) -> Result<bool, Stopped> {
        self.whether(|searcher, budget| searcher.is_won(position, mover, depth, budget))
    }

    /// The side to move attacks: the distance of its fastest mate within `depth`.
    pub(crate) fn distance(&mut self, position: &Chess, depth: Depth) -> Result<Option<u8>, Stopped> {
        let noted = self.noted(u8::BITS, |searcher, budget| {
            let found = searcher.shortest_attack(&Board::new(position), depth, budget)?;
            Ok(found.map_or(0, |(_, moves)| moves.into()))
        })?;
        Ok(Some(noted as u8).filter(|moves| (1..=depth.moves).contains(moves)))
    }

    /// Some move that mates within `depth`, and a bound on its distance.
    pub(crate) fn any_attack(
        &mut self,
        position: &Chess,
        depth: Depth,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        let legal = moves_in_text_order(position);
        let noted = self.noted(u16::BITS, |searcher, budget| {
            let found = searcher.any_attack(position, depth, budget)?;
            let bytes =
                |(attack, moves)| Some([legal.iter().position(|&other| other == attack)? as u8, moves]);
            Ok(found.and_then(bytes).map_or(0, u16::from_le_bytes))
        })?;
        let [index, moves] = noted.to_le_bytes();
        let attack = legal.get(usize::from(index)).filter(|_| (1..=depth.moves).contains(&moves));
        Ok(attack.map(|&attack| (attack, moves)))
    }

    pub(crate) fn whether(
        &mut self,
        search: impl FnOnce(&mut Searcher, &mut Budget) -> Result<bool, Stopped>,
    ) -> Result<bool, Stopped> {
        Ok(self.noted(1, |searcher, budget| search(searcher, budget).map(u16::from))? == 1)
    }

    /// A verdict of so many bits. The budget's clock starts with the first search, so a slice always gets further.
    fn noted(
        &mut self,
        bits: u32,
        search: impl FnOnce(&mut Searcher, &mut Budget) -> Result<u16, Stopped>,
    ) -> Result<u16, Stopped> {
        let places = self.read..self.read + bits as usize;
        if places.end > self.notes.bits {
            self.budget.start_clock();
            let verdict = search(self.searcher, &mut self.budget)?;
            (self.notes.bits..places.end)
                .for_each(|at| self.notes.push(verdict >> (at - places.start) & 1 == 1));
        }
        self.read = places.end;
        Ok(places.rev().fold(0, |verdict, at| verdict << 1 | u16::from(self.notes.bit(at))))
    }
}
