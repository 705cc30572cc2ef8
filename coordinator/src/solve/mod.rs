//! The planner of solve jobs: one [`Plan`] for each open puzzle.

mod settings;
mod verdict;

use std::collections::HashMap;

use plymill_mate::{Part, Plan, Wanted};
use plymill_proto::SOLVE_CAPABILITY;
use plymill_proto::v1::{self, job, unit, unit_result::Outcome};
use plymill_puzzles::{Finding, Puzzle, Status, Verdict};
use prost::Message;

use self::settings::Settings;
use crate::ids::UnitId;
use crate::planner::{Planner, Step};
use crate::scheduler::Offer;
use crate::store::StoreError;

/// A puzzle is given up after this many units that failed or whose answers cannot be true.
const MOST_FAILURES: u8 = 3;

struct OpenPuzzle {
    plan: Plan,
    fen: String,
    claimed: Option<i32>,
    /// About the position itself.
    findings: Vec<Finding>,
    failures: u8,
}

impl OpenPuzzle {
    fn accept(&mut self, part: Part, answer: &v1::MateAnswer, threads_idle: bool) -> Result<(), String> {
        let answer = answer.about(self.plan.problem()).map_err(|error| error.to_string())?;
        self.plan.accept(part, &answer, threads_idle).map_err(|error| error.to_string())
    }
}

pub(crate) struct SolvePlanner {
    settings: Settings,
    open: HashMap<u64, OpenPuzzle>,
    summary: v1::SolveSummary,
}

impl SolvePlanner {
    pub(crate) fn new(spec: &v1::SolveSpec, summary: Option<job::Summary>) -> Result<Self, String> {
        let summary = summary.map(|job::Summary::Solve(summary)| summary).unwrap_or_default();
        Ok(Self { settings: Settings::new(spec)?, open: HashMap::new(), summary })
    }

    fn step(&mut self, item: u64, puzzle: OpenPuzzle) -> Step {
        let wanted = puzzle.plan.wanted();
        if wanted.is_empty() {
            return self.finish(verdict::of_search(puzzle));
        }
        let easy = puzzle.plan.is_easy();
        let offers =
            wanted.into_iter().map(|Wanted { part, rank }| Offer { part: part_number(part), rank, easy });
        let progress = (!easy).then(|| v1::MateAnswer::from(puzzle.plan.progress()).encode_to_vec());
        self.open.insert(item, puzzle);
        Step::Open { offers: offers.collect(), progress }
    }

    fn finish(&mut self, verdict: Verdict) -> Step {
        let summary = &mut self.summary;
        *match verdict.status {
            Status::Mate => &mut summary.mate,
            Status::NoMate => &mut summary.no_mate,
            Status::Unknown => &mut summary.unknown,
            Status::Invalid => &mut summary.invalid,
            Status::Skipped => &mut summary.skipped,
        } += 1;
        summary.limited += u64::from(verdict.limit.is_some());
        for (at, finding) in verdict.findings.iter().enumerate() {
            if verdict.findings[..at].iter().all(|earlier| earlier.kind != finding.kind) {
                *summary.findings.entry(finding.kind.name().to_owned()).or_default() += 1;
            }
        }
        summary.nodes = summary.nodes.saturating_add(verdict.nodes);
        summary.seconds += verdict.seconds;
        Step::Finished { result: v1::Verdict::from(verdict).encode_to_vec() }
    }
}

impl Planner for SolvePlanner {
    fn capability(&self) -> &'static str {
        SOLVE_CAPABILITY
    }

    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, StoreError> {
        let record = Puzzle::from(v1::Puzzle::decode(input)?);
        let admitted = match record.admit() {
            Ok(admitted) => admitted,
            Err(refused) => return Ok(self.finish(verdict::of_refusal(refused))),
        };
        let plan = self.settings.plan(admitted.position, record.claimed);
        let mut puzzle = OpenPuzzle {
            plan,
            fen: admitted.fen,
            claimed: record.claimed,
            findings: admitted.findings,
            failures: 0,
        };
        if let Some(progress) = progress {
            puzzle
                .accept(Part::Whole, &v1::MateAnswer::decode(progress)?, false)
                .map_err(|_| StoreError::Damaged)?;
        }
        Ok(self.step(item, puzzle))
    }

    fn question(&self, unit: UnitId) -> unit::Question {
        unit::Question::Mate((&self.open[&unit.item].plan.question(numbered_part(unit.part))).into())
    }

    fn accept(&mut self, unit: UnitId, outcome: Option<Outcome>, threads_idle: bool) -> Step {
        let mut puzzle = self.open.remove(&unit.item).expect("a wanted unit belongs to an open puzzle");
        let accepted = match outcome {
            Some(Outcome::Mate(answer)) => puzzle.accept(numbered_part(unit.part), &answer, threads_idle),
            Some(Outcome::Failure(cause)) => Err(cause),
            None => Err("the answer is of the wrong kind".into()),
        };
        if let Err(cause) = accepted {
            tracing::warn!(puzzle = unit.item, fen = puzzle.fen, cause, "a unit failed");
            puzzle.failures += 1;
            if puzzle.failures == MOST_FAILURES {
                return self.finish(verdict::of_failure(puzzle, &cause));
            }
        }
        self.step(unit.item, puzzle)
    }

    fn summary(&self) -> job::Summary {
        job::Summary::Solve(self.summary.clone())
    }
}

fn part_number(part: Part) -> u64 {
    match part {
        Part::Whole => 0,
        Part::Line => 1,
        Part::RootMove(index) => 2 + index as u64,
    }
}

fn numbered_part(number: u64) -> Part {
    match number {
        0 => Part::Whole,
        1 => Part::Line,
        _ => Part::RootMove(number as usize - 2),
    }
}
