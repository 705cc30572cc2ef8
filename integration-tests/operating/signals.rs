//! A command that is told to stop does so, whatever it is waiting for, and leaves nothing behind.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use crate::harness::{Process, Server, plymill, run, text, wait_until};
use crate::runs::Folder;
use crate::samples::{ENDLESS, MATE_IN_ONE};

const STOPS: [&str; 3] = ["INT", "TERM", "HUP"];

/// Starts `plymill` by a shell's `script`, in which it is `"$@"`. Its temporary files go to `scratch`.
fn start(script: &str, scratch: &Path, args: &[&str]) -> Process {
    let plymill = plymill(args);
    let mut shell = Command::new("sh");
    shell.args(["-c", script, "sh"]).arg(plymill.get_program()).args(args);
    for (name, _) in plymill.get_envs() {
        shell.env_remove(name);
    }
    shell.env("TMPDIR", scratch).current_dir(scratch);
    Process::start(shell)
}

fn files_in(folder: &TempDir) -> usize {
    fs::read_dir(folder).unwrap().count()
}

/// A named pipe, which this test holds open and never empties.
struct Pipe {
    path: PathBuf,
    end: File,
    _folder: TempDir,
}

impl Pipe {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        let end = File::options().read(true).write(true).custom_flags(libc::O_NONBLOCK).open(&path).unwrap();
        Self { path, end, _folder: folder }
    }

    fn full() -> Self {
        let mut pipe = Self::new();
        pipe.fill();
        pipe
    }

    fn fill(&mut self) {
        let refusal = std::iter::repeat_with(|| self.end.write(b" ")).find_map(Result::err).unwrap();
        assert_eq!(refusal.kind(), ErrorKind::WouldBlock);
    }

    /// Waits for a writer to begin, and leaves it no room.
    fn stall(&mut self) {
        wait_until("some output", || self.end.read(&mut [0]).is_ok());
        self.fill();
    }

    fn script(&self, redirection: &str) -> String {
        format!("exec \"$@\" {redirection}'{}'", text(&self.path))
    }
}

#[test]
fn a_search_that_is_stopped_leaves_no_temporary_store_and_no_draft() {
    for signal in STOPS {
        let scratch = TempDir::new().unwrap();
        let args =
            ["solve", "--fen", ENDLESS.trim(), "--time", "0", "--threads", "1", "--output", "rows.csv"];
        let process = start("exec \"$@\"", scratch.path(), &args);
        wait_until("a store and a draft", || files_in(&scratch) == 2);
        process.signal(signal);
        process.wait().exits(130);
        assert_eq!(files_in(&scratch), 0, "{signal}");
    }
}

#[test]
fn a_hangup_ends_the_pages_and_their_temporary_store() {
    let scratch = TempDir::new().unwrap();
    let process = start("exec \"$@\"", scratch.path(), &["ui", "--threads", "1"]);
    process.wait_to_say("The jobs are gone");
    process.signal("HUP");
    process.wait().exits(0);
    assert_eq!(files_in(&scratch), 0);
}

#[test]
fn a_hangup_that_was_ignored_at_the_start_stays_ignored() {
    let scratch = TempDir::new().unwrap();
    let mut process = start("trap '' HUP; exec \"$@\"", scratch.path(), &["solve", "--format", "jsonl"]);
    process.feed(&MATE_IN_ONE.repeat(100));
    wait_until("a store", || files_in(&scratch) == 1);
    process.signal("HUP");
    process.feed(MATE_IN_ONE);
    assert_eq!(process.finish().exits(0).rows().len(), 101);
}

#[test]
fn a_drawing_that_waits_for_its_tree_has_no_draft_to_leave() {
    let scratch = TempDir::new().unwrap();
    let mut process = start("exec \"$@\"", scratch.path(), &["graph", "--output-file", "tree.svg"]);
    // More than a pipe holds, so the command has begun to read.
    process.feed(&" ".repeat(2 << 20));
    process.signal("HUP");
    assert_eq!((process.wait().code, files_in(&scratch)), (None, 0));
}

#[test]
fn an_export_into_a_full_pipe_obeys_every_signal() {
    let folder = Folder::played(&["--games", "100", "--simulations", "2"]);
    for (signal, output) in STOPS.into_iter().zip(["-", "-", "/dev/stdout"]) {
        let mut pipe = Pipe::new();
        let args = ["export", &folder.out, "--format", "jsonl", "--output", output];
        let process = start(&pipe.script(">"), Path::new(&folder.out), &args);
        pipe.stall();
        process.signal(signal);
        process.wait().exits(130);
    }
}

#[test]
fn a_match_whose_games_or_score_meet_a_full_pipe_obeys_a_signal() {
    for flags in [&["--output", "-"][..], &[]] {
        let (scratch, pipe) = (TempDir::new().unwrap(), Pipe::full());
        let args = [&["match", "none", "none", "--games", "2", "--simulations", "2"], flags].concat();
        let process = start(&pipe.script(">"), scratch.path(), &args);
        process.wait_to_say("2 games");
        process.signal("TERM");
        process.wait().exits(130);
        assert_eq!(files_in(&scratch), 0);
    }
}

#[test]
fn a_command_that_has_left_its_cluster_still_obeys_a_signal() {
    let (scratch, mut pipe) = (TempDir::new().unwrap(), Pipe::new());
    let args = ["find", "--fen", "r3k3/8/8/8/8/8/8/R3K2R w - -", "--depth", "4", "--check-depth", "4"];
    let process = start(&pipe.script(">"), scratch.path(), &[&args[..], &["--generate-move-tree"]].concat());
    pipe.stall();
    process.signal("TERM");
    assert_eq!(process.wait().code, None);
}

#[test]
fn a_named_pipe_that_nobody_opens_does_not_hold_a_command() {
    let scratch = TempDir::new().unwrap();
    let Pipe { path, end, _folder } = Pipe::new();
    drop(end);
    let store = scratch.path().join("store");
    run(&["match", "none", "none", "--games", "2", "--simulations", "2", "--data", text(&store)]).exits(0);
    let args = ["export", "1", "--data", "store", "--format", "pgn", "--output", text(&path)];
    let process = start("exec \"$@\"", scratch.path(), &args);
    // The store makes a snapshot when it is opened again.
    let is_snapshot = |file: fs::DirEntry| file.file_name().to_string_lossy().starts_with("snap.");
    wait_until("the store to open", || fs::read_dir(&store).unwrap().flatten().any(is_snapshot));
    // Nothing shows that it has reached the pipe. If it has not, it must stop all the same.
    thread::sleep(Duration::from_secs(1));
    process.signal("INT");
    process.wait().exits(130);
}

#[test]
fn a_worker_whose_log_is_a_full_pipe_obeys_a_signal() {
    let server = Server::start();
    let (scratch, pipe) = (TempDir::new().unwrap(), Pipe::full());
    let args = ["worker", "--server", &server.url, "--threads", "1", "--memory", "16MB"];
    let worker = start(&pipe.script("2>"), scratch.path(), &args);
    wait_until("the worker to register", || server.status()["threads"] == 1);
    worker.signal("TERM");
    worker.wait().exits(0);
}
