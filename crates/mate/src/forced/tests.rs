//! Holds the search to the plain rules. Random positions hardly ever hold a selfmate, so these tests wander: they
//! change a won position a little, compare the verdicts, and go on from the new one if it is won too.

use std::sync::Arc;

use fastrand::Rng;
use plymill_chess::{
    ForcedPlay, MAX_DISTANCE, Stipulation, Turn, after, moves_in_text_order, pass, uci_text,
};
use shakmaty::{
    Bitboard, Chess, Color, EnPassantMode, File, Move, Position, Rank, Role, Setup, Square, attacks,
};

use crate::board::{Board, MoveSets};
use crate::testing::{fen, parse, random_position, relaxed, samples};
use crate::{Budget, Control, Searcher, Table};

fn naive_wins(position: &Chess, play: ForcedPlay, turn: Turn) -> bool {
    play.outcome(position, turn).unwrap_or_else(|| {
        let moves = position.legal_moves();
        let mut verdicts = moves.iter().map(|&m| naive_wins(&after(position, m), play, turn.next()));
        match turn {
            Turn::Attack(_) => verdicts.any(|wins| wins),
            Turn::Defence(_) => verdicts.all(|wins| wins),
        }
    })
}

fn naive_keys(position: &Chess, play: ForcedPlay) -> Vec<Move> {
    let mut keys = moves_in_text_order(position);
    let is_open = play.outcome(position, play.first_turn()).is_none();
    keys.retain(|&m| is_open && naive_wins(&after(position, m), play, play.first_turn().next()));
    keys
}

fn play(stipulation: &str) -> ForcedPlay {
    match stipulation.parse().unwrap() {
        Stipulation::Forced(play) => play,
        Stipulation::Unopposed(_) => panic!("{stipulation} is not forced play"),
    }
}

fn searcher(bytes: usize) -> Searcher {
    Searcher::new(Arc::new(Table::without_hunts(bytes)))
}

fn wins(searcher: &mut Searcher, position: &Chess, play: ForcedPlay, turn: Turn) -> bool {
    searcher.attacker_wins(position, play, turn, &mut Budget::new(&Control::default(), None, None)).unwrap()
}

/// A position that differs by a few men, or by a reflection or a shift of the board.
fn neighbour(position: &Chess, rng: &mut Rng) -> Chess {
    loop {
        let mut setup = position.to_setup(EnPassantMode::Legal);
        for _ in 0..rng.u8(1..4) {
            change(&mut setup, rng);
        }
        setup.castling_rights = Bitboard::CORNERS;
        let passed = setup.turn.relative_rank(Rank::Sixth);
        setup.ep_square =
            setup.ep_square.or(rng.choice(File::ALL).map(|file| Square::from_coords(file, passed)));
        if Color::ALL.iter().all(|&color| setup.board.by_color(color).count() <= 16)
            && let Some(position) = relaxed(setup)
        {
            return position;
        }
    }
}

fn change(setup: &mut Setup, rng: &mut Rng) {
    use Role::{Bishop, Knight, Pawn, Queen, Rook};
    let men = setup.board.occupied();
    let man = rng.choice(men).unwrap();
    let empty = rng.choice(!men).unwrap();
    match rng.u8(..16) {
        0 => setup.mirror(),
        1 => setup.board.flip_horizontal(),
        2 => setup.board.flip_diagonal(),
        3 => {
            let step = rng.choice([-8, -1, 1, 8]).unwrap();
            let shifted =
                setup.board.iter().filter_map(|(square, piece)| Some((square.offset(step)?, piece)));
            setup.board = shifted.collect();
        }
        4..8 => {
            let piece = setup.board.remove_piece_at(man).unwrap();
            setup.board.set_piece_at(empty, piece);
        }
        _ if rng.usize(4..28) < men.count() => setup.board.discard_piece_at(man),
        _ => {
            let role = rng.choice([Pawn, Pawn, Pawn, Pawn, Knight, Bishop, Rook, Queen]).unwrap();
            setup.board.set_piece_at(empty, role.of(Color::from_white(rng.bool())));
        }
    }
}

