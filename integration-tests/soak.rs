//! Faults in a seeded mix, over both kinds of job at once. `checks/soak.py` is the long version.

use std::fs;

use tempfile::TempDir;

use crate::harness::{Process, Server, run, run_on, text, wait_until};
use crate::samples;

const FAULTS: usize = 12;
const PUZZLES_PER_FAULT: usize = 8;

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_mix_of_faults_changes_no_row_tree_or_game() {
    let mut server = Server::with_lease("1s");
    let folder = TempDir::new().unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    let [trees, games, calm_trees, calm_games] =
        ["t", "g", "calm-t", "calm-g"].map(|name| folder.path().join(name));
    let solve = |trees| ["solve", "--format", "jsonl", "--trees", text(trees)];
    let play = |out, games| {
        ["selfplay", "--net", "none", "--simulations", "8", "--out", text(out), "--games", games]
    };
    let counts: Vec<String> = (1..=FAULTS).map(|fault| (20 * fault).to_string()).collect();
    let input = samples::puzzles(50, FAULTS * PUZZLES_PER_FAULT);
    let lines: Vec<&str> = input.split_inclusive('\n').collect();

    let mut workers = [server.worker(), server.worker()];
    let mut solver = server.spawn(&solve(&trees));
    let mut faults: Vec<usize> = (0..FAULTS).map(|fault| fault % 3).collect();
    rng.shuffle(&mut faults);
    for (round, (fault, count)) in faults.into_iter().zip(&counts).enumerate() {
        // New work goes to stopped workers, so each fault is sure to land on unfinished work of both kinds.
        let signal = |workers: &[Process], name| workers.iter().for_each(|worker| worker.signal(name));
        signal(&workers, "STOP");
        solver.feed(&lines[round * PUZZLES_PER_FAULT..][..PUZZLES_PER_FAULT].concat());
        server.run(&[&play(&games, count)[..], &["--detach"]].concat()).exits(0);
        match fault {
            0 => workers[rng.usize(..2)] = server.worker(),
            1 => {
                signal(&workers, "CONT");
                wait_until("a row", || solver.stdout().lines().count() > round * PUZZLES_PER_FAULT);
                server.restart();
            }
            _ => wait_until("the workers to be given up", || server.status()["leased_units"] == 0),
        }
        signal(&workers, "CONT");
        // No unit meets two faults, so none can be blamed for them.
        wait_until("the rows", || solver.stdout().lines().count() == (round + 1) * PUZZLES_PER_FAULT);
        server.run(&play(&games, count)).exits(0);
    }

    assert_eq!(solver.finish().exits(0).answers(), run_on(&input, &solve(&calm_trees)).exits(0).answers());
    let names: Vec<_> = fs::read_dir(&calm_trees).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    for name in &names {
        assert_eq!(fs::read(trees.join(name)).unwrap(), fs::read(calm_trees.join(name)).unwrap(), "{name:?}");
    }
    run(&play(&calm_games, &counts[FAULTS - 1])).exits(0);
    let export = |out| ["export", text(out), "--format", "jsonl", "--output", "-"];
    assert!(server.run(&export(&games)).exits(0).stdout == run(&export(&calm_games)).exits(0).stdout);
    server.process.kill();
    let findings = run(&["store", "check", "--json", "--data", text(&server.store())]).exits(0).json();
    assert_eq!([&findings["results"], &findings["trees"]], [lines.len() + 20 * FAULTS, names.len()]);
}
