//! A training run as its coordinator knows it: reported, kept, listed and measured.

use std::fs;
use std::net::TcpStream;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use plymill_coordinator::{Coordinator, JobLimits};
use plymill_job_api::Kinds;
use plymill_job_games::ON_CPU;
use plymill_job_games::matches::{Match, Programs};
use plymill_job_games::selfplay::SelfPlay;
use plymill_proto::v1::jobs_server::{Jobs, JobsServer};
use plymill_proto::v1::{self, RunState};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Request, Response, Status};

use crate::access::site::{Site, WORKER, exchange, new_job};
use crate::harness::{Process, Server, column, plymill, run, text, wait_for, wait_until};
use crate::runs::Folder;

const TINY: &str = "architecture = 'flat 4'\ngeneration_games = 32\n\
    [selfplay.search]\nsimulations = 2\n[evaluation]\npairs = 1\nsimulations = 2\n";

/// Two generations of two games.
fn train(folder: &Folder, flags: &[&str]) -> Process {
    let config = folder.file("tiny.toml", TINY);
    Process::start(plymill(
        &[&["train", "--out", &folder.out, "--config", &config, "--games", "4"], flags].concat(),
    ))
}

#[track_caller]
fn json_in(response: &str) -> Value {
    assert_eq!(&response[9..12], "200", "{response}");
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn each(list: &Value, name: &str) -> Value {
    column(list.as_array().unwrap(), name)
}

/// `plymill ui` on a store.
pub(crate) struct Ui {
    _process: Process,
    address: String,
}

impl Ui {
    pub(crate) fn on(store: &Path) -> Self {
        let process =
            Process::start(plymill(&["ui", "--data", text(store), "--threads", "1", "--memory", "16MB"]));
        let address = wait_for("its address", || {
            Some(process.stdout().strip_prefix("http://")?.strip_suffix("/\n")?.to_owned())
        });
        Self { _process: process, address }
    }

    #[track_caller]
    pub(crate) fn api(&self, path: &str) -> Value {
        let request = format!("GET /api/{path} HTTP/1.0\r\nHost: localhost\r\n\r\n");
        json_in(&exchange(TcpStream::connect(&self.address).unwrap(), &request))
    }
}

#[test]
fn a_finished_run_shows_in_its_store_with_its_curves_and_its_jobs() {
    let folder = Folder::new();
    let store = folder.beside("run/store");
    train(&folder, &["--keep-games"]).finish().exits(0);
    fs::write(store.join("plymill-runs/0.run"), "cut sho").unwrap();

    let ui = Ui::on(&store);
    let runs = ui.api("runs")["runs"].clone();
    assert_eq!((each(&runs, "title"), each(&runs, "state")), (json!(["run"]), json!(["done"])));
    assert_eq!(each(&runs[0]["curves"], "name"), json!(["Elo", "Losses"]));
    assert_eq!((&runs[0]["progress"], &runs[0]["failure"]), (&json!(1.0), &Value::Null));
    assert_eq!(runs[0]["figures"][1], json!({ "name": "games", "value": 4.0 }));

    let id = runs[0]["id"].as_str().unwrap();
    let curves = ui.api(&format!("runs/{id}"))["curves"].clone();
    let table = fs::read_to_string(folder.beside("run/generations.csv")).unwrap();
    let point = |row: &str| {
        let cells = Vec::from_iter(row.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        json!([cells[1], cells[5]])
    };
    let points: Value = table.lines().skip(1).map(point).collect();
    assert_eq!(curves[1]["lines"][0], json!({ "name": "policy", "points": points }));
    assert_eq!(each(&curves, "x_label"), Value::from(["games"; 5]));
    let counts =
        ["jobs", &format!("jobs?run={id}"), "jobs?run=none"].map(|list| ui.api(list)["count"].clone());
    assert_eq!(counts, [2, 2, 0]);
}

#[test]
fn a_run_is_running_only_while_its_command_is_and_a_failure_is_told() {
    let mut server = Server::with_lease("1s");
    let [killed, cancelled] = [Folder::new(), Folder::new()];
    let running = |server: &Server| server.status()["runs"].as_array().unwrap().len();
    let mut command = train(&killed, &["--server", &server.url]);
    wait_until("a report and a job", || running(&server) == 1 && server.status()["running_jobs"] == 1);
    server.restart();
    wait_until("a heartbeat", || running(&server) == 1);
    command.kill();

    let command = train(&cancelled, &["--server", &server.url]);
    wait_until("a second job", || server.status()["running_jobs"] == 2);
    server.run(&["job", "cancel", "2"]).exits(0);
    command.finish().says("job 2 was cancelled");
    wait_until("the silence to be noticed", || running(&server) == 0);

    server.process.kill();
    let runs = Ui::on(&server.store()).api("runs")["runs"].clone();
    assert_eq!(each(&runs, "state"), json!(["interrupted", "failed"]));
    assert_eq!(each(&runs, "failure"), json!([null, "job 2 was cancelled"]));
}

#[tokio::test]
async fn any_user_reads_a_run_but_only_its_owner_or_an_admin_reports_it() {
    const TITLE: &str = "a\"} 1\n\\";
    let site = Site::locked();
    let line = v1::CurveLine { name: "y".into(), x: (0..200).map(f64::from).collect(), y: vec![0.3; 200] };
    let report = v1::Run {
        id: "a1".into(),
        title: TITLE.into(),
        owner: "bob".into(),
        job_title: Some(TITLE.into()),
        progress: 0.25,
        figures: vec![v1::Figure { name: "elo".into(), value: 12.5 }],
        curves: vec![v1::Curve { lines: vec![line], ..Default::default() }],
        ..Default::default()
    };
    for (caller, refusal) in [("ada", None), ("bob", Some(Code::PermissionDenied)), ("root", None)] {
        let answer = site.jobs(caller).report_run(report.clone()).await;
        assert_eq!(answer.err().map(|refusal| refusal.code()), refusal, "{caller}");
        let job = v1::CreateJobRequest { title: TITLE.into(), ..new_job("key") };
        site.jobs(caller).create_job(job).await.unwrap();
    }

    let api = |path: &str| json_in(&site.get("bob", &format!("/api/{path}")));
    let [listed, whole] = [api("runs")["runs"][0].clone(), api("runs/a1")];
    for (run, count) in [(listed, 60), (whole, 200)] {
        let points = run["curves"][0]["lines"][0]["points"].as_array().unwrap();
        assert_eq!((points.len(), points.last().unwrap()), (count, &json!([199.0, 0.3])));
        assert_eq!([&run["owner"], &run["state"], &run["title"]], ["ada", "running", TITLE]);
    }
    assert_eq!(each(&api("jobs?run=a1")["jobs"], "owner"), json!(["ada"]));
    assert_eq!(each(&api("jobs?run=none")["jobs"], "owner"), json!(["root", "bob"]));
    for path in ["/api/runs/b2", "/api/jobs?run=b2"] {
        assert!(site.get("bob", path).ends_with("there is no run b2\n"), "{path}");
    }

    let metrics = site.get("farm", "/metrics");
    let labels = "run=\"a1\",title=\"a\\\"} 1\u{fffd}\\\\\"";
    for line in [
        "plymill_running_runs 1".into(),
        format!("plymill_run_state{{{labels},state=\"running\"}} 1.0"),
        format!("plymill_run_progress{{{labels}}} 0.25"),
        format!("plymill_run_figure{{{labels},figure=\"elo\"}} 12.5"),
    ] {
        assert!(metrics.lines().any(|given| given == line), "no {line} in {metrics}");
    }
}

#[tokio::test]
async fn past_the_limit_the_owner_with_most_runs_loses_one_that_is_not_running() {
    let site = Site::locked();
    let [mut ada, mut bob] = ["ada", "bob"].map(|caller| site.jobs(caller));
    let report =
        |id: u32, state: RunState| v1::Run { id: id.to_string(), state: state.into(), ..Default::default() };
    ada.report_run(report(0, RunState::Done)).await.unwrap();
    bob.report_run(report(1, RunState::Done)).await.unwrap();
    for id in 2..=256 {
        bob.report_run(report(id, RunState::Running)).await.unwrap();
    }
    let is_kept = |id: u32| site.get("ada", &format!("/api/runs/{id}")).starts_with("HTTP/1.1 200");
    assert_eq!([0, 1, 2].map(is_kept), [true, false, true]);

    ada.report_run(report(0, RunState::Running)).await.unwrap();
    let refusal = bob.report_run(report(257, RunState::Running)).await.unwrap_err();
    assert_eq!(refusal.code(), Code::ResourceExhausted);
    assert_eq!(fs::read_dir(site.file("store/plymill-runs")).unwrap().count(), 256);
    assert_eq!(json_in(&site.get("ada", "/api/runs"))["runs"].as_array().unwrap().len(), 50);
}

/// Stands in for a coordinator's `ReportRun`.
enum Deaf {
    EarlierRelease,
    Stuck,
}

#[tonic::async_trait]
impl Jobs for Deaf {
    async fn report_run(&self, _: Request<v1::Run>) -> Result<Response<v1::ReportRunResponse>, Status> {
        match self {
            Self::EarlierRelease => Err(Status::unimplemented("")),
            Self::Stuck => std::future::pending().await,
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_coordinator_that_takes_no_report_does_not_stop_training() {
    let folder = Folder::new();
    let kinds = Kinds::new(vec![
        Arc::new(SelfPlay { inference: ON_CPU }),
        Arc::new(Match { inference: ON_CPU, programs: Programs::new() }),
    ]);
    let options = plymill_coordinator::Options {
        kinds,
        data: folder.beside("store"),
        temporary: true,
        resume_jobs: true,
        lease: Duration::from_secs(3600),
        limits: JobLimits::NONE,
    };
    let coordinator = Coordinator::start(&options).unwrap();
    let mut urls = Vec::new();
    for deaf in [Deaf::EarlierRelease, Deaf::Stuck] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        urls.push(format!("http://{}", listener.local_addr().unwrap()));
        let routes = coordinator.routes().into_axum_router();
        let routes = routes.route_service("/plymill.v1.Jobs/ReportRun", JobsServer::new(deaf));
        let router = tonic::transport::Server::builder().add_routes(routes.into());
        tokio::spawn(router.serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true))));
    }
    let _worker = Process::start(plymill(&[WORKER, &["--server", &urls[0]]].concat()));
    let folders = [folder, Folder::new()];
    for command in [0, 1].map(|at| train(&folders[at], &["--server", &urls[at]])) {
        assert!(!command.finish().exits(0).says("Learned from 4 games").stderr.contains("report"));
    }
    assert_eq!(run(&["status", "--json", "--server", &urls[0]]).exits(0).json()["runs"], json!([]));
    coordinator.stop().unwrap();
}
