//! Plays through the lines of one fork, and lists those that solve the problem.

use shakmaty::Bitboard;

use super::pictures::{Gallery, Prospects};
use super::rules::Rules;
use super::{Fork, Listing, Spot};
use crate::board::{Board, Move};
use crate::table::{Entry, Table};
use crate::{Budget, Stopped};

/// Following this many pictures through a move takes about as long as a node.
const PROSPECTS_PER_NODE: usize = 16;

struct Walk<'a, 'b, 'c> {
    spot: &'a Spot,
    rules: Rules,
    /// Where the king ends in the lines that are listed.
    kings: Bitboard,
    salt: u64,
    /// Without one, every move is played.
    gallery: Option<Gallery<'c>>,
    table: &'a Table,
    budget: &'a mut Budget<'b>,
    most: usize,
    /// From the spot on.
    line: Vec<Move>,
    listing: Listing,
}

impl Spot {
    /// Goes on until the budget is spent or it has `most` solutions, but at least to the end of one line.
    /// With a gallery, it takes only the lines that end with the king on the squares that were painted.
    pub(super) fn walk(
        &self,
        painted: Option<(Gallery, Bitboard)>,
        table: &Table,
        most: usize,
        budget: &mut Budget,
    ) -> Listing {
        let (gallery, painted) = painted.unzip();
        // A plain walk looks at every line, so what it disproves holds for all the forks of a position.
        let (kings, salt) =
            (painted.unwrap_or(self.kings), self.rules.salt(painted.unwrap_or(Bitboard::FULL)));
        let prospects = gallery.as_ref().map(Gallery::prospects).unwrap_or_default();
        let (line, listing) = Default::default();
        let mut walk =
            Walk { spot: self, rules: self.rules, kings, salt, gallery, table, budget, most, line, listing };
        // The listing has what is left if it was stopped.
        let _ = walk.try_moves(&self.board, self.left, prospects);
        walk.listing
    }
}

impl Walk<'_, '_, '_> {
    /// Whether any move leads to a solution within `left` plies. Only those of full length are listed.
    fn try_moves(&mut self, board: &Board, left: u16, prospects: Prospects) -> Result<bool, Stopped> {
        let own_moves = self.rules.moves_in(left - 1)[board.turn()];
        let sets = board.legal_moves();
        let mut solves = left > 1 && self.rules.can_finish(board);
        for (place, set) in sets.iter().enumerate() {
            let (chosen, targets) = match &mut self.gallery {
                Some(gallery) if left > 1 => gallery.for_man(prospects.clone(), board, set.from, own_moves),
                _ => (prospects.clone(), Bitboard::FULL),
            };
            let mut moves = set.onto(targets);
            while let Some(m) = moves.next() {
                if self.is_asked(m) {
                    let outcome = self.try_move(board, m, left - 1, chosen.clone());
                    let paid = outcome.and_then(|solves| self.pay(prospects.len()).map(|()| solves));
                    solves |= paid.inspect_err(|_| {
                        self.leave(moves.chain(sets[place + 1..].iter().copied().flatten()))
                    })?;
                }
            }
        }
        Ok(solves)
    }

    #[inline(always)]
    fn try_move(&mut self, board: &Board, m: Move, left: u16, prospects: Prospects) -> Result<bool, Stopped> {
        if left == 0 {
            return Ok(self.try_last_move(board, m));
        }
        let moves = self.rules.moves_in(left);
        let (mut prospects, mut shifts) = (prospects, None);
        if let Some(gallery) = &mut self.gallery
            && left > 1
        {
            prospects = gallery.narrow(prospects, *shifts.insert(gallery.shifts(board, m)), moves);
            if prospects.is_empty() {
                return Ok(false);
            }
        }

        let mut next = board.play(m);
        let mut solves_sooner = false;
        if self.rules.play.moves_again(left) {
            solves_sooner = self.rules.can_finish(&next);
            if next.in_check() {
                return Ok(solves_sooner);
            }
            next = next.pass();
        }
        let (key, depth) = (next.hash() ^ self.salt, moves[next.turn()]);
        let is_dead =
            if left == 1 { !self.rules.can_finish(&next) } else { self.table.probe(key).disproved >= depth };
        if is_dead {
            return Ok(solves_sooner);
        }

        let before = self.budget.nodes();
        let undo = self.gallery.as_mut().zip(shifts).map(|(gallery, shifts)| gallery.make(shifts));
        self.line.push(m);
        let solves = self.try_moves(&next, left, prospects);
        self.line.pop();
        self.gallery.iter_mut().zip(undo).for_each(|(gallery, undo)| gallery.take_back(undo));
        if solves == Ok(false) {
            self.table.store(key, Entry { disproved: depth, ..Entry::UNKNOWN }, self.budget.nodes() - before);
        }
        Ok(solves? || solves_sooner)
    }

    fn try_last_move(&mut self, board: &Board, m: Move) -> bool {
        let solves = self.rules.is_end(&board.peek(m));
        if solves && self.kings.contains(board.their_king()) {
            self.listing.solutions.push(self.spot.line_to(self.line.iter().copied().chain([m])));
        }
        solves
    }

    #[inline(always)]
    fn is_asked(&self, m: Move) -> bool {
        !self.line.is_empty() || self.spot.next.contains(&m)
    }

    /// After each move and not before it, so that no budget is too small to get further.
    #[inline(always)]
    fn pay(&mut self, prospects: usize) -> Result<(), Stopped> {
        if self.listing.solutions.len() >= self.most {
            return Err(Stopped);
        }
        self.budget.spend_many((1 + prospects / PROSPECTS_PER_NODE) as u64)
    }

    #[cold]
    fn leave(&mut self, moves: impl Iterator<Item = Move>) {
        let next = Vec::from_iter(moves.filter(|&m| self.is_asked(m)).map(Move::uci));
        let line = self.spot.line_to(self.line.iter().copied());
        let fork = Fork { plies: self.rules.play.plies, kings: self.kings, line, next };
        self.listing.rest.extend(Some(fork).filter(|fork| !fork.next.is_empty()));
    }
}
