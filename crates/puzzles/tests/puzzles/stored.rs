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

fn uci(fen: &str, moves: &str) -> (String, Option<String>) {
    let line = replay(&parse_position(fen).unwrap().0, moves);
    let moves = Vec::from_iter(line.moves.into_iter().map(plymill_chess::uci_text));
    (moves.join(" "), line.fault.map(|fault| format!("{}: {}", fault.kind.name(), fault.message)))
}

#[test]
fn piece_letters_are_read_in_the_language_that_fits() {
    let fen = "4k3/1P6/8/4p3/3P4/8/8/RNBQK3 w - -";
    for moves in [
        "Ta2 Kf7 Sc3 Kg7 Lb2 Kh7 Dd3 Kg7 b8=T",
        "Ta2 Rf7 Cc3 Rg7 Fb2 Rh7 Dd3 Rg7 b8T",
        "Ta2 Rf7 Cc3 Rg7 Ab2 Rh7 Dd3 Rg7 b8=T+",
        "Ta2 Kf7 Pc3 Kg7 Lb2 Kh7 Dd3 Kg7 b8=T",
        "Va2 Kf7 Jc3 Kg7 Sb2 Kh7 Dd3 Kg7 b8=V",
        "Ла2 Крf7 Кс3 Крg7 Сb2 Крh7 Фd3 Крg7 b8Л",
    ] {
        assert_eq!(
            uci(fen, moves),
            ("a1a2 e8f7 b1c3 f7g7 c1b2 g7h7 d1d3 h7g7 b7b8r".into(), None),
            "{moves}"
        );
    }
    assert_eq!(uci(fen, "Dxe5").0, "d4e5", "no queen can take there");
    assert_eq!(uci("4k3/8/8/4p3/3P4/8/4Q3/4K3 w - -", "Dxe5").0, "e2e5");
    assert_eq!(uci("4k3/8/8/8/8/8/R7/4K3 w - -", "Re2").0, "a2e2", "English comes first");
    assert_eq!(uci(fen, "Ta2 Kf7 Lb3").1.unwrap(), "wrong_line: 2.'Lb3' is not legal");
}

#[test]
fn a_doubt_about_the_letters_is_no_wrong_line() {
    for (moves, doubt) in
        [("De2 Kf7 Sa3", "other moves in German than in Czech"), ("Zd2", "no known language")]
    {
        let (played, fault) = uci("4k3/8/8/8/8/8/8/1NBQK3 w - -", moves);
        let fault = fault.unwrap();
        assert!(played.is_empty() && fault.starts_with("ignored") && fault.ends_with(doubt), "{fault}");
    }
}

#[test]
fn a_line_is_played_as_far_as_its_null_move() {
    assert_eq!(uci("7k/8/5K2/8/8/8/8/R7 w - -", "Kg6 Z0 Ra8#"), ("f6g6".into(), None));
}
