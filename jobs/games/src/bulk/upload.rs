//! The stream of messages that makes a job, with its networks and openings: as it is sent, and as it is checked.

use plymill_job_api::{BadSettings, Contents, NewJob, Refusal, Spec, Upload};
use plymill_net::{LARGEST_FILE, content_hash};
use plymill_pawnwars::Position;
use plymill_proto::{PIECE_BYTES, v1};
use prost::Message;

use super::{MOST_OPENINGS, Schedule};
use crate::Model;

/// Well within a message, at under 100 bytes each.
const OPENINGS_PER_MESSAGE: usize = 10_000;

/// The job has up to two `networks`, which differ.
pub fn upload_messages(job: NewJob, networks: &[&[u8]], openings: &[Position]) -> Vec<v1::GamesUpload> {
    let pieces = |place: usize| networks.get(place).into_iter().flat_map(|file| file.chunks(PIECE_BYTES));
    let fens = |openings: &[Position]| openings.iter().map(Position::to_string).collect();

    let blank = v1::GamesUpload::default;
    let mut messages = vec![v1::GamesUpload { job: Some(job.into()), ..blank() }];
    messages.extend(pieces(0).map(|piece| v1::GamesUpload { network: piece.into(), ..blank() }));
    messages.extend(pieces(1).map(|piece| v1::GamesUpload { second_network: piece.into(), ..blank() }));
    messages.extend(
        openings.chunks(OPENINGS_PER_MESSAGE).map(|some| v1::GamesUpload { openings: fens(some), ..blank() }),
    );
    messages
}

/// `None` for a job of another kind than the call is for.
type ScheduleOf = fn(&Spec) -> Option<Result<Schedule, BadSettings>>;

pub(crate) struct GamesUpload {
    kind: &'static str,
    schedule_of: ScheduleOf,
    job: Option<v1::CreateJobRequest>,
    networks: [Vec<u8>; 2],
    openings: Vec<Vec<u8>>,
}

impl GamesUpload {
    pub(crate) fn begin(kind: &'static str, schedule_of: ScheduleOf) -> Box<dyn Upload> {
        Box::new(Self { kind, schedule_of, job: None, networks: Default::default(), openings: Vec::new() })
    }
}

impl Upload for GamesUpload {
    fn take(&mut self, request: &[u8]) -> Result<(), Refusal> {
        let message = v1::GamesUpload::decode(request)?;
        self.job = self.job.take().or(message.job);
        self.networks[0].extend(message.network);
        self.networks[1].extend(message.second_network);
        if self.networks.iter().any(|file| file.len() > LARGEST_FILE)
            || self.openings.len() + message.openings.len() > MOST_OPENINGS
        {
            return Err(Refusal::Input(format!(
                "a job has at most {LARGEST_FILE} bytes in a network, and {MOST_OPENINGS} openings"
            )));
        }
        for fen in message.openings {
            let refuse = |cause| Refusal::Input(format!("opening {}: {cause}", self.openings.len() + 1));
            self.openings.push(Position::parse_opening(&fen).map_err(refuse)?.to_string().into_bytes());
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(NewJob, Contents), Refusal> {
        let mut job = NewJob::from(self.job.unwrap_or_default());
        let no_job = || Refusal::Input(format!("the first message must hold a {} job", self.kind));
        let schedule = (self.schedule_of)(&job.spec).ok_or_else(no_job)??;
        let files: Vec<_> = self.networks.into_iter().filter(|file| !file.is_empty()).collect();
        let hashes = files.iter().map(|file| content_hash(file));
        if !hashes.eq(super::networks(&job.spec).unwrap_or_default())
            || self.openings.len() as u64 != schedule.openings
        {
            return Err(Refusal::Input(
                "the network or the openings that arrived are not those that the job names".into(),
            ));
        }
        let needs = super::network_needs(&mut job.spec).ok_or_else(no_job)?;
        needs.clear();
        for file in &files {
            let model =
                Model::from_bytes(file).map_err(|error| Refusal::Input(format!("the network: {error}")))?;
            needs.extend(model.need().map(String::from));
        }
        needs.dedup();
        Ok((job, Contents { items: schedule.games, inputs: self.openings, files }))
    }
}
