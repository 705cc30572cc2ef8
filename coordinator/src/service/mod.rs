//! The gRPC services. They check requests, and leave every decision to the engine.

mod jobs;
mod limits;
mod streams;
mod upload;
mod work;

use plymill_proto::v1::jobs_server::{self, JobsServer};
use plymill_proto::v1::work_server::{self, WorkServer};
use plymill_proto::{DESCRIPTORS, LONGEST_NAME};
use tonic::service::Routes;
use tonic::{Response, Status};
use tonic_health::ServingStatus;

pub(crate) use self::jobs::JobsService;
pub use self::limits::JobLimits;
use self::work::WorkService;
use crate::engine::EngineHandle;
use crate::store::{Store, StoreError};

/// A longer one is refused by its stated length, before it is read.
const LARGEST_MESSAGE: usize = 4 << 20;

type Reply<T> = Result<Response<T>, Status>;

/// They must be served behind a gate, which says who is calling.
pub(crate) fn routes(engine: &EngineHandle, store: &Store, limits: JobLimits) -> Routes {
    let jobs = JobsServer::new(JobsService::new(engine.clone(), store.clone(), limits));
    let work = WorkServer::new(WorkService::new(engine.clone(), store.clone()));
    Routes::new(jobs.max_decoding_message_size(LARGEST_MESSAGE))
        .add_service(work.max_decoding_message_size(LARGEST_MESSAGE))
}

/// Adds gRPC's own health and reflection services.
pub(crate) async fn with_standard_services(routes: Routes) -> Routes {
    // A coordinator that cannot serve exits, so the status never changes.
    let (reporter, health) = tonic_health::server::health_reporter();
    for service in [jobs_server::SERVICE_NAME, work_server::SERVICE_NAME] {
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

fn check_name(what: &str, name: &str) -> Result<(), Status> {
    if name.len() > LONGEST_NAME {
        return Err(Status::invalid_argument(format!("the {what} is longer than {LONGEST_NAME} bytes")));
    }
    Ok(())
}

/// Runs slow work on a thread of its own.
pub(crate) async fn off_runtime<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Status::unavailable(error.to_string()))
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        match error {
            // Callers then wait for the coordinator to be started again.
            StoreError::Full(_) => Self::unavailable(error.to_string()),
            _ => Self::data_loss(error.to_string()),
        }
    }
}
