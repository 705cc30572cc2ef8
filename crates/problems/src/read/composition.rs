//! A record as any format gives it: its men, its task, its options and its twins.

use plymill_chess::{CASTLING_RIGHTS, excerpt, parse_position};
use plymill_puzzles::Rejection;
use shakmaty::{Board, Color, Piece, Square};

use super::popeye::language::Language;
use super::popeye::options::Options;
use super::popeye::words::Words;
use super::task::{Intended, Task};
use super::twin::{Twinning, split_twins};
use super::typed::forsyth;

pub(super) const MOST_TWINS: usize = 100;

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

pub(super) fn condition(name: &str) -> Rejection {
    Rejection::Skipped(format!("it has the condition {}", excerpt(name)))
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
                let cause = parse_position(&fen).err().map(|error| error.to_string());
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

    /// Takes options in Popeye's words. Any other word is a condition.
    pub(super) fn add_option(&mut self, text: &str) {
        let mut words = Words::of_text(text);
        match self.options.read(&mut words, Language::English) {
            Err(rejection) => self.reject(rejection),
            Ok(()) if words.peek().is_some() => self.reject(condition(text)),
            Ok(()) => {}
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
}
