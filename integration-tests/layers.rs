//! What each crate must not know.

use std::process::Command;

use serde_json::Value;

#[test]
fn the_libraries_know_nothing_of_the_cluster() {
    let metadata =
        Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&metadata.stdout).unwrap();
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
