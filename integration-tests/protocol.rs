//! The gRPC services, called directly as another program would.

use std::sync::Arc;

use plymill_mate::{Control, Searcher, Table};
use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::v1::work_client::WorkClient;
use plymill_proto::v1::{self, unit::Question, unit_result::Outcome};
use tonic::Code;
use tonic::transport::Channel;

use crate::harness::{Server, run, text};
use crate::runs::Folder;

fn new_job(key: &str, spec: v1::SolveSpec) -> v1::CreateJobRequest {
    let spec = Some(v1::JobSpec { kind: Some(v1::job_spec::Kind::Solve(spec)) });
    v1::CreateJobRequest { key: key.into(), title: "test".into(), spec, ..Default::default() }
}

fn chunk(job: u64, chunk: u64, count: usize, tag_bytes: usize) -> v1::AppendPuzzlesRequest {
    let puzzle = v1::Puzzle {
        fen: "6k1/5ppp/8/8/8/8/8/R3K3 w - -".into(),
        tags: vec![v1::Tag { name: "note".into(), value: "x".repeat(tag_bytes) }],
        ..Default::default()
    };
    v1::AppendPuzzlesRequest { job, chunk, puzzles: vec![puzzle; count] }
}

struct FakeWorker {
    work: WorkClient<Channel>,
    id: u64,
}

impl FakeWorker {
    async fn register(server: &Server) -> Self {
        let mut work = WorkClient::connect(server.url.clone()).await.unwrap();
        let capabilities = vec!["solve".into(), "selfplay".into()];
        let hello = v1::RegisterRequest { threads: 1, protocol: 1, capabilities, ..Default::default() };
        Self { id: work.register(hello).await.unwrap().into_inner().worker, work }
    }

    /// Answers the next unit, and then repeats itself as if the reply had been lost.
    async fn answer(&mut self, answer: impl FnOnce(Question) -> Outcome) {
        let mut lease =
            self.work.pull(v1::PullRequest { worker: self.id }).await.unwrap().into_inner().leases.remove(0);
        let unit = lease.units.remove(0);
        let results = vec![v1::UnitResult { id: unit.id, outcome: unit.question.map(answer) }];
        let request = v1::CompleteRequest {
            worker: self.id,
            leases: vec![v1::CompletedLease { id: lease.id, results }],
        };
        self.work.complete(request.clone()).await.unwrap();
        self.work.complete(request).await.unwrap();
    }
}

async fn rows(jobs: &mut JobsClient<Channel>, job: u64, after: u64) -> Vec<v1::Row> {
    let mut stream = jobs
        .stream_rows(v1::StreamRowsRequest { job, after, ..Default::default() })
        .await
        .unwrap()
        .into_inner();
    let mut rows = Vec::new();
    while let Some(batch) = stream.message().await.unwrap() {
        rows.extend(batch.rows);
    }
    rows
}

#[tokio::test]
async fn every_call_can_be_repeated_and_a_job_outgrows_any_message() {
    let server = Server::start();
    let _worker = server.worker();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    for _ in 0..2 {
        assert_eq!(jobs.create_job(new_job("key", Default::default())).await.unwrap().get_ref().id, 1);
    }
    for number in [0, 0, 1, 0, 2, 2] {
        jobs.append_puzzles(chunk(1, number, 20, 100_000)).await.unwrap();
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 4, 1, 0)).await.unwrap_err().code(), Code::FailedPrecondition);
    for incomplete in [false, true] {
        let job = jobs.seal_job(v1::SealJobRequest { job: 1, incomplete }).await.unwrap().into_inner();
        assert_eq!((job.total, job.failure), (60, None));
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 3, 1, 0)).await.unwrap_err().code(), Code::FailedPrecondition);

    let rows = rows(&mut jobs, 1, 5).await;
    assert_eq!(rows.iter().map(|row| row.index).collect::<Vec<_>>(), (6..=60).collect::<Vec<_>>());
    for row in rows {
        assert_eq!(
            (row.verdict.unwrap().mate_in, row.puzzle.unwrap().tags[0].value.len()),
            (Some(1), 100_000)
        );
    }
}

