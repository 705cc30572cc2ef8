//! The prover's questions and answers, to and from their messages.

use std::time::Duration;

use plymill_chess::{Mover, fen_text, parse_position, uci_text};
use plymill_mate::{
    Answer, Bounds, Fact, Goal, Knowledge, Notes, Part, Problem, Question, Slice, Split, SplitPoint,
};
use plymill_proto::v1::{self, mate_question};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use super::{Malformed, distance};

pub(crate) fn decode_goal(goal: v1::Goal) -> Goal {
    match goal {
        v1::Goal::Keys => Goal::Keys,
        v1::Goal::Shortest => Goal::Shortest,
        v1::Goal::Any => Goal::Any,
    }
}

fn encode_goal(goal: Goal) -> v1::Goal {
    match goal {
        Goal::Keys => v1::Goal::Keys,
        Goal::Shortest => v1::Goal::Shortest,
        Goal::Any => v1::Goal::Any,
    }
}

pub(crate) fn decode_split(split: v1::Split) -> Split {
    match split {
        v1::Split::Auto => Split::Auto,
        v1::Split::Always => Split::Always,
        v1::Split::Never => Split::Never,
    }
}

pub(super) fn encode_problem(problem: &Problem) -> v1::MateQuestion {
    v1::MateQuestion {
        fen: fen_text(problem.position()),
        mover_gets_mated: problem.mover() == Mover::GetsMated,
        within: problem.within().map(u32::from),
        goal: encode_goal(problem.goal()).into(),
        quiet_moves: problem.quiet_moves().map(u32::from),
        ..v1::MateQuestion::default()
    }
}

pub(super) fn decode_problem(message: &v1::MateQuestion) -> Result<Problem, Malformed> {
    let (position, _) = parse_position(&message.fen)?;
    let mover = if message.mover_gets_mated { Mover::GetsMated } else { Mover::Attacks };
    let within = message.within.map(distance).transpose()?;
    let quiet_moves = message.quiet_moves.map(distance).transpose()?;
    Ok(Problem::new(position, mover, within, decode_goal(message.goal())).with_quiet_moves(quiet_moves))
}

pub(crate) fn encode_question(
    Question { problem, known, part, hunts, facts, share_from, slice }: &Question,
) -> v1::MateQuestion {
    let has_facts = !known.line.is_empty() || known.moves.iter().any(|bounds| *bounds != Bounds::default());
    v1::MateQuestion {
        known: has_facts.then(|| encode_knowledge(known)),
        part: match *part {
            Part::Whole => None,
            Part::RootMove(index) => Some(mate_question::Part::RootMove(index as u32)),
            Part::Hunt(method) => Some(mate_question::Part::Hunt(method as u32)),
            Part::Line => Some(mate_question::Part::Line(mate_question::MainLine {})),
        },
        hunts: *hunts,
        job_facts: encode_facts(facts),
        share_from: *share_from,
        nanoseconds: nanoseconds(slice.time),
        nodes: slice.nodes,
        ..encode_problem(problem)
    }
}

pub fn decode_question(question: &v1::MateQuestion) -> Result<Question, Malformed> {
    let problem = decode_problem(question)?;
    let mut known = Knowledge::new(&problem);
    if let Some(message) = &question.known {
        known.merge(&problem, &decode_knowledge(message, &problem)?)?;
    }
    let part = match question.part {
        None => Part::Whole,
        Some(mate_question::Part::RootMove(index)) => Part::RootMove(index as usize),
        Some(mate_question::Part::Hunt(method)) => Part::Hunt(method as usize),
        Some(mate_question::Part::Line(_)) => Part::Line,
    };
    let slice = Slice { time: Duration::from_nanos(question.nanoseconds), nodes: question.nodes };
    let facts = decode_facts(question.job_facts.as_ref().or(question.facts.as_ref()));
    Ok(Question {
        problem,
        known,
        part,
        hunts: question.hunts,
        facts,
        share_from: question.share_from,
        slice,
    })
}

fn encode_knowledge(known: &Knowledge) -> v1::MateKnowledge {
    let (disproved, proved) = columns(&known.moves);
    v1::MateKnowledge { disproved, proved, line: known.line.iter().copied().map(uci_text).collect() }
}

