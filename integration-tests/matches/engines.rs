//! Matches with UCI engines, which are small shell scripts here.

use std::fs;
use std::process::Command;

use plymill_proto::v1::match_side::{Limit, Player};
use plymill_proto::v1::{self, job_spec::Kind, jobs_client::JobsClient};
use serde_json::json;

use super::{games_in, play, words};
use crate::harness::{Process, Server, plymill, run, text, wait_until, write_script};
use crate::runs::Folder;

/// White wins in two moves, whatever Black does.
const RACE: &str = "7k/8/P7/8/8/8/8/K7 w - - 0 1";
const RUNS_THE_RACE: &str = r#"echo info score cp 400
    case "$position" in *h8*) echo bestmove a7a8n;; *a6a7) echo bestmove h8h7;; *) echo bestmove a6a7;; esac"#;
/// With a child of its own.
const HANGS: &str = r#"sleep 100 & echo $! >> "$0.pids"; wait"#;

struct Mock {
    folder: Folder,
    program: String,
}

impl Mock {
    fn new(on_go: &str) -> Self {
        Self::with_options("", on_go)
    }

    fn with_options(options: &str, on_go: &str) -> Self {
        let script = format!(
            r#"#!/bin/sh
echo $$ >> "$0.pids"
while read -r line; do
  echo "$line" >> "$0.log"
  case "$line" in
    uci) echo "{options}"; echo uciok;;
    isready) echo readyok;;
    position*) position=$line;;
    go*) {on_go};;
  esac
done
"#
        );
        let folder = Folder::new();
        let program = text(&folder.beside("engine")).to_owned();
        write_script(program.as_ref(), &script);
        Self { folder, program }
    }

    /// A match against the plain evaluator.
    fn sides(&self) -> String {
        format!("engine:mock none --openings {}", self.folder.file("race", RACE))
    }

    fn flag(&self) -> String {
        format!("--engine mock={} --threads 1", self.program)
    }

    fn lines(&self, file: &str) -> Vec<String> {
        let text = fs::read_to_string(self.folder.beside(file)).unwrap_or_default();
        text.lines().map(String::from).collect()
    }

    fn wait_to_hang(&self) {
        wait_until("the engine's child", || self.lines("engine.pids").len() == 2);
    }

    #[track_caller]
    fn wait_to_be_gone(&self) {
        let pids = self.lines("engine.pids");
        assert!(!pids.is_empty());
        wait_until("the engine to be gone", || !pids.iter().any(|pid| is_running(pid)));
    }
}

/// A process that nobody has reaped yet is not.
fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

#[test]
fn an_engine_is_kept_between_games_and_its_moves_can_be_trained_on() {
    let mock = Mock::new(RUNS_THE_RACE);
    let path = mock.folder.file("games.jsonl", "");
    let line = format!("{} {} --games 4 --nodes-a 77 --json -o {path}", mock.sides(), mock.flag());
    let score = play(&line).exits(0).json();
    assert_eq!([&score["as_white"]["wins"], &score["as_black"]["losses"]], [2, 2]);
    let game = &games_in(&path)[0];
    assert_eq!([&game["white"], &game["moves"][2]], ["mock (77 nodes)", "a7a8q"]);
    assert_eq!(game["policies"][0], json!({ "a6a7": 1.0 }));
    assert_eq!(game["search_values"][0], 0.7616);

    let log = mock.lines("engine.log");
    assert_eq!(log[..5], ["uci", "ucinewgame", "isready", &format!("position fen {RACE}"), "go nodes 77"]);
    let times = |command| log.iter().filter(|line| *line == command).count();
    assert_eq!([times("uci"), times("ucinewgame")], [1, 4]);
    mock.wait_to_be_gone();
}

#[test]
fn an_engine_that_offers_the_variant_is_told_to_play_it() {
    let mock = Mock::with_options(
        "option name UCI_Variant type combo default chess var chess var pawnwars",
        RUNS_THE_RACE,
    );
    play(&format!("{} {} --games 2 --time-a 7ms", mock.sides(), mock.flag())).exits(0);
    let log = mock.lines("engine.log");
    assert_eq!(log[1], "setoption name UCI_Variant value pawnwars");
    assert!(log.contains(&"go movetime 7".into()));
}

