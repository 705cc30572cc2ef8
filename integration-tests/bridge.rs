//! `plymill bridge`, in what the Python package's own tests cannot arrange.

use serde_json::json;

use crate::harness::{Server, wait_until};
use crate::samples::MATE_IN_ONE;

#[test]
fn input_that_is_cut_off_is_not_taken_for_complete() {
    let server = Server::start();
    let mut bridge = server.spawn(&["bridge", "rows"]);
    bridge.feed(&format!(
        "{}\n{}\n",
        json!({ "call": ["solve"] }),
        json!({ "records": [MATE_IN_ONE.trim()] })
    ));
    wait_until("the record", || server.run(&["job", "list", "--json"]).json()[0]["total"] == 1);
    bridge.finish().exits(130);
    let job = server.last_job();
    assert_eq!((&job["state"], &job["sealed"]), (&json!("cancelled"), &json!(false)));
}
