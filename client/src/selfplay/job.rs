//! Creates a self-play job.

use plymill_job_api::Job;
use plymill_job_games::{selfplay, upload_messages};
use plymill_pawnwars::Settings;
use plymill_proto::v1;
use tonic::Request;

use crate::client::Jobs;
use crate::{Client, Error, JobTerms, NetworkFile, Openings};

/// Games to be played.
pub(crate) struct SelfPlayJob<'a> {
    pub key: String,
    pub title: String,
    pub terms: JobTerms,
    pub settings: &'a Settings,
    pub network: Option<&'a NetworkFile>,
    pub openings: &'a Openings,
    pub first_game: u64,
    pub games: u64,
}

impl SelfPlayJob<'_> {
    pub(crate) async fn create(self, client: &Client) -> Result<Job, Error> {
        let spec = selfplay::spec(v1::SelfPlaySpec {
            settings: Some(selfplay::encode_settings(self.settings)),
            first_game: self.first_game,
            games: self.games,
            network: self.network.map(|network| network.hash.clone()).unwrap_or_default(),
            openings: self.openings.positions().len() as u64,
            network_needs: Vec::new(),
        });
        let new = self.terms.new_job(self.key, self.title, spec);
        let file = self.network.map(|network| network.bytes.as_slice());
        let upload = async |mut jobs: Jobs, request: Request<Vec<_>>| {
            jobs.create_self_play_job(request.map(tokio_stream::iter)).await
        };
        let job = client
            .call_for_job(None, upload_messages(new, file.as_slice(), self.openings.positions()), upload)
            .await?;
        let taken = selfplay::settings(&job.spec).and_then(|spec| spec.settings.as_ref());
        client
            .discard_unless(
                taken.is_some_and(|taken| taken.exact_endings == self.settings.exact_endings),
                job,
            )
            .await
    }
}
