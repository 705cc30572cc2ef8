//! The gate that every request passes, on either port.

mod hosts;
mod keyring;
mod policy;
mod until;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::{self, Next};
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue};
use plymill_job_api::Kinds;
use plymill_proto::USER_METADATA;
use tonic::Status;
use tonic::metadata::MetadataMap;
use tonic::service::Routes;

pub(crate) use self::hosts::Hosts;
pub(crate) use self::keyring::Keyring;
use self::policy::Allowed;
pub use self::policy::Identity;
use self::until::Until;
use crate::credentials::TokenHash;
use crate::listener::{Protocol, Welcome};

#[derive(Clone)]
pub(crate) struct Gate(Option<Arc<Keyring>>);

impl Gate {
    /// It lets everyone through.
    pub(crate) fn open() -> Self {
        Self(None)
    }

    pub(crate) fn locked(keyring: Arc<Keyring>) -> Self {
        Self(Some(keyring))
    }

    pub(crate) fn guard_calls(&self, routes: Routes, kinds: &Kinds) -> Router {
        let declared: Arc<[_]> = kinds.iter().flat_map(|kind| kind.calls()).collect();
        self.guard(routes.into_axum_router(), Protocol::Grpc, move |request| {
            Allowed::to_call(request, &declared)
        })
    }

    pub(crate) fn guard_pages(&self, pages: Router) -> Router {
        self.guard(pages, Protocol::Web, Allowed::to_see)
    }

    fn guard(
        &self,
        router: Router,
        protocol: Protocol,
        policy: impl Fn(&Request) -> Allowed + Clone + Send + Sync + 'static,
    ) -> Router {
        let gate = self.clone();
        let layer = middleware::from_fn(move |request: Request, next: Next| {
            let gate = gate.clone();
            let allowed = policy(&request);
            async move {
                gate.pass(protocol, allowed, request, next).await.unwrap_or_else(|refusal| {
                    tracing::debug!(cause = refusal.message(), "refused a request");
                    protocol.refuse(refusal)
                })
            }
        });
        // Giving the state now spares each request from building its route.
        router.layer(layer).with_state(())
    }

    async fn pass(
        &self,
        protocol: Protocol,
        allowed: Allowed,
        mut request: Request,
        next: Next,
    ) -> Result<Response, Status> {
        // Nothing behind the gate sees the token.
        let authorization = request.headers_mut().remove(AUTHORIZATION);
        let Some(keyring) = &self.0 else {
            let identity = Identity::self_declared(declared_name(request.headers()));
            return Ok(let_in(identity, request, next).await);
        };
        if allowed == Allowed::Anyone {
            return Ok(next.run(request).await);
        }
        let token = authorization.as_ref().and_then(token_in).ok_or_else(|| {
            Status::unauthenticated(match protocol {
                Protocol::Grpc => "a token is needed: set PLYMILL_TOKEN, or give --token-file",
                Protocol::Web => "a token is needed: give it as the password, or as a bearer token",
            })
        })?;
        let hash = TokenHash::of(token.trim());
        let holder = keyring.holder(&hash).await?;
        let identity = allowed.admit(holder.clone())?;
        let mut lapse = Box::pin(keyring.lapse(hash, holder));
        let response = tokio::select! {
            biased;
            refusal = &mut lapse => return Err(refusal),
            response = let_in(identity, request, next) => response,
        };
        Ok(response.map(|body| Body::new(Until::new(protocol, body, lapse))))
    }
}

async fn let_in(identity: Identity, mut request: Request, next: Next) -> Response {
    if let Some(welcome) = request.extensions().get::<Welcome>() {
        welcome.grant();
    }
    request.extensions_mut().insert(identity);
    next.run(request).await
}

/// A browser asks for a name and a password. The token is the password, or the name if that is all there is.
fn token_in(authorization: &HeaderValue) -> Option<String> {
    let (scheme, value) = authorization.to_str().ok()?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return scheme.eq_ignore_ascii_case("bearer").then(|| value.into());
    }
    let pair = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
    let (name, password) = pair.split_once(':')?;
    Some(if password.is_empty() { name } else { password }.into())
}

/// It may be empty.
fn declared_name(headers: &HeaderMap) -> String {
    let name = headers.get(USER_METADATA).and_then(|name| {
        let alone = HeaderMap::from_iter([(http::HeaderName::from_static(USER_METADATA), name.clone())]);
        MetadataMap::from_headers(alone).get_bin(USER_METADATA)?.to_bytes().ok()
    });
    String::from_utf8_lossy(&name.unwrap_or_default()).into_owned()
}
