//! The planner of problem jobs.

mod keys;
mod lines;
mod pace;
mod problem;
mod search;
mod verdict;

use std::collections::{BTreeSet, HashMap};

use plymill_job_api::{
    BadAnswer, BadRecord, Comparison, Finished, Planner, Progress, Question, Report, Source, Step, Summary,
    UnitId, WorkerId,
};
use plymill_problems::Verdict;
use plymill_proto::v1;
use prost::Message;

use self::problem::OpenProblem;
use crate::settings::Settings;
use crate::{calls, compare, summary, wire};

/// The most open searches that a job's summary describes.
const MOST_SHOWN: usize = 8;

pub(crate) struct ProblemPlanner {
    settings: Settings,
    open: HashMap<u64, OpenProblem>,
    /// The open problems that have outlasted a slice.
    hard: BTreeSet<u64>,
    counts: v1::ProblemSummary,
}

/// A row that is ready to be stored, and its counts.
#[derive(Clone)]
struct Worded(Finished, v1::ProblemSummary);

impl Worded {
    fn new(verdict: Verdict) -> Self {
        let counts = summary::of_row(&verdict);
        Self(calls::records_of(verdict), counts)
    }
}

impl ProblemPlanner {
    pub(crate) fn new(settings: Settings, counts: v1::ProblemSummary) -> Self {
        Self { settings, open: HashMap::new(), hard: BTreeSet::new(), counts }
    }

    fn problem(&mut self, item: u64) -> &mut OpenProblem {
        self.open.get_mut(&item).expect("an offered unit belongs to an open problem")
    }

    fn step(&mut self, item: u64) -> Step {
        let offers = self.problem(item).offers();
        if !offers.is_empty() {
            self.hard.extend((!self.open[&item].is_fresh).then_some(item));
            return Step::Open(offers);
        }
        let problem = self.close(item).expect("it is open");
        if problem.is_large() {
            Step::Background(Box::new(|_| Ok(Report::conclusive(Worded::new(verdict::of_search(problem))))))
        } else {
            Step::Finished(self.count(Worded::new(verdict::of_search(problem))))
        }
    }

    fn close(&mut self, item: u64) -> Option<OpenProblem> {
        self.hard.remove(&item);
        self.open.remove(&item)
    }

    fn count(&mut self, Worded(finished, counts): Worded) -> Finished {
        summary::add(&mut self.counts, counts);
        finished
    }
}

impl Planner for ProblemPlanner {
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        let record = wire::decode_problem(Message::decode(input)?);
        let mut problem = match record.admit() {
            Ok(admitted) => OpenProblem::new(record, admitted, &self.settings),
            Err(refused) => return Ok(Step::Finished(self.count(Worded::new(verdict::of_refusal(refused))))),
        };
        if let Some(progress) = progress {
            problem.resume(Message::decode(progress)?)?;
        }
        self.open.insert(item, problem);
        Ok(self.step(item))
    }

    fn question(&mut self, unit: UnitId, _: WorkerId) -> Question {
        Question::Problem(self.problem(unit.item).question(unit.part))
    }

    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, BadAnswer> {
        self.problem(unit.item).accept(unit.part, report.take()?, source.capacity)?;
        Ok(self.step(unit.item))
    }

    fn accept_background(&mut self, _: u64, report: Report) -> Result<Step, BadAnswer> {
        Ok(Step::Finished(self.count(report.take()?)))
    }

    fn progress(&mut self, item: u64) -> Option<Progress> {
        self.open.get_mut(&item)?.progress()
    }

    fn compare(&self, _: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison {
        let [Some(one), Some(other)] = reports.map(Report::get) else { return Comparison::Contradiction };
        compare::answers([one, other], same_release)
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Finished {
        let verdict = verdict::of_failure(self.close(item), cause);
        self.count(Worded::new(verdict))
    }

    fn summary(&self) -> Summary {
        let searching =
            self.hard.iter().take(MOST_SHOWN).map(|item| self.open[item].standing(*item)).collect();
        Summary::Problem(v1::ProblemSummary { searching, ..self.counts.clone() })
    }
}
