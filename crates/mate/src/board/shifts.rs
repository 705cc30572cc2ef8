//! Sets of moves, told by what they change: one man leaves a square and stands on another.

use shakmaty::{Bitboard, Color, Role, Square};

use super::{Board, Move, MoveSet, Targets, geometry};

/// A set of shifts: all those of some men, and for each role those onto some squares.
#[derive(Clone, Copy)]
pub(super) struct Shifts {
    pub(super) men: Bitboard,
    pub(super) onto: Targets,
}

impl Shifts {
    /// The shifts after which one of `men`, the attacker's, might attack `square`, which none does now.
    #[inline(always)]
    pub(super) fn attacking(
        board: &Board,
        square: Square,
        men: Bitboard,
        occupied: Bitboard,
        attacker: Color,
    ) -> Shifts {
        Shifts {
            men: board.screens(square, men, occupied),
            onto: geometry::origins(attacker, square, occupied),
        }
    }

    /// The shifts after which the side to move might guard all `flights`, none of which it guards now.
    ///
    /// Sound because a square gains a guard only from the shifted man, or from a slider that it screened.
    #[inline(always)]
    pub(super) fn covering(board: &Board, flights: Bitboard) -> Shifts {
        let (Some(first), Some(last)) = (flights.first(), flights.last()) else {
            return Shifts { men: Bitboard::EMPTY, onto: Targets::ALL };
        };
        let occupied = board.occupied().without(board.their_king);
        Shifts {
            men: board.screens(first, board.us, occupied) | board.screens(last, board.us, occupied),
            onto: geometry::open_origins(board.turn, first) & geometry::open_origins(board.turn, last),
        }
    }

    #[inline(always)]
    pub(super) fn targets(&self, set: &MoveSet) -> Bitboard {
        self.onto[set.role] | Bitboard(u64::from(self.men.contains(set.from)).wrapping_neg())
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Shifts) {
        self.men |= other.men;
        self.onto = self.onto | other.onto;
    }

    #[inline(always)]
    pub(super) fn add_squares(&mut self, squares: Bitboard) {
        self.onto = self.onto | Targets::every_role(squares);
    }

    /// Narrows to the shifts that are in both sets, and perhaps a few more.
    #[inline(always)]
    pub(super) fn narrow(&mut self, other: &Shifts) {
        self.men |= other.men;
        self.onto = self.onto & other.onto;
    }
}

impl Board {
    /// The shifts of a waiting man, other than the king, that might make our move illegal or turn it into mate.
    /// `None` if it mates already, or is too unusual to reason about.
    #[inline(always)]
    pub(super) fn spoilers_of(&self, m: Move) -> Option<Shifts> {
        if m.is_castling() || m.role == Role::Pawn && Some(m.to) == self.en_passant {
            return None;
        }
        let next = self.peek(m);
        let mut shifts = Shifts::attacking(&next, next.their_king, next.us, next.occupied(), next.turn);
        shifts.add_squares(m.path().with(m.from));
        if m.role == Role::Pawn {
            shifts.men.add(m.to);
            shifts.add_squares(m.to.into());
        }
        if next.in_check() {
            shifts.add(&next.spoilers_of_escape()?);
        } else {
            shifts.men |= next.screens(next.our_king, next.them, next.occupied());
        }
        Some(shifts)
    }

    /// The shifts of a man of ours, other than the king, that might leave us no escape from the check.
    /// `None` if there is no escape now, en passant aside.
    ///
    /// One escape is examined. It is lost only if its man is shifted, its way is blocked, or a line is opened.
    #[inline(always)]
    pub(super) fn spoilers_of_escape(&self) -> Option<Shifts> {
        let escape = self.king_moves().next().or_else(|| self.parry());
        let escape = escape.filter(|m| m.role != Role::Pawn || Some(m.to) != self.en_passant)?;
        let escaped = self.peek(escape);
        Some(Shifts {
            men: escaped.screens(escaped.their_king, escaped.us, escaped.occupied()).with(escape.from),
            onto: Targets::every_role(escape.path().with(escape.to)),
        })
    }
}
