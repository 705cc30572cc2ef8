//! Runs the one unit of a move job.

use std::time::{Duration, Instant};

use plymill_pawnwars::Player;
use plymill_proto::v1::{self, unit_result::Outcome};

use super::{Failure, PLAYER_BYTES, Running};

pub(super) fn run(
    spec: &v1::MoveSpec,
    lease: &Running,
    results: &mut Vec<v1::UnitResult>,
) -> Result<(), Failure> {
    let (line, control) = (spec.checked_line()?, &lease.task.held.control);
    let network = lease.networks()?.get(&spec.network).cloned();
    let deadline = Instant::now() + Duration::from_millis(spec.milliseconds);
    let thought = Player::new(network, PLAYER_BYTES).think(&line, |so_far| {
        control.report(so_far);
        so_far < spec.simulations && Instant::now() < deadline && !control.is_cancelled()
    });
    if let Some(unit) = lease.task.lease.units.first().filter(|_| !control.is_cancelled()) {
        let outcome = Some(Outcome::BestMove(v1::MoveAnswer::new(line.position(), &thought)));
        results.push(v1::UnitResult { id: unit.id, outcome });
    }
    Ok(())
}
