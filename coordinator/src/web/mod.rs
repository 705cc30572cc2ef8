//! What the web port serves.

mod metrics;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::{HeaderValue, StatusCode, header};
use tonic::{Code, Status};

use crate::engine::EngineHandle;

/// Who may see each is decided by the gate's policy.
pub(crate) fn pages(engine: EngineHandle) -> Router {
    Router::new().route("/healthz", get(health)).route("/metrics", get(metrics::page)).with_state(engine)
}

/// It goes through the engine, so a probe notices if that is stuck.
async fn health(State(engine): State<EngineHandle>) -> Result<&'static str, Refusal> {
    engine.ask(|_| Ok("ok\n")).await.map_err(Refusal)
}

/// A gRPC status as a plain-text page.
pub(crate) struct Refusal(pub Status);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let code = match self.0.code() {
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::PermissionDenied => StatusCode::FORBIDDEN,
            Code::FailedPrecondition => StatusCode::BAD_REQUEST,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let mut response = (code, format!("{}\n", self.0.message())).into_response();
        if code == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
