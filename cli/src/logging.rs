//! What goes to standard error, as text or as JSON lines.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;
use std::{env, panic};

use clap::ValueEnum;
use serde_json::json;
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::stoppable::Stoppable;

pub(crate) const FORMAT_VARIABLE: &str = "PLYMILL_LOG_FORMAT";

static IS_JSON: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

impl LogFormat {
    /// What was asked for by a command line that cannot be parsed.
    pub(crate) fn guess() -> Self {
        let args: Vec<String> = env::args_os().map(|arg| arg.to_string_lossy().into_owned()).collect();
        let words = args.iter().flat_map(|arg| arg.splitn(2, '='));
        let asked = words.skip_while(|word| *word != "--log-format").nth(1).map(str::to_owned);
        let asked = asked.or_else(|| env::var(FORMAT_VARIABLE).ok());
        asked.and_then(|name| Self::from_str(&name, true).ok()).unwrap_or(Self::Text)
    }
}

/// `RUST_LOG` overrides `level`.
pub(crate) fn start(format: LogFormat, level: Level) {
    IS_JSON.store(format == LogFormat::Json, Ordering::Relaxed);
    let logs = tracing_subscriber::fmt::layer()
        .with_writer(|| Stoppable::Stderr)
        .with_target(false)
        .log_internal_errors(false);
    let registry = tracing_subscriber::registry().with(filter(level));
    match format {
        LogFormat::Text => registry.with(logs.with_ansi(takes_colours())).init(),
        LogFormat::Json => {
            registry
                .with(logs.json().flatten_event(true).with_current_span(false).with_span_list(false))
                .init();
            panic::set_hook(Box::new(|panic| write(Level::ERROR, panic)));
        }
    }
}

/// A console on Windows shows them only once it is asked to.
fn takes_colours() -> bool {
    io::stderr().is_terminal() && anstyle_query::windows::enable_ansi_colors().unwrap_or(true)
}

/// `RUST_LOG` is a list such as `warn,plymill_worker=debug`. sled is silent unless it is named,
/// since the store reports its failures.
fn filter(level: Level) -> Targets {
    let given = env::var("RUST_LOG").unwrap_or_default();
    // An empty entry would read as the level `error`.
    let entries: Vec<_> = given.split(',').filter(|entry| !entry.is_empty()).collect();
    let usual = Targets::new().with_default(level).with_target("sled", LevelFilter::OFF);
    if entries.is_empty() {
        return usual;
    }
    format!("sled=off,{}", entries.join(",")).parse().unwrap_or_else(|error| {
        write(Level::WARN, format_args!("RUST_LOG is ignored: {error}"));
        usual
    })
}

/// Writes a line that no filter hides. Unlike `eprintln!`, it does not panic if standard error is closed.
pub(crate) fn write(level: Level, message: impl Display) {
    let line = if IS_JSON.load(Ordering::Relaxed) {
        let timestamp = humantime::format_rfc3339_micros(SystemTime::now()).to_string();
        format!(
            "{}\n",
            json!({"timestamp": timestamp, "level": level.as_str(), "message": message.to_string()})
        )
    } else if level == Level::ERROR {
        format!("error: {message}\n")
    } else {
        format!("{message}\n")
    };
    Stoppable::Stderr.write_all(line.as_bytes()).ok();
}
