//! What reading a large job costs the process that holds the store.

use std::fs;
use std::process::Command;

use plymill_proto::v1::{self, jobs_client::JobsClient};

use super::chunk;
use crate::access::site::{NOBODY, Site, new_job};
use crate::harness::{Process, wait_for};

const CHUNKS: u64 = 24;
const PUZZLES: usize = 16;
const ROW_BYTES: usize = 200_000;

fn peak_bytes(process: &str) -> usize {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let kib = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    kib.parse::<usize>().unwrap() << 10
}

#[tokio::test]
async fn results_that_have_been_read_do_not_stay_in_memory() {
    let mut site = Site::open(&[]);
    let mut jobs = site.jobs(NOBODY);
    let _worker = site.worker();
    jobs.create_job(new_job("key")).await.unwrap();
    for number in 0..CHUNKS {
        jobs.append_puzzles(chunk(1, number, PUZZLES, ROW_BYTES)).await.unwrap();
    }
    jobs.seal_job(v1::SealJobRequest { job: 1, incomplete: false, chunks: None }).await.unwrap();
    site.run(NOBODY, &["job", "watch", "1"]).exits(0);
    site.process.kill();

    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "echo $$; exec \"$0\" coordinator --listen 127.0.0.1:0 --log-format text --data \"$1\"",
    ]);
    shell.args([env!("CARGO_BIN_EXE_plymill"), &site.file("store")]);
    let fresh = Process::start(shell);
    let url = wait_for("the coordinator to listen", || {
        Some(fresh.stderr().split_once("listening on ")?.1.split_once('\n')?.0.to_owned())
    });
    let before = peak_bytes(fresh.stdout().trim());
    let request = v1::StreamRowsRequest { job: 1, ..Default::default() };
    let mut stream = JobsClient::connect(url).await.unwrap().stream_rows(request).await.unwrap().into_inner();
    let mut read = 0;
    while let Some(batch) = stream.message().await.unwrap() {
        read += batch.rows.len() * ROW_BYTES;
    }
    let grown = peak_bytes(fresh.stdout().trim()) - before;
    assert_eq!(read, CHUNKS as usize * PUZZLES * ROW_BYTES);
    assert!(grown < read * 3 / 4, "{grown} bytes for {read}");
}
