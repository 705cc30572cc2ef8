//! The thread that does planners' slow work, such as merging a tree, away from the engine.

use std::panic::{self, AssertUnwindSafe};
use std::{io, thread};

use crossbeam_channel::Sender;

use super::{Engine, EngineHandle};
use crate::ids::{JobId, UnitId};
use crate::planner::Chore;
use crate::report::Report;

/// The thread ends once every clone is dropped.
#[derive(Clone)]
pub(super) struct Chores(Sender<(JobId, u64, Chore)>);

impl Chores {
    pub(super) fn new(engine: EngineHandle) -> io::Result<Self> {
        let (queue, queued) = crossbeam_channel::unbounded::<(_, _, Chore)>();
        thread::Builder::new().name("chores".into()).spawn(move || {
            for (job, item, chore) in queued {
                let report = panic::catch_unwind(AssertUnwindSafe(chore)).unwrap_or_else(|_| {
                    Report::Failure("the coordinator panicked; its log has the details".into())
                });
                engine.send(move |engine| engine.finish_chore(job, item, report));
            }
        })?;
        Ok(Self(queue))
    }

    pub(super) fn start(&self, job: JobId, item: u64, chore: Chore) {
        self.0.send((job, item, chore)).expect("the thread outlives its queue");
    }
}

impl Engine {
    fn finish_chore(&mut self, job: JobId, item: u64, report: Report) {
        if let Some(run) = self.runs.get_mut(&job) {
            run.accept(UnitId { item, part: 0 }, report, &mut self.scheduler, &mut self.changes);
            self.changed_jobs.insert(job);
        }
    }
}
