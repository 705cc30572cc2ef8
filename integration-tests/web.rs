//! The routes behind the web pages. `checks/browser.py` tests the pages themselves.

mod guards;
mod mining;
mod pawn_wars;
mod problems;
mod uploads;

use std::fs;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::access::site::{NOBODY, Site, exchange};
use crate::harness::{Finished, Process, plymill, run, text, wait_for, wait_until};
use crate::runs::Folder;
use crate::samples::{ENDLESS, EXAMPLES, MATE_IN_ONE, puzzles};

#[derive(Debug)]
struct Response {
    status: u16,
    body: String,
}

impl Response {
    fn of(whole: &str) -> Self {
        Self { status: whole[9..12].parse().unwrap(), body: whole.split_once("\r\n\r\n").unwrap().1.into() }
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn is_refusal(&self, status: u16, words: &str) {
        assert!(self.status == status && self.body.contains(words), "{self:?}");
    }
}

impl Site {
    /// `request` is a method and a path. HTTP/1.0 keeps a download from being chunked.
    fn ask(&self, caller: &str, request: &str, body: &str) -> Response {
        Response::of(&self.send(caller, &format!("{request} HTTP/1.0\r\nHost: localhost"), body))
    }

    fn api(&self, path: &str) -> Response {
        self.ask(NOBODY, &format!("GET /api/{path}"), "")
    }

    fn post(&self, path: &str, body: &str) -> Response {
        self.ask(NOBODY, &format!("POST /api/{path}"), body)
    }

    fn solved(query: &str, input: &str) -> Self {
        Self::finished(&format!("jobs?{query}"), input)
    }

    /// It has one job, and no worker any more.
    fn finished(route: &str, input: &str) -> Self {
        let site = Self::open(&[]);
        let _worker = site.worker();
        site.post(route, input).json();
        wait_until("the job", || site.api("jobs/1").json()["state"] == "done");
        site
    }

    /// Follows the pages to their end.
    fn all_of(&self, list: &str, filter: &str, direction: &str, start: u64) -> Vec<Value> {
        let mut rows = Vec::new();
        let mut next = Some(start);
        while let Some(from) = next {
            let page = self.api(&format!("jobs/1/{list}?{direction}={from}&{filter}")).json();
            rows.extend(page["rows"].as_array().unwrap().clone());
            next = page["next"].as_u64();
        }
        rows
    }

