//! Retrograde analysis: the mates in 0, then in 1, and so on, for all squares of Black's king at once.
//!
//! A pass writes to one side's positions and reads the other's, so its placements may be taken in any order.

use std::ops::Range;
use std::sync::Arc;

use plymill_chess::Mover;
use shakmaty::{Bitboard, Color, File, Rank, Role, Square, attacks};

use super::ending::{Ending, Kings, blank};
use super::material::{Material, PROMOTIONS};
use super::placement::{Layout, Man, Placement};
use crate::board::geometry;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pass {
    /// Finds the legal positions.
    Setup,
    /// Finds the positions with this side to move that end in mate after so many of the attacker's moves.
    Mates(Mover, u8),
}

impl Pass {
    pub(super) fn next(self) -> Self {
        match self {
            Self::Setup => Self::Mates(Mover::GetsMated, 0),
            Self::Mates(Mover::GetsMated, moves) => Self::Mates(Mover::Attacks, moves + 1),
            Self::Mates(Mover::Attacks, moves) => Self::Mates(Mover::GetsMated, moves),
        }
    }
}

pub(super) struct Analysis {
    pub ending: Arc<Ending>,
    /// By the number of their material.
    lesser: Vec<Option<Arc<Ending>>>,
    /// White is to move, and has no mate so far.
    safe: Box<[Kings]>,
    /// Black is to move and can, and is not mated so far.
    holding: Box<[Kings]>,
    /// Black is to move, and is mated.
    lost: Box<[Kings]>,
}

impl Analysis {
    pub(super) fn new(material: Material, lesser: Vec<Option<Arc<Ending>>>) -> Self {
        let count = Layout::count_for(&material);
        let ending = Arc::new(Ending::new(material));
        Self { ending, lesser, safe: blank(count), holding: blank(count), lost: blank(count) }
    }

    /// What it takes besides the finished table.
    pub(super) fn bytes_for(material: &Material) -> usize {
        3 * size_of::<Kings>() * Layout::count_for(material)
    }

    /// Whether it has found any mate.
    pub(super) fn run(&self, pass: Pass, placements: Range<usize>) -> bool {
        let mut has_found = false;
        for index in placements {
            let is_open = match pass {
                Pass::Setup => true,
                Pass::Mates(Mover::Attacks, _) => self.safe[index].get().any(),
                Pass::Mates(Mover::GetsMated, _) => self.holding[index].get().any(),
            };
            let Some(placement) = is_open.then(|| self.ending.layout.placement(index)).flatten() else {
                continue;
            };
            let Pass::Mates(mover, moves) = pass else {
                self.safe[index].set(placement.unattacked());
                self.holding[index].set(placement.unchecking());
                continue;
            };
            let found = match mover {
                Mover::Attacks => self.attack(index, &placement, moves),
                Mover::GetsMated => self.defend(index, &placement, moves),
            };
            if found.any() {
                self.ending.record(mover, index, found, moves);
                has_found = true;
            }
        }
        has_found
    }

    /// The kings that White mates in just so many moves.
    fn attack(&self, index: usize, placement: &Placement, moves: u8) -> Bitboard {
        let converted = |next: Placement| self.lesser_mated_within(Mover::GetsMated, &next, moves - 1);
        let (occupied, black) = (placement.occupied(), placement.men_of(Color::Black));
        let mut won = Bitboard::EMPTY;
        let steps = attacks::king_attacks(placement.king);
        for king in steps & !occupied {
            let (next, mirror) = self.ending.layout.index_after_step(index, placement, king);
            won |= mirror.undo(self.lost[next].get());
        }
        for king in steps & black {
            won |= converted(Placement { king, ..placement.without(king) });
        }
        for (place, &man) in placement.men.iter().enumerate().filter(|(_, man)| man.piece.color.is_white()) {
            // Taking en passant would leave White a bare king.
            let targets = targets(man, occupied, black) & !double_step_beside_pawn(man, placement);
            won |= self.after_moves(index, place, placement, targets, &self.lost, converted);
        }
        let safe = self.safe[index].get();
        self.safe[index].set(safe & !won);
        safe & won
    }

