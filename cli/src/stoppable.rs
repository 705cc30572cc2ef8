//! Writes that give up after a request to stop.
//!
//! A write to a full pipe waits for its reader, and a signal that is caught does not end it. So a thread of its
//! own makes the write, and the caller waits only for as long as it should.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::signals;

/// How often a caller that waits looks for a request to stop.
const POLL: Duration = Duration::from_millis(50);
/// How long a line on standard error may take after such a request. These lines say how to continue.
const LAST_WORDS: Duration = Duration::from_secs(2);

static STDOUT: Mutex<Relay> = Mutex::new(Relay::new(Duration::ZERO));
static STDERR: Mutex<Relay> = Mutex::new(Relay::new(LAST_WORDS));

/// It keeps nothing back, so there is nothing to flush.
pub(crate) enum Stoppable {
    Stdout,
    Stderr,
    Pipe(Arc<File>, Relay),
}

impl Stoppable {
    /// Opening a named pipe waits for its reader too.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let mut relay = Relay::new(Duration::ZERO);
        let path = path.to_owned();
        Ok(Self::Pipe(Arc::new(relay.run(move || File::create(path))?), relay))
    }
}

impl Write for Stoppable {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let lock = |relay: &'static Mutex<Relay>| relay.lock().unwrap_or_else(PoisonError::into_inner);
        let copy = bytes.to_vec();
        match self {
            Self::Stdout => lock(&STDOUT).run(move || send(io::stdout(), &copy)),
            Self::Stderr => lock(&STDERR).run(move || send(io::stderr(), &copy)),
            Self::Pipe(file, relay) => {
                let file = file.clone();
                relay.run(move || send(&*file, &copy))
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn send(mut out: impl Write, bytes: &[u8]) -> io::Result<usize> {
    out.write_all(bytes)?;
    out.flush().map(|()| bytes.len())
}

type Call = Box<dyn FnOnce() + Send>;

pub(crate) struct Relay {
    /// Its thread starts with the first call that needs it.
    calls: Option<Sender<Call>>,
    /// How long a call may go on after a request to stop. Once one has overrun it, nothing is left for later ones.
    grace: Duration,
}

impl Relay {
    const fn new(grace: Duration) -> Self {
        Self { calls: None, grace }
    }

    fn run<T: Send + 'static>(
        &mut self,
        call: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        // Not of the kind `Interrupted`, which callers retry.
        let stopped = || io::Error::other("interrupted");
        if signals::have_come() && self.grace.is_zero() {
            return Err(stopped());
        }
        // A process that can have no more threads must still be able to say so.
        let Some(calls) = signals::are_caught().then(|| self.thread()).flatten() else { return call() };
        let (answer, outcome) = mpsc::sync_channel(1);
        calls.send(Box::new(move || drop(answer.send(call())))).map_err(|_| stopped())?;
        while !signals::have_come() {
            match outcome.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                outcome => return outcome.map_err(|_| stopped())?,
            }
        }
        outcome.recv_timeout(self.grace).map_err(|_| {
            self.grace = Duration::ZERO;
            stopped()
        })?
    }

    fn thread(&mut self) -> Option<&Sender<Call>> {
        if self.calls.is_none() {
            let (calls, queued) = mpsc::channel::<Call>();
            let serve = move || queued.into_iter().for_each(|call| call());
            self.calls = thread::Builder::new().name("output".into()).spawn(serve).ok().map(|_| calls);
        }
        self.calls.as_ref()
    }
}
