//! An engine's process: started without a shell or arguments, read within limits, and killed with its children.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use super::{Fault, Watch};

/// How often a wait looks at the lease and the clock.
const POLL: Duration = Duration::from_millis(20);
/// A signal to a whole service or Slurm job may reach the engine this long before the worker acts on it.
const SIGNAL_LAG: Duration = Duration::from_millis(300);
const LONGEST_LINE: usize = 64 << 10;
const LONGEST_ANSWER: usize = 8 << 20;

pub(super) struct Process {
    /// `None` once it has been killed.
    child: Option<Child>,
    /// Its standard input and output. Unlike a pipe, a socket has timeouts.
    socket: BufReader<UnixStream>,
}

impl Process {
    pub(super) fn start(program: &Path) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL))?;
        ours.set_write_timeout(Some(POLL))?;
        let mut command = Command::new(program);
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs)).stderr(Stdio::null());
        // In a group of its own, it is spared the terminal's Ctrl-C, and its children can be killed with it.
        command.process_group(0).env_remove("PLYMILL_TOKEN");
        #[cfg(target_os = "linux")]
        // SAFETY: the closure makes one system call, which is allowed between fork and exec.
        unsafe {
            // For a worker that is killed outright.
            command.pre_exec(|| match libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            });
        }
        Ok(Self { child: Some(command.spawn()?), socket: BufReader::new(ours) })
    }

    /// Sends `command`, and shows `see` the words of each line until one starts with `awaited`. Gives that
    /// line's next word. `time` is how long the engine is meant to take.
    pub(super) fn ask(
        &mut self,
        command: &str,
        awaited: &'static str,
        time: Duration,
        watch: Watch,
        mut see: impl FnMut(&[&str]),
    ) -> Result<String, Fault> {
        let command = format!("{command}\n");
        let began = Instant::now();
        let waited = time + watch.timeout;
        let mut unsent = command.as_bytes();
        let mut line = Vec::new();
        let mut heard = 0;
        while !watch.control.is_cancelled() {
            watch.control.report(watch.control.nodes() + 1);
            let moved = if unsent.is_empty() {
                self.read_some(&mut line)
            } else {
                self.socket.get_mut().write(unsent).inspect(|&sent| unsent = &unsent[sent..])
            };
            match moved.map_err(|error| error.kind()) {
                Ok(1..) | Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                Ok(0) | Err(_) => return Err(self.death(watch)),
            }
            if line.len() >= LONGEST_LINE || heard > LONGEST_ANSWER {
                return Err(Fault::Flooded);
            }
            if line.ends_with(b"\n") {
                let text = String::from_utf8_lossy(&line);
                let words: Vec<&str> = text.split_whitespace().collect();
                if words.first() == Some(&awaited) {
                    return Ok(words.get(1).copied().unwrap_or_default().into());
                }
                see(&words);
                heard += line.len();
                line.clear();
            }
            // What has arrived is read first, in case it is this process that was held up.
            if began.elapsed() > waited && self.socket.buffer().is_empty() {
                return Err(Fault::Hung { awaited, waited });
            }
        }
        Err(Fault::Cancelled)
    }

    /// Adds to `line`, up to its end. It waits once at most, so a trickle without an end cannot hold it.
    fn read_some(&mut self, line: &mut Vec<u8>) -> io::Result<usize> {
        let read = self.socket.fill_buf()?.read_until(b'\n', line)?;
        self.socket.consume(read);
        Ok(read)
    }

    /// For an engine that has closed its end.
    fn death(&mut self, watch: Watch) -> Fault {
        thread::sleep(SIGNAL_LAG);
        if watch.control.is_cancelled() { Fault::Cancelled } else { Fault::Died(self.kill()) }
    }

    /// Says how it ended.
    fn kill(&mut self) -> String {
        let Some(mut child) = self.child.take() else { return String::new() };
        // SAFETY: it touches no memory. The child has not been waited for, so its id is still its group's.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
        // It may have left its group.
        child.kill().ok();
        child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
