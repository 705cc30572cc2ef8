//! Work that goes on later: an upload that was interrupted, and a search that ran out of its limit.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Finished, Process, Server, plymill, run, run_on, text, wait_until};
use crate::samples::MATE_IN_ONE;

/// Enough that their upload takes a while. They are quick to refuse.
const RECORDS: usize = 30_000;

fn write_input(folder: &Path) {
    let line = |number| format!("8/8/8/8/8/8/8/8 w - - id \"{number}\";\n");
    fs::write(folder.join("many.epd"), MATE_IN_ONE.to_owned() + &String::from_iter((2..=RECORDS).map(line)))
        .unwrap();
}

/// It is started in `folder`, and interrupted once a row has come.
fn interrupted_upload(folder: &Path, place: &[&str]) -> Finished {
    write_input(folder);
    let mut command = plymill(&[&["solve", "many.epd", "--format", "jsonl"], place].concat());
    command.current_dir(folder);
    let client = Process::start(command);
    wait_until("a row", || !client.stdout().is_empty());
    client.signal("INT");
    client.finish().exits(130).says("`job resume` sends the rest")
}

#[track_caller]
fn assert_every_row(rows: &[Value]) {
    assert_eq!(rows.len(), RECORDS);
    let is_in_place =
        |(line, row): (usize, &Value)| row["source"] == format!("many.epd:{line}") && row["index"] == line;
    assert!((1..).zip(rows).all(is_in_place));
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn an_interrupted_upload_is_sent_on_from_another_folder_unless_its_file_has_changed() {
    let folder = TempDir::new().unwrap();
    let [store, output, input, moved] =
        ["store", "rows.csv", "many.epd", "moved"].map(|name| folder.path().join(name));
    interrupted_upload(folder.path(), &["--data", "store"]).says("To continue: plymill job resume 1");
    let resume = ["job", "resume", "1", "--data", text(&store), "--fail-on", "none"];

    fs::rename(&input, &moved).unwrap();
    run(&[&resume[..], &["--output", text(&output)]].concat()).exits(2).says("many.epd").says("job cancel 1");
    fs::write(&input, fs::read_to_string(&moved).unwrap().replace("id \"29999\"", "id \"other\"")).unwrap();
    run(&[&resume[..], &["--output", text(&output)]].concat()).exits(2).says("not as they were");
    assert!(!output.exists());

    fs::rename(&moved, &input).unwrap();
    assert_every_row(&run(&[&resume[..], &["--format", "jsonl"]].concat()).exits(0).rows());
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn two_commands_that_send_the_rest_at_once_give_each_record_once() {
    let folder = TempDir::new().unwrap();
    let server = Server::start();
    let _worker = server.worker();
    interrupted_upload(folder.path(), &["--server", &server.url]).says("continue it: plymill job resume 1");
    for resumed in [(); 2].map(|()| server.spawn(&["job", "resume", "1"])) {
        resumed.finish().exits(0);
    }
    assert_every_row(
        &server.run(&["job", "results", "1", "--format", "jsonl", "--fail-on", "none"]).exits(0).rows(),
    );
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn standard_input_cannot_be_sent_on_and_its_part_is_not_published_as_the_whole() {
    let folder = TempDir::new().unwrap();
    let [store, output] = ["store", "rows.csv"].map(|name| text(&folder.path().join(name)).to_owned());
    let mut client = Process::start(plymill(&["solve", "--data", &store, "--format", "jsonl"]));
    client.feed(MATE_IN_ONE);
    wait_until("a row", || !client.stdout().is_empty());
    client.signal("INT");
    client.wait().exits(130).says("Submit the rest as a new job");
    run(&["job", "resume", "1", "--data", &store, "--output", &output]).exits(3).says("job results 1");
    assert!(!Path::new(&output).exists());
    run(&["job", "results", "1", "--data", &store, "--output", &output]).exits(3);
    assert_eq!(fs::read_to_string(&output).unwrap().lines().count(), 2);
}

#[test]
fn a_retry_takes_only_the_rows_that_were_cut_short_and_starts_from_what_they_proved() {
    let hard = "8/8/2p5/4k3/2n5/8/8/K2Q3N w - - dm 6; id \"hard\";\n";
    let folder = TempDir::new().unwrap();
    let flags = ["--threads", "1", "--format", "jsonl"];
    let whole = run_on(hard, &[&["solve"], &flags[..]].concat()).exits(0).rows().remove(0);
    let nodes = whole["nodes"].as_u64().unwrap();
    let flags = [&flags[..], &["--data", text(folder.path())]].concat();
    let most = (nodes * 3 / 4).to_string();
    let first = run_on(&[MATE_IN_ONE, hard].concat(), &[&["solve", "--nodes", &most], &flags[..]].concat());
    assert_eq!(first.exits(1).rows()[1]["limit"], "nodes");

    let retry = |job, more: &[&str]| run(&[&["job", "retry", job, "--time", "0"], more, &flags[..]].concat());
    let rows = retry("1", &[]).exits(0).says("cut short 1 row of job 1").rows();
    let fields = |row: &Value| ["id", "status", "no_mate_within", "limit"].map(|name| row[name].clone());
    assert_eq!((rows.len(), fields(&rows[0])), (1, fields(&whole)));
    let afresh = retry("1", &["--recheck", "1"]).exits(0).says("starts again").rows();
    assert!(
        rows[0]["nodes"].as_u64().unwrap() < afresh[0]["nodes"].as_u64().unwrap() * 3 / 4,
        "{rows:?} {afresh:?}"
    );
    assert_eq!(retry("2", &[]).exits(0).says("cut short 0 rows").stdout, "");
}
