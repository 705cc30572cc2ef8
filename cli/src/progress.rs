//! The progress bar on a terminal. Elsewhere, a line now and then about long searches and about mining.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use plymill_job_api::{Headway, Job, JobState, Kinds};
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
    pace: Pace,
    next_log: Instant,
}

/// A bar for work that is known as a share, such as training. It is wiped when dropped.
pub(crate) struct ShareBar(ProgressBar);

impl ShareBar {
    const LENGTH: u64 = 1000;

    pub(crate) fn start() -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {percent}%  {msg}").expect("the template is valid");
        Self(ProgressBar::new(Self::LENGTH).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// `share` is from 0 to 1.
    pub(crate) fn show(&self, share: f64, message: String) {
        self.0.set_position((share * Self::LENGTH as f64) as u64);
        self.0.set_message(message);
    }

    /// Writes a line above it.
    pub(crate) fn note(&self, line: impl std::fmt::Display) {
        self.0.suspend(|| note(line));
    }
}

#[derive(Clone, Copy)]
struct Pace {
    done_before: u64,
    counts_games: bool,
}

impl Pace {
    fn per_second(self, done: u64, elapsed: Duration) -> f64 {
        done.saturating_sub(self.done_before) as f64 / elapsed.as_secs_f64()
    }

    fn rate(self, done: u64, elapsed: Duration) -> String {
        format!("{:.1}{}/s", self.per_second(done, elapsed), if self.counts_games { " games" } else { "" })
    }

    /// Empty until something is done.
    fn time_left(self, done: u64, total: u64, elapsed: Duration) -> String {
        let left =
            Duration::try_from_secs_f64(total.saturating_sub(done) as f64 / self.per_second(done, elapsed));
        left.map_or_else(|_| String::new(), |left| format!(", {:#} left", indicatif::HumanDuration(left)))
    }
}

impl Progress {
    pub(crate) fn start(job: &Job, kinds: &Kinds) -> Self {
        let Headway { done, total, noun } = kinds.headway(job);
        let pace = Pace { done_before: done, counts_games: noun == "game" };
        let style = ProgressStyle::with_template(TEMPLATE)
            .expect("the template is valid")
            .with_key("rate", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                out.write_str(&pace.rate(state.pos(), state.elapsed())).ok();
            })
            .with_key("left", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                out.write_str(&pace.time_left(state.pos(), state.len().unwrap_or(0), state.elapsed())).ok();
            });
        let bar = ProgressBar::new(total).with_position(done).with_style(style);
        if !bar.is_hidden() {
            bar.enable_steady_tick(REDRAW);
        }
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            kinds: kinds.clone(),
            pace,
            next_log: Instant::now() + LOG_GAP.0,
        }
    }

    pub(crate) fn show(&mut self, job: &Job) {
        let Headway { done, total, .. } = self.kinds.headway(job);
        self.bar.set_length(total);
        self.bar.set_position(done);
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
            // Long searches differ too much for a rate to mean anything.
            let pace = if self.pace.counts_games {
                format!(", {}{}", self.pace.rate(done, elapsed), self.pace.time_left(done, total, elapsed))
            } else {
                String::new()
            };
            note(format_args!(
                "{done}/{total} after {} s{pace}; {}",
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
