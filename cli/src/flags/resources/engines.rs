//! The UCI engines that this process lets jobs use.

use std::path::PathBuf;

use clap::Args;
use plymill_job_api::Spec;
use plymill_job_games::matches::{self, ImpossibleMatch, Program, Programs, check_engine_name};

use crate::exit::Exit;
use crate::flags::values::{Expected, expected};

#[derive(Args)]
pub(crate) struct EngineFlags {
    /// Let matches play the UCI engine PROGRAM, which is run without arguments, as engine:NAME; may be
    /// repeated
    #[arg(long = "engine", value_name = "NAME=PROGRAM", value_parser = mapping)]
    engines: Vec<(String, PathBuf)>,
    /// Set a UCI option of the engine NAME, such as fairy:VariantPath=pawnwars.ini; may be repeated
    #[arg(long = "engine-option", value_name = "NAME:OPTION=VALUE", value_parser = engine_option)]
    options: Vec<EngineOption>,
}

#[derive(Clone)]
struct EngineOption {
    engine: String,
    name: String,
    value: String,
}

fn engine_option(text: &str) -> Result<EngineOption, Expected> {
    let parts = text.split_once(':').and_then(|(engine, setting)| Some((engine, setting.split_once('=')?)));
    match parts.filter(|_| !text.contains(char::is_control)) {
        Some((engine, (name, value))) => {
            Ok(EngineOption { engine: engine.into(), name: name.trim().into(), value: value.trim().into() })
        }
        None => Err(expected("NAME:OPTION=VALUE on one line, such as stockfish:Hash=64")),
    }
}

impl EngineFlags {
    pub(super) fn programs(&self) -> Result<Programs, Exit> {
        let mut programs = Programs::new();
        for (name, program) in &self.engines {
            if programs.insert(name.clone(), Program { path: program.clone(), options: Vec::new() }).is_some()
            {
                return Err(Exit::Usage(format!("--engine names {name} twice")));
            }
        }
        for EngineOption { engine, name, value } in &self.options {
            let unknown = || Exit::Usage(format!("--engine-option names {engine}, but no --engine does"));
            programs.get_mut(engine).ok_or_else(unknown)?.options.push((name.clone(), value.clone()));
        }
        Ok(programs)
    }

    pub(crate) fn are_set(&self) -> bool {
        !self.engines.is_empty() || !self.options.is_empty()
    }

    pub(super) fn require(&self, spec: &Spec) -> Result<(), Exit> {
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
    let found = which::which(program).ok().and_then(|path| std::path::absolute(path).ok());
    Ok((name.into(), found.ok_or(BadMapping::Program)?))
}
