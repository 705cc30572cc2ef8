//! Signals that reach a backup or a restore.

use std::fs::{self, File};
use std::io::Write;

use tempfile::TempDir;

use super::running::{Stalled, bulky_server};
use super::{back_up, contents, make_pipe, small_store};
use crate::harness::{Process, Server, plymill, text, wait_until};

const SIGNALS: &[&str] = &["INT", "TERM", "HUP"];

fn stop(process: Process, signal: &str) {
    process.signal(signal);
    process.wait().exits(130);
}

#[test]
fn a_stopped_backup_leaves_no_draft() {
    let (_folder, store) = small_store();
    // The backup waits for ever to read this, and for a coordinator that is frozen.
    fs::remove_file(store.join("plymill-format")).unwrap();
    make_pipe(&store.join("plymill-format"));
    let server = Server::start();
    server.process.signal("STOP");
    let out = TempDir::new().unwrap();
    let file = out.path().join("backup");
    for source in [["--data", text(&store)], ["--server", &server.url]] {
        for signal in SIGNALS {
            let backup = Process::start(plymill(
                &[&["store", "backup", "--output", text(&file)], &source[..]].concat(),
            ));
            wait_until("the draft", || !contents(out.path()).is_empty());
            stop(backup, signal);
            assert!(contents(out.path()).is_empty());
        }
    }
}

#[test]
fn a_backup_into_a_full_pipe_can_be_stopped() {
    let server = bulky_server();
    let folder = TempDir::new().unwrap();
    for signal in SIGNALS {
        let stalled = Stalled::start(&server, &folder.path().join(signal));
        stalled.process.signal(signal);
        stalled.process.wait().exits(130);
    }
}

#[test]
fn a_restore_that_waits_on_a_pipe_can_be_stopped_and_leaves_no_draft() {
    let (folder, store) = small_store();
    let [backup, pipe] = ["backup", "pipe"].map(|name| folder.path().join(name));
    back_up(&store, &backup).exits(0);
    make_pipe(&pipe);
    let out = TempDir::new().unwrap();
    for (target, draft) in [(out.path().join("new"), ".new.restoring"), (out.path().into(), ".restoring")] {
        for signal in SIGNALS {
            let mut feed = File::options().read(true).write(true).open(&pipe).unwrap();
            feed.write_all(&fs::read(&backup).unwrap()[..100]).unwrap();
            let restore =
                Process::start(plymill(&["store", "restore", text(&pipe), "--data", text(&target)]));
            wait_until("the draft", || out.path().join(draft).join("db").exists());
            stop(restore, signal);
            assert!(contents(out.path()).is_empty());
        }
    }
}
