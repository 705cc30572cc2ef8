//! One `go`: looks by turns for a mate by the side to move, and for one against it.

use plymill_chess::{DRAWING_CLOCK, Mover, after};
use plymill_mate::{BadAnswer, Goal, Limits, Searcher};
use shakmaty::{Bitboard, Chess, Color, Move, Position, attacks};

use super::inquiry::Inquiry;

/// The side whose king has more flights gets this many nodes for each of the other's.
const FAVOURITES_SHARE: u64 = 4;

pub(super) struct Search {
    goal: Goal,
    /// One that succeeds is enough.
    attacks: Vec<Inquiry>,
    /// All must succeed.
    defences: Vec<Inquiry>,
    mate_in_one: Option<Move>,
    is_mover_favourite: bool,
    /// Of the inquiries that have been dropped.
    dropped_nodes: u64,
}

impl Search {
    /// With `moves`, only those are searched.
    pub(super) fn new(position: &Chess, moves: &[Move], within: Option<u8>, goal: Goal) -> Self {
        let inquiries = |mover, firsts: Vec<Option<Move>>| {
            Vec::from_iter(firsts.into_iter().map(|first| Inquiry::new(position, first, mover, within, goal)))
        };
        let goes_on = |&played: &Move| {
            let next = after(position, played);
            !next.legal_moves().is_empty() && next.halfmoves() < DRAWING_CLOCK
        };
        let open = Vec::from_iter(moves.iter().copied().filter(goes_on).map(Some));
        let mate_in_one = moves.iter().copied().find(|&played| after(position, played).is_checkmate());
        let (attacks, defences) = match moves {
            [] => (vec![None], vec![None]),
            _ if mate_in_one.is_some() => (Vec::new(), Vec::new()),
            _ => (
                if within == Some(1) { Vec::new() } else { open.clone() },
                if open.len() == moves.len() { open } else { Vec::new() },
            ),
        };
        Self {
            goal,
            attacks: inquiries(Mover::Attacks, attacks),
            defences: inquiries(Mover::GetsMated, defences),
            mate_in_one,
            is_mover_favourite: flights(position, position.turn()) >= flights(position, !position.turn()),
            dropped_nodes: 0,
        }
    }

    pub(super) fn nodes(&self) -> u64 {
        self.dropped_nodes + nodes(&self.attacks) + nodes(&self.defences)
    }

    /// The line of the best mate so far. It has an even length if the side to move gets mated.
    pub(super) fn line(&self) -> Option<Vec<Move>> {
        let attack = self.attacks.iter().filter_map(Inquiry::line).min_by_key(Vec::len);
        let defence = || {
            let lines: Option<Vec<_>> = self.defences.iter().map(Inquiry::line).collect();
            lines?.into_iter().max_by_key(Vec::len)
        };
        self.mate_in_one.map(|mate| vec![mate]).or(attack).or_else(defence)
    }

    pub(super) fn key_without_line(&self) -> Option<(Move, u8)> {
        self.attacks.iter().find_map(Inquiry::key_without_line)
    }

    /// For the side to move.
    pub(super) fn no_mate_within(&self) -> u8 {
        self.attacks.iter().map(Inquiry::no_mate_within).min().unwrap_or(1)
    }

    pub(super) fn stop(&mut self) {
        self.attacks.iter_mut().chain(&mut self.defences).for_each(Inquiry::stop);
    }

    /// Searches for one slice. False if nothing is left to search.
    pub(super) fn go_on(&mut self, searcher: &mut Searcher, left: Limits) -> Result<bool, BadAnswer> {
        let best = self.line().map(|line| line.len().div_ceil(2));
        if best.is_some() && self.goal == Goal::Any {
            return Ok(false);
        }
        let [ours, theirs] =
            if self.is_mover_favourite { [1, FAVOURITES_SHARE] } else { [FAVOURITES_SHARE, 1] };
        let is_attacks_turn = nodes(&self.attacks) * ours <= nodes(&self.defences) * theirs;
        let may_be_best = |inquiry: &&mut Inquiry| {
            inquiry.has_mate() || best.is_none_or(|best| usize::from(inquiry.no_mate_within()) + 1 < best)
        };
        let attack = least_searched(self.attacks.iter_mut().filter(may_be_best));
        let defence = least_searched(self.defences.iter_mut());
        let Some(inquiry) = (if is_attacks_turn { attack.or(defence) } else { defence.or(attack) }) else {
            return Ok(false);
        };
        inquiry.go_on(searcher, left)?;
        self.drop_the_impossible();
        Ok(true)
    }

    fn drop_the_impossible(&mut self) {
        let escapes = |defence: &Inquiry| !defence.is_open() && defence.line().is_none();
        if self.attacks.iter().any(Inquiry::has_mate) || self.defences.iter().any(escapes) {
            self.dropped_nodes += nodes(&std::mem::take(&mut self.defences));
        } else if !self.defences.is_empty() && self.defences.iter().all(|defence| defence.line().is_some()) {
            self.dropped_nodes += nodes(&std::mem::take(&mut self.attacks));
        }
    }
}

fn nodes(inquiries: &[Inquiry]) -> u64 {
    inquiries.iter().map(Inquiry::nodes).sum()
}

fn least_searched<'a>(inquiries: impl Iterator<Item = &'a mut Inquiry>) -> Option<&'a mut Inquiry> {
    inquiries.filter(|inquiry| inquiry.is_open()).min_by_key(|inquiry| inquiry.nodes())
}

/// The squares beside a side's king that are neither its own nor attacked.
fn flights(position: &Chess, side: Color) -> usize {
    let board = position.board();
    let around = board.king_of(side).map_or(Bitboard::EMPTY, attacks::king_attacks) & !board.by_color(side);
    around.into_iter().filter(|&square| board.attacks_to(square, !side, board.occupied()).is_empty()).count()
}
