//! TLS, tokens and roles: who gets in, and what they may do there.

mod certificates;
pub(crate) mod site;

use std::fs;
use std::process::Command;

use plymill_job_api::{JobId, JobSelector};
use plymill_proto::v1::{self, work_client::WorkClient};
use serde_json::json;
use tempfile::TempDir;
use tonic::Code;

use self::site::{NOBODY, STRANGER, Site, WORKER, add_token, call, methods, new_job};
use crate::harness::{Finished, Process, is_private, run, text, wait_until};
use crate::runs::Folder;
use crate::samples::EXAMPLES;

fn finish(command: Command) -> Finished {
    Process::start(command).finish()
}

#[tokio::test]
async fn every_method_needs_a_token_of_its_own_role() {
    let site = Site::locked();
    let callers = [NOBODY, STRANGER, "farm", "ada", "root"].map(|caller| (caller, site.connect(caller)));
    assert!(methods().len() >= 22);
    for method in methods() {
        for (caller, connection) in &callers {
            let code = call(connection, &method, 0).await;
            let refusal = match *caller {
                NOBODY | STRANGER => Some(Code::Unauthenticated),
                "ada" if method.starts_with("/plymill.v1.Store/") => Some(Code::PermissionDenied),
                _ if (*caller == "farm") != method.starts_with("/plymill.v1.Work/") => {
                    Some(Code::PermissionDenied)
                }
                _ => None,
            };
            // An empty request gets no further than this.
            let was_let_in =
                matches!(code, Code::Ok | Code::InvalidArgument | Code::NotFound | Code::FailedPrecondition);
            assert!(
                refusal.map_or(was_let_in, |refusal| code == refusal),
                "{caller} got {code:?} from {method}"
            );
        }
    }
    for unlisted in ["/plymill.v1.Jobs/Unlisted", "/other.Service/Method"] {
        assert_eq!(call(&site.connect(NOBODY), unlisted, 0).await, Code::Unauthenticated);
        assert_eq!(call(&site.connect("root"), unlisted, 0).await, Code::PermissionDenied);
    }
}

#[tokio::test]
async fn any_user_reads_a_job_but_only_its_owner_or_an_admin_changes_it() {
    let site = Site::locked();
    let path = |method| format!("/plymill.v1.Jobs/{method}");
    let changes = ["AppendPuzzles", "PauseJob", "ResumeJob", "CancelJob", "SealJob", "DeleteJob"].map(path);
    let changes_to_other_kinds = ["AppendGames", "AppendProblems"].map(path);
    let bob = site.connect("bob");
    for changer in ["ada", "root"] {
        let job = site.jobs("ada").create_job(new_job(changer)).await.unwrap().into_inner();
        for method in methods().iter().filter(|method| method.starts_with(&path(""))) {
            let is_refused = call(&bob, method, job.id).await == Code::PermissionDenied;
            let is_change = changes.contains(method) || changes_to_other_kinds.contains(method);
            assert_eq!(is_refused, is_change, "{method}");
        }
        assert_eq!(
            site.jobs("bob")
                .get_job(v1::JobSelector::from(JobSelector::Id(JobId(job.id))))
                .await
                .unwrap()
                .into_inner(),
            job
        );
        for method in &changes {
            assert_eq!(call(&site.connect(changer), method, job.id).await, Code::Ok, "{changer}: {method}");
        }
    }

    // The command line also declares the system's name for its user.
    site.run("ada", &["solve", EXAMPLES, "--detach"]).exits(0);
    assert_eq!(site.run("ada", &["job", "show", "last", "--json"]).exits(0).json()["owner"], "ada");
    site.run("bob", &["job", "show", "last"]).exits(3).says("you have no job");
    site.run("bob", &["job", "cancel", "3"]).exits(3).says("only its owner or an admin");
}

