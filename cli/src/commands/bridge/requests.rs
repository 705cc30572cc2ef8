//! What Python asks, as one JSON value to a line of standard input.

use std::sync::mpsc;
use std::{io, mem, thread};

use serde::Deserialize;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::signals::{self, Stop};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Call(Vec<String>),
    /// More input for the last call.
    Records(Vec<String>),
    /// There is no more.
    End,
}

pub(super) struct Request {
    pub arguments: Vec<String>,
    pub records: mpsc::Receiver<Vec<String>>,
}

/// The reader never waits for the job, so it sees the end at once. Python bounds the records that it sends ahead.
pub(super) fn listen() -> UnboundedReceiver<Request> {
    let (requests, received) = unbounded_channel();
    thread::spawn(move || {
        let mut input = None;
        // A write that Ctrl-C has cut short leaves half a line.
        for message in io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            match message {
                Message::Call(arguments) => {
                    let (sender, records) = mpsc::channel();
                    input = Some(sender);
                    requests.send(Request { arguments, records }).ok();
                }
                Message::Records(records) => drop(input.as_ref().map(|input| input.send(records))),
                Message::End => input = None,
            }
        }
        // Were it dropped, the upload would take the records so far for all, and might seal the job.
        mem::forget(input);
        signals::raise(Stop::Terminate);
    });
    received
}
