//! Keeps a request's body in a temporary file until all of it has arrived.

use std::fs::File;
use std::io::{self, SeekFrom};

use axum::body::{Body, HttpBody};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tokio_stream::StreamExt;
use tonic::Status;

use crate::{Answer, Refusal};

/// Several times the compressed Lichess database of puzzles.
const LARGEST_UPLOAD_GIB: u64 = 2;

pub(super) async fn spool(body: Body) -> Answer<File> {
    let check = |bytes: u64| match bytes > LARGEST_UPLOAD_GIB << 30 {
        true => Err(Status::out_of_range(format!(
            "an upload has at most {LARGEST_UPLOAD_GIB} GiB; compress it, or use the command line"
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
