//! What each release wrote still opens. `fixtures/README.md` says how a release's folder is made.

mod writing;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use plymill_pawnwars::Game;
use prost::Message;
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::harness::{Finished, Process, column, plymill};
use crate::training_runs::Ui;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../integration-tests/fixtures");
/// In the order of `values.json`, where a release lists those that it had.
const NETWORKS: [&str; 3] = ["flat", "residual", "pattern"];
/// The same command makes the comparison and continues it.
const COMPARE: &str = "compare tiny.toml tiny.toml --out compare --json";

/// A copy of one release's folder, since opening a store changes it.
struct Release(TempDir);

fn releases() -> Vec<Release> {
    let folders =
        fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let copy = |folder: std::path::PathBuf| {
        let release = Release(TempDir::new().unwrap());
        copy_folder(&folder, release.0.path());
        release
    };
    let releases: Vec<_> = folders.map(copy).collect();
    assert!(!releases.is_empty());
    releases
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in WalkDir::new(from).into_iter().map(Result::unwrap) {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)
        } else {
            fs::copy(entry.path(), target).map(drop)
        }
        .unwrap();
    }
}

impl Release {
    #[track_caller]
    fn run(&self, line: &str) -> Finished {
        self.start(line).finish().exits(0)
    }

    fn start(&self, line: &str) -> Process {
        let mut command = plymill(&line.split(' ').collect::<Vec<_>>());
        command.current_dir(self.0.path());
        Process::start(command)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn lines(&self, name: &str) -> Vec<Value> {
        values_in(&self.read(name))
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    /// Each file of the release's output, with what a store that holds `jobs` gives for it today.
    fn outputs(&self, store: &str, jobs: &[Value]) -> [(&'static str, String); 3] {
        let each = |command: &str, kinds: Option<&[&str]>| {
            let is_meant =
                |job: &&Value| kinds.is_none_or(|kinds| kinds.iter().any(|kind| job["kind"] == *kind));
            let output = |job: &Value| self.run(&format!("{command} {} --data {store}", job["id"])).stdout;
            jobs.iter().filter(is_meant).map(output).collect()
        };
        [
            ("jobs.json", each("job show --json", None)),
            ("rows.jsonl", each("job results --format jsonl", Some(&["solve", "mine", "problem"]))),
            ("games.jsonl", each("export --format jsonl --output -", Some(&["selfplay", "match"]))),
        ]
    }

    /// The run that is reported in a store, with all its curves.
    fn reported_run(&self, store: &str) -> Value {
        let ui = Ui::on(&self.0.path().join(store));
        ui.api(&format!("runs/{}", ui.api("runs")["runs"][0]["id"].as_str().unwrap()))
    }
}

fn values_in(text: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(text).into_iter().map(Result::unwrap).collect()
}

/// Later releases may add fields.
fn holds(today: &Value, then: &Value) -> bool {
    match (today, then) {
        (Value::Object(today), Value::Object(then)) => {
            then.iter().all(|(name, then)| today.get(name).is_some_and(|today| holds(today, then)))
        }
        (Value::Array(today), Value::Array(then)) => {
            today.len() == then.len() && today.iter().zip(then).all(|(today, then)| holds(today, then))
        }
        _ => today == then,
    }
}

#[test]
fn a_store_and_its_backup_give_the_same_jobs_rows_games_and_trees() {
    for release in releases() {
        release.run("store restore store.backup --data restored");
        for store in ["store", "restored"] {
            release.run(&format!("store check --data {store}"));
            for (file, today) in release.outputs(store, &release.lines("jobs.json")) {
                assert!(
                    holds(&values_in(today.as_bytes()).into(), &release.lines(file).into()),
                    "{file} from {store}"
                );
            }
        }
        release.run("job results 1 --data store --trees trees");
        assert_eq!(release.run("show trees/6.json").stdout, release.run("show tree.json").stdout);
    }
}

#[test]
fn unfinished_jobs_of_every_kind_go_on_to_their_end() {
    for release in releases() {
        let jobs = release.lines("jobs.json");
        let unfinished = Vec::from_iter(jobs.iter().filter(|job| job["state"] != "done"));
        let kinds = |jobs: &[&Value]| BTreeSet::from_iter(jobs.iter().map(|job| job["kind"].to_string()));
        assert_eq!(kinds(&unfinished), kinds(&Vec::from_iter(&jobs)));
        for job in unfinished {
            // The unfinished puzzles and problems run out of time, which is status 1.
            let status = job["settings"]["time"].is_number().into();
            release.start(&format!("job resume {} --data store", job["id"])).finish().exits(status);
        }
        let today = release.run("job list --data store --json").json();
        assert_eq!(column(today.as_array().unwrap(), "state"), Value::from(vec!["done"; jobs.len()]));
        release.run("store check --data store");
    }
}

#[test]
fn trees_games_networks_runs_and_tokens_open() {
    for release in releases() {
        release.run("verify tree.json");
        let games = release.lines("games.jsonl");
        for record in ["game.record", "solved.record"].into_iter().filter(|record| release.has(record)) {
            let game = Game::decode(&release.read(record)).unwrap();
            let moves: Value = game.plies().map(|ply| ply.played.to_string()).collect();
            let exported = games.iter().find(|game| game["moves"] == moves).expect(record);
            assert_eq!(exported["ending"] == "solved", record == "solved.record");
        }
        for (network, then) in NETWORKS.into_iter().zip(release.lines("values.json")) {
            let today = release.run(&format!("net eval {network}.safetensors --json")).json();
            assert!((today["value"].as_f64().unwrap() - then.as_f64().unwrap()).abs() < 1e-3, "{network}");
        }
        release.run("selfplay --out selfplay --games 3").says("Played 1 in");
        release.run("train --out train --games 6").says("Learned from 2 games");
        assert_eq!(release.run("credentials list credentials --json").json()[0]["name"], "reader");
    }
}

#[test]
fn a_reported_run_keeps_its_curves_and_a_comparison_its_verdict() {
    let later = Vec::from_iter(releases().into_iter().filter(|release| release.has("compare")));
    assert!(!later.is_empty());
    for release in later {
        assert!(holds(&release.reported_run("train/store"), &release.lines("run.json")[0]));
        // Its rows name their jobs, so a match that was played again would show.
        assert!(holds(&release.run(COMPARE).json(), &release.lines("verdict.json")[0]));
    }
}

/// All that a program may rely on, one line for each.
fn promises(descriptors: &[u8]) -> BTreeSet<String> {
    fn of_enums(scope: &str, enums: &[EnumDescriptorProto]) -> Vec<String> {
        let values = enums.iter().flat_map(|each| each.value.iter().map(move |value| (each.name(), value)));
        values.map(|(name, value)| format!("{scope}.{name}.{} = {}", value.name(), value.number())).collect()
    }
    fn of_message(scope: &str, message: &DescriptorProto) -> Vec<String> {
        let scope = format!("{scope}.{}", message.name());
        let fields = message.field.iter().map(|field| {
            let oneof = field.oneof_index.map(|index| message.oneof_decl[index as usize].name());
            format!(
                "{scope}.{} {:?}",
                field.name(),
                (field.number(), field.label(), field.r#type(), field.type_name(), oneof)
            )
        });
        let nested = message.nested_type.iter().flat_map(|nested| of_message(&scope, nested));
        fields.chain(nested).chain(of_enums(&scope, &message.enum_type)).collect()
    }
    let mut promises = BTreeSet::new();
    for file in FileDescriptorSet::decode(descriptors).unwrap().file {
        promises.extend(file.message_type.iter().flat_map(|message| of_message(file.package(), message)));
        promises.extend(of_enums(file.package(), &file.enum_type));
        for service in &file.service {
            promises.extend(
                service
                    .method
                    .iter()
                    .map(|method| format!("{}.{} {method:?}", file.package(), service.name())),
            );
        }
    }
    promises
}

#[test]
fn the_protocol_keeps_every_method_field_and_value() {
    let today = promises(plymill_proto::DESCRIPTORS);
    for release in releases() {
        let then = promises(&release.read("protocol.binpb"));
        assert!(then.len() > 300);
        assert_eq!(then.difference(&today).collect::<Vec<_>>(), [""; 0]);
    }
}
