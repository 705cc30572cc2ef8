//! Pawn Wars behind the protocol.

use std::time::{Duration, Instant};

use plymill_pawnwars::{Line, Player, Position, Proven, Thought};

use super::{Complaint, Engine, Inbox, Limits, tell};
use crate::exit::{Exit, print};
use crate::flags::PlayerSettings;

const BETWEEN_REPORTS: Duration = Duration::from_millis(500);
/// The search has no depth, so `go depth` doubles its simulations with each ply, up to this one.
const DEEPEST: u64 = 15;

pub(super) struct PawnWars {
    player: Player,
    per_look: u64,
    line: Option<Line>,
}

impl PawnWars {
    pub(super) fn new(settings: &PlayerSettings) -> Self {
        Self {
            player: settings.player(),
            per_look: settings.simulations_per_look(),
            line: Some(Line::default()),
        }
    }
}

impl Engine for PawnWars {
    fn apply(&mut self, settings: &PlayerSettings) {
        self.player = settings.player();
    }

    fn new_game(&mut self) {
        self.player.new_game();
        self.line = Some(Line::default());
    }

    fn set_position(&mut self, fen: Option<&str>, moves: &[&str]) -> Result<(), Complaint> {
        self.line = None;
        let start = fen.map_or(Ok(Position::default()), str::parse);
        let mut line = Line::new(start?);
        for text in moves {
            let played = line.position().parse_move(text);
            line.play(played.ok_or_else(|| Complaint::PawnWarsMove(text.to_string(), *line.position()))?);
        }
        self.line = Some(line);
        Ok(())
    }

    fn go(&mut self, limits: &Limits, inbox: &mut Inbox) -> Result<Option<String>, Exit> {
        let start = Instant::now();
        let Some(line) = &self.line else { return tell("there is no position to search").map(|()| None) };
        if let Some(ending) = line.ending() {
            tell(format_args!("the game is over ({})", ending.name().replace('_', " ")))?;
            let score = if ending.winner(line.position()).is_some() { "mate" } else { "cp" };
            return print(format_args!("info depth 0 score {score} 0")).map(|()| None);
        }
        if !limits.search_moves.is_empty() {
            tell("searchmoves is ignored in Pawn Wars")?;
        }
        let by_depth = limits.depth.or(limits.mate.map(|_| DEEPEST)).map(|depth| 32 << depth.min(DEEPEST));
        let most = limits.nodes.into_iter().chain(by_depth).min().unwrap_or(u64::MAX);
        let time = limits.time_for(line.position().turn()).unwrap_or(Duration::MAX);
        // Half the time is kept for a search, in case the ending is not solved by then.
        if let Some(thought) = self.player.look_up(line, || start.elapsed() < time / 2) {
            return report(&thought, 0, start.elapsed()).map(|()| Some(thought.best.to_string()));
        }
        let per_look = self.per_look;
        let mut nodes = 0;
        self.player.think(line, |_| false);
        loop {
            let report_at = start.elapsed() + BETWEEN_REPORTS;
            let mut is_pause = false;
            let thought = self.player.think_further(|done| {
                if done % per_look == per_look - 1 {
                    let elapsed = start.elapsed();
                    if elapsed >= time || inbox.wants_stop() {
                        return false;
                    }
                    is_pause = elapsed >= report_at;
                }
                !is_pause && nodes + done < most
            });
            if let Err(cause) = self.player.check_network() {
                return tell(format_args!("the network: {cause}")).map(|()| None);
            }
            nodes += thought.simulations;
            report(&thought, nodes, start.elapsed())?;
            if !is_pause {
                return Ok(Some(thought.best.to_string()));
            }
        }
    }
}

fn report(thought: &Thought, nodes: u64, time: Duration) -> Result<(), Exit> {
    let score = match thought.proven {
        Some(Proven::Win { plies }) => format!("mate {}", plies.div_ceil(2)),
        Some(Proven::Loss { plies }) => format!("mate -{}", plies / 2),
        None => format!("cp {}", (300.0 * thought.value.clamp(-0.999, 0.999).atanh()).round() as i32),
    };
    let moves: Vec<_> = thought.main_line.iter().map(ToString::to_string).collect();
    let depth = moves.len();
    let rate = u128::from(nodes) * 1_000_000 / time.as_micros().max(1);
    let time = time.as_millis();
    let moves = moves.join(" ");
    print(format_args!("info depth {depth} score {score} nodes {nodes} nps {rate} time {time} pv {moves}"))
}
