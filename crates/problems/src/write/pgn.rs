//! Writes a row as a PGN game. A null move stands wherever a side does not move: in a series, in set play and before a threat.

use plymill_chess::{Stipulation, Unopposed};
use plymill_puzzles::Finding;
use plymill_puzzles::layout::pgn::{self, SanPlay, own_comment};
use plymill_puzzles::layout::plies_before;

use super::view::View;
use crate::replay::{self, Attack, Defence, Played};
use crate::{Notation, Row};

const NULL_MOVE: &str = "--";
/// The glyphs for `!` and `?`.
const GOOD: &str = "$1 ";
const BAD: &str = "$2 ";

pub(super) fn game(view: &View, study: Option<&str>) -> String {
    let first_ply = view.position.as_ref().map_or(0, plies_before);
    let introduction = Vec::from_iter(view.part().into_iter().chain([view.task().join(", ")])).join(": ");
    pgn::game(&tags(view, study), own_comment(&introduction), &moves(view), first_ply)
}

fn tags(view: &View, study: Option<&str>) -> Vec<(String, String)> {
    let Row { index, problem, verdict } = view.row;
    let source = pgn::file_name(&problem.source);
    let kinds = Vec::from_iter(Finding::kinds(&verdict.findings).into_iter().map(|kind| kind.name()));
    let ours = [
        ("SetUp", verdict.fen.as_ref().map(|_| "1".to_owned())),
        ("FEN", verdict.fen.clone()),
        ("Stipulation", Some(problem.stipulation.clone())),
        ("Twin", problem.twin.as_ref().map(|twin| twin.heading.clone())),
        ("Intended", problem.intended.map(|count| count.to_string())),
        ("PuzzleId", problem.id.clone()),
        ("StudyName", study.map(str::to_owned)),
        ("PlymillSource", Some(source.to_owned())),
        ("PlymillStatus", Some(verdict.status.name().to_owned())),
        ("PlymillFindings", Some(kinds.join(" "))),
        ("PlymillRemarks", Some(view.remarks(Notation::English).join(". ").replace(&problem.source, source))),
    ];
    let ours = ours.map(|(name, value)| (name, value.filter(|value| !value.is_empty())));
    pgn::tags(&problem.id.clone().unwrap_or_else(|| format!("Problem {index}")), &problem.tags, ours, None)
}

/// The solutions come first, so that one is the main line.
fn moves(view: &View) -> Vec<SanPlay> {
    let Some(start) = &view.position else { return Vec::new() };
    let verdict = &view.row.verdict;
    let mut moves = view.play.as_ref().map_or_else(Vec::new, |play| attacks(&play.keys));
    for key in verdict.keys.iter().filter_map(|key| Played::on(&mut start.clone(), key.uci)) {
        add_line(&mut moves, [&*key.san]);
    }
    moves.iter_mut().for_each(|key| key.comments.insert_str(0, GOOD));
    if let Some(Stipulation::Unopposed(play)) = view.stipulation {
        for line in verdict.solutions.iter().filter_map(|line| replay::line(play.genre, start, line)) {
            add_line(&mut moves, with_null_moves(play.genre, &line));
        }
    }
    if let Some(play) = &view.play {
        moves.extend(attacks(&play.tries));
        let mut set_play = defences(&play.set_play);
        play.set_lines
            .iter()
            .for_each(|line| add_line(&mut set_play, with_null_moves(Unopposed::Help, line)));
        moves.extend(null_move("set play", set_play));
    }
    moves
}

fn with_null_moves(genre: Unopposed, line: &[Played]) -> impl Iterator<Item = &str> {
    line.iter().enumerate().flat_map(move |(at, played)| {
        [&*played.san].into_iter().chain(replay::moves_again(genre, at, line.len()).then_some(NULL_MOVE))
    })
}

/// Lines that begin alike share those moves.
fn add_line<'a>(mut level: &mut Vec<SanPlay>, line: impl IntoIterator<Item = &'a str>) {
    for san in line {
        let at = level.iter().rposition(|play| play.san == san).unwrap_or_else(|| {
            level.push(step(san, String::new(), Vec::new()));
            level.len() - 1
        });
        level = &mut level[at].next;
    }
}

fn attacks(attacks: &[Attack]) -> Vec<SanPlay> {
    let mut moves = Vec::new();
    for Attack { played, zugzwang, threats, variations, refutations } in attacks {
        let mut comments = if refutations.is_empty() { String::new() } else { BAD.to_owned() };
        comments.extend(zugzwang.then(|| own_comment("zugzwang")));
        // The refutation goes on the try's own line.
        let mut next =
            Vec::from_iter(refutations.iter().map(|it| step(&it.san, GOOD.to_owned(), Vec::new())));
        next.extend(defences(variations));
        next.extend(null_move("threat", self::attacks(threats)));
        moves.push(step(&played.san, comments, next));
    }
    moves
}

fn defences(defences: &[Defence]) -> Vec<SanPlay> {
    let mut moves = Vec::new();
    for Defence { played, continuations } in defences {
        moves.push(step(&played.san, String::new(), attacks(continuations)));
    }
    moves
}

fn null_move(comment: &str, next: Vec<SanPlay>) -> Option<SanPlay> {
    (!next.is_empty()).then(|| step(NULL_MOVE, own_comment(comment), next))
}

fn step(san: &str, comments: String, next: Vec<SanPlay>) -> SanPlay {
    SanPlay { san: san.to_owned(), refutes: false, next, comments }
}
