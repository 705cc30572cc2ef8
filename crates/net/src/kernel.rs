//! Names what inference can run on.

/// A kernel for the CPU gives the same bits on every machine. Two kernels may round floats differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Plain Rust, which the compiler turns into SSE2 or NEON.
    Portable = 1,
    /// AVX2 with fused multiply-add.
    Avx2 = 2,
    /// A [`Backend`](crate::Backend). Its bits depend on the GPU and its driver.
    Gpu = 3,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Gpu => "gpu",
        }
    }

    /// Never 0. Game records store it, so a code keeps its meaning for good.
    pub fn code(self) -> u8 {
        self as u8
    }

    pub fn from_code(code: u8) -> Option<Self> {
        [Self::Portable, Self::Avx2, Self::Gpu].into_iter().find(|kernel| kernel.code() == code)
    }
}
