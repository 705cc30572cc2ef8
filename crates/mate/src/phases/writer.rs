//! Chooses the threats, variations and continuations that Popeye does.
//!
//! An attack is followed only as far as it needs, and a threat or a continuation is one of the fastest.
//! Where there is a threat, a variation is a defence that delays it, or parries one of several and is no shorter.

use plymill_chess::{Forced, Turn, after, moves_in_text_order, pass};
use plymill_tree::{Attack, Defence, ForcedPhases};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move};

use super::PhasesQuestion;
use crate::Stopped;
use crate::notes::{Oracle, Unfinished};

struct Writer<'a, 'b> {
    oracle: &'a mut Oracle<'b>,
    question: &'a PhasesQuestion,
    /// The moves that may still be written.
    room: usize,
    is_cut: bool,
}

/// How many of the attacker's moves a line has left.
#[derive(Clone, Copy)]
struct Left {
    to_play: u8,
    to_write: u8,
}

impl Oracle<'_> {
    /// The whole play if it has at most so many moves. Otherwise the length of its lines is halved until it has.
    pub(super) fn phases(&mut self, question: &PhasesQuestion, room: usize) -> Result<ForcedPhases, Stopped> {
        let mut to_write = question.play.moves;
        loop {
            // The first moves and their refutations are never left out.
            let room = if to_write > 1 { room } else { usize::MAX };
            match (Writer { oracle: self, question, room, is_cut: false }).phases(to_write) {
                Ok(phases) => return Ok(phases),
                Err(Unfinished::Stopped) => return Err(Stopped),
                Err(Unfinished::TooLong) => to_write = to_write.div_ceil(2),
            }
        }
    }
}

impl Writer<'_, '_> {
    fn phases(mut self, to_write: u8) -> Result<ForcedPhases, Unfinished> {
        let PhasesQuestion { position, play, keys, .. } = self.question;
        let left = Left { to_play: play.moves - 1, to_write: to_write - 1 };
        let set_play = match pass(position).filter(|_| self.question.set_play) {
            Some(passed) => self.set_play(&passed, left)?,
            None => Vec::new(),
        };
        let mut attacks = Vec::new();
        if play.outcome(position, play.first_turn()).is_none() {
            for first in moves_in_text_order(position) {
                if let Some(&(_, moves)) = keys.iter().find(|&&(key, _)| key == first) {
                    let left = Left { to_play: moves.clamp(1, play.moves) - 1, ..left };
                    attacks.push(self.attack(position, first, left, Vec::new())?);
                } else if let Some(refutations) = self.refutations(&after(position, first), left.to_play)? {
                    attacks.push(self.attack(position, first, left, refutations)?);
                }
            }
        }
        Ok(ForcedPhases { set_play, attacks, is_cut: self.is_cut })
    }

    fn set_play(&mut self, passed: &Chess, left: Left) -> Result<Vec<Defence>, Unfinished> {
        let play = self.question.play;
        if play.genre == Forced::Selfmate && self.wins(passed, None, Turn::Defence(0))? {
            return self.variations(passed, Left { to_play: 0, ..left }, &[], 0, &[]);
        }
        let mut unanswered = Vec::new();
        for defence in moves_in_text_order(passed) {
            if !self.wins(passed, Some(defence), Turn::Attack(left.to_play))? {
                unanswered.push(uci(defence));
            }
        }
        self.variations(passed, left, &[], 0, &unanswered)
    }

    /// The defences that defeat an attack, if they are few enough to make it a try.
    fn refutations(&mut self, position: &Chess, left: u8) -> Result<Option<Vec<UciMove>>, Stopped> {
        let most = usize::from(self.question.refutations);
        if most == 0 || self.question.play.outcome(position, Turn::Defence(left)).is_some() {
            return Ok(None);
        }
        let mut refutations = Vec::new();
        for defence in moves_in_text_order(position) {
            if !self.wins(position, Some(defence), Turn::Attack(left))? {
                refutations.push(uci(defence));
                if refutations.len() > most {
                    return Ok(None);
                }
            }
        }
        Ok(Some(refutations).filter(|refutations| !refutations.is_empty()))
    }

