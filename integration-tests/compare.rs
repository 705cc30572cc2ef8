//! `plymill compare`

use std::fs;

use crate::harness::{Process, Server, column, plymill, run, wait_until};
use crate::runs::Folder;
use crate::train::SMALL;

/// The first learns, and the second does not.
fn command(folder: &Folder, flags: &str) -> Vec<String> {
    let [a, b, shared] =
        [("learns", ""), ("idles", "[learning]\nrate = 0\nfinal_rate = 0"), ("shared", SMALL)]
            .map(|(name, settings)| folder.file(&format!("{name}.toml"), settings));
    let fixed =
        ["compare", &a, &b, "--config", &shared, "--out", &folder.out, "--match-simulations", "8", "--json"];
    fixed.into_iter().chain(flags.split(' ')).map(String::from).collect()
}

fn words(command: &[String]) -> Vec<&str> {
    command.iter().map(String::as_str).collect()
}

#[test]
fn it_survives_a_kill_repeats_nothing_and_is_extended() {
    let folder = Folder::new();
    let compare = |flags| run(&words(&command(&folder, flags)));
    compare("--seeds 2").exits(2).says("needs --games or --minutes");
    let flags = "--seeds 2 --games 150 --match-games 20";
    let mut killed = Process::start(plymill(&words(&command(&folder, flags))));
    wait_until("a rating", || folder.beside("run/a-seed-1/elo.csv").exists());
    killed.kill();

    let verdict = compare(flags).exits(0).json();
    assert_eq!([&verdict["a"], &verdict["b"]], ["learns", "idles"]);
    assert!(
        verdict["elo_low"].as_f64() < verdict["elo"].as_f64()
            && verdict["elo"].as_f64() < verdict["elo_high"].as_f64()
    );
    assert!(fs::read_to_string(folder.beside("run/compare.svg")).unwrap().contains("learns against idles"));
    assert_eq!(fs::read_to_string(folder.beside("run/seed-2.jsonl")).unwrap().lines().count(), 20);
    let network = |run, file| fs::read(folder.beside(&format!("run/{run}/{file}.safetensors"))).unwrap();
    assert!(network("a-seed-1", "generation-0") == network("b-seed-1", "latest"));
    assert!(network("a-seed-1", "generation-0") != network("a-seed-1", "latest"));
    assert!(network("b-seed-1", "latest") != network("b-seed-2", "latest"));

    let more = compare("--seeds 3").exits(0).json();
    assert_eq!(more["seeds"].as_array().unwrap()[..2], verdict["seeds"].as_array().unwrap()[..]);
    compare("--games 100").exits(2).says("can only grow");
    compare("--rate 0.1").exits(2).says("a.learning.rate is 0.005 there");
}

#[test]
fn its_runs_share_a_cluster() {
    let server = Server::start();
    let _worker = server.worker();
    let folder = Folder::new();
    let flags = "--seeds 2 --parallel 2 --games 8 --games-b 4 --match-games 2";
    let verdict = server.run(&words(&command(&folder, flags))).exits(0).json();
    assert_eq!(column(verdict["seeds"].as_array().unwrap(), "seed"), serde_json::json!([1, 2]));
    for (run, games) in [("a-seed-2", "8"), ("b-seed-2", "4")] {
        let table = fs::read_to_string(folder.beside(&format!("run/{run}/generations.csv"))).unwrap();
        assert_eq!(table.lines().last().unwrap().split(',').nth(1), Some(games));
    }
}
