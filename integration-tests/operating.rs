//! What an operator relies on: limits, health, reflection, metrics and logs.

#[cfg(target_os = "linux")]
mod memory;
mod recipes;
#[cfg(unix)]
mod signals;

use std::io::Read;
use std::net::TcpStream;

use plymill_job_api::{JobId, JobSelector};
use plymill_proto::v1;
use serde_json::Value;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

use crate::access::site::{NOBODY, STRANGER, Site, WORKER, call, new_job};
use crate::harness::{Process, run, wait_until};
use crate::runs::Folder;
use crate::samples::{ENDLESS, EXAMPLES, MATE_IN_ONE};

fn chunk(job: u64, chunk: u64, count: usize, tag_bytes: usize) -> v1::AppendPuzzlesRequest {
    let puzzle = v1::Puzzle {
        fen: "6k1/5ppp/8/8/8/8/8/R3K3 w - -".into(),
        tags: vec![v1::Tag { name: "note".into(), value: "x".repeat(tag_bytes) }],
        ..Default::default()
    };
    v1::AppendPuzzlesRequest { job, chunk, puzzles: vec![puzzle; count] }
}

#[tokio::test]
async fn a_call_past_a_limit_is_refused_but_a_repeated_one_is_not() {
    let site = Site::open(&["--max-puzzles", "5", "--max-jobs", "2"]);
    let mut jobs = site.jobs(NOBODY);
    for (key, id) in [("a", 1), ("b", 2), ("b", 2), ("a", 1)] {
        assert_eq!(jobs.create_job(new_job(key)).await.unwrap().get_ref().id, id);
    }
    assert_eq!(jobs.create_job(new_job("c")).await.unwrap_err().code(), Code::ResourceExhausted);
    jobs.cancel_job(v1::JobSelector::from(JobSelector::Id(JobId(2)))).await.unwrap();
    assert_eq!(jobs.create_job(new_job("c")).await.unwrap().get_ref().id, 3);

    for (number, count, total) in [(0, 3, 3), (1, 2, 5), (1, 2, 5)] {
        assert_eq!(jobs.append_puzzles(chunk(1, number, count, 0)).await.unwrap().get_ref().total, total);
    }
    assert_eq!(jobs.append_puzzles(chunk(1, 2, 1, 0)).await.unwrap_err().code(), Code::ResourceExhausted);
    assert_eq!(jobs.append_puzzles(chunk(3, 0, 1, 5 << 20)).await.unwrap_err().code(), Code::OutOfRange);

    // The command line names its user, who is another owner.
    site.run(NOBODY, &Folder::new().command(&["--games", "1", "--detach"])).exits(0);
    assert_eq!(jobs.append_puzzles(chunk(4, 0, 1, 0)).await.unwrap_err().message(), "job 4 takes no puzzles");
    site.run(NOBODY, &["solve", EXAMPLES]).exits(3).says("limit of 5 puzzles");
}

#[test]
fn connections_past_the_limit_are_told_so_and_a_worker_waits_for_a_place() {
    let site = Site::open(&["--max-connections", "1"]);
    let mut first = site.worker();
    site.run(NOBODY, &["status"]).exits(3).says("limit of 1 connections");
    assert!(site.get(NOBODY, "/healthz").starts_with("HTTP/1.1 200"));
    let second = site.spawn(NOBODY, WORKER);
    second.wait_to_say("limit of 1 connections");
    first.kill();
    second.wait_to_say("registered");
}

