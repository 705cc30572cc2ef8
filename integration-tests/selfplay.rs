//! `plymill selfplay`: the same games however they are played, and what it refuses.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use plymill_net::Weights;
use serde_json::{Value, json};

use crate::harness::{Finished, Process, Server, plymill, run, wait_until};
use crate::runs::Folder;

/// Slow enough that a test can act while the games are being played.
const LONG: [&str; 4] = ["--games", "60", "--simulations", "1500"];
const ENDING: &str = "4k3/ppp5/8/8/8/8/PPP5/4K3 b - - 0 1";

fn network(folder: &Folder, architecture: &str, seed: u64) -> String {
    let weights = Weights::random(architecture.parse().unwrap(), seed).unwrap();
    folder.file(&format!("{seed}.safetensors"), weights.to_bytes())
}

fn wait_for_games(server: &Server, more_than: u64) -> u64 {
    let done = || server.run(&["job", "list", "--json"]).json()[0]["done"].as_u64().unwrap_or(0);
    wait_until("more games", || done() > more_than);
    done()
}

/// The line that counts results, which has no timing in it.
fn results(stderr: &str) -> &str {
    stderr.lines().find(|line| line.contains("king moves")).unwrap()
}

/// Compares a [`LONG`] run with one that nothing has disturbed, which is played once for all tests.
#[track_caller]
fn assert_undisturbed(folder: &Folder, finished: &Finished) {
    static CALM: LazyLock<(Finished, Finished)> = LazyLock::new(|| {
        let calm = Folder::new();
        (calm.play(&LONG).exits(0), calm.jsonl())
    });
    let (played, games) = &*CALM;
    assert_eq!(results(&finished.stderr), results(&played.stderr));
    folder.assert_games(&games.stdout);
}

#[test]
fn threads_and_workers_change_no_game() {
    let server = Server::start();
    let _workers = [server.worker(), server.worker()];
    for architecture in [None, Some("flat 64"), Some("residual 1x8")] {
        let served = Folder::new();
        let net = architecture.map_or("none".into(), |architecture| network(&served, architecture, 1));
        let flags = ["--games", "24", "--preset", "recipe", "--simulations", "8", "--net", &net];
        server.run(&served.command(&flags)).exits(0).says("24 games: ").says("simulations a second");
        for threads in ["1", "3"] {
            Folder::played(&[&flags[..], &["--threads", threads]].concat()).assert_same_games(&served);
        }
        assert!(served.games().iter().map(|game| game["game"].as_u64().unwrap()).eq(1..=24));
    }
}

