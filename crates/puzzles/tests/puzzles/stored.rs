//! The moves of a stored solution.

use plymill_chess::parse_position;
use plymill_puzzles::StoredLine;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Position};

fn replay(position: &Chess, moves: &str) -> StoredLine {
    StoredLine::replay_all(position, &[moves.split(' ').map(str::to_owned).collect()]).remove(0)
}

#[test]
fn every_legal_move_is_read_in_every_notation() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let mut position =
            parse_position("r3k2r/1Pp2pbp/1n3n2/3P4/1p6/2N2NB1/PbP3p1/R3K2R w KQkq -").unwrap().0;
        for _ in 0..20 {
            for played in position.legal_moves() {
                let san = SanPlus::from_move(position.clone(), played).to_string();
                let uci = played.to_uci(CastlingMode::Standard).to_string();
                let long = format!("{}{}-{}", played.role().upper_char(), &uci[..2], &uci[2..]);
                let spellings = [
                    san.replace('O', "0"),
                    san.replace('N', "S").replace('x', ":"),
                    san.replace(['=', '+', 'x'], ""),
                    san,
                ];
                for text in spellings.into_iter().chain([
                    played.to_uci(CastlingMode::Chess960).to_string(),
                    long,
                    uci,
                ]) {
                    assert_eq!(replay(&position, &text).moves, [played], "{text} in {position:?}");
                }
            }
            let Some(played) = rng.choice(position.legal_moves()) else { break };
            position.play_unchecked(played);
        }
    }
}

#[test]
fn a_faulty_move_is_named_with_its_place() {
    let position = parse_position("6k1/5ppp/8/8/8/8/7K/R3R3 w - -").unwrap().0;
    for (moves, ply, message) in [
        ("Ra7 Kg7", 2, "1...'Kg7' is not legal"),
        ("Rc1", 1, "1.'Rc1' could be more than one move"),
        ("Rz8", 1, "1.'Rz8' cannot be read as a move in SAN or UCI"),
        ("ra8 KH8", 2, "1...'KH8' comes after the mate"),
    ] {
        let finding = replay(&position, moves).fault.unwrap();
        assert_eq!((finding.ply, &*finding.message), (Some(ply), message));
    }
}
