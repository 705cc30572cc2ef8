//! A trainer's state as one safetensors file. `docs/training.md` has the format.

use std::fmt::Display;

use plymill_net::Weights;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::TrainError;

const FORMAT: &str = "plymill-checkpoint";
const VERSION: &str = "1";
const TENSORS: [&str; 3] = ["weights", "first_moments", "second_moments"];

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
        safetensors::serialize(TENSORS.into_iter().zip(views), Some(metadata.into())).map_err(damaged)
    }

    pub(crate) fn from_bytes(file: &[u8]) -> Result<Self, TrainError> {
        let header = SafeTensors::read_metadata(file).map_err(damaged)?.1;
        let field = |name: &str| {
            let value = header.metadata().as_ref().and_then(|fields| fields.get(name));
            value.map(String::as_str).ok_or_else(|| damaged(format_args!("it has no {name}")))
        };
        match (field("format")?, field("version")?) {
            (FORMAT, VERSION) => {}
            (FORMAT, version) => {
                let cause = format!("it has version {version:?}, and this release reads version {VERSION}");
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
