//! Reads one PGN game as a puzzle. Games are cut apart line by line, so that a faulty one costs only itself.

use pgn_reader::RawTag;
use plymill_chess::excerpt;

use super::claims::Claims;
use super::draft::Draft;
use super::lines::{Lines, NumberedLine, tidy};
use super::movetext::Movetext;
use super::{InputFormat, LARGEST_RECORD, ReadOptions, fen, invalid, tags, too_large};
use crate::Puzzle;

pub(super) const MOST_TAGS: usize = 200;
/// The tags that may hold a claim among other words, the likeliest first.
const TITLES: [&str; 6] = ["ChapterName", "Black", "White", "Event", "Site", "Round"];

/// These are tags even without quotes. Other words in brackets may be a solution.
const KNOWN_TAGS: [&str; 10] =
    ["Event", "Site", "Date", "Round", "White", "Black", "Result", "FEN", "SetUp", "Stipulation"];

/// A tag at the start of the text: its name, its value with its escapes, and the text after it.
pub(super) fn leading_tag(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.trim_start().strip_prefix('[')?;
    let Some((name, inside)) = text.split_once(['"', '“']).filter(|(name, _)| !name.contains(']')) else {
        return unquoted_tag(text);
    };
    let name = name.trim();
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ' ')) {
        return None;
    }
    // People leave quotes inside a value unescaped, so only one before the bracket ends it.
    let mut is_escaped = false;
    let closes = |&(at, c): &(usize, char)| {
        let closes = !is_escaped
            && matches!(c, '"' | '”')
            && inside[at + c.len_utf8()..].trim_start().starts_with(']');
        is_escaped = !is_escaped && c == '\\';
        closes
    };
    let end = inside.char_indices().find(closes).map(|(at, _)| at);
    let (value, rest) =
        inside.split_at(end.unwrap_or_else(|| inside.trim_end().trim_end_matches([']', '"']).len()));
    Some((name, value, rest.split_once(']').map_or("", |(_, rest)| rest)))
}

fn unquoted_tag(text: &str) -> Option<(&str, &str, &str)> {
    let (inside, rest) = text.split_once(']')?;
    let (name, value) = inside.trim().split_once(' ')?;
    // As in "[White to move]".
    let is_sentence = ["White", "Black"].contains(&name) && Claims::in_text(inside) != Claims::default();
    let is_known = KNOWN_TAGS.iter().any(|known| name.eq_ignore_ascii_case(known));
    (is_known && !is_sentence).then(|| (name, value.trim().trim_matches('\''), rest))
}

/// A tag's value without its escapes.
pub(super) fn unescaped(value: &str) -> String {
    String::from_utf8_lossy(&RawTag(value.as_bytes()).decode()).into_owned()
}

/// Whether a tag of this name comes once in a game, so that another begins the next.
pub(super) fn is_single(tag: &str) -> bool {
    ["Event", "FEN"].iter().any(|name| tag.eq_ignore_ascii_case(name))
}

pub(super) fn is_standard_chess(variant: &str) -> bool {
    ["standard", "fromposition", "chess", "normal"].contains(&&*tags::plain_name(variant))
}

/// Whether the text ends inside a comment.
pub(super) fn is_in_comment(movetext: &str) -> bool {
    movetext.rfind(['{', '}']).is_some_and(|at| movetext[at..].starts_with('{'))
}

#[derive(Default)]
struct Game {
    tags: Vec<(String, String)>,
    movetext: String,
    ignored: Vec<String>,
}

impl Game {
    fn tag(&self, name: &str) -> Option<&str> {
        tags::known_value(&self.tags, name)
    }

    fn take_tag(&mut self, name: &str) -> Option<String> {
        let at = self.tags.iter().position(|tag| tag.0.eq_ignore_ascii_case(name))?;
        Some(self.tags.remove(at).1).filter(|value| !value.trim().is_empty())
    }

    /// A game may have no moves at all.
    fn ends_before(&self, tag: &str) -> bool {
        !self.movetext.trim_start().is_empty()
            || (is_single(tag) && self.tags.iter().any(|own| own.0.eq_ignore_ascii_case(tag)))
    }