    fn results(&self, flags: &[&str]) -> Finished {
        self.run(NOBODY, &[&["job", "results", "1"], flags].concat()).exits(0)
    }
}

fn examples() -> String {
    fs::read_to_string(format!("../{EXAMPLES}")).unwrap()
}

#[test]
fn pages_and_downloads_hold_the_rows_that_the_command_writes() {
    let site = Site::solved("name=mine.epd", &puzzles(1, 600));
    let mut all = site.results(&["--format", "jsonl"]).rows();
    all.iter_mut().for_each(|row| row["title"] = row["source"].clone());
    assert_eq!((all.len(), &all[0]["source"]), (600, &json!("mine.epd:1")));
    for (status, finding) in
        [("", ""), ("no_mate", ""), ("", "cooked"), ("mate", "short"), ("no_mate", "cooked")]
    {
        let has_finding =
            |row: &Value| row["findings"].as_array().unwrap().iter().any(|each| each["kind"] == finding);
        let mut expected = all.clone();
        expected.retain(|row| {
            (status.is_empty() || row["status"] == status) && (finding.is_empty() || has_finding(row))
        });
        assert_eq!(expected.is_empty(), (status, finding) == ("no_mate", "cooked"));
        let filter = format!("status={status}&finding={finding}");
        assert_eq!(site.all_of("rows", &filter, "after", 0), expected);
        expected.reverse();
        assert_eq!(site.all_of("rows", &filter, "before", 601), expected);
    }
    for format in ["csv", "jsonl", "epd", "pgn", "html"] {
        let download = site.api(&format!("jobs/1/download/rows?format={format}&finding=cooked"));
        assert_eq!(download.body, site.results(&["--format", format, "--only", "cooked"]).stdout);
    }
    assert_eq!(site.api("jobs/1").json(), site.run(NOBODY, &["job", "show", "1", "--json"]).json());
    for edge in ["after=18446744073709551615", "before=0", "before=1"] {
        assert_eq!(site.api(&format!("jobs/1/rows?{edge}")).json(), json!({ "rows": [], "next": null }));
    }
}

#[test]
fn a_proof_is_given_a_path_at_a_time_and_a_line_stands_in_for_one() {
    let site = Site::solved("extent=proof", &examples());
    let walk = site.api("jobs/1/rows/6?moves=a1a6").json();
    assert_eq!(walk["steps"][0]["moves"], json!([{ "uci": "a1a6", "san": "Ra6", "mate_in": 2 }]));
    let defences = walk["steps"][1]["moves"].as_array().unwrap();
    assert_eq!((walk["steps"].as_array().unwrap().len(), defences.len()), (2, 7));
    assert_eq!([&defences[0]["san"], &defences[0]["answer"]["san"]], ["bxa6", "b7#"]);
    site.api("jobs/1/rows/6?moves=a1a2").is_refusal(404, "a1a2 is not in this proof");
    site.api("jobs/1/rows/14").is_refusal(404, "does not exist");
    assert_eq!(site.api("jobs/1/rows/13").json()["steps"][0]["moves"], json!([]));

    let folder = Folder::new();
    run(&["verify", &folder.file("tree.json", site.api("jobs/1/download/tree?row=6").body)]).exits(0);
    site.api("jobs/1/download/tree?row=13").is_refusal(404, "has no tree");

    let bare = Site::solved("", &examples());
    for (row, moves, kind) in [(6, "a1a6,b7a6,b6b7", "or"), (10, "", "and")] {
        let walk = bare.api(&format!("jobs/1/rows/{row}?moves={moves}")).json();
        assert_eq!(
            [&walk["tree"], &walk["steps"][0]["type"], &walk["steps"][0]["mate_in"]],
            [&Value::Null, &json!(kind), &json!(2)]
        );
    }
}

#[test]
fn a_download_has_the_variations_of_a_tree_and_a_row_the_title_of_its_game() {
    let site = Site::solved("extent=proof", &fs::read_to_string("../examples/lesson.pgn").unwrap());
    assert_eq!(site.api("jobs/1/rows").json()["rows"][1]["title"], "The solution goes wrong");
    let variations = |more: &str| {
        let pgn = site.api(&format!("jobs/1/download/rows?format=pgn{more}")).body;
        pgn.matches("Rxa7#").count()
    };
    assert_eq!([variations(""), variations("&variations=true")], [0, 6]);
}

#[test]
fn a_partial_download_has_the_rows_after_a_gap_and_says_so() {
    let site = Site::open(&[]);
    let _worker = site.worker();
    site.post("jobs?time=0", &[ENDLESS, MATE_IN_ONE, MATE_IN_ONE].concat()).json();
    wait_until("two rows", || site.api("jobs/1").json()["done"] == 2);
    site.post("jobs/1/pause", "").json();
    assert_eq!(site.api("jobs/1/download/rows?format=jsonl").body, "");
    let partial = "/api/jobs/1/download/rows?partial=true&format";
    assert_eq!(site.ask(NOBODY, &format!("GET {partial}=jsonl"), "").body.lines().count(), 2);
    let page = site.get(NOBODY, &format!("{partial}=html"));
    assert!(page.contains("job-1-partial.html") && page.contains("(partial)"), "{page}");
}

#[test]
fn a_row_that_asks_whether_the_mover_is_mated_answers_that_question() {
    let table = run(&["solve", "--fen", "6k1/5ppp/8/8/8/8/8/R3K3 w - -", "--mate", "-2"]).stdout;
    assert!(table.contains("not mated in 2"), "{table}");
}

#[test]
fn a_job_that_waits_says_why() {
    let site = Site::open(&[]);
    site.post("jobs", ENDLESS).json();
    site.run(NOBODY, &["match", "engine:rival", "none", "--games", "2", "--detach"]).exits(0);
    let reasons = || {
        let waits = site.api("waits").json()["waits"].as_array().unwrap().clone();
        Value::from_iter(waits.iter().map(|wait| (wait["job"].to_string(), wait["reason"].clone())))
    };
    let no_engine = "no connected worker has the engine rival";
    assert_eq!(reasons(), json!({ "1": "no worker is connected", "2": no_engine }));
    let _worker = site.worker();
    assert_eq!(reasons(), json!({ "2": no_engine }));
}

#[test]
fn a_job_is_paused_resumed_and_cancelled_and_comes_first_while_it_is_unfinished() {
    let site = Site::open(&[]);
    for _ in 0..2 {
        site.post("jobs", ENDLESS).json();
    }
    for (action, state) in [("pause", "paused"), ("resume", "running"), ("cancel", "cancelled")] {
        assert_eq!(site.post(&format!("jobs/2/{action}"), "").json()["state"], state);
    }
    site.post("jobs/2/pause", "").is_refusal(400, "has ended");
    site.api("jobs/1/rows/1").is_refusal(404, "is not solved yet");
    let list = site.api("jobs").json();
    assert_eq!([&list["count"], &list["jobs"][0]["id"], &list["jobs"][1]["id"]], [2, 1, 2]);
}

#[test]
fn a_bad_request_names_its_cause_and_starts_no_job() {
    let site = Site::open(&["--max-puzzles", "3"]);
    site.post("jobs?name=a.txt", "dear diary").is_refusal(400, "cannot read a.txt");
    for (query, cause) in [
        ("goal=x", "goal"),
        ("extent=x", "extent"),
        ("mate=999", "250"),
        ("time=-1", "time"),
        ("tiem=1", "tiem"),
    ] {
        site.post(&format!("jobs?{query}"), MATE_IN_ONE).is_refusal(400, cause);
    }
    let address = site.web.trim_start_matches("http://");
    let huge = "POST /api/jobs HTTP/1.0\r\nHost: localhost\r\nContent-Length: 3000000000\r\n\r\n";
    Response::of(&exchange(TcpStream::connect(address).unwrap(), huge)).is_refusal(413, "2 GiB");
    assert_eq!(site.api("jobs").json()["count"], 0);
    site.api("jobs/1").is_refusal(404, "there is no job 1");

    site.post("jobs", &MATE_IN_ONE.repeat(4)).is_refusal(429, "--max-puzzles");
    assert_eq!(site.api("jobs/1").json()["sealed"], true);
    site.api("jobs/1/rows?status=matte").is_refusal(400, "is not a status");
    site.api("jobs/1/games").is_refusal(400, "plays no games");
    site.api("jobs/1/finds").is_refusal(400, "job 1");
    site.api("jobs/1/problems").is_refusal(400, "job 1");
    site.api("jobs/1/rows?after=x").is_refusal(400, "after must be a whole number");
    site.api("jobs?skip=-1").is_refusal(400, "skip must be a whole number");
    site.api("jobs/one").is_refusal(400, "by its number");
}

#[test]
#[cfg_attr(windows, ignore = "it sends signals")]
fn the_ui_command_leaves_a_stores_jobs_alone_until_they_are_resumed() {
    let mut site = Site::open(&[]);
    site.post("jobs", MATE_IN_ONE).json();
    site.process.kill();
    let ui = Process::start(plymill(&["ui", "--threads", "1", "--data", &site.file("store")]));
    site.web = wait_for("the address", || Some(ui.stdout().strip_suffix("/\n")?.to_owned()));
    assert_eq!(site.api("jobs/1").json()["state"], "interrupted");
    site.post("jobs/1/resume", "").json();
    wait_until("the job", || site.api("jobs/1").json()["state"] == "done");
    ui.signal("INT");
    ui.finish().exits(0);

    let folder = Folder::new();
    run(&["ui", "--web", "0.0.0.0:0", "--data", text(&folder.beside("store"))])
        .exits(2)
        .says("beyond loopback");
}

#[test]
fn a_page_that_means_another_job_of_the_same_id_is_refused() {
    let site = Site::solved("", MATE_IN_ONE);
    let stamp = site.api("jobs/1").json()["stamp"].as_str().unwrap().to_owned();
    for route in ["jobs/1", "jobs/1/rows", "jobs/1/rows/1", "jobs/1/download/rows"] {
        assert_eq!(site.api(&format!("{route}?format=csv&stamp={stamp}")).status, 200, "{route}");
        site.api(&format!("{route}?format=csv&stamp=1@5")).is_refusal(404, "job 1 is gone");
    }
    for route in ["jobs/1/cancel?stamp=1@5", "play?job=1&stamp=1@5"] {
        site.post(route, "").is_refusal(404, "job 1 is gone");
    }
    site.api("jobs/1?stamp=soon").is_refusal(400, "stamp");
}
