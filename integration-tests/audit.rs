//! Auditing stored solutions, and the reports.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{run, run_on, text};
use crate::samples::MORPHY;

const ROOK: &str = "6k1/8/8/5K2/8/8/8/R7 w - - 0 1";

fn findings(fen: &str, claim: i32, moves: &str, flags: &[&str]) -> Vec<Value> {
    let pgn = format!("[FEN \"{fen}\"]\n[Stipulation \"#{claim}\"]\n{moves}\n");
    let rows = run_on(&pgn, &[&["solve", "--format", "jsonl"], flags].concat()).exits(0).rows();
    rows[0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["ply"].is_number())
        .cloned()
        .collect()
}

#[test]
fn a_wrong_line_says_where_and_how_it_fails() {
    for (fen, claim, moves, ply, message) in [
        (MORPHY, 2, "1. Ra2", 1, "1.Ra2 does not mate within 2: 1...a5 refutes it"),
        (MORPHY, 2, "1. Ra6 Bc7 2. Kxc7", 3, "2.Kxc7 does not mate within 2: it is not checkmate"),
        (MORPHY, 2, "1. Ra6 Kb8", 2, "1...'Kb8' is not legal"),
        (MORPHY, 2, "1. Ra6 bxa6 (1... Bd6 2. Ra1) 2. b7#", 3, "after 1.Ra6 1...Bd6, 2.Ra1 does not mate"),
        ("7k/8/5K2/8/8/8/8/6R1 w - -", 2, "1. Rg7", 1, "it stalemates"),
        ("7k/5K2/8/8/8/8/8/6R1 b - -", -1, "1... Kh7 2. Rg2", 2, "2.Rg2 does not mate within 1"),
    ] {
        for goal in ["keys", "any"] {
            let found = findings(fen, claim, moves, &["--goal", goal]);
            assert_eq!(
                (found.len(), &found[0]["kind"], &found[0]["ply"]),
                (1, &json!("wrong_line"), &json!(ply)),
                "{found:?}"
            );
            assert!(found[0]["message"].as_str().unwrap().contains(message), "{found:?}");
        }
    }
}

#[test]
fn stopping_early_another_last_move_and_either_castling_are_no_faults() {
    assert_eq!(findings(MORPHY, 2, "1. Ra6", &[]), [] as [Value; 0]);
    assert_eq!(findings("6k1/5ppp/8/8/8/8/7K/R3R3 w - -", 1, "1. Re8#", &[]), [] as [Value; 0]);
    for castling in ["O-O", "0-0", "e1g1", "e1h1"] {
        assert_eq!(findings("4rkr1/4p1p1/8/8/8/8/8/4K2R w K -", 1, castling, &[]), [] as [Value; 0]);
    }
}

#[test]
fn duals_are_listed_and_slack_finds_the_slower_ones() {
    let dual = |flags| {
        findings(ROOK, 3, "1. Kf6 Kh8 2. Kg6 Kg8 3. Ra8#", flags)
            .iter()
            .map(|found| json!([found["kind"], found["ply"], found["moves"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(dual(&[]), [json!(["dual", 3, ["f6f7"]])]);
    assert_eq!(dual(&["--goal", "shortest"]), [] as [Value; 0]);
    assert!(dual(&["--slack", "1"])[0][2].as_array().unwrap().len() > 3);

    let keys = |flags: &[&str]| {
        run(&[&["solve", "--fen", ROOK, "--format", "jsonl"], flags].concat()).exits(0).rows()[0]["keys"]
            .clone()
    };
    let shortest = keys(&[])[0]["mate_in"].as_u64().unwrap();
    assert_eq!(keys(&["--slack", "2"]), keys(&["--mate", &(shortest + 2).to_string()]));
    assert_ne!(keys(&["--slack", "2"]), keys(&[]));
}

#[test]
fn composers_get_set_play_tries_and_variations() {
    let said = run(&["solve", "examples/problems.olv", "--format", "text"]).exits(0).stdout;
    for words in [
        "Set play\n  1...Bc7/Bd6/Be5/Bf4/Bg3/Bh2 2.Rxa7#\n",
        "Solution\n  1.Ra6! zugzwang\n",
        "1...bxa6 2.b7#\n",
        "Tries\n",
        "but 1...",
        "twins were not",
        "'h#2'",
    ] {
        assert!(said.contains(words), "no {words:?} in: {said}");
    }
}

#[test]
fn reports_read_back_and_hostile_titles_stay_text() {
    let folder = TempDir::new().unwrap();
    let titles = ["<script>alert(1)</script>", "=1+1", "\"} ] \\"];
    let rows: String = titles
        .iter()
        .map(|title| format!("\"{0}\",{MORPHY},2,\"{0}\"\n", title.replace('"', "\"\"")))
        .collect();
    let input = folder.path().join("in.csv");
    fs::write(&input, format!("id,fen,mate,My note\n{rows}x,{ROOK},1,\ny,7k/5K2/8/8/8/8/8/6R1 b - -,-1,\n"))
        .unwrap();
    let solved = |path| run(&["solve", text(path), "--format", "jsonl"]).exits(0).rows();
    let gist = |rows: Vec<Value>| {
        Vec::from_iter(rows.iter().map(|row| {
            let note = row["tags"].as_object().unwrap().iter().find(|tag| tag.0.starts_with("My")).unwrap().1;
            json!([
                row["id"],
                note,
                row["fen"],
                row["claimed"],
                row["status"],
                row["keys"],
                row["line"],
                row["findings"]
            ])
        }))
    };
    let reports = ["pgn", "epd", "csv", "html"].map(|format| folder.path().join(format!("out.{format}")));
    reports.iter().for_each(|report| drop(run(&["solve", text(&input), "--output", text(report)]).exits(0)));
    for report in &reports[..3] {
        assert_eq!(gist(solved(report)), gist(solved(&input)), "{report:?}");
    }
    let [pgn, _, csv, html] = reports.map(|report| fs::read_to_string(report).unwrap());
    assert!(pgn.contains("(1... Bc7 2. Rxa7#)") && csv.contains(",'=1+1,"), "{pgn}");
    assert!(!html.contains("<script") && html.contains("&lt;script&gt;"));
    assert!(html.find("id=\"p4\"").unwrap() < html.find("id=\"p1\"").unwrap(), "faults come first");
}

#[test]
fn a_folder_is_read_in_order_and_other_files_are_mentioned() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    for (name, content) in
        [("b.fen", MORPHY), ("a/c.fen", ROOK), ("notes.md", "Dear all"), (".hidden", MORPHY)]
    {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let rows = run(&["solve", text(folder.path()), "--format", "jsonl"]).exits(0).rows();
    assert_eq!(
        json!([rows.len(), rows[0]["fen"], rows[1]["fen"], rows[2]["status"]]),
        json!([3, ROOK, MORPHY, "skipped"])
    );
    run(&["solve", text(folder.path()), "--format", "csv", "--output", text(&folder.path().join("b.fen"))])
        .exits(2)
        .says("overwrite");
}
