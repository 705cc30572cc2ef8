//! The progress bar, which shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use plymill_job_api::{Job, JobState};
use plymill_job_games::matches;

const TEMPLATE: &str = "{bar:30} {human_pos}/{human_len}  {rate}  {elapsed} gone{left}  {msg}";
const REDRAW: Duration = Duration::from_millis(250);

/// It is wiped once every clone is dropped.
#[derive(Clone)]
pub(crate) struct Progress(ProgressBar);

impl Progress {
    pub(crate) fn start(job: &Job) -> Self {
        let done_before = job.done;
        let unit = if plymill_job_games::numbers(&job.spec).is_some() { " games/s" } else { "/s" };
        let rate = move |state: &ProgressState| {
            state.pos().saturating_sub(done_before) as f64 / state.elapsed().as_secs_f64()
        };
        let style = ProgressStyle::with_template(TEMPLATE)
            .expect("the template is valid")
            .with_key("rate", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                write!(out, "{:.1}{unit}", rate(state)).ok();
            })
            .with_key("left", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let open = state.len().unwrap_or(0).saturating_sub(state.pos());
                if let Ok(left) = Duration::try_from_secs_f64(open as f64 / rate(state)) {
                    write!(out, ", {:#} left", indicatif::HumanDuration(left)).ok();
                }
            });
        let bar = ProgressBar::new(job.total).with_position(job.done).with_style(style);
        if !bar.is_hidden() {
            bar.enable_steady_tick(REDRAW);
        }
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub(crate) fn show(&self, job: &Job) {
        self.0.set_length(job.total);
        self.0.set_position(job.done);
        self.0.set_message(match job.state {
            JobState::Paused => "paused".into(),
            _ if !job.sealed => "reading input".into(),
            _ => matches::score_of(job).map(matches::describe).unwrap_or_default(),
        });
    }

    /// Keeps the bar off the screen while `write` runs.
    pub(crate) fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.0.is_hidden() { write() } else { self.0.suspend(write) }
    }
}
