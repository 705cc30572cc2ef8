//! Starts a mine job.

use axum::body::Body;
use plymill_coordinator::off_runtime;
use plymill_job_api::Chunk;
use plymill_job_mine::{Blocks, ReadGame, chunk_of};
use plymill_proto::v1;
use plymill_puzzles::{GameReader, GameText};
use serde::Deserialize;

use super::spool::spool;
use super::{Feed, Objection, checked, encoding, file_name, start};
use crate::extract::Query;
use crate::{Answer, Refusal, Visit};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    name: Option<String>,
    mate: Option<u32>,
    hunt: Option<u32>,
    #[serde(default)]
    all: bool,
    encoding: Option<String>,
}

impl Feed for Blocks {
    async fn next(&mut self) -> Answer<Option<Chunk>> {
        Ok(Blocks::next(self).await.map_err(Refusal::internal)?.map(chunk_of).transpose()?)
    }

    fn broke_off(self) -> bool {
        self.are_incomplete()
    }
}

pub(crate) async fn mine(visit: Visit, Query(settings): Query<Settings>, body: Body) -> Answer {
    let Settings { name, mate, hunt, all, encoding: label } = settings;
    let file = spool(body).await?;
    let (name, encoding) = (file_name(name.as_deref()), encoding(label.as_deref())?);
    let title = name.clone();
    let open = move || {
        checked(&name, GameReader::of_stream(&name, file, encoding).map_err(Refusal::invalid)?, objection)
    };
    let games = off_runtime(open).await??.map(|text| ReadGame { text, share_read: None });
    let spec = plymill_job_mine::spec(v1::MineSpec { mate, hunt, all, ..v1::MineSpec::default() });
    start(visit, &title, spec, |job| Blocks::new(job, 0, 0, games)).await
}

fn objection(text: &GameText) -> Option<Objection> {
    let rejection = text.rejection.clone().filter(|_| text.pgn.is_empty())?;
    Some(Objection { rejection, source: plymill_job_mine::source(&text.file, text.line) })
}
