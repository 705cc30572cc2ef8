//! The kinds of job that play Pawn Wars: self-play, matches, and one move of a person's game.

pub mod best_move;
mod bulk;
pub mod matches;
mod networks;
mod onnx;
pub mod selfplay;

pub use crate::bulk::{
    DamagedGame, MOST_GAMES, MOST_OPENINGS, NO_GAMES, PlayedGame, has_network, numbers, players,
    upload_messages,
};
pub use crate::networks::{Inference, Model, ModelError, NO_NETWORK, ON_CPU, ONNX};
pub use crate::onnx::{OnnxError, OnnxModel, OnnxRuntime};

/// A player's table. It is not the worker's choice, since a game depends on it.
const PLAYER_BYTES: usize = 128 << 20;

/// The capability of a worker that has the tablebase.
const EXACT_ENDINGS: &str = "exact-endings";

/// What a worker needs for a job, beside its kind and any engine.
fn needs(network_needs: &[String], exact_endings: bool) -> Vec<String> {
    network_needs.iter().cloned().chain(exact_endings.then(|| EXACT_ENDINGS.into())).collect()
}

/// For a method of `Kind`, which has been told that the settings are its own.
const OWN_SETTINGS: &str = "a kind is given only the settings that it owns";
