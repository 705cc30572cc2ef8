//! Trees from the cluster: the same however they were made, and whatever their size.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use plymill_job_solve::wire;
use plymill_tree::Document;
use prost::Message;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Server, run, run_on, text, wait_until};
use crate::samples::{self, EXAMPLES};

const ROOK_ENDING: &str = "7k/8/5K2/8/8/8/8/R7 w - -";

fn files(folder: &Path) -> BTreeMap<String, String> {
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    fs::read_dir(folder).unwrap().map(Result::unwrap).map(read).collect()
}

fn trees_of(input: &str, flags: &[&str]) -> BTreeMap<String, String> {
    let folder = TempDir::new().unwrap();
    run_on(input, &[&["solve", "--trees", text(folder.path())], flags].concat()).exits(0);
    run(&["verify", text(folder.path())]).exits(0);
    files(folder.path())
}

#[test]
fn each_mate_gets_a_file_named_by_its_index() {
    let trees = trees_of("", &[EXAMPLES]);
    assert!((1..=12).all(|index| trees.contains_key(&format!("{index}.json"))) && trees.len() == 12);
    let expected = r#"{"format":"plymill-tree","version":1,"id":"back-rank","fen":"6k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1","within":1,"extent":"proof","nodes":[
{"type":"or","left":1,"mate_in":1,"moves":[{"uci":"d1d8","to":1}]},
{"type":"and","left":0,"mate_in":0,"moves":[]}
]}
"#;
    assert_eq!(trees["1.json"], expected);
}

