//! Good trees, damaged in each way, and what `verify` says of them.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{run, run_on, text};

/// Node 1 follows the key, 1.Ra6. Nodes 2 and 3 are 1...bxa6 2.b7#, and 4 and 5 are 1...Bc7 2.Rxa7#.
fn morphy() -> String {
    let folder = TempDir::new().unwrap();
    run(&["solve", "--fen", "kbK5/pp6/1P6/8/8/8/8/R7 w - -", "--trees", text(folder.path())]).exits(0);
    std::fs::read_to_string(folder.path().join("1.json")).unwrap()
}

#[track_caller]
fn assert_refused(tree: &str, cause: &str) {
    let verdict = run_on(tree, &["verify", "-"]).exits(1).stdout;
    assert!(verdict.contains("FAILED") && verdict.contains(cause), "no {cause:?} in: {verdict}");
    run_on(tree, &["show"]).exits(2).says(cause);
}

#[test]
fn a_good_tree_passes_however_it_is_saved() {
    let tree = morphy();
    let pretty = format!("\u{feff}{:#}", serde_json::from_str::<Value>(&tree).unwrap()).replace('\n', "\r\n");
    for saved in [tree, pretty] {
        assert_eq!(
            run_on(&saved, &["verify", "-"]).exits(0).stdout,
            "standard input: ok: mate in 2, 16 nodes\n"
        );
    }
}

#[test]
fn each_kind_of_damage_is_refused_with_its_line_and_cause() {
    let good: Value = serde_json::from_str(&morphy()).unwrap();
    let defences = good["nodes"][1]["moves"].as_array().unwrap();
    for (place, value, cause) in [
        ("/nodes/1/moves", json!(defences[1..]), "after 1.Ra6: the defence bxa6 is missing"),
        ("/nodes/1/moves/1/uci", json!("b7a6"), "after 1.Ra6: the move b7a6 is listed twice"),
        ("/nodes/2/moves/0/uci", json!("b6b8"), "after 1.Ra6 bxa6: the move b6b8 is illegal"),
        ("/nodes/4/moves/0/uci", json!("b6c7"), "after 1.Ra6 Bc7 2.bxc7: the leaf is no mate"),
        ("/nodes/2/moves", json!([]), "after 1.Ra6 bxa6: the node is marked as won, but has no winning move"),
        ("/nodes/0/mate_in", json!(1), "at the root: the distance is stated as 1, but its moves give 2"),
        ("/nodes/3/mate_in", json!(1), "after 1.Ra6 bxa6 2.b7#: the distance is stated as 1"),
        ("/nodes/3/mate_in", Value::Null, "the node is not won"),
        (
            "/nodes/2/moves/0/to",
            json!(1),
            "after 1.Ra6 bxa6 2.b7#: the line returns to node 1, which is a cycle",
        ),
        ("/nodes/4/moves/0/to", json!(3), "node 3 stands for another position"),
        ("/nodes/4/moves/0/to", json!(99), "there is no node 99"),
        ("/nodes/3/type", json!("or"), "do not alternate"),
        ("/nodes/1/left", json!(2), "after 1.Ra6: the attacker has more moves left"),
        ("/fen", json!("8/8/8/8/8/8/8/8 w - -"), "the position is invalid"),
        ("/within", json!(3), "`within`"),
        ("/version", json!(2), "version 2, and this release reads version 1"),
        ("/format", json!("other"), "neither a Plymill tree"),
    ] {
        let mut damaged = good.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        assert_refused(&damaged.to_string(), cause);
    }
}

#[test]
fn stalemate_is_no_mate() {
    let tree = json!({
        "format": "plymill-tree", "version": 1, "fen": "k7/8/1K6/8/8/8/8/2Q5 w - -", "within": 1, "extent": "proof",
        "nodes": [
            {"type": "or", "left": 1, "mate_in": 1, "moves": [{"uci": "c1c7", "to": 1}]},
            {"type": "and", "left": 0, "mate_in": 0, "moves": []},
        ],
    });
    assert_refused(&tree.to_string(), "after 1.Qc7: the leaf is no mate: it is stalemate");
}

#[test]
fn a_file_that_is_cut_or_too_deep_is_refused() {
    let tree = morphy();
    assert_refused(&tree[..tree.len() / 2], "it is cut off");
    assert_refused("", "it is empty");
    assert_refused(&"[".repeat(100_000), "nested past the limit");
    let too_long = tree.replace("\"within\":2", "\"within\":251").replacen("\"left\":2", "\"left\":251", 1);
    assert_refused(&too_long, "deeper than the limit of 250 moves");
    run(&["verify", "missing.json"]).exits(2).says("missing.json");
}

#[test]
fn no_damage_to_the_bytes_panics_or_proves_another_mate() {
    let good = morphy().into_bytes();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refereed = 0;
    for _ in 0..20_000 {
        let mut bytes = good.clone();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(..bytes.len());
            bytes[at] =
                if bytes[at].is_ascii_digit() { rng.u8(b'0'..=b'9') } else { good[rng.usize(..good.len())] };
        }
        if let Ok(plymill_tree::Document::Plymill(tree)) = plymill_tree::Document::read(&bytes[..]) {
            refereed += 1;
            if plymill_referee::verify(&tree).is_ok() {
                assert_eq!(tree.nodes[0].mate_in.unwrap_or(2), 2);
            }
        }
    }
    assert!(refereed > 500, "{refereed}");
}
