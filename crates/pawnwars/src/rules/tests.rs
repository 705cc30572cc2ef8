use fastrand::Rng;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Position as _, Role, Square};

use super::*;
use crate::Settings;

fn position(fen: &str) -> Position {
    fen.parse().unwrap()
}

fn line(fen: &str, moves: &str) -> Line {
    let mut line = Line::new(position(fen));
    for uci in moves.split_whitespace() {
        assert_eq!(line.ending(), None, "before {uci}");
        line.play(
            line.position().moves().into_iter().find(|candidate| candidate.to_string() == uci).unwrap(),
        );
    }
    line
}

/// The unfinished positions of random games.
fn random_positions() -> impl Iterator<Item = Position> {
    let settings = Settings::preset("recipe").unwrap();
    (0..300).flat_map(move |game| {
        let mut rng = Rng::with_seed(game);
        std::iter::successors(Some(settings.start_of(game, &Position::default())), move |position| {
            Some(position.play(rng.choice(position.moves())?)).filter(|next| next.ending().is_none())
        })
    })
}

fn as_chess(position: &Position) -> Chess {
    position.to_string().parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap()
}

#[test]
fn perft_from_the_start() {
    assert_eq!(
        [1, 2, 3, 4, 5, 6].map(|depth| Position::default().perft(depth)),
        [18, 324, 5658, 98766, 1_683_597, 28_677_387]
    );
}

#[test]
fn moves_and_their_results_are_those_of_chess() {
    for position in random_positions() {
        let chess = as_chess(&position);
        let after = |played| Fen::from_position(&chess.clone().play(played).unwrap(), EnPassantMode::Legal);
        let legal = chess
            .legal_moves()
            .into_iter()
            .filter(|played| played.promotion().is_none_or(|role| role == Role::Queen));
        let mut expected: Vec<_> = legal
            .map(|played| format!("{} {}", played.to_uci(CastlingMode::Standard), after(played)))
            .collect();
        let mut found: Vec<_> =
            position.moves().iter().map(|&played| format!("{played} {}", position.play(played))).collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{position}");
        assert_eq!(position.to_string().parse::<Position>().unwrap(), position);
    }
}

/// The absolute planes, square by square as the rules word them.
fn plain_planes(position: &Position) -> [u64; 10] {
    let chess = as_chess(position);
    let mut planes = [0; 10];
    let mark = |square: Square| 1 << u8::from(square.flip_vertical());
    let mark_file = |square: Square| 0x0101_0101_0101_0101 << u8::from(square.file());
    for (side, color) in [Color::White, Color::Black].into_iter().enumerate() {
        let board = chess.board();
        planes[2 * side + 1] = mark(board.king_of(color).unwrap());
        for pawn in board.by_piece(color.pawn()) {
            planes[2 * side] |= mark(pawn);
            let is_ahead =
                |enemy: Square| color.relative_rank(enemy.rank()) > color.relative_rank(pawn.rank());
            let mut enemies = board.by_piece((!color).pawn()).into_iter();
            if !enemies.any(|enemy| enemy.file().distance(pawn.file()) <= 1 && is_ahead(enemy)) {
                planes[8 + side] |= mark_file(pawn);
            }
        }
        // Chess has no position with the waiting side in check, so a checking pawn's side keeps the usual test.
        let moves = if color == chess.turn() { Ok(chess.clone()) } else { chess.clone().swap_turn() };
        for played in moves.iter().flat_map(Chess::legal_moves) {
            planes[4 + side] |= if played.role() == Role::King { mark(played.to()) } else { 0 };
            planes[6 + side] |= if played.is_capture() { mark_file(played.from().unwrap()) } else { 0 };
        }
    }
    planes
}

#[test]
fn planes_match_their_definition() {
    for position in random_positions().filter(|position| position.checkers() == 0) {
        assert_eq!(position.planes(View::Absolute), plain_planes(&position), "{position}");
    }
}

#[test]
fn a_checking_pawn_does_not_capture_the_king() {
    let planes = position("4k3/8/8/8/8/8/3p4/4K3 w - -").planes(View::Absolute);
    assert_eq!((planes[6] & 0xff, planes[7]), (1 << 4, 0));
}

#[test]
fn a_pawn_is_passed_by_enemy_pawns_and_not_by_attacked_squares() {
    // The king attacks the a-pawn's path, and nothing attacks the h-pawn's.
    assert_eq!(position("1k6/7p/8/P7/7P/8/8/4K3 w - -").planes(View::Absolute)[8] & 0xff, 1);
}

