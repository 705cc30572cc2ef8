//! Checking, backing up and restoring a store, and what a full disk does to one.

#[cfg(target_os = "linux")]
mod file_systems;
mod running;
#[cfg(unix)]
mod stopping;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Finished, Process, Server, plymill, run, run_on, text, wait_until};
use crate::samples::{self, ENDLESS, EXAMPLES, MATE_IN_ONE};

const FULL: &str = "the disk is full (a file may grow no larger)";

fn store_is_full(store: &Path) -> String {
    let store = store.display();
    format!(
        "error: cannot write the store in {store}: {FULL}; nothing that was acknowledged is lost; free some space"
    )
}

fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

/// A log may have holes on Unix.
fn room_of(file: &Path) -> u64 {
    let metadata = file.metadata().unwrap();
    cfg_select! {
        unix => 512 * std::os::unix::fs::MetadataExt::blocks(&metadata),
        _ => metadata.len(),
    }
}

fn check(store: &Path) -> Finished {
    run(&["store", "check", "--json", "--data", text(store)])
}

fn back_up(store: &Path, file: &Path) -> Finished {
    run(&["store", "backup", "--data", text(store), "--output", text(file)])
}

fn restore(file: &Path, store: &Path) -> Finished {
    run(&["store", "restore", text(file), "--data", text(store)])
}

/// A scratch folder, and in it a store with one finished job.
fn small_store() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let store = folder.path().join("store");
    run(&["solve", EXAMPLES, "--extent", "proof", "--data", text(&store)]).exits(0);
    (folder, store)
}

/// Everything directly in a folder, with the contents of its files.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// Puzzles that are quick to solve, and take a few megabytes to store.
fn bulky_puzzles() -> String {
    let tag = format!(" c0 \"{}\";\n", "x".repeat(4000));
    samples::puzzles(40, 200).replace('\n', &tag)
}

