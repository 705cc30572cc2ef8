//! Holds the tables to plain shakmaty, to the search without them, and to the published records.

use std::process::Command;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use plymill_tree::{Extent, Kind, Size};
use shakmaty::{Chess, Piece, Position, Rank, Role, Setup, attacks};

use super::ending::Ending;
use super::*;
use crate::testing::{Seen, after, fen, parse, relaxed, samples};
use crate::{Bookmark, Control, Goal, Limits, Problem, Searcher, Subtree, SubtreeQuestion, Table};

/// Such as `KRKP`, with the attacker's men first.
fn material(name: &str) -> Material {
    let (attacker, defender) = name[1..].split_once('K').unwrap();
    let letters = attacker.chars().chain(defender.chars().map(|letter| letter.to_ascii_lowercase()));
    Material::new(letters.map(|letter| Piece::from_char(letter).unwrap()))
}

fn build(endings: &Endings, material: &Material) {
    for part in material.with_lesser() {
        endings.build(&part, &mut Budget::new(&Control::default(), None, None)).unwrap();
    }
}

fn table_with(name: &str) -> Arc<Table> {
    static TABLE: LazyLock<Arc<Table>> = LazyLock::new(|| Arc::new(Table::new(1 << 30, 2)));
    build(&TABLE.endings, &material(name));
    TABLE.clone()
}

/// Either colour attacks. Pawns often stand where they promote or take en passant, and rooks where they castle.
fn random_ending(material: &Material, rng: &mut Rng) -> (Chess, Mover) {
    loop {
        let (mut setup, attacker) = (Setup::empty(), Color::from_white(rng.bool()));
        let mut pawn = None;
        for piece in material.pieces().iter().copied().chain(Color::ALL.map(Color::king)) {
            let color = if piece.color.is_white() { attacker } else { !attacker };
            let likely = match (piece.role, pawn) {
                (Role::Pawn, None) => color.relative_rank(Rank::Second).into(),
                (Role::Pawn, Some(other)) => attacks::pawn_attacks(!color, other).shift(color.fold_wb(-8, 8)),
                (Role::Rook, _) => Bitboard::CORNERS & color.backrank(),
                _ => Square::from_coords(shakmaty::File::E, color.backrank()).into(),
            };
            let squares = if rng.u8(..3) == 0 { likely } else { Bitboard::FULL };
            let Some(square) = rng.choice(squares) else { continue };
            pawn = pawn.or((piece.role == Role::Pawn).then_some(square));
            setup.board.set_piece_at(square, piece.role.of(color));
        }
        setup.turn = Color::from_white(rng.bool());
        setup.castling_rights = setup.board.rooks() & Bitboard::CORNERS;
        let is_whole = setup.board.occupied().count() == material.pieces().len() + 2;
        if let Some(position) = relaxed(setup).filter(|_| is_whole) {
            let mover = if position.turn() == attacker { Mover::Attacks } else { Mover::GetsMated };
            return (position, mover);
        }
    }
}

/// What follows from the positions after each move.
fn distance_by_moves(endings: &Endings, position: &Chess, mover: Mover) -> Option<u8> {
    let moves = position.legal_moves();
    let mut distances = moves.iter().map(|&m| distance(endings, &after(position, m), mover.other()));
    match mover {
        Mover::Attacks => distances.flatten().min().map(|moves| moves + 1),
        Mover::GetsMated if position.is_stalemate() => None,
        Mover::GetsMated => distances.try_fold(0, |longest, moves| Some(moves?.max(longest))),
    }
}

fn distance(endings: &Endings, position: &Chess, mover: Mover) -> Option<u8> {
    let board = Board::new(position);
    if board.has_en_passant() {
        return distance_by_moves(endings, position, mover);
    }
    Some(endings.probe(&board, mover).unwrap().proved).filter(|&moves| moves != u8::MAX)
}

