//! Decides stalemate in one, playing only the moves that could stop every man.

use shakmaty::{Bitboard, Rank, Square, attacks};

use super::{Board, Move, Targets, geometry};

impl Board {
    pub(crate) fn is_stalemate(&self) -> bool {
        !self.in_check() && self.flights().is_empty() && self.count_moves() == 0
    }

    /// A move that stalemates at once, if there is one.
    pub(crate) fn stalemate_in_one(&self) -> Option<Move> {
        let stalemates = |&m: &Move| self.peek(m).is_stalemate();
        // These two moves change more squares than the reasoning below allows for.
        if self.en_passant.is_some() || (self.castling & self.us).any() {
            return self.legal_moves().moves().find(stalemates);
        }
        let squares = self.stopping_squares();
        if squares.is_empty() {
            return None;
        }
        let flights = attacks::king_attacks(self.their_king) & !self.them & !self.guarded();
        let moves = self.legal_moves_onto(&Targets::every_role(squares));
        moves.moves().filter(|&m| self.may_cover(m, flights)).find(stalemates)
    }

    /// Where a move must land if it is to stop every waiting man but the king.
    ///
    /// Sound because a man that can move is stopped only by being taken or pinned, or if it is a pawn, blocked.
    #[inline(always)]
    fn stopping_squares(&self) -> Bitboard {
        let occupied = self.occupied();
        let mut squares = Bitboard::FULL;
        for man in self.them & !self.pawns.with(self.their_king) {
            if (geometry::reach(!self.turn, self.role_at(man), man, Bitboard::FULL) & !self.them).any() {
                squares &= self.pinning_squares(man).with(man);
            }
        }
        for pawn in self.them & self.pawns & geometry::ahead(self.turn, !occupied) {
            squares &= self.pinning_squares(pawn).with(pawn) | geometry::ahead(!self.turn, pawn.into());
        }
        squares
    }

    /// Where a move must land to leave a waiting man pinned: on its line, or anywhere if a slider is there already.
    #[inline(always)]
    pub(super) fn pinning_squares(&self, man: Square) -> Bitboard {
        let king = self.their_king;
        let line = attacks::ray(king, man);
        let pinners = self.diagonal | self.straight | self.pawns & self.turn.relative_rank(Rank::Seventh);
        if (self.us & pinners).is_empty() || (geometry::between(king, man) & self.them).any() {
            Bitboard::EMPTY
        } else if (self.snipers(king, self.us) & line).any() {
            Bitboard::FULL
        } else {
            line
        }
    }

    /// Every square that we attack.
    fn guarded(&self) -> Bitboard {
        let occupied = self.occupied();
        let pawns = geometry::pawn_attacks(self.turn, self.us & self.pawns);
        (self.us & !self.pawns).into_iter().fold(pawns, |guarded, man| {
            guarded | geometry::reach(self.turn, self.role_at(man), man, occupied)
        })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use shakmaty::Position;

    use super::*;
    use crate::testing::{after, fen, random_position, samples};

    #[test]
    fn stalemate_in_one_matches_trying_every_move() {
        let mut rng = Rng::with_seed(1);
        let (mut bare, mut with_men) = (0, 0);
        for _ in 0..samples(60_000) {
            let position = random_position(&mut rng);
            let board = Board::new(&position);
            let stalemates = |m| after(&position, m).is_stalemate();
            let expected = position.legal_moves().into_iter().any(stalemates);
            let found = board.stalemate_in_one().map(|m| stalemates(board.export(m)));
            assert_eq!(found, expected.then_some(true), "{}", fen(&position));
            *if board.them.more_than_one() { &mut with_men } else { &mut bare } += usize::from(expected);
        }
        assert!(bare > 100 && with_men > 100, "{bare} and {with_men} stalemates");
    }
}
