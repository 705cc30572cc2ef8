//! The speed-up of many simulated workers over one, with all work charged its real processor time.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};

use super::clock::Clock;
use super::cluster::{Outcome, solve};
use super::worker::Work;

/// A problem on one worker.
struct Baseline {
    answer: String,
    elapsed: Duration,
    work: Work,
}

fn answer(outcome: &Outcome) -> String {
    format!("{:?}", super::answer(outcome))
}

impl Baseline {
    /// `PLYMILL_BASELINES` names a file that keeps them for later runs. They hold for one search on one machine.
    fn of(fen: &str, moves: i32) -> Self {
        let path = std::env::var_os("PLYMILL_BASELINES");
        let lines = path.iter().flat_map(fs::read_to_string).collect::<String>();
        let mut kept = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let record = kept.find(|kept| kept["fen"] == fen && kept["moves"] == moves).unwrap_or_else(|| {
            let one = solve(fen, moves, 1, Clock::Measured, Duration::MAX);
            let record = json!({
                "fen": fen,
                "moves": moves,
                "answer": answer(&one),
                "elapsed": one.elapsed.as_secs_f64(),
                "searching": one.work.time.as_secs_f64(),
                "nodes": one.work.nodes,
            });
            if let Some(path) = path {
                writeln!(OpenOptions::new().create(true).append(true).open(path).unwrap(), "{record}")
                    .unwrap();
            }
            record
        });
        let time = |name| Duration::from_secs_f64(record[name].as_f64().unwrap());
        Self {
            answer: record["answer"].as_str().unwrap().into(),
            elapsed: time("elapsed"),
            work: Work { time: time("searching"), nodes: record["nodes"].as_u64().unwrap() },
        }
    }
}

fn node_nanoseconds(work: Work) -> f64 {
    work.time.as_nanos() as f64 / work.nodes as f64
}

#[test]
#[ignore = "a benchmark: PLYMILL_PROBLEMS names its file, with lines such as `FEN bm #7;`"]
fn speed_up_of_many_workers() {
    let problems = fs::read_to_string(std::env::var("PLYMILL_PROBLEMS").unwrap()).unwrap();
    let workers = std::env::var("PLYMILL_WORKERS").map_or(64, |workers| workers.parse().unwrap());
    let mut speed_ups = Vec::new();
    let mut repeats = Vec::new();
    println!("  alone  speed-up  repeated  cancelled  busy  coordinator  answers  each    sent     a node");
    for (fen, claim) in problems.lines().filter_map(|line| line.split_once(" bm #")) {
        let moves = claim.split(';').next().unwrap().parse().unwrap();
        let one = Baseline::of(fen, moves);
        print!("{:5.1} s", one.elapsed.as_secs_f64());
        if workers > 1 {
            let many = solve(fen, moves, workers, Clock::Measured, Duration::MAX);
            assert_eq!(answer(&many), one.answer);
            let speed_up = one.elapsed.div_duration_f64(many.elapsed);
            let repeated = 100.0 * (1.0 - one.work.nodes as f64 / many.work.nodes as f64);
            print!(
                "{speed_up:10.1}{repeated:9.0}%{:10.0}%{:5.0}%{:12.0}%{:9}{:4} µs{:5} MB{:5.0} ns for",
                100.0 * many.cancelled.div_duration_f64(many.work.time),
                100.0 * many.work.time.div_duration_f64(many.elapsed) / workers as f64,
                100.0 * many.coordinating.div_duration_f64(many.elapsed),
                many.answers,
                many.coordinating.as_micros() / u128::from(many.answers),
                many.bytes_sent / 1_000_000,
                node_nanoseconds(many.work),
            );
            speed_ups.push(speed_up);
            repeats.push(repeated);
        }
        println!("{:4.0} ns  {fen}", node_nanoseconds(one.work));
    }
    if let [Some(speed_up), Some(repeated)] = [speed_ups, repeats].map(median) {
        println!(
            "simulated, {workers} workers: median speed-up {speed_up:.1}, median repeated nodes {repeated:.0}%"
        );
    }
}

fn median(mut figures: Vec<f64>) -> Option<f64> {
    figures.sort_by(f64::total_cmp);
    Some(figures.get(figures.len() / 2)?.midpoint(figures[(figures.len() - 1) / 2]))
}
