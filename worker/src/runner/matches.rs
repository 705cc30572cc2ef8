//! Runs the units of a match, one game after another.

use std::time::{Duration, Instant};

use plymill_pawnwars::{Line, Player, Position, Recorder, colour_of_a};
use plymill_proto::v1::match_side::{self, Limit};
use plymill_proto::v1::{self, unit_result::Outcome};

use super::{BUNDLE_TIME, Failure, PLAYER_BYTES, Running, game_of};
use crate::Programs;
use crate::engine::{Engine, Fault, Watch};
use crate::networks::ByHash;

/// Sides A and B of the thread's latest match, kept from game to game.
pub(super) type Seats = [Option<Seat>; 2];

pub(super) struct Seat {
    of: Option<match_side::Player>,
    thinker: Thinker,
}

enum Thinker {
    Own(Box<Player>),
    Engine(Engine),
}

pub(super) fn run(
    seats: &mut Seats,
    programs: &Programs,
    spec: &v1::MatchSpec,
    lease: &Running,
    results: &mut Vec<v1::UnitResult>,
) -> Result<(), Failure> {
    let mut arena = Arena {
        sides: spec.checked_sides()?,
        programs,
        networks: lease.networks()?,
        watch: Watch {
            control: &lease.task.held.control,
            timeout: Duration::from_millis(spec.engine_timeout_ms),
        },
        asked: 0,
    };
    for unit in &lease.task.lease.units {
        if !lease.may_start(results.len(), BUNDLE_TIME) {
            break;
        }
        let (number, opening) = game_of(unit)?;
        // Whatever goes wrong drops both sides, and so kills their engines.
        let mut seated = match arena.seat(std::mem::take(seats)) {
            Ok(seated) => seated,
            Err(Fault::Cancelled) => break,
            // The game has not begun, so another worker may try it.
            Err(fault) => return Err(arena.describe(&fault).into()),
        };
        let outcome = match arena.play(&mut seated, number, opening) {
            Ok(record) => {
                *seats = seated.map(Some);
                Outcome::Game(record)
            }
            Err(Fault::Cancelled) => break,
            Err(fault) => Outcome::EngineFault(arena.describe(&fault)),
        };
        results.push(v1::UnitResult { id: unit.id, outcome: Some(outcome) });
    }
    Ok(())
}

/// What the games of one lease are played with.
struct Arena<'a> {
    sides: [&'a v1::MatchSide; 2],
    programs: &'a Programs,
    networks: &'a ByHash,
    watch: Watch<'a>,
    /// The side that was last asked to do something.
    asked: usize,
}

impl Arena<'_> {
    fn describe(&self, fault: &Fault) -> String {
        format!("the engine {} {fault}", self.sides[self.asked].engine().unwrap_or_default())
    }

    /// Readies both sides for a new game.
    fn seat(&mut self, [a, b]: Seats) -> Result<[Seat; 2], Fault> {
        Ok([self.seat_side(0, a)?, self.seat_side(1, b)?])
    }

    fn seat_side(&mut self, at: usize, kept: Option<Seat>) -> Result<Seat, Fault> {
        self.asked = at;
        let side = self.sides[at];
        // An engine that has gone while it was idle is started again.
        if let Some(mut seat) = kept.filter(|seat| seat.of == side.player)
            && seat.thinker.new_game(self.watch).is_ok()
        {
            return Ok(seat);
        }
        let mut thinker = match side.engine() {
            Some(name) => {
                Thinker::Engine(Engine::start(self.programs.get(name).ok_or(Fault::Unknown)?, self.watch)?)
            }
            None => {
                let network = side.network().and_then(|hash| self.networks.get(hash));
                Thinker::Own(Box::new(Player::new(network.cloned(), PLAYER_BYTES)))
            }
        };
        thinker.new_game(self.watch)?;
        Ok(Seat { of: side.player.clone(), thinker })
    }

    /// Gives the game's record.
    fn play(&mut self, seats: &mut [Seat; 2], number: u64, start: Position) -> Result<Vec<u8>, Fault> {
        let (mut line, mut recorder, mut moves) = (Line::new(start), Recorder::new(start), Vec::new());
        let (control, mut simulations) = (self.watch.control, 0);
        while line.ending().is_none() {
            let position = *line.position();
            self.asked = usize::from(position.turn() != colour_of_a(number));
            let limit = self.sides[self.asked].limit.expect("a checked side has a limit");
            let (played, policy, value) = match &mut seats[self.asked].thinker {
                Thinker::Own(player) => {
                    let (began, before) = (Instant::now(), control.nodes());
                    let thought = player.think(&line, |so_far| {
                        control.report(before + so_far);
                        !control.is_cancelled() && (so_far == 0 || is_within(limit, so_far, began))
                    });
                    simulations += thought.simulations;
                    (thought.best, Some(thought.policy), thought.value)
                }
                Thinker::Engine(engine) => {
                    let (played, value) = engine.think(&start, &moves, &position, limit, self.watch)?;
                    (played, None, value)
                }
            };
            if control.is_cancelled() {
                return Err(Fault::Cancelled);
            }
            recorder.push_move(&position, played, policy.as_deref(), value);
            line.play(played);
            moves.push(played);
        }
        let kernel = self.networks.values().map(|network| network.kernel().code()).max();
        Ok(recorder.finish(number, kernel.unwrap_or(0), simulations))
    }
}

impl Thinker {
    fn new_game(&mut self, watch: Watch) -> Result<(), Fault> {
        match self {
            Self::Own(player) => player.new_game(),
            Self::Engine(engine) => engine.new_game(watch)?,
        }
        Ok(())
    }
}

fn is_within(limit: Limit, simulations: u64, began: Instant) -> bool {
    match limit {
        Limit::Nodes(most) => simulations < most,
        Limit::Milliseconds(most) => began.elapsed() < Duration::from_millis(most),
    }
}
