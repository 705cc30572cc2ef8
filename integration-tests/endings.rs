//! Exact endings of Pawn Wars: `ending`, perfect play, games that stop early, and `net test`.

use serde_json::{Value, json};

use crate::fake_worker::FakeWorker;
use crate::harness::{Server, column, run, run_on};
use crate::runs::Folder;

/// Only Ke3 wins, by taking the opposition. A short search cannot prove that.
const WON: &str = "8/8/8/4k3/8/8/3KP3/8 w - - 0 1";

fn ending(fen: &str) -> Value {
    run(&["ending", "--fen", fen, "--json"]).exits(0).json()
}

fn uci(commands: &str, flags: &[&str]) -> String {
    run_on(commands, &[&["uci", "--net", "none"], flags].concat()).exits(0).stdout
}

#[test]
fn an_ending_gives_every_moves_result_or_says_that_it_does_not_fit() {
    let race = ending("7k/8/P7/8/8/8/8/K7 w - - 0 1");
    assert_eq!([&race["value"], &race["plies"]], [1, 3]);
    assert_eq!(race["moves"][0], json!({ "san": "a7", "uci": "a6a7", "value": 1, "plies": 3 }));
    assert_eq!(column(race["moves"].as_array().unwrap(), "plies"), json!([3, 5, 5, 5]));

    let drawn = ending("k7/8/P7/8/8/8/8/K7 b - - 120 1");
    assert_eq!((&drawn["value"], &drawn["plies"]), (&json!(0), &Value::Null));
    let mated = ending("8/8/8/8/8/2p5/Ppk5/K7 w - -");
    assert_eq!((&mated["value"], &mated["plies"], &mated["moves"]), (&json!(-1), &json!(0), &json!([])));

    let start = "4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - -";
    run(&["ending", "--fen", start, "--memory", "8MiB"]).exits(3).says("does not fit in 8.0 MiB");
    run(&["ending", "--fen", "4k3/8/8/8/8/8/8/R3K3 w - -"]).exits(2).says("only kings and pawns");
}

#[test]
fn uci_and_play_are_perfect_unless_told_not_to_be() {
    let solved = ending(WON);
    let moves = solved["plies"].as_u64().unwrap().div_ceil(2);
    let go = format!("position fen {WON}\ngo nodes 1\n");
    assert!(uci(&go, &[]).contains(&format!("score mate {moves} ")));
    assert!(uci(&go, &["--no-exact-endings"]).contains("score cp"));
    assert!(uci(&format!("setoption name ExactEndings value false\n{go}"), &[]).contains("score cp"));

    let play = ["play", "--color", "black", "--simulations", "1", "--fen", WON];
    assert!(run(&play).exits(0).stdout.contains(&format!("it wins within {moves} moves")));
    assert!(run(&[&play[..], &["--no-exact-endings"]].concat()).exits(0).stdout.contains("it expects"));
}

#[test]
fn the_fifty_move_rule_changes_the_perfect_move() {
    let at = |clock| uci(&format!("position fen {}\ngo nodes 1\n", WON.replace(" 0 1", clock)), &[]);
    assert!(at(" 0 1").contains("score mate") && at(" 99 1").contains("score cp 0"));
}

#[test]
fn without_time_or_memory_for_the_tablebase_the_search_moves() {
    let position = "position fen 4k3/2p5/8/8/8/8/1P1P4/4K3 w - -";
    for commands in [
        format!("{position}\ngo wtime 1 btime 1\n"),
        format!("setoption name Hash value 1\n{position}\ngo nodes 9\n"),
    ] {
        let said = uci(&commands, &[]);
        assert!(said.contains("bestmove") && !said.contains("0000") && !said.contains(" nodes 0 "), "{said}");
    }
    assert!(uci(&format!("{position}\ngo nodes 9\n"), &[]).contains(" nodes 0 "));
}

#[test]
fn games_stop_with_the_tablebases_result_whatever_the_memory() {
    let flags = ["--games", "40", "--preset", "recipe", "--exact-endings"];
    let folder = Folder::played(&flags);
    folder.assert_same_games(&Folder::played(&[&flags[..], &["--memory", "1MB", "--threads", "1"]].concat()));
    run(&["store", "check", "--data", &format!("{}/store", folder.out)]).exits(0);

    let played_out = Folder::played(&flags[..4]);
    played_out.play(&["--exact-endings"]).exits(2).says("exact_endings is false there");
    let mut solved = 0;
    for (game, whole) in folder.games().iter().zip(played_out.games()) {
        let moves = game["moves"].as_array().unwrap();
        assert_eq!(moves[..moves.len() - 1], whole["moves"].as_array().unwrap()[..moves.len() - 1]);
        solved += usize::from(game["ending"] == "solved");
    }
    assert!((1..40).contains(&solved), "{solved}");

    let game = &Folder::played(&["--games", "1", "--exact-endings", "--fen", WON]).games()[0];
    assert_eq!([&game["result"], &game["search_values"]], [&json!("1-0"), &json!([1.0])]);
    let wins = ending(WON)["moves"].as_array().unwrap().iter().filter(|each| each["value"] == 1).count();
    assert_eq!(game["policies"][0].as_object().unwrap().len(), wins);

    let score = run(&["match", "none", "none", "--games", "2", "--fen", WON, "--exact-endings", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        [&score["endings"]["solved"], &score["as_white"]["wins"], &score["as_black"]["losses"]],
        [2, 1, 1]
    );
}

#[tokio::test]
async fn a_worker_of_an_earlier_release_gets_neither_exact_endings_nor_a_pattern_network() {
    let server = Server::start();
    let mut earlier = FakeWorker::register_for(&server, "selfplay").await;
    let pattern = Folder::new();
    let weights = plymill_net::Weights::random("pattern 1".parse().unwrap(), 0).unwrap();
    let network = pattern.file("net", weights.to_bytes());
    for flags in [&["--exact-endings"][..], &["--net", &network], &[]] {
        let said = server
            .run(&Folder::new().command(&[&["--games", "1", "--detach"], flags].concat()))
            .exits(0)
            .stderr;
        assert_eq!(said.contains("waiting for a worker"), !flags.is_empty());
    }
    assert_eq!(Vec::from_iter(earlier.pull().await.iter().map(|lease| lease.job)), [3]);
}

#[test]
fn a_test_is_decided_by_its_seed_and_tells_a_trained_network_from_a_random_one() {
    let folder = Folder::new();
    let random =
        folder.file("random", plymill_net::Weights::random("flat 8".parse().unwrap(), 0).unwrap().to_bytes());
    let test = |net: &str| {
        run(&["net", "test", net, "--positions", "300", "--pawns", "2", "--json"]).exits(0).json()
    };
    let (trained, untrained) = (test("builtin"), test(&random));
    assert_eq!((&trained, &trained["positions"]), (&test("builtin"), &json!(300)));
    assert!(trained["share_high"].as_f64() < Some(0.1) && untrained["share_low"].as_f64() > Some(0.2));
}
