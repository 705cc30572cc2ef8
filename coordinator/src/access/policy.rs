//! Who may do what. A call that is neither listed here nor declared by a kind of job is refused to every token.

use axum::extract::Request;
use plymill_job_api::{BadStamp, Call, Handler, Job, JobStamp};
use plymill_proto::JOB_METADATA;
use tonic::Status;

use crate::credentials::{Holder, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Allowed {
    Anyone,
    AnyToken,
    Workers,
    /// And admins.
    Users,
    /// The user who owns the job that the call names, and admins.
    Owner,
    Admins,
    Nobody,
}

impl Allowed {
    pub(super) fn to_call(request: &Request, declared: &[Call]) -> Self {
        let path = request.uri().path();
        if let Some(call) = declared.iter().find(|call| call.path == path) {
            return match call.handler {
                Handler::Create { .. } | Handler::Results { .. } => Self::Users,
                Handler::Append { .. } => Self::Owner,
            };
        }
        match path.strip_prefix('/').and_then(|path| path.split_once('/')).unwrap_or_default() {
            ("grpc.health.v1.Health", _) => Self::Anyone,
            ("grpc.reflection.v1.ServerReflection" | "grpc.reflection.v1alpha.ServerReflection", _) => {
                Self::AnyToken
            }
            ("plymill.v1.Work", _) => Self::Workers,
            ("plymill.v1.Store", _) => Self::Admins,
            ("plymill.v1.Jobs", method) => match method {
                "CreateJob" | "GetJob" | "ListJobs" | "WatchJob" | "GetCluster" => Self::Users,
                "SealJob" | "PauseJob" | "ResumeJob" | "CancelJob" | "DeleteJob" | "ReportRun" => Self::Owner,
                _ => Self::Nobody,
            },
            _ => Self::Nobody,
        }
    }

    pub(super) fn to_see(request: &Request) -> Self {
        match request.uri().path() {
            "/healthz" => Self::Anyone,
            "/metrics" => Self::AnyToken,
            _ if request.method().is_safe() => Self::Users,
            _ => Self::Owner,
        }
    }

    pub(super) fn admit(self, Holder { name, role }: Holder) -> Result<Identity, Status> {
        let needed = match (self, role) {
            (Self::Anyone | Self::AnyToken, _)
            | (Self::Workers, Role::Worker)
            | (Self::Admins, Role::Admin)
            | (Self::Users | Self::Owner, Role::User | Role::Admin) => {
                return Ok(Identity {
                    name,
                    role: Some(role),
                    own_jobs_only: self == Self::Owner && role != Role::Admin,
                    meant_job: None,
                });
            }
            (Self::Workers, _) => "worker",
            (Self::Admins, _) => "admin",
            (Self::Users | Self::Owner, _) => "user or admin",
            (Self::Nobody, _) => return Err(Status::permission_denied("no token may make this call")),
        };
        Err(Status::permission_denied(format!(
            "the token of {name} has the role {}, and this needs {needed}",
            role.name()
        )))
    }
}

/// The caller of one request that the gate let through.
#[derive(Clone)]
pub struct Identity {
    pub name: String,
    /// `None` where there are no tokens.
    pub role: Option<Role>,
    own_jobs_only: bool,
    /// The job that the caller means by its id.
    pub meant_job: Option<JobStamp>,
}

impl Identity {
    /// Without tokens, callers name themselves and may do anything.
    pub(super) fn self_declared(name: String) -> Self {
        Self { name, role: None, own_jobs_only: false, meant_job: None }
    }

    pub(crate) fn of<T>(request: &tonic::Request<T>) -> Result<Self, Status> {
        let caller =
            request.extensions().get().cloned().ok_or_else(|| Status::internal("the call has no caller"))?;
        let stamp =
            request.metadata().get(JOB_METADATA).map(|stamp| stamp.to_str().unwrap_or_default().parse());
        let meant_job =
            stamp.transpose().map_err(|cause: BadStamp| Status::invalid_argument(cause.to_string()))?;
        Ok(Self { meant_job, ..caller })
    }

    /// For the part of a request that only reads a job, as any user may.
    pub fn reading(&self) -> Self {
        Self { own_jobs_only: false, ..self.clone() }
    }

    /// Whether this request may be about this job.
    pub(crate) fn may_reach(&self, job: &Job) -> bool {
        !self.own_jobs_only || job.owner == self.name
    }
}
