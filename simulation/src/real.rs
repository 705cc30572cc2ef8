//! The product's own planners and runners. Slices count nodes in place of time, so a seed decides them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use plymill_job_api::{
    Answer, Control, Files, Finished, FinishedItem, Job, JobId, Kinds, Lease, Planner, Question, Resources,
    WorkerId,
};
use plymill_job_games::selfplay::{self, SelfPlay};
use plymill_job_games::{ON_CPU, PlayedGame};
use plymill_job_solve::Solve;
use plymill_pawnwars::{Position, Settings};
use plymill_proto::v1;
use plymill_scheduler::NoReport;
use prost::Message;

use crate::cast::{Cast, Hands, Judgement};
use crate::coordinator::StoredJob;
use crate::world::World;

/// So slow that every stage of these small puzzles counts as hard.
const NODE_NANOSECONDS: u64 = 100_000;
/// Each has a claim and a stored solution. They are a cooked mate with duals, no mate, and a defender's move.
const PUZZLES: [(&str, i32, &str); 3] = [
    ("6k1/8/8/4K3/8/8/8/R7 w - -", 4, "e5f6 g8h7 a1a8 h7h6 a8h8"),
    ("8/8/2p5/4k3/2n5/8/8/K2Q3N w - -", 4, "d1g4"),
    ("7k/8/5K2/8/8/8/8/R7 b - -", -3, "h8h7 a1a8 h7h6 a8h8"),
];

pub(crate) struct RealKinds {
    kinds: Kinds,
    jobs: Vec<Job>,
    /// Empty during the undisturbed run that finds them.
    expected: BTreeMap<(JobId, u64), Comparable>,
}

/// A result and its blob, without what may differ from run to run.
type Comparable = (Vec<u8>, Option<Vec<u8>>);

impl RealKinds {
    pub(crate) fn new() -> Self {
        let solve = |extent: v1::Extent, study: v1::Study, split: v1::Split| {
            let (trees, study, split) = (Some(extent.into()), study.into(), split.into());
            plymill_job_solve::spec(v1::SolveSpec {
                seconds: Some(0.0),
                trees,
                study,
                split,
                ..Default::default()
            })
        };
        let mut settings = Settings::default();
        settings.search.simulations = 2;
        let settings = Some(selfplay::encode_settings(&settings));
        let games = v1::SelfPlaySpec { settings, first_game: 1, games: 3, openings: 1, ..Default::default() };
        let specs = [
            (solve(v1::Extent::Wins, v1::Study::Phases, v1::Split::Always), 0.0),
            (solve(v1::Extent::Proof, v1::Study::Variations, v1::Split::Auto), 1.0),
            (selfplay::spec(games), 0.5),
        ];
        let job = |(id, (spec, recheck))| Job { id: JobId(id), spec, recheck, total: 3, ..Job::default() };
        let kinds = Kinds::new(vec![Arc::new(Solve), Arc::new(SelfPlay { inference: ON_CPU })]);
        let mut cast = Self { kinds, jobs: (1..).zip(specs).map(job).collect(), expected: BTreeMap::new() };
        let mut expected = BTreeMap::new();
        for StoredJob { job, results, .. } in World::run_undisturbed(&cast) {
            expected.extend(
                results.iter().map(|(item, finished)| ((job.id, *item), cast.comparable(job.id, finished))),
            );
        }
        assert_eq!(expected.values().filter(|(_, tree)| tree.is_some()).count(), 4);
        cast.expected = expected;
        cast
    }

    fn job(&self, id: JobId) -> &Job {
        &self.jobs[id.0 as usize - 1]
    }

    fn verdict(&self, job: JobId, result: &[u8]) -> Option<v1::Verdict> {
        plymill_job_solve::settings(&self.job(job).spec).map(|_| v1::Verdict::decode(result).unwrap())
    }

    fn comparable(&self, job: JobId, Finished { result, blob }: &Finished) -> Comparable {
        let timeless = |verdict| v1::Verdict { nodes: 0, seconds: 0.0, ..verdict }.encode_to_vec();
        (self.verdict(job, result).map_or_else(|| result.clone(), timeless), blob.clone())
    }
}

