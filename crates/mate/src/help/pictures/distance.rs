//! The fewest moves that a man needs on an empty board. Other men can only make its way longer.

use std::array;
use std::ops::Index;
use std::sync::{LazyLock, OnceLock};

use shakmaty::{Bitboard, Color, File, Rank, Role, Square};

use crate::board::geometry;

/// More than any side has moves.
const NEVER: u8 = u8::MAX;
/// No man needs more moves for anything that it can do at all: five to promote, and six as a knight.
pub(super) const FARTHEST: usize = 11;
/// A king needs seven moves to cross the board, and no officer needs more.
const FARTHEST_STEP: usize = 7;
pub(super) const MOST_CAPTURES: u8 = 6;
pub(super) const PROMOTIONS: [Role; 4] = [Role::Queen, Role::Knight, Role::Rook, Role::Bishop];

/// What a picture asks of one man.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Duty(u16);

impl Duty {
    const STANDS: u16 = 6 * 64;
    pub(super) const NONE: Self = Self(2 * Self::STANDS);
    /// To move at least once.
    pub(super) const LEAVE: Self = Self(Self::NONE.0 + 1);
    /// To be captured.
    pub(super) const FALL: Self = Self(Self::NONE.0 + 2);
    const COUNT: usize = Self::FALL.0 as usize + 1;

    /// To end on a square, in a role.
    #[inline(always)]
    pub(super) fn stand(role: Role, square: Square) -> Self {
        Self((role as u16 - 1) * 64 + square as u16)
    }

    /// The same with the last move of all, so that it is no use to be there already.
    #[inline(always)]
    pub(super) fn arrive(role: Role, square: Square) -> Self {
        Self(Self::stand(role, square).0 + Self::STANDS)
    }

    /// The squares from which an officer or a king does it in so many moves, or more than those.
    #[inline(always)]
    pub(super) fn origins(self, moves: u8) -> Bitboard {
        WITHIN[usize::from(self.0)][usize::from(moves).min(FARTHEST_STEP)]
    }
}

/// The fewest moves in which a man does each duty.
#[derive(Clone)]
pub(super) struct Distances([u8; Duty::COUNT]);

impl Index<Duty> for Distances {
    type Output = u8;

    #[inline(always)]
    fn index(&self, duty: Duty) -> &u8 {
        &self.0[usize::from(duty.0)]
    }
}

impl Distances {
    /// Of a man that has been captured.
    pub(super) const GONE: Self = {
        let mut moves = [NEVER; Duty::COUNT];
        moves[Duty::NONE.0 as usize] = 0;
        moves[Duty::LEAVE.0 as usize] = 0;
        moves[Duty::FALL.0 as usize] = 0;
        Self(moves)
    };

    /// Of a man that has moved. A pawn changes its file at most `captures` times.
    #[inline]
    pub(super) fn of(color: Color, role: Role, from: Square, captures: u8) -> &'static Self {
        type ByCaptures = [OnceLock<Box<Distances>>; MOST_CAPTURES as usize + 1];
        static OFFICERS: [[OnceLock<Box<Distances>>; 64]; 6] = [const { [const { OnceLock::new() }; _] }; _];
        static PAWNS: [[ByCaptures; 64]; 2] = [const { [const { [const { OnceLock::new() }; _] }; _] }; _];
        if role == Role::Pawn {
            let captures = captures.min(MOST_CAPTURES);
            let slot = &PAWNS[color as usize][from as usize][usize::from(captures)];
            slot.get_or_init(|| Box::new(Self::of_pawn(color, from, captures)))
        } else {
            OFFICERS[role as usize - 1][from as usize].get_or_init(|| Box::new(Self::of_officer(role, from)))
        }
    }

    fn of_officer(role: Role, from: Square) -> Self {
        let mut distances = Self::GONE;
        let mut reached = Bitboard::EMPTY;
        for moves in 0..=FARTHEST_STEP as u8 {
            // An officer's moves are the same both ways.
            let within = Duty::stand(role, from).origins(moves);
            (within & !reached).for_each(|to| distances.reach(role, to, moves));
            reached = within;
        }
        distances.0[usize::from(Duty::arrive(role, from).0)] = 2;
        distances
    }

    fn of_pawn(color: Color, from: Square, captures: u8) -> Self {
        let mut distances = Self::GONE;
        for to in Square::ALL {
            let Some(moves) = pawn_moves(color, from, to, captures) else { continue };
            if to.rank() == color.relative_rank(Rank::Eighth) {
                PROMOTIONS.into_iter().for_each(|role| distances.allow(moves, color, role, to));
            } else {
                distances.reach(Role::Pawn, to, moves);
            }
        }
        distances.0[usize::from(Duty::arrive(Role::Pawn, from).0)] = NEVER;
        distances
    }

    /// The same for a man that has yet to move.
    pub(super) fn unmoved(&self) -> Self {
        let mut distances = self.clone();
        distances.0[usize::from(Duty::LEAVE.0)] = 1;
        distances
    }

    /// Adds another way: so many moves to be an officer or a king on a square, and then on from there.
    pub(super) fn allow(&mut self, moves: u8, color: Color, role: Role, square: Square) {
        for (own, onward) in self.0.iter_mut().zip(&Self::of(color, role, square, 0).0) {
            *own = onward.saturating_add(moves).min(*own);
        }
        self.reach(role, square, moves);
    }

    fn reach(&mut self, role: Role, square: Square, moves: u8) {
        for duty in [Duty::stand(role, square), Duty::arrive(role, square)] {
            self.0[usize::from(duty.0)] = self[duty].min(moves);
        }
    }
}

/// Each change of file is a capture, and a double step needs two ranks without one.
fn pawn_moves(color: Color, from: Square, to: Square, captures: u8) -> Option<u8> {
    let rank = |square: Square| color.relative_rank(square.rank()) as u8;
    let ranks = rank(to).checked_sub(rank(from))?;
    let files = File::distance(from.file(), to.file()) as u8;
    let has_double_step = rank(from) == Rank::Second as u8 && ranks >= files + 2;
    (files <= ranks.min(captures)).then(|| ranks - u8::from(has_double_step))
}

/// By duty and by moves. A pawn's duty, and one that names no square, may be done from anywhere.
static WITHIN: LazyLock<Vec<[Bitboard; FARTHEST_STEP + 1]>> = LazyLock::new(|| {
    let mut within = vec![[Bitboard::FULL; _]; Duty::COUNT];
    for (&role, to) in Role::ALL[1..].iter().flat_map(|role| Square::ALL.map(|to| (role, to))) {
        let step = |square| geometry::reach(Color::White, role, square, Bitboard::EMPTY);
        let (mut reached, mut newest) = (Bitboard::from(to), Bitboard::from(to));
        let rings = array::from_fn(|_| {
            let before = reached;
            reached = newest.into_iter().fold(reached, |reached, square| reached | step(square));
            newest = reached & !before;
            before
        });
        within[usize::from(Duty::stand(role, to).0)] = rings;
        within[usize::from(Duty::arrive(role, to).0)] = rings;
    }
    within
});
