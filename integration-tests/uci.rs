//! `plymill uci`, as a GUI or a script drives it.

use tempfile::TempDir;

use crate::harness::{Process, plymill, run, run_on, text, wait_until};

fn answers(script: &str) -> String {
    run_on(script, &["uci", "--net", "none"]).exits(0).stdout
}

fn best_moves(said: &str) -> Vec<&str> {
    said.lines().filter_map(|line| line.strip_prefix("bestmove ")).collect()
}

#[test]
fn a_script_gets_an_answer_to_every_search() {
    let said = answers(
        "uci\nsetoption name UCI_Variant value pawnwars\nsetoption name hash value 32\nnonsense\nnonsense isready\n\
         position fen 7k/ppp5/8/PPP5/8/8/8/7K w - - 0 1\ngo nodes 100000\nucinewgame\n\
         position startpos moves e2e4\ngo nodes 777\ngo depth 2\ngo movetime 5\ngo wtime 1 btime -1\ngo infinite",
    );
    for words in ["default pawnwars", "uciok\nreadyok\n", " score mate ", " nodes 777 ", " nodes 128 "] {
        assert!(said.contains(words), "no {words:?} in: {said}");
    }
    let moves = best_moves(&said);
    assert_eq!((moves.len(), moves[0]), (6, "b5b6"));
    assert!(moves[1..].iter().all(|black| "78".contains(&black[1..2])), "{said}");
}

#[test]
fn a_bad_position_or_a_finished_game_has_no_move() {
    for (position, cause) in [
        ("startpos moves e2e4 e2e4", "not a legal move"),
        ("fen 7k/8/8/8/8/8/8/K6R w - -", "only kings and pawns"),
        ("", "bad position"),
        ("fen 7k/P7/8/8/8/8/8/K7 w - - moves a7a8n", "over (promotion)"),
        ("startpos moves e1d1 e8d8 d1e1 d8e8 e1d1 e8d8 d1e1 d8e8", "over (repetition)"),
    ] {
        let said = answers(&format!("position startpos\nposition {position}\ngo nodes 10\n"));
        assert!(said.starts_with("info string ") && said.contains(cause), "{said}");
        assert_eq!(best_moves(&said), ["0000"]);
    }
}

#[test]
fn bad_options_and_limits_are_explained() {
    let said = answers(
        "setoption name Hash value 0\nsetoption\nsetoption name UCI_Variant value go\ngo nodes many\n",
    );
    assert_eq!((said.matches("info string").count(), best_moves(&said).len()), (4, 1), "{said}");
}

#[test]
fn an_infinite_search_is_ready_and_answers_only_when_stopped() {
    let folder = TempDir::new().unwrap();
    let net = folder.path().join("net");
    run(&["net", "new", "--hidden", "16", "--output", text(&net)]).exits(0);
    let mut engine = Process::start(plymill(&["uci", "--net", text(&net)]));
    // The second search is solved at once.
    for (done, position) in ["startpos", "fen 7k/P7/8/8/8/8/8/K7 w - -"].into_iter().enumerate() {
        engine.feed(&format!("position {position}\ngo infinite\nisready\n"));
        wait_until("readyok", || engine.stdout().matches("readyok").count() > done);
        assert_eq!(best_moves(&engine.stdout()).len(), done);
        engine.feed("stop\n");
        wait_until("bestmove", || best_moves(&engine.stdout()).len() > done);
    }
    engine.feed("quit\n");
    assert_eq!(best_moves(&engine.wait().exits(0).stdout)[1], "a7a8q");
}

#[test]
fn in_chess_a_mate_comes_with_its_whole_line() {
    let script = "uci\nposition fen 8/8/8/4k3/8/8/8/KQ6 w - - 0 1\ngo mate 12\n\
        position startpos moves f2f3 e7e5 g2g4\ngo nodes 1000\nposition startpos\ngo mate 2\ngo movetime 1\n\
        position startpos moves f2f3 e7e5 g2g4 d8h4\ngo mate 1\nposition startpos moves e2e5\ngo mate 1\n\
        setoption name UCI_Variant value pawnwars\nposition fen 7k/P7/8/8/8/8/8/K7 w - -\ngo nodes 9\n";
    let said = run_on(script, &["uci"]).exits(0).stdout;
    let mate = said.lines().find_map(|line| line.split_once(" score mate ")).unwrap().1;
    let moves: usize = mate.split(' ').next().unwrap().parse().unwrap();
    let line: Vec<_> = mate.split_once(" pv ").unwrap().1.split(' ').collect();
    assert!(moves <= 12 && line.len() == 2 * moves - 1, "{mate}");
    let end = format!("position fen 8/8/8/4k3/8/8/8/KQ6 w - - moves {}\ngo mate 1\n", line.join(" "));
    run_on(&end, &["uci"]).exits(0).stdout.find("score mate 0").unwrap();

    for words in
        ["default chess", "score mate 1 ", "no mate within 2 moves", "score mate 0", "not a legal move"]
    {
        assert!(said.contains(words), "no {words:?} in: {said}");
    }
    let best = best_moves(&said);
    assert_eq!((&best[..2], &best[4..]), (&[line[0], "d8h4"][..], &["0000", "0000", "a7a8q"][..]));
}

