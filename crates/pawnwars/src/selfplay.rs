//! Plays games, as many at once as the network wants in a batch.

use std::sync::Arc;

use fastrand::Rng;
use multiversion::multiversion;
use plymill_net::{BackendError, Evaluation, Network, Scratch};

use crate::evaluator::Evaluator;
use crate::random::{self, Purpose};
use crate::record::Recorder;
use crate::rules::Line;
use crate::search::{BURST, Progress, Search};
use crate::{Adjudicator, Position, Settings};

/// One thread's working memory. It never changes a game.
#[derive(Default)]
pub struct SelfPlay {
    scratch: Scratch,
    adjudicator: Arc<Adjudicator>,
}

struct OpenGame {
    number: u64,
    line: Line,
    search: Search,
    rng: Rng,
    recorder: Recorder,
}

enum Pause {
    ForBatch,
    AfterBurst,
    GameOver,
}

impl OpenGame {
    fn new(number: u64, opening: &Position, settings: &Settings) -> Self {
        let start = settings.start_of(number, opening);
        let rng = random::stream(settings.seed, number, Purpose::Search);
        Self {
            number,
            line: Line::new(start),
            search: Search::default(),
            rng,
            recorder: Recorder::new(start),
        }
    }

    #[inline(always)]
    fn advance(
        &mut self,
        settings: &Settings,
        adjudicator: &Adjudicator,
        evaluator: &mut Evaluator,
        evaluation: &mut Evaluation,
    ) -> Pause {
        let is_solved =
            |game: &mut Self| settings.exact_endings && adjudicator.ends(&game.line, &mut game.recorder);
        if is_solved(self) {
            return Pause::GameOver;
        }
        for _ in 0..BURST {
            match self.search.advance(&mut self.line, settings, &mut self.rng, evaluator.lazy.as_mut()) {
                Progress::NeedsEvaluation(leaf) if evaluator.answer_now(&leaf, evaluation) => {
                    self.apply(evaluation, settings)
                }
                Progress::NeedsEvaluation(_) => return Pause::ForBatch,
                Progress::Paused => break,
                Progress::Decided(decision) => {
                    self.recorder.push(&decision);
                    self.line.play(self.line.position().moves()[decision.chosen]);
                    if self.line.ending().is_some() || is_solved(self) {
                        return Pause::GameOver;
                    }
                }
            }
        }
        Pause::AfterBurst
    }

    #[inline(always)]
    fn apply(&mut self, evaluation: &Evaluation, settings: &Settings) {
        self.search.apply(evaluation, self.line.position(), settings, &mut self.rng);
    }
}

/// Wider vectors round alike, since Rust fuses no operations.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn advance(
    game: &mut OpenGame,
    settings: &Settings,
    adjudicator: &Adjudicator,
    evaluator: &mut Evaluator,
    evaluation: &mut Evaluation,
) -> Pause {
    game.advance(settings, adjudicator, evaluator, evaluation)
}

impl SelfPlay {
    pub fn new(adjudicator: Arc<Adjudicator>) -> Self {
        Self { scratch: Scratch::default(), adjudicator }
    }

    /// Plays `games`, each a number and an opening that is not a finished game, and gives `finished` their
    /// numbers and records. A game is taken only when there is room for it. `go_on` is told the simulations so
    /// far, many times a second, and can abandon the games under way.
    pub fn play(
        &mut self,
        settings: &Settings,
        network: Option<&Network>,
        games: impl Iterator<Item = (u64, Position)>,
        mut go_on: impl FnMut(u64) -> bool,
        mut finished: impl FnMut(u64, Vec<u8>),
    ) -> Result<(), BackendError> {
        let mut evaluator = Evaluator::new(network, &mut self.scratch);
        let mut games = games.map(|(number, opening)| OpenGame::new(number, &opening, settings)).fuse();
        let mut batch = vec![Evaluation::default(); evaluator.batch_size()];
        let mut open = Vec::new();
        let mut waiting = 0;
        let mut simulations = 0;
        // The first `waiting` of the open games have their questions in the batch.
        while go_on(simulations) {
            open.extend(games.by_ref().take(batch.len() - open.len()));
            if let Some(game) = open.get_mut(waiting) {
                let before = game.search.all_simulations;
                let pause = advance(game, settings, &self.adjudicator, &mut evaluator, &mut batch[waiting]);
                let own = game.search.all_simulations;
                simulations += own - before;
                match pause {
                    Pause::ForBatch => waiting += 1,
                    Pause::AfterBurst => {}
                    Pause::GameOver => {
                        finished(
                            game.number,
                            game.recorder.finish(game.number, evaluator.kernel_code(), own),
                        );
                        open.swap_remove(waiting);
                    }
                }
            } else if waiting == 0 {
                break;
            } else {
                evaluator.answer_batch(&mut batch[..waiting])?;
                open.iter_mut().zip(&batch).for_each(|(game, evaluation)| game.apply(evaluation, settings));
                waiting = 0;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
