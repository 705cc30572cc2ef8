//! Drives the planner with real runners, and holds its rows to those of a plain search.

mod answers;
mod limits;
mod splits;

use std::time::Instant;

use fastrand::Rng;
use plymill_chess::{
    ForcedPlay, Stipulation, Turn, UnopposedPlay, after, moves_in_text_order, parse_position, uci_text,
};
use plymill_job_api::{
    Answer, BadAnswer, Capacity, Control, Files, Finished, JobStamp, Kind, Lease, Offer, Planner, Progress,
    Question, Resources, Runner, Source, Spec, Step, UnitId, WorkerId,
};
use plymill_problems::Verdict;
use plymill_proto::v1;
use prost::Message;
use shakmaty::Chess;

use crate::{Problems, calls, summary};

type Task = (&'static str, &'static str);

const ROOK_MATE: Task = ("k7/8/2K5/8/8/8/8/7R w - -", "#3");
const SELFMATE: Task = ("8/8/R7/6Q1/1n6/7p/7P/5k1K w - -", "s#2");
const HELPMATE: Task = ("k7/8/2K5/8/8/8/8/7R b - -", "h#2");
const SERIES: Task = ("k7/8/2K5/8/8/8/8/7R w - -", "ser-#3");

/// A job of one problem, with one thread to run its units.
struct Bench {
    spec: Spec,
    input: Vec<u8>,
    planner: Box<dyn Planner>,
    runner: Box<dyn Runner>,
    offers: Vec<Offer>,
    progress: Option<Vec<u8>>,
    finished: Option<Finished>,
    answers: usize,
}

impl Bench {
    fn new((fen, stipulation): Task, settings: v1::ProblemSpec) -> Self {
        let spec = crate::spec(settings);
        let mut bench = Self {
            input: v1::Problem { fen: fen.into(), stipulation: stipulation.into(), ..Default::default() }
                .encode_to_vec(),
            planner: Problems.planner(&spec, None).unwrap(),
            runner: new_runner(),
            spec,
            offers: Vec::new(),
            progress: None,
            finished: None,
            answers: 0,
        };
        bench.restart();
        bench
    }

    fn restart(&mut self) {
        self.planner = Problems.planner(&self.spec, None).unwrap();
        let step = self.planner.open(1, &self.input, self.progress.as_deref()).unwrap();
        self.take(step);
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Open(offers) => self.offers = offers,
            Step::Finished(finished) => return self.finished = Some(finished),
            Step::Background(task) => {
                let step = self.planner.accept_background(1, task(Vec::new()).unwrap()).unwrap();
                return self.take(step);
            }
            Step::Unchanged { .. } => panic!("every unit is listed each time"),
        }
        if let Some(Progress::Replace(record)) = self.planner.progress(1) {
            self.progress = Some(record);
        }
    }

    fn unit(&self, place: usize) -> UnitId {
        UnitId { item: 1, part: self.offers[place].part }
    }

    fn counts(&self) -> v1::ProblemSummary {
        summary::counts_in(&self.planner.summary()).unwrap().clone()
    }

    fn standing(&self) -> Option<v1::OpenProblem> {
        self.counts().searching.pop()
    }

    /// Only nodes end its slice, so that no test depends on the clock.
    fn run(&mut self, place: usize) -> v1::ProblemAnswer {
        let Question::Problem(question) = self.planner.question(self.unit(place), WorkerId(1)) else {
            panic!("it asks about a problem")
        };
        let lease = Lease {
            job: JobStamp::default(),
            spec: &self.spec,
            questions: &[Question::Problem(v1::ProblemQuestion { nanoseconds: u64::MAX, ..question })],
            files: &Files::new(),
            control: &Control::default(),
            began: Instant::now(),
            is_draining: &|| false,
        };
        let mut answers = Vec::new();
        self.runner.run(&lease, &mut answers).unwrap();
        let Some((_, Answer::Problem(answer))) = answers.pop() else { panic!("the unit has no answer") };
        answer
    }

    fn deliver(&mut self, place: usize, answer: v1::ProblemAnswer, threads: usize) -> Result<(), BadAnswer> {
        let capacity = Capacity { threads, workers: 1, has_idle: self.offers.len() < threads };
        let report = Problems.verify(Answer::Problem(answer))?;
        let step = self.planner.accept(self.unit(place), report, Source { worker: None, capacity })?;
        self.answers += 1;
        self.take(step);
        Ok(())
    }

    /// Answers any of the units.
    fn step(&mut self, threads: usize, rng: &mut Rng) {
        let place = rng.usize(..self.offers.len());
        let answer = self.run(place);
        self.deliver(place, answer, threads).unwrap();
    }

    /// Without what may differ from run to run.
    fn finish(&mut self, threads: usize, rng: &mut Rng) -> Verdict {
        while self.finished.is_none() {
            self.step(threads, rng);
        }
        let Finished { result, blob } = self.finished.as_ref().unwrap();
        Verdict { nodes: 0, seconds: 0.0, ..calls::verdict_in(result, blob.as_deref()).unwrap() }
    }
}

