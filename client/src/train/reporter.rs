//! Tells the coordinator how a run stands. A task of its own makes the calls, so training never waits for one.

use std::time::Duration;

use plymill_draw::Series;
use plymill_job_api::fields::round;
use plymill_job_api::run::thinned;
use plymill_proto::v1::jobs_client::JobsClient;
use plymill_proto::v1::{Curve, CurveLine, Figure, Run, RunState};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tonic::{Code, Status};

use super::LOG;
use super::charts::{self, Axis, RunChart};
use super::history::History;
use crate::client::{Caller, Jobs};
use crate::{Client, Error};

/// In each line, so that a report stays within the coordinator's limit.
const MOST_POINTS: usize = 250;
const CALL_TIME: Duration = Duration::from_secs(10);
/// The wait for the last report, which is the only one that a command can notice.
const LAST_CALL_TIME: Duration = Duration::from_secs(2);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Once it is dropped the reports cease, and the coordinator takes the run for interrupted.
pub(super) struct Reporter {
    latest: watch::Sender<Run>,
    task: JoinHandle<()>,
}

impl Reporter {
    pub(super) fn start(client: &Client, run: Run) -> Self {
        let (latest, reports) = watch::channel(run);
        let task = tokio::spawn(send_all(JobsClient::new(client.connection()), client.caller(), reports));
        Self { latest, task }
    }

    pub(super) fn update(&self, run: Run) {
        self.latest.send_replace(run);
    }

    pub(super) async fn finish(self, failure: Option<&Error>) {
        self.latest.send_modify(|run| {
            run.set_state(if failure.is_some() { RunState::Failed } else { RunState::Done });
            run.failure = failure.map(|cause| format!("{:.1000}", cause.to_string()));
        });
        drop(self.latest);
        timeout(LAST_CALL_TIME, self.task).await.ok();
    }
}

/// Reports that come during a call are passed over for the latest.
async fn send_all(mut jobs: Jobs, caller: Caller, mut reports: watch::Receiver<Run>) {
    loop {
        let request = caller.request(reports.borrow_and_update().clone());
        let answer = timeout(CALL_TIME, jobs.report_run(request)).await;
        let pause = match answer.unwrap_or_else(|_| Err(Status::deadline_exceeded("it took too long"))) {
            Ok(answer) => Duration::from_millis(answer.get_ref().heartbeat_ms.into()),
            Err(refusal) => {
                tracing::debug!(target: LOG, cause = refusal.message(), "cannot report the run");
                // A coordinator of an earlier release gives the second if it has tokens.
                if matches!(refusal.code(), Code::Unimplemented | Code::PermissionDenied) {
                    return;
                }
                RETRY_PAUSE
            }
        };
        tokio::select! {
            biased;
            change = reports.changed() => if change.is_err() { return },
            () = sleep(pause) => {}
        }
    }
}

pub(super) fn figures(history: &History) -> Vec<Figure> {
    // An `f32` would grow digits.
    let rounded = |value: f32| round(value.into(), 4);
    let mut figures = vec![
        ("generation", history.generation as f64),
        ("games", history.games as f64),
        ("positions", history.positions as f64),
        ("seconds", history.seconds.round()),
    ];
    figures.extend(history.ratings.last().map(|row| ("elo", row.elo.round().into())));
    if let Some(row) = history.generations.last() {
        figures.extend([("policy_loss", rounded(row.policy_loss)), ("value_loss", rounded(row.value_loss))]);
    }
    figures.into_iter().map(|(name, value)| Figure { name: name.into(), value }).collect()
}

pub(super) fn curves(history: &History) -> Vec<Curve> {
    let line = |Series { name, points }| {
        let (x, y) = thinned(&points, MOST_POINTS).map(|point| (point.x, point.y as f32)).unzip();
        CurveLine { name, x, y }
    };
    let curve = |RunChart { name, chart, .. }| Curve {
        name: name.into(),
        x_label: chart.x_label,
        lines: chart.series.into_iter().map(line).collect(),
    };
    charts::of(history, Axis::Games).map(curve).into()
}

#[cfg(test)]
mod tests {
    use plymill_pawnwars::Score;
    use plymill_proto::v1::SelfPlaySummary;
    use plymill_train::Losses;

    use super::super::history::EndingTest;
    use super::*;
    use crate::testing::with_cluster;

    #[tokio::test]
    async fn the_report_of_the_longest_run_is_within_the_coordinators_limits() {
        let mut history = History::default();
        for _ in 0..4000 {
            history.add_generation(&SelfPlaySummary::default(), 0.1, Losses { policy: 1.0, value: 1.0 });
            history.add_rating(Score { share: 0.6, elo: 70.0, elo_low: 0.0, elo_high: 140.0 });
        }
        let test = EndingTest { generation: 1, games: 1, share: 0.5, share_low: 0.4, share_high: 0.6 };
        history.tests = vec![test; 4000];
        let run = Run {
            id: "1".into(),
            failure: Some("\u{10000}".repeat(1000)),
            figures: figures(&history),
            curves: curves(&history),
            ..Run::default()
        };
        with_cluster(async |client| {
            JobsClient::new(client.connection()).report_run(run).await.unwrap();
            assert_eq!(client.cluster().await.unwrap().runs[0].figures, figures(&history));
        })
        .await;
    }
}
