//! Backing up a coordinator that is at work.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{iter, thread};

use serde_json::Value;
use tempfile::TempDir;

use super::{check, contents, make_pipe, restore, small_store};
use crate::access::site::Site;
use crate::harness::{Process, Server, plymill, run, text, wait_until};
use crate::samples::{self, EXAMPLES, MATE_IN_ONE};

/// Its job 1 makes a backup that is larger than all the buffers on its way.
pub(super) fn bulky_server() -> Server {
    let server = Server::start();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut client = server.spawn(&["solve", "--detach"]);
    for _ in 0..200 {
        let noise = String::from_iter(iter::repeat_with(|| rng.alphanumeric()).take(30_000));
        client.feed(&format!("{} c0 \"{noise}\";\n", MATE_IN_ONE.trim()));
    }
    client.finish().exits(0);
    server.run(&["job", "pause", "1"]).exits(0);
    server
}

/// A backup into a pipe, of which only the first byte has been read.
pub(super) struct Stalled {
    pub process: Process,
    pipe: File,
    read: Vec<u8>,
}

impl Stalled {
    pub(super) fn start(server: &Server, path: &Path) -> Self {
        make_pipe(path);
        let process = server.spawn(&["store", "backup", "--output", text(path)]);
        let path = path.to_owned();
        // On a thread, so that a command that fails at once does not hang the test.
        let opening = thread::spawn(move || {
            let (mut pipe, mut read) = (File::open(path).unwrap(), vec![0]);
            pipe.read_exact(&mut read).unwrap();
            (pipe, read)
        });
        wait_until("the first byte", || {
            assert!(!process.stderr().contains("error"), "{}", process.stderr());
            opening.is_finished()
        });
        let (pipe, read) = opening.join().unwrap();
        Self { process, pipe, read }
    }

    fn drain(mut self) -> (Process, Vec<u8>) {
        self.pipe.read_to_end(&mut self.read).unwrap();
        (self.process, self.read)
    }
}

fn restored(backup: &Path) -> (PathBuf, Value) {
    let store = backup.with_extension("store");
    restore(backup, &store).exits(0);
    let findings = check(&store).exits(0).json();
    (store, findings)
}

#[test]
fn every_backup_of_a_busy_coordinator_is_sound_and_goes_on_to_the_same_rows() {
    let server = Server::start();
    let folder = TempDir::new().unwrap();
    let input = samples::puzzles(7, 240);
    let mut client = server.spawn(&["solve", "--format", "jsonl", "--extent", "proof"]);
    let _worker = server.worker();
    let mut backups = Vec::new();
    let mut back_up = || {
        let file = folder.path().join(backups.len().to_string());
        server.run(&["store", "backup", "--output", text(&file)]).exits(0).says("Backed up 1 job.");
        backups.push(file);
    };
    client.feed(MATE_IN_ONE);
    wait_until("the first row", || !client.stdout().is_empty());
    for lines in Vec::from_iter(input.split_inclusive('\n')).chunks(60) {
        client.feed(&lines.concat());
        back_up();
    }
    client.close_input();
    wait_until("the last input", || server.last_job()["sealed"] == true);
    back_up();
    let expected = client.wait().exits(0).answers();

    let stores = Vec::from_iter(backups.iter().map(|backup| restored(backup)));
    assert!(stores[0].1["results"].as_u64().unwrap() < expected.len() as u64);
    let resume = ["job", "resume", "1", "--format", "jsonl", "--threads", "1", "--data", text(&stores[4].0)];
    assert!(run(&resume).exits(0).answers() == expected);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a named pipe")]
fn a_stalled_backup_holds_up_no_work_and_keeps_the_jobs_as_they_were() {
    let server = bulky_server();
    let folder = TempDir::new().unwrap();
    let worker = server.worker();
    let solve = ["solve", EXAMPLES, "--extent", "proof", "--format", "jsonl"];
    let expected = server.run(&solve).exits(0).answers();
    drop(worker);
    server.run(&["solve", EXAMPLES, "--extent", "proof", "--detach"]).exits(0);

    let stalled = Stalled::start(&server, &folder.path().join("pipe"));
    let _worker = server.worker();
    server.run(&["job", "delete", "2"]).exits(0);
    server.run(&["job", "watch", "3"]).exits(0);
    assert_eq!(server.run(&solve).exits(0).answers(), expected);
    let (process, bytes) = stalled.drain();
    process.wait().exits(0).says("Backed up 3 jobs");

    let backup = folder.path().join("backup");
    fs::write(&backup, bytes).unwrap();
    let (store, _) = restored(&backup);
    let on_store = |args: &[&str]| run(&[args, &["--data", text(&store)]].concat()).exits(0);
    let jobs = on_store(&["job", "list", "--json"]).json();
    assert_eq!(Vec::from_iter(jobs.as_array().unwrap().iter().map(|job| &job["done"])), [0, 13, 0]);
    assert_eq!(on_store(&["job", "results", "2", "--format", "jsonl"]).answers(), expected);
    assert_eq!(on_store(&["job", "resume", "3", "--format", "jsonl"]).answers(), expected);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a named pipe")]
fn few_backups_run_at_once_and_one_that_breaks_off_fails() {
    let mut server = bulky_server();
    let folder = TempDir::new().unwrap();
    let mut stalled =
        Vec::from_iter(["a", "b", "c", "d"].map(|name| Stalled::start(&server, &folder.path().join(name))));
    let elsewhere = TempDir::new().unwrap();
    let file = elsewhere.path().join("backup");
    let another = || server.run(&["store", "backup", "--output", text(&file)]);
    another().exits(3).says("4 backups are under way");
    assert!(contents(elsewhere.path()).is_empty());
    let Stalled { process, pipe, .. } = stalled.pop().unwrap();
    drop(pipe);
    process.wait().exits(3).says("cannot write");
    wait_until("its place to be free", || another().code == Some(0));
    server.process.kill();
    stalled.pop().unwrap().drain().0.wait().exits(3).says("cannot reach the coordinator");
}

#[test]
fn only_an_admin_backs_up_a_coordinator() {
    let site = Site::locked();
    let file = site.file("backup");
    let back_up =
        |caller, file| site.run(caller, &["store", "backup", "--server", &site.url, "--output", file]);
    for caller in ["ada", "farm"] {
        back_up(caller, &file).exits(3).says("this needs admin");
    }
    assert!(!Path::new(&file).exists());
    back_up("root", &file).exits(0).says("Backed up 0 jobs");
    back_up("root", &site.file("store/db")).exits(2).says("among the store's own files");
}

#[test]
fn a_backup_has_one_source_and_a_folder_overrides_the_variable() {
    let (folder, store) = small_store();
    let file = folder.path().join("backup");
    let args = ["store", "backup", "--output", text(&file), "--data", text(&store), "--server", "unused"];
    run(&args[..4]).exits(2).says("name a coordinator");
    run(&args).exits(2).says("cannot be used with");
    let mut command = plymill(&args[..6]);
    command.env("PLYMILL_SERVER", "no address");
    Process::start(command).finish().exits(0);
}
