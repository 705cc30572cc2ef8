//! Starts a job from the puzzles in a request's body.

use std::fs::File;
use std::io::{self, SeekFrom};

use axum::body::{Body, HttpBody};
use axum::extract::Query;
use axum::{Extension, Json};
use plymill_proto::v1::{self, job_spec::Kind, jobs_server::Jobs};
use plymill_proto::{Chunks, fields};
use plymill_puzzles::{ReadOptions, Reader};
use serde::Deserialize;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio_stream::StreamExt;
use tonic::Status;

use super::{Answer, Refusal, Site, State, call, new_job};
use crate::access::Identity;
use crate::service::off_runtime;

/// Several times the compressed Lichess database.
const LARGEST_UPLOAD_GIB: u64 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    name: Option<String>,
    mate: Option<i32>,
    goal: Option<String>,
    time: Option<f64>,
    extent: Option<String>,
}

impl Settings {
    fn spec(&self) -> Answer<v1::SolveSpec> {
        let goal = |word: &str| {
            v1::Goal::from_str_name(&format!("GOAL_{}", word.to_uppercase()))
                .ok_or_else(|| Refusal::invalid("the goal is keys, shortest or any"))
        };
        let extent = |word: &str| {
            v1::Extent::from_str_name(&format!("EXTENT_{}", word.to_uppercase()))
                .ok_or_else(|| Refusal::invalid("the extent is proof, wins or full"))
        };
        Ok(v1::SolveSpec {
            mate: self.mate,
            goal: self.goal.as_deref().map(goal).transpose()?.unwrap_or_default().into(),
            seconds: self.time,
            trees: self.extent.as_deref().map(extent).transpose()?.map(Into::into),
            ..Default::default()
        })
    }
}

/// Answers once every puzzle is stored. A body that breaks off starts no job.
pub(super) async fn solve(
    site: State,
    Query(settings): Query<Settings>,
    Extension(caller): Extension<Identity>,
    body: Body,
) -> Answer {
    let (file, name) = (spool(body).await?, format!("{:.200}", settings.name.as_deref().unwrap_or("upload")));
    let request = new_job(&name, Kind::Solve(settings.spec()?));
    let open = move || Reader::of_stream(&name, file, &ReadOptions::default());
    let reader = off_runtime(open).await?.map_err(Refusal::invalid)?;
    // In a task of its own, so that a browser that leaves does not leave the job half filled.
    let job = tokio::spawn(async move { fill(&site, &caller, request, reader).await });
    Ok(Json(fields::details(&job.await.map_err(Refusal::internal)??, true)))
}

async fn spool(body: Body) -> Answer<File> {
    let check = |bytes: u64| match bytes > LARGEST_UPLOAD_GIB << 30 {
        true => Err(Status::out_of_range(format!(
            "an upload has at most {LARGEST_UPLOAD_GIB} GiB; compress it, or use `plymill solve`"
        ))),
        false => Ok(()),
    };
    let unkept =
        |error: io::Error| Refusal::internal(format!("cannot keep the upload in a temporary file: {error}"));
    check(body.size_hint().lower())?;
    let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(unkept)?);
    let (mut pieces, mut bytes) = (body.into_data_stream(), 0);
    while let Some(piece) = pieces.try_next().await.map_err(Refusal::invalid)? {
        bytes += piece.len() as u64;
        check(bytes)?;
        file.write_all(&piece).await.map_err(unkept)?;
    }
    file.flush().await.and(file.seek(SeekFrom::Start(0)).await).map_err(unkept)?;
    Ok(file.into_std().await)
}

async fn fill(
    site: &Site,
    caller: &Identity,
    request: v1::CreateJobRequest,
    reader: Reader,
) -> Answer<v1::Job> {
    let job = site.jobs.create_job(call(caller, request)).await?.into_inner().id;
    let seal =
        async |incomplete| site.jobs.seal_job(call(caller, v1::SealJobRequest { job, incomplete })).await;
    let mut chunks = Chunks::new(job, reader);
    while let Some(chunk) = chunks.next().await {
        if let Err(refusal) = site.jobs.append_puzzles(call(caller, chunk)).await {
            seal(true).await?;
            return Err(refusal.into());
        }
    }
    Ok(seal(chunks.are_incomplete()).await?.into_inner())
}
