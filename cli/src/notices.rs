//! Words what a user should hear of while a job goes on, or after leaving it.

use std::collections::BTreeSet;

use plymill_client::{Location, Notice, RowJob};
use plymill_job_api::Job;
use plymill_job_games::matches;
use tracing::Level;

use crate::exit::note;
use crate::logging;

pub(crate) fn tell(notice: Notice) {
    let words = match notice {
        Notice::NoWorker { job, engines, needs_onnx } => {
            let mut flags: String = engines.iter().map(|name| engine_flag(name)).collect();
            flags.extend(needs_onnx.then_some(" --onnx-runtime FILE"));
            let with = if flags.is_empty() { "" } else { " with" };
            format!("Job {job} is waiting for a worker{with}{flags}: none is connected.")
        }
        Notice::GameFailed { number, cause } => format!("Game {number} could not be played: {cause:?}"),
        Notice::FewOpenings { wanted, different } => format!(
            "note: of the {wanted} openings, {different} differ. Games may repeat, and then the interval is \
             too narrow; --random-plies varies them"
        ),
        Notice::NotRechecked => {
            "note: games with an engine or a time limit differ each time, so none is rechecked".into()
        }
    };
    logging::write(Level::WARN, words);
}

/// Tells a user who stopped following a job how to get back to it.
pub(crate) fn explain_interruption(location: &Location, job: &Job) {
    let id = job.id;
    let arrived = format!("Only {} were submitted", arrived(job));
    if *location != Location::Temporary && RowJob::of(&job.spec).is_some() {
        if job.sealed && job.failure.is_some() {
            note(format_args!(
                "{arrived}, and the rest cannot be sent later. The job finishes these and then fails; \
                 `job results` gives their rows. Submit the rest as a new job."
            ));
        } else if !job.sealed && job.origin.is_some() {
            note(format_args!("{arrived}. While the files stay as they are, `job resume` sends the rest."));
        }
    }
    match location {
        Location::Server(server) if !job.sealed && job.origin.is_some() => note(format_args!(
            "Job {id} waits for them.\n  continue it: plymill job resume {id} --server {server}\n  \
             cancel it:   plymill job cancel {id} --server {server}"
        )),
        Location::Server(server) => {
            let read = match plymill_job_games::numbers(&job.spec) {
                Some(_) => "export it:     plymill export --output games.pgn",
                None => "read its rows: plymill job results",
            };
            note(format_args!(
                "Job {id} goes on.\n  watch it:      plymill job watch {id} --server {server}\n  \
                 {read} {id} --server {server}\n  \
                 cancel it:     plymill job cancel {id} --server {server}"
            ));
        }
        Location::Store(data) => {
            let engines =
                String::from_iter(matches::engines(&job.spec).map(engine_flag).collect::<BTreeSet<_>>());
            note(format_args!("To continue: plymill job resume {id} --data {data:?}{engines}"));
        }
        Location::Temporary => note("Interrupted. With --data DIR, a job can be resumed."),
    }
}

/// Such as "the first 12 records".
pub(crate) fn arrived(job: &Job) -> String {
    let items = RowJob::of(&job.spec).map_or("items", RowJob::items);
    format!("the first {} {items}", job.total)
}

fn engine_flag(name: &str) -> String {
    format!(" --engine {name}=PROGRAM")
}
