//! Requests to stop, from the keyboard or from another process.

use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::exit::Exit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    CtrlC,
    Terminate,
}

/// From its creation on, these signals no longer end the process by themselves.
pub(crate) struct Signals {
    ctrl_c: Signal,
    terminate: Signal,
}

impl Signals {
    pub(crate) fn catch() -> Result<Self, Exit> {
        let catch = |kind| signal(kind).map_err(Exit::failed);
        Ok(Self { ctrl_c: catch(SignalKind::interrupt())?, terminate: catch(SignalKind::terminate())? })
    }

    pub(crate) async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.ctrl_c.recv() => Stop::CtrlC,
            _ = self.terminate.recv() => Stop::Terminate,
        }
    }
}
