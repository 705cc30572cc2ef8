//! Holds the phases to a plain version that works out every distance, and to themselves in slices.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use plymill_chess::{Aim, Forced, ForcedPlay, Turn, after, moves_in_text_order, pass};
use plymill_tree::{Attack, Defence, ForcedPhases};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::PhasesQuestion;
use crate::notes::Oracle;
use crate::testing::{fen, parse, random_position, samples};
use crate::{Budget, Control, Limits, Notes, Searcher, Table};

fn uci(played: Move) -> UciMove {
    played.to_uci(CastlingMode::Standard)
}

fn wins(play: ForcedPlay, position: &Chess, turn: Turn) -> bool {
    play.outcome(position, turn).unwrap_or_else(|| {
        let mut verdicts =
            position.legal_moves().into_iter().map(|m| wins(play, &after(position, m), turn.next()));
        if matches!(turn, Turn::Attack(_)) { verdicts.any(|wins| wins) } else { verdicts.all(|wins| wins) }
    })
}

/// Every attack that wins within `left`, with the fewest moves in which it does.
fn winning(play: ForcedPlay, position: &Chess, left: u8) -> Vec<(Move, u8)> {
    let moves = |m| (0..left).find(|&rest| wins(play, &after(position, m), Turn::Defence(rest)));
    let is_open = play.outcome(position, Turn::Attack(left)).is_none();
    moves_in_text_order(position)
        .into_iter()
        .filter(|_| is_open)
        .filter_map(|m| Some((m, moves(m)? + 1)))
        .collect()
}

fn fastest(play: ForcedPlay, position: &Chess, left: u8) -> Vec<(Move, u8)> {
    let mut attacks = winning(play, position, left);
    let least = attacks.iter().map(|&(_, moves)| moves).min();
    attacks.retain(|&(_, moves)| Some(moves) == least);
    attacks
}

fn plain_attack(question: &PhasesQuestion, position: &Chess, (played, moves): (Move, u8)) -> Attack {
    let (play, next, left) = (question.play, after(position, played), moves - 1);
    let is_open = play.outcome(&next, Turn::Defence(left)).is_none();
    let passed = pass(&next).filter(|_| is_open && question.threats);
    let threats = passed.as_ref().map_or(Vec::new(), |passed| fastest(play, passed, left));
    let refutes = |&m: &Move| is_open && !wins(play, &after(&next, m), Turn::Attack(left));
    Attack {
        uci: uci(played),
        threats: threats
            .iter()
            .map(|&threat| plain_attack(question, passed.as_ref().unwrap(), threat))
            .collect(),
        variations: plain_variations(question, &next, left, &threats),
        refutations: moves_in_text_order(&next).into_iter().filter(refutes).map(uci).collect(),
    }
}

fn plain_variations(
    question: &PhasesQuestion,
    position: &Chess,
    left: u8,
    threats: &[(Move, u8)],
) -> Vec<Defence> {
    let play = question.play;
    let is_last = left == 0 || wins(play, position, Turn::Defence(0));
    let variation = |defence| {
        let next = after(position, defence);
        let answers = if is_last { Vec::new() } else { fastest(play, &next, left) };
        let is_shown = match (answers.first(), threats.first()) {
            (None, _) => is_last && play.genre != Forced::Direct && play.aim.is_reached(&next),
            (Some(_), None) => true,
            (Some(&(_, moves)), Some(&(_, threatened))) => {
                let is_parried =
                    |&(threat, _): &(Move, u8)| answers.iter().all(|&(m, _)| uci(m) != uci(threat));
                moves > threatened || (moves == threatened && threats.iter().any(is_parried))
            }
        };
        let continuations = answers.iter().map(|&answer| plain_attack(question, &next, answer));
        is_shown.then(|| Defence { uci: uci(defence), continuations: continuations.collect() })
    };
    moves_in_text_order(position).into_iter().filter_map(variation).collect()
}

fn plain_phases(question: &PhasesQuestion) -> ForcedPhases {
    let PhasesQuestion { position, play, keys, .. } = question;
    let attack = |first| {
        let key = keys.iter().find(|&&(key, _)| key == first);
        let next = after(position, first);
        let refutes = |&m: &Move| !wins(*play, &after(&next, m), Turn::Attack(play.moves - 1));
        let is_try = || {
            play.outcome(position, play.first_turn()).is_none()
                && play.outcome(&next, Turn::Defence(play.moves - 1)).is_none()
                && next.legal_moves().iter().filter(|m| refutes(m)).count() <= question.refutations.into()
        };
        (key.is_some() || is_try())
            .then(|| plain_attack(question, position, *key.unwrap_or(&(first, play.moves))))
    };
    ForcedPhases {
        set_play: pass(position)
            .map_or(Vec::new(), |passed| plain_variations(question, &passed, play.moves - 1, &[])),
        attacks: moves_in_text_order(position).into_iter().filter_map(attack).collect(),
        is_cut: false,
    }
}

