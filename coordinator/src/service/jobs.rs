//! The calls of the clients' service that are the same for every kind of job.

use plymill_job_api::{Job, JobId, JobSelector};
use plymill_proto::v1::{self, job_selector::Selector, jobs_server::Jobs};
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status};

use super::{Reply, streams};
use crate::access::Identity;
use crate::{EngineError, JobService};

pub(super) struct JobCalls(pub JobService);

fn selected(request: &Request<v1::JobSelector>) -> Result<JobSelector, Status> {
    match request.get_ref().selector {
        Some(Selector::Id(id)) => Ok(JobSelector::Id(JobId(id))),
        Some(Selector::Last(_)) => Ok(JobSelector::Last),
        None => Err(Status::invalid_argument("no job is selected")),
    }
}

fn reply(job: Result<Job, EngineError>) -> Reply<v1::Job> {
    Ok(Response::new(job?.into()))
}

#[tonic::async_trait]
impl Jobs for JobCalls {
    async fn create_job(&self, request: Request<v1::CreateJobRequest>) -> Reply<v1::Job> {
        reply(self.0.create(&Identity::of(&request)?, request.into_inner().into()).await)
    }

    async fn seal_job(&self, request: Request<v1::SealJobRequest>) -> Reply<v1::Job> {
        let v1::SealJobRequest { job, incomplete, chunks } = *request.get_ref();
        let caller = Identity::of(&request)?;
        reply(match chunks {
            Some(chunks) => self.0.seal_after(&caller, JobId(job), incomplete, chunks).await,
            None => self.0.seal(&caller, JobId(job), incomplete).await,
        })
    }

    async fn get_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        reply(self.0.show(&Identity::of(&request)?, selected(&request)?).await.map(|listed| listed.job))
    }

    async fn list_jobs(&self, _: Request<v1::ListJobsRequest>) -> Reply<BoxStream<v1::Job>> {
        Ok(Response::new(streams::listed(self.0.all().await?.into_iter().map(Into::into).collect())))
    }

    async fn watch_job(&self, request: Request<v1::JobSelector>) -> Reply<BoxStream<v1::Job>> {
        Ok(Response::new(streams::of_job(self.0.watch(&Identity::of(&request)?, selected(&request)?).await?)))
    }

    async fn pause_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        reply(self.0.pause(&Identity::of(&request)?, selected(&request)?).await)
    }

    async fn resume_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        reply(self.0.resume(&Identity::of(&request)?, selected(&request)?).await)
    }

    async fn cancel_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::Job> {
        reply(self.0.cancel(&Identity::of(&request)?, selected(&request)?).await)
    }

    async fn delete_job(&self, request: Request<v1::JobSelector>) -> Reply<v1::DeleteJobResponse> {
        self.0.delete(&Identity::of(&request)?, selected(&request)?).await?;
        Ok(Response::new(v1::DeleteJobResponse {}))
    }

    async fn get_cluster(&self, _: Request<v1::GetClusterRequest>) -> Reply<v1::Cluster> {
        Ok(Response::new(self.0.cluster().await?))
    }

    async fn report_run(&self, request: Request<v1::Run>) -> Reply<v1::ReportRunResponse> {
        let heartbeat = self.0.runs.report(Identity::of(&request)?, request.into_inner()).await?;
        Ok(Response::new(v1::ReportRunResponse { heartbeat_ms: heartbeat.as_millis() as u32 }))
    }
}
