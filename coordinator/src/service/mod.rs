//! The gRPC services. They read requests and write replies, and leave every decision to the engine.

mod answers;
mod backup;
mod errors;
mod intake;
mod jobs;
mod kind_calls;
mod messages;
mod streams;
mod work;

use plymill_proto::DESCRIPTORS;
use plymill_proto::v1::jobs_server::{self, JobsServer};
use plymill_proto::v1::store_server::{self, StoreServer};
use plymill_proto::v1::work_server::{self, WorkServer};
use tonic::service::Routes;
use tonic::{Response, Status};
use tonic_health::ServingStatus;

use self::backup::StoreCalls;
pub use self::errors::status_of_reading;
use self::errors::status_of_refusal;
use self::jobs::JobCalls;
use self::work::WorkCalls;
use crate::JobService;

/// A longer one is refused by its stated length, before it is read.
const LARGEST_MESSAGE: usize = 4 << 20;

type Reply<T> = Result<Response<T>, Status>;

/// They must be served behind a gate, which says who is calling.
pub(crate) fn routes(jobs: &JobService) -> Routes {
    Routes::from(kind_calls::router(jobs))
        .add_service(JobsServer::new(JobCalls(jobs.clone())).max_decoding_message_size(LARGEST_MESSAGE))
        .add_service(
            StoreServer::new(StoreCalls::new(jobs.store.clone())).max_decoding_message_size(LARGEST_MESSAGE),
        )
        .add_service(WorkServer::new(WorkCalls::new(jobs.clone())).max_decoding_message_size(LARGEST_MESSAGE))
}

/// Adds gRPC's own health and reflection services.
pub(crate) async fn with_standard_services(routes: Routes) -> Routes {
    // A coordinator that cannot serve exits, so the status never changes.
    let (reporter, health) = tonic_health::server::health_reporter();
    for service in [jobs_server::SERVICE_NAME, store_server::SERVICE_NAME, work_server::SERVICE_NAME] {
        reporter.set_service_status(service, ServingStatus::Serving).await;
    }
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    routes
        .add_service(health)
        .add_service(reflection().build_v1().expect("the descriptors are compiled in"))
        .add_service(reflection().build_v1alpha().expect("the descriptors are compiled in"))
}

/// Runs slow work on a thread of its own.
pub async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::unavailable(error.to_string()))
}