#[tokio::test]
async fn impossible_requests_are_refused() {
    let server = Server::start();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    for request in [
        new_job("", Default::default()),
        new_job("a", v1::SolveSpec { mate: Some(i32::MIN), ..Default::default() }),
        new_job("b", v1::SolveSpec { seconds: Some(f64::NAN), ..Default::default() }),
        new_job("c", v1::SolveSpec { goal: 99, ..Default::default() }),
        v1::CreateJobRequest { spec: None, ..new_job("d", Default::default()) },
    ] {
        assert_eq!(jobs.create_job(request).await.unwrap_err().code(), Code::InvalidArgument);
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap_err().code(), Code::NotFound);
    jobs.create_job(new_job("e", Default::default())).await.unwrap();
    assert_eq!(jobs.append_puzzles(chunk(1, 0, 1, 300_000)).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn an_answer_that_cannot_be_true_never_becomes_a_row() {
    let server = Server::start();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    jobs.create_job(new_job("key", Default::default())).await.unwrap();
    jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap();
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false }).await.unwrap();

    let mut worker = FakeWorker::register(&server).await;
    let no_mate_line =
        v1::MateKnowledge { disproved: vec![0; 15], proved: vec![1; 15], line: vec!["a1a2".into()] };
    for _ in 0..3 {
        let answer = v1::MateAnswer { known: Some(no_mate_line.clone()), ..Default::default() };
        worker.answer(|_| Outcome::Mate(answer)).await;
    }
    let verdict = rows(&mut jobs, 1, 0).await.remove(0).verdict.unwrap();
    assert_eq!(verdict.status(), v1::Status::Unknown);
    assert!(verdict.message().contains("the line is not the mate"), "{}", verdict.message());
}

#[tokio::test]
async fn a_subtree_that_fails_the_referee_is_redone() {
    let server = Server::start();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    jobs.create_job(new_job("key", v1::SolveSpec { trees: Some(0), ..Default::default() })).await.unwrap();
    jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap();
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false }).await.unwrap();

    let mut worker = FakeWorker::register(&server).await;
    let mut searcher = Searcher::new(Arc::new(Table::new(1 << 20)));
    worker
        .answer(|question| {
            let Question::Mate(question) = question else { panic!("the search comes first") };
            Outcome::Mate((&searcher.answer(&(&question).try_into().unwrap(), &Control::default())).into())
        })
        .await;
    // One leaf that is no mate, and one that is a mate, but of another position.
    for fen in ["6k1/R4ppp/8/8/8/8/8/4K3 b - -", "1R4k1/5ppp/8/8/8/8/8/4K3 b - -"] {
        let (attacker_moves, left, mate_in, move_counts) = (vec![false], vec![0], vec![0], vec![0]);
        let tree =
            v1::Tree { fen: fen.into(), attacker_moves, left, mate_in, move_counts, ..Default::default() };
        worker.answer(|_| Outcome::Subtree(v1::SubtreeAnswer { tree: Some(tree) })).await;
    }
    server.process.wait_to_say("the referee refused a subtree at the root: the leaf is no mate");
    server.process.wait_to_say("not the one that was asked for");

    let (_honest, folder) = (server.worker(), tempfile::tempdir().unwrap());
    worker.work.leave(v1::LeaveRequest { worker: worker.id }).await.unwrap();
    server.run(&["job", "results", "1", "--trees", text(folder.path())]).exits(0);
    run(&["verify", text(folder.path())]).exits(0);
}

#[tokio::test]
async fn a_game_that_is_illegal_or_not_the_one_asked_for_is_never_stored() {
    let (server, honest) = (Server::start(), Folder::new());
    let worker = server.worker();
    server.run(&honest.command(&["--games", "2"])).exits(0);
    worker.signal("TERM");
    worker.wait().exits(0);
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    let mut stream =
        jobs.stream_games(v1::StreamGamesRequest { job: 1, after: 1, no_wait: true }).await.unwrap();
    let second = stream.get_mut().message().await.unwrap().unwrap().games.remove(0).outcome;
    let Some(v1::stored_game::Outcome::Record(second)) = second else { panic!("the game was played") };

    let folder = Folder::new();
    server.run(&folder.command(&["--games", "1", "--detach"])).exits(0);
    let mut worker = FakeWorker::register(&server).await;
    for record in [second[..second.len() - 1].to_vec(), vec![0xff; 64], second] {
        worker.answer(|_| Outcome::Game(record)).await;
    }
    server.process.wait_to_say("the game does not replay");
    folder.play(&[]).exits(3).says("1 of the games could not be played");
    assert_eq!(folder.jsonl().says("not the game that was asked for").stdout, "");
}