/// What is unusual about the keys and the answers to them, a bit for each thing.
fn oddities(position: &Chess, keys: &[Move]) -> u16 {
    let of_move = |m: Move| {
        let oddities = [m.is_castle(), m.is_en_passant(), m.is_promotion(), m.role() == Role::King];
        oddities.iter().fold(0, |bits, &odd| bits << 1 | u16::from(odd))
    };
    keys.iter().fold(0, |bits, &key| {
        let next = after(position, key);
        let answers = next.legal_moves().into_iter().fold(0, |bits, m| bits | of_move(m));
        bits | of_move(key) | answers << 4 | u16::from(!next.is_check()) << 8
    })
}

/// Walks from a position that is won in so many moves or one fewer, and returns those on the way that take them all.
/// A walk in one move keeps what is odd about the keys, so that the rare moves stay under test.
fn wander(start: &Chess, play: ForcedPlay, steps: usize, rng: &mut Rng) -> Vec<Chess> {
    let mut searcher = searcher(1 << 14);
    let keys = if play.moves == 1 { naive_keys(start, play) } else { Vec::new() };
    let odd = oddities(start, &keys);
    let mut way = Vec::new();
    for _ in 0..steps {
        let position = neighbour(way.last().unwrap_or(start), rng);
        let expected = naive_wins(&position, play, play.first_turn());
        let verdict = wins(&mut searcher, &position, play, play.first_turn());
        assert_eq!(verdict, expected, "{play:?} in {}", fen(&position));
        // A shorter win, or one more key, would hide the loss of a key.
        let is_kept = || {
            let new = naive_keys(&position, play);
            new.len() <= keys.len() && oddities(&position, &new) & odd == odd
        };
        if expected
            && !naive_wins(&position, play, Turn::Attack(play.moves - 1))
            && (play.moves > 1 || is_kept())
        {
            way.push(position);
        }
    }
    way
}

/// Walks from each start at every length in turn, for the given numbers of steps. It returns the wins of the last length.
fn climb(genre: &str, starts: &[&str], steps: &[usize]) -> Vec<Chess> {
    let mut rng = Rng::with_seed(1);
    let play = |moves| play(&format!("{genre}{moves}"));
    let mut summits = Vec::new();
    for start in starts.iter().cycle().take(samples(starts.len())) {
        let mut place = parse(start);
        assert!(!naive_keys(&place, play(1)).is_empty(), "{start}");
        let mut way = Vec::new();
        for (moves, &steps) in (1..).zip(steps) {
            way = wander(&place, play(moves), steps, &mut rng);
            place = way.last().cloned().unwrap_or(place);
        }
        summits.extend(way);
    }
    assert!(summits.len() >= samples(10), "only {} wins of {genre}{}", summits.len(), steps.len());
    summits
}

/// The position before a quiet move of each side, if the random ones can be taken back.
fn retract(position: &Chess, rng: &mut Rng) -> Option<Chess> {
    let mut setup = position.to_setup(EnPassantMode::Legal);
    for color in [!setup.turn, setup.turn] {
        let square = rng.choice(setup.board.by_color(color))?;
        let piece = setup.board.remove_piece_at(square)?;
        let origins = match piece.role {
            Role::Pawn => Bitboard::from(square).shift(color.fold_wb(-8, 8)),
            _ => attacks::attacks(square, piece, setup.board.occupied()),
        };
        setup.board.set_piece_at(rng.choice(origins & !setup.board.occupied())?, piece);
    }
    relaxed(setup)
}