fn question(position: Chess, play: ForcedPlay) -> PhasesQuestion {
    PhasesQuestion {
        keys: winning(play, &position, play.moves),
        position,
        play,
        set_play: true,
        refutations: 2,
        threats: true,
        limits: Limits::default(),
        slice: None,
        notes: Notes::default(),
    }
}

fn searcher() -> Searcher {
    Searcher::new(Arc::new(Table::new(1 << 16, 1)))
}

fn threemover() -> PhasesQuestion {
    let play = ForcedPlay { genre: Forced::Direct, aim: Aim::Mate, moves: 3 };
    question(parse("7k/p7/5K2/8/8/8/8/6R1 w - -"), play)
}

fn size(attacks: &[Attack], defences: &[Defence]) -> usize {
    let of_attack =
        |attack: &Attack| 1 + attack.refutations.len() + size(&attack.threats, &attack.variations);
    let of_defence = |defence: &Defence| 1 + size(&defence.continuations, &[]);
    attacks.iter().map(of_attack).chain(defences.iter().map(of_defence)).sum()
}

#[test]
fn the_phases_of_every_genre_are_the_plain_ones() {
    let mut rng = Rng::with_seed(18);
    let mut searcher = searcher();
    for (genre, aim) in [
        (Forced::Direct, Aim::Mate),
        (Forced::Direct, Aim::Stalemate),
        (Forced::Selfmate, Aim::Mate),
        (Forced::Selfmate, Aim::Stalemate),
        (Forced::Reflex, Aim::Mate),
    ] {
        let mut moves_seen = 0;
        for _ in 0..samples(60) {
            let position = random_position(&mut rng);
            let most = if position.board().occupied().count() <= 6 { 3 } else { 2 };
            let play = ForcedPlay { genre, aim, moves: rng.u8(1..=most) };
            let question = PhasesQuestion { threats: rng.u8(..4) > 0, ..question(position, play) };
            let phases = searcher.phases(&question, &Control::default()).phases.unwrap();
            assert_eq!(phases, plain_phases(&question), "{} {play:?}", fen(&question.position));
            moves_seen += size(&phases.attacks, &phases.set_play);
        }
        assert!(moves_seen > 50, "{genre:?} {aim:?}: {moves_seen}");
    }
}

#[test]
fn slices_at_new_workers_give_the_same_phases() {
    let mut question = threemover();
    let whole = searcher().phases(&question, &Control::default());
    assert_eq!(whole.phases, Some(plain_phases(&question)));
    question.limits.nodes = Some(whole.nodes / 3);
    let mut slices = 0;
    let phases = loop {
        let answer = searcher().phases(&question, &Control::default());
        assert!(answer.notes.bits() > 0 && !answer.is_paused);
        question.notes.append(&answer.notes);
        slices += 1;
        if let Some(phases) = answer.phases {
            break phases;
        }
    };
    assert!(slices >= 3);
    assert_eq!((Some(phases), question.notes), (whole.phases, whole.notes));
}

#[test]
fn a_slice_that_runs_out_is_a_pause_and_a_limit_is_not() {
    let paused = PhasesQuestion { slice: Some(Duration::ZERO), ..threemover() };
    let limited =
        PhasesQuestion { limits: Limits { time: Some(Duration::ZERO), nodes: None }, ..paused.clone() };
    let [paused, limited] =
        [paused, limited].map(|question| searcher().phases(&question, &Control::default()));
    assert_eq!((paused.phases, paused.is_paused), (None, true));
    assert_eq!((limited.phases, limited.is_paused), (None, false));
}

#[test]
fn a_tree_that_is_too_large_keeps_every_first_move_and_says_that_it_is_cut() {
    let (question, control) = (threemover(), Control::default());
    let within = |room| {
        let budget = Budget::new(&control, None, None);
        Oracle::new(&mut searcher(), budget, Notes::default()).phases(&question, room).unwrap()
    };
    let firsts = |phases: &ForcedPhases| {
        Vec::from_iter(phases.attacks.iter().map(|attack| (attack.uci, attack.refutations.clone())))
    };
    let whole = plain_phases(&question);
    let mut room = size(&whole.attacks, &whole.set_play);
    assert_eq!(within(room), whole);
    for _ in 0..2 {
        let cut = within(room - 1);
        assert!(cut.is_cut && size(&cut.attacks, &cut.set_play) < room);
        assert_eq!(firsts(&cut), firsts(&whole));
        room = size(&cut.attacks, &cut.set_play);
    }
    assert_eq!(firsts(&within(0)), firsts(&whole));
}