#[test]
fn jobs_run_over_tls_and_no_token_reaches_a_log_or_a_file() {
    let site = Site::locked();
    let folder = Folder::new();
    let traced = |caller, args: &[&str]| {
        let mut command = site.command(caller, args);
        command.env("RUST_LOG", "trace");
        command
    };
    let worker = Process::start(traced("farm", WORKER));
    let solved =
        finish(traced("ada", &["solve", "--fen", "6k1/5ppp/8/8/8/8/8/R3K3 w - -", "--format", "jsonl"]))
            .exits(0);
    assert_eq!(solved.json()["mate_in"], 1);
    let played = finish(traced("ada", &folder.command(&["--games", "2"]))).exits(0);
    // The run knows its server, and the file overrides the variable.
    let token_file = folder.file("token", format!("\u{feff}{}\r\n", site.tokens["bob"]));
    let mut export = traced(STRANGER, &["export", &folder.out, "--format", "jsonl", "--output", "-"]);
    export.args(["--token-file", &token_file]).env_remove("PLYMILL_SERVER");
    let exported = finish(export).exits(0);
    assert_eq!(exported.rows().len(), 2);

    let mut written = vec![solved.stderr, played.stderr, exported.stderr];
    written.push(finish(traced(STRANGER, &["status"])).exits(3).stderr);
    written.push(site.run("ada", &["status", "--help"]).exits(0).stdout);
    written.extend([site.get("ada", "/metrics"), site.get(STRANGER, "/metrics")]);
    written.push(run(&["credentials", "revoke", site.folder(), &site.tokens["ada"]]).exits(2).stderr);
    written.extend(
        [site.file("tokens.toml"), format!("{}/run.toml", folder.out)]
            .map(|path| fs::read_to_string(path).unwrap()),
    );
    for log in [site.process.stderr(), worker.stderr()] {
        assert!(log.contains("TRACE"));
        written.push(log);
    }
    for (name, token) in &site.tokens {
        assert_eq!(written.iter().position(|text| text.contains(&token[token.len() - 20..])), None, "{name}");
    }
}

#[test]
fn a_caller_that_cannot_get_in_is_told_why_and_a_worker_gives_up() {
    let site = Site::locked();
    let open = Site::open(&[]);
    let other = TempDir::new().unwrap();
    run(&["credentials", "init", text(other.path()), "--host", "localhost"]).exits(0);
    let other_authority = other.path().join("ca.pem");
    for (args, right, wrong) in [(WORKER, "farm", "ada"), (&["status"], "ada", "farm")] {
        let with = |flag, value: &str| site.run(right, &[args, &[flag, value]].concat());
        site.run(NOBODY, args).exits(3).says("a token is needed");
        site.run(STRANGER, args).exits(3).says("the token is unknown");
        site.run(wrong, args).exits(3).says("has the role");
        with("--ca", text(&other_authority)).exits(3).says("not signed by a trusted authority");
        with("--server", &site.url.replace("https", "http")).exits(3).says("use an https:// address");
        with("--server", &open.url.replace("http", "https")).exits(3).says("does not speak TLS");
        with("--server", &site.web).exits(3).says("does not speak gRPC");
        with("--ca", &site.file("key.pem")).exits(2).says("key.pem: expected a certificate");
        with("--token-file", &site.file("ca.pem")).exits(2).says("ca.pem: expected one token");
    }
}

#[tokio::test]
async fn tokens_come_and_go_while_the_coordinator_runs() {
    let mut site = Site::locked();
    let worker = site.worker();
    site.tokens.insert("eve", add_token(site.folder(), "eve", "user"));
    let job = site.jobs("eve").create_job(new_job("key")).await.unwrap().into_inner().id;
    let mut watch = site
        .jobs("eve")
        .watch_job(v1::JobSelector::from(JobSelector::Id(JobId(job))))
        .await
        .unwrap()
        .into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().owner, "eve");

    for name in ["eve", "farm"] {
        run(&["credentials", "revoke", site.folder(), name]).exits(0);
    }
    assert_eq!(watch.message().await.unwrap_err().code(), Code::Unauthenticated);
    worker.wait().exits(3).says("has been revoked");
    site.run("eve", &["status"]).exits(3).says("has been revoked");

    // A new token under the old name has the old jobs.
    site.tokens.insert("eve", add_token(site.folder(), "eve", "user"));
    site.run("eve", &["job", "cancel", "last"]).exits(0);
}