/// The last score of one search in chess, with its line, and the best move.
fn verdict(fen: &str, go: &str) -> (Option<(i32, usize)>, String) {
    let said = run_on(&format!("position fen {fen}\ngo {go}\n"), &["uci"]).exits(0).stdout;
    let score = said.lines().rev().find_map(|line| line.split_once(" score mate ")).map(|(_, rest)| {
        (
            rest.split(' ').next().unwrap().parse().unwrap(),
            rest.split_once(" pv ").unwrap().1.split(' ').count(),
        )
    });
    (score, best_moves(&said)[0].to_owned())
}

#[test]
fn a_mate_against_the_side_to_move_has_a_negative_score() {
    for go in ["mate 2", "mate -2", "depth 9", "nodes 100000"] {
        assert_eq!(verdict("kbK5/pp6/RP6/8/8/8/8/8 b - - 0 1", go).0, Some((-1, 2)), "{go}");
    }
}

#[test]
fn only_the_given_moves_are_searched() {
    let fen = "7k/8/5K2/8/8/8/8/R7 w - - 0 1";
    assert_eq!(verdict(fen, "searchmoves f6g6 a1a2 depth 9"), (Some((2, 3)), "f6g6".into()));
    assert_eq!(verdict(fen, "depth 9 searchmoves a1a2"), (Some((3, 5)), "a1a2".into()));
    assert_eq!(verdict(fen, "mate 2 searchmoves a1a2 e2e4"), (None, "a1a2".into()));
    let back_rank = "3r2k1/5ppp/8/8/8/8/5PPP/R5K1 w - - 0 1";
    assert_eq!(verdict(back_rank, "depth 3 searchmoves a1a2").0, Some((-1, 2)));
    assert_eq!(verdict(back_rank, "depth 3 searchmoves a1a2 h2h3").0, None);
}

#[test]
fn no_mate_is_claimed_that_the_fifty_move_rule_stops() {
    let rook = |clock| format!("7k/8/5K2/8/8/8/8/R7 w - - {clock} 90");
    assert_eq!([97, 98].map(|clock| verdict(&rook(clock), "mate 5").0), [Some((2, 3)), None]);
    let with_pawn = verdict("7k/8/5K2/8/8/8/1P6/R7 w - - 99 90", "depth 9");
    assert!(with_pawn.0.unwrap().0 > 2 && with_pawn.1.starts_with("b2"), "{with_pawn:?}");
}

#[test]
fn a_search_for_mate_in_no_moves_ends() {
    assert_eq!(verdict("7k/8/5K2/8/8/8/8/R7 w - -", "mate 0").0, None);
    assert_eq!(verdict("7k/8/5K2/8/8/8/8/R7 w - -", "mate 0 depth 5").0, Some((2, 3)));
}

#[test]
fn under_the_name_plymill_uci_it_needs_no_argument() {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let link = folder.path().join(format!("plymill-uci{}", std::env::consts::EXE_SUFFIX));
    std::fs::hard_link(env!("CARGO_BIN_EXE_plymill"), &link).unwrap();
    let mut engine = Process::start(std::process::Command::new(link));
    engine.feed("uci\nquit\n");
    assert!(engine.wait().exits(0).stdout.contains("default chess"));
}

#[test]
fn perft_says_what_it_repaired() {
    run(&["perft", "--fen", "4k3/8/8/8/8/8/8/4K3 w K -", "--depth", "1"]).exits(0).says("castling rights K");
}

#[test]
fn a_limit_that_is_spent_from_the_start_allows_no_search() {
    for go in ["nodes 0", "movetime 0", "wtime 1 btime 1"] {
        let said = run_on(&format!("position startpos\ngo {go}\n"), &["uci"]).exits(0).stdout;
        assert!(said.contains(" nodes 0 ") && best_moves(&said).len() == 1, "{go}: {said}");
    }
}
