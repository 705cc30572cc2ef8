//! How often a player throws away a win or a draw in solved endings: a measure that needs no opponent.

use plymill_net::{BackendError, Network, Scratch};

use crate::random::{self, Purpose};
use crate::rules::columns;
use crate::score::Z;
use crate::starts::random_ending;
use crate::{EXACT_PAWNS, Line, Move, Player, Position, Tablebase};

/// Holds any one ending of so many pawns, and those with the same files.
fn tablebase_for(pawns: u32) -> Tablebase {
    Tablebase::new(if pawns > EXACT_PAWNS { 128 << 20 } else { 4 * Tablebase::ONE_ENDING })
}

/// Positions in which some moves lose the value, with those moves. All are [held out](Position::is_held_out).
#[derive(PartialEq)]
pub struct EndingSample(Vec<(Position, Vec<Move>)>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blunders {
    pub positions: usize,
    pub blunders: usize,
}

impl EndingSample {
    pub const MOST_PAWNS: u32 = 4;

    /// The first 1,000 positions of seed 0, with up to [`EXACT_PAWNS`]. They are kept in a file, since solving
    /// them would add a second to every command that trains.
    pub fn standard() -> Self {
        let entry = |line: &str| {
            let (fen, blunders) = line.split_once("; ")?;
            let position: Position = fen.parse().ok()?;
            let blunders = blunders.split(' ').map(|text| position.parse_move(text));
            Some((position, blunders.collect::<Option<_>>()?))
        };
        Self(include_str!("blunders.txt").lines().map(|line| entry(line).expect("a test reads it")).collect())
    }

    /// Each count of pawns from 2 to `most_pawns` is drawn equally often, and each side has at least one.
    pub fn draw(seed: u64, positions: usize, most_pawns: u32) -> Self {
        let mut rng = random::stream(seed, 0, Purpose::Test);
        let mut tablebase = tablebase_for(most_pawns);
        let mut sample = Vec::new();
        while sample.len() < positions {
            let candidates = std::iter::repeat_with(|| {
                let pawns = rng.u32(2..=most_pawns.clamp(2, Self::MOST_PAWNS));
                let own = rng.u32(1..pawns);
                random_ending(&mut rng, [own, pawns - own])
            });
            // About one in four can be spoiled.
            let wanted = 5 * (positions - sample.len());
            let mut drawn = Vec::from_iter(candidates.filter(Position::is_held_out).take(wanted).enumerate());
            drawn.sort_by_cached_key(|(_, position)| files_of(position));
            let solve = |(place, position): (usize, Position)| {
                let solution =
                    tablebase.solve(&position, || true).expect("the tablebase holds any one ending");
                let blunders = Vec::from_iter(solution.blunders());
                (!blunders.is_empty()).then_some((place, (position, blunders)))
            };
            let mut solved = Vec::from_iter(drawn.into_iter().filter_map(solve));
            solved.sort_by_key(|(place, _)| *place);
            sample.extend(solved.into_iter().map(|(_, entry)| entry));
        }
        sample.truncate(positions);
        Self(sample)
    }

    /// Of the move that the network finds likeliest, without a search.
    pub fn first_choices(&self, network: &Network) -> Result<Blunders, BackendError> {
        let mut answers = Vec::from_iter(self.0.iter().map(|(position, _)| position.evaluation()));
        let mut scratch = Scratch::default();
        network.evaluate(&mut scratch, &mut answers);
        let likeliest = self.positions().zip(&answers).map(|(position, answer)| {
            let rated = position.moves().into_iter().zip(&answer.logits);
            rated.max_by(|a, b| a.1.total_cmp(b.1)).expect("the game is not over").0
        });
        scratch.take_failure().map(|()| self.blunders(likeliest))
    }

    /// Of the move that a search without the tablebase plays.
    pub fn searched_choices(&self, player: &mut Player, simulations: u64) -> Result<Blunders, BackendError> {
        let blunders = self.blunders(self.positions().map(|position| {
            player.new_game();
            player.think(&Line::new(*position), |so_far| so_far < simulations).best
        }));
        player.check_network().map(|()| blunders)
    }

    fn positions(&self) -> impl Iterator<Item = &Position> {
        self.0.iter().map(|(position, _)| position)
    }

    fn blunders(&self, choices: impl Iterator<Item = Move>) -> Blunders {
        let blunders = self.0.iter().zip(choices).filter(|((_, blunders), chosen)| blunders.contains(chosen));
        Blunders { positions: self.0.len(), blunders: blunders.count() }
    }
}

/// Positions with the same files share their slices, whoever moves and however they are mirrored.
fn files_of(position: &Position) -> [u8; 2] {
    let files = |position: &Position| {
        let mut sides = [position.pawns, position.enemy_pawns];
        sides.sort_by_key(|pawns| pawns.count_ones());
        sides.map(columns)
    };
    files(position).min(files(&position.mirrored()))
}

impl Blunders {
    pub fn share(self) -> f64 {
        self.blunders as f64 / self.positions as f64
    }

    /// Wilson's 95% interval for the share.
    pub fn interval(self) -> [f64; 2] {
        let (count, share) = (self.positions as f64, self.share());
        let margin = Z * (share * (1.0 - share) / count + Z * Z / (4.0 * count * count)).sqrt();
        [-margin, margin]
            .map(|margin| ((share + Z * Z / (2.0 * count) + margin) / (1.0 + Z * Z / count)).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn perfect_play_never_blunders_and_the_worst_move_always_does() {
        let sample = EndingSample::draw(1, 40, 4);
        let mut tablebase = tablebase_for(4);
        let mut solve = |position: &Position| tablebase.solve(position, || true).unwrap();
        assert!(sample.0.iter().all(|(position, _)| position.is_held_out()));
        assert_eq!(
            sample.blunders(sample.positions().map(|position| solve(position).best_move())),
            Blunders { positions: 40, blunders: 0 }
        );
        let worst =
            |position: &Position| solve(position).moves().iter().min_by_key(|entry| entry.1).unwrap().0;
        assert_eq!(sample.blunders(sample.positions().map(worst)).blunders, 40);
    }

    #[test]
    fn the_standard_sample_is_the_one_that_is_drawn() {
        let drawn = EndingSample::draw(0, 1000, EXACT_PAWNS);
        let line = |(position, blunders): &(Position, Vec<Move>)| {
            format!("{position}; {}\n", Vec::from_iter(blunders.iter().map(Move::to_string)).join(" "))
        };
        assert!(
            drawn == EndingSample::standard(),
            "blunders.txt should hold:\n{}",
            String::from_iter(drawn.0.iter().map(line))
        );
    }

    #[test]
    fn the_interval_is_wilsons() {
        let [low, high] = Blunders { positions: 100, blunders: 10 }.interval();
        assert!((low - 0.0552).abs() < 1e-4 && (high - 0.1744).abs() < 1e-4);
    }
}
