//! The thread that does planners' slow work, such as merging a tree, away from the engine.

use std::panic::{self, AssertUnwindSafe};
use std::{io, thread};

use crossbeam_channel::Sender;

use super::EngineHandle;
use crate::ids::JobId;
use crate::planner::Chore;

/// The thread ends once this is dropped.
pub(super) struct Chores(Sender<(JobId, u64, Chore)>);

impl Chores {
    pub(super) fn new(engine: EngineHandle) -> io::Result<Self> {
        let (queue, queued) = crossbeam_channel::unbounded::<(_, _, Chore)>();
        thread::Builder::new().name("chores".into()).spawn(move || {
            for (job, item, chore) in queued {
                let report = panic::catch_unwind(AssertUnwindSafe(chore)).ok();
                engine.send(move |engine| {
                    engine.with_run(job, |run, scheduler| run.finish_chore(item, report, scheduler))
                });
            }
        })?;
        Ok(Self(queue))
    }

    pub(super) fn start(&self, job: JobId, item: u64, chore: Chore) {
        self.0.send((job, item, chore)).expect("the thread outlives its queue");
    }
}
