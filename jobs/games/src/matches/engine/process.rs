//! An engine's process: started without a shell or arguments, read within limits, and killed with its children.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use plymill_system::ProcessGroup;

use super::{Fault, Watch};

/// How often a wait looks at the lease and the clock.
const POLL: Duration = Duration::from_millis(20);
/// A signal to a whole service or Slurm job may reach the engine this long before the worker acts on it.
const SIGNAL_LAG: Duration = Duration::from_millis(300);
const LONGEST_LINE: usize = 64 << 10;
const LONGEST_ANSWER: usize = 8 << 20;
const LINES_AHEAD: usize = 64;

/// A pipe has no timeouts, so a thread serves each. They end with the engine.
pub(super) struct Process {
    group: ProcessGroup,
    commands: Sender<String>,
    lines: Receiver<Vec<u8>>,
}

impl Process {
    pub(super) fn start(program: &Path) -> io::Result<Self> {
        let (group, mut input, output) =
            ProcessGroup::start(Command::new(program).stderr(Stdio::null()).env_remove("PLYMILL_TOKEN"))?;
        let (commands, unsent) = crossbeam_channel::unbounded::<String>();
        let (read, lines) = crossbeam_channel::bounded(LINES_AHEAD);
        let named = |name: &str| thread::Builder::new().name(name.into());
        named("engine input")
            .spawn(move || unsent.iter().try_for_each(|text| input.write_all(text.as_bytes())))?;
        named("engine output").spawn(move || lines_of(output).try_for_each(|line| read.send(line)))?;
        Ok(Self { group, commands, lines })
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
        if self.commands.send(format!("{command}\n")).is_err() {
            return Err(self.death(watch));
        }
        let began = Instant::now();
        let waited = time + watch.timeout;
        let mut heard = 0;
        let mut overdue = None;
        while !watch.control.is_cancelled() {
            watch.control.report(watch.control.nodes() + 1);
            match self.lines.recv_timeout(POLL) {
                Ok(line) if line.len() >= LONGEST_LINE || heard > LONGEST_ANSWER => {
                    return Err(Fault::Flooded);
                }
                Ok(line) => {
                    let text = String::from_utf8_lossy(&line);
                    let words: Vec<&str> = text.split_whitespace().collect();
                    if words.first() == Some(&awaited) {
                        return Ok(words.get(1).copied().unwrap_or_default().into());
                    }
                    see(&words);
                    heard += line.len();
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.death(watch)),
                Err(RecvTimeoutError::Timeout) => {}
            }
            // It may be this process that was held up, so the lines that have been written get a moment to come.
            if began.elapsed() > waited && overdue.get_or_insert_with(Instant::now).elapsed() > POLL {
                return Err(Fault::Hung { awaited, waited });
            }
        }
        Err(Fault::Cancelled)
    }

    /// For an engine that has closed its end.
    fn death(&mut self, watch: Watch) -> Fault {
        thread::sleep(SIGNAL_LAG);
        if watch.control.is_cancelled() {
            return Fault::Cancelled;
        }
        Fault::Died(self.group.kill().map_or_else(|error| error.to_string(), |status| status.to_string()))
    }
}

/// A line is cut off at [`LONGEST_LINE`].
fn lines_of(output: ChildStdout) -> impl Iterator<Item = Vec<u8>> {
    let mut output = BufReader::new(output);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = output.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line).ok()?;
        (line.ends_with(b"\n") || length == LONGEST_LINE).then_some(line)
    })
}
