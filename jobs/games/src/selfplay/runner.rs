//! Plays the games of a lease, as many at once as the network wants in a batch.

use std::time::Duration;

use plymill_job_api::{Answer, Answers, Lease, RunError, Runner};
use plymill_net::Network;
use plymill_pawnwars::SelfPlay;

use super::{decode_settings, settings};
use crate::bulk::game_of;
use crate::{OWN_SETTINGS, networks};

/// Each lease costs the coordinator a commit, and the games that it hands back are asked for again.
const BUNDLE_TIME: Duration = Duration::from_millis(250);
/// A batch runs below full speed while its last games finish, so it is kept filled for longer.
const BATCHED_BUNDLE_TIME: Duration = Duration::from_secs(5);

pub(super) struct BatchRunner(pub SelfPlay);

impl Runner for BatchRunner {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        let spec = settings(lease.spec).expect(OWN_SETTINGS);
        let settings = decode_settings(spec)?;
        let network = lease.file::<Network>(&spec.network);
        let games = lease.questions.iter().map(game_of).collect::<Result<Vec<_>, _>>()?;

        let is_batched = network.as_ref().is_some_and(|network| network.as_flat().is_none());
        let time = if is_batched { BATCHED_BUNDLE_TIME } else { BUNDLE_TIME };
        let started = (0..).zip(&games).take_while(|(place, _)| lease.may_start(*place, time));
        let go_on = |simulations| {
            lease.control.report(simulations);
            !lease.control.is_cancelled()
        };
        self.0
            .play(&settings, network.as_deref(), started.map(|(_, game)| *game), go_on, |number, record| {
                let place = games.iter().position(|game| game.0 == number);
                answers.extend(place.map(|place| (place, Answer::Game(record))));
            })
            .map_err(networks::failure)
    }
}
