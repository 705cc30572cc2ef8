//! Positions, moves and mate distances, on top of shakmaty. It knows nothing of searches or of puzzle files.
//!
//! ```
//! use plymill_chess::{moves_in_text_order, parse_position, uci_text};
//!
//! let (position, irregularities) = parse_position("k7/8/8/8/8/8/8/K7 w Q -")?;
//! assert_eq!(irregularities[0].to_string(), "dropped the impossible castling rights Q");
//! assert_eq!(uci_text(moves_in_text_order(&position)[0]), "a1a2");
//! # Ok::<(), plymill_chess::PositionError>(())
//! ```

mod excerpt;
mod fen;
mod forced;
mod mate_in;
mod moves;
mod position;
mod position_key;
mod stipulation;
mod unopposed;

pub use excerpt::{excerpt, printable};
pub use fen::{CASTLING_RIGHTS, fen_text};
pub use forced::Turn;
pub use mate_in::{DRAWING_CLOCK, MAX_DISTANCE, MateIn, Mover};
pub use moves::{after, after_line, legal_move, moves_in_text_order, pass, uci_text, worth};
pub use position::{Irregularity, PositionError, parse_position};
pub use position_key::PositionKey;
pub use stipulation::{Aim, Forced, ForcedPlay, Stipulation, StipulationError, Unopposed, UnopposedPlay};
