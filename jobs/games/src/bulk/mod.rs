//! What self-play and matches share: numbered games, each an item with a single unit.

mod checker;
mod planner;
mod results;
mod schedule;
mod upload;

use std::ops::RangeInclusive;
use std::sync::Arc;

use plymill_export::Players;
use plymill_job_api::{FileSource, JobFailure, JobFile, Nouns, Question, Resources, RunError, Spec, Summary};
use plymill_pawnwars::{Adjudicator, Position};
use plymill_proto::v1::job_spec;

pub(crate) use self::checker::GameChecker;
pub(crate) use self::planner::{GamesPlanner, effort_to_verify, verify};
pub(crate) use self::results::STREAM_GAMES;
pub use self::results::{DamagedGame, NO_GAMES, PlayedGame};
pub(crate) use self::schedule::Schedule;
pub use self::schedule::{MOST_GAMES, MOST_OPENINGS};
pub(crate) use self::upload::GamesUpload;
pub use self::upload::upload_messages;
use crate::{matches, selfplay};

pub(crate) const NOUNS: Nouns = Nouns { item: "game", blob: "tree", file: "network" };

/// The summary of a job that plays games.
pub(crate) trait Tally: Clone + PartialEq + Send + 'static {
    fn in_summary(summary: &Summary) -> Option<&Self>;

    fn summary(&self) -> Summary;

    /// Takes each game once. The order makes no difference in the end.
    fn count(&mut self, number: u64, game: &PlayedGame);

    fn is_settled(&self) -> bool {
        false
    }

    fn failure(&self) -> Option<JobFailure> {
        None
    }
}

/// `None` if the job plays no games.
pub fn numbers(spec: &Spec) -> Option<RangeInclusive<u64>> {
    let of_self_play =
        selfplay::settings(spec).map(|spec| spec.first_game..=spec.first_game + spec.games - 1);
    of_self_play.or_else(|| matches::settings(spec).map(|spec| 1..=spec.games))
}

/// `None` if the job plays no games.
pub fn players(spec: &Spec) -> Option<Players> {
    let self_play = |spec| Players::SelfPlay { network: selfplay::network_name(spec).into() };
    selfplay::settings(spec).map(self_play).or_else(|| matches::settings(spec).map(matches::players))
}

/// The hashes of the job's different networks, in the order in which they are sent and fetched.
/// `None` if the job plays no games.
pub(crate) fn networks(spec: &Spec) -> Option<Vec<&str>> {
    let of_self_play =
        selfplay::settings(spec).map(|spec| Vec::from_iter(crate::networks::named(&spec.network)));
    of_self_play.or_else(|| matches::settings(spec).map(matches::networks))
}

/// Whether a network plays in the job's games.
pub fn has_network(spec: &Spec) -> bool {
    networks(spec).is_some_and(|hashes| !hashes.is_empty())
}

/// The capabilities that the job's networks need. `None` if the job plays no games.
pub(crate) fn network_needs(spec: &mut Spec) -> Option<&mut Vec<String>> {
    match spec.kind.as_mut()? {
        job_spec::Kind::SelfPlay(spec) => Some(&mut spec.network_needs),
        job_spec::Kind::MatchPlay(spec) => Some(&mut spec.network_needs),
        _ => None,
    }
}

pub(crate) fn files(spec: &Spec) -> Vec<JobFile> {
    let own = |hash| crate::networks::file(hash, FileSource::Own);
    networks(spec).into_iter().flatten().map(own).collect()
}

/// The worker's one. It takes memory only as games with exact endings ask.
pub(crate) fn adjudicator(resources: &Resources) -> Arc<Adjudicator> {
    resources.shared(|| Adjudicator::new(resources.memory))
}

/// The number and the opening of the game that a unit asks for.
pub(crate) fn game_of(question: &Question) -> Result<(u64, Position), RunError> {
    let Question::Game(game) = question else { return Err(RunError::unknown_question()) };
    Ok((game.number, Position::parse_opening(&game.opening).map_err(RunError::new)?))
}
