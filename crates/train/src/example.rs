//! What a network learns from one position: compact in the window, and spelled out in a batch.

use arrayvec::ArrayVec;
use plymill_net::{Evaluation, MOST_MOVES};
use plymill_pawnwars::{Game, Position};

#[derive(Clone)]
pub struct Sample {
    position: Position,
    value: f32,
    /// The square roots of the policy, as in a game's record.
    roots: [u8; MOST_MOVES],
}

#[derive(Clone, Default)]
pub(crate) struct Example {
    /// Its planes and legal moves.
    pub question: Evaluation,
    /// For each legal move. It sums to 1.
    pub policy: ArrayVec<f32, MOST_MOVES>,
    /// From -1 to 1, for the mover.
    pub value: f32,
}

impl Sample {
    /// Appends a sample for each ply. Its value is TD(`lambda`) over the search's values and the result.
    pub fn extend_from(samples: &mut Vec<Self>, game: &Game, lambda: f32) {
        let first = samples.len();
        samples.extend(game.plies().map(|ply| {
            let mut roots = [0; MOST_MOVES];
            let top = ply.policy.iter().map(|entry| entry.1).fold(0.0, f32::max);
            for (root, (_, weight)) in roots.iter_mut().zip(&ply.policy) {
                *root = (255.0 * (weight / top).sqrt() + 0.5) as u8;
            }
            Self { position: ply.position, value: ply.search_value, roots }
        }));
        let mut for_white = game.winner().map_or(0.0, |winner| winner.fold_wb(1.0, -1.0));
        for sample in samples[first..].iter_mut().rev() {
            let sign = sample.position.turn().fold_wb(1.0, -1.0);
            sample.value = (1.0 - lambda) * sample.value + lambda * sign * for_white;
            for_white = sign * sample.value;
        }
    }

    pub(crate) fn example(&self, mirrored: bool) -> Example {
        let mut question = self.position.evaluation();
        if mirrored {
            question.planes = question.planes.map(|plane| plane.reverse_bits().swap_bytes());
            question.moves.iter_mut().for_each(|index| *index = mirrored_move(*index));
        }
        let weights =
            self.roots[..question.moves.len()].iter().map(|&root| f32::from(root) * f32::from(root));
        let scale = 1.0 / weights.clone().sum::<f32>();
        Example { policy: weights.map(|weight| weight * scale).collect(), question, value: self.value }
    }
}

fn mirrored_move(index: u16) -> u16 {
    /// Clockwise from north, and then the double push.
    const DIRECTIONS: [u16; 9] = [0, 7, 6, 5, 4, 3, 2, 1, 8];
    64 * DIRECTIONS[usize::from(index / 64)] + ((index % 64) ^ 7)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::games;

    #[test]
    fn a_mirrored_example_is_the_example_of_the_mirrored_position() {
        let mut samples = Vec::new();
        games(20).iter().for_each(|game| Sample::extend_from(&mut samples, game, 0.5));
        for sample in samples.iter().filter(|sample| sample.position.to_string().contains(" - - ")) {
            let fen = sample.position.to_string();
            let (board, rest) = fen.split_once(' ').unwrap();
            let ranks: Vec<String> = board.split('/').map(|rank| rank.chars().rev().collect()).collect();
            let mut expected =
                format!("{} {rest}", ranks.join("/")).parse::<Position>().unwrap().evaluation();
            let mut mirrored = sample.example(true).question;
            [&mut expected, &mut mirrored].into_iter().for_each(|question| question.moves.sort_unstable());
            assert_eq!((mirrored.planes, mirrored.moves), (expected.planes, expected.moves), "{fen}");
        }
    }

    #[test]
    fn the_value_target_runs_from_the_searchs_value_to_the_result() {
        for game in games(20) {
            let [searched, mixed, results] = [0.0, 0.85, 1.0].map(|lambda| {
                let mut samples = Vec::new();
                Sample::extend_from(&mut samples, &game, lambda);
                samples
            });
            for (at, ply) in game.plies().enumerate() {
                let result = game
                    .winner()
                    .map_or(0.0, |winner| if winner == ply.position.turn() { 1.0 } else { -1.0 });
                assert_eq!((searched[at].value, results[at].value), (ply.search_value, result));
                let later = mixed.get(at + 1).map_or(result, |next| -next.value);
                assert!((mixed[at].value - 0.15 * ply.search_value - 0.85 * later).abs() < 1e-6);
                let policy = searched[at].example(false).policy;
                assert!(policy.iter().zip(&ply.policy).all(|(ours, theirs)| (ours - theirs.1).abs() < 1e-6));
            }
        }
    }
}
