//! Random positions, and a plain search on shakmaty to hold the fast one to.

use std::collections::BTreeMap;

use fastrand::Rng;
use shakmaty::fen::Fen;
use shakmaty::{
    Bitboard, CastlingMode, Chess, Color, EnPassantMode, File, FromSetup, Position, PositionError, Rank,
    Role, Setup, Square, attacks,
};

/// Whether the side to move forces mate within `moves`.
pub(crate) fn naive_mates(position: &Chess, moves: u8) -> bool {
    moves > 0 && position.legal_moves().iter().any(|&m| naive_gets_mated(&after(position, m), moves - 1))
}

/// Whether the side to move is mated after at most `moves` further attacking moves.
pub(crate) fn naive_gets_mated(position: &Chess, moves: u8) -> bool {
    if moves == 0 {
        return position.is_checkmate();
    }
    let replies = position.legal_moves();
    if replies.is_empty() {
        return position.is_check();
    }
    replies.iter().all(|&m| naive_mates(&after(position, m), moves))
}

pub(crate) fn after(position: &Chess, m: shakmaty::Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(m);
    next
}

pub(crate) fn parse(fen: &str) -> Chess {
    relaxed(fen.parse::<Fen>().unwrap().into_setup()).unwrap()
}

pub(crate) fn fen(position: &Chess) -> Fen {
    Fen::from_position(position, EnPassantMode::Always)
}

pub(crate) fn relaxed(setup: Setup) -> Option<Chess> {
    Chess::from_setup(setup, CastlingMode::Standard)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_too_much_material)
        .or_else(PositionError::ignore_impossible_check)
        .ok()
}

/// A position rich in pins, batteries, promotions, castling, en passant and near-mates.
pub(crate) fn random_position(rng: &mut Rng) -> Chess {
    loop {
        let Some(position) = relaxed(random_setup(rng)) else { continue };
        // Most setups start in check, which would crowd out the quiet ones.
        if position.is_check() && rng.u8(..4) > 0 {
            continue;
        }
        // A double step that is played, and not set up, leaves an en passant square a game could have.
        let mut double_steps = position.legal_moves();
        double_steps.retain(|&mut m| after(&position, m).pseudo_legal_ep_square().is_some());
        return match rng.choice(double_steps) {
            Some(m) if rng.bool() => after(&position, m),
            _ => position,
        };
    }
}

/// The same position without some of its men, if that is valid.
pub(crate) fn thinned(position: &Chess, rng: &mut Rng) -> Chess {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    let share = rng.u8(..4);
    for square in setup.board.occupied() & !setup.board.kings() {
        if rng.u8(..4) < share {
            setup.board.discard_piece_at(square);
        }
    }
    relaxed(setup).unwrap_or_else(|| position.clone())
}

fn random_setup(rng: &mut Rng) -> Setup {
    use Role::{Bishop, King, Knight, Pawn, Queen, Rook};
    let mut setup = Setup::empty();
    let attacker = Color::from_white(rng.bool());
    setup.turn = if rng.u8(..4) > 0 { attacker } else { !attacker };

    for color in Color::ALL {
        if rng.u8(..5) == 0 {
            let home = |file| Bitboard::from(Square::from_coords(file, color.backrank()));
            let corners = home(File::A) | home(File::H);
            place(rng, &mut setup, color, King, home(File::E));
            for _ in 0..2 {
                let rook = place(rng, &mut setup, color, Rook, corners);
                setup.castling_rights.extend(rook);
            }
        } else {
            let edge = Bitboard::BACKRANKS | File::A | File::H;
            let squares = if rng.bool() { edge } else { Bitboard::FULL };
            place(
                rng,
                &mut setup,
                color,
                King,
                squares & !Bitboard::from(File::E).intersect(Bitboard::BACKRANKS),
            );
        }
    }
    let king = setup.board.king_of(!attacker).unwrap_or(Square::E4);
    let ring = attacks::king_attacks(king);
    let near = ring.into_iter().fold(ring, |near, square| near | attacks::king_attacks(square));
    let lines = attacks::queen_attacks(king, Bitboard::EMPTY);

    if rng.u8(..3) == 0 {
        let color = if rng.u8(..4) > 0 { !attacker } else { attacker };
        setup.turn = color;
        let home = Bitboard::from(color.relative_rank(Rank::Second));
        let squares = if (home & near).any() { home & near } else { home };
        if let Some(pawn) = place(rng, &mut setup, color, Pawn, squares) {
            let passed = Square::from_coords(pawn.file(), color.relative_rank(Rank::Third));
            place(rng, &mut setup, !color, Pawn, attacks::pawn_attacks(color, passed));
        }
    }
    for (color, men) in [(attacker, rng.u8(2..9)), (!attacker, rng.u8(0..8))] {
        for _ in 0..men {
            let role = [Pawn, Pawn, Pawn, Knight, Knight, Bishop, Bishop, Rook, Rook, Queen][rng.usize(..10)];
            let seventh =
                if role == Pawn { color.relative_rank(Rank::Seventh).into() } else { Bitboard::FULL };
            let squares = [near, near, lines, seventh, Bitboard::FULL][rng.usize(..5)];
            place(rng, &mut setup, color, role, squares);
        }
    }
    setup
}

/// Puts a man on one of `squares`, if one is free.
fn place(rng: &mut Rng, setup: &mut Setup, color: Color, role: Role, squares: Bitboard) -> Option<Square> {
    let barred = if role == Role::Pawn { Bitboard::BACKRANKS } else { Bitboard::EMPTY };
    let square = rng.choice(squares & !barred & !setup.board.occupied())?;
    setup.board.set_piece_at(square, role.of(color));
    Some(square)
}

/// How many samples a property test draws: `usual`, times `PLYMILL_TEST_SCALE` if that is set.
pub(crate) fn samples(usual: usize) -> usize {
    usual * std::env::var("PLYMILL_TEST_SCALE").map_or(1, |scale| scale.parse().expect("a whole number"))
}

/// Counts the rare cases that a sample held.
#[derive(Default)]
pub(crate) struct Seen(BTreeMap<&'static str, usize>);

impl Seen {
    pub(crate) fn note(&mut self, case: &'static str, happened: bool) {
        *self.0.entry(case).or_default() += usize::from(happened);
    }

    pub(crate) fn note_move(&mut self, position: &Chess, m: shakmaty::Move) {
        let checkers = after(position, m).checkers();
        self.note("castling", m.is_castle());
        self.note("en passant", m.is_en_passant());
        self.note("knight promotion", m.promotion() == Some(Role::Knight));
        self.note("discovered check", checkers.without(m.to()).any());
        self.note("double check", checkers.more_than_one());
        self.note("answer to a check", position.is_check());
    }

    pub(crate) fn assert_all(&self) {
        assert!(self.0.values().all(|&count| count >= 3), "too few rare cases: {:?}", self.0);
    }
}
