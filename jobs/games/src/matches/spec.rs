//! What a match's settings may be, and what follows from them.

use plymill_export::Players;
use plymill_job_api::{BadSettings, Spec};
use plymill_pawnwars::{ImpossibleSetting, Settings, Sprt};
use plymill_proto::LONGEST_NAME;
use plymill_proto::v1::match_side::{Limit, Player};
use plymill_proto::v1::{self, MatchSide, MatchSpec};
use serde_json::{Value, json};

use crate::MOST_OPENINGS;
use crate::bulk::Schedule;

const MOST_MATCH_GAMES: u64 = 2 * MOST_OPENINGS as u64;
const MOST_NODES: u64 = 1_000_000_000;
const HOUR_MS: u64 = 3_600_000;
const LONGEST_ENGINE_NAME: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum ImpossibleMatch {
    #[error("a match has two sides")]
    Sides,
    #[error(
        "a match has an even number of games, from 2 to {MOST_MATCH_GAMES}, as each opening is played with both \
         colours"
    )]
    Games,
    #[error("an engine's timeout is from 1 ms to an hour")]
    Timeout,
    #[error("a side's name has at most {LONGEST_NAME} bytes")]
    SideName,
    #[error("a move takes 1 to {MOST_NODES} simulations or nodes, or from 1 ms to an hour")]
    Limit,
    #[error(
        "an engine's name is a word of up to {LONGEST_ENGINE_NAME} letters, digits, dots, dashes and \
         underscores, which --engine NAME=PROGRAM gives a meaning"
    )]
    EngineName,
    #[error(transparent)]
    Sprt(#[from] ImpossibleSetting),
}

pub fn check_engine_name(name: &str) -> Result<(), ImpossibleMatch> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if is_plain && name.len() <= LONGEST_ENGINE_NAME { Ok(()) } else { Err(ImpossibleMatch::EngineName) }
}

pub fn check_games(games: u64) -> Result<(), ImpossibleMatch> {
    let is_possible = (2..=MOST_MATCH_GAMES).contains(&games) && games.is_multiple_of(2);
    if is_possible { Ok(()) } else { Err(ImpossibleMatch::Games) }
}

/// Sides A and B.
pub fn checked_sides(spec: &MatchSpec) -> Result<[&MatchSide; 2], ImpossibleMatch> {
    let (a, b) = spec.a.as_ref().zip(spec.b.as_ref()).ok_or(ImpossibleMatch::Sides)?;
    check_games(spec.games)?;
    if !(1..=HOUR_MS).contains(&spec.engine_timeout_ms) {
        return Err(ImpossibleMatch::Timeout);
    }
    spec.sprt.map_or(Ok(()), |given| sprt(given).validate())?;
    check_side(a).and(check_side(b)).map(|()| [a, b])
}

fn check_side(side: &MatchSide) -> Result<(), ImpossibleMatch> {
    if side.name.len() > LONGEST_NAME {
        return Err(ImpossibleMatch::SideName);
    }
    match side.limit {
        Some(Limit::Nodes(1..=MOST_NODES) | Limit::Milliseconds(1..=HOUR_MS)) => {
            engine(side).map_or(Ok(()), check_engine_name)
        }
        _ => Err(ImpossibleMatch::Limit),
    }
}

pub(super) fn schedule(spec: &MatchSpec) -> Result<Schedule, BadSettings> {
    let sides = checked_sides(spec).map_err(BadSettings::new)?;
    let schedule = Schedule {
        first_game: 1,
        games: spec.games,
        openings: spec.openings,
        games_per_opening: 2,
        settings: Settings { exact_endings: spec.exact_endings, ..Settings::default() },
        is_repeatable: is_repeatable(spec),
        has_engine: sides.into_iter().any(|side| engine(side).is_some()),
    };
    schedule.checked()
}

/// The names of the UCI engines that a job needs. Only a match has any.
pub fn engines(spec: &Spec) -> impl Iterator<Item = &str> {
    super::settings(spec).into_iter().flat_map(sides).filter_map(engine)
}

/// The hashes of the different networks.
pub(crate) fn networks(spec: &MatchSpec) -> Vec<&str> {
    let mut hashes: Vec<_> = sides(spec).filter_map(network).collect();
    hashes.dedup();
    hashes
}

/// Whether a game comes out the same whenever it is played.
pub fn is_repeatable(spec: &MatchSpec) -> bool {
    sides(spec).all(|side| engine(side).is_none() && matches!(side.limit, Some(Limit::Nodes(_))))
}

pub(crate) fn players(spec: &MatchSpec) -> Players {
    Players::Match([&spec.a, &spec.b].map(|side| side.as_ref().map(label).unwrap_or_default()))
}

pub(super) fn fields(spec: &MatchSpec) -> Value {
    let side = |side: &MatchSide| {
        let (nodes, milliseconds) = match side.limit {
            Some(Limit::Nodes(nodes)) => (Some(nodes), None),
            Some(Limit::Milliseconds(time)) => (None, Some(time)),
            None => (None, None),
        };
        json!({
            "name": side.name, "network": network(side), "engine": engine(side),
            "nodes": nodes, "milliseconds": milliseconds,
        })
    };
    json!({
        "a": spec.a.as_ref().map(side), "b": spec.b.as_ref().map(side),
        "seed": spec.seed, "exact_endings": spec.exact_endings,
    })
}

pub(super) fn sprt(v1::Sprt { elo0, elo1, alpha, beta }: v1::Sprt) -> Sprt {
    Sprt { elo0, elo1, alpha, beta }
}

pub(super) fn network(side: &MatchSide) -> Option<&str> {
    if let Some(Player::Network(hash)) = &side.player { Some(hash) } else { None }
}

pub(super) fn engine(side: &MatchSide) -> Option<&str> {
    if let Some(Player::Engine(name)) = &side.player { Some(name) } else { None }
}

fn sides(spec: &MatchSpec) -> impl Iterator<Item = &MatchSide> {
    spec.a.iter().chain(&spec.b)
}

/// A side's name with its limit, which tells apart two sides that are otherwise the same.
fn label(side: &MatchSide) -> String {
    let name = &side.name;
    match side.limit {
        Some(Limit::Nodes(nodes)) if engine(side).is_some() => format!("{name} ({nodes} nodes)"),
        Some(Limit::Nodes(simulations)) => format!("{name} ({simulations} simulations)"),
        Some(Limit::Milliseconds(time)) => format!("{name} ({time} ms)"),
        None => name.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engines_name_is_no_path_or_command() {
        assert!(check_engine_name("stockfish-15.1_avx2").is_ok());
        for name in ["", "/bin/sh", "../sh", "a/b", "-x", "sh -c x", "a;b", "a\nb", &"a".repeat(65)] {
            assert!(check_engine_name(name).is_err(), "{name}");
        }
    }
}
