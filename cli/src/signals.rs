//! Requests to stop: from the keyboard, from another process, or from a terminal that has closed.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

pub(crate) use plymill_system::Stop;
use plymill_system::StopFlags;
use tokio::sync::broadcast;

use crate::exit::Exit;

static FLAGS: LazyLock<StopFlags> = LazyLock::new(StopFlags::default);
static STOPS: LazyLock<broadcast::Sender<Stop>> = LazyLock::new(|| broadcast::Sender::new(4));
static CATCHERS: AtomicUsize = AtomicUsize::new(0);

/// While one exists, these signals do not end the process by themselves. Nor do they after the first has come,
/// since the process is then cleaning up.
pub(crate) struct Signals {
    stops: broadcast::Receiver<Stop>,
    /// One that came before this was made.
    earlier: Option<Stop>,
}

impl Signals {
    pub(crate) fn catch() -> Result<Self, Exit> {
        static HANDLER: OnceLock<io::Result<()>> = OnceLock::new();
        let signals = Self { stops: STOPS.subscribe(), earlier: have_come().then_some(Stop::Terminate) };
        CATCHERS.fetch_add(1, Ordering::SeqCst);
        FLAGS.are_fatal.store(false, Ordering::SeqCst);
        HANDLER.get_or_init(|| plymill_system::hear_stops(&FLAGS, raise)).as_ref().map_err(Exit::failed)?;
        Ok(signals)
    }

    pub(crate) async fn next(&mut self) -> Stop {
        match self.earlier.take() {
            Some(stop) => stop,
            // It fails only after many that were not taken.
            None => self.stops.recv().await.unwrap_or(Stop::Terminate),
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        if CATCHERS.fetch_sub(1, Ordering::SeqCst) == 1 && !have_come() {
            FLAGS.are_fatal.store(true, Ordering::SeqCst);
        }
    }
}

/// Passes a request to everything that catches them.
pub(crate) fn raise(stop: Stop) {
    FLAGS.have_come.store(true, Ordering::SeqCst);
    STOPS.send(stop).ok();
}

/// Whether a request to stop has been caught.
pub(crate) fn have_come() -> bool {
    FLAGS.have_come.load(Ordering::SeqCst)
}

/// Whether it is up to this process to obey a request to stop.
pub(crate) fn are_caught() -> bool {
    CATCHERS.load(Ordering::SeqCst) > 0 || have_come()
}
