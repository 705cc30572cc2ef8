//! Names what inference can run on.

/// Two kernels may round floats differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Plain Rust, which the compiler turns into SSE2 or NEON.
    Portable = 1,
    /// AVX2 with fused multiply-add. Whole numbers may go through AVX-512, which gives the same bits.
    Avx2 = 2,
    /// Its bits depend on the GPU and its driver.
    Gpu = 3,
    /// ONNX Runtime. Its bits depend on its version, the machine and the batch.
    Onnx = 4,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Gpu => "gpu",
            Self::Onnx => "onnx",
        }
    }

    /// Whether it gives the same bits on every machine.
    pub fn is_repeatable(self) -> bool {
        matches!(self, Self::Portable | Self::Avx2)
    }

    /// Never 0. Game records store it, so a code keeps its meaning for good.
    pub fn code(self) -> u8 {
        self as u8
    }

    pub fn from_code(code: u8) -> Option<Self> {
        [Self::Portable, Self::Avx2, Self::Gpu, Self::Onnx].into_iter().find(|kernel| kernel.code() == code)
    }
}
