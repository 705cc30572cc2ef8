//! Finds a move that allows mate in one, which is how a reflexmate ends.
//!
//! The other side's checks are listed now, out of turn, looking through our men. A move lets one of them mate only
//! if it makes the check possible, or spoils our escape from it. Only such moves are played.

use shakmaty::{Bitboard, Role, attacks};

use super::{Board, Move, MoveSet, MoveSets, geometry};

impl Board {
    /// A move after which the other side can mate at once.
    pub(crate) fn move_allowing_mate(&self) -> Option<Move> {
        let mut sets = self.legal_moves();
        if !self.in_check() && self.castling.is_empty() {
            let mut safe = sets.clone();
            let unusual = self.unusual_pawn_targets();
            safe.narrow(|_, set| match set.role {
                Role::King => Bitboard::EMPTY,
                Role::Pawn => !unusual,
                _ => Bitboard::FULL,
            });
            self.pass().drop_helpers(&mut safe);
            sets.remove(&safe);
        }
        sets.moves().find(|&m| self.peek(m).mate_in_one().is_some())
    }

    /// Drops from `safe`, plain moves of the waiting side, those that might let us mate.
    #[inline(always)]
    fn drop_helpers(&self, safe: &mut MoveSets) {
        let king = self.their_king;
        let sights = geometry::origins(self.turn, king, self.us);
        let mut discoverers = Bitboard::EMPTY;
        let mut screens = Bitboard::EMPTY;
        for sniper in self.snipers(king, self.us) {
            let line = geometry::between(king, sniper);
            match ((line & self.us).single_square(), (line & self.them).count()) {
                (Some(man), 0) => discoverers.add(man),
                (Some(_), 1) => screens |= line & self.them,
                _ => {}
            }
        }
        // The squares on which a man could be taken with check, though he cannot be now.
        let mut offers = Bitboard::EMPTY;
        for from in self.us {
            let role = self.role_at(from);
            let uncovers = discoverers.contains(from);
            let mut checks = match role {
                _ if uncovers => Bitboard::FULL,
                Role::King => continue,
                Role::Pawn => sights[role] | Bitboard::BACKRANKS,
                _ => sights[role],
            };
            if role == Role::King {
                checks &= !attacks::king_attacks(king);
            }
            let mut targets = geometry::reach(self.turn, role, from, self.us) & checks;
            let offered = if role == Role::Pawn { targets & !self.them } else { targets & self.us };
            offers |= offered;
            targets &= !offered;
            let pushes =
                if role == Role::Pawn { self.pushes(from.into(), self.us) & checks } else { Bitboard::EMPTY };
            for m in MoveSet::new(role, from, (targets | pushes).without(king)) {
                let mut way = m.path() | pushes & m.to;
                if !uncovers {
                    if !geometry::reach(self.turn, m.becomes, m.to, self.us.without(from)).contains(king) {
                        continue;
                    }
                    way |= geometry::between(m.to, king);
                }
                self.drop_helpers_of(m, way & self.them, safe);
            }
        }
        safe.narrow(|_, set| if screens.contains(set.from) { Bitboard::EMPTY } else { !offers });
    }

    /// Drops the moves that might let one check mate. If a man obstructs it, they are all his.
    #[inline(always)]
    fn drop_helpers_of(&self, check: Move, obstacles: Bitboard, safe: &mut MoveSets) {
        if obstacles.more_than_one() || obstacles.contains(self.their_king) {
            return;
        }
        let mut cleared = *self;
        cleared.clear(obstacles);
        let checked = cleared.peek(check);
        // A man that stays on its line uncovers nothing.
        if checked.in_check() {
            let spoilers = checked.spoilers_of_escape();
            safe.narrow(|_, set| match spoilers {
                _ if obstacles.any() && !obstacles.contains(set.from) => Bitboard::FULL,
                Some(shifts) => !shifts.targets(set),
                None => Bitboard::EMPTY,
            });
        }
    }
}
