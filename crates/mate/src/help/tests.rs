//! Holds the search for lines to a naive one on plain shakmaty.

use std::collections::BTreeSet;

use fastrand::Rng;
use plymill_chess::{Aim, Stipulation, Unopposed, UnopposedPlay, uci_text};
use shakmaty::{Bitboard, Chess, Move, Position, Square};

use super::pictures::{Cast, Painter};
use super::{BadFork, Fork, Spot};
use crate::testing::{Seen, fen, parse, random_position, samples, thinned};
use crate::{Budget, Control, Searcher, Table};

type Lines = BTreeSet<Vec<String>>;

/// A problem, and what a naive search has found in it.
struct Sample {
    start: Chess,
    play: UnopposedPlay,
    /// Each with the position in which it ends.
    solutions: Vec<(Vec<Move>, Chess)>,
    nodes: usize,
}

impl Sample {
    /// As long as about so many nodes allow.
    fn random(rng: &mut Rng, nodes: usize) -> Self {
        let genre =
            [Unopposed::Help, Unopposed::Help, Unopposed::Series, Unopposed::SeriesHelp][rng.usize(..4)];
        let aim = if rng.u8(..3) == 0 { Aim::Stalemate } else { Aim::Mate };
        let start = thinned(&random_position(rng), rng);
        let mut sample = Self::new(&start, UnopposedPlay { genre, aim, plies: 2 });
        // A solution with moves to spare would have many pictures, and one that is missing would not show.
        while sample.nodes * 20 < nodes && sample.play.plies < 8 && sample.solutions.is_empty() {
            sample = Self::new(&start, UnopposedPlay { plies: sample.play.plies + 1, ..sample.play });
        }
        sample
    }

    fn new(start: &Chess, play: UnopposedPlay) -> Self {
        let mut sample = Self { start: start.clone(), play, solutions: Vec::new(), nodes: 0 };
        play.lengths().for_each(|play| sample.search(start, play, &mut Vec::new()));
        sample
    }

    fn search(&mut self, position: &Chess, play: UnopposedPlay, line: &mut Vec<Move>) {
        let left = play.plies - line.len() as u16 - 1;
        for m in position.legal_moves() {
            self.nodes += 1;
            let Some(next) = play.after(position, m, left) else { continue };
            line.push(m);
            if left > 0 {
                self.search(&next, play, line);
            } else if play.aim.is_reached(&next) {
                self.solutions.push((line.clone(), next));
            }
            line.pop();
        }
    }

    #[track_caller]
    fn assert_has(&self, lines: &Lines) {
        let expected = self.solutions.iter().map(|(line, _)| line.iter().copied().map(uci_text).collect());
        assert_eq!(*lines, expected.collect(), "{} {}", fen(&self.start), Stipulation::Unopposed(self.play));
    }
}

fn play_of(stipulation: &str) -> UnopposedPlay {
    let Ok(Stipulation::Unopposed(play)) = stipulation.parse() else { panic!("{stipulation}") };
    play
}

/// In slices of so many nodes and solutions. No line may come twice.
fn listed(
    searcher: &mut Searcher,
    start: &Chess,
    play: UnopposedPlay,
    nodes: Option<u64>,
    most: usize,
) -> Lines {
    let (control, mut forks, mut lines) = (Control::default(), Fork::roots(start, play), Lines::new());
    while !forks.is_empty() {
        let budget = &mut Budget::new(&control, nodes, None);
        let listing = searcher.list_solutions(start, play, &forks, most, budget).unwrap();
        assert!(listing.solutions.len() <= most);
        for line in listing.solutions {
            assert!(lines.insert(line.iter().map(ToString::to_string).collect()), "{line:?} came twice");
        }
        forks = listing.rest;
    }
    lines
}

/// By pictures alone, which the search itself would not choose for so small a problem. `None` if they are many.
fn listed_by_pictures(start: &Chess, play: UnopposedPlay) -> Option<Lines> {
    let (control, table) = (Control::default(), Table::without_hunts(1 << 14));
    let mut lines = Lines::new();
    for spot in Fork::roots(start, play).iter().filter_map(|fork| Spot::new(start, play, fork).unwrap()) {
        let cast = Cast::new(&spot.board, play.aim, spot.rules.finisher, spot.rules.moves_in(spot.left));
        let mut painter = Painter::new(&cast);
        for king in cast.ends_among(Bitboard::FULL) {
            painter.paint(king, 50_000).ok()?;
        }
        let gallery = (!spot.board.has_en_passant()).then(|| (painter.gallery(), Bitboard::FULL));
        let budget = &mut Budget::new(&control, None, None);
        let listing = spot.walk(gallery, &table, usize::MAX, budget);
        lines.extend(listing.solutions.iter().map(|line| line.iter().map(ToString::to_string).collect()));
    }
    Some(lines)
}

