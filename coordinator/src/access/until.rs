//! A response that is cut short when its caller's token lapses.

use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use http::HeaderMap;
use http_body::{Frame, SizeHint};
use tonic::Status;

use crate::listener::Protocol;

pub(super) struct Until<F> {
    protocol: Protocol,
    /// `None` once it has been cut short.
    body: Option<Body>,
    lapse: Pin<Box<F>>,
}

impl<F> Until<F> {
    pub(super) fn new(protocol: Protocol, body: Body, lapse: Pin<Box<F>>) -> Self {
        Self { protocol, body: Some(body), lapse }
    }
}

impl<F: Future<Output = Status>> http_body::Body for Until<F> {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let this = self.get_mut();
        let Some(body) = &mut this.body else { return Poll::Ready(None) };
        let Poll::Ready(refusal) = this.lapse.as_mut().poll(context) else {
            return Pin::new(body).poll_frame(context);
        };
        this.body = None;
        if let Protocol::Web = this.protocol {
            // A browser ignores trailers, and would take a part of a download for the whole.
            return Poll::Ready(Some(Err(axum::Error::new(refusal))));
        }
        let mut trailers = HeaderMap::new();
        let added = refusal.add_header(&mut trailers).map_err(axum::Error::new);
        Poll::Ready(Some(added.map(|()| Frame::trailers(trailers))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or_else(|| SizeHint::with_exact(0), Body::size_hint)
    }
}
