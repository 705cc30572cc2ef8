//! Questions and answers.

use std::time::Duration;

use plymill_chess::parse_position;
use plymill_mate::{Fork, Listing, Notes, Slice};
use plymill_problems::Key;
use plymill_proto::v1::{self, move_standing, moves_settled, problem_outcome, problem_task};

use super::rows::{decode_key, decode_wanted, encode_key, encode_wanted};
use super::{Faulty, decode_line, decode_lines, encode_line, encode_lines, narrowed, phases, require};
use crate::unit::{Answer, Diagram, Line, Moves, Outcome, Phase, Question, Settled, Standing, Stop, Task};

const UNKNOWN: Faulty = Faulty("it holds a task of a later release");

pub(crate) fn encode_question<'a>(
    Diagram { fen, stipulation, .. }: &Diagram,
    tasks: impl Iterator<Item = &'a Task>,
    slice: Slice,
) -> v1::ProblemQuestion {
    let task = |task: &Task| match task {
        Task::Lines { phase, forks, most } => {
            let search =
                v1::LineSearch { forks: forks.iter().map(encode_fork).collect(), most: *most as u32 };
            match phase {
                Phase::Solution => problem_task::Task::Lines(search),
                Phase::SetPlay => problem_task::Task::SetLines(search),
            }
        }
        Task::Moves(moves) => problem_task::Task::Moves(encode_moves(moves)),
        Task::Phases { keys, wanted, notes } => {
            let keys =
                keys.iter().map(|&(uci, moves)| encode_key(Key { uci, moves, san: String::new() })).collect();
            problem_task::Task::Phases(v1::PhasesSearch {
                keys,
                wanted: Some(encode_wanted(*wanted)),
                notes: encode_notes(notes),
            })
        }
    };
    v1::ProblemQuestion {
        fen: fen.clone(),
        stipulation: stipulation.to_string(),
        tasks: tasks.map(|each| v1::ProblemTask { task: Some(task(each)) }).collect(),
        nanoseconds: nanoseconds(slice.time),
        nodes: slice.nodes,
    }
}

pub(crate) fn decode_question(question: &v1::ProblemQuestion) -> Result<Question, Faulty> {
    let lines = |phase, search: &v1::LineSearch| {
        Ok(Task::Lines { phase, forks: decode_forks(&search.forks)?, most: search.most as usize })
    };
    let task = |task: &v1::ProblemTask| match task.task.as_ref().ok_or(UNKNOWN)? {
        problem_task::Task::Lines(search) => lines(Phase::Solution, search),
        problem_task::Task::SetLines(search) => lines(Phase::SetPlay, search),
        problem_task::Task::Moves(node) => decode_moves(node).map(Task::Moves),
        problem_task::Task::Phases(search) => {
            let keys = search.keys.iter().map(|key| decode_key(key.clone()).map(|key| (key.uci, key.moves)));
            Ok(Task::Phases {
                keys: keys.collect::<Result<_, _>>()?,
                wanted: decode_wanted(search.wanted),
                notes: decode_notes(search.notes.clone())?,
            })
        }
    };
    Ok(Question {
        diagram: decode_diagram(question.fen.clone(), &question.stipulation)?,
        tasks: question.tasks.iter().map(task).collect::<Result<_, _>>()?,
        slice: Slice { time: Duration::from_nanos(question.nanoseconds), nodes: question.nodes },
    })
}

pub(crate) fn encode_answer(Answer { diagram, outcomes, nodes, time }: Answer) -> v1::ProblemAnswer {
    let outcome = |outcome| match outcome {
        Outcome::Lines(phase, Listing { solutions, rest }) => match phase {
            Phase::Solution => problem_outcome::Outcome::Lines(encode_listing(&solutions, &rest)),
            Phase::SetPlay => problem_outcome::Outcome::SetLines(encode_listing(&solutions, &rest)),
        },
        Outcome::Moves(Settled { standings, stop }) => problem_outcome::Outcome::Moves(v1::MovesSettled {
            standings: standings.into_iter().map(encode_standing).collect(),
            stop: stop.map(|stop| moves_settled::Stop {
                place: stop.place as u32,
                replies: encode_line(&stop.replies),
            }),
        }),
        Outcome::Phases(notes, found) => problem_outcome::Outcome::Phases(v1::PhasesFound {
            notes: encode_notes(&notes),
            phases: found.as_ref().map(phases::encode),
        }),
    };
    v1::ProblemAnswer {
        fen: diagram.fen,
        stipulation: diagram.stipulation.to_string(),
        outcomes: outcomes
            .into_iter()
            .map(|each| v1::ProblemOutcome { outcome: Some(outcome(each)) })
            .collect(),
        nodes,
        nanoseconds: nanoseconds(time),
    }
}

