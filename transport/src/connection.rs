//! A channel that shows the caller's token, and explains a failure of TLS.

use std::error::Error;
use std::task::{Context, Poll};
use std::{io, iter};

use prost::Message;
use tokio_rustls::rustls::{self, CertificateError};
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::codegen::http::{self, HeaderValue, header};
use tonic::codegen::{BoxFuture, Service};
use tonic::transport::{self, Channel};
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

const LONGEST_TOKEN: usize = 256;

#[derive(Debug, thiserror::Error)]
#[error("expected one token, as `plymill credentials add` printed it")]
pub struct BadToken;

/// A secret. It is marked as sensitive, so neither `Debug` nor a log shows it.
#[derive(Clone, Debug)]
pub struct Token(HeaderValue);

impl Token {
    /// Ignores what editors and shells put around it.
    pub fn new(text: &str) -> Result<Self, BadToken> {
        let token = text.trim_start_matches('\u{feff}').trim();
        if !(1..=LONGEST_TOKEN).contains(&token.len()) || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(BadToken);
        }
        let mut value = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| BadToken)?;
        value.set_sensitive(true);
        Ok(Self(value))
    }
}

/// A channel that adds the caller's token to each call.
#[derive(Clone, Debug)]
pub struct Connection {
    channel: Channel,
    token: Option<Token>,
}

impl Connection {
    pub fn new(channel: Channel, token: Option<Token>) -> Self {
        Self { channel, token }
    }

    /// Makes a call as a generated client would, but with any message that encodes as the call's own does.
    /// So a sender can encode the parts of a request where it makes them, and only once.
    pub async fn unary<Q: Message + 'static, A: Message + Default + 'static>(
        self,
        path: &'static str,
        request: Request<Q>,
    ) -> Result<Response<A>, Status> {
        let mut grpc = Grpc::new(self);
        grpc.ready().await.map_err(|cause| Status::unknown(format!("Service was not ready: {cause}")))?;
        grpc.unary(request, PathAndQuery::from_static(path), ProstCodec::default()).await
    }
}

impl Service<http::Request<Body>> for Connection {
    type Response = http::Response<Body>;
    type Error = Status;
    type Future = BoxFuture<Self::Response, Status>;

    fn poll_ready(&mut self, context: &mut Context) -> Poll<Result<(), Status>> {
        self.channel.poll_ready(context).map_err(explain)
    }

    fn call(&mut self, mut request: http::Request<Body>) -> Self::Future {
        if let Some(Token(token)) = &self.token {
            request.headers_mut().insert(header::AUTHORIZATION, token.clone());
        }
        let response = self.channel.call(request);
        Box::pin(async { response.await.map_err(explain) })
    }
}

/// Turns a failure of TLS that no retry would mend into a refusal.
fn explain(error: transport::Error) -> Status {
    let tls = iter::successors(error.source(), |&cause| cause.source())
        .find_map(|cause| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<rustls::Error>());
    Status::failed_precondition(match tls {
        Some(rustls::Error::InvalidCertificate(
            CertificateError::UnknownIssuer | CertificateError::BadSignature,
        )) => "the coordinator's certificate is not signed by a trusted authority; \
             give its ca.pem with --ca or PLYMILL_CA"
            .to_owned(),
        Some(rustls::Error::InvalidCertificate(cause)) => {
            format!("the coordinator's certificate cannot be used: {cause}")
        }
        Some(rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType)) => {
            "this port does not speak TLS; a coordinator without credentials has an http:// address"
                .to_owned()
        }
        Some(rustls::Error::AlertReceived(rustls::AlertDescription::NoApplicationProtocol)) => {
            "this port does not speak gRPC; is it the coordinator's web port?".to_owned()
        }
        _ => return Status::from_error(error.into()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_trimmed_and_never_shown() {
        let token = Token::new("\u{feff}secret\r\n").unwrap();
        assert_eq!(token.0, "Bearer secret");
        assert!(!format!("{token:?}").contains("secret"));
        for text in ["", "secret\nsecret", "secret é", &"secret".repeat(50)] {
            assert!(!Token::new(text).unwrap_err().to_string().contains("secret"));
        }
    }
}