#[test]
fn trees_are_the_same_bytes_for_any_split_or_thread_count() {
    let input = samples::puzzles(40, 40);
    for flags in [
        &["--extent", "proof"][..],
        &["--extent", "wins", "--mate", "3"],
        &["--extent", "full", "--mate", "1"],
    ] {
        let plain = trees_of(&input, &[flags, &["--threads", "1", "--split", "never"]].concat());
        assert!(plain.len() >= 10);
        assert!(
            trees_of(&input, &[flags, &["--threads", "3", "--split", "always", "--memory", "1MB"]].concat())
                == plain
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn trees_are_the_same_bytes_after_a_worker_is_killed() {
    let server = Server::with_lease("3s");
    let folder = TempDir::new().unwrap();
    let input = [samples::puzzles(41, 30), samples::puzzles(42, 30)];
    let mut victim = server.worker();
    let mut solve = server.spawn(&["solve", "--trees", text(folder.path())]);
    solve.feed(&input[0]);
    wait_until("the first row", || !solve.stdout().is_empty());
    victim.signal("STOP");
    solve.feed(&input[1]);
    server.wait_for_leases();
    victim.kill();
    let _survivors = [server.worker(), server.worker()];
    solve.finish().exits(0);
    assert!(files(folder.path()) == trees_of(&input.concat(), &["--threads", "1"]));
}

#[test]
fn a_tree_larger_than_a_message_comes_back_after_a_restart() {
    let mut server = Server::start();
    let folder = TempDir::new().unwrap();
    let _worker = server.worker();
    // The only first move has the whole tree below it, so the worker's subtree is as large.
    let fen = "7k/8/5K2/8/8/8/8/7R b - - dm -5";
    server.run(&["solve", "--fen", fen, "--extent", "full"]).exits(0);
    server.restart();
    server.run(&["job", "results", "last", "--trees", text(folder.path())]).exits(0);
    let Document::Plymill(tree) =
        Document::read(fs::File::open(folder.path().join("1.json")).unwrap()).unwrap()
    else {
        panic!("it is no Plymill tree");
    };
    assert_eq!(tree.nodes[0].moves.len(), 1);
    assert!(wire::encode_tree(&tree).encoded_len() > 4 << 20);
    plymill_referee::verify(&tree).unwrap();
}

#[test]
fn a_tree_past_the_limit_names_a_smaller_extent_and_its_row_keeps_the_answer() {
    let folder = TempDir::new().unwrap();
    let fen = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - dm 3";
    let flags =
        ["solve", "--fen", fen, "--format", "jsonl", "--extent", "full", "--trees", text(folder.path())];
    let row = run(&flags).exits(0).says("1 no_tree").json();
    assert_eq!((&row["status"], &row["line"]), (&json!("mate"), &json!(["h5f7"])));
    let finding = row["findings"].as_array().unwrap().last().unwrap();
    assert!(
        finding["message"].as_str().unwrap().contains("2000000 nodes or 10000000 moves; try --extent wins")
    );
    assert!(files(folder.path()).is_empty());
}

#[test]
fn a_mate_found_before_a_limit_still_gets_its_proof() {
    let puzzle = "6k1/1p3ppp/8/7q/2b5/8/1PP2PP1/R1B1K1N1 w - - dm 12";
    let trees = trees_of(puzzle, &["--nodes", "50000"]);
    assert_eq!(serde_json::from_str::<Value>(&trees["1.json"]).unwrap()["nodes"][0]["mate_in"], 1);
    run_on(puzzle, &["solve", "--nodes", "50000", "--extent", "wins"]).exits(0).says("1 no_tree");
}

#[test]
fn trees_cannot_be_had_from_a_job_that_built_none() {
    let store = TempDir::new().unwrap();
    let folder = TempDir::new().unwrap();
    run(&["solve", "--fen", ROOK_ENDING, "--data", text(store.path())]).exits(0);
    run(&["job", "results", "1", "--data", text(store.path()), "--trees", text(folder.path())])
        .exits(2)
        .says("no trees");
}

#[test]
fn show_writes_a_solution_and_pgn() {
    let morphy = &trees_of("kbK5/pp6/1P6/8/8/8/8/R7 w - - dm 2", &[])["1.json"];
    let solution = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\nWhite mates in 2\n\n\
                    1.Ra6!\n    1...bxa6 2.b7#\n    1...Bc7/Bd6/Be5/Bf4/Bg3/Bh2 2.Rxa7#\n";
    assert_eq!(run_on(morphy, &["show", "-"]).exits(0).stdout, solution);
    assert!(run_on(morphy, &["show", "--moves", "1"]).exits(0).stdout.ends_with("\n\n1.Ra6!\n"));

    let mated = &trees_of("7k/8/5K2/8/8/8/8/R7 b - - 0 40 dm -2", &[])["1.json"];
    let pgn = run_on(mated, &["show", "--format", "pgn"]).exits(0).stdout;
    let moves = "[FEN \"7k/8/5K2/8/8/8/8/R7 b - - 0 40\"]\n\n40... Kg8 (40... Kh7 41. Ra8 Kh6 42. Rh8#) 41. Rh1 Kf8 42. Rh8# 1-0\n";
    assert!(pgn.starts_with("[Event \"Mate in 2\"]\n") && pgn.ends_with(moves), "{pgn}");
}

#[test]
fn a_folder_keeps_no_tree_of_an_earlier_run_and_loses_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    run(&["solve", EXAMPLES, "--trees", text(folder.path())]).exits(0);
    let tree = fs::read_to_string(path("1.json")).unwrap();
    let reformatted =
        serde_json::from_str::<serde_json::Value>(&tree).map(|tree| format!("{tree:#}")).unwrap();
    fs::write(path("70.json"), reformatted).unwrap();
    for (name, content) in
        [("71.json", "{\"format\": \"mine\"}"), ("72.json", ""), ("007.json", &tree), ("best.json", &tree)]
    {
        fs::write(path(name), content).unwrap();
    }
    fs::create_dir(path("73.json")).unwrap();
    let names = || {
        let names = fs::read_dir(folder.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    };
    let before = names();
    run(&["solve", "--fen", "no position", "--server", "127.0.0.1:1", "--trees", text(folder.path())])
        .exits(3);
    assert_eq!(names(), before);
    let [no_mate, mate] = ["6k1/8/8/8/8/8/8/R3K3 w - -", "6k1/5ppp/8/8/8/8/8/R3K3 w - -"];
    run(&["solve", "--fen", no_mate, "--fen", mate, "--mate", "1", "--trees", text(folder.path())]).exits(0);
    assert_eq!(names(), ["007.json", "2.json", "71.json", "72.json", "73.json", "best.json"]);
}

#[test]
fn the_fastest_extent_has_every_best_move_and_no_slower_one() {
    let answers = |extent| {
        let trees = trees_of("7k/8/5K2/8/8/8/8/RR6 b - - dm -3", &["--extent", extent]);
        let tree: serde_json::Value = serde_json::from_str(&trees["1.json"]).unwrap();
        tree["nodes"][1]["moves"].as_array().unwrap().len()
    };
    let [proof, fastest, wins] = ["proof", "fastest", "wins"].map(answers);
    assert!(proof == 1 && proof < fastest && fastest < wins, "{proof}, {fastest}, {wins}");
}
