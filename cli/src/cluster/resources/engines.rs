//! The UCI engines that this process lets jobs use.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct EngineFlags {}

impl EngineFlags {
    pub(super) fn programs(&self) -> Result<BTreeMap<String, PathBuf>, Exit> {
        Ok(BTreeMap::new())
    }
}
