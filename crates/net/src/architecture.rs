//! The families of network, their limits, and the tensors that each is made of.

use std::fmt;
use std::str::FromStr;

use crate::evaluation::{DIRECTIONS, MOVE_INDICES, PLANES, SQUARES};
use crate::{Encoding, LARGEST_FILE, NetError};

pub(crate) const MOST_HIDDEN: usize = 4096;
pub(crate) const MOST_BLOCKS: usize = 20;
pub(crate) const MOST_CHANNELS: usize = 384;
/// More than the header of the deepest network takes.
const HEADER_ROOM: usize = 1 << 16;

/// The planes that mark squares. Each of the others is one input a file in a flat network.
pub(crate) const SQUARE_PLANES: usize = 6;
pub(crate) const FLAT_INPUTS: usize = SQUARE_PLANES * SQUARES + (PLANES - SQUARE_PLANES) * 8;
/// The widths of the residual network's value head.
pub(crate) const VALUE_CHANNELS: usize = 8;
pub(crate) const VALUE_HIDDEN: usize = 32;

/// Written and parsed as `flat 512`, `pattern 256` or `residual 4x32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    Flat { hidden: usize },
    Pattern { hidden: usize },
    Residual { blocks: usize, channels: usize },
}

/// One tensor of an architecture.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// At random, its rows have a squared length of about `gain`.
    Weight {
        gain: f32,
    },
    /// A bias or a mean.
    Offset,
    Scale,
    Variance,
}

impl Slot {
    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

impl Architecture {
    /// Its tensors in the order of a forward pass, if its size is within the limits.
    pub(crate) fn slots(self) -> Result<Vec<Slot>, NetError> {
        let slots = match self {
            Self::Flat { hidden } => flat_slots(Encoding::Planes, hidden)?,
            Self::Pattern { hidden } => flat_slots(Encoding::Patterns, hidden)?,
            Self::Residual { blocks, channels } => residual_slots(blocks, channels)?,
        };
        let bytes = slots.iter().map(Slot::len).sum::<usize>() * size_of::<f32>();
        if bytes + HEADER_ROOM > LARGEST_FILE {
            return Err(NetError::ArchitectureTooLarge(self));
        }
        Ok(slots)
    }
}

fn flat_slots(encoding: Encoding, hidden: usize) -> Result<Vec<Slot>, NetError> {
    if !(1..=MOST_HIDDEN).contains(&hidden) {
        return Err(NetError::HiddenOutOfRange(hidden));
    }
    let mut slots = Slots::default();
    // Few of the inputs are active, hence the large gain.
    slots.biased("hidden", &[hidden, encoding.inputs()], 8.0);
    slots.biased("policy", &[MOVE_INDICES, hidden], 0.25);
    slots.biased("value", &[1, hidden], 0.25);
    Ok(slots.0)
}

fn residual_slots(blocks: usize, channels: usize) -> Result<Vec<Slot>, NetError> {
    if !(1..=MOST_BLOCKS).contains(&blocks) {
        return Err(NetError::BlocksOutOfRange(blocks));
    }
    if !(1..=MOST_CHANNELS).contains(&channels) {
        return Err(NetError::ChannelsOutOfRange(channels));
    }
    let mut slots = Slots::default();
    slots.normalised("stem", &[channels, PLANES, 3, 3], 8.0);
    for block in 0..blocks {
        let shape = [channels, channels, 3, 3];
        slots.normalised(&format!("blocks.{block}.first"), &shape, 2.0);
        // The branches together add about as much as the stem gives, whatever the depth.
        slots.normalised(&format!("blocks.{block}.second"), &shape, 1.0 / blocks as f32);
    }
    slots.biased("policy", &[DIRECTIONS, channels, 3, 3], 0.25);
    slots.normalised("value_planes", &[VALUE_CHANNELS, channels, 1, 1], 2.0);
    slots.biased("value_hidden", &[VALUE_HIDDEN, VALUE_CHANNELS * SQUARES], 2.0);
    slots.biased("value", &[1, VALUE_HIDDEN], 0.1);
    Ok(slots.0)
}

#[derive(Default)]
struct Slots(Vec<Slot>);

impl Slots {
    fn push(&mut self, layer: &str, part: &str, shape: &[usize], role: Role) {
        self.0.push(Slot { name: format!("{layer}.{part}"), shape: shape.to_vec(), role });
    }

    fn biased(&mut self, layer: &str, shape: &[usize], gain: f32) {
        self.push(layer, "weight", shape, Role::Weight { gain });
        self.push(layer, "bias", &shape[..1], Role::Offset);
    }

    /// A convolution without a bias, and its batch norm.
    fn normalised(&mut self, layer: &str, shape: &[usize], gain: f32) {
        self.push(layer, "conv.weight", shape, Role::Weight { gain });
        self.push(layer, "norm.weight", &shape[..1], Role::Scale);
        self.push(layer, "norm.bias", &shape[..1], Role::Offset);
        self.push(layer, "norm.running_mean", &shape[..1], Role::Offset);
        self.push(layer, "norm.running_var", &shape[..1], Role::Variance);
    }
}

impl Default for Architecture {
    fn default() -> Self {
        Self::Flat { hidden: 512 }
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flat { hidden } => write!(f, "flat {hidden}"),
            Self::Pattern { hidden } => write!(f, "pattern {hidden}"),
            Self::Residual { blocks, channels } => write!(f, "residual {blocks}x{channels}"),
        }
    }
}

impl FromStr for Architecture {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let parse = || match text.split_once(' ')? {
            ("flat", hidden) => Some(Self::Flat { hidden: hidden.parse().ok()? }),
            ("pattern", hidden) => Some(Self::Pattern { hidden: hidden.parse().ok()? }),
            ("residual", size) => {
                let (blocks, channels) = size.split_once('x')?;
                Some(Self::Residual { blocks: blocks.parse().ok()?, channels: channels.parse().ok()? })
            }
            _ => None,
        };
        parse().ok_or_else(|| NetError::UnknownArchitecture(text.to_owned()))
    }
}
