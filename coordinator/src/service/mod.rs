//! The gRPC services. They check requests, and leave every decision to the engine.

mod jobs;
mod streams;
mod work;

use plymill_proto::LONGEST_NAME;
use tonic::{Response, Status};

pub(crate) use self::jobs::JobsService;
pub(crate) use self::work::WorkService;

type Reply<T> = Result<Response<T>, Status>;

fn check_name(what: &str, name: &str) -> Result<(), Status> {
    if name.len() > LONGEST_NAME {
        return Err(Status::invalid_argument(format!("the {what} is longer than {LONGEST_NAME} bytes")));
    }
    Ok(())
}
