//! A problem job's settings, checked.

use std::time::Duration;

use plymill_chess::UnopposedPlay;
use plymill_job_api::BadSettings;
use plymill_proto::v1;

pub const DEFAULT_MAX_SOLUTIONS: u32 = 10_000;
pub const MOST_SOLUTIONS: u32 = 1_000_000;
/// In all the solutions of a row, which then take 80 MB as text.
const MOST_MOVES: usize = 16_000_000;
const DEFAULT_SECONDS: f64 = 60.0;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub time: Option<Duration>,
    pub max_solutions: usize,
    pub play: bool,
    pub split: v1::Split,
    pub slice_nodes: Option<u64>,
}

impl Settings {
    pub(crate) fn new(spec: &v1::ProblemSpec) -> Result<Self, BadSettings> {
        let time = Duration::try_from_secs_f64(spec.seconds.unwrap_or(DEFAULT_SECONDS))
            .map_err(|_| BadSettings::new("the time limit must be a number of seconds, or 0 for none"))?;
        let max_solutions = spec.max_solutions.unwrap_or(DEFAULT_MAX_SOLUTIONS);
        if !(1..=MOST_SOLUTIONS).contains(&max_solutions) {
            return Err(BadSettings::new(format!(
                "the limit of solutions must be from 1 to {MOST_SOLUTIONS}"
            )));
        }
        Ok(Self {
            time: Some(time).filter(|time| !time.is_zero()),
            max_solutions: max_solutions as usize,
            play: spec.play,
            split: spec.split(),
            slice_nodes: spec.slice_nodes.map(|nodes| nodes.max(1)),
        })
    }

    pub(crate) fn most_lines(&self, play: UnopposedPlay) -> usize {
        self.max_solutions.min(MOST_MOVES / usize::from(play.plies))
    }
}
