//! `plymill play`, through a pipe.

use crate::harness::{run, run_on};

fn play(typed: &str, options: &[&str]) -> String {
    run_on(typed, &[&["play", "--simulations", "200"], options].concat()).exits(0).stdout
}

#[test]
fn mistakes_cost_nothing_and_moves_can_be_taken_back() {
    let said = play("undo\ne5\nhello\n\nhelp\nmoves\nE2E4\nundo\nkd1\nundo\n", &[]);
    for words in [
        "no move to take back",
        "\"e5\" is not legal here",
        "\"hello\" is neither",
        "far rank wins",
        "You can play: Kd1 Kf1 a3 a4",
        "You play 1. e4\nPlymill plays 1... ",
        "You play 1. Kd1",
        "unfinished: 4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 1",
    ] {
        assert!(said.contains(words), "no {words:?} in: {said}");
    }
}

#[test]
fn black_sees_the_board_from_its_own_side() {
    let said = play("resign\n", &["--color", "black"]);
    assert!(said.contains("Plymill plays 1. ") && said.ends_with("White wins by resignation.\n"), "{said}");
    assert!(said.contains(" 8  . . . k . . . .\n    h g f e d c b a"), "{said}");
}

#[test]
fn it_says_how_the_game_ended() {
    for (fen, typed, verdict) in [
        ("7k/8/P7/8/8/8/8/K7 w - -", "a7\na8\n", "White wins by promotion.\n"),
        ("7k/8/8/8/8/8/7p/K7 w - -", "Kb1\n", "Black wins by promotion.\n"),
        ("7k/8/8/8/8/8/p7/K7 w - -", "kxa2\n", "Drawn by bare kings.\n"),
    ] {
        assert!(play(typed, &["--fen", fen]).ends_with(verdict), "{fen}");
    }
}

#[test]
fn a_bad_start_or_network_is_refused() {
    run(&["play", "--fen", "7k/8/8/8/8/8/8/K6R w - -"]).exits(2).says("only kings and pawns");
    run(&["play", "--net", "Cargo.toml"]).exits(2).says("Cargo.toml");
}
