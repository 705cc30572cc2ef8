//! Why a network is refused.

use crate::architecture::{MOST_BLOCKS, MOST_CHANNELS, MOST_HIDDEN};
use crate::file::{FORMAT, VERSION};
use crate::{Architecture, LARGEST_FILE};

const LARGEST_MIB: usize = LARGEST_FILE >> 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetError {
    #[error("the file is larger than the {LARGEST_MIB} MiB that a network may take")]
    FileTooLarge,
    #[error("not a safetensors file: {0}")]
    NotSafetensors(String),
    #[error("the file is cut short inside its header")]
    CutHeader,
    #[error("the file is cut short, or has bytes after its last tensor")]
    WrongLength,
    #[error("not a Plymill network: the metadata has no `{0}`")]
    MissingMetadata(&'static str),
    #[error("not a Plymill network: the format is {0:?}, not {FORMAT:?}")]
    WrongFormat(String),
    #[error("the file has version {0:?}, and this release reads only version {VERSION}")]
    UnknownVersion(String),
    #[error(
        "unknown architecture {0:?}: expected one like \"flat 512\", \"pattern 256\" or \"residual 4x32\""
    )]
    UnknownArchitecture(String),
    #[error("a flat or pattern network has 1 to {MOST_HIDDEN} hidden units, not {0}")]
    HiddenOutOfRange(usize),
    #[error("a residual network has 1 to {MOST_BLOCKS} blocks, not {0}")]
    BlocksOutOfRange(usize),
    #[error("a residual network has 1 to {MOST_CHANNELS} channels, not {0}")]
    ChannelsOutOfRange(usize),
    #[error("a {0} network would not fit in a file of {LARGEST_MIB} MiB")]
    ArchitectureTooLarge(Architecture),
    #[error("tensor `{0}` is missing")]
    MissingTensor(String),
    #[error("tensor {name:?} is no part of a {architecture} network")]
    ExtraTensor { name: String, architecture: Architecture },
    #[error("tensor `{name}` has shape {found:?}, not {expected:?}")]
    WrongShape { name: String, found: Vec<usize>, expected: Vec<usize> },
    #[error("tensor `{name}` holds {found}, not F32")]
    WrongType { name: String, found: String },
    #[error("tensor `{0}` holds a weight that is not finite")]
    NotFinite(String),
    #[error("tensor `{0}` holds a negative variance")]
    NegativeVariance(String),
}