fn decode_knowledge(message: &v1::MateKnowledge, problem: &Problem) -> Result<Knowledge, Malformed> {
    Ok(Knowledge {
        moves: bounds(&message.disproved, &message.proved)?,
        line: read_line(problem.position(), &message.line)?,
    })
}

fn encode_facts(facts: &[Fact]) -> Option<v1::MateFacts> {
    let (keys, entries) = facts.iter().map(|fact| (fact.key, fact.entry)).unzip();
    (!facts.is_empty()).then_some(v1::MateFacts { keys, entries })
}

fn decode_facts(facts: Option<&v1::MateFacts>) -> Vec<Fact> {
    let pairs = facts.into_iter().flat_map(|facts| facts.keys.iter().zip(&facts.entries));
    pairs.map(|(&key, &entry)| Fact { key, entry }).collect()
}

fn columns(moves: &[Bounds]) -> (Vec<u32>, Vec<u32>) {
    moves.iter().map(|bounds| (u32::from(bounds.disproved), u32::from(bounds.proved.unwrap_or(0)))).unzip()
}

fn bounds(disproved: &[u32], proved: &[u32]) -> Result<Vec<Bounds>, Malformed> {
    let pairs = disproved.iter().zip(proved);
    // With the greatest in range, all are.
    distance(pairs.clone().map(|(&disproved, &proved)| disproved.max(proved)).max().unwrap_or(0))?;
    let bounds = |(&disproved, &proved)| Bounds {
        disproved: disproved as u8,
        proved: (proved > 0).then_some(proved as u8),
    };
    Ok(pairs.map(bounds).collect())
}

fn encode_split_point(point: &SplitPoint) -> v1::MateSketch {
    let [path, order] =
        [&point.path, &point.order].map(|moves| moves.iter().map(|&index| index as u32).collect());
    let (disproved, proved) = columns(&point.moves);
    v1::MateSketch { path, disproved, proved, order }
}

fn decode_split_point(point: &v1::MateSketch) -> Result<SplitPoint, Malformed> {
    let [path, order] =
        [&point.path, &point.order].map(|moves| moves.iter().map(|&index| index as usize).collect());
    Ok(SplitPoint { path, moves: bounds(&point.disproved, &point.proved)?, order })
}

pub fn encode_answer(answer: &Answer) -> v1::MateAnswer {
    v1::MateAnswer {
        known: Some(encode_knowledge(&answer.known)),
        sketches: answer.split_points.iter().map(encode_split_point).collect(),
        facts: encode_facts(&answer.facts),
        unfinished: answer.unfinished,
        nodes: answer.nodes,
        nanoseconds: nanoseconds(answer.time),
    }
}

/// Reads the answer's moves in the position of `problem`.
pub(crate) fn decode_answer(message: &v1::MateAnswer, problem: &Problem) -> Result<Answer, Malformed> {
    let known = message.known.as_ref().ok_or(Malformed::NoBounds)?;
    let time = Duration::from_nanos(message.nanoseconds);
    let split_points = message.sketches.iter().map(decode_split_point).collect::<Result<_, _>>()?;
    Ok(Answer {
        known: decode_knowledge(known, problem)?,
        split_points,
        facts: decode_facts(message.facts.as_ref()),
        unfinished: message.unfinished,
        nodes: message.nodes,
        time,
    })
}

pub(crate) fn encode_notes(notes: &Notes) -> Option<v1::SearchNotes> {
    (notes.bits() > 0).then(|| v1::SearchNotes { bytes: notes.bytes().into(), bits: notes.bits() as u64 })
}

pub(crate) fn decode_notes(notes: Option<&v1::SearchNotes>) -> Result<Notes, Malformed> {
    let Some(v1::SearchNotes { bytes, bits }) = notes else { return Ok(Notes::default()) };
    usize::try_from(*bits)
        .ok()
        .and_then(|bits| Notes::from_bytes(bytes.clone(), bits))
        .ok_or(Malformed::Notes)
}

pub(super) fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

pub(crate) fn read_move(position: &Chess, text: &str) -> Result<Move, Malformed> {
    Ok(text.parse::<UciMove>()?.to_move(position)?)
}

pub(super) fn read_line(start: &Chess, texts: &[String]) -> Result<Vec<Move>, Malformed> {
    let mut position = start.clone();
    let play = |text: &String| read_move(&position, text).inspect(|&played| position.play_unchecked(played));
    texts.iter().map(play).collect()
}
