//! The planner of a move job: one item, with one unit.

use plymill_pawnwars::Position;
use plymill_proto::v1::{self, job::Summary, unit};
use prost::Message;

use crate::ids::{UnitId, WorkerId};
use crate::planner::{Comparison, Failure, Planner, Source, Step};
use crate::report::Report;
use crate::scheduler::Offer;
use crate::store::StoreError;

pub(crate) struct MovePlanner {
    position: Position,
    answer: v1::MoveAnswer,
    failure: Option<String>,
}

impl MovePlanner {
    pub(crate) fn new(spec: &v1::MoveSpec, summary: Option<Summary>) -> Result<Self, String> {
        let position = *spec.checked_line().map_err(|error| error.to_string())?.position();
        let answer = if let Some(Summary::BestMove(answer)) = summary { answer } else { Default::default() };
        Ok(Self { position, answer, failure: None })
    }

    fn finish(&self) -> Step {
        Step::Finished { result: self.answer.encode_to_vec(), blob: None }
    }
}

impl Planner for MovePlanner {
    fn input_of(&self, item: u64) -> u64 {
        item
    }

    fn open(&mut self, _: u64, _: &[u8], _: Option<&[u8]>) -> Result<Step, StoreError> {
        Ok(Step::Open { offers: vec![Offer { part: 0, rank: 0, easy: false }], progress: None })
    }

    fn question(&mut self, _: UnitId, _: WorkerId) -> unit::Question {
        unit::Question::BestMove(v1::MoveQuestion {})
    }

    fn accept(&mut self, _: UnitId, report: Report, _: Source) -> Result<Step, String> {
        match report {
            Report::Move(answer) if answer.fits(&self.position) => self.answer = answer,
            _ => return Err("the answer is not a move in the position that was asked about".into()),
        }
        Ok(self.finish())
    }

    fn compare(&self, _: UnitId, _: [&Report; 2], _: bool) -> Comparison {
        Comparison::Incomparable
    }

    fn give_up(&mut self, _: u64, cause: &str) -> Step {
        self.failure = Some(cause.into());
        self.finish()
    }

    fn summary(&self) -> Summary {
        Summary::BestMove(self.answer.clone())
    }

    fn failure(&self) -> Option<Failure> {
        self.failure.clone().map(|cause| Failure { cause, ends_job: false })
    }
}
