//! A row's solution, phase by phase, in the chosen notation.

use plymill_chess::{Stipulation, Unopposed};

use super::variations::{self, Line};
use super::view::View;
use crate::replay::{Played, first_ply, numbered, solution_text};

const MOST_IN_BRIEF: usize = 6;

pub(super) struct Phase {
    pub heading: &'static str,
    pub lines: Vec<Line>,
}

/// Those that have any lines.
pub(super) fn phases(view: &View) -> Vec<Phase> {
    let (mut set_play, mut tries, mut solution) = Default::default();
    if let Some(play) = &view.play {
        set_play = variations::of_set_play(&play.set_play);
        if let Some(Stipulation::Unopposed(stipulation)) = view.stipulation {
            let set_line = |line: &Vec<_>| numbered(Unopposed::Help, first_ply(stipulation) + 1, line);
            set_play.extend(play.set_lines.iter().map(set_line).map(Line::new));
        }
        tries = variations::of_first_moves(&play.tries);
        solution = variations::of_first_moves(&play.keys);
    }
    let mut phases: [Vec<Line>; 3] = [set_play, tries, solution];
    phases.iter_mut().flatten().for_each(|line| line.text = view.notation.moves(&line.text));
    let [set_play, tries, mut solution] = phases;
    // A limit may have left keys without their play.
    let has_play = |uci| view.play.iter().flat_map(|play| &play.keys).any(|key| key.played.uci == uci);
    let keys = view.row.verdict.keys.iter().zip(keys(view)).filter(|(key, _)| !has_play(key.uci));
    solution.extend(keys.map(|(_, text)| text).chain(lines(view)).map(Line::new));
    let phases = [("Set play", set_play), ("Tries", tries), (heading(view), solution)].into_iter();
    phases.filter(|phase| !phase.1.is_empty()).map(|(heading, lines)| Phase { heading, lines }).collect()
}

/// Of the last phase.
pub(super) fn heading(view: &View) -> &'static str {
    if view.row.verdict.answers() > 1 { "Solutions" } else { "Solution" }
}

/// A paragraph of the keys, which may be empty, and one for each of the first solutions.
pub(super) fn in_brief(view: &View) -> Vec<String> {
    let more = view.row.verdict.solutions.len().saturating_sub(MOST_IN_BRIEF);
    let rest = (more > 0).then(|| format!("and {more} more"));
    [keys(view).join(", ")].into_iter().chain(lines(view).take(MOST_IN_BRIEF)).chain(rest).collect()
}

/// Such as `1.Qh1!`.
pub(super) fn keys(view: &View) -> Vec<String> {
    let keys = view.row.verdict.keys.iter().map(|key| {
        let played = view.position.clone().and_then(|mut position| Played::on(&mut position, key.uci));
        format!("1.{}!", played.map_or_else(|| key.uci.to_string(), |played| played.to_string()))
    });
    keys.map(|text| view.notation.moves(&text)).collect()
}

/// The solutions of help or series play, the shortest first.
pub(super) fn lines(view: &View) -> impl Iterator<Item = String> {
    let mut solutions = Vec::from_iter(&view.row.verdict.solutions);
    solutions.sort_by_key(|line| line.len());
    solutions.into_iter().filter_map(|line| match (view.stipulation?, view.position.as_ref()?) {
        (Stipulation::Unopposed(play), start) => Some(view.notation.moves(&solution_text(play, start, line))),
        (Stipulation::Forced(_), _) => None,
    })
}
