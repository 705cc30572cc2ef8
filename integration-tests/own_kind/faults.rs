//! A planner that panics, or that stores what it cannot read, costs one item or one job.

use std::sync::Arc;

use plymill_coordinator::{back_up_store, check_store};
use plymill_job_api::{
    Answer, BadAnswer, BadRecord, BadSettings, Call, Checker, Comparison, Effort, Finished, Job, JobId,
    JobSelector, JobState, Kind, Kinds, NewJob, Nouns, Planner, Progress, Question, Report, Resources,
    RunnerFactory, Source, Spec, Step, Summary, UnitId, WorkerId,
};
use plymill_proto::v1::{self, jobs_client::JobsClient};
use serde_json::Value;
use tempfile::TempDir;
use tonic::transport::Channel;

use super::collatz::{self, Collatz, Numbers};
use super::{append, copy_of, kinds, results, with_cluster, with_cluster_of};

/// Only the job of this slice has the fault, and only in its second item.
const FAULTY_SLICE: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Open,
    Question,
    Accept,
    Progress,
    /// Far more than one value of the store may hold, and unreadable.
    HugeProgress,
    /// After a fault in `accept`.
    GiveUp,
    Planner,
}

struct Faulty(Fault);

struct FaultyPlanner(Box<dyn Planner>, Fault);

impl FaultyPlanner {
    fn strike(&self, item: u64, faults: &[Fault]) {
        assert!(item != 2 || !faults.contains(&self.1), "a planted fault");
    }
}

impl Planner for FaultyPlanner {
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord> {
        self.strike(item, &[Fault::Open]);
        self.0.open(item, input, progress)
    }

    fn question(&mut self, unit: UnitId, worker: WorkerId) -> Question {
        self.strike(unit.item, &[Fault::Question]);
        self.0.question(unit, worker)
    }

    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, BadAnswer> {
        self.strike(unit.item, &[Fault::Accept, Fault::GiveUp]);
        self.0.accept(unit, report, source)
    }

    fn progress(&mut self, item: u64) -> Option<Progress> {
        self.strike(item, &[Fault::Progress]);
        if (item, self.1) == (2, Fault::HugeProgress) {
            Some(Progress::Append(vec![0xff; 300_000]))
        } else {
            self.0.progress(item)
        }
    }

    fn compare(&self, unit: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison {
        self.0.compare(unit, reports, same_release)
    }

    fn give_up(&mut self, item: u64, cause: &str) -> Finished {
        self.strike(item, &[Fault::GiveUp]);
        self.0.give_up(item, cause)
    }

    fn summary(&self) -> Summary {
        self.0.summary()
    }
}

impl Kind for Faulty {
    fn planner(&self, spec: &Spec, summary: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings> {
        let planner = Collatz.planner(spec, summary)?;
        if *spec != collatz::spec(FAULTY_SLICE) {
            return Ok(planner);
        }
        assert_ne!(self.0, Fault::Planner, "a planted fault");
        Ok(Box::new(FaultyPlanner(planner, self.0)))
    }

    fn name(&self) -> &'static str {
        Collatz.name()
    }

    fn nouns(&self) -> Nouns {
        Collatz.nouns()
    }

    fn owns(&self, spec: &Spec) -> bool {
        Collatz.owns(spec)
    }

    fn calls(&self) -> Vec<Call> {
        Collatz.calls()
    }

    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort> {
        Collatz.effort_to_verify(answer)
    }

    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer> {
        Collatz.verify(answer)
    }

    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings> {
        Collatz.checker(job)
    }

    fn runners(&self, resources: Resources) -> RunnerFactory {
        Collatz.runners(resources)
    }

    fn settings_fields(&self, spec: &Spec) -> Value {
        Collatz.settings_fields(spec)
    }

    fn summary_fields(&self, summary: &Summary) -> Value {
        Collatz.summary_fields(summary)
    }

    fn summary_phrases(&self, job: &Job) -> Vec<String> {
        Collatz.summary_phrases(job)
    }
}

fn with(fault: Fault) -> Kinds {
    Kinds::new(vec![Arc::new(Faulty(fault))])
}

/// The first is the one that may have a fault.
async fn submit_two_jobs(channel: Channel) {
    let mut jobs = JobsClient::new(channel.clone());
    for (job, slice) in [(1, FAULTY_SLICE), (2, 10)] {
        let new = NewJob { key: job.to_string(), spec: collatz::spec(slice), ..NewJob::default() };
        jobs.create_job(v1::CreateJobRequest::from(new)).await.unwrap();
        append(&channel, Numbers { job, chunk: 0, numbers: vec![6, 27, 97] }).await.unwrap();
        jobs.seal_job(v1::SealJobRequest { job, incomplete: false, chunks: None }).await.unwrap();
    }
}

async fn state_of_first(channel: Channel) -> JobState {
    let job = JobsClient::new(channel).get_job(v1::JobSelector::from(JobSelector::Id(JobId(1)))).await;
    Job::from(job.unwrap().into_inner()).state
}

#[tokio::test]
async fn a_panic_fails_its_item_or_else_its_job_and_nothing_more() {
    let submitted = TempDir::new().unwrap();
    with_cluster(submitted.path(), &[], submit_two_jobs).await;
    for fault in [Fault::Open, Fault::Question, Fault::Accept, Fault::Progress, Fault::GiveUp, Fault::Planner]
    {
        with_cluster_of(with(fault), copy_of(submitted.path()).path(), &["one"], async |channel| {
            let first = results(&channel, 1).await.unwrap();
            assert_eq!(results(&channel, 2).await.unwrap(), [8, 111, 118], "{fault:?}");
            if [Fault::GiveUp, Fault::Planner].contains(&fault) {
                assert_eq!(state_of_first(channel).await, JobState::Failed, "{fault:?}");
            } else {
                assert_eq!(
                    (first, state_of_first(channel).await),
                    (vec![8, 0, 118], JobState::Done),
                    "{fault:?}"
                );
            }
        })
        .await;
    }
}

#[tokio::test]
async fn progress_of_any_size_is_backed_up_and_an_item_that_cannot_read_its_own_starts_again() {
    let first = TempDir::new().unwrap();
    with_cluster_of(with(Fault::HugeProgress), first.path(), &[], submit_two_jobs).await;
    assert_eq!(back_up_store(copy_of(first.path()).path(), std::io::sink()).unwrap(), 2);
    let findings = check_store(copy_of(first.path()).path(), &kinds()).unwrap();
    assert!(
        findings.fault_count == 1 && findings.faults[0].cause.contains("cannot be resumed"),
        "{:?}",
        findings.faults
    );

    let second = copy_of(first.path());
    with_cluster(second.path(), &["one"], async |channel| {
        assert_eq!(results(&channel, 1).await.unwrap(), [8, 111, 118]);
    })
    .await;
    assert_eq!(check_store(copy_of(second.path()).path(), &kinds()).unwrap().fault_count, 0);
}
