//! How the rest of the coordinator talks to the engine's thread.

use crossbeam_channel::{Receiver, Sender};
use tokio::sync::{oneshot, watch};

use super::{Engine, EngineError};

pub(super) type Command = Box<dyn FnOnce(&mut Engine) + Send>;

#[derive(Clone)]
pub(crate) struct EngineHandle {
    commands: Sender<Command>,
    alive: watch::Receiver<()>,
}

impl EngineHandle {
    /// The engine holds the last value for as long as it runs.
    pub(super) fn new() -> (Self, Receiver<Command>, watch::Sender<()>) {
        let (commands, received) = crossbeam_channel::unbounded();
        let (held, alive) = watch::channel(());
        (Self { commands, alive }, received, held)
    }

    /// Runs `call` on the engine, and returns at once. For what is not stored.
    pub(crate) async fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Engine) -> Result<T, EngineError> + Send + 'static,
    ) -> Result<T, EngineError> {
        let (reply, replied) = oneshot::channel();
        self.send(move |engine| drop(reply.send(call(engine))));
        replied.await.map_err(|_| EngineError::Stopping)?
    }

    /// Runs `call` on the engine, and returns once all that it changed or saw is on disk.
    pub(crate) async fn commit<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Engine) -> Result<T, EngineError> + Send + 'static,
    ) -> Result<T, EngineError> {
        let (reply, replied) = oneshot::channel();
        self.send(move |engine| {
            let outcome = call(engine);
            engine.record_changed_jobs();
            engine.changes.when_durable(move || drop(reply.send(outcome)));
        });
        replied.await.map_err(|_| EngineError::Stopping)?
    }

    pub(crate) fn stop(&self) {
        self.send(|engine| engine.stopping = true);
    }

    pub(crate) async fn stopped(&self) {
        self.alive.clone().changed().await.ok();
    }

    /// Makes the engine look for work again.
    pub(super) fn wake(&self) {
        self.send(|_| {});
    }

    pub(super) fn send(&self, command: impl FnOnce(&mut Engine) + Send + 'static) {
        // A stopped engine drops the command, and with it the caller's reply channel.
        self.commands.send(Box::new(command)).ok();
    }
}
