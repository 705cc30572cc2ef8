//! Audits and written solutions, to and from their messages.

use std::time::Duration;

use plymill_chess::uci_text;
use plymill_mate::{Audit, Detail, Dual, Failure, Limits, Review, ReviewQuestion};
use plymill_proto::v1::{self, review_answer};
use plymill_rows::{decode_plays, encode_play};
use plymill_tree::Play;
use shakmaty::{Chess, Move, Position};

use super::questions::{
    decode_notes, decode_problem, encode_notes, encode_problem, nanoseconds, read_line, read_move,
};
use super::{Malformed, distance};

fn texts(moves: impl IntoIterator<Item = Move>) -> Vec<String> {
    moves.into_iter().map(uci_text).collect()
}

pub(crate) fn decode_study(message: v1::Study) -> Option<Detail> {
    match message {
        v1::Study::None => None,
        v1::Study::Variations => Some(Detail::Variations),
        v1::Study::Phases => Some(Detail::Phases),
    }
}

pub(crate) fn encode_review_question(
    ReviewQuestion { problem, lines, study, limits, slice, notes }: &ReviewQuestion,
) -> v1::ReviewQuestion {
    let detail = match study {
        None => v1::Study::None,
        Some((_, Detail::Variations)) => v1::Study::Variations,
        Some((_, Detail::Phases)) => v1::Study::Phases,
    };
    v1::ReviewQuestion {
        problem: Some(encode_problem(problem)),
        lines: lines.iter().map(|line| v1::MoveLine { moves: texts(line.iter().copied()) }).collect(),
        study: detail.into(),
        keys: texts(study.iter().flat_map(|(keys, _)| keys).copied()),
        nanoseconds: limits.time.map(nanoseconds),
        nodes: limits.nodes,
        slice_nanoseconds: slice.map(nanoseconds),
        notes: encode_notes(notes),
    }
}

pub(crate) fn decode_review_question(question: &v1::ReviewQuestion) -> Result<ReviewQuestion, Malformed> {
    let problem = decode_problem(question.problem.as_ref().ok_or(Malformed::NoProblem)?)?;
    let keys =
        question.keys.iter().map(|key| read_move(problem.position(), key)).collect::<Result<_, _>>()?;
    Ok(ReviewQuestion {
        lines: question
            .lines
            .iter()
            .map(|line| read_line(problem.position(), &line.moves))
            .collect::<Result<_, _>>()?,
        study: decode_study(question.study()).map(|detail| (keys, detail)),
        limits: Limits { time: question.nanoseconds.map(Duration::from_nanos), nodes: question.nodes },
        slice: question.slice_nanoseconds.map(Duration::from_nanos),
        notes: decode_notes(question.notes.as_ref())?,
        problem,
    })
}

pub(crate) fn encode_review(review: &Review) -> v1::ReviewAnswer {
    let Audit { duals, failure } = review.audit.clone().unwrap_or_default();
    let dual = |Dual { ply, moves }| review_answer::Dual {
        ply: ply as u32,
        distances: moves.iter().map(|other| other.1.into()).collect(),
        moves: texts(moves.into_iter().map(|other| other.0)),
    };
    v1::ReviewAnswer {
        unfinished: review.audit.is_none(),
        failure: failure.map(|Failure { line, ply, refutation }| review_answer::Failure {
            line: line as u32,
            ply: ply as u32,
            refutation: texts(refutation).pop(),
        }),
        duals: duals.into_iter().map(dual).collect(),
        study: review.study.iter().map(encode_play).collect(),
        paused: review.is_paused,
        notes: encode_notes(&review.notes),
        nodes: review.nodes,
        nanoseconds: nanoseconds(review.time),
    }
}

/// Fails unless every move is legal where it stands.
pub(crate) fn decode_review(
    message: &v1::ReviewAnswer,
    question: &ReviewQuestion,
) -> Result<Review, Malformed> {
    let start = question.problem.position();
    // The positions before and after a stored move.
    let around = |line: u32, ply: u32| {
        let line = question.lines.get(line as usize).and_then(|line| line.get(..=ply as usize));
        let play = |(_, before): (Chess, Chess), &played| Some((before.clone(), before.play(played).ok()?));
        let positions = line.and_then(|line| line.iter().try_fold((start.clone(), start.clone()), play));
        positions.ok_or(Malformed::NoSuchMove)
    };
    let failure = |&review_answer::Failure { line, ply, ref refutation }| {
        let (_, after) = around(line, ply)?;
        let refutation = refutation.as_ref().map(|text| read_move(&after, text)).transpose()?;
        Ok::<_, Malformed>(Failure { line: line as usize, ply: ply as usize, refutation })
    };
    let dual = |dual: &review_answer::Dual| {
        let (before, _) = around(0, dual.ply)?;
        let other = |(text, &moves): (&String, _)| Ok((read_move(&before, text)?, distance(moves)?));
        let moves = dual.moves.iter().zip(&dual.distances).map(other).collect::<Result<_, Malformed>>()?;
        Ok(Dual { ply: dual.ply as usize, moves })
    };
    let audit = Audit {
        duals: message.duals.iter().map(dual).collect::<Result<_, Malformed>>()?,
        failure: message.failure.as_ref().map(failure).transpose()?,
    };
    let study = decode_plays(&message.study)?;
    if !Play::are_legal(&study, start) {
        return Err(Malformed::Variations);
    }
    Ok(Review {
        audit: (!message.unfinished).then_some(audit),
        study,
        is_paused: message.paused,
        notes: decode_notes(message.notes.as_ref())?,
        nodes: message.nodes,
        time: Duration::from_nanos(message.nanoseconds),
    })
}