const SELFMATES: [&str; 10] = [
    "8/8/n7/3N4/8/1PP5/qrQ4B/k1K5 w - -",
    "7B/8/8/8/1Nq5/4P3/8/2k1K2R b K -",
    "5KNk/2PP1prP/5qQR/2R1P3/8/2B5/8/8 b - -",
    "5K1k/6pp/3P3P/4r3/4n3/2b5/8/n4n2 b - -",
    "r1Nnkq1r/3NP1b1/4Qn2/4P3/1B1K1p2/7N/4b1P1/4b3 w kq -",
    "8/8/7b/2p1p3/2pkpn2/2p5/p1P2P2/R3K3 w Q -",
    "8/8/3ppp2/1P2kp2/2K1pr2/1PP5/3P4/1b6 w - -",
    "3R4/8/8/5Pp1/8/1p6/p1p5/Kbk5 w - g6",
    "8/3P4/8/8/8/1p6/p1p5/Kbk5 w - -",
    "7k/5Q2/8/8/8/pp6/pKp5/1bN5 w - -",
];

const SELF_STALEMATES: [&str; 3] = [
    "1BkB4/Q7/K2R4/8/8/2q5/8/8 b - -",
    "4k3/1p6/8/8/8/bpb5/1p6/Kb6 w - -",
    "6Bk/K1P2PpP/5BBP/5P2/8/8/8/8 b - -",
];

#[test]
fn selfmates_match_the_plain_rules() {
    climb("s#", &SELFMATES, &[2500]);
    climb("s#", &SELFMATES, &[20, 150]);
}

#[test]
fn selfmates_in_three_match_the_plain_rules() {
    climb("s#", &SELFMATES[7..], &[0, 100, 30]);
}

/// The last move is decided by the fast way here, which the test above holds to the plain one.
#[test]
fn the_sieve_drops_only_moves_that_its_reply_refutes() {
    let mut rng = Rng::with_seed(3);
    let (mut dropped, mut needed) = (0, 0);
    for selfmate in climb("s#", &SELFMATES, &[250]) {
        for position in
            (0..6).filter_map(|_| retract(&selfmate, &mut rng)).filter(|position| !position.is_check())
        {
            let board = Board::new(&position);
            let passed = board.pass();
            let (mut checks, mut quiet) = (MoveSets::new(), MoveSets::new());
            board.collect_checks_and_others(|_| Bitboard::FULL, &mut checks, &mut quiet);
            for reply in passed.legal_moves().moves() {
                let mut kept = quiet.clone();
                board.sieve_selfmates(&passed, reply, &mut kept);
                for first in quiet.moves() {
                    let next = board.play(first);
                    let is_legal = next.legal_moves().moves().any(|m| m == reply);
                    let fails = |end: Board| end.is_checkmate() || end.selfmate_in_one().is_some();
                    let is_needed = is_legal && fails(next.play(reply));
                    let is_dropped = kept.moves().all(|m| m != first);
                    assert!(
                        !is_dropped || is_legal && !is_needed,
                        "{first:?} {reply:?} in {}",
                        fen(&position)
                    );
                    dropped += usize::from(is_dropped);
                    needed += usize::from(is_needed);
                }
            }
        }
    }
    assert!(dropped > 20_000 && needed > 2000, "{dropped} dropped, {needed} needed");
}

#[test]
fn reflexmates_match_the_plain_rules() {
    climb("r#", &SELFMATES[5..], &[300, 60]);
}

#[test]
fn no_move_that_allows_mate_is_overlooked() {
    let mut rng = Rng::with_seed(4);
    let mut sole = 0;
    for _ in 0..samples(30_000) {
        let position = random_position(&mut rng);
        let position = pass(&position).unwrap_or(position);
        let board = Board::new(&position);
        let allowing = board.legal_moves().moves().filter(|&m| board.play(m).mate_in_one().is_some()).count();
        assert_eq!(board.move_allowing_mate().is_some(), allowing > 0, "{}", fen(&position));
        sole += usize::from(allowing == 1);
    }
    assert!(sole > 1000, "{sole}");
}

