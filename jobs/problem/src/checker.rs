//! What the stored records of a problem job must hold.

use plymill_chess::Turn;
use plymill_job_api::{BadRecord, BadSettings, Checker, FinishedItem, Job};
use plymill_mate::Listing;
use plymill_problems::{Status, Verdict};
use plymill_proto::v1;
use plymill_tree::Phases;
use prost::Message;

use crate::unit::Phase;
use crate::wire::{self, Faulty, require};
use crate::{calls, replay, summary};

pub(crate) struct RowChecker<'a> {
    total: u64,
    stated: &'a v1::ProblemSummary,
    counted: v1::ProblemSummary,
}

impl<'a> RowChecker<'a> {
    pub(crate) fn new(job: &'a Job) -> Result<Self, BadSettings> {
        let stated = job.summary.as_ref().and_then(summary::counts_in).ok_or_else(BadSettings::unlike_job)?;
        Ok(Self { total: job.total, stated, counted: v1::ProblemSummary::default() })
    }
}

impl Checker for RowChecker<'_> {
    fn inputs(&self) -> u64 {
        self.total
    }

    fn input(&self, input: &[u8]) -> Result<(), BadRecord> {
        Ok(v1::Problem::decode(input).map(drop)?)
    }

    fn result(&mut self, FinishedItem { input, result, blob, .. }: FinishedItem) -> Result<(), BadRecord> {
        let verdict = calls::verdict_in(result, blob)?;
        summary::add(&mut self.counted, summary::of_row(&verdict));
        let has_answer = !verdict.keys.is_empty() || !verdict.solutions.is_empty();
        require(has_answer == (verdict.status == Status::Solved), "its status does not fit its solutions")?;
        // An input that does not decode has been reported.
        match input.and_then(|input| v1::Problem::decode(input).ok()) {
            Some(problem) if has_answer || verdict.play.is_some() => Ok(replay_row(&problem, verdict)?),
            _ => Ok(()),
        }
    }

    fn summary_agrees(&self) -> bool {
        self.counted.statuses == self.stated.statuses
    }
}

fn replay_row(problem: &v1::Problem, verdict: Verdict) -> Result<(), Faulty> {
    let diagram = wire::decode_diagram(verdict.fen.unwrap_or_default(), &problem.stipulation)?;
    let lines = |phase, solutions| replay::listing(&diagram, phase, &Listing { solutions, rest: Vec::new() });
    for key in &verdict.keys {
        let play = replay::forced_play(&diagram)?;
        require((1..=play.moves).contains(&key.moves), "a key's length is outside the stipulation")?;
        replay::win(&diagram.position, key.uci, play, Turn::Attack(key.moves).next())?;
    }
    lines(Phase::Solution, verdict.solutions)?;
    match verdict.play {
        Some(Phases::Forced(phases)) => replay::phases(&diagram, &phases),
        Some(Phases::SetLines(set)) => lines(Phase::SetPlay, set),
        None => Ok(()),
    }
}
