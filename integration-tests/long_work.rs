//! Trees, audits and variations that take long: they give way to others, show their progress, and survive a restart.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Process, Server, plymill, run, run_on, text, wait_for, wait_until};
use crate::samples::{ENDLESS, EXAMPLES, MATE_IN_ONE};

/// The scholar's mate. No search will ever show which other moves mate within the claim.
const ENDLESS_TREE: &str = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - dm 30;\n";
const ENDLESS_AUDIT: &str =
    "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - dm 30; pv Qe2;\n";

fn long_item(server: &Server, stage: &str) -> Value {
    wait_for(stage, || {
        Some(server.last_job()["summary"]["searching"][0].clone()).filter(|open| open["stage"] == stage)
    })
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn a_mate_in_one_is_answered_behind_a_tree_or_a_review_that_never_ends() {
    for (input, flags, stage) in [
        (ENDLESS_TREE, &["--goal", "any", "--extent", "wins"][..], "tree"),
        (ENDLESS_AUDIT, &["--goal", "any", "--time", "0"], "review"),
    ] {
        let server = Server::start();
        let worker = server.worker();
        server.submit(input, flags);
        let first = long_item(&server, stage);
        assert!(first["mate_in"].is_u64());
        wait_until("more nodes", || long_item(&server, stage)["nodes"].as_u64() > first["nodes"].as_u64());
        let mut client = server.spawn(&["solve", "--format", "jsonl"]);
        client.feed(MATE_IN_ONE);
        assert_eq!(client.finish().exits(0).rows()[0]["mate_in"], 1);
        worker.signal("INT");
        worker.wait().exits(0);
    }
}

#[test]
fn a_tree_past_its_time_is_given_up_and_the_mate_is_kept() {
    let flags = ["solve", "--goal", "any", "--extent", "wins", "--tree-time", "300ms", "--format", "jsonl"];
    let row = run_on(&[ENDLESS_TREE, MATE_IN_ONE].concat(), &flags).exits(0).rows();
    let last = row[0]["findings"].as_array().unwrap().last().unwrap();
    assert!(row[0]["status"] == "mate" && last["kind"] == "no_tree", "{}", row[0]);
    assert!(last["message"].as_str().unwrap().contains("--tree-time"));
    assert_eq!(row[1]["findings"], Value::Array(Vec::new()));
}

#[test]
fn a_row_that_only_drops_gets_no_tree_unless_the_store_is_kept() {
    let folder = TempDir::new().unwrap();
    let [trees, store] = ["trees", "store"].map(|name| text(&folder.path().join(name)).to_owned());
    let flags = ["solve", "--goal", "any", "--extent", "wins", "--only", "no_mate", "--format", "jsonl"];
    assert_eq!(run_on(ENDLESS_TREE, &flags).exits(0).stdout, "");

    run(&["solve", EXAMPLES, "--only", "cooked", "--trees", &trees]).exits(0);
    let cooked = fs::read_dir(&trees).unwrap().count();
    run(&["solve", EXAMPLES, "--only", "cooked", "--extent", "proof", "--data", &store]).exits(0);
    run(&["job", "results", "1", "--data", &store, "--trees", &trees]).exits(0);
    assert!((1..5).contains(&cooked) && fs::read_dir(&trees).unwrap().count() == 12);
}

#[test]
fn a_half_built_tree_goes_on_after_a_restart_and_comes_out_the_same() {
    let input = "6k1/8/8/4K3/8/8/8/R7 w - - dm 9;\n";
    let folder = TempDir::new().unwrap();
    let [plain, resumed] = ["plain", "resumed"].map(|name| folder.path().join(name));
    let mut server = Server::start();
    let worker = server.worker();
    server.submit(input, &["--extent", "wins"]);
    let aside =
        |server: &Server| fs::read_dir(server.store().join("plymill-aside")).map_or(0, Iterator::count);
    let nodes = |server: &Server| long_item(server, "tree")["tree_nodes"].as_u64().unwrap();
    // About a fifth of the tree, since the first moments of its building leave no notes.
    wait_until("a subtree in a file", || nodes(&server) > 50_000 && aside(&server) == 1);
    drop(worker);
    let backup = server.back_up();
    run(&["store", "check", "--data", text(&server.store())]).exits(0);
    assert_eq!(aside(&server), 0);
    server.restore(&backup);
    // A pause has the new planner show what it has taken up.
    server.run(&["job", "pause", "1"]).exits(0);
    assert!(nodes(&server) > 1000);
    server.run(&["job", "resume", "1"]).exits(0);
    let _worker = server.worker();
    server.run(&["job", "results", "1", "--trees", text(&resumed)]).exits(0);
    run_on(input, &["solve", "--extent", "wins", "--trees", text(&plain)]).exits(0);
    assert!(fs::read(resumed.join("1.json")).unwrap() == fs::read(plain.join("1.json")).unwrap());
    assert_eq!(aside(&server), 0);
    server.process.kill();
    run(&["store", "check", "--data", text(&server.store())]).exits(0);
}

#[test]
fn a_long_search_says_now_and_then_how_far_it_has_come() {
    let mut client = Process::start(plymill(&["solve", "--time", "0", "--threads", "1"]));
    client.feed(ENDLESS);
    client.close_input();
    client.wait_to_say("% of the moves done for mate in");
    assert!(client.stderr().contains("puzzle 1: no mate in "));
}