    /// `left` is what is left after the move.
    fn attack(
        &mut self,
        position: &Chess,
        played: Move,
        left: Left,
        refutations: Vec<UciMove>,
    ) -> Result<Attack, Unfinished> {
        self.take_room(1 + refutations.len())?;
        let mut attack =
            Attack { uci: uci(played), threats: Vec::new(), variations: Vec::new(), refutations };
        if left.to_play == 0 && self.question.play.genre == Forced::Direct {
            return Ok(attack);
        }
        let position = after(position, played);
        let mut threatened = 0;
        if self.question.threats
            && left.to_write > 0
            && self.question.play.outcome(&position, Turn::Defence(left.to_play)).is_none()
            && let Some(passed) = pass(&position)
            && let Some(moves) = self.distance(&passed, None, left.to_play)?
        {
            threatened = moves;
            attack.threats = self.attacks(&passed, Left { to_play: moves, ..left })?;
        }
        attack.variations =
            self.variations(&position, left, &attack.threats, threatened, &attack.refutations)?;
        Ok(attack)
    }

    /// The threats, if there are any, take `threatened` moves. Every defence but the refutations is known to lose.
    fn variations(
        &mut self,
        position: &Chess,
        left: Left,
        threats: &[Attack],
        threatened: u8,
        refutations: &[UciMove],
    ) -> Result<Vec<Defence>, Unfinished> {
        let play = self.question.play;
        let mut defences = moves_in_text_order(position);
        defences.retain(|&defence| !refutations.contains(&uci(defence)));
        let ends = |defence: &Move| play.aim.is_reached(&after(position, *defence));
        let is_last = match play.genre {
            Forced::Direct => left.to_play == 0,
            Forced::Selfmate => left.to_play == 0,
            Forced::Reflex => left.to_play == 0 || defences.iter().any(ends),
        };
        if is_last {
            defences.retain(|defence| play.genre != Forced::Direct && ends(defence));
            self.take_room(defences.len())?;
            let ending = |defence| Defence { uci: uci(defence), continuations: Vec::new() };
            return Ok(defences.into_iter().map(ending).collect());
        }
        if left.to_write == 0 {
            self.is_cut |= !defences.is_empty();
            return Ok(Vec::new());
        }
        let mut variations = Vec::new();
        for defence in defences {
            if !threats.is_empty() && !self.parries(position, defence, threats, threatened)? {
                continue;
            }
            let moves = self.distance(position, Some(defence), left.to_play - 1)?.unwrap_or(left.to_play);
            // A defender who ends a selfmate of his own accord has not defended.
            if moves < threatened || (play.genre == Forced::Selfmate && moves == 1 && ends(&defence)) {
                continue;
            }
            self.take_room(1)?;
            let continuations = self.attacks(&after(position, defence), Left { to_play: moves, ..left })?;
            variations.push(Defence { uci: uci(defence), continuations });
        }
        Ok(variations)
    }

    /// Whether any of the threats no longer wins in so many moves.
    fn parries(
        &mut self,
        position: &Chess,
        defence: Move,
        threats: &[Attack],
        moves: u8,
    ) -> Result<bool, Stopped> {
        let play = self.question.play;
        for threat in threats {
            let still_wins = self.oracle.whether(|searcher, budget| {
                let next = after(position, defence);
                threat.uci.to_move(&next).map_or(Ok(false), |threat| {
                    searcher.attacker_wins(&after(&next, threat), play, Turn::Defence(moves - 1), budget)
                })
            })?;
            if !still_wins {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Every attack that wins with the moves that are left, of which there must be no need for fewer.
    fn attacks(&mut self, position: &Chess, left: Left) -> Result<Vec<Attack>, Unfinished> {
        let left = Left { to_play: left.to_play - 1, to_write: left.to_write - 1 };
        let mut attacks = Vec::new();
        for attack in moves_in_text_order(position) {
            if self.wins(position, Some(attack), Turn::Defence(left.to_play))? {
                attacks.push(self.attack(position, attack, left, Vec::new())?);
            }
        }
        Ok(attacks)
    }

    /// The fewest moves, from 1 to `most`, in which the attacker wins after the defence.
    fn distance(&mut self, position: &Chess, defence: Option<Move>, most: u8) -> Result<Option<u8>, Stopped> {
        for moves in 1..=most {
            if self.wins(position, defence, Turn::Attack(moves))? {
                return Ok(Some(moves));
            }
        }
        Ok(None)
    }

    /// The move is played only for a search, so that a verdict from the notes costs next to nothing.
    fn wins(&mut self, position: &Chess, played: Option<Move>, turn: Turn) -> Result<bool, Stopped> {
        let play = self.question.play;
        self.oracle.whether(|searcher, budget| {
            let next = played.map(|played| after(position, played));
            searcher.attacker_wins(next.as_ref().unwrap_or(position), play, turn, budget)
        })
    }

    fn take_room(&mut self, moves: usize) -> Result<(), Unfinished> {
        self.room = self.room.checked_sub(moves).ok_or(Unfinished::TooLong)?;
        Ok(())
    }
}

fn uci(played: Move) -> UciMove {
    played.to_uci(CastlingMode::Standard)
}
