//! Serves the calls that kinds of job declare. Their messages pass through as bytes.

use std::collections::BTreeMap;

use axum::Router;
use axum::body::Body;
use axum::routing::any;
use plymill_job_api::{Call, Chunk, Handler, Job, JobSelector, Kinds, Refusal, ResultsQuery, Upload};
use plymill_proto::v1;
use prost::Message;
use prost::bytes::{Buf, BufMut, Bytes};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::codegen::BoxStream;
use tonic::server::Grpc;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};
use tower::service_fn;

use super::{LARGEST_MESSAGE, Reply, off_runtime, status_of_refusal, streams};
use crate::JobService;
use crate::access::Identity;

/// Its routes go before those of a whole service, since they name their method.
pub(super) fn router(jobs: &JobService) -> Router {
    let calls: BTreeMap<_, _> =
        jobs.kinds.iter().flat_map(|kind| kind.calls()).map(|call| (call.path, call)).collect();
    calls.into_values().fold(Routes::default().into_axum_router(), |router, call| {
        let jobs = jobs.clone();
        router.route(call.path, any(move |request| serve(jobs, call, request)))
    })
}

async fn serve(
    jobs: JobService,
    call: Call,
    request: http::Request<Body>,
) -> http::Response<tonic::body::Body> {
    let mut grpc = Grpc::new(Verbatim).max_decoding_message_size(LARGEST_MESSAGE);
    let jobs = &jobs;
    match call.handler {
        Handler::Create { begin } => {
            grpc.client_streaming(service_fn(|request| create(jobs, begin(), request)), request).await
        }
        Handler::Append { read, other_kind } => {
            let append = |request: Request<Bytes>| async move {
                let chunk = read(request.get_ref()).map_err(status_of_refusal)?;
                append(jobs, &Identity::of(&request)?, chunk, Addressee { path: call.path, other_kind }).await
            };
            grpc.unary(service_fn(append), request).await
        }
        Handler::Results { read, other_kind } => {
            let results = |request: Request<Bytes>| async move {
                let query = read(request.get_ref()).map_err(status_of_refusal)?;
                results(jobs, &Identity::of(&request)?, query, Addressee { path: call.path, other_kind })
                    .await
            };
            grpc.server_streaming(service_fn(results), request).await
        }
    }
}

async fn create(
    jobs: &JobService,
    mut upload: Box<dyn Upload>,
    mut request: Request<Streaming<Bytes>>,
) -> Reply<Vec<u8>> {
    let caller = Identity::of(&request)?;
    while let Some(message) = request.get_mut().message().await? {
        upload.take(&message).map_err(status_of_refusal)?;
    }
    let (new, contents) = off_runtime(|| upload.finish()).await?.map_err(status_of_refusal)?;
    Ok(reply(jobs.create_whole(&caller, new, contents).await?))
}

async fn append(jobs: &JobService, caller: &Identity, chunk: Chunk, addressee: Addressee) -> Reply<Vec<u8>> {
    let kinds = jobs.kinds.clone();
    let job = jobs.on_job(caller, JobSelector::Id(chunk.job), move |engine, id| {
        addressee.check(&kinds, engine.job(id)?)?;
        engine.append(&chunk)
    });
    Ok(reply(job.await?))
}

async fn results(
    jobs: &JobService,
    caller: &Identity,
    query: Box<dyn ResultsQuery>,
    addressee: Addressee,
) -> Reply<BoxStream<Vec<u8>>> {
    let job = jobs.watch(caller, JobSelector::Id(query.job())).await?;
    addressee.check(&jobs.kinds, &job.borrow()).map_err(status_of_refusal)?;
    Ok(Response::new(streams::of_results(jobs.store.clone(), job, query)))
}

fn reply(job: Job) -> Response<Vec<u8>> {
    Response::new(v1::Job::from(job).encode_to_vec())
}

/// A call is for the jobs whose kind declares it.
#[derive(Clone, Copy)]
struct Addressee {
    path: &'static str,
    other_kind: &'static str,
}

impl Addressee {
    fn check(self, kinds: &Kinds, job: &Job) -> Result<(), Refusal> {
        let calls = kinds.of(&job.spec).map_or_else(Vec::new, |kind| kind.calls());
        let is_declared = calls.iter().any(|call| call.path == self.path);
        if is_declared { Ok(()) } else { Err(Refusal::OtherKind(job.id, self.other_kind)) }
    }
}

/// The codec that leaves a message as it is.
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Vec<u8>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, out: &mut EncodeBuf) -> Result<(), Status> {
        out.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, message: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(message.copy_to_bytes(message.remaining())))
    }
}
