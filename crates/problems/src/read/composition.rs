//! A record as any format gives it, and the problems that it asks for: the diagram, its twins and their duplexes.

use plymill_chess::{CASTLING_RIGHTS, Stipulation, Unopposed, UnopposedPlay};
use plymill_puzzles::Rejection;
use plymill_puzzles::for_problems::{fen_of, make_unique};
use shakmaty::{Board, Color, Piece, Rank, Square};

use super::popeye::language::Language;
use super::popeye::options::{Duplex, Options};
use super::task::{Intended, Task};
use super::twin::{Setting, Twinning, split_twins};
use super::typed::forsyth;
use crate::{Problem, Twin, Wanted};

pub(super) const MOST_TWINS: usize = 100;
/// Of the tags and notes, which every twin repeats.
const MOST_KEPT_BYTES: usize = 64 << 10;

pub(super) struct Composition {
    pub id: Option<String>,
    pub tags: Vec<(String, String)>,
    pub board: Board,
    /// The diagram, if it was given as a FEN with more than a board and a side, or with a faulty board.
    pub fen: Option<String>,
    /// The side to move that the position itself names.
    pub turn: Option<Color>,
    pub task: Option<Task>,
    pub intended: Intended,
    pub options: Options,
    pub twins: Vec<Twinning>,
    pub has_zero_position: bool,
    /// Of its piece letters.
    pub language: Language,
    pub ignored: Vec<String>,
    pub rejection: Option<Rejection>,
}

/// The default of a board is the start of a game.
impl Default for Composition {
    fn default() -> Self {
        Self {
            id: None,
            tags: Vec::new(),
            board: Board::empty(),
            fen: None,
            turn: None,
            task: None,
            intended: Intended::default(),
            options: Options::default(),
            twins: Vec::new(),
            has_zero_position: false,
            language: Language::default(),
            ignored: Vec::new(),
            rejection: None,
        }
    }
}

impl Composition {
    pub(super) fn invalid(cause: String) -> Self {
        Self { rejection: Some(Rejection::Invalid(cause)), ..Self::default() }
    }

    pub(super) fn is_sound(&self) -> bool {
        !matches!(self.rejection, Some(Rejection::Invalid(_)))
    }

    /// An earlier cause stands. But what seems a fault of a fairy problem may be part of its rules.
    pub(super) fn reject(&mut self, rejection: Rejection) {
        if self.rejection.is_none() || !self.is_sound() && matches!(rejection, Rejection::Skipped(_)) {
            self.rejection = Some(rejection);
        }
    }

    /// A second value joins the first.
    pub(super) fn add_tag(&mut self, name: &str, value: &str) {
        match self.tags.iter_mut().find(|tag| tag.0 == name) {
            _ if value.is_empty() => {}
            Some(tag) => tag.1 += &format!("; {value}"),
            None => self.tags.push((name.to_owned(), value.to_owned())),
        }
    }

    pub(super) fn place(&mut self, square: Square, piece: Piece) -> Result<(), Rejection> {
        if self.board.occupied().contains(square) {
            return Err(Rejection::Invalid(format!("two men stand on {square}")));
        }
        self.board.set_piece_at(square, piece);
        Ok(())
    }

    /// Takes a FEN, or a board in Forsyth's notation with or without a side.
    pub(super) fn set_fen(&mut self, written: &str) {
        let mut fields = Vec::from_iter(written.split_whitespace());
        let Some(&first) = fields.first() else { return };
        let (board, language) = forsyth::in_fen_letters(first).unwrap_or_else(|rejection| {
            self.reject(rejection);
            (first.to_owned(), Language::English)
        });
        fields[0] = &board;
        self.language = language;
        self.turn = fields.get(1).and_then(|side| Color::from_char(side.to_ascii_lowercase().parse().ok()?));
        match (board.parse(), &fields[1..]) {
            (Ok(board), []) => self.board = board,
            (Ok(board), [_]) if self.turn.is_some() => self.board = board,
            (Ok(parsed), rest) => {
                self.board = parsed;
                let rights = rest.get(1).unwrap_or(&"");
                let has_moved = |&&(letter, rook): &&(char, Square)| {
                    !rights.contains(letter) && self.board.rooks().contains(rook)
                };
                self.options.moved = CASTLING_RIGHTS.iter().filter(has_moved).map(|right| right.1).collect();
                self.options.en_passant = rest.get(2).and_then(|square| square.parse().ok());
                self.fen = Some(fields.join(" "));
            }
            (Err(_), _) => {
                let fen = format!("{board} w - -");
                let cause = plymill_chess::parse_position(&fen).err().map(|error| error.to_string());
                self.reject(Rejection::Invalid(
                    cause.unwrap_or_else(|| "the board cannot be read".to_owned()),
                ));
                self.fen = Some(fields.join(" "));
            }
        }
    }

    /// Takes a text that is meant as a stipulation, and the twins after it unless there are others.
    pub(super) fn set_stipulation(&mut self, text: &str) {
        let (stipulation, twins) = split_twins(text.trim());
        self.task = Some(Task::of_text(stipulation)).filter(|task| !task.sign.is_empty());
        if self.twins.is_empty() {
            self.add_twins(Twinning::all_in(twins, self.language));
        }
    }

    /// Twins that have letters. With an `a)` that changes the diagram, that is a zero position.
    pub(super) fn add_twins(&mut self, twins: impl Iterator<Item = Twinning>) {
        for twinning in twins
            .filter(|twinning| !twinning.is_diagram())
            .take((MOST_TWINS + 1).saturating_sub(self.twins.len()))
        {
            self.has_zero_position |= twinning.letter == Some('a');
            self.twins.push(twinning);
        }
    }

