//! Runs models through ONNX Runtime, a library that is loaded from the path that the operator gives.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use ort::environment::Environment;
use ort::ep::{CUDA, ExecutionProvider};
use ort::logging::LogLevel;
use ort::session::Session;
use ort::value::Tensor;
use plymill_net::{Backend, BackendError, Evaluation, Kernel, MOVE_INDICES, Network};
use plymill_pawnwars::Position;

use super::{OnnxError, OnnxModel};

/// A core gains nothing from a larger batch, and its games would take longer to come back.
const CPU_BATCH: usize = 32;
const GPU_BATCH: usize = 256;
const CELLS: usize = 10 * 8 * 8;
/// A fast `tanh` may pass 1 by a little.
const LARGEST_VALUE: f32 = 1.001;

#[derive(Clone)]
pub struct OnnxRuntime {
    environment: Environment,
    on_gpu: bool,
    batch: usize,
}

impl OnnxRuntime {
    /// `batch` is the most positions that a thread evaluates at once.
    pub fn load(library: &Path, on_gpu: bool, batch: Option<usize>) -> Result<Self, OnnxError> {
        /// A process can have only one.
        static ENVIRONMENT: OnceLock<Result<Environment, OnnxError>> = OnceLock::new();

        let environment = ENVIRONMENT.get_or_init(|| environment(library)).clone()?;
        if on_gpu && !CUDA::is_available()? {
            return Err(OnnxError::NoGpu);
        }
        Ok(Self { environment, on_gpu, batch: batch.unwrap_or(if on_gpu { GPU_BATCH } else { CPU_BATCH }) })
    }

    /// `model` was read from `file`. It is tried on a few positions, so that most faults show at once.
    pub(crate) fn network(&self, model: &OnnxModel, file: &[u8]) -> Result<Network, OnnxError> {
        let sessions = Sessions {
            runtime: self.clone(),
            file: file.into(),
            fixed_batch: model.fixed_batch,
            idle: Mutex::default(),
        };
        for positions in [1, sessions.batch_size().min(3)] {
            sessions.run(&mut vec![Position::default().evaluation(); positions])?;
        }
        Ok(Network::on_backend(sessions))
    }
}

fn environment(library: &Path) -> Result<Environment, OnnxError> {
    let failed = |cause: &dyn ToString| OnnxError::Runtime(cause.to_string());
    // The loader would look for a relative path beside the program.
    let library = library.canonicalize().map_err(|error| failed(&error))?;
    let environment =
        ort::init_from(library).map_err(|error| failed(&error))?.with_telemetry(false).build()?;
    environment.set_log_level(LogLevel::Fatal);
    Ok(environment)
}

/// One model, with a session for each thread that is using it.
struct Sessions {
    runtime: OnnxRuntime,
    file: Vec<u8>,
    fixed_batch: Option<usize>,
    idle: Mutex<Vec<Session>>,
}

impl Sessions {
    fn open(&self) -> Result<Session, OnnxError> {
        let mut builder = Session::builder(&self.runtime.environment)?
            .with_intra_threads(1)?
            .with_inter_threads(1)?
            .with_log_level(LogLevel::Fatal)?
            // Its own format is another reading of the bytes than the one that was checked.
            .with_config_entry("session.load_model_format", "ONNX")?;
        if self.runtime.on_gpu {
            builder = builder.with_execution_providers([CUDA::default().build().error_on_failure()])?;
        }
        Ok(builder.commit_from_memory(&self.file)?)
    }

    fn run(&self, batch: &mut [Evaluation]) -> Result<(), OnnxError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let mut session = kept.map_or_else(|| self.open(), Ok)?;
        answer(&mut session, self.fixed_batch.unwrap_or(batch.len()), batch)?;
        idle().push(session);
        Ok(())
    }
}

/// The batch is filled up to `rows` with empty boards.
fn answer(session: &mut Session, rows: usize, batch: &mut [Evaluation]) -> Result<(), OnnxError> {
    let mut cells = vec![0.0_f32; rows * CELLS];
    let planes = batch.iter().flat_map(|position| position.planes);
    for (cells, plane) in cells.as_chunks_mut::<64>().0.iter_mut().zip(planes) {
        *cells = std::array::from_fn(|square| f32::from(plane >> square & 1 == 1));
    }
    let outputs = session.run(ort::inputs![Tensor::from_array(([rows, 10, 8, 8], cells))?])?;
    let with_length = |length: usize| {
        let tensors = (0..outputs.len()).filter_map(|at| outputs[at].try_extract_tensor::<f32>().ok());
        tensors.map(|(_, numbers)| numbers).find(|numbers| numbers.len() == length).ok_or(OnnxError::Outputs)
    };
    let (logits, values) = (with_length(rows * MOVE_INDICES)?, with_length(rows)?);
    for ((position, logits), &value) in batch.iter_mut().zip(logits.as_chunks().0).zip(values) {
        if !(-LARGEST_VALUE..=LARGEST_VALUE).contains(&value) {
            return Err(OnnxError::Value(value));
        }
        position.set_outputs(logits, value);
    }
    Ok(())
}

impl Backend for Sessions {
    fn kernel(&self) -> Kernel {
        Kernel::Onnx
    }

    fn batch_size(&self) -> usize {
        self.fixed_batch.unwrap_or(self.runtime.batch)
    }

    fn evaluate(&self, batch: &mut [Evaluation]) -> Result<(), BackendError> {
        self.run(batch).map_err(|error| BackendError(error.to_string()))
    }
}