#[test]
fn the_operators_options_may_bring_the_variant_and_its_lack_is_warned_of() {
    // Like Fairy-Stockfish, it offers the variant only once it has been given a file.
    let options = r#"option name Variant Path type string
option name UCI_Variant type combo default chess var chess $(grep -q 'Path value' "$0.log" && echo var pawnwars)"#;
    let play_with = |option: &[&str]| {
        let mock = Mock::with_options(options, RUNS_THE_RACE);
        let line = format!("match {} {} --games 2", mock.sides(), mock.flag());
        let finished = run(&[&words(&line), option].concat());
        (
            finished,
            Vec::from_iter(mock.lines("engine.log").into_iter().filter(|line| line.starts_with("setoption"))),
        )
    };
    let (warned, set) = play_with(&[]);
    warned.exits(0).says("offers variants, but not pawnwars");
    assert!(set.is_empty());

    let (quiet, set) = play_with(&["--engine-option", "mock:Variant Path=a=b c.ini"]);
    assert!(!quiet.exits(0).stderr.contains("offers variants"));
    assert_eq!(
        set,
        ["setoption name Variant Path value a=b c.ini", "setoption name UCI_Variant value pawnwars"]
    );

    play_with(&["--engine-option", "mock:Hash=1"]).0.exits(3).says("has no option \"Hash\"");
    play_with(&["--engine-option", "other:Hash=1"]).0.exits(2).says("no --engine does");
    play_with(&["--engine-option", "mock:Hash=1\nquit"]).0.exits(2).says("on one line");
}

#[test]
fn an_engines_fault_is_reported_and_not_scored() {
    for (on_go, cause, flags) in [
        ("echo bestmove a6a8", "played the illegal move \"a6a8\"", "--games 50"),
        ("echo bestmove", "played the illegal move \"\"", "--games 2"),
        ("exit 7", "died (exit status: 7)", "--games 2"),
        ("yes \"info $(printf %0999d 0)\"", "flooded its output", "--games 2"),
        ("cat /dev/zero", "flooded its output", "--games 2"),
        (HANGS, "hung: it gave no", "--games 2 --nodes-a 1 --engine-timeout 1s"),
    ] {
        let mock = Mock::new(on_go);
        let store = text(&mock.folder.beside("store")).to_owned();
        let played = play(&format!("{} {} {flags} --json --data {store}", mock.sides(), mock.flag()));
        let score = played.exits(3).says(&format!("game 1: the engine mock {cause}")).json();
        assert_eq!([&score["games"], &score["failures"][0]["game"]], [0, 1]);
        assert!(score["elo"].is_null());
        mock.wait_to_be_gone();
        run(&["store", "check", "--data", &store]).exits(0);
    }
}

