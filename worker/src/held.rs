//! A lease between its arrival and the acknowledgement of its results, as heartbeats report it.

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use plymill_job_api::Control;
use plymill_proto::v1::{self, held_lease::Stage};

pub(crate) struct Held {
    pub control: Control,
    stage: AtomicI32,
}

impl Held {
    pub(crate) fn new() -> Self {
        Self { control: Control::default(), stage: AtomicI32::new(Stage::InTransit.into()) }
    }

    pub(crate) fn enter(&self, stage: Stage) {
        self.stage.store(stage.into(), Relaxed);
    }

    pub(crate) fn report(&self, id: u64) -> v1::HeldLease {
        v1::HeldLease { id, progress: self.control.nodes(), stage: self.stage.load(Relaxed) }
    }
}
