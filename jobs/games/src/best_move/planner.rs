//! Takes the move from a worker, and checks it again in the store.

use plymill_job_api::{
    BadAnswer, BadRecord, BadSettings, Checker, Comparison, Finished, FinishedItem, Job, JobFailure, Offer,
    Planner, Question, Report, Source, Step, Summary, UnitId, WorkerId,
};
use plymill_pawnwars::Position;
use plymill_proto::v1::{MoveAnswer, MoveQuestion, MoveSpec};
use prost::Message;

use super::spec::fits;
use super::{answer_in, checked_line};

fn position(spec: &MoveSpec) -> Result<Position, BadSettings> {
    Ok(*checked_line(spec).map_err(BadSettings::new)?.position())
}

pub(super) struct MovePlanner {
    position: Position,
    answer: Option<MoveAnswer>,
    failure: Option<String>,
}

impl MovePlanner {
    pub(super) fn new(spec: &MoveSpec, so_far: Option<&Summary>) -> Result<Self, BadSettings> {
        Ok(Self { position: position(spec)?, answer: so_far.and_then(answer_in).cloned(), failure: None })
    }
}

impl Planner for MovePlanner {
    fn open(&mut self, _: u64, _: &[u8], _: Option<&[u8]>) -> Result<Step, BadRecord> {
        Ok(Step::Open(vec![Offer::default()]))
    }

    fn question(&mut self, _: UnitId, _: WorkerId) -> Question {
        Question::BestMove(MoveQuestion {})
    }

    fn accept(&mut self, _: UnitId, report: Report, _: Source) -> Result<Step, BadAnswer> {
        let answer = report.take().ok().filter(|answer| fits(answer, &self.position));
        let answer = answer
            .ok_or_else(|| BadAnswer::new("the answer is not a move in the position that was asked about"))?;
        Ok(Step::Finished(Finished { result: self.answer.insert(answer).encode_to_vec(), blob: None }))
    }

    fn compare(&self, _: UnitId, _: [&Report; 2], _: bool) -> Comparison {
        Comparison::Incomparable
    }

    fn give_up(&mut self, _: u64, cause: &str) -> Finished {
        self.failure = Some(cause.into());
        Finished { result: Vec::new(), blob: None }
    }

    fn summary(&self) -> Summary {
        Summary::BestMove(self.answer.clone().unwrap_or_default())
    }

    fn failure(&self) -> Option<JobFailure> {
        self.failure.clone().map(|cause| JobFailure { cause, ends_job: false })
    }
}

pub(super) struct MoveChecker<'a> {
    position: Position,
    stated: &'a MoveAnswer,
    stored: MoveAnswer,
}

impl<'a> MoveChecker<'a> {
    pub(super) fn new(spec: &MoveSpec, job: &'a Job) -> Result<Self, BadSettings> {
        match &job.summary {
            Some(Summary::BestMove(stated)) if job.total == 1 => {
                Ok(Self { position: position(spec)?, stated, stored: MoveAnswer::default() })
            }
            _ => Err(BadSettings::unlike_job()),
        }
    }
}

impl Checker for MoveChecker<'_> {
    fn inputs(&self) -> u64 {
        1
    }

    fn input(&self, _: &[u8]) -> Result<(), BadRecord> {
        Ok(())
    }

    fn result(&mut self, FinishedItem { result, .. }: FinishedItem) -> Result<(), BadRecord> {
        self.stored = MoveAnswer::decode(result)
            .map_err(|error| BadRecord::new(format!("the move does not decode: {error}")))?;
        // A unit that failed leaves an empty answer.
        let is_sound = result.is_empty() || fits(&self.stored, &self.position);
        if is_sound { Ok(()) } else { Err(BadRecord::new("the move does not fit its position")) }
    }

    fn summary_agrees(&self) -> bool {
        self.stored == *self.stated
    }
}
