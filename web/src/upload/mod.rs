//! Starts a job from the file in a request's body. It answers once all of that is stored, and a body that breaks
//! off starts no job.

pub(crate) mod games;
pub(crate) mod problems;
pub(crate) mod puzzles;
mod spool;

use std::iter::Chain;

use axum::Json;
use encoding_rs::Encoding;
use plymill_chess::excerpt;
use plymill_job_api::{Chunk, JobId, NewJob, Spec, fields};
use plymill_puzzles::Rejection;

use crate::{Answer, Refusal, Visit, new_job};

/// If none of so many records can be solved, the rest are left to the job.
const MOST_RECORDS_CHECKED: usize = 1000;

fn file_name(given: Option<&str>) -> String {
    format!("{:.200}", given.unwrap_or("upload"))
}

fn encoding(label: Option<&str>) -> Answer<Option<&'static Encoding>> {
    let known = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Refusal::invalid(format!("the encoding is a label such as latin1, not {}", excerpt(label)))
        })
    };
    label.map(known).transpose()
}

/// Why a record would give a row that only names a fault.
struct Objection {
    source: String,
    rejection: Rejection,
}

/// The same records, unless there is nothing among them to work on.
fn checked<T, I: Iterator<Item = T>>(
    name: &str,
    mut records: I,
    objection: impl Fn(&T) -> Option<Objection>,
) -> Answer<Chain<std::vec::IntoIter<T>, I>> {
    let (mut seen, mut first) = (Vec::new(), None);
    while let Some(record) = records.next() {
        let objection = objection(&record);
        seen.push(record);
        match objection.filter(|_| seen.len() < MOST_RECORDS_CHECKED) {
            Some(objection) => first = first.or(Some(objection)),
            None => return Ok(seen.into_iter().chain(records)),
        }
    }
    let Some(Objection { source, rejection }) = first else {
        return Err(Refusal::invalid(format!("{name} is empty")));
    };
    let place = source.strip_prefix(name).and_then(|rest| rest.strip_prefix(':'));
    let place = place.map_or(source.clone(), |line| format!("{name}, line {line}"));
    let others = if seen.len() > 1 { "; and no other record can be used either" } else { "" };
    Err(Refusal::invalid(format!("{place}: {}{others}", rejection.into_cause())))
}

/// A job's input, which is read on a thread of its own.
trait Feed: Send + 'static {
    fn next(&mut self) -> impl Future<Output = Answer<Option<Chunk>>> + Send;

    /// To be asked after the last chunk.
    fn broke_off(self) -> bool;
}

async fn start<F: Feed>(
    visit: Visit,
    name: &str,
    spec: Spec,
    feed: impl FnOnce(JobId) -> F + Send + 'static,
) -> Answer {
    // In a task of its own, so that a browser that leaves does not leave the job half filled.
    tokio::spawn(fill(visit, new_job(name, spec), feed)).await.map_err(Refusal::internal)?
}

async fn fill<F: Feed>(visit: Visit, new: NewJob, feed: impl FnOnce(JobId) -> F) -> Answer {
    let (jobs, caller) = (visit.jobs(), &visit.caller);
    let job = jobs.create(caller, new).await?.id;
    let mut feed = feed(job);
    let appended: Answer<()> = async {
        while let Some(chunk) = feed.next().await? {
            jobs.append(caller, chunk).await?;
        }
        Ok(())
    }
    .await;
    let sealed = jobs.seal(caller, job, appended.is_err() || feed.broke_off()).await?;
    appended.map(|()| Json(fields::details(jobs.kinds(), &sealed, true)))
}

/// The feed of a kind that has one item for each record.
struct Records {
    chunks: plymill_rows::Chunks,
    chunk_of: fn(plymill_rows::AppendRequest) -> Result<Chunk, plymill_job_api::Refusal>,
}

impl Feed for Records {
    async fn next(&mut self) -> Answer<Option<Chunk>> {
        Ok(self.chunks.next().await.map(self.chunk_of).transpose()?)
    }

    fn broke_off(self) -> bool {
        self.chunks.are_incomplete()
    }
}
