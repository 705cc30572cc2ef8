//! What each crate must not know.

use std::process::Command;

use serde_json::Value;

fn metadata() -> Value {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    serde_json::from_slice(&metadata.stdout).unwrap()
}

#[test]
fn only_the_trainer_knows_burn_and_only_the_command_knows_the_trainer() {
    let metadata = metadata();
    let mut edges = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        for dependency in package["dependencies"].as_array().unwrap() {
            let name = dependency["name"].as_str().unwrap();
            if name.starts_with("burn") || name == "plymill-train" {
                edges.push((package["name"].as_str().unwrap(), name, dependency["optional"] == true));
            }
        }
    }
    edges.sort_unstable();
    assert_eq!(edges, [("plymill", "plymill-train", false), ("plymill-train", "burn-tensor", true)]);
}

#[test]
fn the_libraries_know_nothing_of_the_cluster() {
    let metadata = metadata();
    let crates = format!("{}/crates/", metadata["workspace_root"].as_str().unwrap());
    let packages = metadata["packages"].as_array().unwrap().iter();
    let libraries: Vec<_> =
        packages.filter(|package| package["manifest_path"].as_str().unwrap().starts_with(&crates)).collect();
    assert!(libraries.len() >= 2);
    let forbidden =
        ["tokio", "tonic", "prost", "sled", "plymill-proto", "plymill-coordinator", "plymill-worker"];
    for library in libraries {
        for dependency in library["dependencies"].as_array().unwrap() {
            let name = dependency["name"].as_str().unwrap();
            assert!(
                !forbidden.iter().any(|layer| name.starts_with(layer)),
                "{} depends on {name}",
                library["name"]
            );
        }
    }
}
