//! Tells Popeye's language, and lists of pieces, from other text. Reading them is left to the crate for problems.

use super::claims::side_named;
use super::fen;

/// Watches the first lines of a text.
#[derive(Default)]
pub(super) struct Cues {
    /// The two words before the next, in small letters.
    last: [String; 2],
}

impl Cues {
    /// Whether the line opens Popeye's frame, or gives a position in the way of its `Pieces` or `Forsyth`.
    pub(super) fn are_shown_by(&mut self, line: &str) -> bool {
        let mut words = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).peekable();
        let frames = ["beginproblem", "anfangproblem", "debutprobleme"];
        // A shorter word may be a title.
        if words.peek().is_some_and(|first| first.len() > 6 && abbreviates(first, &frames)) {
            return true;
        }
        while let Some(word) = words.next() {
            let [command, before] = &self.last;
            let is_command = |word: &str, names: &[&str]| word.len() > 1 && abbreviates(word, names);
            let is_list = is_command(command, &["pieces", "steine"])
                && abbreviates(before, &["white", "black", "neutral", "weiss", "schwarz", "blanc", "noir"])
                && word.len() < 40
                && !word.contains(':');
            let is_board =
                fen::has_board(word) || word.contains(|c: char| c.is_ascii_digit()) && word.len() > 4;
            let has_side = words.peek().is_some_and(|next| matches!(*next, "w" | "b" | "W" | "B"));
            if is_list && (is_man(word) || word.len() == 1)
                || is_command(before, &["forsyth"]) && before != "for" && is_board && !has_side
            {
                return true;
            }
            self.last = [std::mem::take(&mut self.last[1]), word.to_ascii_lowercase()];
        }
        false
    }
}

fn abbreviates(word: &str, names: &[&str]) -> bool {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    !word.is_empty() && names.iter().any(starts)
}

fn is_man(word: &str) -> bool {
    matches!(word.as_bytes(), [_, .., b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8'])
}

/// Such as `White: Kc8, Ra1`.
pub(super) fn lists_pieces(line: &str) -> bool {
    let mut words = line.split([' ', '\t', ',', ':']).filter(|word| !word.is_empty());
    words.next().is_some_and(|side| side_named(&side.to_lowercase()).is_some())
        && words.next().is_some_and(is_man)
}
