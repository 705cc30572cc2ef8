//! Follows, move by move, which pictures are still within reach.
//!
//! A picture is out of reach once the fewest moves for the duties of a side's men add up to more than that side has
//! left. The sum is sound because a move does one man's duty, and a castling rook's distances allow for its ride.

use std::ops::Range;

use shakmaty::{Bitboard, ByColor, Color, Role, Square};

use super::Picture;
use super::cast::{Cast, MOST_MEN};
use super::distance::{Distances, Duty};
use crate::board::{Board, Move};

/// A picture, and the fewest moves that it still takes.
#[derive(Clone, Copy)]
struct Prospect {
    picture: u32,
    moves: ByColor<u8>,
    /// The men that are still to be captured. Each takes a move of the finisher's.
    captures: u8,
}

/// The prospects of one position. They last until those of an earlier position are narrowed again.
pub(crate) type Prospects = Range<usize>;

pub(crate) struct Gallery<'a> {
    cast: &'a Cast,
    /// By man, its duty in each picture.
    duties: Vec<Vec<Duty>>,
    /// The prospects of every position on the current line.
    stack: Vec<Prospect>,
    /// By square, the place in the cast of the man that is there now.
    men: [u8; 64],
    distances: [&'a Distances; MOST_MEN],
}

/// What a move does to one man.
#[derive(Clone, Copy)]
pub(crate) struct Shift<'a> {
    man: u8,
    square: Square,
    distances: &'a Distances,
}

/// The man that moves, and the one that it takes or castles with.
pub(crate) type Shifts<'a> = (Shift<'a>, Option<Shift<'a>>);

