//! Works out a solution as composers write it: threats, the defences that parry them, tries and set play.

use plymill_chess::{Mover, after, moves_in_text_order, pass};
use plymill_tree::Play;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::notes::{Oracle, Unfinished};
use crate::{Problem, Stopped};

/// With more moves than this, a solution shows only the defences that parry the threat.
const MOST_WITH_EVERY_DEFENCE: usize = 300;
/// Past this its variations are cut off. It is about what a chapter of a Lichess study may hold.
const MOST_MOVES: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The keys, with their threats and variations.
    Variations,
    /// The set play and the tries too.
    Phases,
}

struct StudyWriter<'a, 'b> {
    oracle: &'a mut Oracle<'b>,
    every_defence: bool,
    /// The moves that may still be written.
    room: usize,
}

/// The plies that may still be written.
type Plies = usize;

impl Oracle<'_> {
    /// The fullest solution that is not too long.
    pub(super) fn study(
        &mut self,
        problem: &Problem,
        keys: &[Move],
        detail: Detail,
    ) -> Result<Vec<Play>, Stopped> {
        let is_defended_first = usize::from(problem.mover() == Mover::GetsMated);
        let deepest = usize::from(problem.horizon()).min(Play::DEEPEST / 2);
        let whole = (detail == Detail::Variations).then_some((true, MOST_WITH_EVERY_DEFENCE, deepest));
        for (every_defence, room, moves) in
            whole.into_iter().chain((1..=deepest).rev().map(|moves| (false, MOST_MOVES, moves)))
        {
            let mut writer = StudyWriter { oracle: self, every_defence, room };
            match writer.phases(problem, keys, detail, 2 * moves - 1 + is_defended_first) {
                Ok(plays) => return Ok(plays),
                Err(Unfinished::Stopped) => return Err(Stopped),
                Err(Unfinished::TooLong) => {}
            }
        }
        Ok(Vec::new())
    }
}

impl StudyWriter<'_, '_> {
    fn phases(
        &mut self,
        problem: &Problem,
        keys: &[Move],
        detail: Detail,
        plies: Plies,
    ) -> Result<Vec<Play>, Unfinished> {
        let position = problem.position();
        let left = problem.horizon() - 1;
        if problem.mover() == Mover::GetsMated {
            return self.defences(position, left + 1, plies);
        }
        let mut plays = Vec::new();
        if detail == Detail::Phases && left > 0 {
            let set_play =
                pass(position).map(|passed| self.answered(&passed, &[], left, plies - 1)).transpose()?;
            plays.extend(
                set_play.filter(|plays| !plays.is_empty()).map(|plays| Play::new(UciMove::Null, plays)),
            );
            for attack in moves_in_text_order(position) {
                let next = after(position, attack);
                if let Some(only) = self.only_refutation(&next, left)? {
                    let mut replies = self.defences(&next, left, plies - 1)?;
                    replies.push(Play { refutes: true, ..self.write(only, Vec::new())? });
                    plays.push(self.write(attack, replies)?);
                }
            }
        }
        for &key in keys {
            let replies = self.defences(&after(position, key), left, plies - 1)?;
            plays.push(self.write(key, replies)?);
        }
        Ok(plays)
    }

    fn only_refutation(&mut self, position: &Chess, left: u8) -> Result<Option<Move>, Stopped> {
        let mut found = None;
        for defence in moves_in_text_order(position) {
            if !self.oracle.mates(&after(position, defence), left)? && found.replace(defence).is_some() {
                return Ok(None);
            }
        }
        Ok(found)
    }

    /// The threat, and the defences that are answered.
    fn defences(&mut self, position: &Chess, left: u8, plies: Plies) -> Result<Vec<Play>, Unfinished> {
        if plies == 0 || position.is_checkmate() {
            return Ok(Vec::new());
        }
        let Some(passed) = pass(position) else { return self.answered(position, &[], left, plies) };
        let threats = self.fastest_attacks(&passed, left)?;
        let threat = self.continuations(&passed, &threats, plies - 1)?;
        let mut plays = Vec::from_iter((!threat.is_empty()).then(|| Play::new(UciMove::Null, threat)));
        plays.extend(self.answered(
            position,
            if self.every_defence { &[] } else { &threats },
            left,
            plies,
        )?);
        Ok(plays)
    }

    /// Each defence that parries one of `threats`, if there are any, and is then mated no sooner than was threatened.
    fn answered(
        &mut self,
        position: &Chess,
        threats: &[(Move, u8)],
        left: u8,
        plies: Plies,
    ) -> Result<Vec<Play>, Unfinished> {
        let mut plays = Vec::new();
        for defence in moves_in_text_order(position).into_iter().filter(|_| plies > 0) {
            let next = after(position, defence);
            let attacks = self.fastest_attacks(&next, left)?;
            let uci = |attack: Move| attack.to_uci(CastlingMode::Standard);
            let parries = |&(threat, threatened): &(Move, u8)| {
                attacks.iter().all(|&(attack, distance)| {
                    distance > threatened || (distance == threatened && uci(attack) != uci(threat))
                })
            };
            if !attacks.is_empty() && (threats.is_empty() || threats.iter().any(parries)) {
                let answers = self.continuations(&next, &attacks, plies - 1)?;
                plays.push(self.write(defence, answers)?);
            }
        }
        Ok(plays)
    }

    fn continuations(
        &mut self,
        position: &Chess,
        attacks: &[(Move, u8)],
        plies: Plies,
    ) -> Result<Vec<Play>, Unfinished> {
        let continuation = |&(attack, distance): &(Move, u8)| {
            let replies = self.defences(&after(position, attack), distance - 1, plies - 1)?;
            self.write(attack, replies)
        };
        attacks.iter().filter(|_| plies > 0).map(continuation).collect()
    }

    /// Every move that mates as fast as any, with that distance.
    fn fastest_attacks(&mut self, position: &Chess, left: u8) -> Result<Vec<(Move, u8)>, Stopped> {
        let mut attacks = Vec::new();
        let Some(distance) = self.oracle.distance(position, left.into())? else {
            return Ok(attacks);
        };
        for attack in moves_in_text_order(position) {
            if self.oracle.gets_mated(&after(position, attack), distance - 1)? {
                attacks.push((attack, distance));
            }
        }
        Ok(attacks)
    }

    fn write(&mut self, played: Move, next: Vec<Play>) -> Result<Play, Unfinished> {
        self.room = self.room.checked_sub(1).ok_or(Unfinished::TooLong)?;
        Ok(Play::new(played.to_uci(CastlingMode::Standard), next))
    }
}
