//! Finds the line by which a row's mate is graded.

use plymill_chess::{legal_move, parse_position};
use plymill_grade::{Grade, grade};
use shakmaty::Position;

use crate::{FindingKind, Row, StoredLine};

impl Row {
    /// By the stored solution if that is right and as long as the main line, and otherwise by the main line.
    pub fn grade(&self) -> Option<Grade> {
        let Self { puzzle, verdict, .. } = self;
        verdict.mate_in?;
        let (start, _) = parse_position(verdict.fen.as_ref()?).ok()?;
        let is_right = |stored: &StoredLine| {
            stored.moves.len() == verdict.line.len() && !verdict.kinds().contains(&FindingKind::WrongLine)
        };
        let stored = StoredLine::replay_all(&start, &puzzle.solution).into_iter().next().filter(is_right);
        stored.and_then(|stored| grade(&start, &stored.moves)).or_else(|| {
            let mut position = start.clone();
            let play = |uci: &String| legal_move(&position, uci).inspect(|&m| position.play_unchecked(m));
            grade(&start, &verdict.line.iter().map(play).collect::<Option<Vec<_>>>()?)
        })
    }
}
