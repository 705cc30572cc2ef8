//! Requests to stop: from the keyboard, from another process, or from a terminal that has closed.

use std::future::pending;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{io, mem, ptr};

use signal_hook::flag;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::exit::Exit;

/// The handlers set it themselves, so it works while every thread is blocked.
static HAVE_COME: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// A handler cannot be removed, so this has it end the process as if there were none.
static ARE_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static CATCHERS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    CtrlC,
    /// SIGTERM or SIGHUP.
    Terminate,
}

/// While one exists, these signals do not end the process by themselves. Nor do they after the first has come,
/// since the process is then cleaning up.
pub(crate) struct Signals {
    ctrl_c: Signal,
    terminate: Signal,
    /// `None` under `nohup`.
    hangup: Option<Signal>,
}

impl Signals {
    pub(crate) fn catch() -> Result<Self, Exit> {
        static FLAGS: OnceLock<io::Result<()>> = OnceLock::new();
        let catch = |kind| signal(kind).map_err(Exit::failed);
        let hangup = Some(SignalKind::hangup()).filter(|&kind| !is_ignored(kind));
        let signals = Self {
            ctrl_c: catch(SignalKind::interrupt())?,
            terminate: catch(SignalKind::terminate())?,
            hangup: hangup.map(catch).transpose()?,
        };
        CATCHERS.fetch_add(1, Ordering::SeqCst);
        ARE_FATAL.store(false, Ordering::SeqCst);
        let mut kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
        FLAGS.get_or_init(|| kinds.try_for_each(attach_flags)).as_ref().map_err(Exit::failed)?;
        Ok(signals)
    }

    pub(crate) async fn next(&mut self) -> Stop {
        let hangup = async {
            match &mut self.hangup {
                Some(hangup) => hangup.recv().await,
                None => pending().await,
            }
        };
        let stop = tokio::select! {
            _ = self.ctrl_c.recv() => Stop::CtrlC,
            _ = self.terminate.recv() => Stop::Terminate,
            _ = hangup => Stop::Terminate,
        };
        // The handler wakes this task first. Were `self` dropped before it goes on, it would end the process.
        HAVE_COME.store(true, Ordering::SeqCst);
        stop
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        if CATCHERS.fetch_sub(1, Ordering::SeqCst) == 1 && !have_come() {
            ARE_FATAL.store(true, Ordering::SeqCst);
        }
    }
}

/// Whether a request to stop has been caught.
pub(crate) fn have_come() -> bool {
    HAVE_COME.load(Ordering::SeqCst)
}

/// Whether it is up to this process to obey a request to stop.
pub(crate) fn are_caught() -> bool {
    CATCHERS.load(Ordering::SeqCst) > 0 || have_come()
}

fn attach_flags(kind: SignalKind) -> io::Result<()> {
    flag::register_conditional_default(kind.as_raw_value(), ARE_FATAL.clone())?;
    flag::register(kind.as_raw_value(), HAVE_COME.clone()).map(drop)
}

fn is_ignored(kind: SignalKind) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(kind.as_raw_value(), ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