#[test]
fn one_fault_costs_only_its_own_pair() {
    let mock = Mock::new(&format!(r#"mkdir "$0.once" && exit; {RUNS_THE_RACE}"#));
    let score = play(&format!("{} {} --games 6 --json", mock.sides(), mock.flag())).exits(3).json();
    assert_eq!(score["games"], 4);
    assert_eq!(score["failures"].as_array().unwrap().len(), 1);
}

#[test]
fn only_a_name_that_the_operator_mapped_runs_anything() {
    let mock = Mock::new(RUNS_THE_RACE);
    let flag = mock.flag();
    let program = &mock.program;
    play(&format!("engine:other none {flag}")).exits(2).says("--engine other=PROGRAM");
    play(&format!("engine:{program} none {flag}")).exits(2).says("an engine's name");
    play(&format!("{program} none {flag}")).exits(2).says("engine:NAME");
    play(&format!("engine:mock none --engine mock={program};true")).exits(2).says("not an executable file");
    play(&format!("engine:mock none {flag} --engine mock={program}")).exits(2).says("twice");
    assert_eq!(mock.lines("engine.pids"), [""; 0]);
}

#[tokio::test]
async fn the_coordinator_takes_no_path_for_an_engines_name() {
    let server = Server::start();
    let mock = Mock::new(RUNS_THE_RACE);
    let mut jobs = JobsClient::connect(server.url.clone()).await.unwrap();
    for (name, refusal) in [(&*mock.program, Some(tonic::Code::InvalidArgument)), ("mock", None)] {
        let player = Some(Player::Engine(name.into()));
        let limit = Some(Limit::Nodes(1));
        let side = Some(v1::MatchSide { name: "side".into(), player, limit });
        let spec = v1::MatchSpec {
            a: side.clone(),
            b: side,
            games: 2,
            openings: 1,
            engine_timeout_ms: 1,
            ..Default::default()
        };
        let spec = Some(v1::JobSpec { kind: Some(Kind::MatchPlay(spec)) });
        let job = Some(v1::CreateJobRequest { key: "key".into(), spec, ..Default::default() });
        let upload = v1::GamesUpload { job, openings: vec![RACE.into()], ..Default::default() };
        let created = jobs.create_match_job(tokio_stream::iter([upload])).await;
        assert_eq!(created.err().map(|status| status.code()), refusal);
    }
}

#[test]
fn a_program_that_speaks_no_uci_fails_the_match() {
    play("none engine:mute --engine mute=true --games 2").exits(3).says("game 2: the engine mute died");
}

#[test]
fn games_go_only_to_workers_that_have_the_engine() {
    let server = Server::start();
    let mock = Mock::new(RUNS_THE_RACE);
    let plain = server.worker();
    let playing = server.spawn(&words(&format!("match {} --games 8 --json", mock.sides())));
    playing.wait_to_say("waiting for a worker with --engine mock=PROGRAM");
    let _equipped = server.spawn(&words(&format!("worker {}", mock.flag())));
    assert_eq!(playing.finish().exits(0).json()["games"], 8);
    let mut units: Vec<_> = server.status()["workers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|worker| worker["units_done"].as_u64())
        .collect();
    units.sort();
    assert_eq!(units, [Some(0), Some(8)], "{}", plain.stderr());
}

#[test]
fn a_thinking_engine_keeps_its_lease_until_the_job_is_cancelled() {
    let server = Server::with_lease("2s");
    let mock = Mock::new(HANGS);
    let _worker = server.spawn(&words(&format!("worker {}", mock.flag())));
    server.run(&words(&format!("match {} --games 2 --time-a 1h --detach", mock.sides()))).exits(0);
    mock.wait_to_hang();
    // Longer than a lease may go without progress.
    std::thread::sleep(std::time::Duration::from_secs(7));
    assert_eq!(server.status()["leases_lost"], 0);
    server.run(&["job", "cancel", "1"]).exits(0);
    mock.wait_to_be_gone();
}

#[test]
fn an_interrupted_match_stops_its_engine_and_can_be_resumed() {
    // On macOS, a process that is killed outright cannot take its children with it.
    let killed = cfg!(target_os = "linux").then_some(("KILL", r#"echo $$ >> "$0.pids"; exec sleep 100"#));
    for (signal, on_go) in [("INT", HANGS)].into_iter().chain(killed) {
        let mock = Mock::new(on_go);
        let store = text(&mock.folder.beside("store")).to_owned();
        let line = format!("match {} {} --games 2 --time-a 1h --data {store}", mock.sides(), mock.flag());
        let playing = Process::start(plymill(&words(&line)));
        mock.wait_to_hang();
        playing.signal(signal);
        playing.finish();
        mock.wait_to_be_gone();

        let resume = format!("job resume 1 --data {store}");
        let sound = Mock::new(RUNS_THE_RACE);
        run(&words(&resume)).exits(2).says("--engine mock=PROGRAM");
        run(&words(&format!("{resume} {}", sound.flag()))).exits(0).says("A won 1, drew 0 and lost 1");
    }
}
