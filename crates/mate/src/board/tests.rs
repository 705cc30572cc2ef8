//! Holds the search position to shakmaty.

use std::collections::HashSet;

use fastrand::Rng;
use shakmaty::{Bitboard, Chess, Position, Role};

use super::{Board, Checks, Move};
use crate::perft;
use crate::testing::{Seen, after, fen, naive_gets_mated, naive_mates, parse, random_position, samples};

fn assert_matches_shakmaty(position: &Chess) {
    let board = Board::new(position);
    let fen = fen(position);
    let moves: Vec<Move> = board.legal_moves().moves().collect();
    let exported: HashSet<_> = moves.iter().map(|&m| board.export(m)).collect();
    let expected = position.legal_moves();
    assert_eq!(exported, expected.iter().copied().collect(), "{fen}");
    assert_eq!((moves.len(), board.count_moves()), (expected.len(), expected.len()), "{fen}");
    assert_eq!(board.is_checkmate(), position.is_checkmate(), "{fen}");
    for m in moves {
        let next = board.play(m);
        assert_eq!(next, Board::new(&after(position, board.export(m))), "{fen} {m:?}");
        assert_ne!(next.hash(), board.hash());
    }
}

#[test]
fn moves_counts_and_hashes_match_shakmaty() {
    let mut rng = Rng::with_seed(1);
    let mut seen = Seen::default();
    for _ in 0..samples(30_000) {
        let position = random_position(&mut rng);
        assert_matches_shakmaty(&position);
        seen.note("three checkers", position.checkers().count() > 2);
        seen.note("checkmate", position.is_checkmate());
        for m in position.legal_moves() {
            seen.note_move(&position, m);
        }
    }
    seen.assert_all();
}

#[test]
fn a_board_full_of_queens_fits() {
    let position = parse("QQQQQQBk/Q5RB/Q6Q/Q6Q/8/7Q/8/K1Q5 w - - 0 1");
    assert_matches_shakmaty(&position);
    let position = parse("1Q5K/3Q3Q/Q4Q2/2Q4Q/Q3Q3/2Q3Q1/pp1Q3Q/kn3Q2 w - - 0 1");
    assert!(Board::new(&position).count_moves() > 200);
}

#[test]
fn perft_matches_published_counts() {
    // The start, Peter McKenzie's Kiwipete, and the third perft position of the Chess Programming Wiki.
    assert_eq!(perft(&Chess::default(), 5), 4_865_609);
    assert_eq!(
        perft(&parse("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"), 4),
        4_085_603
    );
    assert_eq!(perft(&parse("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -"), 6), 11_030_083);
}

#[test]
fn a_remembered_move_is_allowed_only_where_it_is_legal() {
    let mut rng = Rng::with_seed(2);
    let mut seen = Seen::default();
    for _ in 0..samples(10_000) {
        let earlier = Board::new(&random_position(&mut rng));
        let remembered: Vec<Move> = earlier.legal_moves().moves().collect();
        let Some(first) = rng.choice(&remembered) else { continue };
        let middle = earlier.play(*first);
        for board in middle.legal_moves().moves().map(|m| middle.play(m)) {
            let legal: Vec<Move> = board.legal_moves().moves().collect();
            for &m in &remembered {
                let expected = legal.contains(&m) && !m.is_castling() && !board.export(m).is_en_passant();
                assert_eq!(board.allows(m), expected, "{board:?} {m:?}");
                seen.note("allowed in check", expected && board.in_check());
                seen.note("refused", !expected);
            }
        }
    }
    seen.assert_all();
}

#[test]
fn mate_in_one_matches_the_plain_way() {
    let mut rng = Rng::with_seed(3);
    let mut seen = Seen::default();
    for index in 0..samples(200_000) {
        let mut position = random_position(&mut rng);
        // Mates by these moves are so rare that the sample leans towards them.
        while index % 2 == 0 && !position.legal_moves().iter().any(|m| m.is_en_passant() || m.is_castle()) {
            position = random_position(&mut rng);
        }
        let board = Board::new(&position);
        let mate = board.mate_in_one().map(|m| board.export(m));
        assert_eq!(mate.is_some(), naive_mates(&position, 1), "{}", fen(&position));
        if let Some(m) = mate {
            assert!(position.is_legal(m) && naive_gets_mated(&after(&position, m), 0), "{}", fen(&position));
            seen.note_move(&position, m);
        }
    }
    seen.assert_all();
}

/// Stricter than comparing answers: the very reply that was named must refute each dropped move.
#[test]
fn the_sieve_drops_only_moves_that_the_reply_refutes() {
    let mut rng = Rng::with_seed(4);
    let mut seen = Seen::default();
    for _ in 0..samples(25_000) {
        let position = random_position(&mut rng);
        let board = Board::new(&position);
        if board.in_check() {
            continue;
        }
        let checks = Checks::new(&board);
        let passed = board.pass();
        let mut quiet = board.legal_moves();
        quiet.narrow(|_, set| !checks.targets(set.role, set.from));
        for reply in passed.legal_moves().moves() {
            let mut kept = quiet.clone();
            board.sieve(&passed, reply, &mut kept);
            let kept_of =
                |from| kept.iter().find(|set| set.from == from).map_or(Bitboard::EMPTY, |set| set.targets);
            for m in quiet.iter().flat_map(|all| all.onto(!kept_of(all.from))) {
                let next = board.play(m);
                let refuted = next.allows(reply) && next.play(reply).mate_in_one().is_none();
                assert!(refuted, "{} {m:?} {reply:?}", fen(&position));
            }
            let dropped = kept.size() < quiet.size();
            seen.note("reply is a check", dropped && passed.play(reply).in_check());
            seen.note("reply is a king move", dropped && reply.role == Role::King);
            seen.note("reply is a capture", dropped && passed.them.contains(reply.to));
            seen.note("reply is a promotion", dropped && reply.role != reply.becomes);
            seen.note("attacker has a battery", dropped && checks.discoverers.any());
            seen.note("attacker may castle", dropped && (board.castling & board.us).any());
            seen.note("attacker may take en passant", dropped && board.en_passant.is_some());
        }
    }
    seen.assert_all();
}
