//! The prover's questions and answers, to and from their messages.

use std::time::Duration;

use plymill_mate::{
    Answer, Bounds, Fact, Goal, Knowledge, Mover, Part, Problem, Question, Sketch, Slice, Split,
};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, EnPassantMode, Move, Position};

use crate::v1::{self, mate_question};
use crate::{Malformed, distance, malformed};

impl From<v1::Goal> for Goal {
    fn from(goal: v1::Goal) -> Self {
        match goal {
            v1::Goal::Keys => Self::Keys,
            v1::Goal::Shortest => Self::Shortest,
            v1::Goal::Any => Self::Any,
        }
    }
}

impl From<Goal> for v1::Goal {
    fn from(goal: Goal) -> Self {
        match goal {
            Goal::Keys => Self::Keys,
            Goal::Shortest => Self::Shortest,
            Goal::Any => Self::Any,
        }
    }
}

impl From<v1::Split> for Split {
    fn from(split: v1::Split) -> Self {
        match split {
            v1::Split::Auto => Self::Auto,
            v1::Split::Always => Self::Always,
            v1::Split::Never => Self::Never,
        }
    }
}

impl From<&Problem> for v1::MateQuestion {
    fn from(problem: &Problem) -> Self {
        Self {
            fen: Fen::from_position(problem.position(), EnPassantMode::Legal).to_string(),
            mover_gets_mated: problem.mover() == Mover::GetsMated,
            within: problem.within().map(u32::from),
            goal: v1::Goal::from(problem.goal()).into(),
            quiet_moves: problem.quiet_moves().map(u32::from),
            ..Self::default()
        }
    }
}

impl v1::MateQuestion {
    pub(crate) fn problem(&self) -> Result<Problem, Malformed> {
        let (position, _) = plymill_puzzles::parse_position(&self.fen).map_err(malformed)?;
        let mover = if self.mover_gets_mated { Mover::GetsMated } else { Mover::Attacks };
        let within = self.within.map(distance).transpose()?;
        let quiet_moves = self.quiet_moves.map(distance).transpose()?;
        Ok(Problem::new(position, mover, within, self.goal().into()).with_quiet_moves(quiet_moves))
    }
}

impl From<&Question> for v1::MateQuestion {
    fn from(Question { problem, known, part, hunts, facts, share_from, slice }: &Question) -> Self {
        Self {
            known: (*known != Knowledge::new(problem)).then(|| known.into()),
            part: match *part {
                Part::Whole => None,
                Part::RootMove(index) => Some(mate_question::Part::RootMove(index as u32)),
                Part::Hunt(method) => Some(mate_question::Part::Hunt(method as u32)),
                Part::Line => Some(mate_question::Part::Line(mate_question::MainLine {})),
            },
            hunts: *hunts,
            facts: v1::MateFacts::of(facts),
            share_from: *share_from,
            nanoseconds: nanoseconds(slice.time),
            nodes: slice.nodes,
            ..problem.into()
        }
    }
}

impl TryFrom<&v1::MateQuestion> for Question {
    type Error = Malformed;

    fn try_from(question: &v1::MateQuestion) -> Result<Self, Malformed> {
        let problem = question.problem()?;
        let mut known = Knowledge::new(&problem);
        if let Some(message) = &question.known {
            known.merge(&problem, &message.about(&problem)?).map_err(malformed)?;
        }
        let part = match question.part {
            None => Part::Whole,
            Some(mate_question::Part::RootMove(index)) => Part::RootMove(index as usize),
            Some(mate_question::Part::Hunt(method)) => Part::Hunt(method as usize),
            Some(mate_question::Part::Line(_)) => Part::Line,
        };
        let slice = Slice { time: Duration::from_nanos(question.nanoseconds), nodes: question.nodes };
        let facts = question.facts.iter().flat_map(v1::MateFacts::iter).collect();
        Ok(Self {
            problem,
            known,
            part,
            hunts: question.hunts,
            facts,
            share_from: question.share_from,
            slice,
        })
    }
}

