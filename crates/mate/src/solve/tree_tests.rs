//! Holds trees of every extent, with free and held attackers, to a naive unfolding and to the referee.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use fastrand::Rng;
use plymill_chess::{Mover, PositionKey, after, moves_in_text_order};
use plymill_tree::{Extent, Kind, Size, Tree};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

use super::tests::run_in_order;
use super::*;
use crate::testing::{parse, random_position, samples};
use crate::{Control, Notes, Searcher, Table};

/// A tree with every path written out.
#[derive(Debug, PartialEq)]
struct Unfolded {
    mate_in: Option<u8>,
    moves: Vec<(UciMove, Unfolded)>,
}

fn naive_full(position: &Chess, kind: Kind, left: u8, quiet: u8) -> Unfolded {
    if kind == Kind::And && (left == 0 || position.is_checkmate() || position.is_stalemate()) {
        return Unfolded { mate_in: position.is_checkmate().then_some(0), moves: Vec::new() };
    }
    let spent = u8::from(kind == Kind::Or);
    let moves: Vec<_> = (moves_in_text_order(position).into_iter())
        .map(|played| (played.to_uci(CastlingMode::Standard), after(position, played)))
        .filter(|(_, next)| kind == Kind::And || quiet > 0 || next.is_check())
        .map(|(uci, next)| (uci, naive_full(&next, kind.other(), left - spent, quiet.saturating_sub(spent))))
        .collect();
    let won: Vec<u8> = moves.iter().filter_map(|(_, next)| next.mate_in).collect();
    let mate_in = match kind {
        Kind::Or => won.iter().min().map(|moves| moves + 1),
        Kind::And => won.iter().max().copied().filter(|_| won.len() == moves.len()),
    };
    Unfolded { mate_in, moves }
}

fn pruned(full: &Unfolded, kind: Kind, extent: Extent, is_root: bool) -> Unfolded {
    let mut moves: Vec<_> =
        full.moves.iter().filter(|(_, next)| extent == Extent::Full || next.mate_in.is_some()).collect();
    if (kind, extent, is_root) == (Kind::Or, Extent::Proof, false) {
        moves = Vec::from_iter(moves.into_iter().min_by_key(|(_, next)| next.mate_in));
    } else if (kind, extent, is_root) == (Kind::Or, Extent::Fastest, false) {
        moves.retain(|(_, next)| next.mate_in.map(|moves| moves + 1) == full.mate_in);
    }
    let moves =
        moves.into_iter().map(|(uci, next)| (*uci, pruned(next, kind.other(), extent, false))).collect();
    Unfolded { mate_in: full.mate_in, moves }
}

fn unfolded(tree: &Tree, index: u32) -> Unfolded {
    let node = &tree.nodes[index as usize];
    Unfolded {
        mate_in: node.mate_in,
        moves: node.moves.iter().map(|edge| (edge.uci, unfolded(tree, edge.to))).collect(),
    }
}

/// Solves the problem, and has its subtrees built in short slices, in a random order, by any of the searchers.
fn build(searchers: &mut [Searcher], problem: &Problem, extent: Extent, rng: &mut Rng) -> Tree {
    let plan = run_in_order(Plan::new(problem.clone(), Limits::default(), Split::Never), &mut searchers[0]);
    gather(TreePlan::new(problem.clone(), plan.known().clone(), extent), searchers, rng)
}

fn gather(mut plan: TreePlan, searchers: &mut [Searcher], rng: &mut Rng) -> Tree {
    let mut subtrees = BTreeMap::new();
    while let Some(index) = rng.choice(plan.wanted().collect::<Vec<_>>()) {
        let question = plan.question(index, Limits { time: None, nodes: Some(1 << rng.u32(2..16)) });
        let searcher = &mut searchers[rng.usize(..searchers.len())];
        let SubtreeAnswer { outcome, reached, .. } =
            searcher.subtree(&question, &Control::default()).unwrap();
        plan.advance(index, &reached);
        match outcome {
            SubtreeOutcome::Paused => {}
            SubtreeOutcome::Built(subtree) => {
                let built = Built::new(&subtree, plymill_referee::verify(&subtree).unwrap());
                plan.check(index, &built).unwrap();
                plan.settle(index, built.size());
                subtrees.extend(built.size().map(|_| (index, subtree)));
            }
            SubtreeOutcome::TooLarge => panic!("no tree here is large"),
        }
    }
    plan.merge(subtrees.into_iter().map(Ok::<_, ()>)).unwrap()
}

fn searcher() -> Searcher {
    Searcher::new(Arc::new(Table::new(1 << 20, 1)))
}

