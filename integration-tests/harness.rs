//! Starts `plymill` processes, and waits on what they do.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir, TempPath};

/// Only a hung test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub(crate) fn plymill(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_plymill"));
    command.args(args);
    for setting in [
        "PLYMILL_SERVER",
        "PLYMILL_TOKEN",
        "PLYMILL_CA",
        "PLYMILL_LOG_FORMAT",
        "PLYMILL_POPEYE",
        "PLYMILL_ONNX_RUNTIME",
        "RUST_LOG",
    ] {
        command.env_remove(setting);
    }
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    command
}

/// Runs a command to its end, with `input` as its standard input.
pub(crate) fn run_on(input: &str, args: &[&str]) -> Finished {
    let mut process = Process::start(plymill(args));
    process.feed(input);
    process.finish()
}

pub(crate) fn run(args: &[&str]) -> Finished {
    run_on("", args)
}

pub(crate) fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Writes a shell script that can be run.
#[cfg(unix)]
pub(crate) fn write_script(path: &Path, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    fs::write(path, script).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
pub(crate) fn is_private(path: impl AsRef<Path>) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).unwrap().permissions().mode() & 0o777 == 0o600
}

/// Whether its list of rights is protected from the folder's, and names only the owner, administrators and the system.
#[cfg(windows)]
pub(crate) fn is_private(path: impl AsRef<Path>) -> bool {
    let saved = NamedTempFile::new().unwrap().into_temp_path();
    assert!(
        Command::new("icacls").arg(path.as_ref()).arg("/save").arg(&saved).output().unwrap().status.success()
    );
    let rights = encoding_rs::UTF_16LE.decode(&fs::read(&saved).unwrap()).0.into_owned();
    let mut holders = rights.split(";;;").skip(1);
    rights.contains("D:P")
        && holders.all(|holder| ["OW)", "BA)", "SY)"].iter().any(|own| holder.starts_with(own)))
}

/// One field of each row.
pub(crate) fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "no {words:?} in: {}", self.stderr);
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub(crate) fn rows(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The rows without the fields that may differ from run to run.
    pub(crate) fn answers(&self) -> Vec<Value> {
        let mut rows = self.rows();
        for row in &mut rows {
            row["nodes"] = Value::Null;
            row["seconds"] = Value::Null;
        }
        rows
    }
}

/// Under `nohup` a child would inherit an ignored SIGHUP. It does not inherit a handler that does nothing.
#[cfg(unix)]
fn let_children_hear_hangups() {
    extern "C" fn do_nothing(_: libc::c_int) {}
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the handler touches nothing.
    ONCE.call_once(|| unsafe {
        if libc::signal(libc::SIGHUP, libc::SIG_DFL) == libc::SIG_IGN {
            libc::signal(libc::SIGHUP, do_nothing as *const () as libc::sighandler_t);
        }
    });
}

/// It is killed when dropped.
pub(crate) struct Process {
    child: Child,
    logs: TempDir,
}

impl Process {
    pub(crate) fn start(mut command: Command) -> Self {
        #[cfg(unix)]
        let_children_hear_hangups();
        let logs = TempDir::new().unwrap();
        let log = |name| File::create(logs.path().join(name)).unwrap();
        let child =
            command.stdin(Stdio::piped()).stdout(log("stdout")).stderr(log("stderr")).spawn().unwrap();
        Self { child, logs }
    }

    pub(crate) fn feed(&mut self, input: &str) {
        // A command that refuses its arguments never reads.
        self.child.stdin.as_ref().unwrap().write_all(input.as_bytes()).ok();
    }

    pub(crate) fn close_input(&mut self) {
        self.child.stdin.take();
    }

    pub(crate) fn stdout(&self) -> String {
        fs::read_to_string(self.logs.path().join("stdout")).unwrap()
    }

    pub(crate) fn stderr(&self) -> String {
        fs::read_to_string(self.logs.path().join("stderr")).unwrap()
    }

    #[track_caller]
    pub(crate) fn wait_to_say(&self, words: &str) {
        wait_until(words, || self.stderr().contains(words));
    }

    pub(crate) fn signal(&self, name: &str) {
        if cfg!(windows) {
            panic!("a test that sends signals is to be ignored on Windows");
        }
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    /// Waits for the end, with standard input still open.
    #[track_caller]
    pub(crate) fn wait(mut self) -> Finished {
        let status = wait_for("the process to end", || self.child.try_wait().unwrap());
        Finished { code: status.code(), stdout: self.stdout(), stderr: self.stderr() }
    }

    #[track_caller]
    pub(crate) fn finish(mut self) -> Finished {
        self.close_input();
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A coordinator process with a store of its own.
pub(crate) struct Server {
    pub process: Process,
    pub url: String,
    lease: &'static str,
    folder: TempDir,
}

impl Server {
    /// Its leases outlast any test.
    pub(crate) fn start() -> Self {
        Self::with_lease("1h")
    }

    pub(crate) fn with_lease(lease: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        let (process, url) = coordinator(folder.path(), "127.0.0.1:0", lease);
        Self { process, url, lease, folder }
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.folder.path().to_owned()
    }

    /// Kills the coordinator if it runs, and starts another on the same store and address.
    pub(crate) fn restart(&mut self) {
        self.process.kill();
        self.process = coordinator(self.folder.path(), self.url.trim_start_matches("http://"), self.lease).0;
    }

    /// Kills the coordinator, and gives a backup of its store.
    pub(crate) fn back_up(&mut self) -> TempPath {
        self.process.kill();
        let backup = NamedTempFile::new().unwrap().into_temp_path();
        run(&["store", "backup", "--data", text(self.folder.path()), "--output", text(&backup)]).exits(0);
        backup
    }

    /// Kills the coordinator, and starts another at the same address on a store made from the backup.
    pub(crate) fn restore(&mut self, backup: &Path) {
        self.process.kill();
        self.folder = TempDir::new().unwrap();
        run(&["store", "restore", text(backup), "--data", text(self.folder.path())]).exits(0);
        self.restart();
    }

    /// Submits a job of these puzzles, and leaves it running.
    pub(crate) fn submit(&self, input: &str, flags: &[&str]) {
        let mut client = self.spawn(&[&["solve", "--detach"], flags].concat());
        client.feed(input);
        client.finish().exits(0);
    }

    pub(crate) fn spawn(&self, args: &[&str]) -> Process {
        let mut command = plymill(args);
        command.env("PLYMILL_SERVER", &self.url);
        Process::start(command)
    }

    pub(crate) fn run(&self, args: &[&str]) -> Finished {
        self.spawn(args).finish()
    }

    pub(crate) fn worker(&self) -> Process {
        let worker = self.spawn(&["worker", "--threads", "1", "--memory", "16MB"]);
        worker.wait_to_say("registered");
        worker
    }

    pub(crate) fn status(&self) -> Value {
        self.run(&["status", "--json"]).exits(0).json()
    }

    pub(crate) fn last_job(&self) -> Value {
        self.run(&["job", "show", "last", "--json"]).exits(0).json()
    }

    #[track_caller]
    pub(crate) fn wait_for_leases(&self) {
        wait_until("a lease", || self.status()["leased_units"] != 0);
    }
}

fn coordinator(store: &Path, listen: &str, lease: &str) -> (Process, String) {
    let process = Process::start(plymill(&[
        "coordinator",
        "--data",
        text(store),
        "--listen",
        listen,
        "--lease",
        lease,
    ]));
    let url = wait_for("the coordinator to listen", || {
        Some(process.stderr().split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
    });
    (process, url)
}
