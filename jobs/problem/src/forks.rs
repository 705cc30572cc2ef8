//! Which lines a set of forks holds.

use plymill_mate::{Fork, Listing};
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, Square};

use crate::unit::text_order;

/// `king` is where the king that is to be mated or stalemated starts.
pub(crate) fn hold_line(forks: &[Fork], king: Square, line: &[UciMove]) -> bool {
    line.split_last()
        .is_some_and(|(&last, head)| ends_held(forks, line.len(), head, last).contains(end_of(king, line)))
}

pub(crate) fn hold_fork(forks: &[Fork], part: &Fork) -> bool {
    part.next.iter().all(|&next| part.kings.is_subset(ends_held(forks, part.plies.into(), &part.line, next)))
}

/// Whether any line is in two of a listing's solutions and forks.
pub(crate) fn overlap(Listing { solutions, rest }: &Listing, king: Square) -> bool {
    let starts = Vec::from_iter(
        rest.iter()
            .flat_map(|fork| fork.next.iter().map(move |&next| (fork, [&fork.line[..], &[next]].concat()))),
    );
    let mut parts =
        Vec::from_iter(solutions.iter().map(|line| (line.len(), line, end_of(king, line).into())));
    parts.extend(starts.iter().map(|(fork, line)| (usize::from(fork.plies), line, fork.kings)));
    // What begins with a line now follows it.
    parts.sort_unstable_by(|one, other| one.0.cmp(&other.0).then_with(|| text_order(one.1, other.1)));
    let mut above: Vec<(usize, &Vec<UciMove>, Bitboard)> = Vec::new();
    parts.into_iter().any(|(plies, line, kings)| {
        above.retain(|&(same, start, _)| same == plies && line.starts_with(start));
        let overlaps = above.iter().any(|&(.., taken)| (taken & kings).any());
        above.push((plies, line, kings));
        overlaps
    })
}

/// The king's last squares for which the forks hold the lines of so many plies that go on from `line` with `next`.
fn ends_held(forks: &[Fork], plies: usize, line: &[UciMove], next: UciMove) -> Bitboard {
    let holds = |fork: &&Fork| {
        usize::from(fork.plies) == plies
            && line.starts_with(&fork.line)
            && fork.next.contains(line.get(fork.line.len()).unwrap_or(&next))
    };
    forks.iter().filter(holds).fold(Bitboard::EMPTY, |kings, fork| kings | fork.kings)
}

fn end_of(king: Square, line: &[UciMove]) -> Square {
    line.iter().fold(king, |king, uci| uci.to().filter(|_| uci.from() == Some(king)).unwrap_or(king))
}
