//! Forced play as a tree, with a move to a line.

use plymill_chess::{Aim, Forced, ForcedPlay, after, moves_in_text_order, pass};
use plymill_tree::{Attack, Defence, ForcedPhases};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

use super::notation::Words;
use crate::PopeyeOptions;

pub(super) struct TreeWriter<'a> {
    words: &'a Words,
    options: &'a PopeyeOptions,
    play: ForcedPlay,
    /// A move without play after it may have some.
    is_cut: bool,
    text: String,
}

impl<'a> TreeWriter<'a> {
    pub(super) fn new(words: &'a Words, options: &'a PopeyeOptions, play: ForcedPlay, is_cut: bool) -> Self {
        Self { words, options, play, is_cut, text: String::new() }
    }

    /// The set play, and then each try and each key, with an empty line after each.
    pub(super) fn phases(mut self, start: &Chess, phases: &ForcedPhases) -> String {
        if let Some(passed) = pass(start).filter(|_| self.options.set_play) {
            self.set_play(&passed, &phases.set_play);
        }
        self.reflexes(start, 0);
        let is_trivial = |attack: &Attack| {
            attack.refutations.len() == 1 && step(start, attack.uci).is_some_and(|(_, next)| next.is_check())
        };
        let (keys, mut tries): (Vec<_>, Vec<_>) =
            phases.attacks.iter().partition(|attack| attack.refutations.is_empty());
        tries.retain(|attack| !(self.options.no_trivial_tries && is_trivial(attack)));
        for attack in tries.into_iter().chain(keys) {
            self.attack(start, attack, 0);
            self.text.push('\n');
        }
        self.text
    }

    /// Like a key's play, it is only as long as it needs to be if every defence is answered.
    fn set_play(&mut self, passed: &Chess, defences: &[Defence]) {
        let has_ended = defences.iter().any(|defence| defence.continuations.is_empty());
        let answered = defences.len() + endings(passed, self.play.aim).count();
        let is_complete = has_ended || answered >= passed.legal_moves().len();
        self.variations(
            passed,
            defences,
            1,
            if is_complete { longest(defences) } else { self.play.moves - 1 },
        );
        self.text.extend((!self.text.is_empty()).then_some('\n'));
    }

    fn attack(&mut self, position: &Chess, attack: &Attack, ply: usize) {
        let Some((played, next)) = step(position, attack.uci) else { return };
        let is_try = !attack.refutations.is_empty();
        let has_play = self.options.variations || ply > 0;
        let left = if is_try { self.play.moves } else { length(attack) } - 1;
        let mut marks = Vec::from_iter((ply == 0).then_some(if is_try { "?" } else { "!" }));
        if has_play && !attack.threats.is_empty() {
            marks.push(self.words.threat);
        } else if self.options.variations && !self.options.no_threat && left > 0 && !next.is_check() {
            marks.extend((!self.is_cut || !attack.variations.is_empty()).then_some(self.words.zugzwang));
        }
        self.line(position, played, ply, self.play.genre == Forced::Direct, &marks);
        if has_play {
            if let Some(passed) = pass(&next) {
                attack.threats.iter().for_each(|threat| self.attack(&passed, threat, ply + 2));
            }
            self.variations(&next, &attack.variations, ply + 1, left);
        }
        self.text.extend(is_try.then(|| format!("    {}\n", self.words.but)));
        for (refutation, refuted) in attack.refutations.iter().filter_map(|&uci| step(&next, uci)) {
            self.line(&next, refutation, ply + 1, false, &["!"]);
            self.reflexes(&refuted, ply + 2);
        }
    }

    fn variations(&mut self, position: &Chess, defences: &[Defence], ply: usize, left: u8) {
        let ends = self.play.genre != Forced::Direct;
        if self.options.mates_in_one && self.play.genre == Forced::Selfmate && left > 0 {
            endings(position, self.play.aim).for_each(|played| self.line(position, played, ply, true, &[]));
        }
        for defence in defences {
            let is_short = left > 1 && longest(std::slice::from_ref(defence)) < left;
            if let Some((played, next)) = step(position, defence.uci)
                && !(is_short && self.options.no_short_variations)
            {
                self.line(position, played, ply, ends, &[]);
                defence.continuations.iter().for_each(|attack| self.attack(&next, attack, ply + 1));
            }
        }
    }

    /// The moves that the rules of a reflexmate force on the attacker, and that so defeat him.
    fn reflexes(&mut self, position: &Chess, ply: usize) {
        if self.play.genre == Forced::Reflex {
            for played in endings(position, self.play.aim) {
                self.line(position, played, ply, true, &["?!?"]);
            }
        }
    }

    fn line(&mut self, position: &Chess, played: Move, ply: usize, may_end: bool, marks: &[&str]) {
        let long = self.words.long(position, played, may_end.then_some(self.play.aim));
        let dots = if ply.is_multiple_of(2) { "." } else { "..." };
        let width = (4 * ply).max(1) + 3;
        self.text += &format!("{:width$}{dots}{long}", ply / 2 + 1);
        self.text.extend(marks.iter().flat_map(|mark| [" ", mark]));
        self.text.push('\n');
    }
}

fn step(position: &Chess, uci: UciMove) -> Option<(Move, Chess)> {
    uci.to_move(position).ok().map(|played| (played, after(position, played)))
}

/// The moves that reach the aim.
pub(super) fn endings(position: &Chess, aim: Aim) -> impl Iterator<Item = Move> {
    moves_in_text_order(position).into_iter().filter(move |&played| aim.is_reached(&after(position, played)))
}

/// The attacker's moves in its longest line. A defence that is not in the tree is no longer than a threat.
fn length(attack: &Attack) -> u8 {
    attack.threats.first().map_or(0, length).max(longest(&attack.variations)).saturating_add(1)
}

/// All the continuations after one defence have the same length.
fn longest(defences: &[Defence]) -> u8 {
    defences.iter().filter_map(|defence| defence.continuations.first()).map(length).max().unwrap_or(0)
}
