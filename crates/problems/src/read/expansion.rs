//! The problems that a record asks for: the diagram, its twins, and the halves of a duplex.

use plymill_chess::{Stipulation, Unopposed, UnopposedPlay};
use plymill_puzzles::Rejection;
use plymill_puzzles::for_problems::{fen_of, make_unique};
use shakmaty::{Board, Color, Rank};

use super::composition::{Composition, MOST_TWINS};
use super::popeye::options::Duplex;
use super::task::Task;
use super::twin::Setting;
use crate::admit::other_genre;
use crate::{Problem, Twin, Wanted};

/// Of the tags, which every twin repeats.
const MOST_KEPT_BYTES: usize = 64 << 10;

impl Composition {
    /// There is at least one.
    pub(super) fn into_problems(mut self, source: &str) -> Vec<Problem> {
        if let Some(cause) = self.excess() {
            self = Self::invalid(cause);
        }
        make_unique(self.tags.iter_mut().map(|(name, _)| name));
        let task = self.settle_task();
        let settings = self.settings(Setting { board: self.board.clone(), task });
        settings.into_iter().flat_map(|(twin, setting)| self.halves(source, twin, setting)).collect()
    }

    fn excess(&self) -> Option<String> {
        let tags = self.tags.iter().flat_map(|(name, value)| [name, value]);
        let bytes: usize = tags.chain(&self.id).chain(&self.fen).map(|text| text.len() + 8).sum();
        if bytes > MOST_KEPT_BYTES {
            return Some(format!("its tags take more than {} KiB", MOST_KEPT_BYTES >> 10));
        }
        (self.twins.len() > MOST_TWINS).then(|| format!("it has more than {MOST_TWINS} twins"))
    }

    /// The diagram's task, with the side that its position names.
    fn settle_task(&mut self) -> Task {
        if self.board.occupied().is_empty() && self.fen.is_none() {
            self.reject(Rejection::Invalid("it has no position".to_owned()));
        }
        let Some(mut task) = self.task.take() else {
            self.reject(Rejection::Invalid("it has no stipulation, such as #2 or h#3".to_owned()));
            return Task::default();
        };
        if let Some(turn) = self.turn {
            if task.side.take().is_some_and(|side| side != turn) {
                self.reject(Rejection::Invalid(format!(
                    "{turn} is to move, but the stipulation names the other side"
                )));
            }
            task.is_exchanged = turn != task.usual_starter();
        }
        if task.is_duplex {
            self.options.popeye.duplex = Some(Duplex::AsWell);
        }
        // A proof game, say, may give two positions.
        if let Some(cause) = other_genre(&task.sign).filter(|_| !self.is_sound()) {
            self.reject(Rejection::Skipped(cause));
        }
        task
    }

    /// The diagram, unless it is a zero position, and each twin.
    fn settings(&self, diagram: Setting) -> Vec<(Option<Twin>, Result<Setting, Rejection>)> {
        let mut all = Vec::new();
        if !self.has_zero_position {
            let twin = Twin { letter: "a".to_owned(), heading: "a)".to_owned() };
            all.push(((!self.twins.is_empty()).then_some(twin), Ok(diagram.clone())));
        }
        for twinning in &self.twins {
            let start = match all.last().filter(|_| twinning.is_continued) {
                Some((_, Ok(setting))) => Ok(setting),
                Some((_, Err(Rejection::Invalid(_)))) => {
                    Err(Rejection::Invalid("it continues a twin that is invalid".to_owned()))
                }
                Some((_, Err(skipped))) => Err(skipped.clone()),
                None => Ok(&diagram),
            };
            let spell = |task: &Task| self.shortened(task).unwrap_or_else(|| task.sign.clone());
            let made = start.and_then(|start| twinning.make(start, self.language, spell));
            let letter = twinning.letter.map_or_else(|| letter_of(all.len()), String::from);
            let plus = if twinning.is_continued { "+" } else { "" };
            let heading =
                format!("{plus}{letter}) {}", made.as_ref().map_or(&twinning.written, |made| &made.1));
            all.push((
                Some(Twin { letter, heading: heading.trim_end().to_owned() }),
                made.map(|made| made.0),
            ));
        }
        all
    }

