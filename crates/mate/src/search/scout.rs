//! Mate in three, where as a rule one reply refutes nearly every first move.
//!
//! That reply is chosen once, and what follows it is mostly the same whichever first move came before. So a
//! second move is not searched if the two moves were already tried in the other order, or if the sieve shows
//! that the first move has no bearing on its refutation.

use arrayvec::ArrayVec;
use plymill_chess::Mover;
use shakmaty::{Bitboard, Square, attacks};

use super::{Interrupted, Outcome, Searcher, entry};
use crate::board::{Board, Checks, Move, MoveSets};
use crate::budget::{Budget, Stopped};

const REPLIES: usize = 3;
const MOST_LEMMAS: usize = 8;
/// With no more first moves than this, a lemma costs more than it saves.
const FEW_FIRSTS: usize = 6;

/// How often the position after a first move has been met before, and so whether the table is worth asking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Transpositions {
    /// As in the positions of a game.
    Rare,
    /// As inside a deeper search.
    Common,
}

/// A set of moves: for each origin, the targets.
struct MoveTable([Bitboard; 64]);

impl MoveTable {
    const EMPTY: MoveTable = MoveTable([Bitboard::EMPTY; _]);

    fn targets(&self, from: Square) -> Bitboard {
        self.0[from as usize]
    }

    fn targets_mut(&mut self, from: Square) -> &mut Bitboard {
        &mut self.0[from as usize]
    }
}

/// A second move that needs no search after these first moves, since its refutation still holds.
struct Lemma {
    second: Move,
    after: MoveTable,
}

/// What is known of the play after the chosen reply.
struct Sequel {
    lemmas: ArrayVec<Lemma, MOST_LEMMAS>,
    /// The first moves that the reply has refuted, and that could as well have come after it.
    refuted: MoveTable,
}

impl Searcher {
    /// Whether the side to move mates within three.
    pub(crate) fn mates_within_three(&mut self, board: &Board, budget: &mut Budget) -> Result<bool, Stopped> {
        Ok(self.mate_in_three(board, Transpositions::Rare, budget).map_err(|_| Stopped)?.is_some())
    }

