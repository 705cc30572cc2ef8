//! A trainer's state as one safetensors file. `docs/training.md` has the format.

use std::fmt::Display;

use plymill_net::Weights;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::TrainError;

const FORMAT: &str = "plymill-checkpoint";
const VERSION: &str = "2";
/// The version that has no checksum.
const UNCHECKED_VERSION: &str = "1";
const TENSORS: [&str; 3] = ["weights", "first_moments", "second_moments"];
/// A tensor of bytes, which the library lays after those of floats. So it ends the file, and is found without
/// trusting the header.
const CHECKSUM: &str = "checksum";
const CHECKSUM_BYTES: usize = size_of::<u32>();
/// No training comes near it, but most numbers pass it when the top bit of their exponent is flipped.
const LARGEST_NUMBER: f32 = 1e25;

pub(crate) struct Checkpoint {
    pub weights: Weights,
    pub steps: u64,
    /// In the order of the weights' numbers.
    pub moments: [Vec<f32>; 2],
    pub note: String,
}

fn damaged(cause: impl Display) -> TrainError {
    TrainError::Checkpoint(format!("it is not a whole checkpoint: {cause}"))
}

fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    crc32fast::hash(content).to_le_bytes()
}

fn ends_with_its_checksum(file: &[u8]) -> bool {
    file.split_last_chunk().is_some_and(|(content, found)| checksum(content) == *found)
}

/// A later file whose version was changed by damage still has a tensor too many.
fn predates_checksums(file: &[u8]) -> bool {
    SafeTensors::read_metadata(file).is_ok_and(|(_, header)| {
        let version = header.metadata().as_ref().and_then(|fields| fields.get("version"));
        version.is_some_and(|version| version == UNCHECKED_VERSION) && header.tensors().len() == TENSORS.len()
    })
}

impl Checkpoint {
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, TrainError> {
        let [first, second] = &self.moments;
        let weights = self.weights.numbers().collect();
        let bytes = [&weights, first, second]
            .map(|numbers| numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>());
        let views = bytes
            .iter()
            .map(|numbers| TensorView::new(Dtype::F32, vec![numbers.len()], numbers.as_flattened()));
        let views: Vec<_> = views.collect::<Result<_, _>>().map_err(damaged)?;
        let metadata = [
            ("format", FORMAT.to_owned()),
            ("version", VERSION.to_owned()),
            ("architecture", self.weights.architecture().to_string()),
            ("steps", self.steps.to_string()),
            ("run", self.note.clone()),
        ];
        let metadata = metadata.map(|(name, value)| (name.to_owned(), value));
        let blank =
            TensorView::new(Dtype::U8, vec![CHECKSUM_BYTES], &[0; CHECKSUM_BYTES]).map_err(damaged)?;
        let tensors = TENSORS.into_iter().zip(views).chain([(CHECKSUM, blank)]);
        let mut file = safetensors::serialize(tensors, Some(metadata.into())).map_err(damaged)?;
        file.truncate(file.len() - CHECKSUM_BYTES);
        file.extend(checksum(&file));
        Ok(file)
    }

    pub(crate) fn from_bytes(file: &[u8]) -> Result<Self, TrainError> {
        if ends_with_its_checksum(file) {
            Self::parse(file)
        } else if predates_checksums(file) {
            Some(Self::parse(file)?)
                .filter(Self::is_plausible)
                .ok_or_else(|| damaged("it is damaged, and holds a number that no training gives"))
        } else {
            Err(damaged("it is damaged, and does not match its checksum"))
        }
    }

    /// Such numbers would make the loss infinite, and the learning rate would get the blame.
    fn is_plausible(&self) -> bool {
        let [first, second] = &self.moments;
        self.weights.numbers().chain(first.iter().copied()).all(|number| number.abs() < LARGEST_NUMBER)
            && second.iter().all(|square| (0.0..LARGEST_NUMBER).contains(square))
    }

