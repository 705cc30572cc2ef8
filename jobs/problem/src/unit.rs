//! What a unit asks, and what comes of it.

use std::cmp::Ordering;
use std::time::Duration;

use plymill_chess::{Stipulation, Turn, Unopposed, UnopposedPlay, pass};
use plymill_mate::{Fork, Listing, Notes, Slice};
use plymill_problems::Wanted;
use plymill_tree::ForcedPhases;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position, Square};

pub(crate) type Line = Vec<UciMove>;

/// A position and what is asked of it.
#[derive(Clone, PartialEq)]
pub(crate) struct Diagram {
    pub fen: String,
    pub position: Chess,
    pub stipulation: Stipulation,
}

pub(crate) struct Question {
    pub diagram: Diagram,
    /// A second is begun only if the first ends within the slice.
    pub tasks: Vec<Task>,
    pub slice: Slice,
}

#[derive(Clone)]
pub(crate) enum Task {
    Lines {
        phase: Phase,
        forks: Vec<Fork>,
        most: usize,
    },
    Moves(Moves),
    /// Each key has its fewest moves.
    Phases {
        keys: Vec<(UciMove, u8)>,
        wanted: Wanted,
        notes: Notes,
    },
}

/// Which lines of help or series play are meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Solution,
    SetPlay,
}

/// Some moves of a position in forced play, the likeliest to decide first.
#[derive(Clone)]
pub(crate) struct Moves {
    pub path: Line,
    /// The attacker's moves.
    pub left: u8,
    pub moves: Vec<(UciMove, Standing)>,
}

/// How the attacker fares after a move. The numbers count his moves from the position before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// With the next number to try.
    Open(u8),
    Won(u8),
    Lost,
}

#[derive(Clone)]
pub(crate) struct Answer {
    pub diagram: Diagram,
    /// One for each task that was begun.
    pub outcomes: Vec<Outcome>,
    pub nodes: u64,
    pub time: Duration,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Outcome {
    Lines(Phase, Listing),
    Moves(Settled),
    /// The notes follow the task's. There are no phases if the slice ran out.
    Phases(Notes, Option<ForcedPhases>),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Settled {
    /// One for each move of the task.
    pub standings: Vec<Standing>,
    pub stop: Option<Stop>,
}

/// The move at which a slice ran out.
#[derive(Clone, PartialEq)]
pub(crate) struct Stop {
    pub place: usize,
    /// All of them, the likeliest to decide first.
    pub replies: Vec<UciMove>,
}

impl Diagram {
    /// The king that is mated or stalemated if the play is help or series play.
    pub(crate) fn king(&self) -> Square {
        let is_own = matches!(self.stipulation, Stipulation::Unopposed(play) if !play.starter_finishes());
        self.position
            .board()
            .king_of(self.position.turn() ^ !is_own)
            .expect("a valid position has both kings")
    }

    /// Where the lines of a phase start, and their rules. `None` if the problem has no such lines.
    pub(crate) fn lines_of(&self, phase: Phase) -> Option<(Chess, UnopposedPlay)> {
        let Stipulation::Unopposed(play) = self.stipulation else { return None };
        match phase {
            Phase::Solution => Some((self.position.clone(), play)),
            Phase::SetPlay if play.genre == Unopposed::Help && play.plies > 1 => {
                Some((pass(&self.position)?, UnopposedPlay { plies: play.plies - 1, ..play }))
            }
            Phase::SetPlay => None,
        }
    }
}

impl Task {
    /// This play, as it is to be asked after the whole search has come out so. `None` unless that has ended.
    pub(crate) fn following(mut self, search: &Self, outcome: &Outcome) -> Option<Self> {
        let has_ended = match (&mut self, search, outcome) {
            (Self::Lines { .. }, Self::Lines { most, .. }, Outcome::Lines(_, found)) => {
                found.rest.is_empty() && found.solutions.len() < *most
            }
            (Self::Phases { keys, .. }, Self::Moves(asked), Outcome::Moves(Settled { standings, .. })) => {
                let moves = asked.moves.iter().zip(standings);
                *keys = moves.filter_map(|(&(uci, _), standing)| Some((uci, standing.won()?))).collect();
                standings.iter().all(|standing| standing.open().is_none())
            }
            _ => false,
        };
        has_ended.then_some(self)
    }
}

impl Moves {
    pub(crate) fn are_attacks(&self) -> bool {
        self.path.len().is_multiple_of(2)
    }

    /// The turn that follows one of the moves, if it is tried with so many of the attacker's.
    pub(crate) fn turn_after(&self, moves: u8) -> Turn {
        if self.are_attacks() { Turn::Attack(moves) } else { Turn::Defence(moves) }.next()
    }
}

impl Standing {
    pub(crate) fn open(self) -> Option<u8> {
        if let Self::Open(moves) = self { Some(moves) } else { None }
    }

    pub(crate) fn won(self) -> Option<u8> {
        if let Self::Won(moves) = self { Some(moves) } else { None }
    }

    /// What it becomes once its next number has been tried, where the attacker has `left` moves.
    pub(crate) fn tried(self, wins: bool, left: u8) -> Self {
        match self {
            Self::Open(moves) if wins => Self::Won(moves),
            Self::Open(moves) if moves < left => Self::Open(moves + 1),
            Self::Open(_) => Self::Lost,
            settled => settled,
        }
    }

    /// Whether more search could make this of the other.
    pub(crate) fn may_follow(self, earlier: Self) -> bool {
        match (earlier, self) {
            (Self::Open(before), Self::Open(moves) | Self::Won(moves)) => moves >= before,
            (Self::Open(_), Self::Lost) => true,
            _ => self == earlier,
        }
    }
}

/// As their UCI text compares.
pub(crate) fn text_order(one: &[UciMove], other: &[UciMove]) -> Ordering {
    let letters = |uci: &UciMove| {
        let [from, to] = [uci.from(), uci.to()].map(|square| square.map(|square| square.flip_diagonal()));
        (from, to, uci.promotion().map(|role| role.char()))
    };
    let same = one.iter().zip(other).take_while(|(ours, theirs)| ours == theirs).count();
    one.get(same).map(letters).cmp(&other.get(same).map(letters))
}