#[test]
fn another_seed_gives_other_games() {
    let [one, other] =
        ["1", "9223372036854775807"].map(|seed| Folder::played(&["--games", "3", "--seed", seed]));
    assert_ne!(one.games(), other.games());
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn killing_a_worker_or_the_coordinator_changes_no_game() {
    let mut server = Server::with_lease("2s");
    let folder = Folder::new();
    let mut victim = server.worker();
    let selfplay = server.spawn(&folder.command(&LONG));
    let done = wait_for_games(&server, 0);
    victim.signal("STOP");
    server.wait_for_leases();
    victim.kill();
    let _survivor = server.worker();
    wait_for_games(&server, done);
    server.restart();
    let finished = selfplay.finish().exits(0);
    assert_undisturbed(&folder, &finished);
}

#[test]
fn an_embedded_run_survives_a_kill_at_any_moment() {
    let folder = Folder::new();
    for millis in [5, 10, 20, 40, 80, 160, 320, 640] {
        let _killed = Process::start(plymill(&folder.command(&[&LONG[..], &["--threads", "1"]].concat())));
        thread::sleep(Duration::from_millis(millis));
    }
    assert_undisturbed(&folder, &folder.play(&LONG).exits(0).says("60 games: "));
}

#[test]
fn a_job_whose_id_was_never_recorded_is_not_made_twice() {
    let folder = Folder::played(&["--games", "5"]);
    let record = Path::new(&folder.out).join("run.toml");
    fs::write(&record, fs::read_to_string(&record).unwrap().replace("id = 1\n", "")).unwrap();
    folder.play(&["--games", "8"]).exits(0).says("Played 3 in");
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_paused_or_cancelled_run_is_continued() {
    let server = Server::start();
    let folder = Folder::new();
    let detach = folder.command(&[&LONG[..], &["--detach"]].concat());
    assert_eq!(server.run(&detach).exits(0).says("waiting for a worker").stdout, "1\n");
    server.run(&["job", "pause", "1"]).exits(0);
    let selfplay = server.spawn(&folder.command(&LONG));
    // One worker holds early games, so that the cancelled job has a gap.
    let holder = server.worker();
    wait_for_games(&server, 0);
    holder.signal("STOP");
    let _worker = server.worker();
    wait_for_games(&server, server.last_job()["done"].as_u64().unwrap() + 4);
    server.run(&["job", "cancel", "1"]).exits(0);
    selfplay.finish().exits(3).says("cancelled");
    folder.jsonl().says("of 60 games; the rest are not finished");
    holder.signal("CONT");

    let finished = folder.play(&[]).exits(0);
    assert_undisturbed(&folder, &finished);
}

#[test]
fn a_run_that_was_cancelled_before_its_first_game_is_continued() {
    let server = Server::start();
    let folder = Folder::new();
    for job in ["1", "2"] {
        assert_eq!(server.run(&folder.command(&["--games", "4", "--detach"])).exits(0).stdout.trim(), job);
        server.run(&["job", "cancel", job]).exits(0);
    }
    let _worker = server.worker();
    folder.play(&[]).exits(0).says("4 games: ");
}

#[test]
fn an_extended_run_equals_a_long_one() {
    let folder = Folder::new();
    let net = network(&folder, "flat 64", 1);
    let book =
        format!("\u{feff}# two openings\r\n\r\n{ENDING}\r\n4k3/p7/8/8/8/8/P7/4K3 w - - id \"epd\";\r\n");
    let book = folder.file("book.epd", book.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let flags = ["--net", &net, "--openings", &book, "--seed", "5", "--incentives", "white"];
    let long = Folder::played(&[&flags[..], &["--games", "12"]].concat());
    folder.play(&[&flags[..], &["--games", "5"]].concat()).exits(0);
    for file in [&net, &book] {
        fs::remove_file(file).unwrap();
    }
    folder.play(&["--games", "12"]).exits(0).says("12 games: ").says("Played 7 in");
    folder.play(&["--games", "12"]).exits(0).says("complete already");
    folder.assert_same_games(&long);
    assert!(folder.games().iter().enumerate().all(|(at, game)| (game["fen"] == ENDING) == (at % 2 == 0)));
}

#[test]
fn a_flag_outranks_the_file_and_the_file_the_preset() {
    let folder = Folder::new();
    let config = folder.file(
        "settings.toml",
        "seed = 3\n[search]\nsimulations = 9\ntemperature = 0.3\n[incentives.white]\nforward = 7\n",
    );
    let flags = [
        "--games",
        "1",
        "--preset",
        "alphapawnwars",
        "--config",
        &config,
        "--simulations",
        "5",
        "--incentives",
        "white",
        "--random-plies",
        "2-4",
    ];
    folder.play(&flags).exits(0);
    folder.play(&flags).exits(0);
    let job =
        run(&["job", "show", "1", "--data", &format!("{}/store", folder.out), "--json"]).exits(0).json();
    for (field, value) in [
        ("/kind", json!("selfplay")),
        ("/settings/seed", json!(3)),
        ("/settings/search/root", json!("puct")),
        ("/settings/search/simulations", json!(5)),
        ("/settings/search/temperature", json!(0.3)),
        ("/settings/incentives/white/forward", json!(7.0)),
        ("/settings/incentives/black", Value::Null),
        ("/settings/starts/random_plies", json!([2, 4])),
        ("/summary/failed", json!(0)),
    ] {
        assert_eq!(job.pointer(field), Some(&value), "{field}");
    }
}

#[test]
fn settings_that_differ_from_the_run_are_named() {
    let server = Server::start();
    let folder = Folder::played(&["--games", "2"]);
    let net = network(&folder, "flat 64", 1);
    for (flags, words) in [
        (["--simulations", "64"], "search.simulations is 32 there, not 64"),
        (["--seed", "7"], "seed is 0 there, not 7"),
        (["--incentives", "black"], "incentives.black is unset there, not set"),
        (["--preset", "alphapawnwars"], "search.root is gumbel there, not puct"),
        (["--net", &net], "network is none there"),
        (["--fen", ENDING], "openings is "),
        (["--server", &server.url], "server is unset there"),
        (["--games", "1"], "games is 2 there, not 1"),
    ] {
        folder.play(&flags).exits(2).says(words);
    }
    assert_eq!(folder.games().len(), 2);
}

#[test]
fn bad_input_is_refused_before_anything_is_made() {
    let folder = Folder::new();
    let whole = fs::read(network(&folder, "flat 64", 1)).unwrap();
    let cut = folder.file("cut.safetensors", &whole[..whole.len() - 1]);
    let book = folder.file("book.fen", format!("{ENDING}\n\n4k3/8/8/8/8/8/8/R3K3 w - -\n"));
    let empty = folder.file("empty.fen", "# nothing\n");
    let misspelt = folder.file("misspelt.toml", "[search]\nsimulatons = 9\n");
    let impossible = folder.file("impossible.toml", "seed = 1\n[search]\ntemperature = -1\n");
    for (flags, words) in [
        (["--net", &cut], "cut.safetensors: the file is cut short"),
        (["--net", "missing.safetensors"], "missing.safetensors: "),
        (["--openings", &book], "book.fen:3: "),
        (["--openings", &empty], "holds no position"),
        (["--fen", "4k3/8/8/8/8/8/8/4K3 w - -"], "--fen: "),
        (["--config", &misspelt], "misspelt.toml:2: unknown field `simulatons`"),
        (["--config", &impossible], "impossible.toml:3: "),
        (["--simulations", "0"], "simulations"),
        (["--random-plies", "5-2"], "random_plies"),
        (["--random-endings", "NaN"], "random_endings"),
        (["--seed", "9223372036854775808"], "--seed"),
    ] {
        folder.play(&[&flags[..], &["--games", "1"]].concat()).exits(2).says(words);
    }
    folder.play(&[]).exits(2).says("needs --games");
    assert!(!Path::new(&folder.out).exists());
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_second_command_on_a_run_is_refused() {
    let server = Server::start();
    let folder = Folder::new();
    let first = server.spawn(&folder.command(&["--games", "2"]));
    first.wait_to_say("waiting for a worker");
    folder.play(&[]).exits(2).says("another command is working on this run");
    first.signal("INT");
    first.wait().exits(130).says("plymill job cancel 1");
}

#[test]
fn a_server_that_never_answered_does_not_bind_the_run() {
    let mut server = Server::start();
    let folder = Folder::new();
    server.process.kill();
    server.run(&folder.command(&["--games", "2"])).exits(3).says("cannot reach");
    folder.play(&["--games", "2"]).exits(0);
}

#[test]
fn perft_knows_pawn_wars() {
    let perft = |flags: &[&str]| run(&[&["perft", "--variant", "pawnwars", "--depth", "4"], flags].concat());
    assert_eq!(perft(&[]).exits(0).stdout, "98766\n");
    perft(&["--fen", "4k3/8/8/8/8/8/8/R3K3 w - -"]).exits(2).says("--fen: ");
}
