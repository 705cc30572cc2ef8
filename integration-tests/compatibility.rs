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

use crate::harness::{Finished, Process, plymill};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../integration-tests/fixtures");
/// The store's jobs, of each kind in turn.
const FINISHED: [&str; 4] = ["1", "2", "3", "4"];
const UNFINISHED: [&str; 4] = ["5", "6", "7", "8"];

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
        self.attempt(line).exits(0)
    }

    fn attempt(&self, line: &str) -> Finished {
        let mut command = plymill(&line.split(' ').collect::<Vec<_>>());
        command.current_dir(self.0.path());
        Process::start(command).finish()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn lines(&self, name: &str) -> Vec<Value> {
        serde_json::Deserializer::from_slice(&self.read(name)).into_iter().map(Result::unwrap).collect()
    }

    /// Each file of the release's output, with the command that writes it from a store.
    fn outputs(store: &str) -> [(&'static str, Vec<String>); 3] {
        let each = |jobs: &[&str], command: &str| {
            jobs.iter().map(|job| format!("{command} {job} --data {store}")).collect()
        };
        [
            ("jobs.json", each(&[FINISHED, UNFINISHED].concat(), "job show --json")),
            ("rows.jsonl", each(&["1", "5"], "job results --format jsonl")),
            ("games.jsonl", each(&["2", "3", "6", "7"], "export --format jsonl --output -")),
        ]
    }

    fn output(&self, commands: &[String]) -> String {
        commands.iter().map(|command| self.run(command).stdout).collect()
    }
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
            for (file, commands) in Release::outputs(store) {
                fs::write(release.0.path().join("today"), release.output(&commands)).unwrap();
                assert!(
                    holds(&release.lines("today").into(), &release.lines(file).into()),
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
        for job in UNFINISHED {
            let state =
                || release.run(&format!("job show {job} --data store --json")).json()["state"].clone();
            assert_ne!(state(), "done");
            // The unfinished puzzle runs out of time, which is status 1.
            release.attempt(&format!("job resume {job} --data store")).exits((job == UNFINISHED[0]).into());
            assert_eq!(state(), "done");
        }
        release.run("store check --data store");
    }
}

#[test]
fn trees_games_networks_runs_and_tokens_open() {
    for release in releases() {
        release.run("verify tree.json");
        let game = Game::decode(&release.read("game.record")).unwrap();
        assert_eq!(
            game.plies().map(|ply| ply.played.to_string()).collect::<Value>(),
            release.lines("games.jsonl")[0]["moves"]
        );
        for (network, then) in ["flat", "residual"].into_iter().zip(release.lines("values.json")) {
            let today = release.run(&format!("net eval {network}.safetensors --json")).json();
            assert!((today["value"].as_f64().unwrap() - then.as_f64().unwrap()).abs() < 1e-3, "{network}");
        }
        release.run("selfplay --out selfplay --games 3").says("Played 1 in");
        release.run("train --out train --games 6").says("Learned from 2 games");
        assert_eq!(release.run("credentials list credentials --json").json()[0]["name"], "reader");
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