#[tokio::test]
async fn a_missing_or_broken_tokens_file_lets_nobody_in_and_ends_no_worker() {
    let site = Site::locked();
    let _worker = site.worker();
    let path = site.file("tokens.toml");
    let whole = fs::read_to_string(&path).unwrap();
    let start = || {
        run(&[
            "coordinator",
            "--data",
            &site.file("other"),
            "--credentials",
            site.folder(),
            "--listen",
            "127.0.0.1:0",
        ])
    };

    fs::remove_file(&path).unwrap();
    start().exits(2).says("tokens.toml");
    site.process.wait_to_say("refusing every token");
    wait_until("the refusal", || site.run("root", &["status"]).code == Some(3));
    let pasted = format!("version = 1\ntoken = \"{}\"\n", site.tokens["ada"]);
    for (broken, cause) in [
        (String::new(), "tokens.toml:1: missing field `version`"),
        (whole.replace("version = 1", "version = 2"), "it has version 2"),
        (whole.replace("\"admin\"", "\"king\""), "tokens.toml:21: unknown variant"),
        (whole.replace("\"bob\"", "\"ada\""), "tokens.toml:9: an earlier token has the same name"),
        (pasted, "tokens.toml:2: a token does not belong here"),
    ] {
        fs::write(&path, broken).unwrap();
        start().exits(2).says(cause);
        site.run("root", &["status"]).exits(3).says("cannot read its tokens");
    }
    let refusal = WorkClient::new(site.connect("farm")).leave(v1::LeaveRequest::default()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::Unavailable);

    fs::write(&path, format!("\u{feff}{}", whole.replace('\n', "\r\n"))).unwrap();
    site.run("ada", &["solve", "--fen", "6k1/5ppp/8/8/8/8/8/R3K3 w - -"]).exits(0);
}

#[test]
fn a_credentials_folder_is_never_overwritten_and_loses_no_token() {
    let scratch = TempDir::new().unwrap();
    let path = scratch.path().join("new/secrets");
    let key = scratch.path().join("new/secrets/key.pem");
    let credentials = |verb, args: &[&str]| run(&[&["credentials", verb, text(&path)], args].concat());
    credentials("add", &["ada", "--role", "user"]).exits(2).says("tokens.toml");
    credentials("init", &["--host", "host.example:7450"]).exits(2).says("not a host's name");
    credentials("init", &["--host", "host.example", "192.0.2.7", "--host", "*.pods.example"]).exits(0);
    let first_key = fs::read(&key).unwrap();
    credentials("init", &["--host", "host.example"]).exits(2).says("exists already");
    assert!(fs::read(&key).unwrap() == first_key);

    let names = ["a", "b", "c", "d", "e", "zoë"];
    std::thread::scope(|scope| {
        for name in names {
            let path = text(&path);
            scope.spawn(move || add_token(path, name, "worker"));
        }
    });
    credentials("add", &["a", "--role", "admin"]).exits(2).says("has a token already");
    credentials("add", &["a\"b", "--role", "admin"]).exits(2).says("a token's name is");
    credentials("revoke", &["f"]).exits(2).says("no token named f");
    let listed = credentials("list", &["--json"]).exits(0).json();
    assert_eq!(listed, json!(names.map(|name| json!({"name": name, "role": "worker"}))));

    run(&["credentials", "init", text(scratch.path()), "--host", "host.example"]).exits(0);
    fs::copy(scratch.path().join("key.pem"), &key).unwrap();
    let store = scratch.path().join("store");
    run(&["coordinator", "--data", text(&store), "--credentials", text(&path), "--listen", "127.0.0.1:0"])
        .exits(2)
        .says("does not go with");
}

#[test]
fn keys_and_a_token_file_are_private_and_no_token_file_is_overwritten() {
    let folder = TempDir::new().unwrap();
    let file = |name| folder.path().join(name);
    let credentials =
        |verb, args: &[&str]| run(&[&["credentials", verb, text(folder.path())], args].concat());
    let add = |name, path| credentials("add", &[name, "--role", "user", "--output", text(&file(path))]);
    credentials("init", &["--host", "host.example"]).exits(0);
    assert_eq!(add("ada", "ada.token").exits(0).stdout, "");
    let token = fs::read_to_string(file("ada.token")).unwrap();
    assert!(plymill_transport::Token::new(&token).is_ok());

    add("bob", "ada.token").exits(2).says("cannot write");
    add("ada", "again.token").exits(2).says("has a token already");
    assert!(fs::read_to_string(file("ada.token")).unwrap() == token && !file("again.token").exists());
    assert_eq!(credentials("list", &["--json"]).json(), json!([{"name": "ada", "role": "user"}]));

    credentials("renew", &["--new-authority"]).exits(0);
    let private = ["ada.token", "key.pem", "ca-key.pem", "ca.pem"].map(|name| is_private(file(name)));
    assert_eq!(private, [true, true, true, false]);
}
