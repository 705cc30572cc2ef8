//! The men of the position from which pictures are drawn, and the ways that are open to each.

use std::array;
use std::cmp::Reverse;

use plymill_chess::Aim;
use shakmaty::{Bitboard, ByColor, Color, File, Rank, Role, Square};

use super::distance::{Distances, Duty, FARTHEST, MOST_CAPTURES, PROMOTIONS};
use crate::board::{Board, geometry};

pub(super) const MOST_MEN: usize = 32;

/// A man is known by its home, the square on which it stands now.
pub(crate) struct Cast {
    pub(super) aim: Aim,
    /// The side that makes the last move.
    pub(super) finisher: Color,
    /// The moves that each side has left.
    pub(super) moves: ByColor<u8>,
    pub(super) men: Vec<Man>,
    /// By home, the man's place in `men`.
    places: [u8; 64],
    pub(super) homes: ByColor<Bitboard>,
    pub(super) kings: ByColor<Square>,
    /// They may move for nothing, with their king.
    pub(super) castling_rooks: Bitboard,
}

pub(super) struct Man {
    pub(super) home: Square,
    pub(super) color: Color,
    pub(super) role: Role,
    pub(super) distances: Distances,
    /// The first is in its own role, with no capture.
    pub(super) ways: Vec<Way>,
    /// By moves, the squares on which it could capture.
    pub(super) captures_within: Rings,
    /// By moves, the squares on which it could stand in any role.
    pub(super) stands_within: Rings,
    /// Where a pawn makes the captures that change its file.
    pub(super) side_files: Bitboard,
}

/// The squares that a man reaches in one role, and that a pawn reaches sooner with so many captures than with fewer.
pub(super) struct Way {
    pub(super) role: Role,
    pub(super) captures: u8,
    pub(super) within: Rings,
    moves: [u8; 64],
}

/// For each number of moves, the squares that take no more.
#[derive(Clone, Copy)]
pub(super) struct Rings([Bitboard; FARTHEST + 1]);

impl Rings {
    fn new(moves: impl Fn(Square) -> u8) -> Self {
        let mut rings = [Bitboard::EMPTY; _];
        for square in Square::ALL {
            if let Some(ring) = rings.get_mut(usize::from(moves(square))) {
                ring.add(square);
            }
        }
        (1..rings.len()).for_each(|moves| rings[moves] |= rings[moves - 1]);
        Self(rings)
    }

    #[inline(always)]
    pub(super) fn at(&self, moves: u8) -> Bitboard {
        self.0[usize::from(moves).min(FARTHEST)]
    }

    /// The fewest moves to any of `squares`.
    #[inline(always)]
    pub(super) fn nearest(&self, squares: Bitboard) -> Option<u8> {
        self.0.iter().position(|&ring| (ring & squares).any()).map(|moves| moves as u8)
    }
}

impl Way {
    #[inline(always)]
    pub(super) fn moves(&self, to: Square) -> u8 {
        self.moves[to as usize]
    }
}

impl Cast {
    /// There must be no en passant capture, since a man is never thought to be taken where it has not been.
    pub(crate) fn new(board: &Board, aim: Aim, finisher: Color, moves: ByColor<u8>) -> Self {
        let is_ours = |color| color == board.turn();
        let mut cast = Self {
            aim,
            finisher,
            moves,
            men: Vec::new(),
            places: [0; 64],
            homes: ByColor::new_with(|color| if is_ours(color) { board.us() } else { board.them() }),
            kings: ByColor::new_with(
                |color| if is_ours(color) { board.our_king() } else { board.their_king() },
            ),
            castling_rooks: board.castling_rooks(),
        };
        for color in Color::ALL {
            let captures = (cast.homes[!color].count() as u8 - 1).min(MOST_CAPTURES);
            let promotions = PROMOTIONS.into_iter().filter(|&role| cast.promoted(color, role) == role);
            let promotions = Vec::from_iter(promotions);
            for home in cast.homes[color] {
                cast.places[home as usize] = cast.men.len() as u8;
                cast.men.push(Man::new(board, color, home, moves[color], captures, &promotions));
            }
        }
        cast
    }

