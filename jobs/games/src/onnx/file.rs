//! Checks a model's file without running it, as a client or a coordinator must. The numbers are those of `onnx.proto`.

use std::collections::HashSet;

use super::OnnxError;
use super::wire::{Value, bytes_at, each_field, number_at, numbers_at};

const LARGEST_FIXED_BATCH: u64 = 4096;
const MOST_TENSORS: usize = 100_000;
const MOST_DIMENSIONS: usize = 32;
/// As in protobuf's own readers. A graph within a graph takes three.
const DEEPEST: usize = 100;
/// It stands for a compiled graph, which it may read from a path.
const COMPILED_GRAPH: &str = "EPContext";
const FLOAT: u64 = 1;

const GRAPH: u32 = 7;
const INITIALIZERS: [u32; 2] = [GRAPH, 5];
const INPUTS: [u32; 2] = [GRAPH, 11];
const OUTPUTS: [u32; 2] = [GRAPH, 12];
const OP_TYPE: u32 = 4;
const TENSOR_DIMS: u32 = 1;
const TENSOR_NAME: u32 = 8;
const EXTERNAL_DATA: u32 = 13;
const DATA_LOCATION: u32 = 14;
const INPUT_NAME: u32 = 1;
const ELEMENT_TYPE: [u32; 3] = [2, 1, 1];
const DIMENSIONS: [u32; 4] = [2, 1, 2, 1];
const DIM_VALUE: u32 = 1;

/// The messages that a tensor can be in.
#[derive(Clone, Copy)]
enum Part {
    Model,
    TrainingInfo,
    Function,
    Graph,
    Node,
    Attribute,
    SparseTensor,
    Tensor,
}

impl Part {
    fn in_field(self, number: u32) -> Option<Self> {
        Some(match (self, number) {
            (Self::Model, 20) => Self::TrainingInfo,
            (Self::Model, 25) => Self::Function,
            (Self::Model, GRAPH) | (Self::TrainingInfo, 1 | 2) | (Self::Attribute, 6 | 11) => Self::Graph,
            (Self::Graph, 1) | (Self::Function, 7) => Self::Node,
            (Self::Node, 5) | (Self::Function, 11) => Self::Attribute,
            (Self::Graph, 15) | (Self::Attribute, 22 | 23) => Self::SparseTensor,
            (Self::Graph, 5) | (Self::Attribute, 5 | 10) | (Self::SparseTensor, 1 | 2) => Self::Tensor,
            _ => return None,
        })
    }

    fn refuse_other_files(self, message: &[u8], depth: usize) -> Result<(), OnnxError> {
        if depth > DEEPEST {
            return Err(OnnxError::Malformed(format!("it is nested more than {DEEPEST} deep")));
        }
        each_field(message, |number, value| match (self, number, value) {
            (Self::Tensor, EXTERNAL_DATA, _) | (Self::Tensor, DATA_LOCATION, Value::Number(1..)) => {
                Err(OnnxError::OtherFile(format!("{:.64}", text(message, TENSOR_NAME)?)))
            }
            (Self::Node, OP_TYPE, Value::Bytes(name)) if name == COMPILED_GRAPH.as_bytes() => {
                Err(OnnxError::OtherFile(COMPILED_GRAPH.into()))
            }
            (_, _, Value::Bytes(inner)) => {
                self.in_field(number).map_or(Ok(()), |part| part.refuse_other_files(inner, depth + 1))
            }
            _ => Ok(()),
        })
    }
}

/// A model that is whole in one file, and takes the planes.
#[derive(Debug)]
pub struct OnnxModel {
    /// The only number of positions that it takes, if it was exported so.
    pub(super) fixed_batch: Option<usize>,
    tensors: Vec<(String, Vec<usize>)>,
}

impl OnnxModel {
    /// A model opens with the field of its version, and a safetensors file with a length below 4 GiB.
    pub(crate) fn is_format_of(file: &[u8]) -> bool {
        file.first() == Some(&8) && file.get(4..8) != Some(&[0; 4])
    }

    pub(crate) fn from_bytes(file: &[u8]) -> Result<Self, OnnxError> {
        Part::Model.refuse_other_files(file, 0)?;
        let mut tensors = Vec::new();
        for tensor in bytes_at(file, &INITIALIZERS, MOST_TENSORS)? {
            let shape = numbers_at(tensor, &[TENSOR_DIMS], MOST_DIMENSIONS)?
                .into_iter()
                .map(|length| length as usize);
            tensors.push((text(tensor, TENSOR_NAME)?, shape.collect()));
        }
        // Older exporters list the weights as inputs too.
        let weights: HashSet<_> = tensors.iter().map(|(name, _)| name).collect();
        let mut inputs = bytes_at(file, &INPUTS, MOST_TENSORS)?;
        inputs.retain(|input| !text(input, INPUT_NAME).is_ok_and(|name| weights.contains(&name)));
        let [input] = inputs[..] else { return Err(OnnxError::Input(format!("{} inputs", inputs.len()))) };
        let fixed_batch = fixed_batch(input)?;
        if bytes_at(file, &OUTPUTS, MOST_TENSORS)?.len() != 2 {
            return Err(OnnxError::Outputs);
        }
        Ok(Self { fixed_batch, tensors })
    }