    /// The stipulation without Black's first move, if `WhiteToPlay` applies to it.
    fn shortened(&self, task: &Task) -> Option<String> {
        let Some(Stipulation::Unopposed(play)) = task.stipulation() else { return None };
        let applies =
            self.options.popeye.white_to_play && play.genre == Unopposed::Help && !play.starter_finishes();
        applies.then(|| Stipulation::Unopposed(UnopposedPlay { plies: play.plies - 1, ..play }).to_string())
    }

    /// One problem, or the two of a duplex.
    fn halves(&self, source: &str, twin: Option<Twin>, setting: Result<Setting, Rejection>) -> Vec<Problem> {
        let is_diagram = !self.has_zero_position && twin.as_ref().is_none_or(|twin| twin.letter == "a");
        let mut common = Problem { twin, ..self.common(source) };
        let Setting { board, mut task } = match setting {
            Ok(setting) => setting,
            Err(rejection) => {
                return vec![Problem { rejection: common.rejection.take().or(Some(rejection)), ..common }];
            }
        };
        match (self.shortened(&task), task.stipulation()) {
            (Some(sign), _) => task.sign = sign,
            _ if !self.options.popeye.white_to_play => {}
            (None, Some(Stipulation::Unopposed(play))) if play.genre != Unopposed::Help => {
                let cause = "it has the option WhiteToPlay in series play".to_owned();
                common.rejection.get_or_insert(Rejection::Skipped(cause));
            }
            (None, _) => {
                common.ignored.push("the option WhiteToPlay does not apply, and was ignored".to_owned())
            }
        }
        common.intended = task.intended.or(&self.intended).count(task.stipulation());
        let starter = task.side.unwrap_or(task.usual_starter() ^ task.is_exchanged);
        common.stipulation = task.sign;
        let half = |&is_duplex: &bool| {
            let fen = match &self.fen {
                Some(fen) if is_diagram && !is_duplex => fen.clone(),
                // Some of its men may be missing.
                _ if self.rejection.is_some() => String::new(),
                _ => self.fen_for(&board, starter ^ is_duplex),
            };
            let mut problem = Problem { fen, ..common.clone() };
            if is_duplex {
                problem.tags.retain(|tag| tag.0 != "duplex");
                problem.tags.push(("duplex".to_owned(), "true".to_owned()));
            }
            problem
        };
        let halves: &[bool] = match self.options.popeye.duplex {
            None => &[false],
            Some(Duplex::AsWell) => &[false, true],
            Some(Duplex::Instead) => &[true],
        };
        halves.iter().map(half).collect()
    }

    /// What all its problems share.
    fn common(&self, source: &str) -> Problem {
        let narrowing = self.options.ignored.iter();
        let notes = narrowing
            .map(|name| format!("the option {name} was ignored, and the whole problem was searched"));
        let usual = Wanted::default();
        Problem {
            id: self.id.clone(),
            source: source.to_owned(),
            tags: self.tags.clone(),
            wanted: Wanted {
                refutations: self.options.popeye.refutations.unwrap_or(usual.refutations),
                ..usual
            },
            ignored: self.ignored.iter().cloned().chain(notes).collect(),
            rejection: self.rejection.clone(),
            ..Problem::default()
        }
    }

    /// Castling rights come from where the men stand, however they got there.
    fn fen_for(&self, board: &Board, turn: Color) -> String {
        let en_passant =
            self.options.en_passant.filter(|square| square.rank() == turn.relative_rank(Rank::Sixth));
        fen_of(board, turn, &self.options.moved, en_passant)
    }
}

/// Popeye goes on after `z` with `z1`.
fn letter_of(index: usize) -> String {
    ('a'..='z').nth(index).map_or_else(|| format!("z{}", index - 25), String::from)
}
