//! The arguments of `go`, and the time that a clock allows for one move.

use std::time::Duration;

use shakmaty::{ByColor, Color};

/// Milliseconds kept in hand, for the way to the clock's owner.
const RESERVE: u64 = 50;
/// The moves that the time must last for, if `go` does not say.
const MOVES_TO_GO: u64 = 24;

/// Times are in milliseconds.
#[derive(Default)]
pub(super) struct Limits {
    pub nodes: Option<u64>,
    pub depth: Option<u64>,
    pub mate: Option<u64>,
    pub search_moves: Vec<String>,
    move_time: Option<u64>,
    clocks: ByColor<Option<u64>>,
    increments: ByColor<Option<u64>>,
    moves_to_go: Option<u64>,
    until_stopped: bool,
}

impl Limits {
    /// Also says what was wrong. A limit that is not a number counts as 0, so that the search still ends.
    pub(super) fn parse(words: &[&str]) -> (Self, Vec<String>) {
        let mut limits = Self::default();
        let mut complaints = Vec::new();
        for (at, &word) in words.iter().enumerate() {
            limits.until_stopped |= matches!(word, "infinite" | "ponder");
            let limit = match word {
                "nodes" => &mut limits.nodes,
                "depth" => &mut limits.depth,
                "mate" => &mut limits.mate,
                "movetime" => &mut limits.move_time,
                "wtime" => &mut limits.clocks.white,
                "btime" => &mut limits.clocks.black,
                "winc" => &mut limits.increments.white,
                "binc" => &mut limits.increments.black,
                "movestogo" => &mut limits.moves_to_go,
                "searchmoves" => {
                    let is_move = |word: &&&str| word.contains(|c: char| c.is_ascii_digit());
                    limits
                        .search_moves
                        .extend(words[at + 1..].iter().take_while(is_move).map(|&word| word.to_owned()));
                    continue;
                }
                _ => continue,
            };
            // A clock that has run out can be negative.
            let number = words.get(at + 1).and_then(|number| number.parse::<i128>().ok());
            complaints.extend(number.is_none().then(|| format!("{word} needs a whole number")));
            // Some programs give the sign of a mate against the side to move.
            let number = number.map(|number| if word == "mate" { number.saturating_abs() } else { number });
            *limit = Some(number.unwrap_or(0).clamp(0, i64::MAX.into()) as u64);
        }
        // As in other engines, it then sets no limit of its own.
        let has_other_limit =
            limits.nodes.or(limits.depth).is_some() || limits.time_for(Color::White).is_some();
        limits.mate.take_if(|moves| *moves == 0 && has_other_limit);
        (limits, complaints)
    }

    pub(super) fn is_infinite(&self) -> bool {
        let limits =
            [self.nodes, self.depth, self.mate, self.move_time, self.clocks.white, self.clocks.black];
        self.until_stopped || limits.iter().all(Option::is_none)
    }

    pub(super) fn time_for(&self, mover: Color) -> Option<Duration> {
        let from_clock = self.clocks[mover].or(self.clocks[!mover]).map(|clock| {
            let spare = clock.saturating_sub(RESERVE);
            let moves = self.moves_to_go.filter(|&moves| moves > 0).unwrap_or(MOVES_TO_GO);
            (spare / moves + self.increments[mover].unwrap_or(0) / 4 * 3).min(spare / 2)
        });
        from_clock.into_iter().chain(self.move_time).min().map(Duration::from_millis)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn milliseconds(go: &str, mover: Color) -> Option<u128> {
        Limits::parse(&go.split(' ').collect::<Vec<_>>()).0.time_for(mover).map(|time| time.as_millis())
    }

    #[test]
    fn a_move_never_takes_all_of_the_movers_clock() {
        assert_eq!(milliseconds("wtime 2450 btime 50", Color::White), Some(100));
        assert_eq!(milliseconds("wtime 2450 btime 50 binc 9000", Color::Black), Some(0));
        assert_eq!(milliseconds("wtime 1050 winc 9000", Color::White), Some(500));
        assert_eq!(milliseconds("wtime 1050 movestogo 1", Color::White), Some(500));
        assert_eq!(milliseconds("wtime -7 movestogo 0 movetime 80", Color::White), Some(0));
        assert_eq!(milliseconds("nodes 5", Color::White), None);
    }
}
