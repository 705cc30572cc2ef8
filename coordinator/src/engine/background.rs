//! The thread that does planners' slow work, away from the engine.

use std::panic::{self, AssertUnwindSafe};
use std::{io, thread};

use crossbeam_channel::Sender;
use plymill_job_api::{BackgroundTask, JobId};

use super::EngineHandle;

/// The thread ends once this is dropped.
pub(super) struct Background(Sender<(JobId, u64, BackgroundTask)>);

impl Background {
    pub(super) fn new(engine: EngineHandle) -> io::Result<Self> {
        let (queue, queued) = crossbeam_channel::unbounded::<(_, _, BackgroundTask)>();
        thread::Builder::new().name("background".into()).spawn(move || {
            for (job, item, task) in queued {
                let report = panic::catch_unwind(AssertUnwindSafe(task)).ok();
                engine.send(move |engine| {
                    engine.with_tracker(job, |tracker, scheduler| {
                        tracker.finish_background(item, report, scheduler)
                    })
                });
            }
        })?;
        Ok(Self(queue))
    }

    pub(super) fn start(&self, job: JobId, item: u64, task: BackgroundTask) {
        self.0.send((job, item, task)).expect("the thread outlives its queue");
    }
}
