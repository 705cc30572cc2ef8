//! Which runs are kept, whose they are, and which have fallen silent.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plymill_job_api::Job;
use plymill_proto::v1::{Run, RunState};

use super::RunError;
use super::files::RunFiles;
use super::limits::{self, MOST_RUNS};
use crate::Identity;
use crate::engine::unix_ms;

pub(super) struct RunBook {
    files: RunFiles,
    /// By their ids.
    entries: BTreeMap<String, Entry>,
    /// How long a run counts as running after a report.
    silence: Duration,
}

struct Entry {
    run: Arc<Run>,
    /// `None` for one that was only read from its file.
    heard: Option<Instant>,
}

impl RunBook {
    pub(super) fn open(store: &Path, silence: Duration) -> Self {
        let files = RunFiles::in_store(store);
        let entries = files.read_all().map(|run| (run.id.clone(), Entry { run: run.into(), heard: None }));
        Self { entries: entries.collect(), files, silence }
    }

    /// The report replaces the run's last one.
    pub(super) fn take(&mut self, caller: &Identity, report: Run, now: Instant) -> Result<(), RunError> {
        let kept = self.entries.get(&report.id).map(|entry| entry.run.clone());
        let (owner, created_unix_ms) = match &kept {
            Some(kept) => (kept.owner.clone(), kept.created_unix_ms),
            None => (caller.name.clone(), unix_ms()),
        };
        // Whoever may change an owner's jobs may report that owner's runs.
        if !caller.may_reach(&Job { owner: owner.clone(), ..Job::default() }) {
            return Err(RunError::NotOwner { id: report.id, owner });
        }
        let run = Run { owner, created_unix_ms, ..report };
        limits::check(&run)?;
        if kept.is_none() {
            self.make_room(now)?;
        }
        if kept.as_deref() != Some(&run) {
            self.files.write(&run)?;
        }
        self.entries.insert(run.id.clone(), Entry { run: run.into(), heard: Some(now) });
        Ok(())
    }

    /// The unfinished runs first, and then the newest.
    pub(super) fn list(&mut self, now: Instant) -> Vec<Arc<Run>> {
        self.note_silence(now);
        let mut runs = Vec::from_iter(self.entries.values().map(|entry| entry.run.clone()));
        runs.sort_by_key(|run| {
            let has_ended = matches!(run.state(), RunState::Done | RunState::Failed);
            (has_ended, run.state() != RunState::Running, Reverse(run.created_unix_ms))
        });
        runs
    }

    fn note_silence(&mut self, now: Instant) {
        for Entry { run, heard } in self.entries.values_mut() {
            if run.state() == RunState::Running && heard.is_none_or(|heard| now - heard > self.silence) {
                Arc::make_mut(run).set_state(RunState::Interrupted);
            }
        }
    }

    /// The owner with the most runs gives up the oldest that is not running, so nobody can crowd out the others.
    fn make_room(&mut self, now: Instant) -> Result<(), RunError> {
        self.note_silence(now);
        while self.entries.len() >= MOST_RUNS {
            let runs = || self.entries.values().map(|entry| &entry.run);
            let count_of = |owner: &str| runs().filter(|run| run.owner == owner).count();
            let spare = runs()
                .filter(|run| run.state() != RunState::Running)
                .max_by_key(|run| (count_of(&run.owner), Reverse(run.created_unix_ms)));
            let id = spare.ok_or(RunError::TooMany)?.id.clone();
            self.files.remove(&id)?;
            self.entries.remove(&id);
        }
        Ok(())
    }
}
