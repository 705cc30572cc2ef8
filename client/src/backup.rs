//! Fetches a backup from a running coordinator.

use std::error::Error as _;
use std::io::Write;
use std::iter;

use plymill_proto::v1::backup_part::Part;
use plymill_proto::v1::store_client::StoreClient;
use plymill_proto::v1::{BackupEnd, BackupRequest};
use plymill_transport::{ServerUrl, is_transient};
use tonic::{Code, Status};

use crate::{Access, Error};

/// Returns the number of jobs. A broken call is not repeated, since what it has written cannot be taken back.
pub async fn back_up_server(
    server: &ServerUrl,
    access: &Access,
    mut output: impl Write + Send + 'static,
) -> Result<u64, Error> {
    let unreachable = |cause| Error::Unreachable { address: server.to_string(), cause };
    let failed = |status: Status| match status.code() {
        Code::Unimplemented => Error::Refused(Status::unimplemented(
            "this coordinator's release makes no backups while it runs; stop it, and use --data",
        )),
        _ if is_transient(&status) => {
            let causes = iter::successors(status.source(), |&cause| cause.source());
            unreachable(causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string))
        }
        _ => Error::Refused(status),
    };
    let mut store = StoreClient::new(access.connect(server)?);
    let mut parts = store.backup(BackupRequest {}).await.map_err(failed)?.into_inner();
    while let Some(message) = parts.message().await.map_err(failed)? {
        match message.part {
            Some(Part::Bytes(bytes)) => {
                // A slow reader of the output must not stall the connection, or Ctrl-C.
                let write = move || output.write_all(&bytes).and_then(|()| output.flush()).map(|()| output);
                output = tokio::task::spawn_blocking(write).await?.map_err(Error::Output)?;
            }
            Some(Part::End(BackupEnd { jobs })) => return Ok(jobs),
            None => {}
        }
    }
    Err(unreachable("the backup broke off".into()))
}
