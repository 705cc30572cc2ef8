//! What a move costs: a guess at how much larger it makes the world. No answer rests on these.
//!
//! The numbers were tuned on problems whose SHA-256 is even.

use shakmaty::Role;

use crate::board::{Board, Move, Targets};

pub(super) type Cost = u16;

/// A defence that was refuted with other pawns on the board keeps one part in so many of its toll.
const FAMILIAR: Cost = 10;
/// So many moves of the defender's pieces are free, since a bound defender shuffles to and fro.
const SHUFFLES: Cost = 2;
/// An attack is let in for this part of its risk, since a short search may already refute its defences.
const ADMISSION: Cost = 4;

pub(super) struct Tolls {
    /// Of the attacker.
    pub step: Cost,
    /// For a move past the distance that is looked for.
    pub overtime: Cost,
    pub take: Cost,
    pub push: Cost,
    pub underpromotion: Cost,
    /// For each doubling of the positions that differ only in where the attacker's other men stand.
    pub repetition: Cost,
    /// Of the defender.
    pub piece_move: Cost,
    pub check: Cost,
    pub flight: Cost,
    /// More for a flight, for each of the attacker's pieces but one, up to three.
    pub open_flight: Cost,
    pub capture: Cost,
    pub exchange: Cost,
    pub promotion: Cost,
    pub doomed_promotion: Cost,
}

/// They solve different problems, so each new world takes the next.
pub(super) const TOLLS: [Tolls; 3] = [
    USUAL,
    Tolls { take: 30, repetition: 10, flight: 3, open_flight: 3, ..USUAL },
    Tolls { push: 20, piece_move: 5, check: 10, capture: 45, exchange: 20, promotion: 50, ..USUAL },
];

const USUAL: Tolls = Tolls {
    step: 1,
    overtime: 5,
    take: 20,
    push: 10,
    underpromotion: 10,
    repetition: 6,
    piece_move: 10,
    check: 20,
    flight: 0,
    open_flight: 7,
    capture: 70,
    exchange: 40,
    promotion: 80,
    doomed_promotion: 15,
};

/// What a defence adds to the risk of the attack that allows it.
#[derive(Clone, Copy)]
pub(super) struct Danger {
    toll: Cost,
    is_piece_move: bool,
    /// It captures, promotes or checks.
    pub is_wild: bool,
}

impl Danger {
    pub(super) fn is_free(self) -> bool {
        self.toll == 0 && !self.is_piece_move
    }

    pub(super) fn toll(self) -> Cost {
        self.toll
    }
}

/// The sum of some defences' dangers.
#[derive(Clone, Copy, Default)]
pub(super) struct Risk {
    pub cost: Cost,
    piece_moves: Cost,
}

impl Risk {
    pub(super) fn add(&mut self, tolls: &Tolls, danger: Danger, is_familiar: bool) {
        let is_counted = danger.is_piece_move && !is_familiar;
        self.piece_moves += Cost::from(is_counted);
        let crowding = if is_counted && self.piece_moves > SHUFFLES { tolls.piece_move } else { 0 };
        let toll = if is_familiar { danger.toll / FAMILIAR } else { danger.toll };
        self.cost = self.cost.saturating_add(toll + crowding);
    }
}

pub(super) fn admission(risk: Cost) -> Cost {
    risk.div_ceil(ADMISSION)
}

impl Tolls {
    pub(super) fn of_attack(&self, board: &Board, m: Move) -> Cost {
        let toll_if = |applies, toll| if applies { toll } else { 0 };
        self.step
            + toll_if(board.them().contains(m.to), self.take)
            + toll_if(m.role == Role::Pawn, self.push)
            + toll_if(m.becomes != m.role && m.becomes != Role::Queen, self.underpromotion)
    }

    pub(super) fn of_defence(&self, board: &Board, m: Move, next: &Board) -> Danger {
        let (takes, promotes) = (board.them().contains(m.to), m.becomes != m.role);
        let is_doomed = || !next.legal_moves_onto(&Targets::every_role(m.to.into())).is_empty();
        let mut toll = 0;
        if takes {
            toll += if is_doomed() { self.exchange } else { self.capture };
        }
        if promotes && m.becomes == Role::Queen {
            toll += if is_doomed() { self.doomed_promotion } else { self.promotion };
        } else if !promotes && next.in_check() {
            toll += self.check;
        }
        if m.role == Role::King {
            toll += self.flight
                + self.open_flight * board.their_pieces().count().saturating_sub(1).min(3) as Cost;
        }
        let is_piece_move = !matches!(m.role, Role::King | Role::Pawn);
        Danger { toll, is_piece_move, is_wild: takes || promotes || next.in_check() }
    }
}