#[test]
fn stalemates_of_every_genre_match_the_plain_rules() {
    climb("=", &["7k/8/5K2/8/8/8/Q7/8 w - -"], &[100, 200, 40]);
    climb("s=", &SELF_STALEMATES, &[500, 250]);
    climb("r=", &SELF_STALEMATES[..2], &[300, 150]);
}

#[test]
fn pawns_that_are_said_to_be_too_far_give_no_check() {
    fn can_be_checked(position: &Chess, moves: u8) -> bool {
        let mut ends = position.legal_moves().into_iter().flat_map(|m| {
            let next = after(position, m);
            next.legal_moves().into_iter().map(move |reply| after(&next, reply))
        });
        moves > 0 && ends.any(|end| end.is_check() || can_be_checked(&end, moves - 1))
    }
    let mut rng = Rng::with_seed(5);
    let mut with_pawns = 0;
    for _ in 0..samples(1500) {
        let mut setup = random_position(&mut rng).to_setup(EnPassantMode::Legal);
        let board = &mut setup.board;
        for square in board.occupied() & !board.kings() & !board.pawns() & !setup.castling_rights {
            board.discard_piece_at(square);
        }
        let Some(position) = relaxed(setup) else { continue };
        for moves in (1..=2).filter(|&moves| Board::new(&position).cannot_be_checked(moves)) {
            assert!(!can_be_checked(&position, moves), "{moves} in {}", fen(&position));
            with_pawns += usize::from(position.them().more_than_one());
        }
    }
    assert!(with_pawns > 100, "{with_pawns}");
}

#[test]
fn one_table_serves_every_genre_and_either_side() {
    let mut rng = Rng::with_seed(2);
    let mut searcher = searcher(1 << 16);
    for _ in 0..samples(40) {
        let position = random_position(&mut rng);
        for play in ["#2", "=2", "s#2", "s=2", "r#2", "r=2"].map(play) {
            for turn in
                [Turn::Attack(0), Turn::Defence(0), Turn::Attack(1), Turn::Defence(1), Turn::Attack(2)]
            {
                let verdict = wins(&mut searcher, &position, play, turn);
                assert_eq!(
                    verdict,
                    naive_wins(&position, play, turn),
                    "{play:?} {turn:?} {}",
                    fen(&position)
                );
                let mut moves = searcher.moves_by_promise(&position, play, turn);
                moves.sort_by_key(|&m| uci_text(m));
                assert_eq!(moves, moves_in_text_order(&position));
            }
        }
    }
}

#[test]
fn a_search_that_is_stopped_again_and_again_ends_with_the_same_verdict() {
    let control = Control::default();
    let mut stops = 0;
    let mut rng = Rng::with_seed(6);
    for _ in 0..samples(25) {
        let position = random_position(&mut rng);
        for play in ["s#4", "r#4", "=4"].map(play) {
            let turn = play.first_turn();
            let mut sliced = searcher(1 << 20);
            let slice =
                |_| sliced.attacker_wins(&position, play, turn, &mut Budget::new(&control, Some(3000), None));
            let verdict = (0..10_000)
                .map(slice)
                .inspect(|verdict| stops += usize::from(verdict.is_err()))
                .find_map(Result::ok);
            assert_eq!(
                verdict,
                Some(wins(&mut searcher(1 << 10), &position, play, turn)),
                "{play:?} {}",
                fen(&position)
            );
        }
    }
    assert!(stops > 20, "{stops}");
}

#[test]
fn the_longest_distance_fits_the_stack() {
    // Neither side can do more than step to and fro.
    let position = parse("4b2k/3p1p1p/3P1P1P/8/8/3p1p1p/3P1P1P/4B2K w - -");
    let search = move || wins(&mut searcher(1 << 20), &position, play("s#1"), Turn::Attack(MAX_DISTANCE));
    assert!(!std::thread::Builder::new().stack_size(1 << 20).spawn(search).unwrap().join().unwrap());
}