    /// There is at least one.
    pub(super) fn into_problems(mut self, source: &str) -> Vec<Problem> {
        if let Some(cause) = self.excess() {
            self = Self::invalid(cause);
        }
        make_unique(self.tags.iter_mut().map(|(name, _)| name));
        if self.board.occupied().is_empty() && self.fen.is_none() {
            self.rejection.get_or_insert(Rejection::Invalid("it has no position".to_owned()));
        }
        let mut task = self.task.take().unwrap_or_else(|| {
            self.rejection
                .get_or_insert(Rejection::Invalid("it has no stipulation, such as #2 or h#3".to_owned()));
            Task::default()
        });
        if let Some(turn) = self.turn {
            if task.side.take().is_some_and(|side| side != turn) {
                self.rejection.get_or_insert(Rejection::Invalid(format!(
                    "{turn} is to move, but the stipulation names the other side"
                )));
            }
            task.is_exchanged = turn != task.usual_starter();
        }
        if task.is_duplex {
            self.options.popeye.duplex = Some(Duplex::AsWell);
        }
        let narrowing = self.options.ignored.iter();
        self.ignored.extend(
            narrowing
                .map(|name| format!("the option {name} was ignored, and the whole problem was searched")),
        );
        let settings = self.settings(Setting { board: self.board.clone(), task });
        settings.into_iter().flat_map(|(twin, setting)| self.halves(source, twin, setting)).collect()
    }

    fn excess(&self) -> Option<String> {
        let texts = self
            .tags
            .iter()
            .flat_map(|(name, value)| [name, value])
            .chain(&self.ignored)
            .chain(&self.id)
            .chain(&self.fen);
        if texts.map(|text| text.len() + 8).sum::<usize>() > MOST_KEPT_BYTES {
            return Some(format!("its tags take more than {} KiB", MOST_KEPT_BYTES >> 10));
        }
        (self.twins.len() > MOST_TWINS).then(|| format!("it has more than {MOST_TWINS} twins"))
    }

    /// The diagram, unless it is a zero position, and each twin.
    fn settings(&self, diagram: Setting) -> Vec<(Option<Twin>, Result<Setting, Rejection>)> {
        let mut all = Vec::new();
        if !self.has_zero_position {
            let twin =
                (!self.twins.is_empty()).then(|| Twin { letter: "a".to_owned(), heading: "a)".to_owned() });
            all.push((twin, Ok(diagram.clone())));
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
            let spell = |task: &Task| self.with_white_to_play(task).0.sign;
            let made = start.and_then(|start| twinning.make(start, self.language, spell));
            let letter = twinning.letter.map_or_else(|| letter_of(all.len()), String::from);
            let changes = made.as_ref().map_or(&twinning.written, |made| &made.1);
            let heading = format!("{}{letter}) {changes}", if twinning.is_continued { "+" } else { "" })
                .trim_end()
                .to_owned();
            all.push((Some(Twin { letter, heading }), made.map(|made| made.0)));
        }
        all
    }

    /// The task once the option has been applied, and what has to be said if it does not apply.
    fn with_white_to_play(&self, task: &Task) -> (Task, Option<Rejection>, Option<String>) {
        let mut task = task.clone();
        match task.stipulation().filter(|_| self.options.popeye.white_to_play) {
            Some(Stipulation::Unopposed(play)) if play.genre != Unopposed::Help => {
                return (
                    task,
                    Some(Rejection::Skipped("it has the option WhiteToPlay in series play".to_owned())),
                    None,
                );
            }
            Some(Stipulation::Unopposed(play)) if !play.starter_finishes() => {
                task.sign =
                    Stipulation::Unopposed(UnopposedPlay { plies: play.plies - 1, ..play }).to_string();
            }
            Some(_) => {
                return (
                    task,
                    None,
                    Some("the option WhiteToPlay does not apply, and was ignored".to_owned()),
                );
            }
            None => {}
        }
        (task, None, None)
    }

    /// One problem, or the two of a duplex.
    fn halves(&self, source: &str, twin: Option<Twin>, setting: Result<Setting, Rejection>) -> Vec<Problem> {
        let refutations = self.options.popeye.refutations.unwrap_or(Wanted::default().refutations);
        let is_diagram = !self.has_zero_position && twin.as_ref().is_none_or(|twin| twin.letter == "a");
        let mut common = Problem {
            id: self.id.clone(),
            source: source.to_owned(),
            tags: self.tags.clone(),
            twin,
            wanted: Wanted { refutations, ..Wanted::default() },
            ignored: self.ignored.clone(),
            rejection: self.rejection.clone(),
            ..Problem::default()
        };
        let Setting { board, task } = match setting {
            Ok(setting) => setting,
            Err(rejection) => {
                return vec![Problem { rejection: common.rejection.clone().or(Some(rejection)), ..common }];
            }
        };
        let (task, rejection, note) = self.with_white_to_play(&task);
        common.rejection = common.rejection.or(rejection);
        common.ignored.extend(note);
        common.intended = task.intended.or(&self.intended).count(task.stipulation());
        common.stipulation.clone_from(&task.sign);
        let starter = task.side.unwrap_or(task.usual_starter() ^ task.is_exchanged);
        let half = |&is_duplex: &bool| {
            let mut problem = common.clone();
            problem.fen = match &self.fen {
                Some(fen) if is_diagram && !is_duplex => fen.clone(),
                // Without its fairy pieces, it would be another position.
                _ if self.rejection.is_some() => String::new(),
                _ => self.fen_for(&board, starter ^ is_duplex),
            };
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
