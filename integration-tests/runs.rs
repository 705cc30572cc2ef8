//! Folders for self-play runs, and the games in them.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Finished, run, text};

/// A run's folder, which does not exist at first, and room for files beside it.
pub(crate) struct Folder {
    scratch: TempDir,
    pub out: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        Self { out: text(&scratch.path().join("run")).into(), scratch }
    }

    /// With a finished run.
    pub(crate) fn played(flags: &[&str]) -> Self {
        let folder = Self::new();
        folder.play(flags).exits(0);
        folder
    }

    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.beside(name), content).unwrap();
        text(&self.beside(name)).into()
    }

    /// A new run is without a network unless the flags name one, since a test build is slow to store it.
    pub(crate) fn command<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        let has_network = flags.contains(&"--net") || self.beside("run/run.toml").exists();
        let network: &[&str] = if has_network { &[] } else { &["--net", "none"] };
        [&["selfplay", "--out", &self.out], flags, network].concat()
    }

    pub(crate) fn play(&self, flags: &[&str]) -> Finished {
        run(&self.command(flags))
    }

    pub(crate) fn export(&self, flags: &[&str]) -> Finished {
        run(&[&["export", &self.out], flags].concat())
    }

    #[track_caller]
    pub(crate) fn jsonl(&self) -> Finished {
        self.export(&["--format", "jsonl", "--output", "-"]).exits(0)
    }

    #[track_caller]
    pub(crate) fn games(&self) -> Vec<Value> {
        self.jsonl().rows()
    }

    #[track_caller]
    pub(crate) fn assert_same_games(&self, other: &Self) {
        self.assert_games(&other.jsonl().stdout);
    }

    /// Says little if it fails, as games are long.
    #[track_caller]
    pub(crate) fn assert_games(&self, theirs: &str) {
        let ours = self.jsonl().stdout;
        assert_eq!(ours.lines().zip(theirs.lines()).position(|(one, other)| one != other), None);
        assert_eq!(ours.lines().count(), theirs.lines().count());
    }
}
