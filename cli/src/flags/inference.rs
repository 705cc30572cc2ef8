//! What this process runs networks with: the device, and ONNX Runtime.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use plymill_client::NetworkFile;
use plymill_job_api::RunError;
use plymill_job_games::{Inference, Model, ON_CPU, OnnxRuntime};
use plymill_net::Network;
use plymill_train::{Device, network_on_gpu, open_gpu};

use crate::exit::{Exit, note};

#[derive(Args)]
pub(crate) struct InferenceFlags {
    /// Where residual and ONNX networks run; residual ones use a GPU only in a build with the feature `gpu`
    #[arg(long, value_enum, default_value_t)]
    device: Choice,
    /// The path of ONNX Runtime's library, such as libonnxruntime.so, which ONNX networks need
    #[arg(long, env = "PLYMILL_ONNX_RUNTIME", value_name = "FILE")]
    onnx_runtime: Option<PathBuf>,
    /// The most positions that a thread gives ONNX Runtime at once [default: 32, or 256 on a GPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    onnx_batch: Option<u16>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Choice {
    #[default]
    Cpu,
    Gpu,
}

impl InferenceFlags {
    pub(crate) fn device(&self) -> Device {
        match self.device {
            Choice::Cpu => Device::Cpu,
            Choice::Gpu => Device::Gpu,
        }
    }

    pub(crate) fn has_onnx(&self) -> bool {
        self.onnx_runtime.is_some()
    }

    /// For a worker, which may be given any network.
    pub(super) fn for_any(&self) -> Result<Inference, Exit> {
        let on_cpu = Inference { onnx: self.onnx()?, ..ON_CPU };
        match self.on_gpu(on_cpu.clone()) {
            // ONNX Runtime brings its own way to the GPU.
            Err(_) if self.has_onnx() => Ok(on_cpu),
            inference => inference,
        }
    }

    /// `name` is what the user called the file.
    pub(crate) fn network(&self, name: &Path, file: &NetworkFile) -> Result<Network, Exit> {
        let inference = match file.model {
            Model::Own(_) => self.on_gpu(ON_CPU)?,
            Model::Onnx(_) => Inference { onnx: self.onnx()?, ..ON_CPU },
        };
        file.network(&inference).map_err(|cause| Exit::of_file(name, cause))
    }

    /// For an embedded cluster, so that a model that cannot run is refused before a job is made.
    pub(crate) fn try_model(&self, name: &Path, file: &NetworkFile) -> Result<(), Exit> {
        if let Model::Onnx(_) = file.model { self.network(name, file).map(drop) } else { Ok(()) }
    }

    fn onnx(&self) -> Result<Option<OnnxRuntime>, Exit> {
        let load = |library: &Path| {
            OnnxRuntime::load(library, self.device() == Device::Gpu, self.onnx_batch.map(usize::from))
                .map_err(|cause| Exit::of_file(library, cause))
        };
        self.onnx_runtime.as_deref().map(load).transpose()
    }

    fn on_gpu(&self, inference: Inference) -> Result<Inference, Exit> {
        if self.device() == Device::Cpu {
            return Ok(inference);
        }
        let name = open_gpu().map_err(|cause| Exit::usage(format_args!("--device gpu: {cause}")))?;
        note(format_args!("Residual networks run on {name}."));
        Ok(Inference { load_weights: |weights| network_on_gpu(weights).map_err(RunError::new), ..inference })
    }
}
