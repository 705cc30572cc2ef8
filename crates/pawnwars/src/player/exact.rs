//! Perfect play, from the tablebase.

use super::{Proven, Thought};
use crate::{Line, Move, Outcome, Position, Solution, Tablebase};

/// `None` if the ending was not solved in time, or does not fit.
pub(super) fn thought(
    tablebase: &mut Tablebase,
    line: &Line,
    mut go_on: impl FnMut() -> bool,
) -> Option<Thought> {
    let solution = tablebase.solve_game(line, &mut go_on).ok()?;
    let (main_line, proven) = match solution.outcome() {
        Outcome::Win { plies } => {
            (to_the_end(tablebase, line, &solution, go_on), Some(Proven::Win { plies }))
        }
        Outcome::Loss { plies } => {
            (to_the_end(tablebase, line, &solution, go_on), Some(Proven::Loss { plies }))
        }
        Outcome::Draw => (vec![most_testing_draw(tablebase, line.position(), &solution, go_on)], None),
    };
    let weights = solution.policy();
    let total: f32 = weights.iter().sum();
    Some(Thought {
        best: main_line[0],
        value: solution.outcome().value().into(),
        policy: weights.iter().map(|weight| weight / total).collect(),
        simulations: 0,
        main_line,
        proven,
    })
}

/// It is cut short if the time is.
fn to_the_end(
    tablebase: &mut Tablebase,
    line: &Line,
    first: &Solution,
    mut go_on: impl FnMut() -> bool,
) -> Vec<Move> {
    let mut line = line.clone();
    let next = |&played: &Move| {
        line.play(played);
        (line.ending().is_none() && go_on()).then_some(())?;
        Some(tablebase.solve_game(&line, &mut go_on).ok()?.best_move())
    };
    std::iter::successors(Some(first.best_move()), next).collect()
}

/// The draw after which the greatest share of the replies would lose.
fn most_testing_draw(
    tablebase: &mut Tablebase,
    position: &Position,
    solution: &Solution,
    mut go_on: impl FnMut() -> bool,
) -> Move {
    let mut thousandths_losing = |played: Move| {
        let after = Some(position.play(played)).filter(|after| after.ending().is_none())?;
        let replies = tablebase.solve(&after, &mut go_on).ok()?;
        let losing = replies.moves().iter().filter(|(_, outcome)| *outcome < Outcome::Draw);
        Some(1000 * losing.count() / replies.moves().len())
    };
    let draws = solution.moves().iter().filter(|(_, outcome)| *outcome == Outcome::Draw);
    draws
        .map(|&(played, _)| played)
        .max_by_key(|&played| thousandths_losing(played))
        .unwrap_or(solution.best_move())
}
