//! Who the web port refuses.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::Response;
use crate::access::site::{NOBODY, STRANGER, Site};
use crate::runs::Folder;
use crate::samples::MATE_IN_ONE;

fn status(site: &Site, caller: &str, request: &str, headers: &str) -> u16 {
    Response::of(&site.send(caller, &format!("{request} HTTP/1.0\r\n{headers}"), "")).status
}

#[test]
fn pages_need_a_users_token_and_only_an_owner_or_an_admin_changes_a_job() {
    let site = Site::locked();
    assert_eq!(site.ask("ada", "POST /api/jobs", MATE_IN_ONE).json()["owner"], "ada");
    let reads = [
        "/",
        "/api/me",
        "/api/waits",
        "/assets/main.js",
        "/api/cluster",
        "/api/jobs/1/rows",
        "/api/jobs/1/download/rows?format=csv",
    ];
    for path in reads {
        let answers = [NOBODY, STRANGER, "farm", "bob"]
            .map(|caller| site.ask(caller, &format!("GET {path}"), "").status);
        assert_eq!(answers, [401, 401, 403, 200], "{path}");
    }
    for path in ["jobs", "mine", "problems", "attempt", "play", "jobs/1/cancel"] {
        site.ask(NOBODY, &format!("POST /api/{path}"), "").is_refusal(401, "a token is needed");
    }
    for action in ["pause", "resume", "cancel"] {
        let request = format!("POST /api/jobs/1/{action}");
        assert_eq!(
            ["bob", "ada", "root"].map(|caller| site.ask(caller, &request, "").status),
            [403, 200, 200]
        );
    }
}

#[test]
fn a_user_is_told_who_they_are_and_may_play_the_network_of_anothers_job() {
    let site = Site::locked();
    assert_eq!(site.ask("bob", "GET /api/me", "").json(), json!({ "name": "bob", "role": "user" }));
    let (_worker, folder) = (site.worker(), Folder::new());
    site.run("ada", &folder.command(&["--games", "1"])).exits(0);
    let job = site.ask("bob", "GET /api/jobs/1", "").json();
    let request = format!("POST /api/play?job=1&simulations=1&stamp={}", job["stamp"].as_str().unwrap());
    assert!(site.ask("bob", &request, "").json()["played"]["uci"].is_string());
}

#[test]
fn a_browser_gives_the_token_as_a_password() {
    let site = Site::locked();
    assert!(site.get(NOBODY, "/").contains("www-authenticate: Basic"));
    let token = &site.tokens["ada"];
    let wrong = &site.tokens[STRANGER];
    for (login, expected) in
        [(format!("me:{token}"), 200), (format!("{token}:"), 200), (format!("me:{wrong}"), 401)]
    {
        let headers = format!("Host: localhost\r\nAuthorization: Basic {}", BASE64_STANDARD.encode(login));
        assert_eq!(status(&site, NOBODY, "GET /api/jobs", &headers), expected);
    }
}

#[test]
fn a_foreign_host_is_refused() {
    let open = Site::open(&["--web-host", "mill.example"]);
    let locked = Site::locked();
    for (host, expected) in [
        ("LOCALHOST:1", [200, 200]),
        ("127.0.0.1:1", [200, 200]),
        ("[::1]:1", [200, 200]),
        ("mill.example", [200, 403]),
        ("coordinator.example:1", [403, 200]),
        ("localhost.other.example", [403, 403]),
        ("", [403, 403]),
    ] {
        for path in ["/", "/api/jobs", "/metrics"] {
            let ask = |site| status(site, "ada", &format!("GET {path}"), &format!("Host: {host}"));
            assert_eq!([&open, &locked].map(ask), expected, "{host}{path}");
        }
    }
    assert_eq!(status(&locked, NOBODY, "GET /healthz", "Host: other.example"), 200);
}

#[test]
fn another_sites_page_may_only_link_here() {
    let site = Site::open(&[]);
    site.post("jobs", MATE_IN_ONE).json();
    for (request, header, expected) in [
        ("POST /api/jobs/1/cancel", "Origin: http://other.example", 403),
        ("POST /api/jobs/1/cancel", "Origin: http://localhost:2", 403),
        ("POST /api/jobs/1/cancel", "Origin: null", 403),
        ("GET /api/jobs", "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 403),
        ("GET /api/jobs", "Sec-Fetch-Site: same-site", 403),
        ("GET /", "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: iframe", 403),
        ("GET /", "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: document", 200),
        ("POST /api/jobs/1/pause", "Origin: http://localhost:1\r\nSec-Fetch-Site: same-origin", 200),
    ] {
        assert_eq!(
            status(&site, NOBODY, request, &format!("Host: localhost:1\r\n{header}")),
            expected,
            "{header}"
        );
    }
    assert_eq!(site.api("jobs/1").json()["state"], "paused");
    assert!(site.get(NOBODY, "/").contains("content-security-policy: default-src 'self'"));
}
