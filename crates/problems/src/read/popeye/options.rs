//! Popeye's options, which Olive files also use.

use plymill_chess::excerpt;
use plymill_puzzles::Rejection;
use shakmaty::{Rank, Square};

use super::language::{Keywords, Language};
use super::men::squares;
use super::words::Words;

/// The options that say what Popeye prints, and when it stops.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PopeyeOptions {
    pub no_board: bool,
    pub variations: bool,
    pub set_play: bool,
    /// The most refutations that a try may have: 1 by `Try`, or any number by `Defence`.
    pub refutations: Option<u8>,
    pub no_trivial_tries: bool,
    pub no_threat: bool,
    pub no_short_variations: bool,
    pub stop_on_short_solutions: bool,
    pub mates_in_one: bool,
    pub move_numbers: bool,
    pub max_solutions: Option<u32>,
    /// In seconds.
    pub max_time: Option<u32>,
    /// The problems' stipulations already allow for it.
    pub white_to_play: bool,
    pub duplex: Option<Duplex>,
}

/// Whether the problem is solved with the sides' roles exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplex {
    AsWell,
    Instead,
}

/// All that the options of a record say.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub popeye: PopeyeOptions,
    /// The kings and rooks that may not castle. Twins do not move these squares.
    pub moved: Vec<Square>,
    pub en_passant: Option<Square>,
    /// Those that would leave out part of the search, by their English names.
    pub ignored: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Defence,
    Try,
    SetPlay,
    WhiteToPlay,
    Variations,
    MoveNumbers,
    NoBoard,
    NoThreat,
    NoShortVariations,
    TrivialTriesAvoid,
    MatesIn1,
    StopOnShort,
    MaxSolutions,
    MaxTime,
    Duplex(Duplex),
    NoCastling,
    EnPassant,
    /// It changes no answer. A number may follow.
    Idle(&'static str),
    /// It narrows Popeye's search, and so many numbers follow.
    Narrowing(&'static str, u8),
    /// It changes the rules.
    Unsupported(&'static str),
}

const fn idle(names: [&'static str; 3]) -> (Name, [&'static str; 3]) {
    (Name::Idle(names[0]), names)
}

const fn narrowing(numbers: u8, names: [&'static str; 3]) -> (Name, [&'static str; 3]) {
    (Name::Narrowing(names[0], numbers), names)
}

const fn unsupported(names: [&'static str; 3]) -> (Name, [&'static str; 3]) {
    (Name::Unsupported(names[0]), names)
}

const NAMES: &Keywords<Name> = &[
    (Name::Defence, ["Defence", "Widerlegung", "Defense"]),
    (Name::Defence, ["Defense", "Widerlegung", "Defense"]),
    (Name::Try, ["Try", "Verfuehrung", "Essais"]),
    (Name::SetPlay, ["SetPlay", "Satzspiel", "Apparent"]),
    (Name::WhiteToPlay, ["WhiteToPlay", "WeissBeginnt", "ApparentSeul"]),
    (Name::Variations, ["Variations", "Varianten", "Variantes"]),
    (Name::MoveNumbers, ["MoveNumbers", "Zugnummern", "Trace"]),
    (Name::NoBoard, ["NoBoard", "OhneBrett", "SansEchiquier"]),
    (Name::NoThreat, ["NoThreat", "OhneDrohung", "SansMenace"]),
    (Name::NoShortVariations, ["NoShortVariations", "OhneKurzVarianten", "SansVariantesCourtes"]),
    (
        Name::TrivialTriesAvoid,
        ["TrivialTriesAvoid", "TrivialeFehlversucheUnterdruecken", "TrivialEssaiSupprimer"],
    ),
    (Name::MatesIn1, ["MatesIn1", "MattsIn1", "MatsEn1"]),
    (Name::MatesIn1, ["MateIn1", "MattsIn1", "MatsEn1"]),
    (Name::StopOnShort, ["StopOnShortSolutions", "StopNachKurzloesungen", "FinApresSolutionsCourtes"]),
    (Name::MaxSolutions, ["MaxSolutions", "MaxLoesungen", "MaxSolutions"]),
    (Name::MaxTime, ["MaxTime", "MaxZeit", "MaxTemps"]),
    (Name::Duplex(Duplex::AsWell), ["Duplex"; 3]),
    (Name::Duplex(Duplex::Instead), ["HalfDuplex", "HalbDuplex", "DemiDuplex"]),
    (Name::NoCastling, ["NoCastling", "KeineRochade", "SansRoquer"]),
    (Name::EnPassant, ["EnPassant"; 3]),
    idle(["Intelligent"; 3]),
    idle(["KeepMatingPiece", "HalteMattsetzendenStein", "RetiensPieceMatante"]),
    idle(["Beep", "Pieps", "Bip"]),
    idle(["SuppressGrid", "OhneGitter", "SansGrille"]),
    idle(["WriteGrid", "ZeichneGitter", "AjouteGrille"]),
    narrowing(1, ["Threat", "Drohung", "Menace"]),
    narrowing(1, ["MaxFlightsquares", "MaxFluchtFelder", "MaxCasesFuites"]),
    narrowing(2, ["NonTrivial", "NichtTrivial", "NonTrivial"]),
    narrowing(1, ["StartMoveNumber", "StartZugnummer", "Enroute"]),
    narrowing(1, ["UpToMoveNumber", "BisZugnummer", "JusquAuCoup"]),
    unsupported(["NoWk", "OhneWk", "SansRB"]),
    unsupported(["NoBk", "OhneSk", "SansRN"]),
    unsupported(["PostKeyPlay", "NachSchluessel", "ApresCle"]),
    unsupported(["Quodlibet"; 3]),
    unsupported(["NullMoves", "NullZuege", "CoupsVides"]),
    unsupported(["GoalIsEnd", "ZielIstEnde", "ButEstFin"]),
    unsupported([
        "CastlingMutuallyExclusive",
        "RochadenGegenseitigAusschliessend",
        "RoquesMutuellementExclusifs",
    ]),
];

impl Options {
    /// Reads up to a word that is no option, or past one that is faulty or changes the rules.
    pub(crate) fn read(&mut self, words: &mut Words, language: Language) -> Result<(), Rejection> {
        while let Some((name, written)) =
            words.take_if(|word| Some((language.find(NAMES, word)?, word.to_owned())))
        {
            self.apply(name, words).map_err(|needed| match name {
                Name::Unsupported(name) => Rejection::Skipped(format!("it has the option {name}")),
                _ => Rejection::Invalid(format!("the option {} needs {needed}", excerpt(&written))),
            })?;
        }
        match words.peek().filter(|word| language.command(word).is_none()) {
            Some(word) if language.matches(NAMES, word).next().is_some() => {
                Err(Rejection::Invalid(format!("{} abbreviates more than one option", excerpt(word))))
            }
            _ => Ok(()),
        }
    }

    /// The error is what must follow the option.
    fn apply(&mut self, name: Name, words: &mut Words) -> Result<(), &'static str> {
        let mut number = || words.take_if(|word| word.parse::<u32>().ok()).ok_or("a number");
        let popeye = &mut self.popeye;
        match name {
            Name::Defence => popeye.refutations = Some(number()?.try_into().unwrap_or(u8::MAX)),
            Name::Try => popeye.refutations = Some(1),
            Name::SetPlay => popeye.set_play = true,
            Name::WhiteToPlay => popeye.white_to_play = true,
            Name::Variations => popeye.variations = true,
            Name::MoveNumbers => popeye.move_numbers = true,
            Name::NoBoard => popeye.no_board = true,
            Name::NoThreat => popeye.no_threat = true,
            Name::NoShortVariations => popeye.no_short_variations = true,
            Name::TrivialTriesAvoid => popeye.no_trivial_tries = true,
            Name::MatesIn1 => popeye.mates_in_one = true,
            Name::StopOnShort => popeye.stop_on_short_solutions = true,
            Name::MaxSolutions => popeye.max_solutions = Some(number()?),
            Name::MaxTime => popeye.max_time = Some(number()?),
            Name::Duplex(duplex) => drop(popeye.duplex.get_or_insert(duplex)),
            // As in Popeye, a second list takes the place of the first.
            Name::NoCastling => self.moved = square_list(words).ok_or("squares, such as a1h1")?,
            Name::EnPassant => {
                let passed = square_list(words).and_then(|squares| passed_square(&squares));
                self.en_passant = Some(passed.ok_or("the squares of a double step, such as d7d6d5")?);
            }
            Name::Idle(_) => drop(number()),
            Name::Narrowing(name, numbers) => {
                for _ in 0..numbers {
                    let is_number =
                        |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == ':' || c == '-');
                    words.take_if(|word| is_number(word).then_some(())).ok_or("a number")?;
                }
                if !self.ignored.contains(&name) {
                    self.ignored.push(name);
                }
            }
            Name::Unsupported(_) => return Err(""),
        }
        Ok(())
    }
}

/// They may also stand apart.
pub(crate) fn square_list(words: &mut Words) -> Option<Vec<Square>> {
    let all: Vec<_> = std::iter::from_fn(|| words.take_if(squares)).take(64).flatten().collect();
    (!all.is_empty()).then_some(all)
}

/// Older versions of Popeye took the square alone.
fn passed_square(squares: &[Square]) -> Option<Square> {
    let middle = match *squares {
        [passed] | [_, passed, _] => passed,
        [from, to] if from.file() == to.file() && from.distance(to) == 2 => from.min(to).offset(8)?,
        _ => return None,
    };
    let is_straight = squares.iter().all(|square| square.file() == middle.file());
    (is_straight && [Rank::Third, Rank::Sixth].contains(&middle.rank())).then_some(middle)
}
