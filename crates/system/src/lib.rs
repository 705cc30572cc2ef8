//! What differs between Linux, macOS and Windows. `unix.rs` and `windows.rs` have the same items, and this file
//! says what they mean.

pub mod heap;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Windows does not rename a folder while a file in it is open.
pub const RENAMES_FOLDERS_IN_USE: bool = cfg!(unix);
/// On Unix `SO_REUSEADDR` lets a server restart at once. On Windows it would let two servers share a port.
pub const NEEDS_ADDRESS_REUSE: bool = cfg!(unix);

/// Who may use a new file. On Windows, all but a private file get what their folder allows.
#[derive(Clone)]
pub enum Readers {
    /// Its owner, and the machine's administrators.
    Private,
    /// Anyone may read it, and only its owner may write to it.
    Public,
    /// As for any other new file.
    Usual,
    /// As for the file that it is to replace.
    Like(Permissions),
}

/// Opens a file for writing, and fails if it exists. A private one is private from its first moment.
pub fn create_new(path: &Path, readers: &Readers) -> io::Result<File> {
    os::create_new(path, readers)
}

/// A handle by which a folder can be synced or locked. Windows has none.
pub fn open_folder(path: &Path) -> io::Result<Option<File>> {
    cfg!(unix).then(|| File::open(path)).transpose()
}

/// The strongest sync that the file system takes. On Windows the file must be open for writing.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On Apple's systems that asks for `F_FULLFSYNC`. Shares that refuse it may still take an `fsync`.
        #[cfg(target_vendor = "apple")]
        Err(error) if is_unsupported(&error) => {
            // SAFETY: the descriptor is open for as long as `file` is borrowed.
            let status = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        }
        outcome => outcome,
    }
}

/// Whether a sync or a lock failed because the file system has no such thing, and not by a fault.
pub fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || error.raw_os_error().is_some_and(|code| os::REFUSALS.contains(&code))
}

/// A request to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    CtrlC,
    /// SIGTERM or SIGHUP. On Windows, Ctrl-Break or a console that is closed.
    Terminate,
}

/// The handler uses these itself, so they work while every thread is blocked.
#[derive(Clone, Default)]
pub struct StopFlags {
    /// The first request sets it.
    pub have_come: Arc<AtomicBool>,
    /// While it is set, a request ends the process as if there were no handler.
    pub are_fatal: Arc<AtomicBool>,
}

/// From now on, another thread calls `tell` for each request to stop. A process is to call this once.
pub fn hear_stops(flags: &StopFlags, tell: fn(Stop)) -> io::Result<()> {
    os::hear_stops(flags, tell)
}

/// Whether a file manager has started this process, in a console of its own. Only Windows shows that.
pub fn is_double_clicked() -> bool {
    os::is_double_clicked()
}

/// Runs `command` in place of this process, with its streams, its signals and its exit status.
/// It returns only if the command cannot be started.
pub fn become_program(command: &mut Command) -> io::Error {
    os::become_program(command)
}

/// A child with its own children. The terminal's Ctrl-C spares them, and they are killed when this is dropped.
pub struct ProcessGroup {
    leader: Child,
    /// `None` once they have been killed.
    members: Option<os::Members>,
}

impl ProcessGroup {
    /// Also gives the child's standard input and output.
    pub fn start(command: &mut Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let (mut leader, members) = os::start_group(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (input, output) = leader.stdin.take().zip(leader.stdout.take()).expect("both are pipes");
        Ok((Self { leader, members: Some(members) }, input, output))
    }

    /// Gives the child's exit status, which is its own if it had ended already.
    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        self.members.take();
        // It may have left its group.
        self.leader.kill().ok();
        self.leader.wait()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill().ok();
    }
}
