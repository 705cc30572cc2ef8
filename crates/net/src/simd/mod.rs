//! The few vector operations that inference is written in.
//!
//! Code that is generic over [`Simd`] is `#[inline(always)]` and keeps vector operations out of closures:
//! it gets the kernel's instructions only where it is inlined into [`Task::run`].

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

use crate::Kernel;

pub(crate) const FLOAT_LANES: usize = 8;
pub(crate) const SHORT_LANES: usize = 32;

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Floats(pub(crate) [f32; FLOAT_LANES]);

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Shorts(pub(crate) [i16; SHORT_LANES]);

impl Floats {
    pub(crate) const ZERO: Self = Self([0.0; FLOAT_LANES]);

    #[inline(always)]
    pub(crate) fn sum(self) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.0;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

/// A value of such a type is proof that the processor has its instructions.
pub(crate) trait Simd: Copy {
    fn run(self, task: impl Task);

    fn splat(self, value: f32) -> Floats;
    fn add(self, a: Floats, b: Floats) -> Floats;
    fn sub(self, a: Floats, b: Floats) -> Floats;
    /// `a * b + c`.
    fn mul_add(self, a: Floats, b: Floats, c: Floats) -> Floats;
    /// Turns what is not a number into zero too.
    fn relu(self, a: Floats) -> Floats;
}

/// The same, for whole numbers.
pub(crate) trait ShortSimd: Copy {
    fn run_shorts<T: ShortTask>(self, task: T) -> T::Output;

    /// How many [`Shorts`] the registers hold.
    fn registers(self) -> usize;

    fn saturating_add(self, a: Shorts, b: Shorts) -> Shorts;
    fn wrapping_add(self, a: Shorts, b: Shorts) -> Shorts;
    fn wrapping_sub(self, a: Shorts, b: Shorts) -> Shorts;
    /// Clamps from zero to `top`.
    fn clip(self, a: Shorts, top: i16) -> Shorts;
    /// The square over 512, rounded. The numbers are from 0 to 1,024.
    fn square(self, a: Shorts) -> Shorts;
    /// The sum of all the products, wrapping.
    fn dot<const N: usize>(self, a: &[[Shorts; N]], b: &[[Shorts; N]]) -> i32;
}

/// Work that is compiled once for each kernel.
pub(crate) trait Task {
    fn run(self, simd: impl Simd);
}

pub(crate) trait ShortTask {
    type Output;

    fn run(self, simd: impl ShortSimd) -> Self::Output;
}

/// A kernel that this processor can run.
#[derive(Clone, Copy)]
pub(crate) enum Supported {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
}

impl Supported {
    /// From the slowest to the fastest.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let kernels = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
        ];
        kernels.into_iter().flatten()
    }

    pub(crate) fn kernel(self) -> Kernel {
        match self {
            Self::Portable => Kernel::Portable,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) | Self::Avx512(_) => Kernel::Avx2,
        }
    }

    pub(crate) fn run(self, task: impl Task) {
        match self {
            Self::Portable => portable::Portable.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) | Self::Avx512(avx512::Avx512(avx2)) => avx2.run(task),
        }
    }

    #[inline]
    pub(crate) fn run_shorts<T: ShortTask>(self, task: T) -> T::Output {
        match self {
            Self::Portable => portable::Portable.run_shorts(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.run_shorts(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.run_shorts(task),
        }
    }
}
