//! `plymill bench`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use plymill_job_api::fields::round;
use plymill_mate::{Goal, Problem, Searcher, Table};
use plymill_puzzles::{Puzzle, Reader};
use serde_json::json;

use crate::exit::Exit;
use crate::listing::Listing;

const BUILT_IN: &str = include_str!("bench.epd");
const TABLE_BYTES: usize = 512 << 20;

/// Time the search for mates on one thread
#[derive(Args)]
#[command(after_help = "\
The node count is the same on every machine, so it shows whether a change altered the search.

Examples:
  plymill bench
  plymill bench examples/puzzles.epd --json")]
pub(crate) struct Bench {
    /// Solve this file's puzzles that claim a length, instead of the built-in ones
    file: Option<PathBuf>,
    #[command(flatten)]
    listing: Listing,
}

impl Bench {
    pub(super) fn run(self) -> Result<(), Exit> {
        let problems: Vec<Problem> = match &self.file {
            Some(path) => {
                Reader::open(path, &Default::default()).map_err(Exit::usage)?.filter_map(problem).collect()
            }
            None => BUILT_IN
                .lines()
                .map(|line| Puzzle::from_argument(line, &Default::default()))
                .filter_map(problem)
                .collect(),
        };
        let start = Instant::now();
        let mut searcher = Searcher::new(Arc::new(Table::new(TABLE_BYTES, 1)));
        let mut mates = 0;
        let mut nodes = 0;
        for problem in &problems {
            let (solution, spent) = searcher.solve(problem);
            mates += u64::from(solution.mate_in.is_some());
            nodes += spent;
        }
        let seconds = start.elapsed().as_secs_f64();
        self.listing.print(&json!({
            "puzzles": problems.len(), "mates": mates, "nodes": nodes,
            "seconds": round(seconds, 4), "nodes_per_second": (nodes as f64 / seconds) as u64,
        }))
    }
}

fn problem(puzzle: Puzzle) -> Option<Problem> {
    let claimed = puzzle.claimed?;
    let position = puzzle.admit().ok()?.position;
    Some(Problem::new(position, claimed.mover, claimed.distance(), Goal::Keys))
}
