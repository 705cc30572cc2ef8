//! The tokens that are valid now, kept in step with their file.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tonic::Status;

use crate::credentials::{CredentialsError, CredentialsFolder, Holder, TokenHash, Tokens};

const REREAD: Duration = Duration::from_millis(500);

type Reading = Result<Tokens, CredentialsError>;

pub(crate) struct Keyring {
    /// Locked while it is read, so that an older reading never replaces a newer one.
    folder: Mutex<CredentialsFolder>,
    current: watch::Sender<Reading>,
}

impl Keyring {
    pub(crate) fn new(folder: CredentialsFolder, tokens: Tokens) -> Self {
        Self { folder: Mutex::new(folder), current: watch::Sender::new(Ok(tokens)) }
    }

    pub(crate) async fn follow_file(&self) -> Infallible {
        loop {
            tokio::time::sleep(REREAD).await;
            self.reread().await;
        }
    }

    pub(super) async fn holder(&self, hash: &TokenHash) -> Result<Holder, Status> {
        if let Ok(holder) = look_up(&self.current.borrow(), hash) {
            return Ok(holder.clone());
        }
        // It may have been added a moment ago, and a refused worker does not ask twice.
        self.reread().await;
        look_up(&self.current.borrow(), hash).cloned()
    }

    /// Waits until the token no longer stands for `holder`.
    pub(super) fn lapse(&self, hash: TokenHash, holder: Holder) -> impl Future<Output = Status> + use<> {
        let mut current = self.current.subscribe();
        async move {
            loop {
                match look_up(&current.borrow_and_update(), &hash) {
                    Ok(now) if *now == holder => {}
                    Ok(_) => return Status::unavailable("the token's name or role has changed"),
                    Err(refusal) => return refusal,
                }
                if current.changed().await.is_err() {
                    return Status::unavailable("the coordinator is stopping");
                }
            }
        }
    }

    async fn reread(&self) {
        let turn = self.folder.lock().await;
        let folder = turn.clone();
        let Ok(reading) = tokio::task::spawn_blocking(move || folder.tokens()).await else { return };
        if *self.current.borrow() != reading {
            match &reading {
                Ok(_) => tracing::info!("the tokens have changed"),
                Err(cause) => tracing::error!(%cause, "refusing every token until the file is mended"),
            }
            self.current.send_modify(|current| *current = reading);
        }
    }
}

fn look_up<'a>(reading: &'a Reading, hash: &TokenHash) -> Result<&'a Holder, Status> {
    // Callers retry this, so a slip in an editor does not end every worker.
    let unreadable = |_| Status::unavailable("the coordinator cannot read its tokens; its log says why");
    let holder = reading.as_ref().map_err(unreadable)?.holder(hash);
    holder.ok_or_else(|| Status::unauthenticated("the token is unknown, or has been revoked"))
}