pub(crate) fn decode_answer(answer: v1::ProblemAnswer) -> Result<Answer, Faulty> {
    let stop = |moves_settled::Stop { place, replies }| {
        decode_line(&replies).map(|replies| Stop { place: place as usize, replies })
    };
    let outcome = |outcome: v1::ProblemOutcome| {
        Ok(match outcome.outcome.ok_or(UNKNOWN)? {
            problem_outcome::Outcome::Lines(found) => Outcome::Lines(Phase::Solution, decode_listing(found)?),
            problem_outcome::Outcome::SetLines(found) => {
                Outcome::Lines(Phase::SetPlay, decode_listing(found)?)
            }
            problem_outcome::Outcome::Moves(settled) => Outcome::Moves(Settled {
                standings: decode_standings(&settled.standings)?,
                stop: settled.stop.map(stop).transpose()?,
            }),
            problem_outcome::Outcome::Phases(found) => Outcome::Phases(
                decode_notes(found.notes)?,
                found.phases.as_ref().map(phases::decode).transpose()?,
            ),
        })
    };
    Ok(Answer {
        diagram: decode_diagram(answer.fen, &answer.stipulation)?,
        outcomes: answer.outcomes.into_iter().map(outcome).collect::<Result<_, Faulty>>()?,
        nodes: answer.nodes,
        time: Duration::from_nanos(answer.nanoseconds),
    })
}

pub(crate) fn decode_diagram(fen: String, stipulation: &str) -> Result<Diagram, Faulty> {
    Ok(Diagram {
        position: parse_position(&fen).map_err(|_| Faulty("the position cannot be read"))?.0,
        stipulation: stipulation.parse().map_err(|_| Faulty("the stipulation cannot be read"))?,
        fen,
    })
}

pub(crate) fn encode_listing<'a>(
    solutions: impl IntoIterator<Item = &'a Line>,
    rest: impl IntoIterator<Item = &'a Fork>,
) -> v1::LinesFound {
    v1::LinesFound { solutions: encode_lines(solutions), rest: rest.into_iter().map(encode_fork).collect() }
}

pub(crate) fn decode_listing(v1::LinesFound { solutions, rest }: v1::LinesFound) -> Result<Listing, Faulty> {
    Ok(Listing { solutions: decode_lines(solutions)?, rest: decode_forks(&rest)? })
}

fn encode_fork(Fork { plies, kings, line, next }: &Fork) -> v1::Fork {
    v1::Fork { plies: (*plies).into(), kings: kings.0, line: encode_line(line), next: encode_line(next) }
}

fn decode_forks(forks: &[v1::Fork]) -> Result<Vec<Fork>, Faulty> {
    let fork = |v1::Fork { plies, kings, line, next }: &v1::Fork| {
        Ok(Fork {
            plies: narrowed(*plies)?,
            kings: (*kings).into(),
            line: decode_line(line)?,
            next: decode_line(next)?,
        })
    };
    forks.iter().map(fork).collect()
}

pub(crate) fn encode_moves(Moves { path, left, moves }: &Moves) -> v1::ForcedNode {
    let (moves, standings): (Line, _) =
        moves.iter().map(|&(uci, standing)| (uci, encode_standing(standing))).unzip();
    v1::ForcedNode { path: encode_line(path), left: (*left).into(), moves: encode_line(&moves), standings }
}

pub(crate) fn decode_moves(node: &v1::ForcedNode) -> Result<Moves, Faulty> {
    let (moves, standings) = (decode_line(&node.moves)?, decode_standings(&node.standings)?);
    require(moves.len() == standings.len(), "the moves and their standings differ in number")?;
    Ok(Moves {
        path: decode_line(&node.path)?,
        left: narrowed(node.left)?,
        moves: moves.into_iter().zip(standings).collect(),
    })
}

fn encode_standing(standing: Standing) -> v1::MoveStanding {
    let standing = match standing {
        Standing::Open(moves) => Some(move_standing::Standing::Open(moves.into())),
        Standing::Won(moves) => Some(move_standing::Standing::Won(moves.into())),
        Standing::Lost => None,
    };
    v1::MoveStanding { standing }
}

fn decode_standings(standings: &[v1::MoveStanding]) -> Result<Vec<Standing>, Faulty> {
    let standing = |message: &v1::MoveStanding| match message.standing {
        Some(move_standing::Standing::Open(moves)) => narrowed(moves).map(Standing::Open),
        Some(move_standing::Standing::Won(moves)) => narrowed(moves).map(Standing::Won),
        None => Ok(Standing::Lost),
    };
    standings.iter().map(standing).collect()
}

pub(crate) fn encode_notes(notes: &Notes) -> Option<v1::SearchNotes> {
    Some(v1::SearchNotes { bytes: notes.bytes().into(), bits: notes.bits() as u64 })
}

pub(crate) fn decode_notes(notes: Option<v1::SearchNotes>) -> Result<Notes, Faulty> {
    let v1::SearchNotes { bytes, bits } = notes.unwrap_or_default();
    let notes = usize::try_from(bits).ok().and_then(|bits| Notes::from_bytes(bytes, bits));
    notes.ok_or(Faulty("the notes do not hold the stated number of bits"))
}

pub(crate) fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}
