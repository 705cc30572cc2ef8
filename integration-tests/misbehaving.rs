//! Workers that lie, hang, die or are of another version.

use std::time::Duration;

use plymill_proto::PROTOCOL;
use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::v1::{self, unit::Question, unit_result::Outcome};
use tonic::Code;

use crate::fake_worker::{FakeWorker, chunk, new_job, rows, true_answer};
use crate::harness::{Finished, Server, run, run_on, text, wait_until};
use crate::runs::Folder;
use crate::samples::{MATE_IN_ONE, answers, puzzles};

fn results(server: &Server) -> Finished {
    server.run(&["job", "results", "last", "--format", "jsonl"])
}

/// Nothing but a second search can show that this is false.
fn false_disproof(question: Question) -> Outcome {
    let Outcome::Mate(mut answer) = true_answer(question) else { unreachable!() };
    let moves = answer.known.unwrap().proved.len();
    answer.known =
        Some(v1::MateKnowledge { disproved: vec![1; moves], proved: vec![0; moves], line: Vec::new() });
    Outcome::Mate(answer)
}

#[tokio::test]
async fn an_answer_that_cannot_be_true_never_becomes_a_row() {
    let server = Server::start();
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    jobs.create_job(new_job("key", Default::default())).await.unwrap();
    jobs.append_puzzles(chunk(1, 0, 1, 0)).await.unwrap();
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false, chunks: None }).await.unwrap();

    let mut worker = FakeWorker::register(&server).await;
    let no_mate_line =
        v1::MateKnowledge { disproved: vec![0; 15], proved: vec![1; 15], line: vec!["a1a2".into()] };
    for _ in 0..3 {
        let answer = v1::MateAnswer { known: Some(no_mate_line.clone()), ..Default::default() };
        worker.answer(|_| Outcome::Mate(answer.clone())).await;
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
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false, chunks: None }).await.unwrap();

    let mut worker = FakeWorker::register(&server).await;
    worker.answer(true_answer).await;
    // One leaf that is no mate, and one that is a mate, but of another position.
    for fen in ["6k1/R4ppp/8/8/8/8/8/4K3 b - -", "1R4k1/5ppp/8/8/8/8/8/4K3 b - -"] {
        let attacker_moves = vec![false];
        let left = vec![0];
        let mate_in = vec![0];
        let move_counts = vec![0];
        let tree =
            v1::Tree { fen: fen.into(), attacker_moves, left, mate_in, move_counts, ..Default::default() };
        worker
            .answer(|_| {
                Outcome::Subtree(v1::SubtreeAnswer { tree: Some(tree.clone()), ..Default::default() })
            })
            .await;
    }
    server.process.wait_to_say("the referee refused a subtree at the root: the leaf is no mate");
    server.process.wait_to_say("not the one that was asked for");

    let _honest = server.worker();
    let folder = tempfile::tempdir().unwrap();
    worker.leave().await;
    server.run(&["job", "results", "1", "--trees", text(folder.path())]).exits(0);
    run(&["verify", text(folder.path())]).exits(0);
}

#[tokio::test]
async fn a_tree_or_an_audit_that_fails_three_times_leaves_the_proved_mate() {
    let server = Server::start();
    let mut worker = FakeWorker::register(&server).await;
    let audited = "7k/8/5K2/8/8/8/8/R7 w - - dm 3; pv Kg6 Kg8 Ra2;\n";
    for (input, flags, finding) in
        [(MATE_IN_ONE, &["--extent", "proof"], "no_tree"), (audited, &["--goal", "keys"], "ignored")]
    {
        server.submit(input, flags);
        worker.answer(true_answer).await;
        for _ in 0..3 {
            worker.answer(|_| Outcome::Failure("out of luck".into())).await;
        }
        let row = results(&server).exits(0).rows().remove(0);
        let last = row["findings"].as_array().unwrap().last().unwrap();
        assert!(row["status"] == "mate" && last["kind"] == finding, "{row}");
        assert!(last["message"].as_str().unwrap().contains("out of luck"), "{row}");
    }
}

#[tokio::test]
#[cfg_attr(windows, ignore = "it sends signals")]
async fn a_game_that_is_illegal_or_not_the_one_asked_for_is_never_stored() {
    let server = Server::start();
    let honest = Folder::new();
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
        worker.answer(|_| Outcome::Game(record.clone())).await;
    }
    server.process.wait_to_say("the game does not replay");
    folder.play(&[]).exits(3).says("1 of the games could not be played");
    assert_eq!(folder.jsonl().says("not the game that was asked for").stdout, "");
}

#[tokio::test]
async fn a_worker_of_another_protocol_is_refused_plainly() {
    let refusal = FakeWorker::register_as(&Server::start(), PROTOCOL + 1).await.err().unwrap();
    assert_eq!(refusal.code(), Code::FailedPrecondition);
    assert!(refusal.message().contains("run the same release"), "{refusal}");
}