impl<'a> Gallery<'a> {
    pub(super) fn new<'p>(cast: &'a Cast, pictures: impl Iterator<Item = &'p Picture>) -> Self {
        let duties = vec![Vec::new(); cast.men.len()];
        let mut gallery =
            Self { cast, duties, stack: Vec::new(), men: [0; _], distances: [&Distances::GONE; _] };
        for (place, man) in cast.men.iter().enumerate() {
            gallery.shift(Shift { man: place as u8, square: man.home, distances: &man.distances });
        }
        for (index, picture) in pictures.enumerate() {
            let mut prospect = Prospect { picture: index as u32, moves: ByColor::default(), captures: 0 };
            prospect.moves[cast.finisher] = picture.fires.into();
            for ((man, duty), duties) in cast.men.iter().zip(picture.duties).zip(&mut gallery.duties) {
                prospect.moves[man.color] += man.distances[duty];
                prospect.captures += u8::from(duty == Duty::FALL);
                duties.push(duty);
            }
            gallery.stack.push(prospect);
        }
        gallery
    }

    /// Before any move.
    pub(crate) fn prospects(&self) -> Prospects {
        0..self.duties[0].len()
    }

    /// The prospects that a move of the man on `from` may keep, if its side has `left` moves after that.
    /// Also the squares on which the move must then end.
    #[inline]
    pub(crate) fn for_man(
        &mut self,
        prospects: Prospects,
        board: &Board,
        from: Square,
        left: u8,
    ) -> (Prospects, Bitboard) {
        let (man, color) = (usize::from(self.men[from as usize]), board.turn());
        let (duties, distances) = (&self.duties[man], self.distances[man]);
        let captures = if color == self.cast.finisher && !board.has_en_passant() {
            board.them()
        } else {
            Bitboard::FULL
        };
        let start = prospects.end;
        self.stack.truncate(start);
        let mut targets = Bitboard::EMPTY;
        // Castling does the rook's duty too, at no cost, which its distances already say.
        for index in prospects {
            let prospect = self.stack[index];
            let duty = duties[prospect.picture as usize];
            if let Some(own) = left.checked_sub(prospect.moves[color] - distances[duty]) {
                targets |=
                    duty.origins(own) & if prospect.captures > left { captures } else { Bitboard::FULL };
                self.stack.push(prospect);
            }
        }
        if board.role_at(from) == Role::Pawn && targets.any() {
            targets = Bitboard::FULL;
        }
        (start..self.stack.len(), targets)
    }

    #[inline(always)]
    pub(crate) fn shifts(&self, board: &Board, m: Move) -> Shifts<'a> {
        let color = board.turn();
        let shift =
            |from: Square, square, distances| Shift { man: self.men[from as usize], square, distances };
        let is_en_passant = m.role == Role::Pawn && m.from.file() != m.to.file();
        let second = if board.them().contains(m.to) {
            Some(shift(m.to, m.to, &Distances::GONE))
        } else if is_en_passant {
            Some(shift(Square::from_coords(m.to.file(), m.from.rank()), m.to, &Distances::GONE))
        } else if m.is_castling() {
            Some(shift(m.castling_rook(), m.midpoint(), Distances::of(color, Role::Rook, m.midpoint(), 0)))
        } else {
            None
        };
        let is_promoted = self.cast.men[usize::from(self.men[m.from as usize])].role != m.becomes;
        let role = if is_promoted { self.cast.promoted(color, m.becomes) } else { m.becomes };
        let victims = if role == Role::Pawn { board.them().count() as u8 - 1 } else { 0 };
        (shift(m.from, m.to, Distances::of(color, role, m.to, victims)), second)
    }

    /// Those of a man's prospects that are within `left` moves after its move.
    #[inline]
    pub(crate) fn narrow(
        &mut self,
        prospects: Prospects,
        (first, second): Shifts<'a>,
        left: ByColor<u8>,
    ) -> Prospects {
        let Self { cast, duties, stack, distances, .. } = self;
        let change = |shift: Shift<'a>| {
            let man = usize::from(shift.man);
            (cast.men[man].color, &duties[man], distances[man], shift.distances)
        };
        let apply =
            |prospect: &mut Prospect,
             (color, duties, before, now): (Color, &Vec<Duty>, &Distances, &Distances)| {
                let duty = duties[prospect.picture as usize];
                prospect.moves[color] = (prospect.moves[color] - before[duty]).saturating_add(now[duty]);
                (prospect.moves[color] <= left[color]).then_some(duty)
            };
        let (first, second) = (change(first), second.map(change));
        let start = prospects.end;
        stack.truncate(start);
        for index in prospects {
            let mut prospect = stack[index];
            if apply(&mut prospect, first).is_none() {
                continue;
            }
            if let Some(second) = second {
                let Some(duty) = apply(&mut prospect, second) else { continue };
                prospect.captures -= u8::from(duty == Duty::FALL && second.0 != first.0);
            }
            if prospect.captures <= left[cast.finisher] {
                stack.push(prospect);
            }
        }
        start..stack.len()
    }

    /// Makes a move. What it gives back must go to [`take_back`](Self::take_back).
    #[inline(always)]
    pub(crate) fn make(&mut self, (first, second): Shifts<'a>) -> Undo<'a> {
        let undo = Undo {
            men: self.men,
            first: self.before(first),
            second: second.map(|second| self.before(second)),
        };
        second.into_iter().chain([first]).for_each(|shift| self.shift(shift));
        undo
    }

    #[inline(always)]
    pub(crate) fn take_back(&mut self, Undo { men, first, second }: Undo<'a>) {
        second.into_iter().chain([first]).for_each(|shift| self.shift(shift));
        self.men = men;
    }

    fn before(&self, shift: Shift<'a>) -> Shift<'a> {
        Shift { distances: self.distances[usize::from(shift.man)], ..shift }
    }

    #[inline(always)]
    fn shift(&mut self, Shift { man, square, distances }: Shift<'a>) {
        self.men[square as usize] = man;
        self.distances[usize::from(man)] = distances;
    }
}

pub(crate) struct Undo<'a> {
    men: [u8; 64],
    first: Shift<'a>,
    second: Option<Shift<'a>>,
}
