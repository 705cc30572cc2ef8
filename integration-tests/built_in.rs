//! The network that ships in the program.

use crate::harness::{run, run_on};
use crate::runs::Folder;

const FILE: &str = "crates/net/builtin/network.safetensors";

fn hash() -> String {
    run(&["net", "show", FILE, "--json"]).exits(0).json()["hash"].as_str().unwrap().into()
}

#[test]
fn it_is_the_file_that_its_record_describes_and_within_its_size() {
    assert_eq!(run(&["net", "show", "--json"]).exits(0).json()["hash"], hash());
    assert!(include_str!("../crates/net/builtin/README.md").contains(&hash()));
    assert!(plymill_net::BUILT_IN_FILE.len() <= 4_000_000);
}

#[test]
fn a_new_run_plays_with_it_and_an_old_run_keeps_its_own() {
    let folder = Folder::new();
    run(&["selfplay", "--out", &folder.out, "--games", "1"]).exits(0);
    assert_eq!(folder.games()[0]["network"], hash());

    let plain = Folder::played(&["--games", "1", "--net", "None"]);
    run(&["selfplay", "--out", &plain.out, "--games", "2"]).exits(0);
    assert_eq!(plain.games()[1]["network"], "none");
    plain.play(&["--net", "builtin"]).exits(2).says("network is none there");
}

#[test]
fn it_is_the_opponent_in_a_match_and_far_stronger_than_the_plain_evaluator() {
    let score = run(&["match", "none", "--games", "20", "--simulations", "50", "--json"]).exits(0).json();
    assert_eq!(score["b"]["network"], hash());
    assert!(score["share"].as_f64().unwrap() <= 0.1, "{score}");
}

#[test]
fn it_answers_in_play_and_uci() {
    let said = |typed: &str, args: &[&str]| run_on(typed, args).exits(0).stdout;
    let play = |net: &[&str]| said("e4\nd4\n", &[&["play", "--simulations", "50"], net].concat());
    assert_eq!(play(&[]), play(&["--net", FILE]));
    assert_ne!(play(&[]), play(&["--net", "none"]));

    let script = "setoption name UCI_Variant value pawnwars\nposition startpos\ngo nodes 300\n";
    let line =
        |net: &[&str]| said(script, &[&["uci"], net].concat()).rsplit(" pv ").next().unwrap().to_owned();
    assert_eq!(line(&[]), line(&["--net", FILE]));
    assert_ne!(line(&[]), line(&["--net", "none"]));
}

#[test]
fn a_run_that_began_with_an_earlier_built_in_network_goes_on_under_that_name() {
    const EARLIER: &str = "bbc947252c91180459c5f1d6b69d67b985776a83441467fc08a3192c6a8d22f9";
    let folder = Folder::played(&["--games", "1"]);
    let record = std::fs::read_to_string(folder.beside("run/run.toml")).unwrap();
    folder.file("run/run.toml", record.replace("network = \"none\"", &format!("network = \"{EARLIER}\"")));
    // It is past the settings, and stops only because this job did not really have that network.
    folder.play(&["--net", "builtin"]).exits(3).says("is not the job that run.toml describes");
}
