//! The flags that choose a network's architecture and size.

use clap::{Args, ValueEnum};
use plymill_net::Architecture;

use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct ArchitectureFlags {
    /// The kind of network: flat is the quickest to train, pattern is that of the built-in one, and residual
    /// is a deep one [default: flat]
    #[arg(long, ignore_case = true)]
    arch: Option<Family>,
    /// The number of hidden units in a flat or pattern network [default: 512 for flat, 256 for pattern]
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// The number of blocks in a residual network [default: 4]
    #[arg(long, value_name = "N")]
    blocks: Option<usize>,
    /// The number of channels in a residual network [default: 32]
    #[arg(long, value_name = "N")]
    channels: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Family {
    Flat,
    Pattern,
    Residual,
}

impl ArchitectureFlags {
    /// What no flag says is as in `usual`, if that is of the same family.
    pub(crate) fn applied_to(&self, usual: Architecture) -> Result<Architecture, Exit> {
        let base = match (self.arch, usual) {
            (None, _)
            | (Some(Family::Flat), Architecture::Flat { .. })
            | (Some(Family::Pattern), Architecture::Pattern { .. })
            | (Some(Family::Residual), Architecture::Residual { .. }) => usual,
            (Some(Family::Flat), _) => Architecture::default(),
            (Some(Family::Pattern), _) => Architecture::Pattern { hidden: 256 },
            (Some(Family::Residual), _) => Architecture::Residual { blocks: 4, channels: 32 },
        };
        match base {
            Architecture::Flat { .. } | Architecture::Pattern { .. }
                if self.blocks.or(self.channels).is_some() =>
            {
                Err(Exit::usage("--blocks and --channels need --arch residual"))
            }
            Architecture::Flat { hidden } => Ok(Architecture::Flat { hidden: self.hidden.unwrap_or(hidden) }),
            Architecture::Pattern { hidden } => {
                Ok(Architecture::Pattern { hidden: self.hidden.unwrap_or(hidden) })
            }
            Architecture::Residual { .. } if self.hidden.is_some() => {
                Err(Exit::usage("--hidden needs --arch flat or pattern"))
            }
            Architecture::Residual { blocks, channels } => Ok(Architecture::Residual {
                blocks: self.blocks.unwrap_or(blocks),
                channels: self.channels.unwrap_or(channels),
            }),
        }
    }
}
