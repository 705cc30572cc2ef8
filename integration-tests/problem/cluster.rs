//! Problem jobs on a cluster, with kills, false answers and workers of an earlier release.

use std::fs;
use std::time::Instant;

use plymill_job_api::{Control, Files, JobStamp, Kind, Lease, Resources};
use plymill_job_problem::Problems;
use plymill_proto::v1::unit::Question;
use plymill_proto::v1::unit_result::Outcome;
use plymill_proto::v1::{self, problem_outcome};
use tempfile::TempDir;

use super::{PROBLEMS, problem};
use crate::fake_worker::FakeWorker;
use crate::harness::{Server, column, run, text, wait_until};

const HELPMATE: [&str; 5] = ["problem", "--fen", "k7/8/2K5/8/8/8/8/7R b - -", "--stipulation", "h#2"];

fn true_answer(question: Question) -> Outcome {
    let lease = Lease {
        job: JobStamp::default(),
        spec: &plymill_job_problem::spec(v1::ProblemSpec::default()),
        questions: &[question],
        files: &Files::new(),
        control: &Control::default(),
        began: Instant::now(),
        is_draining: &|| false,
    };
    let mut answers = Vec::new();
    Problems.runners(Resources::new(1, 1 << 20))().run(&lease, &mut answers).unwrap();
    answers.remove(0).1
}

fn with_solutions(question: Question, change: fn(&mut Vec<String>)) -> Outcome {
    let Outcome::Problem(mut answer) = true_answer(question) else { panic!("it is about a problem") };
    let Some(problem_outcome::Outcome::Lines(found)) = &mut answer.outcomes[0].outcome else {
        panic!("it has lines")
    };
    change(&mut found.solutions);
    Outcome::Problem(answer)
}

#[tokio::test]
async fn a_search_goes_on_from_where_it_was_when_the_coordinator_was_killed() {
    let command = [&HELPMATE[..4], &["h#3", "--play", "--format", "jsonl"]].concat();
    let mut server = Server::start();
    let client = server.spawn(&[&command[..], &["--slice-nodes", "500"]].concat());
    let mut worker = FakeWorker::register_for(&server, "problem").await;
    let standing = |server: &Server| server.last_job()["summary"]["searching"][0].clone();
    worker.answer(true_answer).await;
    while standing(&server)["found"] == 0 {
        worker.answer(true_answer).await;
    }
    let before = standing(&server);
    assert!(before["found"].is_u64() && before["length"].is_string(), "{before}");

    let backup = server.back_up();
    run(&["store", "check", "--data", text(&server.store())]).exits(0);
    server.restore(&backup);
    let mut worker = FakeWorker::register_for(&server, "problem").await;
    let leases = worker.pull().await;
    assert_eq!(standing(&server), before);
    worker.complete(leases, true_answer).await;
    worker.leave().await;

    let _workers = [server.worker(), server.worker()];
    assert_eq!(client.wait().exits(0).answers(), run(&command).answers());
}

#[tokio::test]
async fn a_false_solution_is_refused_and_a_missing_one_loses_its_recheck() {
    let command = [&HELPMATE[..], &["--format", "jsonl"]].concat();
    let server = Server::start();
    let mut liar = FakeWorker::register_for(&server, "problem").await;
    let client = server.spawn(&[&command[..], &["--recheck", "1"]].concat());
    liar.answer(|question| with_solutions(question, |lines| lines.push("a8b8 h1h8".into()))).await;
    assert_eq!(server.status()["bad_results"], 1);

    let leases = liar.pull().await;
    let _workers = [server.worker(), server.worker()];
    liar.complete(leases, |question| with_solutions(question, |lines| drop(lines.pop()))).await;
    assert_eq!(client.wait().exits(0).says("1 rechecks contradicted").answers(), run(&command).answers());
}

#[tokio::test]
#[cfg_attr(windows, ignore = "it sends signals")]
async fn an_earlier_releases_worker_gets_no_problem_and_a_resumed_job_gets_its_rows() {
    let folder = TempDir::new().unwrap();
    let input = folder.path().join("problems.epd");
    fs::write(&input, PROBLEMS).unwrap();
    let server = Server::start();
    let mut earlier = FakeWorker::register(&server).await;
    let client = server.spawn(&["problem", text(&input), "--format", "jsonl"]);
    client.wait_to_say("waiting for a worker");
    wait_until("the whole input", || server.last_job()["sealed"] == true);
    client.signal("INT");
    client.wait().exits(130).says("plymill job results 1");

    server.submit("k7/8/1K6/8/8/8/8/7R w - -", &[]);
    assert_eq!(Vec::from_iter(earlier.pull().await.iter().map(|lease| lease.job)), [2]);

    let _worker = server.worker();
    let resumed = server.run(&["job", "resume", "1", "--format", "jsonl"]).exits(1).rows();
    for name in ["id", "status", "keys", "solutions"] {
        assert_eq!(column(&resumed, name), column(&problem(&[]).rows(), name));
    }
}
