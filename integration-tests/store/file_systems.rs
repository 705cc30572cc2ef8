//! File systems that refuse to sync or to lock, played by a library that is loaded into the command.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::{back_up, contents, small_store};
use crate::harness::{Finished, Process, Server, plymill, run, text};
use crate::samples::EXAMPLES;

const SYNCS: &[&str] = &["fsync", "fdatasync"];
const LOCKS: &[&str] = &["flock"];

struct FileSystem(TempDir);

impl FileSystem {
    /// Each of these calls fails with this error.
    fn failing(calls: &[&str], error: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let functions = calls.iter().map(|call| format!("int {call}() {{ errno = {error}; return -1; }}\n"));
        fs::write(
            folder.path().join("fail.c"),
            format!("#include <errno.h>\n{}", String::from_iter(functions)),
        )
        .unwrap();
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", "fail.c", "-o", "fail.so"]).current_dir(&folder);
        assert!(compile.status().unwrap().success());
        Self(folder)
    }

    fn path(&self, name: &str) -> String {
        text(&self.0.path().join(name)).into()
    }

    fn run(&self, args: &[&str]) -> Finished {
        let mut command = plymill(args);
        command.env("LD_PRELOAD", self.path("fail.so"));
        Process::start(command).finish()
    }
}

#[test]
fn outputs_are_kept_with_one_warning_where_a_sync_is_refused() {
    let server = Server::start();
    let _worker = server.worker();
    for error in ["ENOTSUP", "EINVAL"] {
        let disk = FileSystem::failing(SYNCS, error);
        let commands: [(&[&str], &str); 6] = [
            (&["solve", EXAMPLES, "--output"], "rows.csv"),
            (&["net", "new", "--hidden", "32", "--output"], "net"),
            (&["selfplay", "--server", &server.url, "--net", "none", "--games", "2", "--out"], "run"),
            (&["export", &disk.path("run"), "--format", "npz", "--output"], "shards"),
            (&["store", "backup", "--server", &server.url, "--output"], "backup"),
            (&["credentials", "init", "--host=localhost"], "credentials"),
        ];
        for (command, name) in commands {
            let said = disk.run(&[command, &[&disk.path(name)]].concat()).exits(0).stderr;
            assert_eq!(said.matches("refuses to sync").count(), 1, "{said}");
            assert!(!said.contains("os error") && !said.contains("panicked"), "{said}");
            assert!(fs::exists(disk.path(name)).unwrap());
        }
        disk.run(&["credentials", "add", &disk.path("credentials"), "ada", "--role", "user"]).exits(0);
    }
}

#[test]
fn a_sync_that_fails_is_no_refusal() {
    let disk = FileSystem::failing(SYNCS, "EIO");
    let before = contents(disk.0.path());
    let net = disk.path("net");
    disk.run(&["net", "new", "--hidden", "32", "--output", &net])
        .exits(3)
        .says(&format!("cannot write {net}: "));
    assert_eq!(contents(disk.0.path()), before);
}

#[test]
fn runs_and_credentials_go_on_with_a_warning_where_there_are_no_locks() {
    let server = Server::start();
    let _worker = server.worker();
    for error in ["ENOLCK", "ENOSYS"] {
        let disk = FileSystem::failing(LOCKS, error);
        let [out, credentials] = ["run", "credentials"].map(|name| disk.path(name));
        disk.run(&["selfplay", "--server", &server.url, "--net", "none", "--games", "2", "--out", &out])
            .exits(0)
            .says("has no locks");
        run(&["credentials", "init", &credentials, "--host", "localhost"]).exits(0);
        disk.run(&["credentials", "add", &credentials, "ada", "--role", "user"])
            .exits(0)
            .says("has no locks");
    }
}

#[test]
fn a_store_is_refused_for_what_its_file_system_lacks() {
    let (folder, store) = small_store();
    let backup = folder.path().join("backup");
    back_up(&store, &backup).exits(0);
    let before = contents(&store);
    for (calls, error, lack) in [(SYNCS, "ENOTSUP", "refuses to sync"), (LOCKS, "ENOLCK", "has no locks")] {
        let disk = FileSystem::failing(calls, error);
        let commands: [(&[&str], &str); 4] = [
            (&["solve", EXAMPLES], &disk.path("new")),
            (&["coordinator", "--listen", "127.0.0.1:0"], text(&store)),
            (&["store", "check"], text(&store)),
            (&["store", "restore", text(&backup)], &disk.path("restored")),
        ];
        for (command, data) in commands {
            let refusal = format!("a store cannot be in {data}: its file system {lack}");
            disk.run(&[command, &["--data", data]].concat()).exits(3).says(&refusal).says("--data");
        }
        // A run that was refused its own store can still take the advice.
        let play = ["selfplay", "--net", "none", "--games", "2", "--out", &disk.path("run")];
        disk.run(&play).exits(3).says(lack);
        run(&[&play[..], &["--data", &disk.path("elsewhere")]].concat()).exits(0);
    }
    assert!(contents(&store) == before);
    FileSystem::failing(LOCKS, "ENOSYS")
        .run(&["solve", EXAMPLES])
        .exits(3)
        .says("has no locks")
        .says("TMPDIR");
}
