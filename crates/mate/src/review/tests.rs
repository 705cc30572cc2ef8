//! Holds audits and written solutions to the naive search.

use std::sync::Arc;

use fastrand::Rng;
use plymill_chess::{Mover, moves_in_text_order, pass};
use plymill_tree::Play;
use shakmaty::{CastlingMode, Chess, Move, Position};

use super::{Detail, Review, ReviewQuestion};
use crate::testing::{after, fen, naive_gets_mated, naive_mates, random_position, samples};
use crate::{Control, Goal, Limits, Notes, Problem, Searcher, Table};

fn review(position: &Chess, within: u8, lines: Vec<Vec<Move>>, study: Option<(Vec<Move>, Detail)>) -> Review {
    let problem = Problem::new(position.clone(), Mover::Attacks, Some(within), Goal::Keys);
    let mut question = ReviewQuestion {
        problem,
        lines,
        study,
        limits: Limits::default(),
        slice: None,
        notes: Notes::default(),
    };
    let searcher = || Searcher::new(Arc::new(Table::new(1 << 20, 1)));
    let whole = searcher().review(&question, &Control::default());
    // Another worker, which is given some of the notes, must come to the same.
    question.notes = cut(&whole.notes, whole.notes.bits() * 2 / 3);
    let resumed = searcher().review(&question, &Control::default());
    question.notes.append(&resumed.notes);
    assert_eq!((&resumed.audit, &resumed.study, &question.notes), (&whole.audit, &whole.study, &whole.notes));
    question.limits.nodes = Some(0);
    assert_eq!(searcher().review(&question, &Control::default()).study, whole.study);
    whole
}

fn cut(notes: &Notes, bits: usize) -> Notes {
    Notes::from_bytes(notes.bytes()[..bits / 8].into(), bits / 8 * 8).unwrap()
}

fn winners(position: &Chess, within: u8) -> Vec<Move> {
    moves_in_text_order(position)
        .into_iter()
        .filter(|&m| naive_gets_mated(&after(position, m), within - 1))
        .collect()
}

#[test]
fn an_audit_finds_the_first_failure_and_every_dual() {
    let mut rng = Rng::with_seed(1);
    let mut failures = 0;
    let mut duals = 0;
    for _ in 0..samples(1500) {
        let start = random_position(&mut rng);
        if start.board().occupied().count() > 7 || !naive_mates(&start, 3) {
            continue;
        }
        let mut position = start.clone();
        let mut line = Vec::new();
        let mut failure = None;
        let mut expected = Vec::new();
        for left in (1..=3).rev() {
            let mut good = winners(&position, left);
            let played =
                if rng.u8(..5) > 0 { rng.choice(good.clone()) } else { rng.choice(position.legal_moves()) }
                    .unwrap();
            position = after(&position, played);
            failure = (!good.contains(&played)).then_some(line.len());
            good.retain(|&other| other != played);
            if left < 3 && failure.is_none() && !position.is_checkmate() && !good.is_empty() {
                expected.push((line.len(), good));
            }
            line.push(played);
            let Some(defence) = rng.choice(position.legal_moves()).filter(|_| failure.is_none()) else {
                break;
            };
            line.push(defence);
            position = after(&position, defence);
        }
        let audit = review(&start, 3, vec![line], None).audit.unwrap();
        let found =
            audit.duals.iter().map(|dual| (dual.ply, Vec::from_iter(dual.moves.iter().map(|other| other.0))));
        assert_eq!(
            (audit.failure.map(|failure| failure.ply), Vec::from_iter(found)),
            (failure, expected),
            "{}",
            fen(&start)
        );
        if let Some(failure) = audit.failure
            && let Some(defence) = failure.refutation
        {
            assert!(!naive_mates(&after(&position, defence), 2 - failure.ply as u8 / 2));
        }
        failures += usize::from(failure.is_some());
        duals += audit.duals.len();
    }
    assert!(failures > 10 && duals > 10, "{failures} {duals}");
}

#[test]
fn a_two_mover_has_the_naive_set_play_tries_threats_and_variations() {
    let uci = |m: Move| m.to_uci(CastlingMode::Standard);
    let mates = |position: &Chess| {
        Vec::from_iter(winners(position, 1).into_iter().map(|m| Play::new(uci(m), Vec::new())))
    };
    let answered = |position: &Chess, threat: &[Play]| -> Vec<Play> {
        let plays =
            moves_in_text_order(position).into_iter().map(|m| Play::new(uci(m), mates(&after(position, m))));
        plays
            .filter(|play| {
                !play.next.is_empty()
                    && (threat.is_empty() || !threat.iter().all(|mate| play.next.contains(mate)))
            })
            .collect()
    };
    let mut rng = Rng::with_seed(2);
    let mut tries = 0;
    let mut set_plays = 0;
    for _ in 0..samples(300) {
        let position = random_position(&mut rng);
        let keys = winners(&position, 2);
        let set_play = pass(&position).map_or(Vec::new(), |passed| answered(&passed, &[]));
        let plays = review(&position, 2, Vec::new(), Some((keys.clone(), Detail::Phases))).study;
        assert_eq!(plays.first().filter(|play| play.is_pass()).map_or(&[][..], |play| &play.next), set_play);
        for attack in moves_in_text_order(&position) {
            let next = after(&position, attack);
            let refutations =
                Vec::from_iter(next.legal_moves().into_iter().filter(|&m| !naive_mates(&after(&next, m), 1)));
            let play = plays.iter().find(|play| play.uci == uci(attack));
            assert_eq!(
                play.is_some(),
                keys.contains(&attack) || refutations.len() == 1,
                "{}",
                fen(&position)
            );
            let Some(play) = play else { continue };
            let threat = pass(&next).map_or(Vec::new(), |passed| mates(&passed));
            let mut expected = Vec::from_iter(
                (!threat.is_empty()).then(|| Play::new(shakmaty::uci::UciMove::Null, threat.clone())),
            );
            expected.extend(answered(&next, &threat));
            expected
                .extend(refutations.iter().map(|&m| Play { refutes: true, ..Play::new(uci(m), Vec::new()) }));
            assert_eq!(play.next, expected, "{}", fen(&position));
            tries += refutations.len();
        }
        set_plays += usize::from(!set_play.is_empty());
    }
    assert!(tries > 50 && set_plays > 20, "{tries} {set_plays}");
}