    fn add(&mut self, number: u64, mut text: &str) {
        while let Some((name, value, rest)) = leading_tag(text).filter(|_| self.tags.len() <= MOST_TAGS) {
            self.tags.push((name.to_owned(), unescaped(value)));
            text = rest;
        }
        if fen::starts_with_board(text) && self.ignored.len() < 10 && !is_in_comment(&self.movetext) {
            self.ignored.push(format!("line {number}, {}, is not PGN and was passed over", excerpt(text)));
        } else if !text.starts_with('%') && !text.trim().is_empty() {
            self.movetext += text;
            self.movetext.push('\n');
        }
    }

    fn puzzle(mut self, options: &ReadOptions) -> Puzzle {
        let id = self.take_tag("PuzzleId").or_else(|| self.take_tag("Id"));
        let mut puzzle = Puzzle { id, fen: self.take_tag("FEN").unwrap_or_default(), ..Puzzle::default() };
        if let Some(variant) = self.tag("Variant").filter(|name| !is_standard_chess(name)) {
            puzzle.skip(format!("the variant is {}, not standard chess", excerpt(variant)));
        } else if puzzle.fen.is_empty() {
            puzzle.skip("the game has no FEN tag, and so no position to solve; `plymill mine` finds the mates in games".to_owned());
        }
        match Movetext::read(&self.movetext) {
            Err(cause) => puzzle.fault(cause),
            Ok(_) if puzzle.rejection.is_some() => {}
            Ok(movetext) => puzzle = self.draft(puzzle, movetext, options).finish(options),
        }
        tags::make_unique(self.tags.iter_mut().map(|(name, _)| name));
        puzzle.ignored.extend(self.ignored);
        self.tags.append(&mut puzzle.tags);
        Puzzle { tags: self.tags, ..puzzle }
    }

    fn draft(&self, puzzle: Puzzle, movetext: Movetext, options: &ReadOptions) -> Draft {
        let mut draft = Draft::from(puzzle);
        let titles = || TITLES.iter().filter_map(|name| self.tag(name));
        let stipulation = |text| Claims::of_stipulation(text).unwrap_or_else(|| Claims::of_other(text));
        draft.claims = self.tag("Stipulation").map(stipulation).unwrap_or_default();
        let has_side = draft.puzzle.fen.contains(' ');
        for text in self.tag("Termination").into_iter().chain(movetext.introduction()).chain(titles()) {
            if draft.claims.stated.is_some() && has_side {
                break;
            }
            draft.claims = draft.claims.or(if options.as_problems {
                Claims::with_signs(text)
            } else {
                Claims::in_text(text)
            });
        }
        if draft.claims.stated.is_none() {
            draft.weak_claims =
                titles().map(Claims::in_shorthand).find(Claims::says_task).unwrap_or_default();
        }
        draft.may_start_early = Some(InputFormat::Pgn);
        draft.take_moves(movetext);
        draft
    }
}

/// The game that starts with `first`. `None` if that line is no tag, such as a title above the first game.
pub(super) fn record(first: &NumberedLine, lines: &mut Lines, options: &ReadOptions) -> Option<Puzzle> {
    leading_tag(&first.text)?;
    let mut game = Game::default();
    let mut bytes = first.text.len();
    game.add(first.number, &first.text);
    while let Some(line) =
        lines.next_unless(|line| leading_tag(&line.text).is_some_and(|tag| game.ends_before(tag.0)))
    {
        bytes += if line.too_long { LARGEST_RECORD } else { line.text.len() };
        if bytes <= LARGEST_RECORD {
            game.add(line.number, &line.text);
        } else {
            game.movetext.replace_range(.., "*");
        }
    }
    Some(if bytes > LARGEST_RECORD || game.tags.len() > MOST_TAGS {
        invalid(too_large("game"))
    } else {
        game.puzzle(options)
    })
}

/// The moves and comments of a game as it was written.
pub(crate) fn movetext_of(original: &[u8]) -> Movetext {
    let mut game = Game::default();
    String::from_utf8_lossy(original)
        .split(['\n', '\r'])
        .for_each(|line| game.add(0, &tidy(line.to_owned())));
    Movetext::read(&game.movetext).unwrap_or_default()
}
