//! Reads and writes weights as safetensors files, and names a file by its content.

use safetensors::Dtype;
use safetensors::tensor::Metadata;
use sha2::{Digest, Sha256};

use crate::architecture::Slot;
use crate::{Architecture, NetError, Weights};

/// In bytes. Five blocks of 256 channels take about a third of it.
pub const LARGEST_FILE: usize = 64 << 20;

/// The trained network that ships with the program. `builtin/README.md` says how it was made.
pub static BUILT_IN_FILE: &[u8] = include_bytes!("../builtin/network.safetensors");

pub(crate) const FORMAT: &str = "plymill-network";
pub(crate) const VERSION: &str = "1";
/// A file opens with the length of its header.
const LENGTH_BYTES: usize = size_of::<u64>();

/// A network's name: the SHA-256 of its file, in lower-case hex.
pub fn content_hash(file: &[u8]) -> String {
    Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Weights {
    pub fn from_bytes(file: &[u8]) -> Result<Self, NetError> {
        if file.len() > LARGEST_FILE {
            return Err(NetError::FileTooLarge);
        }
        let (header, data) = split(file)?;
        let architecture = read_architecture(&header)?;
        let weights = Self::build(architecture, |slot| read_tensor(&header, data, slot))?;
        match header.offset_keys().into_iter().find(|name| !weights.accounts_for(name)) {
            Some(name) => Err(NetError::ExtraTensor { name, architecture }),
            None => Ok(weights),
        }
    }

    /// The same weights always give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        // The library writes metadata in a hash map's order, so the header is written here.
        let architecture = self.architecture();
        let mut header = format!(
            r#"{{"__metadata__":{{"format":"{FORMAT}","version":"{VERSION}","architecture":"{architecture}"}}"#
        );
        let mut end = 0;
        for (Slot { name, shape, .. }, values) in self.tensors() {
            let start = end;
            end += size_of_val(values.as_slice());
            let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
            header +=
                &format!(r#","{name}":{{"dtype":"F32","shape":[{shape}],"data_offsets":[{start},{end}]}}"#);
        }
        header.push('}');
        let padded_length = header.len().next_multiple_of(LENGTH_BYTES);

        let mut file = Vec::with_capacity(LENGTH_BYTES + padded_length + end);
        file.extend((padded_length as u64).to_le_bytes());
        file.extend(header.bytes());
        file.resize(LENGTH_BYTES + padded_length, b' ');
        for (_, values) in self.tensors() {
            file.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
        file
    }

    /// PyTorch saves a counter with each batch norm, which inference has no use for.
    fn accounts_for(&self, name: &str) -> bool {
        let variance = name.strip_suffix(".num_batches_tracked").map(|norm| format!("{norm}.running_var"));
        let wanted = variance.as_deref().unwrap_or(name);
        self.shapes().any(|(name, _)| name == wanted)
    }
}

/// The library's own reader overflows when a header claims tensors of nearly 2^64 bytes.
fn split(file: &[u8]) -> Result<(Metadata, &[u8]), NetError> {
    let Some((length, rest @ [b'{', ..])) = file.split_first_chunk::<LENGTH_BYTES>() else {
        let cause = if file.is_empty() { "it is empty" } else { "it does not open with a header" };
        return Err(NetError::NotSafetensors(cause.to_owned()));
    };
    let length = usize::try_from(u64::from_le_bytes(*length)).unwrap_or(usize::MAX);
    let (header, data) = rest.split_at_checked(length).ok_or(NetError::CutHeader)?;
    let header: Metadata =
        serde_json::from_slice(header).map_err(|error| NetError::NotSafetensors(error.to_string()))?;
    if header.data_len() != data.len() {
        return Err(NetError::WrongLength);
    }
    Ok((header, data))
}

fn read_architecture(header: &Metadata) -> Result<Architecture, NetError> {
    let field = |key| {
        let fields = header.metadata().as_ref();
        fields.and_then(|fields| fields.get(key)).ok_or(NetError::MissingMetadata(key))
    };
    let format = field("format")?;
    if format != FORMAT {
        return Err(NetError::WrongFormat(format.clone()));
    }
    let version = field("version")?;
    if version != VERSION {
        return Err(NetError::UnknownVersion(version.clone()));
    }
    field("architecture")?.parse()
}

fn read_tensor(header: &Metadata, data: &[u8], slot: &Slot) -> Result<Vec<f32>, NetError> {
    let name = slot.name.clone();
    let Some(info) = header.info(&name) else {
        return Err(NetError::MissingTensor(name));
    };
    if info.dtype != Dtype::F32 {
        return Err(NetError::WrongType { name, found: info.dtype.to_string() });
    }
    if info.shape != slot.shape {
        return Err(NetError::WrongShape { name, found: info.shape.clone(), expected: slot.shape.clone() });
    }
    let (start, end) = info.data_offsets;
    let bytes = data.get(start..end).ok_or(NetError::WrongLength)?;
    Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
