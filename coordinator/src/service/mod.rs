//! The gRPC services. They check requests, and leave every decision to the engine.

mod jobs;
mod streams;
mod upload;
mod work;

use plymill_proto::LONGEST_NAME;
use tonic::{Response, Status};

pub(crate) use self::jobs::JobsService;
pub(crate) use self::work::WorkService;

use crate::store::StoreError;

type Reply<T> = Result<Response<T>, Status>;

fn check_name(what: &str, name: &str) -> Result<(), Status> {
    if name.len() > LONGEST_NAME {
        return Err(Status::invalid_argument(format!("the {what} is longer than {LONGEST_NAME} bytes")));
    }
    Ok(())
}

/// Runs slow work on a thread of its own.
async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::unavailable(error.to_string()))
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        Self::data_loss(error.to_string())
    }
}
