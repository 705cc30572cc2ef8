//! A whole game in a few hundred bytes. `docs/pawn-wars.md` has the format.

use arrayvec::ArrayVec;
use plymill_net::{Kernel, MOST_MOVES};
use shakmaty::Color;

use crate::rules::Line;
use crate::search::Decision;
use crate::{EXACT_PAWNS, Ending, FenError, Move, Position, Solution};

/// Of a game that the rules ended.
const PLAYED_OUT: u8 = 1;
/// Of a game that stops with its first ply of few enough pawns for the tablebase, whose value is the result.
const SOLVED: u8 = 2;
const VALUE_SCALE: f32 = i16::MAX as f32;

#[derive(Clone, Debug, thiserror::Error)]
pub enum RecordError {
    #[error("the record has version {0}, and this release reads up to version {SOLVED}")]
    Version(u8),
    #[error("the record stops before the game is over")]
    CutShort,
    #[error("the record goes on after the game is over")]
    TooLong,
    #[error("the record's kernel {0} is unknown")]
    Kernel(u8),
    #[error("the record's start: {0}")]
    Start(#[from] FenError),
    #[error("ply {0} has an illegal move, no policy or an impossible value")]
    Ply(usize),
}

/// A game's record while it is played.
#[derive(Default)]
pub struct Recorder {
    start: Position,
    plies: Vec<u8>,
    is_solved: bool,
}

impl Recorder {
    pub fn new(start: Position) -> Self {
        Self { start, plies: Vec::with_capacity(1024), is_solved: false }
    }

    pub(crate) fn push(&mut self, Decision { chosen, policy, value }: &Decision) {
        self.push_ply(*chosen, policy, *value);
    }

    /// `played` must be one of the position's moves, and `policy` in their order. Without a policy, all
    /// the weight is on the move played. `value` is the mover's, from -1 to 1.
    pub fn push_move(&mut self, position: &Position, played: Move, policy: Option<&[f32]>, value: f32) {
        let moves = position.moves();
        let chosen = moves.iter().position(|&legal| legal == played).expect("the move is legal");
        let one_hot: ArrayVec<f32, MOST_MOVES> =
            moves.iter().map(|&legal| f32::from(legal == played)).collect();
        self.push_ply(chosen, policy.unwrap_or(&one_hot), value);
    }

    pub(crate) fn push_solved(&mut self, position: &Position, solution: &Solution) {
        self.push_move(
            position,
            solution.best_move(),
            Some(&solution.policy()),
            solution.outcome().value().into(),
        );
        self.is_solved = true;
    }

    fn push_ply(&mut self, chosen: usize, policy: &[f32], value: f32) {
        self.plies.push(chosen as u8);
        self.plies.extend(((value.clamp(-1.0, 1.0) * VALUE_SCALE) as i16).to_le_bytes());
        // The square root spends the byte's steps on small weights, where they matter more.
        let scale = 1.0 / policy.iter().copied().fold(0.0, f32::max);
        self.plies.extend(policy.iter().map(|weight| (255.0 * (weight * scale).sqrt() + 0.5) as u8));
    }

    /// `kernel_code` is 0 if no network played.
    pub fn finish(&self, number: u64, kernel_code: u8, simulations: u64) -> Vec<u8> {
        let fen = self.start.to_string();
        let numbers = [number, simulations].map(u64::to_le_bytes);
        let version = if self.is_solved { SOLVED } else { PLAYED_OUT };
        [&[version, kernel_code], numbers.as_flattened(), &[fen.len() as u8], fen.as_bytes(), &self.plies]
            .concat()
    }
}

/// A record that has been replayed to its end.
#[derive(Clone, Debug)]
pub struct Game {
    number: u64,
    kernel: Option<Kernel>,
    simulations: u64,
    start: Position,
    plies: Vec<u8>,
    ply_count: usize,
    king_moves: usize,
    /// Whether a move was played in a position that the tablebase holds.
    has_small_ending: bool,
    end: Position,
    ending: Ending,
}

#[derive(Clone, Debug)]
pub struct Ply {
    pub position: Position,
    pub played: Move,
    /// Every legal move, with weights that sum to 1.
    pub policy: ArrayVec<(Move, f32), MOST_MOVES>,
    /// For the mover.
    pub search_value: f32,
}

/// A ply as it is stored.
struct Packed<'a> {
    chosen: usize,
    value: i16,
    weights: &'a [u8],
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], RecordError> {
    let (first, rest) = bytes.split_first_chunk().ok_or(RecordError::CutShort)?;
    *bytes = rest;
    Ok(*first)
}

