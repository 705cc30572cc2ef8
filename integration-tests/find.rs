//! `find`, held to a plain unfolding of CheckmateFinder's rules.

use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::harness::{Finished, Server, run, run_on};
use crate::samples::ENDLESS;

const PAWN_ENDING: &str = "8/5P1k/5K2/8/8/8/8/8 w - -";
const ROOK_ENDING: &str = "7k/8/5K2/8/8/8/8/R7 w - -";

fn find(fen: &str, depth: u32, check_depth: u32, flags: &[&str], input: &str) -> Finished {
    let depth = depth.to_string();
    let check_depth = check_depth.to_string();
    run_on(
        input,
        &[&["find", "--fen", fen, "--depth", &depth, "--check-depth", &check_depth], flags].concat(),
    )
}

#[derive(Clone, Copy)]
struct Rules {
    depth: u32,
    check_depth: u32,
    wins_only: bool,
    fastest_from: u32,
}

/// The node, and the attacker's moves to mate.
fn plain_node(position: &Chess, ply: u32, only: Option<Move>, rules: Rules) -> (Value, Option<u32>) {
    if ply == rules.depth {
        return (json!({"escaped": true}), None);
    }
    let attacks = ply.is_multiple_of(2);
    let mut next: Vec<_> = (plymill_chess::moves_in_text_order(position).into_iter())
        .map(|played| (played, position.clone().play(played).unwrap()))
        .filter(|(played, next)| {
            only.map_or(!attacks || ply < rules.check_depth || next.is_check(), |only| only == *played)
        })
        .map(|(played, next)| {
            (
                SanPlus::from_move(position.clone(), played).to_string(),
                plain_node(&next, ply + 1, None, rules),
            )
        })
        .collect();
    let distances = next.iter().map(|(_, (_, distance))| *distance);
    let distance = match attacks {
        true => distances.flatten().min().map(|moves| moves + 1),
        false if next.is_empty() => position.is_check().then_some(0),
        false => distances.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max()),
    };
    next.retain(|(_, (_, distance))| !rules.wins_only || distance.is_some());
    if attacks && ply >= rules.fastest_from {
        next = Vec::from_iter(next.into_iter().min_by_key(|(_, (_, distance))| *distance));
    }
    let node = json!({
        "escaped": false,
        "moveStrings": next.iter().filter(|_| ply + 1 < rules.depth).map(|(san, _)| san).collect::<Vec<_>>(),
        "isForcedCheckmateTree": next.iter().map(|(_, (_, distance))| distance.is_some()).collect::<Vec<_>>(),
        "nextNodes": next.iter().map(|(_, (node, _))| node).collect::<Vec<_>>(),
    });
    (node, distance)
}

#[test]
fn trees_follow_the_rules_for_any_flags() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut mates = 0;
    for _ in 0..120 {
        let fen = [PAWN_ENDING, ROOK_ENDING, "8/8/8/8/8/1k6/7q/K7 b - -", "k7/2Q5/8/8/8/8/8/K7 b - -"]
            [rng.usize(..4)];
        let position: Chess = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        let wins_only = rng.bool();
        let fastest_from = if wins_only && rng.bool() { rng.u32(..5) } else { u32::MAX };
        let rules = Rules { depth: rng.u32(..7), check_depth: rng.u32(..4), wins_only, fastest_from };
        let moves = plymill_chess::moves_in_text_order(&position);
        let chosen = (!moves.is_empty() && rng.u8(..3) == 0).then(|| rng.usize(..moves.len()));

        let ply = fastest_from.to_string();
        let mut flags = vec!["--generate-move-tree", "--split", if rng.bool() { "always" } else { "never" }];
        flags.extend(wins_only.then_some("--skip-wrong-moves"));
        flags.extend(
            (fastest_from != u32::MAX).then_some(["--skip-suboptimal-moves", &ply]).into_iter().flatten(),
        );
        flags.extend(chosen.map(|_| "--generate-single-move"));
        let input = chosen.map_or_else(String::new, |index| format!("nonsense\n0\n{}\n", index + 1));
        let tree = find(fen, rules.depth, rules.check_depth, &flags, &input).exits(0).json();

        let (root, distance) = plain_node(&position, 0, chosen.map(|index| moves[index]), rules);
        let expected = Some(&root).filter(|_| !wins_only || distance.is_some());
        assert!(
            tree.get("root") == expected,
            "{fen} {} {} {flags:?} {chosen:?}",
            rules.depth,
            rules.check_depth
        );
        assert_eq!(tree["isWhitesTurn"], position.turn().is_white());
        mates += usize::from(distance.is_some());
    }
    assert!(mates > 15, "{mates}");
}

#[test]
fn text_lists_the_moves_tried_and_the_mates() {
    let text = find(PAWN_ENDING, 4, 1, &[], "").exits(0).stdout;
    assert!(text.starts_with("Analyzing move: (f6-e5)\n"), "{text}");
    assert!(
        text.ends_with("Analyzing move: (f7-f8)&&promote2\nFound mate in 2: (f7-f8)&&promote2\n"),
        "{text}"
    );
    assert_eq!(
        find(PAWN_ENDING, 4, 0, &[], "").exits(0).stdout,
        "Analyzing move: (f7-f8)&&promote4\nNo forced checkmates found\n"
    );
    let turned = find("1N1K3R/8/3pkp2/3p1p2/8/8/8/8 w Q -", 2, 0, &["--mirrored"], "").exits(0).stdout;
    assert!(turned.ends_with("Found mate in 1: (e1-c1)&&(a1-d1)\n"), "{turned}");
}

#[test]
fn a_search_that_is_cut_short_gives_no_verdict() {
    let cut = find(ENDLESS.split_once(" dm").unwrap().0, 40, 40, &["--time", "0.1"], "").exits(1);
    assert!(cut.stdout.lines().all(|line| line.starts_with("Analyzing")), "{}", cut.stdout);
}

#[test]
fn it_runs_on_a_server_and_its_tree_can_be_shown() {
    let server = Server::start();
    let _worker = server.worker();
    let flags = ["--generate-move-tree", "--skip-wrong-moves", "--server", &server.url];
    let tree = find(PAWN_ENDING, 4, 4, &flags, "").exits(0).stdout;
    assert_eq!(server.last_job()["settings"]["extent"], "wins");
    assert!(run_on(&tree, &["show"]).exits(0).stdout.ends_with("1.f8=R!\n    1...Kh6 2.Rh8#\n"));
    run_on(&tree, &["verify", "-"]).exits(1);
}

#[test]
fn wrong_flags_are_refused() {
    run(&["find", "--fen", ROOK_ENDING, "--depth", "4"]).exits(2).says("--check-depth");
    find(ROOK_ENDING, 4, 4, &["--skip-wrong-moves"], "").exits(2).says("--generate-move-tree");
    find(ROOK_ENDING, 501, 0, &[], "").exits(2).says("500");
    find("8/8 w - -", 4, 0, &[], "").exits(2).says("--fen");
    find(ROOK_ENDING, 4, 4, &["--generate-move-tree", "--generate-single-move"], "").exits(2).says("1: Ra2");
}