    /// The kings that have no way to put the mate off beyond so many moves.
    fn defend(&self, index: usize, placement: &Placement, moves: u8) -> Bitboard {
        let converted =
            |next: Placement| next.unattacked() & !self.lesser_mated_within(Mover::Attacks, &next, moves);
        let holding = self.holding[index].get();
        let mut stuck = holding & !neighbours(self.safe[index].get());
        let (occupied, white) = (placement.occupied(), placement.men_of(Color::White));
        for square in white {
            let takers = stuck & attacks::king_attacks(square);
            if takers.any() && converted(placement.without(square)).contains(square) {
                stuck &= !takers;
            }
        }
        for (place, &man) in placement.men.iter().enumerate().filter(|(_, man)| man.piece.color.is_black()) {
            if stuck.is_empty() {
                break;
            }
            let targets = targets(man, occupied, white);
            let risky = targets & double_step_beside_pawn(man, placement);
            stuck &= !self.after_moves(index, place, placement, targets & !risky, &self.safe, converted);
            let escapes = self.after_moves(index, place, placement, risky, &self.safe, converted);
            stuck &= !escapes | self.won_en_passant(placement, man, moves);
        }
        self.holding[index].set(holding & !stuck);
        // With no moves left, what is stuck has no legal move. That is stalemate unless it is check.
        let mated = if moves == 0 { stuck & !placement.unattacked() } else { stuck };
        self.lost[index].set(self.lost[index].get() | mated);
        mated
    }

    /// The kings for which some move of a man leads to one that is in `same`, or that `converted` gives if the
    /// material changes.
    #[inline(always)]
    fn after_moves(
        &self,
        index: usize,
        place: usize,
        placement: &Placement,
        targets: Bitboard,
        same: &[Kings],
        converted: impl Fn(Placement) -> Bitboard,
    ) -> Bitboard {
        let Man { piece, square: from } = placement.men[place];
        let promotions = if piece.role == Role::Pawn { Bitboard::BACKRANKS } else { Bitboard::EMPTY };
        let converting = placement.occupied() | promotions;
        let stride = self.ending.layout.stride(place);
        let mut kings = Bitboard::EMPTY;
        for to in targets & !converting {
            let next = index + to as usize * stride - from as usize * stride;
            kings |= same[next].get() & !geometry::between(from, to);
        }
        for square in targets & converting {
            let roles = if promotions.contains(square) { &PROMOTIONS[..] } else { &[piece.role] };
            for role in roles {
                let next = placement.after(from, Man { piece: role.of(piece.color), square });
                kings |= converted(next) & !geometry::between(from, square);
            }
        }
        kings
    }

    /// The kings that White mates within so many moves by taking this pawn en passant, if it can.
    fn won_en_passant(&self, placement: &Placement, pawn: Man, moves: u8) -> Bitboard {
        let landing = double_step_beside_pawn(pawn, placement).first();
        let Some((landing, moves)) = landing.zip(moves.checked_sub(1)) else { return Bitboard::EMPTY };
        let taker =
            Man { piece: Color::White.pawn(), square: Square::from_coords(landing.file(), Rank::Sixth) };
        self.lesser_mated_within(Mover::GetsMated, &Placement::new(placement.king, [taker]), moves)
    }

    fn lesser_mated_within(&self, mover: Mover, placement: &Placement, moves: u8) -> Bitboard {
        let ending = self.lesser[placement.material().number()].as_ref();
        ending.map_or(Bitboard::EMPTY, |ending| ending.mated_within(mover, placement, moves))
    }
}

/// Where a man can go if Black's king is out of the way.
#[inline(always)]
fn targets(man: Man, occupied: Bitboard, prey: Bitboard) -> Bitboard {
    let color = man.piece.color;
    if man.piece.role != Role::Pawn {
        return man.reach(occupied) & (!occupied | prey);
    }
    let single = geometry::ahead(color, man.square.into()) & !occupied;
    let double = geometry::ahead(color, single & color.relative_rank(Rank::Third)) & !occupied;
    single | double | man.reach(occupied) & prey
}

/// The target of this man's double step, if it is a pawn and could then be taken en passant.
#[inline(always)]
fn double_step_beside_pawn(man: Man, placement: &Placement) -> Bitboard {
    let color = man.piece.color;
    if man.piece.role != Role::Pawn || man.square.rank() != color.relative_rank(Rank::Second) {
        return Bitboard::EMPTY;
    }
    let passed = geometry::ahead(color, man.square.into());
    let takers = geometry::pawn_attacks(color, passed);
    let is_taker = |other: &Man| other.piece == (!color).pawn() && takers.contains(other.square);
    if placement.men.iter().any(is_taker) { geometry::ahead(color, passed) } else { Bitboard::EMPTY }
}

/// The squares from which a king can step to one of these.
#[inline(always)]
fn neighbours(squares: Bitboard) -> Bitboard {
    let beside = (squares & !Bitboard::from(File::A)).0 >> 1 | (squares & !Bitboard::from(File::H)).0 << 1;
    let row = beside | squares.0;
    Bitboard(beside | row << 8 | row >> 8)
}
