//! Audits and written solutions, to and from their messages.

use std::time::Duration;

use plymill_mate::{Audit, Detail, Dual, Failure, Limits, Review, ReviewQuestion};
use plymill_tree::{Play, uci_text};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use crate::questions::{nanoseconds, read_line, read_move};
use crate::v1::{self, review_answer};
use crate::{Malformed, distance, malformed};

fn texts(moves: impl IntoIterator<Item = Move>) -> Vec<String> {
    moves.into_iter().map(uci_text).collect()
}

impl v1::Study {
    pub fn detail(self) -> Option<Detail> {
        match self {
            Self::None => None,
            Self::Variations => Some(Detail::Variations),
            Self::Phases => Some(Detail::Phases),
        }
    }
}

impl From<&Play> for v1::Play {
    fn from(play: &Play) -> Self {
        Self {
            uci: play.uci.to_string(),
            refutes: play.refutes,
            next: play.next.iter().map(Into::into).collect(),
        }
    }
}

pub(crate) fn read_plays(plays: &[v1::Play]) -> Result<Vec<Play>, Malformed> {
    let play = |play: &v1::Play| {
        Ok(Play {
            uci: play.uci.parse::<UciMove>().map_err(malformed)?,
            refutes: play.refutes,
            next: read_plays(&play.next)?,
        })
    };
    plays.iter().map(play).collect()
}

impl From<&ReviewQuestion> for v1::ReviewQuestion {
    fn from(ReviewQuestion { problem, lines, study, limits }: &ReviewQuestion) -> Self {
        let detail = match study {
            None => v1::Study::None,
            Some((_, Detail::Variations)) => v1::Study::Variations,
            Some((_, Detail::Phases)) => v1::Study::Phases,
        };
        Self {
            problem: Some(problem.into()),
            lines: lines.iter().map(|line| v1::MoveLine { moves: texts(line.iter().copied()) }).collect(),
            study: detail.into(),
            keys: texts(study.iter().flat_map(|(keys, _)| keys).copied()),
            nanoseconds: limits.time.map(nanoseconds),
            nodes: limits.nodes,
        }
    }
}

impl TryFrom<&v1::ReviewQuestion> for ReviewQuestion {
    type Error = Malformed;

    fn try_from(question: &v1::ReviewQuestion) -> Result<Self, Malformed> {
        let problem =
            question.problem.as_ref().ok_or_else(|| malformed("the review has no problem"))?.problem()?;
        let keys =
            question.keys.iter().map(|key| read_move(problem.position(), key)).collect::<Result<_, _>>()?;
        Ok(Self {
            lines: question
                .lines
                .iter()
                .map(|line| read_line(problem.position(), &line.moves))
                .collect::<Result<_, _>>()?,
            study: question.study().detail().map(|detail| (keys, detail)),
            limits: Limits { time: question.nanoseconds.map(Duration::from_nanos), nodes: question.nodes },
            problem,
        })
    }
}

impl From<&Review> for v1::ReviewAnswer {
    fn from(review: &Review) -> Self {
        let Audit { duals, failure } = review.audit.clone().unwrap_or_default();
        let dual = |Dual { ply, moves }| review_answer::Dual {
            ply: ply as u32,
            distances: moves.iter().map(|other| other.1.into()).collect(),
            moves: texts(moves.into_iter().map(|other| other.0)),
        };
        Self {
            unfinished: review.audit.is_none(),
            failure: failure.map(|Failure { line, ply, refutation }| review_answer::Failure {
                line: line as u32,
                ply: ply as u32,
                refutation: texts(refutation).pop(),
            }),
            duals: duals.into_iter().map(dual).collect(),
            study: review.study.iter().map(Into::into).collect(),
            nodes: review.nodes,
            nanoseconds: nanoseconds(review.time),
        }
    }
}

impl v1::ReviewAnswer {
    /// Fails unless every move is legal where it stands.
    pub fn about(&self, question: &ReviewQuestion) -> Result<Review, Malformed> {
        let start = question.problem.position();
        // The positions before and after a stored move.
        let around = |line: u32, ply: u32| {
            let line = question.lines.get(line as usize).and_then(|line| line.get(..=ply as usize));
            let play =
                |(_, before): (Chess, Chess), &played| Some((before.clone(), before.play(played).ok()?));
            let positions = line.and_then(|line| line.iter().try_fold((start.clone(), start.clone()), play));
            positions.ok_or_else(|| malformed("the solution has no such move"))
        };
        let failure = |&review_answer::Failure { line, ply, ref refutation }| {
            let (_, after) = around(line, ply)?;
            let refutation = refutation.as_ref().map(|text| read_move(&after, text)).transpose()?;
            Ok(Failure { line: line as usize, ply: ply as usize, refutation })
        };
        let dual = |dual: &review_answer::Dual| {
            let (before, _) = around(0, dual.ply)?;
            let other = |(text, &moves): (&String, _)| Ok((read_move(&before, text)?, distance(moves)?));
            let moves =
                dual.moves.iter().zip(&dual.distances).map(other).collect::<Result<_, Malformed>>()?;
            Ok(Dual { ply: dual.ply as usize, moves })
        };
        let audit = Audit {
            duals: self.duals.iter().map(dual).collect::<Result<_, Malformed>>()?,
            failure: self.failure.as_ref().map(failure).transpose()?,
        };
        let study = read_plays(&self.study)?;
        if !Play::are_legal(&study, start) {
            return Err(malformed("a move of the variations is illegal"));
        }
        Ok(Review {
            audit: (!self.unfinished).then_some(audit),
            study,
            nodes: self.nodes,
            time: Duration::from_nanos(self.nanoseconds),
        })
    }
}