impl Cast for RealKinds {
    const LONGEST_STORM: u32 = 20_000;
    const UNITS_PER_FAILURE: u32 = 100;

    fn jobs(&self, _: &mut Rng) -> Vec<Job> {
        self.jobs.clone()
    }

    fn planner(&self, job: &Job) -> Box<dyn Planner> {
        self.kinds.of(&job.spec).unwrap().planner(&job.spec, job.summary.as_ref()).unwrap()
    }

    fn input(&self, job: JobId, number: u64) -> Vec<u8> {
        if plymill_job_solve::settings(&self.job(job).spec).is_none() {
            return Position::default().to_string().into();
        }
        let (fen, claim, line) = PUZZLES[number as usize - 1];
        let solution = vec![v1::MoveLine { moves: line.split(' ').map(String::from).collect() }];
        v1::Puzzle { fen: fen.into(), claimed: Some(claim), solution, ..Default::default() }.encode_to_vec()
    }

    fn hands(&self, _: WorkerId) -> Hands {
        let resources = Resources::new(1, 4 << 20);
        let mut runners = BTreeMap::from_iter(
            self.kinds.iter().map(|kind| (kind.name(), kind.runners(resources.clone())())),
        );
        let (kinds, jobs) = (self.kinds.clone(), self.jobs.clone());
        Box::new(move |job, mut question, rng| {
            let job = &jobs[job.0 as usize - 1];
            let kind = kinds.of(&job.spec).unwrap();
            let nodes = 1 << rng.u32(5..15);
            count_nodes(&mut question, nodes);
            let lease = Lease {
                job: job.stamp(),
                spec: &job.spec,
                questions: &[question],
                files: &Files::new(),
                control: &Control::default(),
                began: Instant::now(),
                is_draining: &|| false,
            };
            let mut answers = Vec::new();
            runners.get_mut(kind.name()).unwrap().run(&lease, &mut answers).unwrap();
            let (_, mut answer) = answers.remove(0);
            time_by_nodes(&mut answer, nodes);
            kind.verify(answer).map_err(NoReport::Invalid)
        })
    }

    fn judge(&self, job: JobId, item: u64, finished: &Finished) -> Judgement {
        let is_given_up = match self.verdict(job, &finished.result) {
            Some(verdict) => {
                verdict.message.is_some()
                    || verdict.findings.iter().any(|finding| ["no_tree", "ignored"].contains(&&*finding.kind))
            }
            None => matches!(
                PlayedGame::of(Message::decode(&*finished.result).unwrap()),
                Ok(PlayedGame::Failed(_))
            ),
        };
        match self.expected.get(&(job, item)) {
            _ if is_given_up => Judgement::GivenUp,
            Some(expected) if *expected != self.comparable(job, finished) => Judgement::False,
            _ => Judgement::True,
        }
    }

    fn check(&self, StoredJob { job, results, .. }: &StoredJob) {
        let mut checker = self.kinds.of(&job.spec).unwrap().checker(job).unwrap();
        for (&item, Finished { result, blob }) in results {
            let input = self.input(job.id, self.planner(job).input_of(item));
            checker
                .result(FinishedItem { item, input: Some(&input), result, blob: blob.as_deref() })
                .unwrap();
        }
        assert!(checker.summary_agrees());
    }
}

fn count_nodes(question: &mut Question, nodes: u64) {
    match question {
        Question::Mate(question) => (question.nanoseconds, question.nodes) = (u64::MAX, Some(nodes)),
        Question::Subtree(question) => (question.nanoseconds, question.nodes) = (Some(u64::MAX), Some(nodes)),
        Question::Review(question) => (question.slice_nanoseconds, question.nodes) = (None, Some(nodes)),
        _ => {}
    }
}

fn time_by_nodes(answer: &mut Answer, allowed: u64) {
    match answer {
        Answer::Mate(answer) => answer.nanoseconds = answer.nodes * NODE_NANOSECONDS,
        Answer::Subtree(answer) => answer.nanoseconds = answer.nodes * NODE_NANOSECONDS,
        Answer::Review(answer) => {
            answer.nanoseconds = answer.nodes * NODE_NANOSECONDS;
            answer.paused = answer.nodes == allowed;
        }
        _ => {}
    }
}
