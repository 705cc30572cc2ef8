//! Finds a FEN in a line of text, even a damaged one.

/// Enough to tell a board, even one that lost a rank or two, from a date or a path.
const SLASHES_OF_A_BOARD: usize = 5;

/// Whether something like a FEN's board stands anywhere in the text.
pub(super) fn has_board(text: &str) -> bool {
    text.contains('/') && text.split(|c| !is_board_char(c)).any(is_board)
}

/// Where the first board in the text starts.
pub(super) fn board_start(text: &str) -> Option<usize> {
    // A path has as many slashes, but other letters.
    let mut words = text.split(|c| !is_board_char(c)).filter(|word| is_board(word));
    let board =
        words.find(|word| word.chars().filter(|c| !"KQRBNPSkqrbnps12345678/".contains(*c)).count() < 3)?;
    text.find(board)
}

pub(super) fn starts_with_board(text: &str) -> bool {
    is_board(leading_ranks(text))
}

/// Whether the text starts with what is at least a damaged board.
pub(super) fn starts_with_ranks(text: &str) -> bool {
    let ranks = leading_ranks(text);
    let has_side = || text.split_whitespace().nth(1).is_some_and(|side| matches!(side, "w" | "b"));
    is_board(ranks) || (has_side() && ranks.trim_matches('/').contains('/'))
}

fn leading_ranks(text: &str) -> &str {
    let text = text.trim_start().trim_start_matches('"');
    &text[..text.bytes().position(|byte| !is_board_char(byte.into())).unwrap_or(text.len())]
}

fn is_board_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '/' | '~')
}

fn is_board(word: &str) -> bool {
    word.as_bytes().split(|&byte| byte == b'/').filter(|rank| (1..=9).contains(&rank.len())).count()
        > SLASHES_OF_A_BOARD
}

/// Splits a line into its FEN fields and the rest. Words that follow a board alone are not taken for its fields.
pub(super) fn split_fields(line: &str) -> (Vec<&str>, &str) {
    let required = required_fields(line);
    let mut fields = Vec::with_capacity(6);
    let mut rest = line.trim_start();
    while fields.len() < if required < 4 { required } else { 6 } {
        let end =
            rest.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b';').unwrap_or(rest.len());
        let (field, after) = rest.split_at(end);
        if field.is_empty() || (fields.len() >= required && !is_counter(field, fields.len() == 5, after)) {
            break;
        }
        fields.push(field.trim_end_matches([',', '.', ')']));
        rest = after.trim_start();
    }
    (fields, rest)
}

/// Four, unless neither a castling field nor an en passant field follows.
fn required_fields(line: &str) -> usize {
    let mut words = line.split(';').next().unwrap_or_default().split_ascii_whitespace().skip(1);
    let has_side = words.next().is_some_and(|side| matches!(side, "w" | "b" | "W" | "B"));
    let is_rights =
        |word: &str| word.chars().all(|c| matches!(c, 'K' | 'Q' | 'k' | 'q' | '-' | '–' | '—' | '−'));
    let is_chess960 =
        |word: &str| has_side && word.len() <= 4 && word.chars().all(|c| "ABCDEFGHabcdefgh".contains(c));
    match [words.next(), words.next()] {
        [Some(castling), _] if is_rights(castling) || is_chess960(castling) => 4,
        [_, Some(en_passant)] if is_rights(en_passant) => 4,
        _ => 1 + usize::from(has_side),
    }
}

/// A dot makes it the number of a move, unless it ends the sentence.
fn is_counter(field: &str, is_last: bool, after: &str) -> bool {
    let field = field.strip_suffix('.').filter(|_| is_last && after.trim().is_empty()).unwrap_or(field);
    let digits = field.trim_start_matches('-');
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    // A variant's count of checks, or the next cell of a table, stays in the FEN, so that it is refused.
    rest.len() < digits.len() && (rest.is_empty() || rest.starts_with([')', '+', ',']))
}