#[tokio::test]
async fn a_worker_with_bad_results_is_shut_out_and_costs_no_row() {
    let server = Server::start();
    let input = puzzles(3, 40);
    server.submit(&input, &[]);
    FakeWorker::register(&server).await.answer(|_| Outcome::Mate(Default::default())).await;
    let refusal = FakeWorker::register_as(&server, PROTOCOL).await.err().unwrap();
    assert_eq!(refusal.code(), Code::PermissionDenied);
    assert_eq!(server.status()["shut_out"][0]["name"], "fake");
    let _honest = server.worker();
    assert_eq!(results(&server).exits(0).answers(), answers(&input));
}

#[tokio::test]
async fn a_recheck_finds_a_false_disproof_and_a_third_run_settles_the_blame() {
    let server = Server::start();
    server.submit(MATE_IN_ONE, &["--recheck", "1"]);
    let mut liar = FakeWorker::register(&server).await;
    let leases = liar.pull().await;
    let _honest = [server.worker(), server.worker()];
    liar.complete(leases, false_disproof).await;
    assert_eq!(results(&server).exits(0).says("1 rechecks contradicted").answers(), answers(MATE_IN_ONE));
    let status = server.status();
    assert_eq!((status["shut_out"][0]["name"].as_str(), &status["threads"]), (Some("fake"), &2.into()));
}

#[tokio::test]
async fn a_contradiction_without_a_third_worker_blames_nobody_and_gives_no_answer() {
    let server = Server::start();
    server.submit(MATE_IN_ONE, &["--recheck", "1"]);
    let mut liar = FakeWorker::register(&server).await;
    let leases = liar.pull().await;
    let _honest = server.worker();
    liar.complete(leases, false_disproof).await;
    // Whichever of the two is asked again, it settles nothing.
    tokio::spawn(async move { liar.answer(false_disproof).await });
    let row =
        tokio::task::spawn_blocking(move || (results(&server).exits(1).rows().remove(0), server.status()));
    let (row, status) = row.await.unwrap();
    assert!(row["message"].as_str().unwrap().contains("no third"), "{row}");
    assert_eq!((row["status"].as_str(), &status["bad_results"]), (Some("unknown"), &0.into()));
}

#[test]
fn rechecking_changes_no_result_and_accuses_no_honest_worker() {
    let server = Server::start();
    let input = puzzles(4, 60);
    let _workers = [server.worker(), server.worker()];
    let expected = answers(&input);
    for split in ["auto", "always"] {
        server.submit(&input, &["--recheck", "1", "--split", split, "--extent", "proof"]);
        assert_eq!(results(&server).exits(0).answers(), expected);
        let rechecks = &server.last_job()["rechecks"];
        assert!(rechecks["agreed"].as_u64() >= Some(60) && rechecks["contradicted"] == 0, "{rechecks}");
    }
    let played = server.run(&Folder::new().command(&["--games", "40", "--recheck", "0.5"])).exits(0);
    assert!((5..=35).contains(&server.last_job()["rechecks"]["agreed"].as_u64().unwrap()), "{played:?}");
    assert_eq!(server.status()["bad_results"], 0);
    run_on(MATE_IN_ONE, &["solve", "--recheck", "1"]).exits(0).says("1 rechecks not made");
}

#[tokio::test]
async fn a_hung_worker_loses_its_unit_despite_its_heartbeats_and_its_late_answer_is_fenced() {
    let server = Server::with_lease("1s");
    server.submit(MATE_IN_ONE, &[]);
    let mut hung = FakeWorker::register(&server).await;
    let leases = hung.pull().await;
    while hung.heartbeat(&leases).await.is_empty() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    hung.complete(leases, false_disproof).await;
    hung.leave().await;
    server.process.wait_to_say("makes no progress");
    let _honest = server.worker();
    assert_eq!(results(&server).exits(0).answers(), answers(MATE_IN_ONE));
}

#[tokio::test]
async fn a_puzzle_that_kills_workers_fails_alone() {
    let server = Server::with_lease("1s");
    let input = puzzles(5, 12);
    server.submit(&input, &[]);
    let mut company = Vec::new();
    for deaths in 1..=5 {
        let mut doomed = FakeWorker::register(&server).await;
        let leases = doomed.pull().await;
        let items: Vec<_> =
            leases.iter().flat_map(|lease| &lease.units).map(|unit| unit.id.unwrap().item).collect();
        assert_eq!(items[0], 1);
        company.push(items.len() - 1);
        wait_until("the worker to be missed", || server.status()["workers_lost"] == deaths);
    }
    assert!(company[0] > company[1] && company[2..] == [0, 0, 0], "{company:?}");
    let _honest = server.worker();
    let rows = results(&server).exits(1).answers();
    assert!(rows[0]["message"].as_str().unwrap().contains("killed or hung 3 workers"), "{}", rows[0]);
    assert_eq!(rows[1..], answers(&input)[1..]);
}
