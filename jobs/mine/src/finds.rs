//! Makes the rows of chances and of faults.

use plymill_chess::{MateIn, Mover, uci_text};
use plymill_mate::Chance;
use plymill_puzzles::{
    Game, GameFault, GameText, Key, Limit, Occasion, Played, Puzzle, Rejection, Row, Status, Task, Verdict,
    solution_findings,
};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode};

use crate::blocks::source;

/// A game, and where it stands in the job's input.
pub(crate) struct NumberedGame<'a> {
    pub number: u64,
    pub text: &'a GameText,
    pub game: Game,
}

impl NumberedGame<'_> {
    /// `previous` is the position one ply earlier, unless the game starts here.
    pub(crate) fn row_of_chance(
        &self,
        ply: usize,
        previous: Option<&Chess>,
        position: &Chess,
        chance: Chance,
    ) -> Row {
        let fen = |position| Fen::from_position(position, EnPassantMode::Legal).to_string();
        let distance = u32::from(chance.mate_in);
        let mate_in = MateIn::new(Mover::Attacks, chance.mate_in);
        let key = |&key| Key {
            uci: uci_text(key),
            san: SanPlus::from_move(position.clone(), key).to_string(),
            mate_in: distance,
        };
        let mut verdict = Verdict {
            fen: Some(fen(position)),
            status: Status::Mate,
            mate_in,
            no_mate_within: Some(chance.no_mate_within.into()),
            shortest: chance.is_proved,
            all_keys: chance.is_proved,
            keys: chance.keys.iter().map(key).collect(),
            line: chance.line.iter().copied().map(uci_text).collect(),
            limit: (!chance.is_proved).then_some(Limit::Nodes),
            nodes: chance.nodes,
            grade: plymill_grade::grade(position, &chance.line),
            ..Verdict::default()
        };
        verdict.findings =
            solution_findings(position, Task { claimed: mate_in, ..Task::default() }, distance, &verdict);
        let played = Played { uci: uci_text(self.game.moves[ply]), missed: chance.missed };
        let puzzle = Puzzle {
            fen: fen(previous.unwrap_or(position)),
            first_move: ply.checked_sub(1).map(|before| uci_text(self.game.moves[before])),
            claimed: mate_in,
            ..self.puzzle(self.text.line, ply, Some(played))
        };
        Row { index: 0, puzzle, verdict }
    }

    pub(crate) fn row_of_fault(&self, GameFault { line, cause }: &GameFault) -> Row {
        rejected(self.puzzle(*line, self.game.moves.len(), None), Rejection::Invalid(cause.clone()))
    }

    fn puzzle(&self, line: u64, ply: usize, played: Option<Played>) -> Puzzle {
        Puzzle {
            id: Some(format!("{}-{ply}", self.number)),
            source: source(&self.text.file, line),
            tags: self.game.tags.clone(),
            occasion: Some(Occasion { game: self.number, ply: ply as u32, played }),
            ..Puzzle::default()
        }
    }
}

/// For a text that is no game.
pub(crate) fn row_between_games(text: &GameText) -> Option<Row> {
    let puzzle = Puzzle { source: source(&text.file, text.line), ..Puzzle::default() };
    Some(rejected(puzzle, text.rejection.clone()?))
}

fn rejected(puzzle: Puzzle, rejection: Rejection) -> Row {
    let (status, cause) = match rejection {
        Rejection::Invalid(cause) => (Status::Invalid, cause),
        Rejection::Skipped(cause) => (Status::Skipped, cause),
    };
    Row { index: 0, puzzle, verdict: Verdict { status, message: Some(cause), ..Verdict::default() } }
}