fn new_runner() -> Box<dyn Runner> {
    Problems.runners(Resources::new(1, 1 << 20))()
}

fn with_play() -> v1::ProblemSpec {
    v1::ProblemSpec { play: true, seconds: Some(0.0), ..Default::default() }
}

fn in_slices(nodes: u64) -> v1::ProblemSpec {
    v1::ProblemSpec { slice_nodes: Some(nodes), ..with_play() }
}

fn solve(task: Task, settings: v1::ProblemSpec) -> Verdict {
    Bench::new(task, settings).finish(1, &mut Rng::with_seed(0))
}

/// Each key with its fewest moves, or each solution, in the order of their text.
fn answers_in(verdict: &Verdict) -> Vec<String> {
    let text = |line: &Vec<_>| Vec::from_iter(line.iter().map(ToString::to_string)).join(" ");
    let keys = verdict.keys.iter().map(|key| format!("{} in {}", key.uci, key.moves));
    keys.chain(verdict.solutions.iter().map(text)).collect()
}

/// The same by trying every move.
fn plain_answers((fen, stipulation): Task) -> Vec<String> {
    let (start, _) = parse_position(fen).unwrap();
    let mut answers: Vec<_> = match stipulation.parse().unwrap() {
        Stipulation::Forced(play) => {
            let key = |first| {
                let moves = (1..=play.moves)
                    .find(|moves| wins(&after(&start, first), play, Turn::Defence(moves - 1)))?;
                Some(format!("{} in {moves}", uci_text(first)))
            };
            let is_open = play.outcome(&start, play.first_turn()).is_none();
            moves_in_text_order(&start).into_iter().filter(|_| is_open).filter_map(key).collect()
        }
        Stipulation::Unopposed(play) => {
            play.lengths().flat_map(|play| lines(&start, play, play.plies)).collect()
        }
    };
    answers.sort();
    answers
}

fn wins(position: &Chess, play: ForcedPlay, turn: Turn) -> bool {
    play.outcome(position, turn).unwrap_or_else(|| {
        let mut results =
            moves_in_text_order(position).into_iter().map(|m| wins(&after(position, m), play, turn.next()));
        if let Turn::Attack(_) = turn { results.any(|won| won) } else { results.all(|won| won) }
    })
}

fn lines(position: &Chess, play: UnopposedPlay, left: u16) -> Vec<String> {
    let mut found = Vec::new();
    for played in moves_in_text_order(position) {
        match play.after(position, played, left - 1) {
            Some(end) if left == 1 => found.extend(play.aim.is_reached(&end).then(|| uci_text(played))),
            Some(next) => found.extend(
                lines(&next, play, left - 1).iter().map(|rest| format!("{} {rest}", uci_text(played))),
            ),
            None => {}
        }
    }
    found
}
