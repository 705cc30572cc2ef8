//! The part of a run that computes and writes: the trainer, its window and the files that they leave.
//!
//! A checkpoint is written after the networks that it names and before games are deleted, so a
//! command may be killed at any moment.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use plymill_net::{Network, Weights};
use plymill_pawnwars::{Blunders, EndingSample};
use plymill_train::{Device, Losses, Sample, Settings, TrainError, Trainer, Window};

use super::history::History;
use super::segment::Segment;
use super::{Record, report};
use crate::{Error, InputError, NetworkFile, RunFolder, RunRecord};

pub(crate) const LATEST: &str = "latest.safetensors";
const CHECKPOINT: &str = "checkpoint";

pub struct Learner {
    pub(super) folder: RunFolder,
    pub(super) trainer: Trainer,
    pub(super) window: Window<Segment>,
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
    /// Goes on from the folder's checkpoint. A new run starts from `init`, or from random weights.
    pub fn open(
        folder: RunFolder,
        record: &Record,
        init: Option<Weights>,
        device: Device,
        threads: usize,
    ) -> Result<Self, Error> {
        if Record::read(folder.path())?.is_some() {
            Self::resume(folder, device, threads)
        } else {
            Self::start(folder, record, init, device, threads)
        }
    }

    fn start(
        folder: RunFolder,
        record: &Record,
        init: Option<Weights>,
        device: Device,
        threads: usize,
    ) -> Result<Self, Error> {
        let random = || Weights::random(record.settings.architecture, record.settings.selfplay.seed);
        let weights = init.map_or_else(random, Ok).map_err(|error| InputError::Trainer(error.into()))?;
        let trainer = Trainer::new(&weights, device, threads).map_err(InputError::Trainer)?;
        let mut learner =
            Self { folder, trainer, window: Window::default(), history: History::default(), device, threads };
        learner.save(&NetworkFile::of(weights))?;
        Ok(learner)
    }

    fn resume(folder: RunFolder, device: Device, threads: usize) -> Result<Self, Error> {
        let path = folder.file(CHECKPOINT);
        let file = fs::read(&path).map_err(|error| InputError::of_file(&path, error))?;
        let (trainer, note) = Trainer::resume(&file, device, threads).map_err(|error| match error {
            TrainError::Unavailable(_) => InputError::Trainer(error),
            _ => InputError::of_file(&path, error),
        })?;
        let history = serde_json::from_str(&note).map_err(|error| InputError::of_file(&path, error))?;
        let mut learner = Self { folder, trainer, window: Window::default(), history, device, threads };
        // Damage is reported before any work is done. A complete run has no need of the file.
        if learner.best_path().exists() {
            learner.history.best_hash = Some(learner.best_network()?.hash);
        }
        Ok(learner)
    }

    /// Puts a generation's samples in the window, with any drills. Returns how many that makes.
    pub(super) fn take_in(
        &mut self,
        segment: Segment,
        mut samples: Vec<Sample>,
        settings: &Settings,
    ) -> usize {
        Sample::prepare(&mut samples, settings, segment.through);
        let positions = samples.len();
        self.window.push(segment, samples);
        positions
    }

    /// Learns from the window, for so many new positions. Gives the network that comes of it.
    pub(super) fn step(
        &mut self,
        positions: usize,
        settings: &Settings,
        rate: f32,
    ) -> Result<(Losses, Arc<NetworkFile>), TrainError> {
        let losses =
            self.trainer.learn(&self.window, positions, &settings.learning, rate, settings.selfplay.seed)?;
        Ok((losses, Arc::new(self.network()?)))
    }

    /// The first choices of the newest network, in a sample that is the same for every run.
    pub(super) fn test_endings(&mut self, newest: &NetworkFile) -> Result<Blunders, InputError> {
        static SAMPLE: LazyLock<EndingSample> = LazyLock::new(EndingSample::standard);

        let blunders = SAMPLE.first_choices(&Network::new(newest.weights(&self.folder.file(LATEST))?));
        let blunders = blunders.expect("only a backend can fail");
        self.history.add_test(blunders);
        Ok(blunders)
    }

    pub(super) fn network(&self) -> Result<NetworkFile, TrainError> {
        self.trainer.weights().map(NetworkFile::of)
    }

    pub(super) fn best_network(&self) -> Result<NetworkFile, InputError> {
        let path = self.best_path();
        let network = NetworkFile::read(&path)?;
        if self.history.best_hash.as_ref().is_some_and(|hash| *hash != network.hash) {
            return Err(InputError::of_file(
                &path,
                "it is damaged, and does not match its hash in the checkpoint",
            ));
        }
        Ok(network)
    }

    fn best_path(&self) -> PathBuf {
        self.folder.file(&network_name(self.history.best.generation))
    }

    /// `network` is the trainer's. The best is kept beside it, and so is each power of two.
    pub(super) fn save(&mut self, network: &NetworkFile) -> Result<(), Error> {
        if self.history.generation == self.history.best.generation {
            self.history.best_hash = Some(network.hash.clone());
        }
        let is_kept =
            |generation: u64| generation.count_ones() <= 1 || generation == self.history.best.generation;
        if is_kept(self.history.generation) {
            self.folder.write(&network_name(self.history.generation), &network.bytes)?;
        }
        self.write_checkpoint(network)?;
        self.folder.remove_where(|name| generation_of(name).is_some_and(|generation| !is_kept(generation)));
        Ok(())
    }

    pub(super) fn write_latest(&self, network: &NetworkFile) -> Result<(), Error> {
        self.folder.write(LATEST, &network.bytes)
    }

    pub(super) fn write_report(&self) -> Result<(), Error> {
        report::write(&self.folder, &self.history)
    }

    /// Goes back to the best network, with a fresh optimiser and without the games of its successors.
    pub(super) fn fall_back(&mut self) -> Result<(), Error> {
        let best = self.best_network()?;
        self.trainer = Trainer::new(best.weights(&self.best_path())?, self.device, self.threads)
            .map_err(Error::Trainer)?;
        self.history.forgotten = self.history.games;
        self.write_checkpoint(&best)?;
        self.write_report()
    }

    fn write_checkpoint(&self, network: &NetworkFile) -> Result<(), Error> {
        let note = serde_json::to_string(&self.history).expect("a history is plain numbers");
        self.folder.write(CHECKPOINT, &self.trainer.checkpoint(note).map_err(Error::Trainer)?)?;
        self.write_latest(network)
    }
}