#[test]
fn a_connection_that_says_nothing_is_closed_and_an_idle_worker_is_not() {
    let locked = Site::locked();
    let open = Site::open(&[]);
    let worker = locked.worker();
    let silent = [&locked.url, &locked.web, &open.url, &open.web]
        .map(|url| TcpStream::connect(url.split_once("://").unwrap().1).unwrap());
    for mut stream in silent {
        stream.set_read_timeout(Some(std::time::Duration::from_secs(90))).unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    assert!(!worker.stderr().contains("cannot reach"));
}

#[tokio::test]
async fn a_reader_that_stalls_holds_up_nobody() {
    // Far more than fits in the buffers on the way.
    const CHUNKS: u64 = 5;
    const PUZZLES: usize = 16;
    let site = Site::open(&[]);
    let mut jobs = site.jobs(NOBODY);
    jobs.create_job(new_job("key")).await.unwrap();
    let request = v1::StreamRowsRequest { job: 1, ..Default::default() };
    let stalled = site.jobs(NOBODY).stream_rows(request).await.unwrap();
    for number in 0..CHUNKS {
        jobs.append_puzzles(chunk(1, number, PUZZLES, 200_000)).await.unwrap();
    }
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false, chunks: None }).await.unwrap();

    let _worker = site.worker();
    site.run(NOBODY, &["job", "watch", "1"]).exits(0);
    site.run(NOBODY, &["solve", "--fen", "6k1/5ppp/8/8/8/8/8/R3K3 w - -"]).exits(0);
    for mut stream in [jobs.stream_rows(request).await.unwrap(), stalled] {
        let mut indices = Vec::new();
        while let Some(batch) = stream.get_mut().message().await.unwrap() {
            indices.extend(batch.rows.iter().map(|row| row.index));
        }
        assert_eq!(indices, (1..=CHUNKS * PUZZLES as u64).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn health_needs_no_token_and_metrics_need_any() {
    let site = Site::locked();
    let mut health = HealthClient::new(site.connect(NOBODY));
    for service in ["", "plymill.v1.Jobs", "plymill.v1.Work"] {
        let reply = health.check(HealthCheckRequest { service: service.into() }).await.unwrap();
        assert_eq!(reply.get_ref().status(), ServingStatus::Serving);
    }
    assert!(site.web.starts_with("https://"));
    for (caller, page, code) in [
        (NOBODY, "/healthz", "200"),
        (NOBODY, "/metrics", "401"),
        (STRANGER, "/metrics", "401"),
        ("farm", "/metrics", "200"),
        ("ada", "/metrics", "200"),
        (NOBODY, "/other", "401"),
        ("farm", "/other", "403"),
        ("ada", "/other", "404"),
    ] {
        assert_eq!(site.get(caller, page).split(' ').nth(1), Some(code), "{caller}: {page}");
    }
}

#[tokio::test]
async fn both_versions_of_reflection_describe_the_services() {
    let site = Site::locked();
    for version in ["v1", "v1alpha"] {
        let path = format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo");
        assert_eq!(call(&site.connect(NOBODY), &path, 0).await, Code::Unauthenticated);
        // The two versions' messages are the same on the wire.
        let ask = async |question| {
            let mut grpc = tonic::client::Grpc::new(site.connect("ada"));
            grpc.ready().await.unwrap();
            let request = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
            let codec = tonic_prost::ProstCodec::<_, ServerReflectionResponse>::default();
            let reply = grpc.unary(tonic::Request::new(request), path.parse().unwrap(), codec).await;
            reply.unwrap().into_inner().message_response.unwrap()
        };
        let MessageResponse::ListServicesResponse(listed) =
            ask(MessageRequest::ListServices("".into())).await
        else {
            panic!("{version} lists no services")
        };
        for name in ["plymill.v1.Jobs", "plymill.v1.Work", "grpc.health.v1.Health"] {
            assert!(listed.service.iter().any(|service| service.name == name), "{version}: {name}");
            let file = ask(MessageRequest::FileContainingSymbol(name.into())).await;
            assert!(matches!(file, MessageResponse::FileDescriptorResponse(_)), "{version}: {name}");
        }
    }
}

#[test]
fn metrics_follow_the_cluster() {
    let site = Site::open(&[]);
    let metric = |name: &str| -> u64 {
        let page = site.get(NOBODY, "/metrics");
        let start = format!("plymill_{name} ");
        page.lines().find_map(|line| line.strip_prefix(&start)).expect(name).parse().unwrap()
    };
    let gauges = ["running_jobs", "queued_units", "leased_units", "workers", "worker_threads"];
    let counters = ["units_done_total", "leases_lost_total", "bad_results_total", "workers_lost_total"];
    for name in gauges.into_iter().chain(counters).chain(["unfinished_items", "shut_out_workers"]) {
        assert_eq!(metric(name), 0, "{name}");
    }

    let mut submit = site.spawn(NOBODY, &["solve", "-", "--detach", "--time", "0", "--split", "never"]);
    submit.feed(&[MATE_IN_ONE, ENDLESS].concat());
    submit.finish().exits(0);
    wait_until("two units to wait", || gauges.map(metric) == [1, 2, 0, 0, 0]);
    let _worker = site.spawn(NOBODY, &["worker", "--threads", "2", "--memory", "16MB"]);
    wait_until("one unit to run", || gauges.map(metric) == [1, 0, 1, 1, 2]);
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn on_request_every_line_of_a_log_is_json() {
    let site = Site::open(&["--log-format", "json"]);
    let mut command = site.command(NOBODY, WORKER);
    command.env("PLYMILL_LOG_FORMAT", "json").env("RUST_LOG", "no=such=filter");
    let worker = Process::start(command);
    worker.wait_to_say("registered");
    let store = site.file("store");
    let locked_out =
        run(&["--log-format=json", "coordinator", "--data", &store, "--listen", "127.0.0.1:0"]).exits(3);
    let misused = run(&["worker", "--threads", "none", "--log-format", "json"]).exits(2);
    worker.signal("TERM");
    site.process.signal("TERM");
    for (log, level, words) in [
        (site.process.wait().exits(0).stderr, "INFO", "listening on http://"),
        (worker.wait().exits(0).stderr, "INFO", "registered"),
        (locked_out.stderr, "ERROR", store.as_str()),
        (misused.stderr, "ERROR", "--threads"),
    ] {
        let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
        assert!(lines.iter().all(|line| line["timestamp"].is_string()), "{log}");
        let says = |line: &Value| line["level"] == level && line["message"].as_str().unwrap().contains(words);
        assert!(lines.iter().any(says), "{log}");
    }
}