#[test]
fn trees_match_the_naive_unfolding() {
    let mut rng = Rng::with_seed(1);
    let mut searchers = [searcher(), searcher()];
    let mut mates = 0;
    let mut mated = 0;
    let mut hindered = 0;
    for _ in 0..samples(1000) {
        let position = random_position(&mut rng);
        let (mover, kind) =
            if rng.u8(..4) == 0 { (Mover::GetsMated, Kind::And) } else { (Mover::Attacks, Kind::Or) };
        let quiet = [None, Some(0), Some(1)][rng.usize(..3)];
        let within = if kind == Kind::And { 1 } else { 2 } + u8::from(quiet.is_some());
        if position.legal_moves().is_empty() || (quiet == Some(1) && position.board().occupied().count() > 12)
        {
            continue;
        }
        let free = Problem::new(position.clone(), mover, Some(within), Goal::Keys);
        let problem = free.clone().with_quiet_moves(quiet);
        let full = naive_full(&position, kind, within, quiet.unwrap_or(u8::MAX));
        // The free search goes first, so that its table entries could mislead the held one.
        let free_distance = searchers[0].solve(&free).0.mate_in;
        assert_eq!(searchers[0].solve(&problem).0.mate_in, full.mate_in, "{problem:?}");
        hindered += usize::from(free_distance != full.mate_in);

        let extents = [Extent::Full, Extent::Wins, Extent::Fastest, Extent::Proof];
        for &extent in &extents[..if full.mate_in.is_some() { 4 } else { 1 }] {
            let tree = build(&mut searchers, &problem, extent, &mut rng);
            plymill_referee::verify(&tree).unwrap();
            assert!(unfolded(&tree, 0) == pruned(&full, kind, extent, true), "{extent:?} {problem:?}");
        }
        mates += usize::from(full.mate_in > Some(1));
        mated += usize::from(full.mate_in.is_some() && kind == Kind::And);
    }
    assert!(mates >= 10 && mated >= 5 && hindered >= 5, "too few of a kind: {mates} {mated} {hindered}");
}

#[test]
fn long_mates_from_tables_and_small_worlds_have_trees_that_the_referee_accepts() {
    let roomy = || Searcher::new(Arc::new(Table::new(256 << 20, 1)));
    for (fen, mover, within, goal) in [
        ("8/8/8/8/8/2k5/1R6/K7 w - -", Mover::Attacks, 16, Goal::Keys),
        ("8/8/8/8/2B5/2NK4/8/2k5 b - -", Mover::GetsMated, 33, Goal::Shortest),
        ("8/1k6/8/8/5Q2/8/3p1pp1/3Kbrrb w - -", Mover::Attacks, 29, Goal::Any),
        ("3k4/1Q6/8/8/8/8/3p1pp1/3Kbrrb b - -", Mover::GetsMated, 25, Goal::Any),
    ] {
        let problem = Problem::new(parse(fen), mover, Some(within), goal);
        // The second has to find the proofs again.
        let tree = build(&mut [roomy(), roomy()], &problem, Extent::Proof, &mut Rng::with_seed(3));
        plymill_referee::verify(&tree).unwrap();
        assert!(tree.nodes[0].mate_in.is_some_and(|moves| (10..=within).contains(&moves)), "{fen}");
    }
}

#[test]
fn a_defence_that_loses_sooner_than_is_known_changes_no_tree() {
    let problem =
        Problem::new(parse("6k1/R7/8/5K2/8/8/8/8 b - -"), Mover::GetsMated, Some(9), Goal::Shortest);
    let mut rng = Rng::with_seed(4);
    let exact = run_in_order(Plan::new(problem.clone(), Limits::default(), Split::Never), &mut searcher());
    let longest = exact.solution().mate_in;
    let mut loose = exact.known().clone();
    assert!(loose.moves.iter().any(|bounds| bounds.proved < longest));
    loose.moves.iter_mut().for_each(|bounds| bounds.proved = longest);
    for extent in [Extent::Proof, Extent::Fastest] {
        let [tight, loose] = [exact.known(), &loose].map(|known| {
            gather(TreePlan::new(problem.clone(), known.clone(), extent), &mut [searcher()], &mut rng)
        });
        assert!(tight == loose);
    }
}

const ROOK_MATE_IN_FOUR: &str = "6k1/8/8/4K3/8/8/8/R7 w - -";

