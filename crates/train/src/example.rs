//! What a network learns from one position: compact in the window, and spelled out in a batch.

use arrayvec::ArrayVec;
use plymill_net::{Evaluation, MOST_MOVES, mirrored_move};
use plymill_pawnwars::{Game, Ply, Position, drills};

use crate::{Learning, Settings};

#[derive(Clone)]
pub struct Sample {
    position: Position,
    value: f32,
    /// The square roots of the policy, as in a game's record.
    roots: [u8; MOST_MOVES],
    images: Images,
}

/// Which of a position and its mirror image may be learned from.
#[derive(Clone, Copy)]
enum Images {
    Both,
    Own,
    Mirrored,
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
    fn new(position: Position, value: f32, policy: impl Iterator<Item = f32> + Clone) -> Self {
        let mut roots = [0; MOST_MOVES];
        let top = policy.clone().fold(0.0, f32::max);
        for (root, weight) in roots.iter_mut().zip(policy) {
            *root = (255.0 * (weight / top).sqrt() + 0.5) as u8;
        }
        Self { position, value, roots, images: Images::Both }
    }

    /// Appends a sample for each ply. Its value is TD(`lambda`) over the search's values and the result.
    pub fn extend_from(samples: &mut Vec<Self>, game: &Game, lambda: f32) {
        let for_white = game.winner().map_or(0.0, |winner| winner.fold_wb(1.0, -1.0));
        Self::extend_from_plies(samples, game.plies(), for_white, lambda);
    }

    /// The same for plies that follow each other in a game with this result.
    pub fn extend_from_plies(
        samples: &mut Vec<Self>,
        plies: impl Iterator<Item = Ply>,
        mut for_white: f32,
        lambda: f32,
    ) {
        let first = samples.len();
        samples
            .extend(plies.map(|ply| {
                Self::new(ply.position, ply.search_value, ply.policy.iter().map(|entry| entry.1))
            }));
        for sample in samples[first..].iter_mut().rev() {
            let sign = sample.position.turn().fold_wb(1.0, -1.0);
            sample.value = (1.0 - lambda) * sample.value + lambda * sign * for_white;
            for_white = sign * sample.value;
        }
    }

    /// Readies a generation's samples for the window, as the settings say. `number` tells it from the run's others.
    pub fn prepare(samples: &mut Vec<Self>, settings: &Settings, number: u64) {
        let Learning { hold_out, mirror, drills: share, .. } = settings.learning;
        let wanted = if settings.selfplay.exact_endings { samples.len() as f32 * share } else { 0.0 };
        if hold_out {
            samples.retain_mut(|sample| sample.keep_to_fitted(mirror));
        }
        let solved = drills(settings.selfplay.seed, number).filter_map(|(position, solution)| {
            let mut sample =
                Self::new(position, solution.outcome().value().into(), solution.policy().into_iter());
            sample.keep_to_fitted(mirror).then_some(sample)
        });
        samples.extend(solved.take(wanted as usize));
    }

    /// Returns whether any image is left.
    fn keep_to_fitted(&mut self, may_mirror: bool) -> bool {
        self.images =
            match (self.position.may_be_fitted(), may_mirror && self.position.mirrored().may_be_fitted()) {
                (true, true) => Images::Both,
                (true, false) => Images::Own,
                (false, true) => Images::Mirrored,
                (false, false) => return false,
            };
        true
    }

    pub(crate) fn example(&self, mirrored: bool) -> Example {
        let mirrored = match self.images {
            Images::Both => mirrored,
            Images::Own => false,
            Images::Mirrored => true,
        };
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
    fn drills_come_with_exact_endings_and_no_held_out_image_is_learned_from() {
        let mut played = Vec::new();
        games(20).iter().for_each(|game| Sample::extend_from(&mut played, game, 0.5));
        let mut settings = Settings::default();
        let prepared = |settings: &Settings| {
            let mut samples = played.clone();
            Sample::prepare(&mut samples, settings, 1);
            samples
        };
        assert_eq!(prepared(&settings).len(), played.len());
        settings.selfplay.exact_endings = true;
        assert_eq!(prepared(&settings).len(), played.len() * 115 / 100);
        settings.learning.hold_out = true;
        for sample in prepared(&settings) {
            let images = [sample.position, sample.position.mirrored()];
            for mirrored in [false, true] {
                let planes = sample.example(mirrored).question.planes;
                assert!(
                    images.iter().any(|image| image.may_be_fitted() && image.evaluation().planes == planes)
                );
            }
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