    fn parse(file: &[u8]) -> Result<Self, TrainError> {
        let header = SafeTensors::read_metadata(file).map_err(damaged)?.1;
        let field = |name: &str| {
            let value = header.metadata().as_ref().and_then(|fields| fields.get(name));
            value.map(String::as_str).ok_or_else(|| damaged(format_args!("it has no {name}")))
        };
        match (field("format")?, field("version")?) {
            (FORMAT, VERSION | UNCHECKED_VERSION) => {}
            (FORMAT, version) => {
                let cause =
                    format!("it has version {version:?}, and this release reads up to version {VERSION}");
                return Err(TrainError::Checkpoint(cause));
            }
            (format, _) => return Err(damaged(format_args!("its format is {format:?}"))),
        }
        let architecture = field("architecture")?.parse()?;
        let tensors = SafeTensors::deserialize(file).map_err(damaged)?;
        let count = Weights::random(architecture, 0)?.parameters();
        let [weights, first, second] = TENSORS.map(|name| {
            let tensor = tensors.tensor(name).map_err(damaged)?;
            if (tensor.dtype(), tensor.shape()) != (Dtype::F32, &[count]) {
                return Err(damaged(format_args!("{name} has the wrong size")));
            }
            Ok(tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect::<Vec<_>>())
        });
        Ok(Self {
            weights: Weights::from_numbers(architecture, weights?.into_iter())?,
            steps: field("steps")?.parse().map_err(damaged)?,
            moments: [first?, second?],
            note: field("run")?.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use plymill_net::Architecture;

    use super::*;

    const RELEASED: &[u8] = include_bytes!("../../../integration-tests/fixtures/0.1.0/train/checkpoint");

    fn file() -> Vec<u8> {
        let weights = Weights::random(Architecture::Flat { hidden: 1 }, 0).unwrap();
        let moments = [0.25, 0.5].map(|moment| vec![moment; weights.parameters()]);
        Checkpoint { weights, steps: 7, moments, note: "a note".into() }.to_bytes().unwrap()
    }

    fn refusal(file: &[u8]) -> String {
        Checkpoint::from_bytes(file).err().map_or("accepted".into(), |error| error.to_string())
    }

    fn with_version(mut file: Vec<u8>, version: u8) -> Vec<u8> {
        let field = br#""version":""#;
        let at = file.windows(field.len()).position(|window| window == field).unwrap();
        file[at + field.len()] = version;
        file
    }

    #[test]
    fn every_flipped_bit_is_refused_as_damage() {
        let mut file = file();
        assert_eq!(refusal(&file), "accepted");
        for bit in 0..8 * file.len() {
            file[bit / 8] ^= 1 << (bit % 8);
            let refusal = refusal(&file);
            assert!(refusal.contains("it is damaged"), "bit {bit}: {refusal}");
            file[bit / 8] ^= 1 << (bit % 8);
        }
    }

    #[test]
    fn the_checksum_is_a_tensor_that_any_reader_finds() {
        let file = file();
        let tensors = SafeTensors::deserialize(&file).unwrap();
        assert_eq!(tensors.tensor(CHECKSUM).unwrap().data(), checksum(&file[..file.len() - CHECKSUM_BYTES]));
    }

    #[test]
    fn no_file_passes_for_one_without_a_checksum() {
        assert!(refusal(&with_version(file(), b'1')).contains("it is damaged"));
    }

    #[test]
    fn a_whole_file_of_a_later_version_is_refused_by_its_version() {
        let mut later = with_version(file(), b'3');
        later.truncate(later.len() - CHECKSUM_BYTES);
        later.extend(checksum(&later));
        assert!(refusal(&later).contains("it has version \"3\""));
    }

    #[test]
    fn a_released_checkpoint_opens_unless_a_number_in_it_is_impossible() {
        assert_eq!(Checkpoint::from_bytes(RELEASED).unwrap().steps, 1);
        let mut file = RELEASED.to_vec();
        *file.last_mut().unwrap() ^= 0x40;
        assert!(refusal(&file).contains("it is damaged"));
    }
}
