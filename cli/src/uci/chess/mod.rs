//! The prover behind the protocol. It looks for a mate by either side, and judges nothing else.

mod inquiry;
mod search;

use std::sync::Arc;
use std::time::{Duration, Instant};

use plymill_chess::{MAX_DISTANCE, uci_text};
use plymill_mate::{Goal, Searcher, Table};
use shakmaty::{Chess, Move, Position};

use super::{Complaint, Engine, Inbox, Limits, tell};
use crate::exit::{Exit, print};
use crate::flags::PlayerSettings;
use search::Search;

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
    fn apply(&mut self, &PlayerSettings { bytes, .. }: &PlayerSettings) {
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
            position.play_unchecked(legal_move(&position, text)?);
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
        let mut moves = Vec::new();
        for text in &limits.search_moves {
            match legal_move(position, text) {
                Ok(played) => moves.push(played),
                Err(complaint) => tell(complaint)?,
            }
        }
        let within = limits.mate.or(limits.depth.map(|plies| plies.div_ceil(2)));
        let within = within.map(|moves| moves.clamp(1, MAX_DISTANCE.into()) as u8);
        let goal = if limits.mate.is_some() { Goal::Any } else { Goal::Shortest };
        let allowed = plymill_mate::Limits { time: limits.time_for(position.turn()), nodes: limits.nodes };
        let mut search = Search::new(position, &moves, within, goal);
        let mut told = None;
        let mut left = allowed;
        let mut goes_on = true;
        while goes_on {
            if left.nodes == Some(0) {
                search.stop();
            }
            goes_on = search.go_on(&mut self.searcher, left).map_err(Exit::failed)? && !inbox.wants_stop();
            left = allowed.less(start.elapsed(), search.nodes());
            // A limit on nodes waits for the line of a proved mate, but a clock does not.
            goes_on &= left.time != Some(Duration::ZERO);
            let line = search.line();
            let news = Some((line.is_none().then(|| search.no_mate_within()), line));
            if news != told {
                report(&search, start.elapsed())?;
                told = news;
            }
        }
        let best = match (search.line(), search.key_without_line()) {
            (Some(line), _) => line[0],
            (None, Some((key, moves))) => {
                print(format_args!("info score mate {moves} lowerbound pv {}", uci_text(key)))?;
                key
            }
            (None, None) => {
                let within = search.no_mate_within();
                tell(format_args!("no mate within {within} moves; the move is not a judged one"))?;
                moves.first().copied().unwrap_or(any_move)
            }
        };
        Ok(Some(uci_text(best)))
    }
}

fn legal_move(position: &Chess, text: &str) -> Result<Move, Complaint> {
    plymill_chess::legal_move(position, text).ok_or_else(|| Complaint::ChessMove(text.to_owned()))
}

fn report(search: &Search, time: Duration) -> Result<(), Exit> {
    let nodes = search.nodes();
    let rate = u128::from(nodes) * 1_000_000 / time.as_micros().max(1);
    let counts = format!("nodes {nodes} nps {rate} time {}", time.as_millis());
    let Some(line) = search.line() else {
        let depth = (2 * u32::from(search.no_mate_within())).saturating_sub(1);
        return print(format_args!("info depth {depth} {counts}"));
    };
    let plies = line.len();
    let sign = if plies.is_multiple_of(2) { "-" } else { "" };
    let line = Vec::from_iter(line.into_iter().map(uci_text)).join(" ");
    print(format_args!("info depth {plies} score mate {sign}{} {counts} pv {line}", plies.div_ceil(2)))
}
