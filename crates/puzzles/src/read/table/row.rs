//! The record that a table's row makes.

use plymill_chess::excerpt;
use shakmaty::Color;

use super::columns::{Columns, Origin};
use crate::Puzzle;
use crate::read::claims::Claims;
use crate::read::draft::Draft;
use crate::read::{InputFormat, ReadOptions, lichess, prose, tags};

/// A longer cell is a remark, and not the task.
const MOST_WORDS_OF_A_TASK: usize = 9;

fn cell<'a>(cells: &[&'a str], index: Option<usize>) -> &'a str {
    index.and_then(|index| cells.get(index).copied()).unwrap_or_default()
}

impl Columns {
    pub(in crate::read) fn record(&self, cells: &[&str], options: &ReadOptions) -> Puzzle {
        let position = cell(cells, Some(self.fen));
        let mut draft = match self.origin {
            Origin::Other if !position.is_empty() => prose::only_record(position),
            _ => Puzzle { fen: position.to_owned(), ..Puzzle::default() }.into(),
        };
        let puzzle = &mut draft.puzzle;
        let id = Some(cell(cells, self.id)).filter(|id| !id.is_empty());
        puzzle.id = id.map(str::to_owned).or(puzzle.id.take());
        self.add_tags(cells, &mut puzzle.tags);
        if self.origin == Origin::Plymill {
            restore(puzzle);
        }
        if position.is_empty() {
            let row = excerpt(cells.join(" ").trim());
            puzzle.fault(format!("the row has no FEN in column {}: {row}", self.fen + 1));
            return draft.puzzle;
        }
        match self.origin {
            Origin::Lichess => {
                lichess::complete(puzzle, cell(cells, self.solution), cell(cells, self.themes));
                draft.puzzle
            }
            Origin::Plymill => {
                let claim_inferred = puzzle.claim_inferred;
                // Its line is the mate that was found, which claims nothing.
                draft.claims = Claims::of_signed(0);
                Puzzle { claim_inferred, ..self.complete(draft, cells, options) }
            }
            Origin::Other => {
                draft.may_start_early = Some(InputFormat::Csv);
                self.complete(draft, cells, options)
            }
        }
    }

    fn complete(&self, mut draft: Draft, cells: &[&str], options: &ReadOptions) -> Puzzle {
        let solution = cell(cells, self.solution);
        // A column named "moves" may hold their number.
        let claim = match cell(cells, self.claim).trim_start_matches('\'') {
            "" if solution.parse::<i32>().is_ok() => solution,
            claim => claim,
        };
        let stated = match Claims::of_stipulation(claim) {
            Some(claims) => claims,
            None if claim.is_empty() => Claims::default(),
            None if claim.contains(['=', '+']) => Claims::of_other(claim),
            None => {
                let cause =
                    format!("the claim, {}, is neither a number of moves nor a stipulation", excerpt(claim));
                draft.puzzle.fault(cause);
                Claims::default()
            }
        };
        draft.claims = stated.or(std::mem::take(&mut draft.claims));
        let lacks_claim = !draft.claims.says_task() && options.columns.claim.is_none();
        if lacks_claim || !draft.puzzle.fen.contains(' ') {
            let mut others = self.claims_in_other_cells(cells);
            others.stated.take_if(|_| !lacks_claim);
            draft.claims = std::mem::take(&mut draft.claims).or(others);
        }
        draft.weak_claims =
            Claims::in_text(cell(cells, self.themes)).or(std::mem::take(&mut draft.weak_claims));
        if !solution.is_empty() {
            draft.read_moves(&solution.replace(';', " "));
        }
        draft.finish(options)
    }

    /// Only words count, such as "Mate in two" under `type`. A sign such as `#7` may be a number.
    fn claims_in_other_cells(&self, cells: &[&str]) -> Claims {
        let is_other = |&at: &usize| ![Some(self.fen), self.solution, self.themes].contains(&Some(at));
        let texts = (0..cells.len()).filter(is_other).map(|at| cells[at]);
        let short =
            texts.filter(|text| text.contains(' ') && text.split(' ').count() <= MOST_WORDS_OF_A_TASK);
        let side = cell(cells, self.side).to_ascii_lowercase();
        let mover = side.parse().ok().or_else(|| Color::from_char(side.parse().ok()?));
        short.map(Claims::in_words).fold(Claims { mover, ..Claims::default() }, Claims::or)
    }

    fn add_tags(&self, cells: &[&str], tags: &mut Vec<(String, String)>) {
        let mut may_repeat = !tags.is_empty();
        tags.reserve(cells.len());
        for (index, &cell) in cells.iter().enumerate() {
            let name = match self.names.get(index).filter(|name| !name.is_empty()) {
                _ if index == self.fen || Some(index) == self.id => continue,
                Some(name) => name.clone(),
                None if cell.is_empty() => continue,
                None => {
                    may_repeat = true;
                    format!("column{}", index + 1)
                }
            };
            tags.push((name, cell.to_owned()));
        }
        if may_repeat {
            tags::make_unique(tags.iter_mut().map(|(name, _)| name));
        }
    }
}

/// Turns a row of Plymill's own results back into the record that it was made from.
fn restore(puzzle: &mut Puzzle) {
    let cells = std::mem::take(&mut puzzle.tags);
    let cell = |name| cells.iter().find(|cell| cell.0.eq_ignore_ascii_case(name)).map_or("", |cell| &cell.1);
    let unguarded = |text: &str| {
        text.strip_prefix('\'').filter(|text| crate::write::is_formula(text)).unwrap_or(text).to_owned()
    };
    let tags: serde_json::Map<_, _> = serde_json::from_str(cell("tags")).unwrap_or_default();
    puzzle.tags =
        tags.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned()))).collect();
    puzzle.id = puzzle.id.as_deref().map(unguarded);
    puzzle.restore_rejection(cell("status"), &unguarded(cell("message")));
    puzzle.claim_inferred = cell("claim_inferred").eq_ignore_ascii_case("true");
}
