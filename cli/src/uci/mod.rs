//! The Universal Chess Interface: the commands, apart from the game that is played.

mod chess;
mod inbox;
mod limits;
mod pawnwars;

use std::fmt::Display;

use crate::exit::{Exit, print};
use crate::flags::PlayerSettings;
use chess::Prover;
use inbox::Inbox;
pub(crate) use inbox::read_line;
use limits::Limits;
use pawnwars::PawnWars;

const MOST_MEGABYTES: usize = 1 << 15;
const NO_MOVE: &str = "0000";

/// What is wrong with a command.
#[derive(Debug, thiserror::Error)]
enum Complaint {
    #[error("bad position: {0}")]
    ChessPosition(#[from] plymill_chess::PositionError),
    #[error("bad position: {0}")]
    PawnWarsPosition(#[from] plymill_pawnwars::FenError),
    #[error("{0:?} is not a legal move")]
    ChessMove(String),
    #[error("{0:?} is not a legal move in {1}")]
    PawnWarsMove(String, plymill_pawnwars::Position),
    #[error("Hash is from 1 to {MOST_MEGABYTES}, not {0:?}")]
    Hash(String),
    #[error("no memory for a Hash of {0}")]
    NoMemory(String),
    #[error("UCI_Variant is chess or pawnwars, not {0:?}")]
    Variant(String),
    #[error("ExactEndings is true or false, not {0:?}")]
    ExactEndings(String),
    #[error("the search has one thread")]
    Threads,
    #[error("no option is named {0:?}")]
    Option(String),
}

/// What the protocol needs of a game. Errors are told to the user, and the session goes on.
trait Engine {
    /// The position stays.
    fn apply(&mut self, settings: &PlayerSettings);

    fn new_game(&mut self);

    /// `fen` is absent for the game's start. After an error there is no position.
    fn set_position(&mut self, fen: Option<&str>, moves: &[&str]) -> Result<(), Complaint>;

    /// Prints its `info` lines, and returns the best move if there is one.
    fn go(&mut self, limits: &Limits, inbox: &mut Inbox) -> Result<Option<String>, Exit>;
}

/// The engine of the chosen variant, and what a change of variant keeps.
struct Session {
    engine: Box<dyn Engine>,
    settings: PlayerSettings,
}

#[derive(Clone, Copy)]
pub(crate) enum Variant {
    Chess,
    PawnWars,
}

impl Variant {
    const ALL: [Self; 2] = [Self::Chess, Self::PawnWars];

    fn name(self) -> &'static str {
        match self {
            Self::Chess => "chess",
            Self::PawnWars => "pawnwars",
        }
    }

    fn engine(self, settings: &PlayerSettings) -> Box<dyn Engine> {
        match self {
            Self::Chess => Box::new(Prover::new(settings.bytes)),
            Self::PawnWars => Box::new(PawnWars::new(settings)),
        }
    }
}

/// Answers standard input until `quit` or its end.
pub(crate) fn serve(variant: Variant, settings: PlayerSettings) -> Result<(), Exit> {
    let exact_endings = settings.exact_endings;
    let mut inbox = Inbox::open();
    let mut session = Session { engine: variant.engine(&settings), settings };
    while let Some(line) = inbox.next() {
        let engine = &mut *session.engine;
        let words: Vec<_> = line.split_whitespace().collect();
        let outcome = match words[..] {
            ["uci", ..] => Ok(introduce(variant, exact_endings)?),
            ["isready", ..] => Ok(print("readyok")?),
            ["setoption", ref rest @ ..] => set_option(&mut session, rest),
            ["ucinewgame", ..] => {
                engine.new_game();
                Ok(())
            }
            ["position", ref rest @ ..] => set_position(engine, rest),
            ["go", ref rest @ ..] => Ok(go(engine, rest, &mut inbox)?),
            ["quit", ..] => break,
            _ => Ok(()),
        };
        outcome.or_else(tell)?;
    }
    Ok(())
}

fn tell(message: impl Display) -> Result<(), Exit> {
    print(format_args!("info string {message}"))
}

fn introduce(variant: Variant, exact_endings: bool) -> Result<(), Exit> {
    print(format_args!(
        "id name Plymill {}\n\
         id author the Plymill authors\n\
         option name Hash type spin default {} min 1 max {MOST_MEGABYTES}\n\
         option name Threads type spin default 1 min 1 max 1\n\
         option name ExactEndings type check default {exact_endings}\n\
         option name UCI_Variant type combo default {} var chess var pawnwars\n\
         uciok",
        env!("CARGO_PKG_VERSION"),
        PlayerSettings::DEFAULT_MEGABYTES,
        variant.name()
    ))
}

/// The words before `keyword`, and those after it.
fn split_at<'a>(words: &'a [&'a str], keyword: &str) -> (&'a [&'a str], &'a [&'a str]) {
    words.iter().position(|word| *word == keyword).map_or((words, &[]), |at| (&words[..at], &words[at + 1..]))
}

fn set_option(session: &mut Session, words: &[&str]) -> Result<(), Complaint> {
    let (name, value) = split_at(split_at(words, "name").1, "value");
    let name = name.join(" ");
    let value = value.join(" ");
    match name.to_ascii_lowercase().as_str() {
        "hash" => {
            let megabytes = value.parse().ok().filter(|megabytes| (1..=MOST_MEGABYTES).contains(megabytes));
            let bytes = megabytes.ok_or_else(|| Complaint::Hash(value.clone()))? << 20;
            Vec::<u8>::new().try_reserve(bytes).map_err(|_| Complaint::NoMemory(value))?;
            session.settings.bytes = bytes;
            session.engine.apply(&session.settings);
            Ok(())
        }
        "exactendings" => {
            session.settings.exact_endings =
                value.to_ascii_lowercase().parse().map_err(|_| Complaint::ExactEndings(value))?;
            session.engine.apply(&session.settings);
            Ok(())
        }
        // Many programs set it without looking whether it is offered.
        "threads" if value == "1" => Ok(()),
        "threads" => Err(Complaint::Threads),
        "uci_variant" => {
            let variant = Variant::ALL.into_iter().find(|variant| value.eq_ignore_ascii_case(variant.name()));
            let variant = variant.ok_or(Complaint::Variant(value))?;
            session.engine = variant.engine(&session.settings);
            Ok(())
        }
        _ => Err(Complaint::Option(name)),
    }
}

fn set_position(engine: &mut dyn Engine, words: &[&str]) -> Result<(), Complaint> {
    match split_at(words, "moves") {
        (["startpos"], moves) => engine.set_position(None, moves),
        // Anything else fails as a FEN, and so leaves no position behind.
        (["fen", fen @ ..] | fen, moves) => engine.set_position(Some(&fen.join(" ")), moves),
    }
}

fn go(engine: &mut dyn Engine, words: &[&str], inbox: &mut Inbox) -> Result<(), Exit> {
    let (limits, complaints) = Limits::parse(words);
    complaints.into_iter().try_for_each(tell)?;
    inbox.begin_search(limits.is_infinite());
    let best = engine.go(&limits, inbox)?;
    inbox.end_search();
    print(format_args!("bestmove {}", best.as_deref().unwrap_or(NO_MOVE)))
}