#[test]
fn every_distance_follows_from_those_after_each_legal_move() {
    let mut rng = Rng::with_seed(1);
    let mut seen = Seen::default();
    for name in ["KPKP", "KPPK", "KRBK"] {
        let table = table_with(name);
        for material in material(name).with_lesser() {
            let count = if material == self::material("KPKP") { 40_000 } else { 2000 };
            for _ in 0..samples(count) {
                let (position, mover) = random_ending(&material, &mut rng);
                if position.castles().any() {
                    assert_eq!(table.endings.probe(&Board::new(&position), mover), None);
                    continue;
                }
                let stored = distance(&table.endings, &position, mover);
                assert_eq!(stored, distance_by_moves(&table.endings, &position, mover), "{}", fen(&position));
                seen.note("checkmate", stored == Some(0));
                seen.note("stalemate", position.is_stalemate());
                let opens = |&m: &shakmaty::Move| after(&position, m).legal_ep_square().is_some();
                let is_open = position.legal_moves().iter().any(opens);
                seen.note("a double step that is taken", is_open && mover == Mover::Attacks);
                seen.note("en passant that wins", is_open && mover == Mover::GetsMated && stored.is_some());
            }
        }
    }
    seen.assert_all();
}

fn longest_mate(ending: &Ending) -> u8 {
    let placements = (0..ending.layout.count()).filter_map(|index| ending.layout.placement(index));
    placements.fold(0, |longest, placement| {
        let within = |moves| ending.mated_within(Mover::Attacks, &placement, moves);
        (longest..).find(|&moves| within(moves) == within(62)).unwrap()
    })
}

#[test]
fn the_longest_mates_are_the_published_ones() {
    let names = ["KQK", "KRK", "KPK", "KBBK", "KBNK", "KQKR", "KRKN", "KRKB", "KPKR", "KPKP"];
    let longest =
        names.map(|name| table_with(name).endings.shelf.read(&material(name), longest_mate).unwrap());
    assert_eq!(longest, [10, 16, 28, 19, 33, 35, 40, 29, 43, 33]);
}

#[test]
fn solutions_and_trees_are_those_of_the_search_without_tables() {
    let mut rng = Rng::with_seed(2);
    let mut seen = Seen::default();
    let mut plain = Searcher::new(Arc::new(Table::without_hunts(16 << 20)));
    for name in ["KQK", "KRRK", "KQKR", "KRKR", "KPKP", "KQPK"] {
        let mut fast = Searcher::new(table_with(name));
        for _ in 0..samples(40) {
            let (position, mover) = random_ending(&material(name), &mut rng);
            // A fifth man, to be taken on the way.
            let mut setup = position.to_setup(shakmaty::EnPassantMode::Legal);
            setup.board.set_piece_at(rng.choice(!setup.board.occupied()).unwrap(), (!setup.turn).knight());
            let position = relaxed(setup).filter(|_| rng.u8(..4) == 0).unwrap_or(position);
            let goal = if rng.bool() { Goal::Keys } else { Goal::Shortest };
            let left = rng.u8(3..=5);
            let problem = Problem::new(position.clone(), mover, Some(left), goal);
            let (solution, _) = fast.solve(&problem);
            assert_eq!(solution, plain.solve(&problem).0, "{}", fen(&position));
            seen.note("a mate with castling rights", solution.mate_in.is_some() && position.castles().any());
            seen.note(
                "a mate with five men",
                solution.mate_in.is_some() && !is_ending(position.board().occupied()),
            );
            let kind = if mover == Mover::Attacks { Kind::Or } else { Kind::And };
            let extent = if rng.bool() { Extent::Proof } else { Extent::Fastest };
            let subtree = Subtree { position, kind, left, quiet_moves: None, extent, settle_ties: true };
            let question = SubtreeQuestion {
                subtree,
                room: Size::LIMIT,
                bookmark: Bookmark::default(),
                slice: Limits::default(),
            };
            let [with, without] = [&mut fast, &mut plain]
                .map(|searcher| searcher.subtree(&question, &Control::default()).unwrap());
            assert_eq!((with.outcome, with.reached), (without.outcome, without.reached));
        }
    }
    seen.assert_all();
}

