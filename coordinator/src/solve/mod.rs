//! The planner of solve jobs.

mod exchange;
mod puzzle;
mod review;
mod settings;
mod verdict;

use std::collections::{BTreeSet, HashMap};

use plymill_proto::v1::{self, job, unit};
use plymill_puzzles::{Puzzle, Status, StoredLine, Verdict};
use prost::Message;

use self::puzzle::{Next, OpenPuzzle};
use self::settings::Settings;
use crate::ids::{UnitId, WorkerId};
use crate::planner::{Comparison, Planner, Source, Step};
use crate::report::Report;
use crate::store::StoreError;

/// The most open searches that a job's summary describes.
const MOST_SHOWN: usize = 8;

pub(crate) struct SolvePlanner {
    settings: Settings,
    open: HashMap<u64, OpenPuzzle>,
    /// The open puzzles that have outlasted a slice.
    hard: BTreeSet<u64>,
    summary: v1::SolveSummary,
}

impl SolvePlanner {
    pub(crate) fn new(spec: &v1::SolveSpec, summary: Option<job::Summary>) -> Result<Self, String> {
        let summary =
            if let Some(job::Summary::Solve(summary)) = summary { summary } else { Default::default() };
        Ok(Self { settings: Settings::new(spec)?, open: HashMap::new(), hard: BTreeSet::new(), summary })
    }

    fn step(&mut self, item: u64) -> Step {
        let puzzle = self.open.get_mut(&item).expect("the puzzle is open");
        if !puzzle.plan.is_easy() {
            self.hard.insert(item);
        }
        match puzzle.next(&self.settings) {
            Next::Step(step) => step,
            Next::Row(verdict, tree) => self.finish(item, verdict, tree),
        }
    }

    fn finish(&mut self, item: u64, verdict: Verdict, tree: Option<Vec<u8>>) -> Step {
        self.open.remove(&item);
        self.hard.remove(&item);
        let summary = &mut self.summary;
        *match verdict.status {
            Status::Mate => &mut summary.mate,
            Status::NoMate => &mut summary.no_mate,
            Status::Unknown => &mut summary.unknown,
            Status::Invalid => &mut summary.invalid,
            Status::Skipped => &mut summary.skipped,
        } += 1;
        summary.limited += u64::from(verdict.limit.is_some());
        for kind in verdict.kinds() {
            *summary.findings.entry(kind.name().to_owned()).or_default() += 1;
        }
        summary.nodes = summary.nodes.saturating_add(verdict.nodes);
        summary.seconds += verdict.seconds;
        Step::Finished { result: v1::Verdict::from(verdict).encode_to_vec(), blob: tree }
    }
}

impl Planner for SolvePlanner {
    fn input_of(&self, item: u64) -> u64 {
        item
    }

    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, StoreError> {
        let record = Puzzle::from(v1::Puzzle::decode(input)?);
        let admitted = match record.admit() {
            Ok(admitted) => admitted,
            Err(refused) => return Ok(self.finish(item, verdict::of_refusal(refused), None)),
        };
        let stored = StoredLine::replay_all(&admitted.position, &record.solution);
        let plan = self.settings.plan(admitted.position, record.claimed);
        let mut puzzle = OpenPuzzle::new(plan, admitted.fen, record.claimed, stored, admitted.findings);
        if let Some(progress) = progress {
            let progress = v1::MateAnswer::decode(progress)?.about(puzzle.plan.problem());
            progress
                .ok()
                .and_then(|progress| puzzle.plan.resume(&progress).ok())
                .ok_or(StoreError::Damaged)?;
        }
        self.open.insert(item, puzzle);
        Ok(self.step(item))
    }

    fn question(&mut self, unit: UnitId, worker: WorkerId) -> unit::Question {
        self.open
            .get_mut(&unit.item)
            .expect("a wanted unit belongs to an open puzzle")
            .question(unit.part, worker)
    }

    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, String> {
        let puzzle = self.open.get_mut(&unit.item).expect("a wanted unit belongs to an open puzzle");
        puzzle.accept(unit.part, report, source)?;
        Ok(self.step(unit.item))
    }

    fn compare(&self, unit: UnitId, reports: [&Report; 2], _: bool) -> Comparison {
        if let [Report::Review(one), Report::Review(other)] = reports {
            return review::compare(one, other);
        }
        let Some(problem) = self.open[&unit.item].problem_of(unit.part) else {
            return Comparison::Contradiction;
        };
        let answers = reports.map(|report| match report {
            Report::Mate(answer) => answer.about(problem).ok(),
            _ => None,
        });
        let [Some(one), Some(other)] = answers else { return Comparison::Contradiction };
        let common = one.common(&other, problem);
        common.map_or(Comparison::Contradiction, |answer| Comparison::Agreed(Report::Mate((&answer).into())))
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Step {
        self.finish(item, verdict::of_failure(&self.open[&item], cause), None)
    }

    fn summary(&self) -> job::Summary {
        let searching =
            self.hard.iter().take(MOST_SHOWN).map(|item| self.open[item].standing(*item)).collect();
        job::Summary::Solve(v1::SolveSummary { searching, ..self.summary.clone() })
    }
}