    /// The role that pictures give a promoted man. Where a rook or a bishop helps to mate, so would a queen.
    #[inline(always)]
    pub(super) fn promoted(&self, color: Color, role: Role) -> Role {
        let is_queen = self.aim == Aim::Mate && color == self.finisher && role != Role::Knight;
        if is_queen { Role::Queen } else { role }
    }

    /// The squares on which the king that is to be mated or stalemated could end, the farthest first.
    pub(crate) fn ends_among(&self, squares: Bitboard) -> Vec<Square> {
        let way = &self.man(self.kings[!self.finisher]).ways[0];
        let mut ends = Vec::from_iter(squares & way.within.at(self.moves[!self.finisher]));
        ends.sort_by_key(|&square| Reverse(way.moves(square)));
        ends
    }

    /// The men of a side whose homes are among `squares`.
    #[inline(always)]
    pub(super) fn men_of(&self, color: Color, squares: Bitboard) -> impl Iterator<Item = &Man> {
        (squares & self.homes[color]).into_iter().map(|home| self.man(home))
    }

    #[inline(always)]
    pub(super) fn place(&self, home: Square) -> usize {
        usize::from(self.places[home as usize])
    }

    #[inline(always)]
    pub(super) fn man(&self, home: Square) -> &Man {
        &self.men[self.place(home)]
    }
}

impl Man {
    fn new(board: &Board, color: Color, home: Square, moves: u8, captures: u8, promotions: &[Role]) -> Self {
        let role = board.role_at(home);
        let mut distances = Distances::of(color, role, home, captures).unmoved();
        // Castling is the king's move, and takes the rook along for nothing.
        for rook in board.castling_rooks() & color.backrank() {
            let files = if rook.file() == File::H { [File::G, File::F] } else { [File::C, File::D] };
            let [king_to, rook_to] = files.map(|file| Square::from_coords(file, rook.rank()));
            if role == Role::King {
                distances.allow(1, color, role, king_to);
            } else if home == rook {
                distances.allow(0, color, role, rook_to);
            }
        }

        let mut ways = Vec::new();
        let mut offer = |role, captures, moves: [u8; 64]| {
            ways.push(Way { role, captures, within: Rings::new(|to| moves[to as usize]), moves });
        };
        let mut side_files = Bitboard::EMPTY;
        if role == Role::Pawn {
            let mut fewer = &Distances::GONE;
            for captures in 0..=captures.min(moves) {
                let these = Distances::of(color, role, home, captures);
                let can_promote = moves + 1 >= Rank::Eighth as u8 - color.relative_rank(home.rank()) as u8;
                for &role in [role].iter().chain(promotions.iter().filter(|_| can_promote)) {
                    let sooner = |duty| if these[duty] < fewer[duty] { these[duty] } else { u8::MAX };
                    offer(role, captures, Square::ALL.map(|to| sooner(Duty::stand(role, to))));
                }
                fewer = these;
            }
            let mut row = Bitboard::from(home);
            while (row & (!color).backrank()).is_empty() {
                row = geometry::ahead(color, row) | geometry::pawn_attacks(color, row);
                side_files |= row & !Bitboard::from(home.file());
            }
        } else {
            offer(role, 0, Square::ALL.map(|to| distances[Duty::stand(role, to)]));
        }
        ways.retain(|way| way.within.at(moves).any());

        let reach = |ways: &mut dyn Iterator<Item = &Way>, moves| {
            ways.fold(Bitboard::EMPTY, |reach, way| reach | way.within.at(moves as u8))
        };
        let stands_within = Rings(array::from_fn(|moves| reach(&mut ways.iter(), moves)));
        let captures_within = Rings(array::from_fn(|moves| {
            let Some(before) = moves.checked_sub(1) else { return Bitboard::EMPTY };
            let as_pawn = reach(&mut ways.iter().filter(|way| way.role == Role::Pawn), before);
            let as_officer = reach(&mut ways.iter().filter(|way| way.role != Role::Pawn), moves);
            geometry::pawn_attacks(color, as_pawn) | as_officer
        }));
        Self { home, color, role, distances, ways, captures_within, stands_within, side_files }
    }
}
