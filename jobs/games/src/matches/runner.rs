//! Runs the units of a match, one game after another.

use std::sync::Arc;
use std::time::{Duration, Instant};

use plymill_job_api::{Answer, Answers, Lease, RunError, Runner};
use plymill_net::{BackendError, Network};
use plymill_pawnwars::{Adjudicator, Line, Player, Position, Recorder, colour_of_a};
use plymill_proto::v1;
use plymill_proto::v1::match_side::{self, Limit};

use super::engine::{Engine, Fault, Watch};
use super::{Programs, checked_sides, settings, spec};
use crate::bulk::game_of;
use crate::{OWN_SETTINGS, PLAYER_BYTES, networks};

/// Sides A and B of the thread's latest match, kept from game to game.
type Seats = [Option<Seat>; 2];

struct Seat {
    of: Option<match_side::Player>,
    thinker: Thinker,
}

enum Thinker {
    Own(Box<Player>),
    Engine(Engine),
}

pub(super) struct MatchRunner {
    programs: Programs,
    adjudicator: Arc<Adjudicator>,
    seats: Seats,
}

impl MatchRunner {
    pub(super) fn new(programs: Programs, adjudicator: Arc<Adjudicator>) -> Self {
        Self { programs, adjudicator, seats: Seats::default() }
    }
}

impl Runner for MatchRunner {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        let spec = settings(lease.spec).expect(OWN_SETTINGS);
        let mut arena = Arena {
            sides: checked_sides(spec).map_err(RunError::new)?,
            programs: &self.programs,
            adjudicator: spec.exact_endings.then_some(&self.adjudicator),
            lease,
            watch: Watch { control: lease.control, timeout: Duration::from_millis(spec.engine_timeout_ms) },
            asked: 0,
        };
        lease.answer_in_order(answers, |question| {
            let (number, opening) = game_of(question)?;
            // Whatever goes wrong drops both sides, and so kills their engines.
            let mut seated = match arena.seat(std::mem::take(&mut self.seats)) {
                Ok(seated) => seated,
                Err(Fault::Cancelled) => return Ok(None),
                // The game has not begun, so another worker may try it.
                Err(fault) => return Err(RunError::new(arena.describe(&fault))),
            };
            Ok(match arena.play(&mut seated, number, opening) {
                Ok(record) => {
                    self.seats = seated.map(Some);
                    Some(Answer::Game(record))
                }
                Err(Stop::Engine(Fault::Cancelled)) => None,
                Err(Stop::Engine(fault)) => Some(Answer::EngineFault(arena.describe(&fault))),
                Err(Stop::Network(cause)) => return Err(networks::failure(cause)),
            })
        })
    }
}

/// Why a game was not played to its end.
enum Stop {
    Engine(Fault),
    Network(BackendError),
}

/// What the games of one lease are played with.
struct Arena<'a> {
    sides: [&'a v1::MatchSide; 2],
    programs: &'a Programs,
    adjudicator: Option<&'a Adjudicator>,
    lease: &'a Lease<'a>,
    watch: Watch<'a>,
    /// The side that was last asked to do something.
    asked: usize,
}

impl Arena<'_> {
    fn describe(&self, fault: &Fault) -> String {
        format!("the engine {} {fault}", spec::engine(self.sides[self.asked]).unwrap_or_default())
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
        let mut thinker = match spec::engine(side) {
            Some(name) => Thinker::Engine(Engine::start(
                name,
                self.programs.get(name).ok_or(Fault::Unknown)?,
                self.watch,
            )?),
            None => {
                let network = spec::network(side).and_then(|hash| self.lease.file(hash));
                Thinker::Own(Box::new(Player::new(network, PLAYER_BYTES)))
            }
        };
        thinker.new_game(self.watch)?;
        Ok(Seat { of: side.player.clone(), thinker })
    }

    /// Gives the game's record.
    fn play(&mut self, seats: &mut [Seat; 2], number: u64, start: Position) -> Result<Vec<u8>, Stop> {
        let mut line = Line::new(start);
        let mut recorder = Recorder::new(start);
        let mut moves = Vec::new();
        let control = self.watch.control;
        let mut simulations = 0;
        while line.ending().is_none()
            && !self.adjudicator.is_some_and(|exact| exact.ends(&line, &mut recorder))
        {
            let position = *line.position();
            self.asked = usize::from(position.turn() != colour_of_a(number));
            let limit = self.sides[self.asked].limit.expect("a checked side has a limit");
            let (played, policy, value) = match &mut seats[self.asked].thinker {
                Thinker::Own(player) => {
                    let began = Instant::now();
                    let before = control.nodes();
                    let thought = player.think(&line, |so_far| {
                        control.report(before + so_far);
                        !control.is_cancelled() && (so_far == 0 || is_within(limit, so_far, began))
                    });
                    player.check_network().map_err(Stop::Network)?;
                    simulations += thought.simulations;
                    (thought.best, Some(thought.policy), thought.value)
                }
                Thinker::Engine(engine) => {
                    let (played, value) =
                        engine.think(&start, &moves, &position, limit, self.watch).map_err(Stop::Engine)?;
                    (played, None, value)
                }
            };
            if control.is_cancelled() {
                return Err(Stop::Engine(Fault::Cancelled));
            }
            recorder.push_move(&position, played, policy.as_deref(), value);
            line.play(played);
            moves.push(played);
        }
        let networks = self.sides.iter().filter_map(|side| self.lease.file::<Network>(spec::network(side)?));
        let kernel = networks.map(|network| network.kernel().code()).max();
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
