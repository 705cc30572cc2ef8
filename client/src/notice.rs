//! What a person should hear of, although the work goes on.

use plymill_job_api::JobId;

#[derive(Debug, PartialEq)]
pub enum Notice {
    /// No worker is connected that can run the job, which may need these engines or ONNX Runtime.
    NoWorker {
        job: JobId,
        engines: Vec<String>,
        needs_onnx: bool,
    },
    GameFailed {
        number: u64,
        cause: String,
    },
    /// Games may repeat, and then a match's interval is too narrow.
    FewOpenings {
        wanted: u64,
        different: u64,
    },
    /// A match's games differ each time, so none is rechecked.
    NotRechecked,
}
