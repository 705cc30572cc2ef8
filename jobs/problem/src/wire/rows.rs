//! Problems and their verdicts.

use std::num::NonZeroU32;

use plymill_problems::{Key, Limit, Problem, Status, Twin, Verdict, Wanted};
use plymill_proto::v1::{self, problem, problem_verdict as message};
use plymill_puzzles::Rejection;
use plymill_rows::{decode_finding, encode_finding};
use plymill_tree::Phases;

use super::{Faulty, decode_lines, decode_move, encode_lines, narrowed, phases};

const STATUSES: [(Status, message::Status); 5] = [
    (Status::Solved, message::Status::Solved),
    (Status::NoSolution, message::Status::NoSolution),
    (Status::Unknown, message::Status::Unknown),
    (Status::Invalid, message::Status::Invalid),
    (Status::Skipped, message::Status::Skipped),
];

const LIMITS: [(Option<Limit>, message::Limit); 3] = [
    (None, message::Limit::None),
    (Some(Limit::Time), message::Limit::Time),
    (Some(Limit::Solutions), message::Limit::Solutions),
];

fn counterpart<A: PartialEq, B>(pairs: impl IntoIterator<Item = (A, B)>, value: A) -> B {
    pairs.into_iter().find(|pair| pair.0 == value).expect("every value is listed").1
}

pub fn encode_problem(problem: Problem) -> v1::Problem {
    v1::Problem {
        id: problem.id,
        source: problem.source,
        tags: problem.tags.into_iter().map(|(name, value)| v1::Tag { name, value }).collect(),
        twin: problem.twin.map(|Twin { letter, heading }| problem::Twin { letter, heading }),
        fen: problem.fen,
        stipulation: problem.stipulation,
        intended: problem.intended.map_or(0, NonZeroU32::get),
        wanted: Some(encode_wanted(problem.wanted)),
        ignored: problem.ignored,
        rejection: problem.rejection.map(|rejection| match rejection {
            Rejection::Invalid(cause) => problem::Rejection::Invalid(cause),
            Rejection::Skipped(cause) => problem::Rejection::Skipped(cause),
        }),
    }
}

pub(crate) fn decode_problem(problem: v1::Problem) -> Problem {
    Problem {
        id: problem.id,
        source: problem.source,
        tags: problem.tags.into_iter().map(|tag| (tag.name, tag.value)).collect(),
        twin: problem.twin.map(|problem::Twin { letter, heading }| Twin { letter, heading }),
        fen: problem.fen,
        stipulation: problem.stipulation,
        intended: NonZeroU32::new(problem.intended),
        wanted: decode_wanted(problem.wanted),
        ignored: problem.ignored,
        rejection: problem.rejection.map(|rejection| match rejection {
            problem::Rejection::Invalid(cause) => Rejection::Invalid(cause),
            problem::Rejection::Skipped(cause) => Rejection::Skipped(cause),
        }),
    }
}

pub(super) fn encode_wanted(Wanted { set_play, refutations, threats }: Wanted) -> v1::WantedPhases {
    v1::WantedPhases { set_play, refutations: refutations.into(), threats }
}

pub(super) fn decode_wanted(wanted: Option<v1::WantedPhases>) -> Wanted {
    wanted.map_or_else(Wanted::default, |v1::WantedPhases { set_play, refutations, threats }| Wanted {
        threats,
        set_play,
        refutations: refutations.try_into().unwrap_or(u8::MAX),
    })
}

pub(super) fn encode_key(Key { uci, san, moves }: Key) -> message::Key {
    message::Key { uci: uci.to_string(), san, moves: moves.into() }
}

pub(super) fn decode_key(message::Key { uci, san, moves }: message::Key) -> Result<Key, Faulty> {
    Ok(Key { uci: decode_move(&uci)?, san, moves: narrowed(moves)? })
}

pub(crate) fn encode_verdict(verdict: Verdict) -> v1::ProblemVerdict {
    v1::ProblemVerdict {
        fen: verdict.fen,
        status: counterpart(STATUSES, verdict.status).into(),
        keys: verdict.keys.into_iter().map(encode_key).collect(),
        solutions: encode_lines(&verdict.solutions),
        play: verdict.play.map(|play| match play {
            Phases::Forced(forced) => message::Play::Phases(phases::encode(&forced)),
            Phases::SetLines(lines) => {
                message::Play::SetLines(message::SetLines { lines: encode_lines(&lines) })
            }
        }),
        findings: verdict.findings.into_iter().map(encode_finding).collect(),
        limit: counterpart(LIMITS, verdict.limit).into(),
        message: verdict.message,
        nodes: verdict.nodes,
        seconds: verdict.seconds,
    }
}

pub(crate) fn decode_verdict(verdict: v1::ProblemVerdict) -> Result<Verdict, Faulty> {
    let play = |play| match play {
        message::Play::Phases(forced) => phases::decode(&forced).map(Phases::Forced),
        message::Play::SetLines(set) => decode_lines(set.lines).map(Phases::SetLines),
    };
    Ok(Verdict {
        status: counterpart(STATUSES.map(|(own, sent)| (sent, own)), verdict.status()),
        limit: counterpart(LIMITS.map(|(own, sent)| (sent, own)), verdict.limit()),
        fen: verdict.fen,
        keys: verdict.keys.into_iter().map(decode_key).collect::<Result<_, Faulty>>()?,
        solutions: decode_lines(verdict.solutions)?,
        play: verdict.play.map(play).transpose()?,
        findings: verdict.findings.into_iter().filter_map(decode_finding).collect(),
        message: verdict.message,
        nodes: verdict.nodes,
        seconds: verdict.seconds,
    })
}