#[test]
fn a_table_is_built_for_a_long_mate_and_not_for_a_short_one() {
    let table = Arc::new(Table::new(64 << 20, 1));
    let mate_in = |fen| {
        let problem = Problem::new(parse(fen), Mover::Attacks, None, Goal::Shortest);
        Searcher::new(table.clone()).solve(&problem).0.mate_in
    };
    assert_eq!((mate_in("k7/8/8/1K6/8/8/8/6RR w - -"), table.endings.bytes()), (Some(2), 0));
    assert_eq!(mate_in("8/8/8/8/8/2k5/1R6/K7 w - -"), Some(16));
    assert_eq!(table.endings.bytes(), Ending::bytes_for(&material("KRK")));
    assert_eq!(mate_in("8/8/8/8/4k3/8/8/KNN5 w - -"), None);
}

#[test]
fn threads_that_want_more_than_fits_each_get_their_table_in_the_smallest_slices() {
    let room = 6 << 20;
    let endings = Endings::new(room, 2);
    assert!(!endings.shelf.can_hold(&material("KRKP")));
    std::thread::scope(|scope| {
        for (name, longest) in [("KBBK", 19), ("KRRK", 7), ("KPK", 28), ("KBBK", 19)] {
            let endings = &endings;
            scope.spawn(move || {
                let slice = || {
                    endings.build(&material(name), &mut Budget::new(&Control::default(), Some(1), None)).ok();
                    assert!(endings.bytes() <= room);
                    endings.shelf.read(&material(name), longest_mate)
                };
                assert_eq!(std::iter::repeat_with(slice).flatten().next(), Some(longest));
            });
        }
    });
}

/// The attacker's moves in a result such as `wdl=WIN dtz=47 dtm=47`, which counts plies.
fn read_chesstb(result: &str, mover: Mover) -> Option<u8> {
    let field = |name| result.split_whitespace().find_map(|field| field.strip_prefix(name));
    let wins = if mover == Mover::Attacks { ["WIN", "CURSED_WIN"] } else { ["LOSE", "BLESSED_LOSS"] };
    let is_won = wins.contains(&field("wdl=").unwrap_or_else(|| panic!("chesstb says: {result}")));
    is_won.then(|| field("dtm=").expect("it was built with --builddtm").parse::<u8>().unwrap().div_ceil(2))
}

#[test]
#[ignore = "PLYMILL_CHESSTB names chesstb's probe_fen, and PLYMILL_CHESSTB_TABLES the folder in which its tables were built"]
fn every_table_agrees_with_chesstb() {
    let [program, folder] =
        ["PLYMILL_CHESSTB", "PLYMILL_CHESSTB_TABLES"].map(|name| std::env::var(name).unwrap());
    let mut rng = Rng::with_seed(3);
    let mut materials = material("KPKP").with_lesser();
    materials.extend(material("KPPK").with_lesser().into_iter().filter(|more| more.pieces().len() == 2));
    let endings = Endings::new(usize::MAX, 1);
    let (mut compared, mut mates) = (0, 0);
    for material in &materials {
        build(&endings, material);
        for _ in 0..samples(50) {
            let drawn = std::iter::repeat_with(|| random_ending(material, &mut rng));
            let batch: Vec<_> = drawn.filter(|(position, _)| !position.castles().any()).take(1000).collect();
            let fens = batch.iter().map(|(position, _)| fen(position).to_string());
            let output = Command::new(&program).current_dir(&folder).args(fens).output().unwrap().stdout;
            let output = String::from_utf8(output).unwrap();
            let results: Vec<_> = output.lines().filter_map(|line| line.strip_prefix("  result: ")).collect();
            assert_eq!(results.len(), batch.len(), "{material:?}");
            for ((position, mover), result) in batch.iter().zip(results) {
                let ours = distance(&endings, position, *mover);
                assert_eq!(ours, read_chesstb(result, *mover), "{}", fen(position));
                compared += 1;
                mates += usize::from(ours.is_some());
            }
        }
    }
    println!("{} tables agree on {compared} positions, of which {mates} are mates", materials.len());
}