/// No file of this process can grow beyond `kib`, which stands for a full disk and needs no root.
fn with_room(kib: u32, args: &[&str]) -> Process {
    let mut command = Command::new("sh");
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", 2 * kib);
    command
        .args(["-c", &script, "sh"])
        .arg(plymill(&[]).get_program())
        .args(args)
        .env_remove("PLYMILL_SERVER");
    Process::start(command)
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn jobs_in_every_state_survive_a_kill_a_backup_and_a_restore() {
    let mut server = Server::start();
    let folder = TempDir::new().unwrap();
    let [net, games, paused_games, backup] =
        ["net", "games", "paused", "backup"].map(|name| folder.path().join(name));
    let job = |action, id| server.run(&["job", action, id]).exits(0);
    let unsealed = |done: u64| {
        let mut client = server.spawn(&["solve"]);
        let before = server.last_job()["id"].clone();
        client.feed(&MATE_IN_ONE.repeat(done as usize));
        wait_until("its rows", || {
            Some(server.last_job()).is_some_and(|job| job["id"] != before && job["done"] == done)
        });
        client
    };
    run(&["net", "new", "--hidden", "32", "--output", text(&net)]).exits(0);
    server
        .run(&["selfplay", "--net", "none", "--games", "5", "--out", text(&paused_games), "--detach"])
        .exits(0);
    job("pause", "1");
    let worker = server.worker();
    server.run(&["solve", EXAMPLES, "--extent", "proof"]).exits(0);
    server.run(&["selfplay", "--games", "9", "--net", text(&net), "--out", text(&games)]).exits(0);
    let failed = unsealed(2);
    failed.signal("INT");
    failed.wait().exits(130);
    unsealed(3).kill();
    for _ in 6..=9 {
        server.run(&["solve", "--detach", "--time", "0", "--fen", ENDLESS.trim(), EXAMPLES]).exits(0);
    }
    wait_until("all but the endless puzzles", || {
        server.run(&["job", "list", "--json"]).json().as_array().unwrap()[5..]
            .iter()
            .all(|job| job["done"] == 13)
    });
    drop(worker);
    for (action, id) in [("pause", "7"), ("cancel", "8"), ("cancel", "9"), ("delete", "9")] {
        job(action, id);
    }
    let everything = |server: &Server| {
        let rows = ["2", "4", "5", "6", "7", "8"]
            .map(|id| server.run(&["job", "results", id, "--no-wait", "--format", "jsonl"]).rows());
        let games = server.run(&["export", "3", "--format", "pgn", "--output", "-"]).exits(0).stdout;
        (server.run(&["job", "list", "--json"]).exits(0).json(), rows, games)
    };
    let before = everything(&server);
    let states: Value = before.0.as_array().unwrap().iter().map(|job| job["state"].clone()).collect();
    assert_eq!(
        states,
        json!(["paused", "done", "done", "failed", "running", "running", "paused", "cancelled"])
    );
    assert_eq!(before.1.each_ref().map(Vec::len), [13, 2, 3, 13, 13, 13]);

    server.restart();
    assert_eq!(everything(&server), before);
    server.process.kill();
    let findings = check(&server.store()).exits(0).json();
    assert_eq!([&findings["jobs"], &findings["results"], &findings["networks"]], [8, 66, 1]);
    back_up(&server.store(), &backup).exits(0).says("Backed up 8 jobs");
    fs::remove_dir_all(server.store()).unwrap();
    restore(&backup, &server.store()).exits(0).says("Restored 8 jobs");
    assert_eq!(check(&server.store()).exits(0).json(), findings);

    server.restart();
    assert_eq!(everything(&server), before);
    let _worker = server.worker();
    server.run(&["job", "resume", "1"]).exits(0);
    server.run(&["job", "watch", "1"]).exits(0).says("5 games");
    assert_eq!(
        server.run(&["solve", "--detach", EXAMPLES]).exits(0).stdout,
        "10\n",
        "a deleted job's id stays used"
    );
}

#[test]
fn a_restore_gives_back_the_space_of_deleted_jobs() {
    let (folder, store) = small_store();
    let [backup, restored] = ["backup", "restored"].map(|name| folder.path().join(name));
    run_on(&bulky_puzzles(), &["solve", "--data", text(&store)]).exits(0);
    run(&["job", "delete", "2", "--data", text(&store)]).exits(0);
    back_up(&store, &backup).exits(0);
    fs::create_dir_all(restored.join(".restoring/left by a killed restore")).unwrap();
    restore(&backup, &restored).exits(0).says("Restored 1 job ");
    assert!(!restored.join(".restoring").exists());
    let [before, after] = [&store, &restored].map(|store| room_of(&store.join("db")));
    assert!(after * 4 < before, "{after} bytes, from {before}");
    assert_eq!(check(&restored).exits(0).json(), check(&store).exits(0).json());
}

#[test]
fn a_bad_backup_is_refused_with_its_cause_and_leaves_nothing() {
    let (folder, store) = small_store();
    let [file, target] = ["backup", "restored"].map(|name| folder.path().join(name));
    back_up(&store, &file).exits(0);
    let backup = fs::read(&file).unwrap();
    let altered = |at: usize| [&backup[..at], &[backup[at] ^ 2], &backup[at + 1..]].concat();
    restore(&file, &store).exits(2).says("is not empty");
    for (bytes, cause) in [
        (backup[..backup.len() - 1].to_vec(), "the backup is cut short"),
        (altered(32), "the backup has been altered or damaged"),
        (altered(23), "it has backup version 3, and this release reads only 1"),
        (altered(31), "it has store format 3"),
        (MATE_IN_ONE.into(), "it is not a Plymill backup"),
    ] {
        fs::write(&file, bytes).unwrap();
        restore(&file, &target).exits(2).says(&format!("{}: {cause}", text(&file)));
        assert_eq!(contents(folder.path()).into_keys().collect::<Vec<_>>(), [file.clone(), store.clone()]);
    }
    back_up(&store, &store.join("db")).exits(2).says("among the store's own files");
    check(&store).exits(0);
}

#[test]
fn damaged_files_are_a_fault() {
    let (_folder, store) = small_store();
    check(&store).exits(0);
    let mut log = fs::read(store.join("db")).unwrap();
    let title = b"puzzles.epd";
    for at in (0..log.len()).filter(|&at| log[at..].starts_with(title)).collect::<Vec<_>>() {
        log[at] ^= 1;
    }
    fs::write(store.join("db"), log).unwrap();
    let findings = check(&store).exits(1).json();
    assert!(findings["faults"][0]["cause"].as_str().unwrap().contains("fails its checksum"), "{findings}");
}

#[test]
fn a_missing_locked_or_newer_store_says_so_and_is_left_alone() {
    let mut server = Server::start();
    let folder = TempDir::new().unwrap();
    let [backup, out, missing] = ["backup", "out", "missing"].map(|name| folder.path().join(name));
    let readers: [&[&str]; 6] = [
        &["store", "check"],
        &["store", "backup", "--output", text(&backup)],
        &["job", "list"],
        &["job", "resume", "1"],
        &["status"],
        &["export", "1", "--format", "pgn", "--output", "-"],
    ];
    let makers: [&[&str]; 4] = [
        &["coordinator", "--listen", "127.0.0.1:0"],
        &["solve", EXAMPLES],
        &["find", "--fen", "k7/8/1K6/8/8/8/8/7R w - -", "--depth", "3", "--check-depth", "3"],
        &["selfplay", "--net", "none", "--games", "1", "--out", text(&out)],
    ];
    let on = |command: &[&str], store: &Path| run(&[command, &["--data", text(store)]].concat());
    for command in readers {
        on(command, &missing).exits(2).says("there is no store in");
    }
    assert!(contents(folder.path()).is_empty());
    for command in readers.iter().chain(&makers) {
        on(command, &server.store()).exits(3).says("is in use by another process");
    }
    server.process.kill();
    fs::write(server.store().join("plymill-format"), "3\n").unwrap();
    let before = contents(&server.store());
    for command in readers.iter().chain(&makers) {
        on(command, &server.store()).exits(3).says("has format 3, and this release reads format 2");
    }
    assert!(contents(&server.store()) == before && !backup.exists());
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn clients_and_workers_ride_out_a_full_disk() {
    let mut server = Server::start();
    let input = bulky_puzzles();
    let store = server.store();
    let address = server.url.replace("http://", "");
    server.process.kill();
    let serve = ["coordinator", "--data", text(&store), "--listen", &address];
    with_room(16, &serve).wait().exits(3).says(&store_is_full(&store));

    let coordinator = with_room(600, &serve);
    coordinator.wait_to_say("listening on");
    let _worker = server.worker();
    let mut solve = server.spawn(&["solve", "--format", "jsonl"]);
    solve.feed(MATE_IN_ONE);
    wait_until("the first row", || !solve.stdout().is_empty());
    solve.feed(&input);
    let said = coordinator.wait().exits(3).says(&store_is_full(&store)).stderr;
    assert!(!said.contains("too large"), "the system's or sled's words: {said}");
    let stored = check(&store).exits(0).json()["results"].as_u64().unwrap();
    assert!(stored >= solve.stdout().lines().count() as u64, "a row was sent before it was stored");
    server.restart();
    assert_eq!(solve.finish().exits(0).answers(), samples::answers(&format!("{MATE_IN_ONE}{input}")));
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn an_embedded_run_goes_on_after_a_full_disk() {
    let folder = TempDir::new().unwrap();
    let [out, undisturbed] = ["out", "undisturbed"].map(|name| folder.path().join(name));
    let play =
        |out| ["selfplay", "--net", "none", "--games", "300", "--simulations", "4", "--out", text(out)];
    with_room(200, &play(&out)).finish().exits(3).says(&store_is_full(&out.join("store")));
    let [games, expected] = [&out, &undisturbed].map(|out| {
        run(&play(out)).exits(0);
        run(&["export", text(out), "--format", "pgn", "--output", "-"]).exits(0).stdout
    });
    assert_eq!(games, expected);
    assert_eq!(check(&out.join("store")).exits(0).json()["results"], 300);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_restore_on_a_full_disk_leaves_nothing() {
    let (folder, store) = small_store();
    let [backup, restored] = ["backup", "restored"].map(|name| folder.path().join(name));
    back_up(&store, &backup).exits(0);
    let before = contents(folder.path());
    let args = ["store", "restore", text(&backup), "--data", text(&restored)];
    with_room(4, &args).finish().exits(3).says(&format!("{}: {FULL}; nothing was changed", text(&restored)));
    assert_eq!(contents(folder.path()), before);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn an_output_on_a_full_disk_is_named_and_leaves_nothing() {
    let server = Server::start();
    let _worker = server.worker();
    let folder = TempDir::new().unwrap();
    let [games, trees, many] = ["games", "trees", "many.epd"].map(|name| folder.path().join(name));
    fs::write(&many, MATE_IN_ONE.repeat(200)).unwrap();
    server.run(&["selfplay", "--net", "none", "--games", "9", "--out", text(&games)]).exits(0);
    server.run(&["solve", text(&many)]).exits(0);
    server.run(&["solve", EXAMPLES, "--extent", "proof"]).exits(0);
    let before = contents(folder.path());
    let fails = |args: &[&str], path: &str| {
        let said = with_room(1, &[args, &["--server", &server.url]].concat()).finish().exits(3).stderr;
        assert!(said.starts_with(&format!("error: cannot write {path}")), "{said}");
        assert!(said.ends_with(&format!(": {FULL}; free some space and start again\n")), "{said}");
        assert_eq!(said.matches(": ").count(), 2, "{said}");
    };
    let commands: [(&[&str], &[&str]); 4] = [
        (&["job", "results", "2"], &["rows.csv", "rows.jsonl", "rows.pgn", "rows.epd", "rows.html", "rows"]),
        (&["export", "1"], &["games.pgn", "games.jsonl", "games.gif"]),
        (&["export", "1", "--format", "npz"], &["shards"]),
        (&["store", "backup"], &["backup"]),
    ];
    for (command, names) in commands {
        for path in names.iter().map(|name| folder.path().join(name)) {
            fails(&[command, &["--output", text(&path)]].concat(), text(&path));
            assert_eq!(contents(folder.path()), before);
        }
    }
    fails(&["job", "results", "3", "--trees", text(&trees), "--output", "/dev/null"], text(&trees));
}
