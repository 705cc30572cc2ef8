//! Answers the units of a lease, one after another.

use std::time::{Duration, Instant};

use plymill_chess::ForcedPlay;
use plymill_job_api::{self as api, Answers, Control, Lease, Resources, RunError, Runner, RunnerFactory};
use plymill_mate::{Budget, Limits, PhasesQuestion, Searcher, Table};
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess};

use crate::replay::{self, forced_play, played};
use crate::unit::{Answer, Diagram, Moves, Outcome, Question, Settled, Stop, Task};
use crate::wire::{self, Faulty};

/// A worker's threads share one table. No worker is told another's findings, so it needs no salt.
pub(crate) fn factory(resources: Resources) -> RunnerFactory {
    let table = resources.shared(|| Table::new(resources.memory, resources.threads));
    Box::new(move || Box::new(Solver(Searcher::new(table.clone()))))
}

struct Solver(Searcher);

impl Runner for Solver {
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError> {
        lease.answer_in_order(answers, |question| {
            let api::Question::Problem(question) = question else { return Err(RunError::unknown_question()) };
            let answer = self.answer(wire::decode_question(question)?, lease.control)?;
            Ok(Some(api::Answer::Problem(wire::encode_answer(answer))))
        })
    }
}

impl Solver {
    fn answer(
        &mut self,
        Question { diagram, tasks, slice }: Question,
        control: &Control,
    ) -> Result<Answer, Faulty> {
        let began = Instant::now();
        let mut answer = Answer { diagram, outcomes: Vec::new(), nodes: 0, time: Duration::ZERO };
        let mut tasks = tasks.into_iter();
        let mut next = tasks.next();
        while let Some(task) = next {
            let limits =
                Limits { time: Some(slice.time), nodes: slice.nodes }.less(answer.time, answer.nodes);
            let (outcome, nodes) = self.work_on(&answer.diagram, &task, limits, control)?;
            next = tasks.next().and_then(|sequel| sequel.following(&task, &outcome));
            answer.outcomes.push(outcome);
            answer.nodes += nodes;
            answer.time = began.elapsed();
        }
        Ok(answer)
    }

    /// With the nodes that it took.
    fn work_on(
        &mut self,
        diagram: &Diagram,
        task: &Task,
        limits: Limits,
        control: &Control,
    ) -> Result<(Outcome, u64), Faulty> {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        let mut budget = Budget::new(control, limits.nodes, deadline);
        let outcome = match task {
            Task::Lines { phase, forks, most } => {
                let (start, play) = diagram.lines_of(*phase).ok_or(replay::NO_LINES)?;
                let listing = self.0.list_solutions(&start, play, forks, *most, &mut budget);
                Outcome::Lines(*phase, listing.map_err(|_| replay::ILLEGAL)?)
            }
            Task::Moves(asked) => {
                Outcome::Moves(self.settle(&diagram.position, forced_play(diagram)?, asked, &mut budget)?)
            }
            Task::Phases { keys, wanted, notes } => {
                let legal =
                    |&(uci, moves): &(UciMove, u8)| Some((uci.to_move(&diagram.position).ok()?, moves));
                let question = PhasesQuestion {
                    position: diagram.position.clone(),
                    play: forced_play(diagram)?,
                    keys: keys.iter().map(legal).collect::<Option<_>>().ok_or(replay::ILLEGAL)?,
                    set_play: wanted.set_play,
                    refutations: wanted.refutations,
                    threats: wanted.threats,
                    limits,
                    slice: None,
                    notes: notes.clone(),
                };
                let answer = self.0.phases(&question, control);
                return Ok((Outcome::Phases(answer.notes, answer.phases), answer.nodes));
            }
        };
        Ok((outcome, budget.nodes()))
    }

    /// Tries the moves that are open with the fewest moves first.
    fn settle(
        &mut self,
        start: &Chess,
        play: ForcedPlay,
        asked: &Moves,
        budget: &mut Budget,
    ) -> Result<Settled, Faulty> {
        let position = replay::position_after(start, &asked.path)?;
        let nexts =
            asked.moves.iter().map(|&(uci, _)| played(&position, uci)).collect::<Result<Vec<_>, _>>()?;
        let mut standings = Vec::from_iter(asked.moves.iter().map(|&(_, standing)| standing));
        while let Some((moves, place)) =
            standings.iter().zip(0..).filter_map(|(standing, place)| Some((standing.open()?, place))).min()
        {
            let (next, turn) = (&nexts[place], asked.turn_after(moves));
            let searched = self.0.attacker_wins(next, play, turn, budget);
            // Where the play ends, there is nothing to split.
            let Some(wins) = searched.ok().or_else(|| play.outcome(next, turn)) else {
                let replies = self.0.moves_by_promise(next, play, turn);
                let replies = replies.iter().map(|reply| reply.to_uci(CastlingMode::Standard)).collect();
                return Ok(Settled { standings, stop: Some(Stop { place, replies }) });
            };
            standings[place] = standings[place].tried(wins, asked.left);
            if wins == asked.are_attacks() && !asked.path.is_empty() {
                break;
            }
        }
        Ok(Settled { standings, stop: None })
    }
}