#[test]
fn every_transposition_is_shared_and_nodes_are_in_walking_order() {
    fn walk(
        tree: &Tree,
        index: u32,
        position: &Chess,
        seen: &mut HashSet<(PositionKey, u8)>,
        paths: &mut usize,
    ) {
        let node = &tree.nodes[index as usize];
        *paths += 1;
        if seen.insert((PositionKey::of(position), node.left)) {
            assert_eq!(index as usize, seen.len() - 1);
        }
        for edge in &node.moves {
            walk(tree, edge.to, &after(position, edge.uci.to_move(position).unwrap()), seen, paths);
        }
    }
    let problem = Problem::new(parse(ROOK_MATE_IN_FOUR), Mover::Attacks, Some(5), Goal::Keys);
    for extent in [Extent::Proof, Extent::Wins] {
        let tree = build(&mut [searcher()], &problem, extent, &mut Rng::with_seed(2));
        let mut seen = HashSet::new();
        let mut paths = 0;
        walk(&tree, 0, problem.position(), &mut seen, &mut paths);
        assert_eq!(seen.len(), tree.nodes.len());
        assert!(paths > tree.nodes.len());
    }
}

fn whole(left: u8, extent: Extent) -> SubtreeQuestion {
    let position = parse(ROOK_MATE_IN_FOUR);
    let subtree = Subtree { position, kind: Kind::Or, left, quiet_moves: None, extent, settle_ties: true };
    SubtreeQuestion { subtree, room: Size::LIMIT, bookmark: Bookmark::default(), slice: Limits::default() }
}

fn outcome(searcher: &mut Searcher, question: &SubtreeQuestion) -> SubtreeOutcome {
    searcher.subtree(question, &Control::default()).unwrap().outcome
}

#[test]
fn a_subtree_stops_at_its_limit_and_when_cancelled() {
    let question = whole(2, Extent::Full);
    let SubtreeOutcome::Built(tree) = outcome(&mut searcher(), &question) else { panic!("it is small") };
    let size = tree.size();
    let within = |room| outcome(&mut searcher(), &SubtreeQuestion { room, ..question.clone() });
    assert_eq!(within(size), SubtreeOutcome::Built(tree));
    assert_eq!(within(Size { nodes: size.nodes - 1, ..size }), SubtreeOutcome::TooLarge);
    let control = Control::default();
    control.cancel();
    assert_eq!(searcher().subtree(&question, &control).unwrap().outcome, SubtreeOutcome::Paused);
}

#[test]
fn a_large_subtree_is_the_same_from_kept_drafts_and_from_notes_alone() {
    for (left, extent) in [(4, Extent::Full), (8, Extent::Wins)] {
        let mut question = whole(left, extent);
        let expected = outcome(&mut searcher(), &question);
        assert!(matches!(&expected, SubtreeOutcome::Built(tree) if tree.nodes.len() > 6000), "{extent:?}");
        question.slice.nodes = Some(10_000);
        let mut warm = searcher();
        let mut slices = 0;
        let found = loop {
            slices += 1;
            let SubtreeAnswer { outcome, reached, .. } =
                warm.subtree(&question, &Control::default()).unwrap();
            if slices % 4 == 0 && reached.nodes > question.bookmark.nodes {
                warm = searcher();
            }
            question.bookmark.notes.append(&reached.notes);
            question.bookmark.nodes = reached.nodes;
            if outcome != SubtreeOutcome::Paused {
                break outcome;
            }
        };
        // All of its notes give it again without a search.
        question.slice.nodes = Some(0);
        assert!(outcome(&mut searcher(), &question) == expected);
        assert!(found == expected && slices > 4, "{extent:?} in {slices} slices");
    }
}

#[test]
fn false_notes_give_an_error_or_a_tree_that_is_true() {
    let mut rng = Rng::with_seed(3);
    let mut refused = 0;
    for round in 0..300 {
        let mut question = whole(4, [Extent::Proof, Extent::Wins][round % 2]);
        question.subtree.settle_ties = rng.bool();
        let bytes: Vec<u8> = (0..rng.usize(1..20)).map(|_| rng.u8(..) & rng.u8(..) | 1).collect();
        question.bookmark.notes = Notes::from_bytes(bytes.clone(), 8 * bytes.len()).unwrap();
        match searcher().subtree(&question, &Control::default()).map(|answer| answer.outcome) {
            Ok(SubtreeOutcome::Built(tree)) => drop(plymill_referee::verify(&tree).unwrap()),
            Ok(other) => panic!("{other:?}"),
            Err(NotWon) => refused += 1,
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_hunted_mate_gives_a_tree_that_the_referee_accepts_even_from_a_cold_and_small_table() {
    let problem = Problem::new(parse("8/8/8/4k3/8/8/8/KQ6 w - -"), Mover::Attacks, Some(14), Goal::Any);
    let plan = run_in_order(Plan::new(problem.clone(), Limits::default(), Split::Never), &mut searcher());
    let tree = TreePlan::new(problem, plan.known().clone(), Extent::Proof);
    let tree = gather(tree, &mut [searcher()], &mut Rng::with_seed(4));
    plymill_referee::verify(&tree).unwrap();
    assert!((Some(8)..=plan.solution().mate_in).contains(&tree.nodes[0].mate_in));
}
