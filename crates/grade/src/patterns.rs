//! Recognises the named mating patterns in the final position.

use shakmaty::attacks::{king_attacks, knight_attacks};
use shakmaty::{Bitboard, Board, Color, File, Position, Role, Square};

use crate::Theme;
use crate::line::Turn;
use crate::men::{guards, shifted, step};

/// Each pattern, and whether the mate shows it.
pub(crate) fn patterns(mating: &Turn) -> [(Theme, bool); 10] {
    let mate = Mate {
        board: mating.after.board(),
        attacker: mating.attacker(),
        king: mating.king(),
        checkers: mating.after.checkers(),
    };
    [
        (Theme::AnastasiaMate, mate.is_anastasia()),
        (Theme::ArabianMate, mate.is_arabian()),
        (Theme::BackRankMate, mate.is_back_rank()),
        (Theme::BodenMate, mate.is_by_bishops() && mate.bishops_cross()),
        (Theme::DoubleBishopMate, mate.is_by_bishops() && !mate.bishops_cross()),
        (Theme::DovetailMate, mate.is_dovetail()),
        (Theme::HookMate, mate.is_hook()),
        (Theme::KillBoxMate, mate.is_kill_box()),
        (Theme::SmotheredMate, mate.is_smothered()),
        (Theme::VukovicMate, mate.is_vukovic()),
    ]
}

struct Mate<'a> {
    board: &'a Board,
    attacker: Color,
    king: Square,
    checkers: Bitboard,
}

impl Mate<'_> {
    fn attacking(&self, role: Role) -> Bitboard {
        self.board.by_piece(role.of(self.attacker))
    }

    fn defenders(&self) -> Bitboard {
        self.board.by_color(!self.attacker)
    }

    /// The squares next to the king.
    fn field(&self) -> Bitboard {
        king_attacks(self.king)
    }

    fn guards(&self, square: Square) -> Bitboard {
        guards(self.board, square, self.attacker)
    }

    fn guards_of_field(&self) -> Bitboard {
        self.field().into_iter().fold(Bitboard::EMPTY, |all, square| all | self.guards(square))
    }

    /// A man of this role that checks from the next square.
    fn touching(&self, role: Role) -> Option<Square> {
        (self.checkers & self.attacking(role) & self.field()).first()
    }

    fn is_anastasia(&self) -> bool {
        let inward = match self.king.file() {
            File::A => 1,
            File::H => -1,
            _ => return false,
        };
        !Bitboard::CORNERS.contains(self.king)
            && self.checkers.is_subset(self.king.file())
            && self.defenders().intersects(shifted(self.king, (inward, 0)))
            && self.attacking(Role::Knight).intersects(shifted(self.king, (3 * inward, 0)))
    }

    fn is_arabian(&self) -> bool {
        let knights = self.attacking(Role::Knight);
        // Only from the long diagonal does a knight both defend the rook and take the other flight.
        let mut posted = knights.into_iter().filter(|&knight| is_diagonal(self.king, knight, 2));
        Bitboard::CORNERS.contains(self.king)
            && self.touching(Role::Rook).is_some()
            && posted.next().is_some()
    }

    fn is_back_rank(&self) -> bool {
        let home = Bitboard::from((!self.attacker).backrank());
        let shut_in = |square| self.defenders().contains(square) && self.guards(square).is_empty();
        home.contains(self.king)
            && self.checkers.intersects(home)
            && (self.field() & !home).into_iter().all(shut_in)
    }

    /// The attacker has two bishops, and nothing else bears on the king or its field.
    fn is_by_bishops(&self) -> bool {
        let bishops = self.attacking(Role::Bishop);
        bishops.more_than_one() && (self.checkers | self.guards_of_field()).is_subset(bishops)
    }

    fn bishops_cross(&self) -> bool {
        let files = || self.attacking(Role::Bishop).into_iter().map(Square::file);
        files().any(|file| file < self.king.file()) && files().any(|file| file > self.king.file())
    }

    fn is_dovetail(&self) -> bool {
        let Some(queen) = self.touching(Role::Queen).filter(|&queen| is_diagonal(queen, self.king, 1)) else {
            return false;
        };
        let tail = knight_attacks(queen) & self.field();
        let left_to_the_queen = |square| {
            let guards = self.guards(square);
            guards.is_empty() || (guards.is_subset(queen) && !self.board.occupied().contains(square))
        };
        tail.more_than_one() && self.field().without(queen).into_iter().all(left_to_the_queen)
    }

    fn is_hook(&self) -> bool {
        self.touching(Role::Rook).is_some_and(|rook| {
            let knights = knight_attacks(rook) & self.attacking(Role::Knight) & self.field();
            knights.into_iter().any(|knight| self.guards(knight).intersects(self.board.pawns()))
        })
    }

    fn is_kill_box(&self) -> bool {
        let boxes_in = |rook: Square, queen: Square| {
            let (files, ranks) = step(rook, queen);
            let centre = shifted(rook, (files / 2, ranks / 2));
            is_diagonal(rook, queen, 2)
                && self.checkers.intersects(Bitboard::from(rook).with(queen))
                && self.field().with(self.king).intersects(centre)
                && !self.board.occupied().without(self.king).intersects(centre)
        };
        let queens = self.attacking(Role::Queen);
        self.attacking(Role::Rook)
            .into_iter()
            .any(|rook| queens.into_iter().any(|queen| boxes_in(rook, queen)))
    }

    fn is_smothered(&self) -> bool {
        self.checkers.intersects(self.board.knights()) && self.field().is_subset(self.defenders())
    }

    fn is_vukovic(&self) -> bool {
        self.touching(Role::Rook)
            .is_some_and(|rook| self.attacking(Role::Knight).intersects(shifted(rook, step(self.king, rook))))
    }
}

/// Whether two squares are `distance` apart on a diagonal.
fn is_diagonal(one: Square, other: Square, distance: i32) -> bool {
    let (files, ranks) = step(one, other);
    files.abs() == distance && ranks.abs() == distance
}