    /// Each weight's name and shape.
    pub fn shapes(&self) -> impl Iterator<Item = (&str, &[usize])> {
        self.tensors.iter().map(|(name, shape)| (name.as_str(), shape.as_slice()))
    }
}

fn text(message: &[u8], field: u32) -> Result<String, OnnxError> {
    Ok(String::from_utf8_lossy(bytes_at(message, &[field], 1)?.pop().unwrap_or_default()).into())
}

fn fixed_batch(input: &[u8]) -> Result<Option<usize>, OnnxError> {
    if number_at(input, &ELEMENT_TYPE)? != Some(FLOAT) {
        return Err(OnnxError::Input("one of another type".into()));
    }
    let lengths = bytes_at(input, &DIMENSIONS, MOST_DIMENSIONS)?
        .into_iter()
        .map(|length| number_at(length, &[DIM_VALUE]));
    match lengths.collect::<Result<Vec<_>, _>>()?[..] {
        [batch @ (None | Some(1..=LARGEST_FIXED_BATCH)), Some(10), Some(8), Some(8)] => {
            Ok(batch.map(|positions| positions as usize))
        }
        ref lengths => {
            let words = lengths.iter().map(|length| length.map_or("n".into(), |length| length.to_string()));
            Err(OnnxError::Input(format!("the shape [{}]", Vec::from_iter(words).join(", "))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The content, in messages that are nested by these field numbers.
    fn within(path: &[u32], content: &[u8]) -> Vec<u8> {
        path.iter().rfold(content.to_vec(), |inner, &number| {
            let mut outer = Vec::new();
            prost::encoding::bytes::encode(number, &inner, &mut outer);
            outer
        })
    }

    /// A length of 0 stands for one that may vary.
    fn model(shape: [u8; 4]) -> Vec<u8> {
        let lengths = shape.map(|length| within(&DIMENSIONS, &[8, length][..2 * usize::from(length > 0)]));
        let input = [within(&ELEMENT_TYPE[..2], &[8, 1]), lengths.concat(), within(&[INPUT_NAME], b"planes")];
        let weight = [&[8, 2][..], &within(&[TENSOR_DIMS], &[3, 4]), &within(&[TENSOR_NAME], b"w")];
        let listed = within(&[GRAPH, 11, INPUT_NAME], b"w");
        [
            within(&INPUTS, &input.concat()),
            within(&OUTPUTS, &[]).repeat(2),
            within(&INITIALIZERS, &weight.concat()),
            listed,
        ]
        .concat()
    }

    fn refusal(more: Vec<u8>) -> OnnxError {
        OnnxModel::from_bytes(&[model([0, 10, 8, 8]), more].concat()).unwrap_err()
    }

    #[test]
    fn the_input_must_be_the_planes() {
        let read = |shape| OnnxModel::from_bytes(&model(shape));
        assert_eq!([0, 4].map(|batch| read([batch, 10, 8, 8]).unwrap().fixed_batch), [None, Some(4)]);
        assert_eq!(read([0, 10, 8, 8]).unwrap().tensors, [("w".into(), vec![2, 3, 4])]);
        assert_eq!(read([0, 8, 8, 10]).unwrap_err(), OnnxError::Input("the shape [n, 8, 8, 10]".into()));
    }

    #[test]
    fn another_file_is_found_wherever_a_tensor_can_be() {
        let in_attribute: [&[u32]; 6] = [&[5], &[10], &[6, 5], &[11, 15, 1], &[22, 2], &[23, 1]];
        let attributes: [&[u32]; 4] = [&[7, 1, 5], &[25, 7, 5], &[25, 11], &[20, 2, 1, 5]];
        let paths = attributes.iter().flat_map(|outer| in_attribute.map(|inner| [outer, inner].concat()));
        for path in paths.chain([vec![7, 5], vec![20, 1, 5]]) {
            for mark in [vec![14 << 3, 1], within(&[EXTERNAL_DATA], &[])] {
                let tensor = [mark, within(&[TENSOR_NAME], b"far")].concat();
                assert_eq!(refusal(within(&path, &tensor)), OnnxError::OtherFile("far".into()), "{path:?}");
            }
        }
        assert_eq!(refusal(within(&[7, 1, OP_TYPE], b"EPContext")), OnnxError::OtherFile("EPContext".into()));
    }

    #[test]
    fn a_deep_crowded_or_damaged_file_is_refused_without_a_panic() {
        assert!(
            refusal(within(&[vec![7], [1, 5, 6].repeat(40)].concat(), &[])).to_string().contains("nested")
        );
        assert_eq!(
            refusal(within(&INITIALIZERS, &[]).repeat(MOST_TENSORS)),
            OnnxError::TooMany(MOST_TENSORS)
        );
        let sound = model([0, 10, 8, 8]);
        let damaged = (0..8 * sound.len()).filter(|bit| {
            let mut file = sound.clone();
            file[bit / 8] ^= 1 << (bit % 8);
            OnnxModel::from_bytes(&file).is_err()
        });
        assert!(damaged.count() > 4 * sound.len());
    }
}
