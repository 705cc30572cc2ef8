//! How a twin is made from a position, and the heading that Popeye gives it.

mod keywords;
mod shorthand;

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use shakmaty::{Board, Color, Piece, Role, Square};

use super::popeye::language::Language;
use super::task::Task;
pub(super) use shorthand::split_twins;

/// Of one twin.
const MOST_CHANGES: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Twinning {
    /// Its own letter, where the input gives one.
    pub letter: Option<char>,
    /// It starts from the twin before it, and not from the diagram.
    pub is_continued: bool,
    pub changes: Result<Vec<Change>, Rejection>,
    /// For the heading of a twin that cannot be made.
    pub written: String,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    Move(Square, Square),
    Exchange(Square, Square),
    Remove(Square),
    Add(Square, Piece),
    Substitute(Role, Role),
    Turn(Turn),
    Shift(Square, Square),
    SwapColors,
    Stipulation(Task),
    Begins(Color),
    /// No change, but the twin names the man that stands there.
    Expect(Square, Option<Color>, Role),
}

/// A rotation, which is anticlockwise, or a reflection. Each is named as Popeye writes it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    name: &'static str,
    image: fn(Square) -> Square,
}

const ROTATIONS: [Turn; 3] = [
    Turn { name: "90", image: Square::rotate_270 },
    Turn { name: "180", image: Square::rotate_180 },
    Turn { name: "270", image: Square::rotate_90 },
];

const REFLECTIONS: [Turn; 4] = [
    Turn { name: "a1<-->h1", image: Square::flip_horizontal },
    Turn { name: "a1<-->a8", image: Square::flip_vertical },
    Turn { name: "a1<-->h8", image: Square::flip_anti_diagonal },
    Turn { name: "a8<-->h1", image: Square::flip_diagonal },
];

/// The men and the task of the diagram or of a twin.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub board: Board,
    pub task: Task,
}

/// A part of a heading.
enum Step {
    Removed(Square, Piece),
    Added(Square, Piece),
    Other(String),
}

impl Twinning {
    /// The twin, and its heading after the letter. `spell` writes a stipulation.
    pub(super) fn make(
        &self,
        from: &Setting,
        language: Language,
        spell: impl Fn(&Task) -> String,
    ) -> Result<(Setting, String), Rejection> {
        let mut setting = from.clone();
        let mut steps = Vec::new();
        for change in self.changes.as_ref().map_err(Rejection::clone)? {
            setting.apply(change, language, &mut steps).map_err(|cause| self.fault(&cause))?;
            if let Change::Stipulation(task) = change {
                steps.push(Step::Other(spell(task)));
            }
        }
        Ok((setting, heading(&steps, language)))
    }

    fn fault(&self, cause: &str) -> Rejection {
        Rejection::Invalid(format!("the twin {} cannot be made: {cause}", excerpt(&self.written)))
    }
}

impl Setting {
    fn apply(&mut self, change: &Change, language: Language, steps: &mut Vec<Step>) -> Result<(), String> {
        let board = &mut self.board;
        let empty = |square| format!("no man stands on {square}");
        let mut lift = |square| board.remove_piece_at(square).ok_or_else(|| empty(square));
        let text = match *change {
            Change::Move(from, to) => {
                let piece = lift(from)?;
                steps.extend(board.remove_piece_at(to).map(|taken| Step::Removed(to, taken)));
                board.set_piece_at(to, piece);
                format!("{}{from}-->{to}", language.name(piece))
            }
            Change::Exchange(one, other) => {
                let man_on = |square| board.piece_at(square).ok_or_else(|| empty(square));
                let (first, second) = (man_on(one)?, man_on(other)?);
                board.set_piece_at(one, second);
                board.set_piece_at(other, first);
                format!("{}{one}<-->{}{other}", language.name(first), language.name(second))
            }
            Change::Remove(square) => {
                steps.push(Step::Removed(square, lift(square)?));
                return Ok(());
            }
            Change::Add(square, piece) => {
                steps.extend(board.remove_piece_at(square).map(|taken| Step::Removed(square, taken)));
                board.set_piece_at(square, piece);
                steps.push(Step::Added(square, piece));
                return Ok(());
            }
            Change::Substitute(old, new) => {
                let replace = |piece: Piece| if piece.role == old { new.of(piece.color) } else { piece };
                *board = board.iter().map(|(square, piece)| (square, replace(piece))).collect();
                format!("{} ==> {}", language.letter(old), language.letter(new))
            }
            Change::Turn(turn) => {
                *board = board.iter().map(|(square, piece)| ((turn.image)(square), piece)).collect();
                let keyword = if turn.name.contains('<') { keywords::MIRROR } else { keywords::ROTATE };
                format!("{} {}", language.pick(keyword), turn.name)
            }
            Change::Shift(from, to) => {
                let shift = |(square, piece): (Square, Piece)| {
                    let file = square.file().offset(to.file() - from.file());
                    let (file, rank) = file
                        .zip(square.rank().offset(to.rank() - from.rank()))
                        .ok_or_else(|| format!("the man on {square} would leave the board"))?;
                    Ok((Square::from_coords(file, rank), piece))
                };
                *board = board.iter().map(shift).collect::<Result<_, String>>()?;
                format!("{} {from} ==> {to}", language.pick(keywords::SHIFT))
            }
            Change::SwapColors => {
                board.swap_colors();
                language.pick(keywords::POLISH).to_owned()
            }
            Change::Stipulation(ref task) => {
                self.task = Task { is_exchanged: self.task.is_exchanged, ..task.clone() };
                return Ok(());
            }
            Change::Begins(side) => {
                self.task.side = Some(side);
                side.fold_wb("White begins", "Black begins").to_owned()
            }
            Change::Expect(square, color, role) => {
                let is_named =
                    |piece: Piece| piece.role == role && color.is_none_or(|color| color == piece.color);
                return match board.piece_at(square) {
                    Some(piece) if !is_named(piece) => {
                        Err(format!("the man on {square} is a {}", language.name(piece)))
                    }
                    _ => Ok(()),
                };
            }
        };
        steps.push(Step::Other(text));
        Ok(())
    }
}

/// A man that takes another's place is written alone, without a sign.
fn heading(steps: &[Step], language: Language) -> String {
    let part = |(at, step): (usize, &Step)| match *step {
        Step::Removed(square, piece) => {
            let is_replaced =
                steps[at..].iter().any(|later| matches!(*later, Step::Added(on, _) if on == square));
            (!is_replaced).then(|| format!("-{}{square}", language.name(piece)))
        }
        Step::Added(square, piece) => {
            let replaces =
                steps[..at].iter().any(|earlier| matches!(*earlier, Step::Removed(on, _) if on == square));
            Some(format!("{}{}{square}", if replaces { "" } else { "+" }, language.name(piece)))
        }
        Step::Other(ref text) => Some(text.clone()),
    };
    Vec::from_iter(steps.iter().enumerate().filter_map(part)).join("  ")
}
