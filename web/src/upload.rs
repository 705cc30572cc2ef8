//! Starts a job from the puzzles in a request's body.

use std::fs::File;
use std::io::{self, SeekFrom};

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::extract::Query;
use plymill_chess::MateIn;
use plymill_coordinator::{EngineError, off_runtime};
use plymill_job_api::{Job, NewJob, fields};
use plymill_job_solve::chunk_of;
use plymill_proto::v1;
use plymill_puzzles::{ReadOptions, Reader};
use plymill_rows::Chunks;
use serde::Deserialize;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio_stream::StreamExt;
use tonic::Status;

use crate::{Answer, Refusal, Visit, new_job};

/// Several times the compressed Lichess database.
const LARGEST_UPLOAD_GIB: u64 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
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
                .ok_or_else(|| Refusal::invalid("the extent is proof, fastest, wins or full"))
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
pub(crate) async fn solve(visit: Visit, Query(settings): Query<Settings>, body: Body) -> Answer {
    let file = spool(body).await?;
    let name = format!("{:.200}", settings.name.as_deref().unwrap_or("upload"));
    let new = new_job(&name, plymill_job_solve::spec(settings.spec()?));
    let mate = settings.mate.and_then(MateIn::from_signed);
    let options = ReadOptions { mate, keeps_originals: true, ..ReadOptions::default() };
    let open = move || Reader::of_stream(&name, file, &options);
    let reader = off_runtime(open).await?.map_err(Refusal::invalid)?;
    let kinds = visit.jobs().kinds().clone();
    // In a task of its own, so that a browser that leaves does not leave the job half filled.
    let job = tokio::spawn(async move { fill(&visit, new, reader).await });
    Ok(Json(fields::details(&kinds, &job.await.map_err(Refusal::internal)??, true)))
}

async fn spool(body: Body) -> Answer<File> {
    let check = |bytes: u64| match bytes > LARGEST_UPLOAD_GIB << 30 {
        true => Err(Status::out_of_range(format!(
            "an upload has at most {LARGEST_UPLOAD_GIB} GiB; compress it, or use `plymill solve`"
        ))),
        false => Ok(()),
    };
    let unkept = |error: io::Error| {
        let error = plymill_disk::at_path(&std::env::temp_dir(), error);
        Refusal::internal(format!("cannot keep the upload in {error}"))
    };
    check(body.size_hint().lower())?;
    let mut file = tokio::fs::File::from_std(tempfile::tempfile().map_err(unkept)?);
    let mut pieces = body.into_data_stream();
    let mut bytes = 0;
    while let Some(piece) = pieces.try_next().await.map_err(Refusal::invalid)? {
        bytes += piece.len() as u64;
        check(bytes)?;
        file.write_all(&piece).await.map_err(unkept)?;
    }
    file.flush().await.and(file.seek(SeekFrom::Start(0)).await).map_err(unkept)?;
    Ok(file.into_std().await)
}

async fn fill(visit: &Visit, new: NewJob, reader: Reader) -> Result<Job, EngineError> {
    let Visit { site, caller } = visit;
    let job = site.jobs.create(caller, new).await?.id;
    let append = async |request| site.jobs.append(caller, chunk_of(request)?).await;
    let mut chunks = Chunks::new(job, 0, reader.map(plymill_rows::encode_puzzle));
    while let Some(request) = chunks.next().await {
        if let Err(refusal) = append(request).await {
            site.jobs.seal(caller, job, true).await?;
            return Err(refusal);
        }
    }
    site.jobs.seal(caller, job, chunks.are_incomplete()).await
}
