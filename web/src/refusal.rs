//! Why a request is not answered.

use std::fmt::Display;

use axum::response::{IntoResponse, Response};
use plymill_coordinator::{EngineError, refusal_page, status_of_reading};
use plymill_job_api::{Job, ReadError};
use tonic::Status;

pub(crate) struct Refusal(Status);

impl Refusal {
    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self(Status::invalid_argument(cause.to_string()))
    }

    pub(crate) fn missing(cause: impl Display) -> Self {
        Self(Status::not_found(cause.to_string()))
    }

    pub(crate) fn missing_row(job: &Job, index: u64) -> Self {
        let cause = if (1..=job.total).contains(&index) { "is not solved yet" } else { "does not exist" };
        Self::missing(format!("row {index} of job {} {cause}", job.id))
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        Self(Status::internal(cause.to_string()))
    }
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl From<ReadError> for Refusal {
    fn from(error: ReadError) -> Self {
        Self(status_of_reading(error))
    }
}

impl From<EngineError> for Refusal {
    fn from(error: EngineError) -> Self {
        Self(error.into())
    }
}

impl From<plymill_job_api::Refusal> for Refusal {
    fn from(refusal: plymill_job_api::Refusal) -> Self {
        EngineError::from(refusal).into()
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        refusal_page(&self.0)
    }
}
