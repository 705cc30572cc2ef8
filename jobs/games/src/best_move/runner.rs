//! Searches for the move.

use std::time::{Duration, Instant};

use plymill_job_api::{Answer, Answers, Lease, RunError, Runner};
use plymill_pawnwars::Player;

use super::spec::encode_answer;
use super::{checked_line, network, settings};
use crate::{OWN_SETTINGS, PLAYER_BYTES, networks};

pub(super) struct MoveRunner;

impl Runner for MoveRunner {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        let spec = settings(lease.spec).expect(OWN_SETTINGS);
        let line = checked_line(spec).map_err(RunError::new)?;
        let control = lease.control;
        lease.answer_in_order(answers, |_| {
            let deadline = Instant::now() + Duration::from_millis(spec.milliseconds);
            let new = if spec.exact_endings { Player::with_exact_endings } else { Player::new };
            let mut player = new(lease.file(network(spec)), PLAYER_BYTES);
            let thought = player.look_up(&line, || Instant::now() < deadline).unwrap_or_else(|| {
                player.think(&line, |so_far| {
                    control.report(so_far);
                    so_far < spec.simulations && Instant::now() < deadline && !control.is_cancelled()
                })
            });
            player.check_network().map_err(networks::failure)?;
            Ok((!control.is_cancelled()).then(|| Answer::BestMove(encode_answer(line.position(), &thought))))
        })
    }
}
