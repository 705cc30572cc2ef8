//! A row for a page that has a board: its words for a list, and its play as moves that can each be made.

use plymill_chess::{Stipulation, Unopposed, UnopposedPlay};
use plymill_puzzles::layout::move_number;
use serde::Serialize;
use shakmaty::uci::UciMove;

use super::view::View;
use super::{WriteOptions, solution};
use crate::Row;
use crate::replay::{self, Attack, Defence, Played, first_ply, moves_again};

/// Of a phase of forced play, which is cut at the deepest move that keeps it within this.
const MOST_MOVES: usize = 2000;
/// Of a phase of help or series play.
const MOST_LINES: usize = 200;

#[derive(Serialize)]
pub struct Outline {
    index: u64,
    title: String,
    credits: Vec<String>,
    part: Option<String>,
    task: Vec<String>,
    status: &'static str,
    answers: Vec<String>,
    remarks: Vec<String>,
}

#[derive(Serialize)]
pub struct Playable {
    #[serde(flatten)]
    outline: Outline,
    source: String,
    fen: Option<String>,
    men: Option<String>,
    phases: Vec<Phase>,
}

#[derive(Serialize)]
struct Phase {
    heading: &'static str,
    moves: Vec<Step>,
    /// It has more than is given.
    cut: bool,
}

#[derive(Serialize)]
struct Step {
    uci: UciMove,
    /// The other side passes first, as in set play, a threat or a series.
    after_pass: bool,
    /// What stands before it: `threat:` or `but`.
    lead: Option<&'static str>,
    text: String,
    zugzwang: bool,
    next: Vec<Step>,
}

impl Outline {
    pub fn of(row: &Row) -> Self {
        Self::of_view(&View::of(row, &WriteOptions::default()))
    }

    fn of_view(view: &View) -> Self {
        Self {
            index: view.row.index,
            title: view.heading().into(),
            credits: view.credits(),
            part: view.part(),
            task: view.task(),
            status: view.row.verdict.status.name(),
            answers: solution::in_brief(view).into_iter().filter(|words| !words.is_empty()).collect(),
            remarks: view.remarks(view.notation),
        }
    }
}

impl Playable {
    pub fn of(row: &Row) -> Self {
        let view = View::of(row, &WriteOptions::default());
        let mut phases = match view.stipulation {
            Some(Stipulation::Unopposed(play)) => unopposed_phases(&view, play),
            _ => forced_phases(&view),
        };
        phases.retain(|phase| !phase.moves.is_empty());
        Self {
            outline: Outline::of_view(&view),
            source: row.problem.source.clone(),
            fen: row.verdict.fen.clone(),
            men: view.count_of_men(),
            phases,
        }
    }
}

impl Step {
    fn new(played: &Played, text: String) -> Self {
        Self { uci: played.uci, after_pass: false, lead: None, text, zugzwang: false, next: Vec::new() }
    }

    fn count(steps: &[Self], depth: usize) -> usize {
        steps.iter().filter(|_| depth > 0).map(|step| 1 + Self::count(&step.next, depth - 1)).sum()
    }

    fn cut(steps: &mut Vec<Self>, depth: usize) {
        steps.retain(|_| depth > 0);
        steps.iter_mut().for_each(|step| Self::cut(&mut step.next, depth - 1));
    }
}

fn forced_phases(view: &View) -> Vec<Phase> {
    let no_play = replay::Play::default();
    let play = view.play.as_ref().unwrap_or(&no_play);
    let set_play = play.set_play.iter().map(|set| Step { after_pass: true, ..defence(set, 1) });
    let first_moves = |attacks: &[Attack]| Vec::from_iter(attacks.iter().map(|first| attack(first, 0)));
    let mut keys = first_moves(&play.keys);
    // A limit, or a job that did not ask for the play, leaves keys without it.
    for (key, text) in view.row.verdict.keys.iter().zip(solution::keys(view)) {
        let played = view.position.clone().and_then(|mut position| Played::on(&mut position, key.uci));
        let is_missing = keys.iter().all(|step| step.uci != key.uci);
        keys.extend(played.filter(|_| is_missing).map(|played| Step::new(&played, text)));
    }
    let phases = [
        ("Set play", set_play.collect()),
        ("Tries", first_moves(&play.tries)),
        (solution::heading(view), keys),
    ];
    let shortened = |(heading, mut moves): (_, Vec<Step>)| {
        let cut = Step::count(&moves, usize::MAX) > MOST_MOVES;
        if cut {
            let depth = (2..).take_while(|&depth| Step::count(&moves, depth) <= MOST_MOVES).last();
            Step::cut(&mut moves, depth.unwrap_or(1));
        }
        Phase { heading, moves, cut }
    };
    phases.into_iter().map(shortened).collect()
}

/// These two use loops, since adapters would take many frames of the stack for each move.
fn attack(made: &Attack, ply: usize) -> Step {
    let mark = match (ply, made.refutations.is_empty()) {
        (0, true) => "!",
        (0, false) => "?",
        _ => "",
    };
    let mut step = Step::new(&made.played, format!("{}{}{mark}", move_number(ply), made.played));
    step.zugzwang = made.zugzwang;
    for threat in &made.threats {
        step.next.push(Step { after_pass: true, lead: Some("threat:"), ..attack(threat, ply + 2) });
    }
    for variation in &made.variations {
        step.next.push(defence(variation, ply + 1));
    }
    for refutation in &made.refutations {
        let text = format!("{}{refutation}!", move_number(ply + 1));
        step.next.push(Step { lead: Some("but"), ..Step::new(refutation, text) });
    }
    step
}

fn defence(made: &Defence, ply: usize) -> Step {
    let mut step = Step::new(&made.played, format!("{}{}", move_number(ply), made.played));
    for continuation in &made.continuations {
        step.next.push(attack(continuation, ply + 1));
    }
    step
}

fn unopposed_phases(view: &View, play: UnopposedPlay) -> Vec<Phase> {
    let set_lines = view.play.as_ref().map_or(&[][..], |play| &play.set_lines);
    let set_line = |line: &Vec<_>| {
        chain(Unopposed::Help, first_ply(play) + 1, line).map(|first| Step { after_pass: true, ..first })
    };
    let mut solutions = Vec::from_iter(&view.row.verdict.solutions);
    solutions.sort_by_key(|line| line.len());
    let solution = |moves: &&Vec<_>| {
        chain(play.genre, first_ply(play), &replay::line(play.genre, view.position.as_ref()?, moves)?)
    };
    vec![lines("Set play", set_lines, set_line), lines(solution::heading(view), &solutions, solution)]
}

fn lines<L>(heading: &'static str, all: &[L], first_step: impl Fn(&L) -> Option<Step>) -> Phase {
    let moves = all.iter().take(MOST_LINES).filter_map(first_step).collect();
    Phase { heading, moves, cut: all.len() > MOST_LINES }
}

/// The first move of a line, which leads to the rest.
fn chain(genre: Unopposed, first_ply: usize, line: &[Played]) -> Option<Step> {
    let steps = replay::numbered_moves(genre, first_ply, line).into_iter().zip(line).enumerate();
    steps.rev().fold(None, |next, (at, (text, played))| {
        let after_pass = at > 0 && moves_again(genre, at - 1, line.len());
        Some(Step { after_pass, next: Vec::from_iter(next), ..Step::new(played, text) })
    })
}