    /// A move that mates within three.
    #[inline(never)]
    pub(super) fn mate_in_three(
        &mut self,
        board: &Board,
        transpositions: Transpositions,
        budget: &mut Budget,
    ) -> Outcome {
        let (mut checks, mut firsts) = (MoveSets::new(), MoveSets::new());
        board.collect_checks_and_others(|_| Bitboard::FULL, &mut checks, &mut firsts);
        let under = |first| move |Stopped| Interrupted(Some(first));
        for first in checks.moves() {
            if self.is_mated_in_two(&board.play(first), &[], budget).map_err(under(first))? {
                return Ok(Some(first));
            }
        }
        if transpositions == Transpositions::Common {
            self.drop_refuted(board, &mut firsts);
        }
        let Some(next_up) = firsts.moves().next() else { return Ok(None) };
        let mut replies = if board.in_check() { ArrayVec::new() } else { likely_replies(&board.pass()) };
        let mut sequel = Sequel { lemmas: ArrayVec::new(), refuted: MoveTable::EMPTY };
        let mut chosen = None;
        while chosen.is_none()
            && let Some(reply) = replies.pop_at(0)
        {
            let refutes =
                self.learn_lemmas(board, reply, &firsts, &mut sequel, budget).map_err(under(next_up))?;
            chosen = refutes.then_some(reply);
        }
        for first in firsts.moves() {
            let before = budget.nodes();
            if let Some(reply) = chosen
                && self.refutes_first(board, first, reply, &mut sequel, budget).map_err(under(first))?
            {
                if transpositions == Transpositions::Common {
                    let refuted = entry(&Ok(Some(reply)), false, 2);
                    self.near.store(self.key_after(board, first), refuted, budget.nodes() - before);
                }
            } else if self.is_mated_in_two(&board.play(first), &replies, budget).map_err(under(first))? {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    /// Drops the first moves that the table knows to fail. In one loop, the probes wait for memory together.
    fn drop_refuted(&self, board: &Board, firsts: &mut MoveSets) {
        firsts.narrow(|_, &set| {
            let mut open = Bitboard::EMPTY;
            for first in set {
                let is_open = self.near.probe(self.key_after(board, first)).disproved < 2;
                open |= Bitboard(u64::from(is_open) << first.to as u32);
            }
            open
        });
    }

    #[inline(always)]
    fn key_after(&self, board: &Board, first: Move) -> u64 {
        self.key(&board.play(first), Mover::GetsMated, 2.into())
    }

    #[inline(always)]
    fn refutes_first(
        &mut self,
        board: &Board,
        first: Move,
        reply: Move,
        sequel: &mut Sequel,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let next = board.peek(first);
        if !next.allows(reply) {
            return Ok(false);
        }
        let path = first.path();
        let commutes = board.is_plain(first) && !path.with(first.from).with(first.to).contains(reply.to);
        let mut known = MoveTable::EMPTY;
        for Lemma { second, after } in sequel.lemmas.iter().filter(|_| commutes) {
            let holds = after.targets(first.from).contains(first.to);
            *known.targets_mut(second.from) |= Bitboard(u64::from(holds) << second.to as u32);
        }
        // A second move onto the first one's path would have barred it in the other order.
        let untried = if commutes && !next.has_en_passant() { path } else { Bitboard::FULL };
        let wanted = |from| (!sequel.refuted.targets(from) | untried) & !known.targets(from);
        let refutes = self.mate_in_two_among(&next.peek(reply), wanted, budget)?.is_none();
        if refutes && commutes {
            sequel.refuted.targets_mut(first.from).add(first.to);
        }
        Ok(refutes)
    }

    /// The defender is to move, and tries the first of `replies` that is legal before any other.
    fn is_mated_in_two(
        &mut self,
        board: &Board,
        replies: &[Move],
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let guess = if board.in_check() {
            board.some_evasion()
        } else {
            replies.iter().copied().find(|&reply| board.allows(reply))
        };
        if let Some(reply) = guess
            && self.mate_in_two(&board.peek(reply), budget)?.is_none()
        {
            return Ok(false);
        }
        self.defence_fails(board, 2.into(), budget)
    }

    /// Refutes each second move after the reply is played out of turn. It is false if one has no refutation.
    fn learn_lemmas(
        &mut self,
        start: &Board,
        reply: Move,
        firsts: &MoveSets,
        sequel: &mut Sequel,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let board = start.pass().peek(reply);
        let (mut checks, mut others) = (MoveSets::new(), MoveSets::new());
        board.collect_checks_and_others(|_| Bitboard::FULL, &mut checks, &mut others);
        if !board.in_check() {
            self.sift(&board, &mut others);
        }
        sequel.lemmas.clear();
        let lemmas_pay = firsts.size() > FEW_FIRSTS;
        for second in checks.moves().chain(others.moves()) {
            let next = board.peek(second);
            let Some(refutation) = self.last_defence(&next, budget)? else { return Ok(false) };
            if lemmas_pay && board.is_plain(second) && !sequel.lemmas.is_full() {
                // These first moves only shift one man in the position before the refutation.
                let gone = Bitboard::from(second.from).with(reply.to);
                let taken = Bitboard::from(second.to).with(reply.to).with(reply.from);
                let mut sets = firsts.clone();
                sets.narrow(|_, set| if gone.contains(set.from) { Bitboard::EMPTY } else { !taken });
                let mut after = MoveTable::EMPTY;
                sets.iter().for_each(|set| *after.targets_mut(set.from) = set.targets);
                start.sieve(&next, refutation, &mut sets);
                sets.iter().for_each(|set| *after.targets_mut(set.from) &= !set.targets);
                sequel.lemmas.push(Lemma { second, after });
            }
        }
        Ok(true)
    }
}

/// The replies that should leave least to search: a check, or else a capture or a move that has a check in hand.
fn likely_replies(passed: &Board) -> ArrayVec<Move, REPLIES> {
    let checks = Checks::new(passed);
    let danger = passed.danger();
    let ring = attacks::king_attacks(passed.their_king());
    let mut best = [(i32::MIN, None); REPLIES];
    for reply in passed.legal_moves().moves().filter(|&reply| !reply.is_double_step() && !reply.is_castling())
    {
        let taken = passed.worth_taken(reply);
        let threat = if checks.targets(reply.becomes, reply.from).contains(reply.to) {
            250 - 20 * passed.peek(reply).count_moves() as i32
        } else {
            let in_hand =
                passed.our_reach(reply.becomes, reply.to) & checks.direct[reply.becomes] & !passed.us();
            20 * i32::from(in_hand.any())
                + 10 * i32::from((in_hand & ring).any())
                + 5 * i32::from(in_hand.more_than_one())
                - 15 * i32::from(danger.contains(reply.to))
                - 3 * reply.path().count() as i32
        };
        let mut ranked = (10 * taken + threat, Some(reply));
        if ranked.0 > best[REPLIES - 1].0 {
            for place in &mut best {
                if ranked.0 > place.0 {
                    std::mem::swap(place, &mut ranked);
                }
            }
        }
    }
    best.into_iter().filter_map(|(_, reply)| reply).collect()
}
