//! Which positions are admitted, repaired or refused.

use plymill_chess::{MateIn, parse_position};
use plymill_puzzles::{FindingKind, Puzzle, Rejection};

use crate::{BACK_RANK, assert_invalid};

fn puzzle(fen: &str) -> Puzzle {
    Puzzle { fen: fen.to_owned(), ..Puzzle::default() }
}

#[test]
fn an_unsound_position_is_invalid() {
    assert_invalid(&puzzle(""), "no board");
    assert_invalid(&puzzle("k7/8/8/8/8/8/8/8 w - -"), "white has no king");
}

#[test]
fn tolerated_faults_become_findings() {
    use FindingKind::{Repaired, Unreachable};
    for (fen, solved, kinds) in [
        ("4k3/8/8/8/8/8/8/R3K3 w KQkq -", "w Q - 0 1", &[Repaired][..]),
        ("4k3/8/8/8/8/8/8/R3K3 w - e6", "w - - 0 1", &[Repaired]),
        ("4k3/8/8/3pP3/8/8/8/r3K3 w - d6", "w - - 0 1", &[Repaired]),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "w - d6 0 1", &[]),
        ("4k3/8/8/3p4/8/8/8/4K3 w - d6", "w - - 0 1", &[]),
        ("4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w - -", "w - - 0 1", &[Unreachable]),
        ("4k3/8/8/8/8/8/8/r3K2r w - -", "w - - 0 1", &[Unreachable]),
    ] {
        let admitted = puzzle(fen).admit().unwrap();
        assert!(admitted.fen.ends_with(solved), "{}", admitted.fen);
        assert_eq!(admitted.findings.iter().map(|finding| finding.kind).collect::<Vec<_>>(), kinds, "{fen}");
    }
}

#[test]
fn finished_games_are_skipped_but_parse() {
    for (fen, end) in
        [("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", "checkmate"), ("k7/2Q5/8/8/8/8/8/K7 b - - 0 1", "stalemate")]
    {
        let refused = puzzle(fen).admit().unwrap_err();
        assert_eq!(refused.rejection, Rejection::Skipped(format!("the position is already {end}")));
        assert_eq!(refused.fen.as_deref(), Some(fen));
        assert!(parse_position(fen).is_ok());
    }
}

#[test]
fn records_from_elsewhere_are_not_trusted() {
    for claim in [251, -251, i32::MIN] {
        assert_invalid(&Puzzle { claimed: MateIn::from_signed(claim), ..puzzle(BACK_RANK) }, "from 1 to 250");
    }
    for uci in ["", "0000", "Q@e4", "e1c1", "a1a8q", "é2é4"] {
        assert_invalid(&Puzzle { first_move: Some(uci.into()), ..puzzle(BACK_RANK) }, "the first move");
    }
}

#[test]
fn counters_at_their_limit_do_not_overflow() {
    let fen = "k7/8/8/8/8/8/8/K7 b - - 4294967295 4294967295";
    let admitted = Puzzle { first_move: Some("a8b8".into()), ..puzzle(fen) }.admit().unwrap();
    assert_eq!(admitted.fen, "1k6/8/8/8/8/8/8/K7 w - - 4294967295 4294967295");
}
