//! Runs the units of a self-play job, as many games at once as the network wants in a batch.

use std::time::Duration;

use plymill_net::Network;
use plymill_pawnwars::SelfPlay;
use plymill_proto::v1::{self, unit_result::Outcome};

use super::{BUNDLE_TIME, Failure, Running, game_of};

/// A batch runs below full speed while its last games finish, so it is kept filled for longer.
const BATCHED_BUNDLE_TIME: Duration = Duration::from_secs(5);

pub(super) fn run(
    self_play: &mut SelfPlay,
    spec: &v1::SelfPlaySpec,
    lease: &Running,
    results: &mut Vec<v1::UnitResult>,
) -> Result<(), Failure> {
    let (settings, control, units) =
        (spec.checked_settings()?, &lease.task.held.control, &lease.task.lease.units);
    let network = lease.networks()?.get(&spec.network).map(AsRef::as_ref);
    let games = units.iter().map(game_of).collect::<Result<Vec<_>, _>>()?;

    let time = if network.is_some_and(|network: &Network| network.batch_size() > 1) {
        BATCHED_BUNDLE_TIME
    } else {
        BUNDLE_TIME
    };
    let started = (0..).zip(&games).take_while(|(at, _)| lease.may_start(*at, time));
    let go_on = |simulations| {
        control.report(simulations);
        !control.is_cancelled()
    };
    self_play.play(&settings, network, started.map(|(_, game)| *game), go_on, |number, record| {
        let unit = games.iter().position(|game| game.0 == number).map(|at| &units[at]);
        results
            .push(v1::UnitResult { id: unit.and_then(|unit| unit.id), outcome: Some(Outcome::Game(record)) });
    });
    Ok(())
}
