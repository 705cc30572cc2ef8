//! ONNX models where there is no ONNX Runtime. `checks/onnx_models.py` runs them where there is.

use crate::harness::{Server, run};
use crate::runs::Folder;

/// A protobuf field of up to 127 bytes, with a number below 16.
fn field(number: u8, content: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2, content.len() as u8], content].concat()
}

/// It takes the planes and names two outputs, which is all that is checked without running it.
fn model(more_of_graph: &[u8]) -> Vec<u8> {
    let shape = [field(1, &[]), field(1, &[8, 10]), field(1, &[8, 8]), field(1, &[8, 8])].concat();
    let floats = field(2, &field(1, &[&[8, 1], &field(2, &shape)[..]].concat()));
    let graph = [field(11, &floats), field(12, &[]), field(12, &[]), more_of_graph.to_vec()];
    [&[8, 10], &field(7, &graph.concat())[..]].concat()
}

#[test]
fn a_model_needs_the_runtime_and_must_be_whole() {
    let folder = Folder::new();
    let sound = folder.file("model.onnx", model(&[]));
    assert_eq!(run(&["net", "show", &sound, "--json"]).exits(0).json()["architecture"], "onnx");
    for command in [
        &["net", "eval", &sound][..],
        &["uci", "--net", &sound],
        &["match", &sound],
        &folder.command(&["--games", "1", "--net", &sound]),
    ] {
        run(command).exits(2).says("name its library with --onnx-runtime");
    }
    assert!(!folder.beside("run").exists());
    run(&["net", "eval", &sound, "--onnx-runtime", &sound]).exits(2).says("model.onnx: ONNX Runtime: ");
    run(&["train", "--out", &folder.out, "--init", &sound]).exits(2).says("trains only its own");

    let outside =
        folder.file("outside.onnx", model(&field(5, &[&field(8, b"w")[..], &[14 << 3, 1]].concat())));
    run(&["net", "show", &outside]).exits(2).says("refers to another file for \"w\"");
    run(&["net", "show", &folder.file("cut.onnx", &model(&[])[..20])]).exits(2).says("not an ONNX model");
}

#[test]
fn its_games_wait_for_a_worker_that_has_the_runtime() {
    let server = Server::start();
    let _worker = server.worker();
    let folder = Folder::new();
    let flags = ["--games", "1", "--detach", "--net", &folder.file("model.onnx", model(&[]))];
    server.run(&folder.command(&flags)).exits(0).says("waiting for a worker with --onnx-runtime FILE");
    server.run(&Folder::new().command(&["--games", "1"])).exits(0);
    let job = server.run(&["job", "show", "1", "--json"]).exits(0).json();
    assert_eq!((job["state"].as_str(), job["done"].as_u64()), (Some("running"), Some(0)));
}
