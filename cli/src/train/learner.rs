//! The part of a run that computes and writes: the trainer, its window and the files that they leave.
//!
//! A checkpoint is written after the networks that it names and before games are deleted, so a
//! command may be killed at any moment.

use std::fs;

use plymill_net::Weights;
use plymill_train::{Device, TrainError, Trainer, Window};

use super::history::History;
use super::supply::Lot;
use super::{Record, report};
use crate::exit::Exit;
use crate::network_file::NetworkFile;
use crate::run_folder::RunFolder;

pub(crate) const LATEST: &str = "latest.safetensors";
const CHECKPOINT: &str = "checkpoint";

pub(crate) struct Learner {
    pub folder: RunFolder,
    pub(super) trainer: Trainer,
    pub(super) window: Window<Lot>,
    pub(super) history: History,
    device: Device,
    threads: usize,
}

fn network_name(generation: u64) -> String {
    format!("generation-{generation}.safetensors")
}

fn generation_of(name: &str) -> Option<u64> {
    name.strip_prefix("generation-")?.strip_suffix(".safetensors")?.parse().ok()
}

impl Learner {
    /// A new run starts from `init`, or from random weights.
    pub(crate) fn start(
        folder: RunFolder,
        record: &Record,
        init: Option<Weights>,
        device: Device,
        threads: usize,
    ) -> Result<Self, Exit> {
        let random = || Weights::random(record.settings.architecture, record.settings.selfplay.seed);
        let weights = init.map_or_else(random, Ok).map_err(Exit::usage)?;
        let trainer = Trainer::new(&weights, device, threads).map_err(Exit::usage)?;
        let learner =
            Self { folder, trainer, window: Window::default(), history: History::default(), device, threads };
        learner.save(&NetworkFile::of(weights))?;
        Ok(learner)
    }

    pub(crate) fn resume(folder: RunFolder, device: Device, threads: usize) -> Result<Self, Exit> {
        let path = folder.file(CHECKPOINT);
        let file = fs::read(&path).map_err(|error| Exit::of_file(&path, error))?;
        let (trainer, note) = Trainer::resume(&file, device, threads).map_err(|error| match error {
            TrainError::Unavailable(cause) => Exit::Usage(cause),
            _ => Exit::of_file(&path, error),
        })?;
        let history = serde_json::from_str(&note).map_err(|error| Exit::of_file(&path, error))?;
        Ok(Self { folder, trainer, window: Window::default(), history, device, threads })
    }

    pub(super) fn network(&self) -> Result<NetworkFile, TrainError> {
        self.trainer.weights().map(NetworkFile::of)
    }

    pub(super) fn best_network(&self) -> Result<NetworkFile, Exit> {
        NetworkFile::read(&self.folder.file(&network_name(self.history.best.generation)))
    }

    /// `network` is the trainer's. The best is kept beside it, and so is each power of two.
    pub(super) fn save(&self, network: &NetworkFile) -> Result<(), Exit> {
        let is_kept =
            |generation: u64| generation.count_ones() <= 1 || generation == self.history.best.generation;
        if is_kept(self.history.generation) {
            self.folder.write(&network_name(self.history.generation), &network.bytes)?;
        }
        self.write_checkpoint(network)?;
        self.folder.remove_where(|name| generation_of(name).is_some_and(|generation| !is_kept(generation)));
        Ok(())
    }

    pub(super) fn write_latest(&self, network: &NetworkFile) -> Result<(), Exit> {
        self.folder.write(LATEST, &network.bytes)
    }

    pub(super) fn write_report(&self) -> Result<(), Exit> {
        report::write(&self.folder, &self.history)
    }

    /// Goes back to the best network, with a fresh optimiser and without the games of its successors.
    pub(super) fn fall_back(&mut self) -> Result<(), Exit> {
        let best = self.best_network()?;
        self.trainer = Trainer::new(&best.weights, self.device, self.threads).map_err(Exit::failed)?;
        self.history.forgotten = self.history.games;
        self.write_checkpoint(&best)?;
        self.write_report()
    }

    fn write_checkpoint(&self, network: &NetworkFile) -> Result<(), Exit> {
        let note = serde_json::to_string(&self.history).map_err(Exit::failed)?;
        self.folder.write(CHECKPOINT, &self.trainer.checkpoint(note).map_err(Exit::failed)?)?;
        self.write_latest(network)
    }
}
