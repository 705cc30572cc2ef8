//! The planner of solve jobs.

mod exchange;
mod gathering;
mod head_start;
mod journal;
mod puzzle;
mod review;
mod settings;
#[cfg(test)]
mod tests;
mod verdict;

use std::collections::BTreeSet;

use plymill_job_api::{
    BadAnswer, BadRecord, BadSettings, Comparison, Finished, Planner, Progress, Question, Report, Source,
    Step, Summary, UnitId, WorkerId,
};
use plymill_proto::v1;
use plymill_puzzles::Verdict;
use prost::Message;
use rustc_hash::FxHashMap;

use self::gathering::MergedTree;
use self::puzzle::{Next, OpenPuzzle};
use self::settings::Settings;
use crate::{summary, wire};

/// The most open searches that a job's summary describes.
const MOST_SHOWN: usize = 8;

pub(crate) struct SolvePlanner {
    settings: Settings,
    open: FxHashMap<u64, Box<OpenPuzzle>>,
    /// The open puzzles whose search, review or tree has outlasted a slice.
    hard: BTreeSet<u64>,
    counts: v1::SolveSummary,
}

impl SolvePlanner {
    pub(crate) fn new(spec: &v1::SolveSpec, counts: v1::SolveSummary) -> Result<Self, BadSettings> {
        let settings = Settings::new(spec).map_err(BadSettings::new)?;
        Ok(Self { settings, open: FxHashMap::default(), hard: BTreeSet::new(), counts })
    }

    fn puzzle(&mut self, item: u64) -> &mut OpenPuzzle {
        self.open.get_mut(&item).expect("an offered unit belongs to an open puzzle")
    }

    fn step(&mut self, item: u64, next: Next) -> Step {
        match next {
            Next::Step(step) => {
                if !self.open[&item].is_easy() {
                    self.hard.insert(item);
                }
                step
            }
            Next::Row(verdict) => Step::Finished(self.finish(item, verdict, None)),
        }
    }

    fn finish(&mut self, item: u64, verdict: Verdict, tree: Option<Vec<u8>>) -> Finished {
        let cut_short = self.open.remove(&item).filter(|_| verdict.limit.is_some());
        let progress = cut_short.map(|puzzle| head_start::kept_of(&puzzle.plan));
        self.hard.remove(&item);
        summary::count(&mut self.counts, &verdict);
        Finished {
            result: v1::Verdict { progress, ..plymill_rows::encode_verdict(verdict) }.encode_to_vec(),
            blob: tree,
        }
    }
}

impl Planner for SolvePlanner {
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        let mut message = v1::Puzzle::decode(input)?;
        let earlier = message.earlier.take();
        let record = plymill_rows::decode_puzzle(message);
        let admitted = match record.admit() {
            Ok(admitted) => admitted,
            Err(refused) => return Ok(Step::Finished(self.finish(item, verdict::of_refusal(refused), None))),
        };
        let mut puzzle = Box::new(OpenPuzzle::new(&record, admitted, &self.settings));
        if let Some(progress) = progress {
            puzzle.resume(progress, &self.settings)?;
        } else if let Some(plan) = earlier.and_then(|earlier| head_start::resumed(&puzzle.plan, &earlier)) {
            puzzle.plan = plan;
            puzzle.has_head_start = true;
        }
        let next = puzzle.next(&self.settings);
        self.open.insert(item, puzzle);
        Ok(self.step(item, next))
    }

    fn has_head_start(&self, item: u64) -> bool {
        self.open.get(&item).is_some_and(|puzzle| puzzle.has_head_start)
    }

    fn question(&mut self, unit: UnitId, worker: WorkerId) -> Question {
        self.puzzle(unit.item).question(unit.part, worker)
    }

    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, BadAnswer> {
        let puzzle = self.open.get_mut(&unit.item).expect("an offered unit belongs to an open puzzle");
        let next = puzzle.accept(unit.part, report, source, &self.settings)?;
        Ok(self.step(unit.item, next))
    }

    fn accept_background(&mut self, item: u64, report: Report) -> Result<Step, BadAnswer> {
        let MergedTree(tree) = report.take()?;
        Ok(Step::Finished(self.finish(item, verdict::of_search(&self.open[&item]), Some(tree))))
    }

    fn progress(&mut self, item: u64) -> Option<Progress> {
        self.puzzle(item).progress()
    }

    fn set_aside(&mut self, item: u64) -> Option<Vec<u8>> {
        self.puzzle(item).set_aside()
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
        let verdict = match self.open.get(&item) {
            Some(puzzle) => puzzle.verdict_after(cause, &self.settings),
            None => verdict::of_failure(None, cause),
        };
        self.finish(item, verdict, None)
    }

    fn summary(&self) -> Summary {
        let searching =
            self.hard.iter().take(MOST_SHOWN).map(|item| self.open[item].standing(*item)).collect();
        Summary::Solve(v1::SolveSummary { searching, ..self.counts.clone() })
    }
}
