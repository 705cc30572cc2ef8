//! A kind of job whose right answers are known, and whose planner insists on being treated properly.

use std::collections::BTreeMap;

use fastrand::Rng;
use plymill_job_api::{
    BadAnswer, BadRecord, Comparison, Finished, Job, JobId, Offer, Panicked, PartId, Planner, Progress,
    Question, Report, Source, Step, Summary, UnitId, WorkerId,
};

use crate::cast::{Cast, Hands, Judgement};

const TRUE: u8 = 1;
/// The result of an item that was given up.
const FAILED: &[u8] = b"failed";
/// Also the answer of a slice that ended too soon.
const UNANSWERED: u8 = 0;

const RECHECKED: JobId = JobId(2);

pub(crate) struct Toys;

impl Cast for Toys {
    const LONGEST_STORM: u32 = 1500;
    const UNITS_PER_FAILURE: u32 = 20;

    fn jobs(&self, rng: &mut Rng) -> Vec<Job> {
        let job = |id| {
            let recheck = if id == RECHECKED { 1.0 } else { 0.0 };
            Job { id, total: rng.u64(1..=9), recheck, priority: rng.i32(0..2), ..Job::default() }
        };
        (1..=3).map(JobId).map(job).collect()
    }

    fn planner(&self, _: &Job) -> Box<dyn Planner> {
        Box::new(Toy::default())
    }

    fn input(&self, _: JobId, _: u64) -> Vec<u8> {
        Vec::new()
    }

    /// A liar lies wherever rechecking is to catch it, and no two tell the same lie.
    fn hands(&self, worker: WorkerId) -> Hands {
        let lie = self.is_liar(worker).then_some((2 + worker.0 / 6 % 250) as u8);
        Box::new(move |job, _, rng| {
            Ok(answer(if rng.u8(..4) == 0 {
                UNANSWERED
            } else {
                lie.filter(|_| job == RECHECKED).unwrap_or(TRUE)
            }))
        })
    }

    fn is_liar(&self, worker: WorkerId) -> bool {
        worker.0.is_multiple_of(6)
    }

    fn is_poison(&self, job: JobId, item: u64) -> bool {
        (job, item) == (JobId(1), 6)
    }

    fn judge(&self, _: JobId, _: u64, Finished { result, .. }: &Finished) -> Judgement {
        match &result[..] {
            FAILED => Judgement::GivenUp,
            values if values.iter().all(|value| *value == TRUE) => Judgement::True,
            _ => Judgement::False,
        }
    }
}

fn answer(value: u8) -> Report {
    Report::on_trust(value)
}

fn value(report: &Report) -> u8 {
    *report.get().expect("the simulated workers send nothing else")
}

/// For each open item, the answers to its parts. These are also its progress and its result.
#[derive(Default)]
struct Toy(BTreeMap<u64, Vec<u8>>);

impl Toy {
    fn step(&mut self, item: u64) -> Step {
        let answers = self.0[&item].clone();
        let open = (0..).zip(&answers).filter(|(_, answer)| **answer == UNANSWERED);
        let offers: Vec<_> = open
            .map(|(part, _)| Offer { part: PartId(part), rank: 0, easy: !item.is_multiple_of(5) })
            .collect();
        // For an even item one answer is enough, which makes its other units needless.
        if offers.is_empty() || (item.is_multiple_of(2) && offers.len() < answers.len()) {
            let mut result = self.0.remove(&item).unwrap();
            result.retain(|answer| *answer != UNANSWERED);
            return Step::Finished(Finished { result, blob: None });
        }
        Step::Open(offers)
    }
}

impl Planner for Toy {
    fn open(&mut self, item: u64, _: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        let answers = progress.map_or_else(|| vec![UNANSWERED; 1 + item as usize % 3], Vec::from);
        assert!(self.0.insert(item, answers).is_none(), "an item is opened twice");
        Ok(self.step(item))
    }

    fn question(&mut self, _: UnitId, _: WorkerId) -> Question {
        Question::Extension(Default::default())
    }

    fn accept(&mut self, unit: UnitId, report: Report, _: Source) -> Result<Step, BadAnswer> {
        let answer =
            &mut self.0.get_mut(&unit.item).expect("a finished item is answered")[unit.part.0 as usize];
        assert_eq!(*answer, UNANSWERED, "a unit is counted twice");
        *answer = value(&report);
        Ok(self.step(unit.item))
    }

    fn progress(&mut self, item: u64) -> Option<Progress> {
        Some(Progress::Replace(self.0[&item].clone()))
    }

    fn compare(&self, _: UnitId, [one, other]: [&Report; 2], _: bool) -> Comparison {
        match [value(one), value(other)] {
            [UNANSWERED, _] | [_, UNANSWERED] => Comparison::Agreed(answer(UNANSWERED)),
            [one, other] if one == other => Comparison::Agreed(answer(one)),
            _ => Comparison::Contradiction,
        }
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Finished {
        // The tracker would otherwise take a failed assertion here for the fault of one item.
        assert!(!cause.contains(&Panicked.to_string()));
        self.0.remove(&item).expect("a finished item is given up");
        Finished { result: FAILED.into(), blob: None }
    }

    fn summary(&self) -> Summary {
        Summary::Extension(Default::default())
    }
}
