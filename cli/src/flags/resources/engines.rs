//! The UCI engines that this process lets jobs use.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::Args;
use plymill_job_api::Spec;
use plymill_job_games::matches::{self, ImpossibleMatch, Programs, check_engine_name};

use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct EngineFlags {
    /// Let matches play the UCI engine PROGRAM, as engine:NAME. It is run without arguments. May be repeated
    #[arg(long = "engine", value_name = "NAME=PROGRAM", value_parser = mapping)]
    engines: Vec<(String, PathBuf)>,
}

impl EngineFlags {
    pub(super) fn programs(&self) -> Result<Programs, Exit> {
        let mut programs = Programs::new();
        for (name, program) in &self.engines {
            if programs.insert(name.clone(), program.clone()).is_some() {
                return Err(Exit::Usage(format!("--engine names {name} twice")));
            }
        }
        Ok(programs)
    }

    pub(crate) fn are_set(&self) -> bool {
        !self.engines.is_empty()
    }

    /// For an embedded cluster, where no other worker can bring a missing engine.
    pub(crate) fn require(&self, spec: &Spec) -> Result<(), Exit> {
        match matches::engines(spec).find(|needed| self.engines.iter().all(|(name, _)| name != needed)) {
            Some(name) => Err(Exit::Usage(format!(
                "there is no engine {name}; name its program with --engine {name}=PROGRAM"
            ))),
            None => Ok(()),
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum BadMapping {
    #[error("expected NAME=PROGRAM, such as stockfish=/usr/games/stockfish")]
    Form,
    #[error(transparent)]
    Name(#[from] ImpossibleMatch),
    #[error("PROGRAM is not an executable file; to give an engine arguments, wrap it in a script")]
    Program,
}

fn mapping(text: &str) -> Result<(String, PathBuf), BadMapping> {
    let (name, program) = text.split_once('=').ok_or(BadMapping::Form)?;
    check_engine_name(name)?;
    let found = if program.contains('/') {
        Some(PathBuf::from(program)).filter(|path| is_executable(path))
    } else {
        let folders = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| is_executable(path))
    };
    let found = found.and_then(|path| std::path::absolute(path).ok());
    Ok((name.into(), found.ok_or(BadMapping::Program)?))
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
