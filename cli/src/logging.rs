//! What goes to standard error, as text or as JSON lines.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;
use std::{env, panic};

use clap::ValueEnum;
use serde_json::json;
use tracing::Level;
use tracing_subscriber::EnvFilter;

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
    let filter = EnvFilter::builder().with_default_directive(level.into());
    let filter = filter.from_env().unwrap_or_else(|error| {
        write(Level::WARN, format_args!("RUST_LOG is ignored: {error}"));
        filter.parse_lossy("")
    });
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    match format {
        LogFormat::Text => logs.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => {
            logs.json().flatten_event(true).with_current_span(false).with_span_list(false).init();
            panic::set_hook(Box::new(|panic| write(Level::ERROR, panic)));
        }
    }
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
    io::stderr().write_all(line.as_bytes()).ok();
}
