//! Receives a self-play job with its network and openings, and checks them before it starts.

use plymill_net::{LARGEST_FILE, Weights, content_hash};
use plymill_pawnwars::Position;
use plymill_proto::MOST_OPENINGS;
use plymill_proto::v1::{self, job_spec::Kind};
use tonic::{Status, Streaming};

pub(super) struct Upload {
    pub request: v1::CreateJobRequest,
    pub games: u64,
    pub network: Vec<u8>,
    pub openings: Vec<Vec<u8>>,
}

pub(super) async fn receive(mut stream: Streaming<v1::SelfPlayUpload>) -> Result<Upload, Status> {
    let (mut request, mut network, mut openings) = (None, Vec::new(), Vec::new());
    while let Some(message) = stream.message().await? {
        request = request.or(message.job);
        network.extend(message.network);
        if network.len() > LARGEST_FILE || openings.len() + message.openings.len() > MOST_OPENINGS {
            let limits =
                format!("a job has at most {LARGEST_FILE} bytes of network and {MOST_OPENINGS} openings");
            return Err(Status::invalid_argument(limits));
        }
        for fen in message.openings {
            let refuse = |cause| Status::invalid_argument(format!("opening {}: {cause}", openings.len() + 1));
            openings.push(Position::parse_opening(&fen).map_err(refuse)?.to_string().into_bytes());
        }
    }
    let request = request.unwrap_or_default();
    let Some(Kind::SelfPlay(spec)) = request.spec.clone().and_then(|spec| spec.kind) else {
        return Err(Status::invalid_argument("the first message must hold a self-play job"));
    };
    let check = move || {
        let hash = if network.is_empty() { String::new() } else { content_hash(&network) };
        if hash != spec.network || openings.len() as u64 != spec.openings {
            return Err(Status::invalid_argument(
                "the network or the openings that arrived are not those that the job names",
            ));
        }
        if !network.is_empty() {
            Weights::from_bytes(&network)
                .map_err(|error| Status::invalid_argument(format!("the network: {error}")))?;
        }
        Ok(Upload { request, games: spec.games, network, openings })
    };
    super::off_runtime(check).await?
}
