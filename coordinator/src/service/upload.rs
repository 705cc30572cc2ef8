//! Receives a job that plays games, with its networks and openings, and checks them before it starts.

use plymill_net::{LARGEST_FILE, Weights, content_hash};
use plymill_pawnwars::Position;
use plymill_proto::{MOST_OPENINGS, v1};
use tonic::{Status, Streaming};

use crate::games::Schedule;

pub(super) struct Upload {
    pub request: v1::CreateJobRequest,
    pub games: u64,
    pub networks: Vec<Vec<u8>>,
    pub openings: Vec<Vec<u8>>,
}

/// The job must be of the kind that is named `expected`.
pub(super) async fn receive(
    mut stream: Streaming<v1::GamesUpload>,
    expected: &str,
) -> Result<Upload, Status> {
    let (mut request, mut networks, mut openings) = (None, vec![Vec::new(); 2], Vec::new());
    while let Some(message) = stream.message().await? {
        request = request.or(message.job);
        networks[0].extend(message.network);
        networks[1].extend(message.second_network);
        if networks.iter().any(|file| file.len() > LARGEST_FILE)
            || openings.len() + message.openings.len() > MOST_OPENINGS
        {
            let limits =
                format!("a job has at most {LARGEST_FILE} bytes in a network, and {MOST_OPENINGS} openings");
            return Err(Status::invalid_argument(limits));
        }
        for fen in message.openings {
            let refuse = |cause| Status::invalid_argument(format!("opening {}: {cause}", openings.len() + 1));
            openings.push(Position::parse_opening(&fen).map_err(refuse)?.to_string().into_bytes());
        }
    }
    let request = request.unwrap_or_default();
    let Some(kind) = request.spec.clone().and_then(|spec| spec.kind).filter(|kind| kind.name() == expected)
    else {
        return Err(Status::invalid_argument(format!("the first message must hold a {expected} job")));
    };
    let schedule = Schedule::of(&kind).map_err(Status::invalid_argument)?;
    let check = move || {
        networks.retain(|file| !file.is_empty());
        let hashes = networks.iter().map(|file| content_hash(file));
        if !hashes.eq(kind.networks()) || openings.len() as u64 != schedule.openings {
            return Err(Status::invalid_argument(
                "the network or the openings that arrived are not those that the job names",
            ));
        }
        for file in &networks {
            Weights::from_bytes(file)
                .map_err(|error| Status::invalid_argument(format!("the network: {error}")))?;
        }
        Ok(Upload { request, games: schedule.games, networks, openings })
    };
    super::off_runtime(check).await?
}