#[test]
fn black_sees_the_board_and_the_moves_flipped_alike() {
    let white = position("4k3/1p6/8/2pP4/8/8/P7/6K1 w - c6");
    let black = position("6k1/p7/8/8/2Pp4/8/1P6/4K3 b - c3");
    let white = white.evaluation();
    let black = black.evaluation();
    assert_eq!((white.planes, white.moves), (black.planes, black.moves));
}

#[test]
fn a_moves_index_is_its_direction_and_origin() {
    const DIRECTIONS: [(i32, i32); 8] =
        [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)];
    for position in random_positions() {
        for (played, view) in
            position.moves().into_iter().flat_map(|played| [(played, View::Mover), (played, View::Absolute)])
        {
            let is_flipped = view == View::Mover && position.turn().is_black();
            let seen = |square: Square| i32::from(if is_flipped { square } else { square.flip_vertical() });
            let (from, to) = (seen(played.from()), seen(played.to()));
            let direction =
                DIRECTIONS.iter().position(|&step| step == (to / 8 - from / 8, to % 8 - from % 8));
            assert_eq!(
                i32::from(position.move_index(played, view)),
                64 * direction.unwrap_or(8) as i32 + from
            );
        }
    }
}

#[test]
fn every_ending_has_its_result() {
    let shuffle = "a1b1 h8g8 b1a1 g8h8 ";
    for (fen, moves, ending, winner) in [
        ("7k/P7/8/8/8/8/8/K7 w - -", "a7a8q", Ending::Promotion, Some(Color::White)),
        ("7k/8/8/8/8/8/1p6/2K5 w - -", "c1d1 b2b1q", Ending::Promotion, Some(Color::Black)),
        ("k7/p1K5/1PP5/8/8/8/8/8 w - -", "b6b7", Ending::Checkmate, Some(Color::White)),
        ("8/8/8/8/8/1pp5/P1k5/K7 b - -", "b3b2", Ending::Checkmate, Some(Color::Black)),
        ("k7/P7/2K5/8/8/8/8/8 w - -", "c6b6", Ending::Stalemate, None),
        ("7k/8/8/8/8/8/1p6/2K5 w - -", "c1b2", Ending::BareKings, None),
        ("7k/8/8/8/8/8/7P/K7 w - -", &shuffle.repeat(2), Ending::Repetition, None),
        ("7k/8/8/8/8/8/7P/K7 w - - 99 80", "a1b1", Ending::FiftyMoves, None),
    ] {
        let line = line(fen, moves);
        assert_eq!((line.ending(), ending.winner(line.position())), (Some(ending), winner), "{fen}");
    }
}

#[test]
fn a_chance_of_en_passant_makes_another_position() {
    assert_eq!(line("7k/8/8/8/1p6/8/P7/K7 w - -", "a2a4 h8g8 a1b1 g8h8 b1a1").repetitions(), 0);
    assert_eq!(line("7k/8/8/8/2p5/8/P7/K7 w - -", "a2a4 h8g8 a1b1 g8h8 b1a1").repetitions(), 1);
}

#[test]
fn a_bad_fen_is_refused_with_its_cause() {
    for (fen, cause) in [
        ("", "not a FEN"),
        ("4k3/8/8/8/8/8/P7/4K3", "who is to move"),
        ("4k3/8/8/8/8/8/P7/R3K3 w", "only kings and pawns"),
        ("8/8/8/8/8/8/P7/4K3 w", "one king"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w", "at most eight"),
        ("4k3/8/8/8/8/8/8/P3K3 w", "first or last rank"),
        ("4k3/3P4/8/8/8/8/8/4K3 w", "in check"),
        ("8/8/8/8/8/8/P3k3/4K3 w", "in check"),
        ("4k3/8/8/8/8/8/8/4K3 w", "over (bare kings)"),
    ] {
        let error = Position::parse_opening(fen).unwrap_err().to_string();
        assert!(error.contains(cause), "{fen}: {error}");
    }
}

#[test]
fn a_mutated_fen_is_refused_or_playable() {
    let mut rng = Rng::with_seed(3);
    for position in random_positions() {
        let mut fen = position.to_string().into_bytes();
        let at = rng.usize(..fen.len());
        fen[at] = *rng.choice(b"pPkK12345678/ wb-acfh").unwrap();
        if let Ok(position) = str::from_utf8(&fen).unwrap().parse::<Position>() {
            assert!(position.moves().iter().all(|&played| !position.san(played).is_empty()));
        }
    }
}
