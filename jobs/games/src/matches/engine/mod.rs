//! Talks UCI to an engine that the worker's operator has named. A job decides only positions and limits.

mod options;
mod process;

use std::collections::BTreeSet;
use std::io;
use std::sync::Mutex;
use std::time::Duration;

use plymill_job_api::Control;
use plymill_pawnwars::{Move, Position};
use plymill_proto::v1::match_side::Limit;

pub use self::options::Program;
use self::options::{Offered, Variant};
use self::process::Process;

/// What an engine is given for each node, on top of the timeout.
const TIME_PER_NODE: Duration = Duration::from_millis(1);

/// Each reads on from "the engine NAME".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("was stopped")]
    Cancelled,
    #[error("is not one of this worker's")]
    Unknown,
    #[error("could not be started: {0}")]
    Start(io::Error),
    #[error("has no option {0:?}")]
    NoOption(String),
    #[error("hung: it gave no {awaited} within {waited:?}")]
    Hung { awaited: &'static str, waited: Duration },
    #[error("died ({0})")]
    Died(String),
    #[error("flooded its output")]
    Flooded,
    #[error("played the illegal move {played:?} in {position}")]
    Illegal { played: String, position: Position },
}

/// How an engine is waited for.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    /// The lease's. It shows progress during a wait, and can end it.
    pub control: &'a Control,
    /// How late an answer may be.
    pub timeout: Duration,
}

/// It is killed when dropped.
pub(crate) struct Engine(Process);

impl Engine {
    pub(crate) fn start(name: &str, program: &Program, watch: Watch) -> Result<Self, Fault> {
        let mut engine = Self(Process::start(&program.path).map_err(Fault::Start)?);
        let mut offered = engine.options(watch)?;
        if let Some((option, _)) = program.options.iter().find(|(option, _)| !offered.has(option)) {
            return Err(Fault::NoOption(option.clone()));
        }
        for (option, value) in program.options_before_variant() {
            engine.set(option, value, watch)?;
            // It may have brought new variants.
            offered = engine.options(watch)?;
        }
        match offered.variant(program) {
            Variant::NoneOffered => {}
            Variant::Offered(variant) => engine.set("UCI_Variant", variant, watch)?,
            Variant::Missing(variant) => warn_once(name, variant),
        }
        Ok(engine)
    }

    fn options(&mut self, watch: Watch) -> Result<Offered, Fault> {
        let mut offered = Offered::default();
        self.0.ask("uci", "uciok", Duration::ZERO, watch, |words| offered.see(words))?;
        Ok(offered)
    }

    fn set(&mut self, option: &str, value: &str, watch: Watch) -> Result<(), Fault> {
        let command = format!("setoption name {option} value {value}\nisready");
        self.0.ask(&command, "readyok", Duration::ZERO, watch, |_| {}).map(drop)
    }

    pub(crate) fn new_game(&mut self, watch: Watch) -> Result<(), Fault> {
        self.0.ask("ucinewgame\nisready", "readyok", Duration::ZERO, watch, |_| {}).map(drop)
    }

    /// Its move in `position`, which `moves` reach from `start`, and its value for the mover.
    pub(crate) fn think(
        &mut self,
        start: &Position,
        moves: &[Move],
        position: &Position,
        limit: Limit,
        watch: Watch,
    ) -> Result<(Move, f32), Fault> {
        let (go, time) = match limit {
            Limit::Nodes(nodes) => (format!("nodes {nodes}"), TIME_PER_NODE * nodes as u32),
            Limit::Milliseconds(time) => (format!("movetime {time}"), Duration::from_millis(time)),
        };
        let mut words = vec![format!("position fen {start}")];
        words.extend((!moves.is_empty()).then(|| "moves".into()));
        words.extend(moves.iter().map(Move::to_string));
        let command = format!("{}\ngo {go}", words.join(" "));
        let mut value = 0.0;
        let best = self
            .0
            .ask(&command, "bestmove", time, watch, |words| value = value_in(words).unwrap_or(value))?;
        let illegal = || Fault::Illegal { played: format!("{best:.20}"), position: *position };
        Ok((position.parse_move(&best).ok_or_else(illegal)?, value))
    }
}

/// Each thread starts an engine of its own.
fn warn_once(engine: &str, variant: &str) {
    static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if WARNED.lock().is_ok_and(|mut warned| warned.insert(engine.into())) {
        tracing::warn!(
            "the engine {engine} offers variants, but not {variant}, so it plays by the rules of chess; \
             for Fairy-Stockfish, give --engine-option {engine}:VariantPath=FILE"
        );
    }
}

/// The score on a line about the best move, from -1 to 1.
fn value_in(words: &[&str]) -> Option<f32> {
    let is_other_line = words.windows(2).any(|field| field[0] == "multipv" && field[1] != "1");
    if words.first() != Some(&"info") || words.contains(&"string") || is_other_line {
        return None;
    }
    let score = words.windows(3).find(|field| field[0] == "score")?;
    match (score[1], score[2].parse::<i32>().ok()?) {
        ("cp", centipawns) => Some((centipawns as f32 / 400.0).tanh()),
        ("mate", moves) => Some(if moves > 0 { 1.0 } else { -1.0 }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_best_lines_score_is_a_value() {
        let value = |line: &str| value_in(&line.split(' ').collect::<Vec<_>>());
        assert_eq!(value("info depth 3 multipv 1 score cp -400 pv e2e4"), Some(-1.0_f32.tanh()));
        assert_eq!(value("info score mate 3"), Some(1.0));
        assert_eq!(value("info score mate -1"), Some(-1.0));
        for line in ["info multipv 2 score cp 9", "info string score cp 9", "info score cp NaN", "info score"]
        {
            assert_eq!(value(line), None);
        }
    }
}
