//! Writes a game from its tags, moves and comments.

mod date;
mod tags;

use plymill_chess::printable;

use super::{move_number, wrap};
use crate::text::quoted;
pub use tags::{file_name, tags};

const LINE_WIDTH: usize = 79;
/// Stands for a space at which no line may be broken.
const GLUE: char = '\u{1}';
pub(crate) const THREAT: &str = "threat:";

/// A move in SAN, and the play after it.
#[derive(Clone, Default, PartialEq)]
pub struct SanPlay {
    /// Empty for a pass.
    pub san: String,
    pub refutes: bool,
    pub next: Vec<SanPlay>,
    /// In PGN, braces and all.
    pub comments: String,
}

impl SanPlay {
    pub(crate) fn is_pass(&self) -> bool {
        self.san.is_empty()
    }
}

/// The first of the `plays` at each step is the main line. `first_ply` counts from White's first move, from 0.
pub fn game(tags: &[(String, String)], comments: String, plays: &[SanPlay], first_ply: usize) -> String {
    let header: String = tags.iter().map(|(name, value)| format!("[{name} {}]\n", quoted(value))).collect();
    let result = tags.iter().find(|tag| tag.0 == "Result").map_or("*", |tag| &tag.1);
    let mut movetext = comments;
    write_moves(&mut movetext, plays, first_ply, true);
    format!("{header}\n{}\n\n", wrap(&(movetext + result), LINE_WIDTH).replace(GLUE, " "))
}

/// No bracket or percent sign is left, since programs take those for commands and tags.
pub fn own_comment(text: &str) -> String {
    kept_comment(&text.replace('[', "(").replace(']', ")").replace('%', "％"))
}

/// A comment of a PGN input keeps its commands, such as arrows. At the start of a line they could pass for tags.
pub(crate) fn kept_comment(text: &str) -> String {
    let text = text.chars().map(printable).collect::<String>().replace('{', "(").replace('}', ")");
    let space = |word: &str| if word.starts_with(['[', '%']) { GLUE } else { ' ' };
    let words: String = text.split_whitespace().map(|word| format!("{}{word}", space(word))).collect();
    format!("{{{words} }} ")
}

fn write_moves(text: &mut String, plays: &[SanPlay], ply: usize, needs_number: bool) {
    let mut plays = plays.iter().filter(|play| !play.is_pass());
    let Some(main) = plays.next() else { return };
    let mut is_interrupted = write_move(text, main, ply, needs_number);
    for other in plays {
        text.push('(');
        let has_comment = write_move(text, other, ply, true);
        write_moves(text, &other.next, ply + 1, has_comment);
        text.pop();
        *text += ") ";
        is_interrupted = true;
    }
    write_moves(text, &main.next, ply + 1, is_interrupted);
}

/// Says whether a comment follows the move.
fn write_move(text: &mut String, play: &SanPlay, ply: usize, needs_number: bool) -> bool {
    if needs_number || ply.is_multiple_of(2) {
        *text += &format!("{} ", move_number(ply));
    }
    *text += &format!("{} ", play.san);
    let threat = play.next.iter().find(|reply| reply.is_pass());
    let threats =
        threat.map(|threat| Vec::from_iter(threat.next.iter().map(|attack| attack.san.as_str())).join(", "));
    text.extend(threats.iter().map(|threats| own_comment(&format!("{THREAT} {threats}"))));
    *text += &play.comments;
    threats.is_some() || !play.comments.is_empty()
}
