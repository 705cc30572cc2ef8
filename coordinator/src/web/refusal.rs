//! A gRPC status as a plain-text page.

use std::fmt::Display;

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use tonic::{Code, Status};

use crate::store::StoreError;

pub(crate) struct Refusal(pub Status);

impl Refusal {
    pub(super) fn invalid(cause: impl Display) -> Self {
        Self(Status::invalid_argument(cause.to_string()))
    }

    pub(super) fn missing(cause: impl Display) -> Self {
        Self(Status::not_found(cause.to_string()))
    }

    pub(super) fn internal(cause: impl Display) -> Self {
        Self(Status::internal(cause.to_string()))
    }
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self.0.code() {
            Code::InvalidArgument | Code::FailedPrecondition => StatusCode::BAD_REQUEST,
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::PermissionDenied => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::OutOfRange => StatusCode::PAYLOAD_TOO_LARGE,
            Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let mut response = (code, format!("{}\n", self.0.message())).into_response();
        if code == StatusCode::UNAUTHORIZED {
            for scheme in ["Bearer", r#"Basic realm="Plymill: the password is your token""#] {
                response.headers_mut().append(header::WWW_AUTHENTICATE, HeaderValue::from_static(scheme));
            }
        }
        response
    }
}
