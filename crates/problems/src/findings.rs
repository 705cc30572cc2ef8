//! Finds the faults of a problem that only its solutions show. In a message, every capital is part of a move in SAN.

use std::collections::{BTreeSet, VecDeque};
use std::num::NonZeroU32;

use plymill_chess::{ForcedPlay, Stipulation, UnopposedPlay};
use plymill_puzzles::layout::move_number;
use plymill_puzzles::{Finding, FindingKind};
use shakmaty::Chess;
use shakmaty::uci::UciMove;

use crate::replay::{Attack, Play, Played, solution_text};
use crate::{Admitted, Key, Problem, Verdict};

pub(crate) const MOST_DUALS: usize = 100;
const MOST_MOVES_NAMED: usize = 8;

/// The findings that a verdict's keys, solutions and play give. Its `limit` must be set.
pub fn solution_findings(problem: &Problem, admitted: &Admitted, verdict: &Verdict) -> Vec<Finding> {
    let short = match admitted.stipulation {
        Stipulation::Forced(play) => short_keys(play, &verdict.keys),
        Stipulation::Unopposed(play) => short_solutions(play, &admitted.position, &verdict.solutions),
    };
    let duals = duals(&admitted.position, verdict);
    cooked(problem.intended, verdict).into_iter().chain(short).chain(duals).collect()
}

/// Where the record is silent, the convention is one solution. Many records only fail to say more, so that is told apart.
fn cooked(intended: Option<NonZeroU32>, verdict: &Verdict) -> Option<Finding> {
    let found = verdict.answers();
    if found <= intended.map_or(1, |intended| intended.get() as usize) {
        return None;
    }
    let at_least = if verdict.limit.is_some() { "at least " } else { "" };
    let (noun, keys) = match &verdict.keys[..] {
        [] => ("solutions", String::new()),
        keys => ("keys", format!(" ({})", listed(keys.iter().map(|key| format!("1.{}", key.san))))),
    };
    let intention = match intended.map(NonZeroU32::get) {
        None => "and no intended number is stated".to_owned(),
        Some(1) => "but 1 is intended".to_owned(),
        Some(intended) => format!("but {intended} are intended"),
    };
    let first_moves = verdict.solutions.iter().filter_map(|line| line.first());
    let moves = BTreeSet::from_iter(
        verdict.keys.iter().map(|key| &key.uci).chain(first_moves).map(UciMove::to_string),
    );
    let finding = Finding::new(FindingKind::Cooked, format!("{at_least}{found} {noun}{keys}, {intention}"));
    Some(Finding { moves: moves.into_iter().collect(), ..finding })
}

fn short_keys(play: ForcedPlay, keys: &[Key]) -> Option<Finding> {
    let mut keys = Vec::from_iter(keys.iter().filter(|key| key.moves < play.moves));
    keys.sort_by_key(|key| key.moves);
    let named = Vec::from_iter(keys.chunk_by(|one, other| one.moves == other.moves).map(|keys| {
        let length = Stipulation::Forced(ForcedPlay { moves: keys[0].moves, ..play });
        format!("{length} by {}", listed(keys.iter().map(|key| format!("1.{}", key.san))))
    }));
    (!keys.is_empty()).then(|| short(named.join(", and as "), keys.iter().map(|key| &key.uci)))
}

fn short_solutions(play: UnopposedPlay, start: &Chess, solutions: &[Vec<UciMove>]) -> Option<Finding> {
    let lines = solutions.iter().filter(|line| (1..usize::from(play.plies)).contains(&line.len()));
    let shortest = lines.clone().min_by_key(|line| line.len())?;
    let length = Stipulation::Unopposed(UnopposedPlay { plies: shortest.len() as u16, ..play });
    let others = match lines.count() - 1 {
        0 => String::new(),
        1 => ", and 1 more solution is short".to_owned(),
        others => format!(", and {others} more solutions are short"),
    };
    Some(short(format!("{length} by {}{others}", solution_text(play, start, shortest)), shortest))
}

fn short<'a>(how: String, moves: impl IntoIterator<Item = &'a UciMove>) -> Finding {
    let finding = Finding::new(FindingKind::Short, format!("solved as {how}"));
    Finding { moves: moves.into_iter().map(UciMove::to_string).collect(), ..finding }
}

/// A move of a key's play, and the index of the one before it. A pass, which leads to a threat, has no move.
struct Step<'a> {
    played: Option<&'a Played>,
    before: Option<usize>,
}

/// Every defence that has several continuations, the earliest first. Several threats are no dual, but a threat's own play may have one.
fn duals(start: &Chess, verdict: &Verdict) -> Vec<Finding> {
    let Some(phases) = &verdict.play else { return Vec::new() };
    let play = Play::of(phases, start);
    let mut waiting = VecDeque::from_iter(play.keys.iter().map(|key| (key, None)));
    let mut steps = Vec::new();
    let (mut findings, mut unlisted) = (Vec::new(), 0);
    while let Some((attack, before)) = waiting.pop_front() {
        steps.push(Step { played: Some(&attack.played), before });
        let before = Some(steps.len() - 1);
        let defences =
            attack.variations.iter().map(|defence| (Some(&defence.played), &defence.continuations));
        for (played, next) in [(None, &attack.threats)].into_iter().chain(defences) {
            let at = steps.len();
            steps.push(Step { played, before });
            waiting.extend(next.iter().map(|attack| (attack, Some(at))));
            match played.is_some() && next.len() > 1 {
                true if findings.len() < MOST_DUALS => findings.push(dual(&steps, at, next)),
                true => unlisted += 1,
                false => {}
            }
        }
    }
    if let Some(last) = findings.last_mut().filter(|_| unlisted > 0) {
        last.message += &format!("; later duals, {unlisted} in all, are not listed");
    }
    findings
}

fn dual(steps: &[Step], last: usize, continuations: &[Attack]) -> Finding {
    let back = std::iter::successors(Some(&steps[last]), |step| step.before.map(|at| &steps[at]));
    let mut line = Vec::from_iter(back.map(|step| step.played));
    line.reverse();
    let words = line.iter().enumerate().map(|(ply, played)| match played {
        Some(played) if ply.is_multiple_of(2) => format!("{}{played}", move_number(ply)),
        Some(played) => played.to_string(),
        None => "~".to_owned(),
    });
    let number = move_number(line.len());
    let choices = listed(continuations.iter().map(|attack| format!("{number}{}", attack.played)));
    let squares = |attack: &Attack| (attack.played.uci.from(), attack.played.uci.to());
    let is_promotion = continuations.iter().all(|attack| squares(attack) == squares(&continuations[0]));
    let remark = if is_promotion { ", which differ only in the promotion" } else { "" };
    Finding {
        kind: FindingKind::Dual,
        message: format!("{} allows {choices}{remark}", Vec::from_iter(words).join(" ")),
        ply: Some(line.len() as u32 + 1),
        moves: line
            .iter()
            .map(|played| played.map_or(UciMove::Null, |played| played.uci).to_string())
            .collect(),
    }
}

/// Such as "a, b and c".
fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_MOVES_NAMED);
    let items = items.take(MOST_MOVES_NAMED).chain((more > 0).then(|| format!("{more} more")));
    match &Vec::from_iter(items)[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        items => items.concat(),
    }
}
