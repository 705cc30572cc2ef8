//! The commands that have arrived. A search looks here now and then, so that it needs no thread of its own.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use crate::exit::print;

const LONGEST_LINE: u64 = 1 << 20;
const MOST_WAITING: usize = 256;
const COMMANDS: [&str; 11] = [
    "uci",
    "debug",
    "isready",
    "setoption",
    "register",
    "ucinewgame",
    "position",
    "go",
    "stop",
    "ponderhit",
    "quit",
];

/// A line of standard input, unless that has ended. One that is too long is cut, and ends in an ellipsis.
pub(crate) fn read_line() -> Option<String> {
    let mut input = io::stdin().lock();
    let mut bytes = Vec::new();
    let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).ok()?;
    if length as u64 == LONGEST_LINE && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        bytes.extend("…".bytes());
    }
    (length > 0).then(|| String::from_utf8_lossy(&bytes).into_owned())
}

/// The protocol says to skip unknown words until a command comes.
fn command_in(line: &str) -> Option<String> {
    let words: Vec<_> = line.split_whitespace().skip_while(|word| !COMMANDS.contains(word)).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

pub(super) struct Inbox {
    arriving: Receiver<String>,
    /// What came during a search, and waits for its end.
    waiting: VecDeque<String>,
    is_infinite: bool,
    is_stopped: bool,
}

fn name(command: &str) -> &str {
    command.split(' ').next().unwrap_or_default()
}

impl Inbox {
    pub(super) fn open() -> Self {
        let (sender, arriving) = mpsc::sync_channel(MOST_WAITING);
        thread::spawn(move || {
            let mut commands = std::iter::from_fn(read_line).filter_map(|line| command_in(&line));
            commands.try_for_each(|command| sender.send(command))
        });
        Self { arriving, waiting: VecDeque::new(), is_infinite: false, is_stopped: false }
    }

    pub(super) fn next(&mut self) -> Option<String> {
        self.waiting.pop_front().or_else(|| self.arriving.recv().ok())
    }

    /// Nothing is read past a waiting `go`, so no command waits now.
    pub(super) fn begin_search(&mut self, is_infinite: bool) {
        self.is_infinite = is_infinite;
        self.is_stopped = false;
    }

    pub(super) fn wants_stop(&mut self) -> bool {
        // Whatever follows a waiting `go` is meant for that search.
        while !self.is_stopped && self.waiting.back().is_none_or(|last| name(last) != "go") {
            match self.arriving.try_recv() {
                Ok(command) => self.take(command),
                Err(TryRecvError::Empty) => break,
                // Nobody is left to stop an infinite search.
                Err(TryRecvError::Disconnected) => return self.is_infinite,
            }
        }
        self.is_stopped
    }

    /// An infinite search may not answer before it is stopped.
    pub(super) fn end_search(&mut self) {
        while self.is_infinite && !self.is_stopped {
            let Ok(command) = self.arriving.recv() else { break };
            self.take(command);
        }
    }

    fn take(&mut self, command: String) {
        match name(&command) {
            "isready" => self.is_stopped |= print("readyok").is_err(),
            "stop" | "ponderhit" => self.is_stopped = true,
            other => {
                self.is_stopped |= other == "quit" || other == "go" && self.is_infinite;
                self.waiting.push_back(command);
            }
        }
    }
}
