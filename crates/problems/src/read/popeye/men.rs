//! The men as Popeye's `Pieces` and `Forsyth` give them.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use shakmaty::{Color, Piece, Role, Square};

use super::language::{Language, Owner};
use super::words::Words;

/// Of one list. A board has no more squares.
const MOST_MEN: usize = 64;

/// Squares that are written together, such as `a2b2`.
pub(crate) fn squares(word: &str) -> Option<Vec<Square>> {
    let pairs = word.as_bytes().chunks(2);
    let squares: Option<Vec<_>> =
        pairs.map(|pair| Square::from_ascii(&pair.to_ascii_lowercase()).ok()).collect();
    squares.filter(|squares| (1..=MOST_MEN).contains(&squares.len()))
}

pub(crate) fn fairy_piece(written: &str) -> Rejection {
    let is_n =
        written.strip_prefix(['N', 'n']).is_some_and(|rest| rest.is_empty() || squares(rest).is_some());
    let hint = if is_n { "; to Popeye, N is a nightrider and S the knight" } else { "" };
    Rejection::Skipped(format!("it has a fairy piece, {}{hint}", excerpt(written)))
}

/// Reads colours and their men, up to a word that is neither. It reads on after a fairy piece.
pub(crate) fn read_list(words: &mut Words, language: Language) -> Result<Vec<(Square, Piece)>, Rejection> {
    let mut men = Vec::new();
    let mut fairy = None;
    while let Some((owner, name)) = words.take_if(|word| Some((language.owner(word)?, word.to_owned()))) {
        let color = match owner {
            Owner::Side(color) => color,
            Owner::Fairy => {
                fairy.get_or_insert(Rejection::Skipped(format!("it has fairy pieces, {}", excerpt(&name))));
                words.take_if(|count| count.parse::<u8>().ok());
                Color::White
            }
        };
        while let Some(quality) = words.take_if(|word| is_quality(word, language).then(|| word.to_owned())) {
            fairy.get_or_insert_with(|| fairy_piece(&quality));
        }
        while let Some((name, squares)) = next_kind(words, language) {
            match role_named(&name, language) {
                Some(role) if men.len() <= MOST_MEN => {
                    men.extend(squares.into_iter().map(|square| (square, role.of(color))))
                }
                Some(_) => {}
                None => drop(fairy.get_or_insert_with(|| fairy_piece(&format!("{name}{}", squares[0])))),
            }
        }
    }
    match fairy {
        Some(fairy) => Err(fairy),
        None if men.len() > MOST_MEN => {
            Err(Rejection::Invalid(format!("a list has more than {MOST_MEN} men")))
        }
        None if men.is_empty() => {
            let found = words.peek().map_or("nothing".to_owned(), excerpt);
            Err(Rejection::Invalid(format!(
                "a colour and its men, such as White Ka1, must follow, not {found}"
            )))
        }
        None => Ok(men),
    }
}

pub(crate) fn role_named(name: &str, language: Language) -> Option<Role> {
    language.role(name.parse().ok()?)
}

/// Such as `Royal`. No other long word may follow a colour.
fn is_quality(word: &str, language: Language) -> bool {
    let is_keyword = language.owner(word).is_some() || word.len() > 3 && language.command(word).is_some();
    word.len() > 2 && word.chars().all(char::is_alphabetic) && !is_keyword
}

/// The name of a kind of man and its squares, written together or apart.
fn next_kind(words: &mut Words, language: Language) -> Option<(String, Vec<Square>)> {
    let first = words.peek()?.to_owned();
    // Squares alone are pawns that have lost their letter, but a few fairy pieces are named like squares.
    let is_fairy = first.len() > 2
        && ["g2", "g3", "b1", "b2", "b3"].iter().any(|name| first.to_lowercase().starts_with(name));
    if squares(&first).is_some() && !is_fairy || language.owner(&first).is_some() && first.len() > 1 {
        return None;
    }
    let is_name = |name: &str| {
        name.split('/').all(|part| (1..=2).contains(&part.len()) && part.chars().all(char::is_alphanumeric))
    };
    let together = (1..=5).find_map(|length| {
        let (name, rest) = first.split_at_checked(length).filter(|split| is_name(split.0))?;
        Some((name.to_owned(), squares(rest)?))
    });
    let found = match together {
        Some(found) => found,
        None if is_name(&first) => {
            let squares = squares(words.peek_second()?)?;
            words.next();
            (first, squares)
        }
        None => return None,
    };
    words.next();
    Some(found)
}

/// Slashes mean nothing, a number may span ranks, and the empty squares at the end may be left out.
pub(super) fn read_forsyth(word: &str, language: Language) -> Result<Vec<(Square, Piece)>, Rejection> {
    let mut men = Vec::new();
    let mut passed = 0;
    let mut color = None;
    let mut chars = word.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '/' => {}
            '+' | '-' => color = Some(Color::from_white(c == '+')),
            '0'..='9' => {
                let second = chars.next_if(|next| next.1.is_ascii_digit());
                passed += word[at..=second.map_or(at, |second| second.0)].parse::<u32>().unwrap_or_default();
            }
            '.' | '=' => return Err(fairy_piece(&format!("{:.3}", &word[at..]))),
            _ if passed >= 64 => {
                return Err(Rejection::Invalid(format!(
                    "the board {} has more than 64 squares",
                    excerpt(word)
                )));
            }
            _ if c.is_ascii_alphabetic() => {
                let role = language.role(c).ok_or_else(|| fairy_piece(&c.to_string()))?;
                let color = color.take().unwrap_or(Color::from_white(c.is_uppercase()));
                men.push((Square::new(passed).flip_vertical(), role.of(color)));
                passed += 1;
            }
            _ => return Err(Rejection::Invalid(format!("the board has {}", excerpt(&c.to_string())))),
        }
    }
    Ok(men)
}
