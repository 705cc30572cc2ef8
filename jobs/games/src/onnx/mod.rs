//! Researchers' own networks, as ONNX models.

mod file;
mod runtime;
mod wire;

pub use self::file::OnnxModel;
pub use self::runtime::OnnxRuntime;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OnnxError {
    #[error("not an ONNX model: {0}")]
    Malformed(String),
    #[error("the model has a list of more than {0} tensors, names or dimensions")]
    TooMany(usize),
    #[error(
        "the model refers to another file for {0:?}; export it as one file, \
         in PyTorch with external_data=False"
    )]
    OtherFile(String),
    #[error("the model must have one input, of 32-bit floats with the shape [n, 10, 8, 8], but it has {0}")]
    Input(String),
    #[error(
        "the model must have two outputs of 32-bit floats, with 576 logits and one value for each position"
    )]
    Outputs,
    #[error("the model gave the value {0}, which is not from -1 to 1; end it in a tanh")]
    Value(f32),
    #[error("an ONNX model needs ONNX Runtime; name its library with --onnx-runtime")]
    NoRuntime,
    #[error("this ONNX Runtime has no CUDA; the package onnxruntime-gpu has one that does")]
    NoGpu,
    #[error("ONNX Runtime: {0}")]
    Runtime(String),
}

impl<R> From<ort::Error<R>> for OnnxError {
    fn from(error: ort::Error<R>) -> Self {
        Self::Runtime(error.to_string())
    }
}
