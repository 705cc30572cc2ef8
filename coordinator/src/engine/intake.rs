//! How a job comes in: created, filled and sealed.

use std::mem;
use std::sync::LazyLock;

use plymill_net::{BUILT_IN_FILE, content_hash};
use plymill_proto::PRIORITIES;
use plymill_proto::v1::{self, job_spec};
use tonic::Status;

use super::Engine;
use super::jobs::{JobEntry, refuse_if_ended, unix_ms};
use crate::ids::JobId;
use crate::planner;
use crate::store::{JobRecord, NETWORK_BLOBS, Table};

impl Engine {
    pub(crate) fn create_job(
        &mut self,
        request: v1::CreateJobRequest,
        owner: String,
    ) -> Result<v1::Job, Status> {
        if let Some(job) = self.job_with_key(&request.key, &owner) {
            if job.spec != request.spec {
                return Err(Status::already_exists(format!(
                    "job {} has this key and other settings",
                    job.id
                )));
            }
            return Ok(job.clone());
        }
        let v1::CreateJobRequest { key, title, spec, priority, recheck } = request;
        if !PRIORITIES.contains(&priority) || !(0.0..=1.0).contains(&recheck) {
            return Err(Status::invalid_argument(
                "a priority is from -100 to 100, and a recheck from 0 to 1",
            ));
        }
        let (id, created_unix_ms) = (JobId(self.last_job.0 + 1), unix_ms());
        let mut job = v1::Job {
            id: id.0,
            title,
            owner,
            spec,
            priority,
            recheck,
            created_unix_ms,
            ..v1::Job::default()
        };
        job.summary = Some(planner::for_job(&job).map_err(Status::invalid_argument)?.summary());
        tracing::info!(job = id.0, title = job.title, owner = job.owner, "created");
        self.last_job = id;
        self.changes.set_last_job(id);
        self.jobs.insert(id, JobEntry::new(JobRecord { job, key }));
        self.resume_job(id)
    }

    /// Creates a job that is whole from the start: its items are made from `inputs`, and not sent.
    pub(crate) fn create_sealed_job(
        &mut self,
        request: v1::CreateJobRequest,
        owner: String,
        items: u64,
        inputs: Vec<Vec<u8>>,
        networks: &[Vec<u8>],
    ) -> Result<v1::Job, Status> {
        let job = self.create_job(request, owner)?;
        if job.sealed {
            return Ok(job);
        }
        for (blob, network) in NETWORK_BLOBS.into_iter().zip(networks) {
            self.changes.add_record(JobId(job.id), Table::Blobs, blob, network);
        }
        self.add_inputs(JobId(job.id), &inputs, items)?;
        self.seal_job(JobId(job.id), false)
    }

    /// Names the network that `spec.network_job` stands for, and stores no copy of it.
    pub(crate) fn create_move_job(
        &mut self,
        mut request: v1::CreateJobRequest,
        owner: String,
    ) -> Result<v1::Job, Status> {
        static BUILT_IN: LazyLock<String> = LazyLock::new(|| content_hash(BUILT_IN_FILE));

        if let Some(v1::JobSpec { kind: Some(job_spec::Kind::BestMove(spec)) }) = &mut request.spec {
            spec.network = match spec.network_job {
                0 => BUILT_IN.clone(),
                id => {
                    let job = self.job(JobId(id))?;
                    let kind = job.kind().filter(|_| job.game_numbers().is_some());
                    let kind =
                        kind.ok_or_else(|| Status::failed_precondition(format!("job {id} plays no games")))?;
                    kind.networks().first().copied().unwrap_or_default().into()
                }
            };
        }
        self.create_sealed_job(request, owner, 1, vec![Vec::new()], &[])
    }

    /// Adds a chunk of items, each already encoded.
    pub(crate) fn append(&mut self, id: JobId, chunk: u64, inputs: Vec<Vec<u8>>) -> Result<v1::Job, Status> {
        let job = self.job(id)?;
        if chunk < job.chunks {
            return Ok(job.clone());
        }
        refuse_if_ended(job)?;
        if job.sealed {
            return Err(Status::failed_precondition(format!(
                "job {} is sealed, and takes no more input",
                id.0
            )));
        }
        if chunk > job.chunks {
            return Err(Status::failed_precondition(format!(
                "job {} expects chunk {}, not {chunk}",
                id.0, job.chunks
            )));
        }
        self.add_inputs(id, &inputs, inputs.len() as u64)
    }

    fn add_inputs(&mut self, id: JobId, inputs: &[Vec<u8>], items: u64) -> Result<v1::Job, Status> {
        for (item, input) in (self.job(id)?.total + 1..).zip(inputs) {
            self.changes.add_record(id, Table::Inputs, item, input);
        }
        let handle = self.handle.clone();
        let job = self.change_job(id, |job| {
            job.chunks += 1;
            job.total += items;
        });
        self.changes.when_durable(move || handle.wake());
        job
    }

    pub(crate) fn seal_job(&mut self, id: JobId, incomplete: bool) -> Result<v1::Job, Status> {
        self.change_job(id, |job| {
            if !mem::replace(&mut job.sealed, true) && incomplete {
                job.failure = Some(format!("its input was cut off after {} records", job.total));
            }
        })
    }
}
