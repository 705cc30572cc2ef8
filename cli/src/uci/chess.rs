//! The prover behind the protocol. It looks for a mate by the side to move, and judges nothing else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use plymill_chess::{MAX_DISTANCE, Mover, uci_text};
use plymill_mate::{Capacity, Control, Goal, Part, Plan, Problem, Searcher, Solution, Split, Table};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

use super::{Complaint, Engine, Inbox, Limits, tell};
use crate::exit::{Exit, print};

const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

pub(super) struct Prover {
    bytes: usize,
    searcher: Searcher,
    position: Option<Chess>,
}

impl Prover {
    pub(super) fn new(bytes: usize) -> Self {
        Self {
            bytes,
            searcher: Searcher::new(Arc::new(Table::new(bytes, 1))),
            position: Some(Chess::default()),
        }
    }
}

impl Engine for Prover {
    fn set_memory(&mut self, bytes: usize) {
        *self = Self { position: self.position.take(), ..Self::new(bytes) };
    }

    fn new_game(&mut self) {
        *self = Self::new(self.bytes);
    }

    fn set_position(&mut self, fen: Option<&str>, moves: &[&str]) -> Result<(), Complaint> {
        self.position = None;
        let start = fen.map(plymill_chess::parse_position).transpose();
        let mut position = start?.unwrap_or_default().0;
        for text in moves {
            let played = text.parse::<UciMove>().ok().and_then(|uci| uci.to_move(&position).ok());
            position.play_unchecked(played.ok_or_else(|| Complaint::ChessMove(text.to_string()))?);
        }
        self.position = Some(position);
        Ok(())
    }

    fn go(&mut self, limits: &Limits, inbox: &mut Inbox) -> Result<Option<String>, Exit> {
        let start = Instant::now();
        let Some(position) = &self.position else {
            return tell("there is no position to search").map(|()| None);
        };
        let Some(&any_move) = position.legal_moves().first() else {
            let score = if position.is_check() { "mate" } else { "cp" };
            return print(format_args!("info depth 0 score {score} 0")).map(|()| None);
        };
        let mate = limits.mate.filter(|&moves| moves > 0);
        let within = mate.or(limits.depth.map(|plies| plies.div_ceil(2)));
        let within = within.map(|moves| moves.min(MAX_DISTANCE.into()) as u8);
        let goal = if mate.is_some() { Goal::Any } else { Goal::Shortest };
        let allowed = plymill_mate::Limits { time: limits.time_for(position.turn()), nodes: limits.nodes };
        let mut plan =
            Plan::new(Problem::new(position.clone(), Mover::Attacks, within, goal), allowed, Split::Never);
        let mut told = None;
        while let Some(wanted) = plan.wanted().first().cloned() {
            let mut question = plan.question(&wanted);
            question.slice.time = question.slice.time.min(BETWEEN_LOOKS);
            let answer = self.searcher.answer(&question, &Control::default());
            plan.accept(&wanted, &answer, Capacity::default()).map_err(Exit::failed)?;
            let solution = plan.solution();
            let news = Some((solution.line.clone(), solution.no_mate_within));
            if news != told && (solution.mate_in.is_none() || !solution.line.is_empty()) {
                report(&solution, plan.cost().1, start.elapsed())?;
                told = news;
            }
            // A clock does not wait for the line.
            let is_late =
                wanted.part == Part::Line && allowed.time.is_some_and(|time| start.elapsed() > time);
            if is_late || inbox.wants_stop() {
                break;
            }
        }
        let solution = plan.solution();
        if solution.mate_in.is_none() {
            tell(format_args!(
                "no mate within {} moves; the move is not a judged one",
                solution.no_mate_within
            ))?;
        } else if solution.line.is_empty() {
            report(&solution, plan.cost().1, start.elapsed())?;
        }
        Ok(Some(uci_text(solution.keys.first().map_or(any_move, |key| key.played))))
    }
}

fn report(solution: &Solution, nodes: u64, time: Duration) -> Result<(), Exit> {
    let depth = (2 * u32::from(solution.mate_in.unwrap_or(solution.no_mate_within))).saturating_sub(1);
    let rate = u128::from(nodes) * 1_000_000 / time.as_micros().max(1);
    let counts = format!("nodes {nodes} nps {rate} time {}", time.as_millis());
    let Some(key) = solution.keys.first() else { return print(format_args!("info depth {depth} {counts}")) };
    let line = std::iter::once(key.played).chain(solution.line.iter().skip(1).copied());
    let line: Vec<_> = line.map(uci_text).collect();
    print(format_args!("info depth {depth} score mate {} {counts} pv {}", key.mate_in, line.join(" ")))
}
