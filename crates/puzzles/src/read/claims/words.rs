//! Finds a claim among words, such as "White mates in two" or "Matt in 2 Zügen".

use plymill_chess::MateIn;
use shakmaty::Color;

use super::vocabulary::Word::{self, *};
use super::vocabulary::word;
use super::{Claims, Stated};

struct Token<'a> {
    text: &'a str,
    word: Word,
    /// The spaces and signs before it.
    gap: &'a str,
    follows_to: bool,
}

impl Token<'_> {
    /// No punctuation parts it from the word before.
    fn is_joined(&self) -> bool {
        matches!(self.gap, " " | "-" | "_")
    }
}

fn tokens(lower: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = lower;
    let mut follows_to = false;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let (gap, after) = rest.split_at(start);
        let (mut text, mut next) =
            after.split_at(after.find(|c: char| !c.is_alphanumeric()).unwrap_or(after.len()));
        // As in Lichess's "mateIn2".
        if let Some(first) = ["matein", "in"].into_iter().find(|first| text.starts_with(first)) {
            let is_glued = first == "matein" || text[2..].parse::<u8>().is_ok();
            if is_glued {
                (text, next) = after.split_at(if first == "in" { 2 } else { 4 });
            }
        }
        tokens.extend(
            Some(Token { text, word: word(text), gap, follows_to }).filter(|token| token.word != Filler),
        );
        follows_to = text == "to";
        rest = next;
    }
    tokens
}

pub(super) fn read(text: &str) -> Claims {
    let lower = text.to_lowercase();
    let tokens = tokens(&lower);
    let words = Vec::from_iter(tokens.iter().map(|token| token.word));
    let study = |goal| {
        let at = words.windows(3).position(|three| three == [Move, And, goal])?;
        Some(Vec::from_iter(tokens[at..at + 3].iter().map(|token| token.text)).join(" "))
    };
    let mate = (0..words.len()).find_map(|at| genre_at(&tokens, at).or_else(|| mate_at(&tokens, &words, at)));
    let mover = words.windows(2).find_map(|two| match *two {
        [Side(side), Move | Mated] => Some(side),
        _ => None,
    });
    let mover_after = || {
        words.windows(2).find_map(|two| match *two {
            [Move, Side(side)] | [Side(side), Mate] => Some(side),
            _ => None,
        })
    };
    Claims {
        stated: mate.or_else(|| study(Draw).map(Stated::Other)),
        win: study(Win),
        mover: mover.or_else(mover_after),
        ..Claims::default()
    }
}

/// Words such as "helpmate in two" as a sign, `h#2`. `None` for a directmate, and for words without a length.
pub(super) fn sign_of_genre(text: &str) -> Option<String> {
    let lower = text.to_lowercase().replace('½', ".5");
    let tokens = tokens(&lower);
    let is_genre = |token: &&Token| {
        matches!(token.word, Series | GenreBefore | GenreAfter | OtherGenre | Stalemate | Mate)
    };
    (1..tokens.len()).find_map(|at| {
        let moves = match tokens[at..] {
            [Token { word: In, .. }, Token { word: Number(moves), .. }, ..] => moves,
            [Token { word: In, .. }, Token { word: One, .. }, ..] => 1,
            _ => return None,
        };
        let mut genre = Vec::from_iter(tokens[..at].iter().rev().take_while(is_genre));
        genre.reverse();
        let has = |word| genre.iter().any(|token| token.word == word);
        let letters: String = genre.iter().map(|token| letters_of_genre(token.text)).collect();
        let aim = if has(Stalemate) { '=' } else { '#' };
        let is_half =
            tokens.get(at + 2).is_some_and(|next| next.text == "5" && matches!(next.gap, "." | ","));
        let is_whole = has(Stalemate) || !letters.is_empty() && (has(Mate) || has(OtherGenre));
        is_whole.then(|| format!("{letters}{aim}{moves}{}", if is_half { ".5" } else { "" }))
    })
}

fn letters_of_genre(word: &str) -> &'static str {
    let starts: [(&str, &[&str]); 4] = [
        ("ser-", &["seri"]),
        ("h", &["help", "hilfs", "aid", "ayuda", "кооп"]),
        ("s", &["sel", "invers", "обрат"]),
        ("r", &["refl", "réfl"]),
    ];
    starts
        .iter()
        .find(|(_, starts)| starts.iter().any(|start| word.starts_with(start)))
        .map_or("", |found| found.0)
}

/// The side that a text such as "by Black" names, if that is all it says.
pub(super) fn attacker_named_by(text: &str) -> Option<Color> {
    named_after(&Vec::from_iter(tokens(&text.to_lowercase()).iter().map(|token| token.word)))
}

fn named_after(words: &[Word]) -> Option<Color> {
    match *words {
        [By, Side(side)] | [Move, By, Side(side)] => Some(side),
        _ => None,
    }
}

fn genre_at(tokens: &[Token], at: usize) -> Option<Stated> {
    let genre = match &tokens[at..] {
        [one, ..] if one.word == OtherGenre => one.text.to_owned(),
        // "Help to mate" is no helpmate.
        [one, next, ..] if next.is_joined() && !next.follows_to => match (one.word, next.word) {
            (GenreBefore, Mate) | (Mate, GenreAfter) => format!("{} {}", one.text, next.text),
            _ => return None,
        },
        _ => return None,
    };
    Some(Stated::Other(genre))
}

fn mate_at(tokens: &[Token], words: &[Word], at: usize) -> Option<Stated> {
    let (before, rest) = words.split_at(at);
    let (moves, after) = match *rest {
        _ if before.ends_with(&[Denial]) && tokens[at].is_joined() => return None,
        [Mate | Mates | Mated, In, Number(_), Ways, ..] => return None,
        [Mate | Mates | Mated, In, Number(moves), ref after @ ..] => (moves, after),
        [Mate | Mates | Mated, In, One, ref after @ ..] if matches!(after, [] | [Move, ..]) => (1, after),
        [Mate | Mates | Mated, Number(moves), ref after @ ..] if tokens[at + 1].gap == " (" => (moves, after),
        // The claim is then the one after it.
        [Number(_) | One, Move, Mate, In, ..] => return None,
        [Number(moves), Move, Mate, ref after @ ..] if tokens[at + 2].is_joined() => (moves, after),
        [One, Move, Mate, ref after @ ..] => (1, after),
        [Number(moves), Unknown, ref after @ ..] if tokens[at + 1].text == "mover" => (moves, after),
        [Mover(moves), ref after @ ..] => (moves, after),
        _ => return None,
    };
    let by = match (before, rest[0]) {
        (&[.., Side(side)], Mated) => Some(!side),
        (&[.., Side(side)], Mates) | (&[.., Side(side), Gives] | &[.., Side(side), Gives, In], _) => {
            Some(side)
        }
        _ => named_after(after),
    };
    let moves = i32::from(moves);
    Some(Stated::Mate { claim: MateIn::from_signed(if rest[0] == Mated { -moves } else { moves }), by })
}
