//! The text and the order of moves, where they lead, and what they win.

use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, MoveList, Position, Role, Square};

/// No list of moves holds more.
const MOST_MOVES: usize = size_of::<MoveList>() / size_of::<Move>();

/// The legal moves, sorted by their UCI text. This order settles every tie.
pub fn moves_in_text_order(position: &Chess) -> Vec<Move> {
    let moves = position.legal_moves();
    let mut keys = [0; MOST_MOVES];
    let keys = &mut keys[..moves.len()];
    keys.iter_mut().zip(&moves).for_each(|(key, &played)| *key = text_key(played));
    // Counting the lesser keys has no branch to mispredict, so it is several times as fast as a sort.
    let mut sorted = moves.to_vec();
    for (&played, key) in moves.iter().zip(&*keys) {
        sorted[usize::from(keys.iter().map(|other| u16::from(other < key)).sum::<u16>())] = played;
    }
    sorted
}

/// It sorts as the move's text does.
fn text_key(played: Move) -> i16 {
    let to = played
        .castling_side()
        .map_or(played.to(), |side| Square::from_coords(side.king_to_file(), played.to().rank()));
    let [from, to] = [played.from().unwrap_or(to), to].map(|square| square.flip_diagonal() as i16);
    let promotion = match played.promotion() {
        Some(Role::Knight) => 1,
        Some(Role::Queen) => 2,
        Some(Role::Rook) => 3,
        _ => 0,
    };
    from << 8 | to << 2 | promotion
}

/// Castling is `e1g1`.
pub fn uci_text(played: Move) -> String {
    let mut text = String::with_capacity(5);
    played.to_uci(CastlingMode::Standard).append_to_string(&mut text);
    text
}

/// The move that `uci` names, if it is legal in `position`.
pub fn legal_move(position: &Chess, uci: &str) -> Option<Move> {
    uci.parse::<UciMove>().ok()?.to_move(position).ok()
}

/// `played` must be legal.
pub fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}

/// The same position with the other side to move, unless the side to move is in check.
#[expect(clippy::result_large_err, reason = "shakmaty keeps the position in its error")]
pub fn pass(position: &Chess) -> Option<Chess> {
    position.clone().swap_turn().or_else(|error| error.ignore_too_much_material()).ok()
}

/// Where a line in UCI ends, if all its moves are legal.
pub fn after_line(start: &Chess, line: &[String]) -> Option<Chess> {
    line.iter().try_fold(start.clone(), |position, uci| Some(after(&position, legal_move(&position, uci)?)))
}

/// In pawns. The king is never won, so it has no worth.
#[inline]
pub fn worth(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 0][role as usize - 1]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_position;

    #[test]
    fn moves_are_in_the_order_of_their_text() {
        let (position, _) = parse_position("r3k3/1P6/8/3pP3/8/8/8/R3K2R w KQq d6").unwrap();
        let texts: Vec<_> = moves_in_text_order(&position).into_iter().map(uci_text).collect();
        assert!(texts.is_sorted(), "{texts:?}");
        for special in ["e1g1", "e1c1", "e5d6", "b7a8n"] {
            assert!(texts.contains(&special.to_owned()), "{special}");
        }
    }
}
