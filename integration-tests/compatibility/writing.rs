//! Writes this release's fixtures.

use std::fs;
use std::path::Path;

use plymill_proto::v1::{self, job_spec::Kind, jobs_client::JobsClient, stored_game::Outcome};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{COMPARE, FIXTURES, NETWORKS, Release, copy_folder};
use crate::harness::{Server, wait_until};
use crate::samples::{ENDLESS, MATE_IN_ONE};

const TRAINING: &str = "architecture = 'flat 1'\n[evaluation]\npairs = 1\nsimulations = 2\n";
const MOVED_STORE: &str = "data = \"/elsewhere/compare/store\"\n";
const PUZZLES: &str = include_str!("../../examples/puzzles.epd");
const LESSON: &str = include_str!("../../examples/lesson.pgn");
const GAMES: &str = include_str!("../../examples/games.pgn");
const PROBLEMS: &str = include_str!("../../examples/problems.olv");
/// Once the pawn on d2 is taken, three are left and the game is solved.
const ENDING: &str = "4k3/p6p/8/8/8/8/3p3P/2K5 w - -\n";
/// Forced play and help play store their progress in different forms.
const ENDLESS_STIPULATIONS: [&str; 2] = ["s#20", "h=9"];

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

async fn first_record(server: &Server, job: u64) -> Vec<u8> {
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    let mut games =
        jobs.stream_games(v1::StreamGamesRequest { job, ..Default::default() }).await.unwrap().into_inner();
    match games.message().await.unwrap().unwrap().games.remove(0).outcome {
        Some(Outcome::Record(record)) => record,
        other => panic!("{other:?}"),
    }
}

/// A job stores the names that it is given, so they are relative. One that reads only files also stores their
/// folder, so there is input on a pipe.
fn submit(release: &Release, server: &Server, line: &str, input: &str) {
    let mut process = release.start(&format!("{line} --server {}", server.url));
    process.feed(input);
    process.finish().exits(0);
}

/// Jobs 1 to 7.
async fn finish_jobs(release: &Release, server: &Server) {
    let run = |line: &str, input| submit(release, server, line, input);
    run("solve scratch/puzzles.epd - --extent fastest --grade --format text", LESSON);
    run("selfplay --games 3 --net flat.safetensors --incentives white --out scratch/finished", "");
    run("match flat.safetensors none --games 2 --simulations 8", "");
    order_a_move(server, "finished").await;
    run("job watch 4", "");
    run("mine", GAMES);
    run("problem --play", PROBLEMS);
    let exact = "--exact-endings --openings scratch/ending.fen";
    run(&format!("selfplay --games 1 --net pattern.safetensors {exact} --out scratch/exact"), "");
}

/// Jobs 8 to 13, each paused with some progress.
fn begin_jobs(release: &Release, server: &Server) {
    let begin = |line: &str, input: &str, has_begun: &dyn Fn(&Value) -> bool| {
        submit(release, server, &format!("{line} --detach"), input);
        wait_until("a start", || {
            let job = server.last_job();
            assert_eq!(job["state"], "running", "`{line}` ended before it could be paused");
            has_begun(&job)
        });
        submit(release, server, "job pause last", "");
        wait_until("the leases to end", || server.status()["leased_units"] == 0);
    };
    let has_searched = |job: &Value| job["summary"]["searching"][0].is_object();
    let has_a_game = |job: &Value| job["done"] != 0;
    let units_done = || server.status()["units_done"].clone();

    begin("solve --time 1", &[MATE_IN_ONE, ENDLESS].concat(), &has_searched);
    let selfplay = "selfplay --games 8 --simulations 2000 --net flat.safetensors --out scratch/unfinished";
    begin(selfplay, "", &has_a_game);
    begin("match flat.safetensors none --games 8 --simulations 1000", "", &has_a_game);
    let before = units_done();
    begin("mine --mate 4", GAMES, &|_| units_done() != before);
    for stipulation in ENDLESS_STIPULATIONS {
        let problem = ENDLESS.replace("dm 40", &format!("stip \"{stipulation}\""));
        begin("problem --time 1", &problem, &has_searched);
    }
}

/// No command reads the charts, and neither a secret nor the writer's own path belongs among fixtures.
fn tidy(folder: &Path) {
    for file in WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()) {
        if file.extension().is_some_and(|extension| extension == "svg" || extension == "pem") {
            fs::remove_file(file).unwrap();
        } else if file.ends_with("train.toml") {
            // A comparison's runs name its store in full. Their checksums leave that line out.
            let record = fs::read_to_string(&file).unwrap();
            let lines = record.split_inclusive('\n');
            let moved = lines.map(|line| if line.starts_with("data = ") { MOVED_STORE } else { line });
            fs::write(file, moved.collect::<String>()).unwrap();
        }
    }
}

#[tokio::test]
#[ignore = "it writes the fixtures of a new release"]
async fn write_fixtures() {
    let target = Path::new(FIXTURES).join(env!("CARGO_PKG_VERSION"));
    assert!(!target.exists(), "a release's fixtures never change");
    let release = Release(TempDir::with_prefix("fixtures").unwrap());
    let path = |name: &str| release.0.path().join(name);
    let write = |name: &str, bytes: &[u8]| fs::write(path(name), bytes).unwrap();

    release.run("net new --arch flat --hidden 4 --output flat.safetensors");
    release.run("net new --arch residual --blocks 1 --channels 8 --output residual.safetensors");
    release.run("net new --arch pattern --hidden 2 --output pattern.safetensors");
    let value = |network| {
        format!("{}\n", release.run(&format!("net eval {network}.safetensors --json")).json()["value"])
    };
    write("values.json", NETWORKS.map(value).concat().as_bytes());

    fs::create_dir(path("scratch")).unwrap();
    write("scratch/puzzles.epd", PUZZLES.as_bytes());
    write("scratch/ending.fen", ENDING.as_bytes());
    let mut server = Server::start();
    let worker = server.worker();
    finish_jobs(&release, &server).await;
    begin_jobs(&release, &server);
    drop(worker);
    order_a_move(&server, "unfinished").await;
    write("game.record", &first_record(&server, 2).await);
    write("solved.record", &first_record(&server, 7).await);
    let jobs = server.run(&["job", "list", "--json"]).exits(0).json();
    server.process.kill();
    copy_folder(&server.store(), &path("store"));
    copy_folder(&server.store(), &path("scratch/store"));
    release.run("store backup --data scratch/store --output store.backup");
    for (file, output) in release.outputs("scratch/store", jobs.as_array().unwrap()) {
        write(file, output.as_bytes());
    }
    release.run("job results 1 --data scratch/store --trees scratch/trees");
    fs::rename(path("scratch/trees/6.json"), path("tree.json")).unwrap();

    release.run("selfplay --games 2 --net none --out selfplay");
    write("tiny.toml", TRAINING.as_bytes());
    release.run("train --games 4 --config tiny.toml --out train");
    copy_folder(&path("train/store"), &path("scratch/train"));
    write("run.json", format!("{}\n", release.reported_run("scratch/train")).as_bytes());
    let verdict =
        release.run(&format!("{COMPARE} --seeds 2 --games 2 --match-games 2 --match-simulations 2"));
    write("verdict.json", verdict.stdout.as_bytes());
    release.run("credentials init credentials --host localhost");
    release.run("credentials add credentials reader --role user");
    write("protocol.binpb", plymill_proto::DESCRIPTORS);

    fs::remove_dir_all(path("scratch")).unwrap();
    tidy(release.0.path());
    copy_folder(release.0.path(), &target);
}
