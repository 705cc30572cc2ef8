//! The gRPC status of each error.

use plymill_job_api::{ReadError, Refusal};
use tonic::{Code, Status};

use crate::EngineError;

impl From<EngineError> for Status {
    fn from(error: EngineError) -> Self {
        use EngineError::*;

        let code = match error {
            Refused(refusal) => return status_of_refusal(refusal),
            Stopping => Code::Unavailable,
            NoKey | NameTooLong(_) | PriorityOrRecheck | UnknownKind => Code::InvalidArgument,
            KeyTaken(_) => Code::AlreadyExists,
            TooManyJobs(_) | TooManyItems { .. } => Code::ResourceExhausted,
            NoSuchJob(_) | JobGone(_) | NoOwnJob | UnknownWorker(_) => Code::NotFound,
            NotOwner { .. } | ShutOut(_) => Code::PermissionDenied,
            Ended(..)
            | NotEnded(_)
            | Sealed(_)
            | ChunkLeftOut { .. }
            | ChunksDiffer { .. }
            | Unplannable(_)
            | OtherProtocol { .. } => Code::FailedPrecondition,
        };
        Self::new(code, error.to_string())
    }
}

pub(super) fn status_of_refusal(refusal: Refusal) -> Status {
    let code = match refusal {
        // As tonic has it for the calls that it decodes.
        Refusal::Undecodable(_) => Code::Internal,
        Refusal::Settings(_) | Refusal::Input(_) => Code::InvalidArgument,
        Refusal::NoSuchJob(_) => Code::NotFound,
        Refusal::OtherKind(..) => Code::FailedPrecondition,
    };
    Status::new(code, refusal.to_string())
}

pub fn status_of_reading(error: ReadError) -> Status {
    match error {
        // Callers then wait for the coordinator to be started again.
        ReadError::Unavailable(_) => Status::unavailable(error.to_string()),
        ReadError::Damaged | ReadError::Broken(_) => Status::data_loss(error.to_string()),
    }
}
