//! Keeps a failed write from hanging the store.

use std::time::Duration;
use std::{io, thread};

use crossbeam_channel::{RecvTimeoutError, Sender};

const ROUND: Duration = Duration::from_millis(200);

/// When some of sled's background writes fail, as on a full disk, it notes the error but does not wake
/// the threads that wait for that write. This wakes them. Its thread ends once every clone is dropped.
#[derive(Clone)]
pub(super) struct Watchdog {
    _leash: Sender<()>,
}

impl Watchdog {
    pub(super) fn start(db: sled::Db) -> io::Result<Self> {
        let (leash, held) = crossbeam_channel::bounded(0);
        thread::Builder::new().name("store watchdog".into()).spawn(move || {
            while held.recv_timeout(ROUND) == Err(RecvTimeoutError::Timeout) {
                if db.context.global_error().is_err() {
                    // It meets the error and wakes everyone. Unlike `flush`, it needs no lock that they hold.
                    db.context.pagecache.log.make_stable(i64::MAX).ok();
                }
            }
        })?;
        Ok(Self { _leash: leash })
    }
}
