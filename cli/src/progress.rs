//! The progress bar on a terminal. Elsewhere, a line now and then about the searches that are long.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use plymill_job_api::{Job, JobState, Kinds};
use plymill_job_games::matches;

use crate::exit::note;

const TEMPLATE: &str = "{bar:30} {human_pos}/{human_len}  {rate}  {elapsed} gone{left}  {msg}";
const REDRAW: Duration = Duration::from_millis(250);
const MOST_STANDINGS: usize = 3;
/// The gap between two lines in a log is as long as the command has run, within these bounds.
const LOG_GAP: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(300));

/// It is wiped once every clone is dropped.
#[derive(Clone)]
pub(crate) struct Progress {
    bar: ProgressBar,
    kinds: Kinds,
    next_log: Instant,
}

impl Progress {
    pub(crate) fn start(job: &Job, kinds: &Kinds) -> Self {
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
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            kinds: kinds.clone(),
            next_log: Instant::now() + LOG_GAP.0,
        }
    }

    pub(crate) fn show(&mut self, job: &Job) {
        self.bar.set_length(job.total);
        self.bar.set_position(job.done);
        let state = match job.state {
            JobState::Paused => "paused".into(),
            _ if !job.sealed => "reading input".into(),
            _ => matches::score_of(job).map(matches::describe).unwrap_or_default(),
        };
        let known = self.kinds.of(&job.spec).zip(job.summary.as_ref()).filter(|_| !job.has_ended());
        let mut standings = known.map_or_else(Vec::new, |(kind, summary)| kind.standing_phrases(summary));
        standings.truncate(MOST_STANDINGS);
        if self.bar.is_hidden() && !standings.is_empty() && Instant::now() >= self.next_log {
            let elapsed = self.bar.elapsed();
            note(format_args!(
                "{}/{} after {} s; {}",
                job.done,
                job.total,
                elapsed.as_secs(),
                standings.join("; ")
            ));
            self.next_log = Instant::now() + elapsed.clamp(LOG_GAP.0, LOG_GAP.1);
        }
        self.bar.set_message([vec![state], standings].concat().join("\n"));
    }

    /// Keeps the bar off the screen while `write` runs.
    pub(crate) fn aside<T>(&self, write: impl FnOnce() -> T) -> T {
        if self.bar.is_hidden() { write() } else { self.bar.suspend(write) }
    }
}
