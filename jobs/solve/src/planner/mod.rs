//! The planner of solve jobs.

mod exchange;
mod puzzle;
mod review;
mod settings;
mod verdict;

use std::collections::{BTreeSet, HashMap};

use plymill_job_api::{
    BadAnswer, BadRecord, BadSettings, Comparison, Finished, Planner, Question, Report, Source, Step,
    Summary, UnitId, WorkerId,
};
use plymill_proto::v1;
use plymill_puzzles::{StoredLine, Verdict};
use prost::Message;

use self::puzzle::{MergedTree, Next, OpenPuzzle};
use self::settings::Settings;
use crate::{summary, wire};

/// The most open searches that a job's summary describes.
const MOST_SHOWN: usize = 8;

pub(crate) struct SolvePlanner {
    settings: Settings,
    open: HashMap<u64, OpenPuzzle>,
    /// The open puzzles that have outlasted a slice.
    hard: BTreeSet<u64>,
    counts: v1::SolveSummary,
}

impl SolvePlanner {
    pub(crate) fn new(spec: &v1::SolveSpec, counts: v1::SolveSummary) -> Result<Self, BadSettings> {
        let settings = Settings::new(spec).map_err(BadSettings::new)?;
        Ok(Self { settings, open: HashMap::new(), hard: BTreeSet::new(), counts })
    }

    fn puzzle(&mut self, item: u64) -> &mut OpenPuzzle {
        self.open.get_mut(&item).expect("an offered unit belongs to an open puzzle")
    }

    fn step(&mut self, item: u64) -> Step {
        let puzzle = self.open.get_mut(&item).expect("the puzzle is open");
        if !puzzle.plan.is_easy() {
            self.hard.insert(item);
        }
        match puzzle.next(&self.settings) {
            Next::Units(offers) => Step::Open(offers),
            Next::Merge(task) => Step::Background(task),
            Next::Row(verdict) => Step::Finished(self.finish(item, verdict, None)),
        }
    }

    fn finish(&mut self, item: u64, verdict: Verdict, tree: Option<Vec<u8>>) -> Finished {
        self.open.remove(&item);
        self.hard.remove(&item);
        summary::count(&mut self.counts, &verdict);
        Finished { result: wire::encode_verdict(verdict).encode_to_vec(), blob: tree }
    }
}

impl Planner for SolvePlanner {
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        let record = wire::decode_puzzle(v1::Puzzle::decode(input)?);
        let admitted = match record.admit() {
            Ok(admitted) => admitted,
            Err(refused) => return Ok(Step::Finished(self.finish(item, verdict::of_refusal(refused), None))),
        };
        let stored = StoredLine::replay_all(&admitted.position, &record.solution);
        let mut puzzle = OpenPuzzle::new(admitted, record.claimed, stored, &self.settings);
        if let Some(progress) = progress {
            let progress = wire::decode_answer(&v1::MateAnswer::decode(progress)?, puzzle.plan.problem())?;
            puzzle.plan.resume(&progress).map_err(BadRecord::new)?;
        }
        self.open.insert(item, puzzle);
        Ok(self.step(item))
    }

    fn question(&mut self, unit: UnitId, worker: WorkerId) -> Question {
        self.puzzle(unit.item).question(unit.part, worker)
    }

    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, BadAnswer> {
        self.puzzle(unit.item).accept(unit.part, report, source)?;
        Ok(self.step(unit.item))
    }

    fn accept_background(&mut self, item: u64, report: Report) -> Result<Step, BadAnswer> {
        let MergedTree(tree) = report.take()?;
        Ok(Step::Finished(self.finish(item, verdict::of_search(&self.open[&item]), Some(tree))))
    }

    fn progress(&self, item: u64) -> Option<Vec<u8>> {
        let plan = &self.open[&item].plan;
        (!plan.is_easy()).then(|| wire::encode_answer(&plan.progress()).encode_to_vec())
    }

    fn compare(&self, unit: UnitId, reports: [&Report; 2], _: bool) -> Comparison {
        if let [Some(one), Some(other)] = reports.map(Report::get) {
            return review::compare(one, other);
        }
        let common = || {
            let problem = self.open[&unit.item].problem_of(unit.part)?;
            let [one, other] = reports.map(|report| wire::decode_answer(report.get()?, problem).ok());
            one?.common(&other?, problem)
        };
        let agreed = |answer| Comparison::Agreed(Report::on_trust(wire::encode_answer(&answer)));
        common().map_or(Comparison::Contradiction, agreed)
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Finished {
        self.finish(item, verdict::of_failure(&self.open[&item], cause), None)
    }

    fn summary(&self) -> Summary {
        let searching =
            self.hard.iter().take(MOST_SHOWN).map(|item| self.open[item].standing(*item)).collect();
        Summary::Solve(v1::SolveSummary { searching, ..self.counts.clone() })
    }
}