impl From<&Knowledge> for v1::MateKnowledge {
    fn from(known: &Knowledge) -> Self {
        let (disproved, proved) = columns(&known.moves);
        Self { disproved, proved, line: known.line.iter().copied().map(plymill_tree::uci_text).collect() }
    }
}

impl v1::MateKnowledge {
    fn about(&self, problem: &Problem) -> Result<Knowledge, Malformed> {
        Ok(Knowledge {
            moves: bounds(&self.disproved, &self.proved)?,
            line: read_line(problem.position(), &self.line)?,
        })
    }
}

impl v1::MateFacts {
    fn of(facts: &[Fact]) -> Option<Self> {
        let (keys, entries) = facts.iter().map(|fact| (fact.key, fact.entry)).unzip();
        (!facts.is_empty()).then_some(Self { keys, entries })
    }

    fn iter(&self) -> impl Iterator<Item = Fact> {
        self.keys.iter().zip(&self.entries).map(|(&key, &entry)| Fact { key, entry })
    }
}

fn columns(moves: &[Bounds]) -> (Vec<u32>, Vec<u32>) {
    moves.iter().map(|bounds| (u32::from(bounds.disproved), u32::from(bounds.proved.unwrap_or(0)))).unzip()
}

fn bounds(disproved: &[u32], proved: &[u32]) -> Result<Vec<Bounds>, Malformed> {
    let bounds = |(&disproved, &proved)| {
        Ok(Bounds {
            disproved: distance(disproved)?,
            proved: Some(distance(proved)?).filter(|&moves| moves > 0),
        })
    };
    disproved.iter().zip(proved).map(bounds).collect()
}

impl From<&Sketch> for v1::MateSketch {
    fn from(sketch: &Sketch) -> Self {
        let [path, order] =
            [&sketch.path, &sketch.order].map(|moves| moves.iter().map(|&index| index as u32).collect());
        let (disproved, proved) = columns(&sketch.moves);
        Self { path, disproved, proved, order }
    }
}

impl TryFrom<&v1::MateSketch> for Sketch {
    type Error = Malformed;

    fn try_from(sketch: &v1::MateSketch) -> Result<Self, Malformed> {
        let [path, order] =
            [&sketch.path, &sketch.order].map(|moves| moves.iter().map(|&index| index as usize).collect());
        Ok(Self { path, moves: bounds(&sketch.disproved, &sketch.proved)?, order })
    }
}

impl From<&Answer> for v1::MateAnswer {
    fn from(answer: &Answer) -> Self {
        Self {
            known: Some((&answer.known).into()),
            sketches: answer.sketches.iter().map(Into::into).collect(),
            facts: v1::MateFacts::of(&answer.facts),
            unfinished: answer.unfinished,
            nodes: answer.nodes,
            nanoseconds: nanoseconds(answer.time),
        }
    }
}

impl v1::MateAnswer {
    /// Reads the answer's moves in the position of `problem`.
    pub fn about(&self, problem: &Problem) -> Result<Answer, Malformed> {
        let known = self.known.as_ref().ok_or_else(|| malformed("the answer has no bounds"))?;
        let time = Duration::from_nanos(self.nanoseconds);
        let sketches = self.sketches.iter().map(Sketch::try_from).collect::<Result<_, _>>()?;
        Ok(Answer {
            known: known.about(problem)?,
            sketches,
            facts: self.facts.iter().flat_map(v1::MateFacts::iter).collect(),
            unfinished: self.unfinished,
            nodes: self.nodes,
            time,
        })
    }
}

pub(crate) fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

pub(crate) fn read_move(position: &Chess, text: &str) -> Result<Move, Malformed> {
    text.parse::<UciMove>().map_err(malformed)?.to_move(position).map_err(malformed)
}

pub(crate) fn read_line(start: &Chess, texts: &[String]) -> Result<Vec<Move>, Malformed> {
    let mut position = start.clone();
    let play = |text: &String| read_move(&position, text).inspect(|&played| position.play_unchecked(played));
    texts.iter().map(play).collect()
}