#[test]
fn pictures_miss_no_solution() {
    let mut rng = Rng::with_seed(1);
    let mut seen = Seen::default();
    for _ in 0..samples(1_500) {
        let sample = Sample::random(&mut rng, 10_000);
        let Some(lines) = listed_by_pictures(&sample.start, sample.play) else { continue };
        sample.assert_has(&lines);
        let plays = |holds: fn(Move) -> bool| {
            sample.solutions.iter().any(|(line, _)| line.iter().copied().any(holds))
        };
        let ends = |holds: fn(&Chess) -> bool| sample.solutions.iter().any(|(_, end)| holds(end));
        seen.note("castling", plays(Move::is_castle));
        seen.note("en passant", plays(Move::is_en_passant));
        seen.note("promotion", plays(Move::is_promotion));
        seen.note("double check", ends(|end| end.checkers().more_than_one()));
        seen.note("stalemate with men", ends(|end| !end.is_check() && end.us().more_than_one()));
        seen.note("long", sample.play.plies > 3 && !lines.is_empty());
    }
    seen.assert_all();
}

#[test]
fn slices_and_a_tiny_table_change_nothing() {
    let mut rng = Rng::with_seed(2);
    let mut searcher = Searcher::new(Table::without_hunts(1 << 12).into());
    let mut solved = 0;
    for _ in 0..samples(150) {
        let Sample { start, play, nodes, .. } = Sample::random(&mut rng, 5_000);
        // A longer play has short solutions too.
        let sample = Sample::new(
            &start,
            UnopposedPlay { plies: play.plies + if nodes < 300 { 2 } else { 1 }, ..play },
        );
        let nodes = [None, Some(30), Some(1_100), Some(5_000)][rng.usize(..4)];
        sample.assert_has(&listed(&mut searcher, &start, sample.play, nodes, rng.usize(1..200)));
        solved += usize::from(!sample.solutions.is_empty());
    }
    assert!(solved > 20, "only {solved} had a solution");
}

#[test]
fn forks_for_single_squares_of_the_king_add_up_to_the_whole() {
    let (start, play) = (parse("8/8/8/8/2p5/k7/8/K1R5 b - -"), play_of("h#3"));
    let (control, mut searcher) = (Control::default(), Searcher::new(Table::without_hunts(1 << 16).into()));
    let mut lines = Lines::new();
    for (root, king) in Fork::roots(&start, play).iter().flat_map(|root| Square::ALL.map(|king| (root, king)))
    {
        let (fork, budget) =
            (Fork { kings: king.into(), ..root.clone() }, &mut Budget::new(&control, None, None));
        for line in searcher.list_solutions(&start, play, &[fork], usize::MAX, budget).unwrap().solutions {
            let (_, end) = UnopposedPlay { plies: root.plies, ..play }.replay(&start, &line).unwrap();
            assert_eq!(end.board().king_of(end.turn()), Some(king));
            lines.insert(line.iter().map(ToString::to_string).collect());
        }
    }
    assert!(lines.len() > 1);
    Sample::new(&start, play).assert_has(&lines);
}

#[test]
fn a_fork_that_cannot_be_played_is_refused() {
    let (start, play) = (parse("7k/8/8/8/8/8/8/KR6 w - -"), play_of("ser-#3"));
    let root = Fork::roots(&start, play).pop().unwrap();
    let line = |text: &str| Vec::from_iter(text.split(' ').map(|uci| uci.parse().unwrap()));
    let forks = [
        Fork { plies: 4, ..root.clone() },
        Fork { next: line("h8h7"), ..root.clone() },
        Fork { line: line("b1h1"), next: line("a1a2"), ..root.clone() },
        Fork { line: line("a1a2 a2a3 a3a4"), next: line("a4a5"), ..root },
    ];
    let (control, mut searcher) = (Control::default(), Searcher::new(Table::without_hunts(0).into()));
    for fork in forks {
        let budget = &mut Budget::new(&control, None, None);
        assert_eq!(searcher.list_solutions(&start, play, &[fork], 1, budget), Err(BadFork));
    }
}
