//! Writes this release's fixtures.

use std::fs;
use std::path::Path;

use plymill_proto::v1::{self, job_spec::Kind, jobs_client::JobsClient, stored_game::Outcome};
use tempfile::TempDir;

use super::{FIXTURES, Release, copy_folder};
use crate::harness::{Server, text, wait_until};
use crate::samples::{ENDLESS, EXAMPLES, MATE_IN_ONE};

const TRAINING: &str = "[evaluation]\npairs = 1\nsimulations = 2\n";

async fn order_a_move(server: &Server, key: &str) {
    let spec = v1::MoveSpec {
        moves: vec!["e2e4".into()],
        network_job: 2,
        simulations: 50,
        milliseconds: 1000,
        ..Default::default()
    };
    let spec = Some(v1::JobSpec { kind: Some(Kind::BestMove(spec)) });
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    jobs.create_job(v1::CreateJobRequest { key: key.into(), spec, ..Default::default() }).await.unwrap();
}

async fn first_record(server: &Server) -> Vec<u8> {
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    let mut games = jobs
        .stream_games(v1::StreamGamesRequest { job: 2, ..Default::default() })
        .await
        .unwrap()
        .into_inner();
    match games.message().await.unwrap().unwrap().games.remove(0).outcome {
        Some(Outcome::Record(record)) => record,
        other => panic!("{other:?}"),
    }
}

/// Gives the first game's record.
async fn fill_store(server: &Server, network: &str) -> Vec<u8> {
    let worker = server.worker();
    let runs = TempDir::new().unwrap();
    let run = |line: String| server.run(&line.split(' ').collect::<Vec<_>>()).exits(0);
    let runs = text(runs.path());
    run(format!("solve {EXAMPLES} examples/lesson.pgn --extent proof --format text"));
    run(format!("selfplay --games 3 --net {network} --incentives white --out {runs}/finished"));
    run(format!("match {network} none --games 2 --simulations 8"));
    order_a_move(server, "finished").await;
    run("job watch 4".into());

    let pause_once_begun = |job: &str, has_begun: fn(&serde_json::Value) -> bool| {
        wait_until("a start", || has_begun(&run(format!("job show {job} --json")).json()));
        run(format!("job pause {job}"));
    };
    let mut solve = server.spawn(&["solve", "--detach", "--time", "3"]);
    solve.feed(&[MATE_IN_ONE, ENDLESS].concat());
    solve.finish().exits(0);
    pause_once_begun("5", |job| job["summary"]["searching"][0]["seconds"].as_f64() > Some(1.5));
    run(format!("selfplay --games 8 --net {network} --simulations 8000 --out {runs}/unfinished --detach"));
    pause_once_begun("6", |job| job["done"] != 0);
    run(format!("match {network} none --games 8 --simulations 8000 --detach"));
    pause_once_begun("7", |job| job["done"] != 0);
    drop(worker);
    order_a_move(server, "unfinished").await;
    first_record(server).await
}

#[tokio::test]
#[ignore = "it writes the fixtures of a new release"]
async fn write_fixtures() {
    let target = Path::new(FIXTURES).join(env!("CARGO_PKG_VERSION"));
    assert!(!target.exists(), "a release's fixtures never change");
    let release = Release(TempDir::with_prefix("fixtures").unwrap());
    let path = |name: &str| release.0.path().join(name);
    let write = |name: &str, bytes: &[u8]| fs::write(path(name), bytes).unwrap();

    release.run("net new --hidden 4 --output flat.safetensors");
    release.run("net new --arch residual --blocks 1 --channels 8 --output residual.safetensors");
    let value = |network| {
        format!("{}\n", release.run(&format!("net eval {network}.safetensors --json")).json()["value"])
    };
    write("values.json", ["flat", "residual"].map(value).concat().as_bytes());

    let mut server = Server::start();
    write("game.record", &fill_store(&server, text(&path("flat.safetensors"))).await);
    server.process.kill();
    copy_folder(&server.store(), &path("store"));
    copy_folder(&server.store(), &path("scratch"));
    release.run("store backup --data scratch --output store.backup");
    for (file, commands) in Release::outputs("scratch") {
        write(file, release.output(&commands).as_bytes());
    }
    release.run("job results 1 --data scratch --trees scratch/trees");
    fs::rename(path("scratch/trees/6.json"), path("tree.json")).unwrap();

    release.run("selfplay --games 2 --net none --out selfplay");
    write("scratch/train.toml", TRAINING.as_bytes());
    release.run("train --games 4 --hidden 4 --config scratch/train.toml --out train");
    release.run("credentials init credentials --host localhost");
    release.run("credentials add credentials reader --role user");
    write("protocol.binpb", plymill_proto::DESCRIPTORS);

    fs::remove_dir_all(path("scratch")).unwrap();
    // No command reads the charts, and no secret belongs among fixtures.
    for entry in ["train", "credentials"].into_iter().flat_map(|folder| fs::read_dir(path(folder)).unwrap()) {
        let file = entry.unwrap().path();
        if file.extension().is_some_and(|extension| extension == "svg" || extension == "pem") {
            fs::remove_file(file).unwrap();
        }
    }
    copy_folder(release.0.path(), &target);
}