fn take_ply<'a>(bytes: &mut &'a [u8], moves: usize) -> Result<Packed<'a>, RecordError> {
    let [chosen, value @ ..] = take::<3>(bytes)?;
    let weights = bytes.split_off(..moves).ok_or(RecordError::CutShort)?;
    Ok(Packed { chosen: chosen.into(), value: i16::from_le_bytes(value), weights })
}

impl Game {
    pub fn decode(mut record: &[u8]) -> Result<Self, RecordError> {
        let rest = &mut record;
        let (version, kernel) = match take(rest)? {
            [version @ (PLAYED_OUT | SOLVED), 0] => (version, None),
            [version @ (PLAYED_OUT | SOLVED), code] => {
                (version, Some(Kernel::from_code(code).ok_or(RecordError::Kernel(code))?))
            }
            [version, _] => return Err(RecordError::Version(version)),
        };
        let number = u64::from_le_bytes(take(rest)?);
        let simulations = u64::from_le_bytes(take(rest)?);
        let [fen_length] = take(rest)?;
        let fen = rest.split_off(..fen_length.into()).ok_or(RecordError::CutShort)?;
        let start = Position::parse_opening(&String::from_utf8_lossy(fen))?;

        let plies = *rest;
        let mut line = Line::new(start);
        let mut ply_count = 0;
        let mut king_moves = 0;
        let mut has_small_ending = false;
        let ending = loop {
            if let Some(ending) = line.ending() {
                break ending;
            }
            let moves = line.position().moves();
            let Packed { chosen, value, weights } = take_ply(rest, moves.len())?;
            ply_count += 1;
            let played = moves.get(chosen).filter(|_| weights.contains(&u8::MAX) && value != i16::MIN);
            let played = *played.ok_or(RecordError::Ply(ply_count))?;
            king_moves += usize::from(played.by_king);
            let mover = line.position().turn();
            has_small_ending = line.position().pawn_count() <= EXACT_PAWNS;
            line.play(played);
            if version == SOLVED && has_small_ending {
                break match value {
                    0 => Ending::Solved { winner: None },
                    _ if value.abs() == i16::MAX => Ending::Solved { winner: Some(mover ^ (value < 0)) },
                    _ => return Err(RecordError::Ply(ply_count)),
                };
            }
        };
        if !rest.is_empty() {
            return Err(RecordError::TooLong);
        }
        Ok(Self {
            number,
            kernel,
            simulations,
            start,
            plies: plies.to_vec(),
            ply_count,
            king_moves,
            has_small_ending,
            end: *line.position(),
            ending,
        })
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// The inference kernel that played it, or `plain`.
    pub fn kernel(&self) -> &'static str {
        self.kernel.map_or("plain", Kernel::name)
    }

    /// Whether the two must be the same game, if one release played both from the same settings.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        self.kernel == other.kernel && self.kernel.is_none_or(Kernel::is_repeatable)
    }

    /// Whether it ends where a game with exact endings would, or one without.
    pub fn stops_as_asked(&self, exact_endings: bool) -> bool {
        matches!(self.ending, Ending::Solved { .. }) == (exact_endings && self.has_small_ending)
    }

    pub fn simulations(&self) -> u64 {
        self.simulations
    }

    pub fn start(&self) -> Position {
        self.start
    }

    pub fn ending(&self) -> Ending {
        self.ending
    }

    pub fn winner(&self) -> Option<Color> {
        self.ending.winner(&self.end)
    }

    pub fn ply_count(&self) -> usize {
        self.ply_count
    }

    pub fn king_moves(&self) -> usize {
        self.king_moves
    }

    pub fn plies(&self) -> impl Iterator<Item = Ply> {
        let mut rest = self.plies.as_slice();
        let mut next = self.start;
        std::iter::from_fn(move || {
            let position = next;
            let moves = next.moves();
            let Packed { chosen, value, weights } = take_ply(&mut rest, moves.len()).ok()?;
            let squares = weights.iter().map(|&weight| f32::from(weight) * f32::from(weight));
            let total: f32 = squares.clone().sum();
            let policy = moves.iter().copied().zip(squares.map(|square| square / total)).collect();
            next = position.play(moves[chosen]);
            Some(Ply {
                position,
                played: moves[chosen],
                policy,
                search_value: f32::from(value) / VALUE_SCALE,
            })
        })
    }
}
