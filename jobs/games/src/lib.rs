//! The kinds of job that play Pawn Wars: self-play, matches, and one move of a person's game.

pub mod best_move;
mod bulk;
pub mod matches;
mod networks;
pub mod selfplay;

pub use crate::bulk::{
    DamagedGame, MOST_GAMES, MOST_OPENINGS, NO_GAMES, PlayedGame, numbers, players, upload_messages,
};
pub use crate::networks::{LoadNetwork, NO_NETWORK, ON_CPU};

/// A player's table. It is not the worker's choice, since a game depends on it.
const PLAYER_BYTES: usize = 128 << 20;

/// For a method of `Kind`, which has been told that the settings are its own.
const OWN_SETTINGS: &str = "a kind is given only the settings that it owns";
