//! Tells Popeye's language, and lists of pieces, from other text. Reading them is left to the crate for problems.

use super::claims::side_named;
use super::fen;

const FRAMES: [&str; 3] = ["beginproblem", "anfangproblem", "debutprobleme"];
const COMMANDS: [&str; 6] = ["pieces", "steine", "forsyth", "stipulation", "forderung", "enonce"];
const COLORS: [&str; 9] =
    ["white", "black", "neutral", "weiss", "weiß", "schwarz", "blanc", "noir", "neutre"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cue {
    /// `BeginProblem`, at a length that is no other word.
    Frame,
    /// A position in the way of `Pieces` or `Forsyth`, or such a command after a shorter frame.
    Commands,
}

/// Watches the first lines of a text.
#[derive(Default)]
pub(super) struct Cues {
    /// A line has started with a word such as `beg`, which may also be a title.
    may_be_framed: bool,
    /// The two words before the next.
    last: [String; 2],
    seen: Option<Cue>,
}

impl Cues {
    pub(super) fn seen(&self) -> Option<Cue> {
        self.seen
    }

    pub(super) fn watch(&mut self, line: &str) {
        let mut words = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).peekable();
        if self.may_be_framed
            && words.peek().is_some_and(|first| first.len() > 3 && abbreviates(first, &COMMANDS))
        {
            self.seen.get_or_insert(Cue::Commands);
        } else if let Some(first) = words.peek().filter(|first| abbreviates(first, &FRAMES)) {
            self.may_be_framed |= first.len() > 2 || line.trim() == *first;
            self.seen = (first.len() > "anfang".len()).then_some(Cue::Frame).or(self.seen);
        }
        while let Some(word) = words.next() {
            let [command, before] = &self.last;
            let is_command =
                |word: &str, names| (word.len() > 1 || self.may_be_framed) && abbreviates(word, names);
            let is_list = is_command(command, &["pieces", "steine"][..])
                && abbreviates(before, &COLORS)
                && (is_man(word) || word.len() == 1 || self.may_be_framed && word != ":");
            let has_side = words.peek().is_some_and(|next| matches!(*next, "w" | "b" | "W" | "B"));
            let is_keyword = is_command(before, &["forsyth"]) && (before != "for" || self.may_be_framed);
            if is_list || is_keyword && is_board(word) && !has_side {
                self.seen.get_or_insert(Cue::Commands);
            }
            self.last = [std::mem::take(&mut self.last[1]), word.to_owned()];
        }
    }
}

fn abbreviates(word: &str, names: &[&str]) -> bool {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    !word.is_empty() && names.iter().any(starts)
}

fn is_man(word: &str) -> bool {
    matches!(word.as_bytes(), [_, .., b'a'..=b'h' | b'A'..=b'H', b'1'..=b'8'])
}

/// Popeye needs no slashes, so two kings and a number must do.
fn is_board(word: &str) -> bool {
    let has_kings =
        [['K', 'k'], ['R', 'r']].iter().any(|kings| kings.iter().all(|&king| word.contains(king)));
    fen::has_board(word) || has_kings && word.contains(|c: char| c.is_ascii_digit())
}

/// Such as `White: Kc8, Ra1`.
pub(super) fn lists_pieces(line: &str) -> bool {
    let mut words = line.split([' ', '\t', ',', ':']).filter(|word| !word.is_empty());
    words.next().is_some_and(|side| side_named(&side.to_lowercase()).is_some())
        && words.next().is_some_and(is_man)
}
