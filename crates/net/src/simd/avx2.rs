//! Vector operations in AVX2, with fused multiply-add.

use std::arch::x86_64::*;

use super::{Floats, ShortSimd, ShortTask, Shorts, Simd, Task};

/// Only [`Avx2::detect`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    #[target_feature(enable = "avx2,fma,bmi1,popcnt")]
    fn run_enabled(self, task: impl Task) {
        task.run(self);
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn run_shorts_enabled<T: ShortTask>(self, task: T) -> T::Output {
        task.run(self)
    }
}

/// Converts between lanes and the register that holds them.
macro_rules! same_bits {
    ($from:ty, $to:ty) => {
        impl From<$from> for $to {
            #[inline(always)]
            fn from(vector: $from) -> Self {
                // SAFETY: both are plain numbers, for which any bits are valid.
                unsafe { std::mem::transmute::<$from, $to>(vector) }
            }
        }
    };
}

pub(super) use same_bits;

same_bits!(Floats, __m256);
same_bits!(__m256, Floats);
same_bits!(Shorts, [__m256i; 2]);
same_bits!([__m256i; 2], Shorts);

impl Simd for Avx2 {
    fn run(self, task: impl Task) {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { self.run_enabled(task) }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Floats {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_set1_ps(value) }.into()
    }

    #[inline(always)]
    fn add(self, a: Floats, b: Floats) -> Floats {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_add_ps(a.into(), b.into()) }.into()
    }

    #[inline(always)]
    fn sub(self, a: Floats, b: Floats) -> Floats {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_sub_ps(a.into(), b.into()) }.into()
    }

    #[inline(always)]
    fn mul_add(self, a: Floats, b: Floats, c: Floats) -> Floats {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_fmadd_ps(a.into(), b.into(), c.into()) }.into()
    }

    #[inline(always)]
    fn relu(self, a: Floats) -> Floats {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm256_max_ps(a.into(), _mm256_setzero_ps()) }.into()
    }
}

/// Applies an instruction to both halves of its operands.
macro_rules! by_halves {
    (|$($operand:ident),+| $half:expr) => {{
        $(let $operand = <[__m256i; 2]>::from($operand);)+
        Shorts::from([{ $(let $operand = $operand[0];)+ $half }, { $(let $operand = $operand[1];)+ $half }])
    }};
}

impl ShortSimd for Avx2 {
    fn run_shorts<T: ShortTask>(self, task: T) -> T::Output {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { self.run_shorts_enabled(task) }
    }

    #[inline(always)]
    fn registers(self) -> usize {
        8
    }

    #[inline(always)]
    fn saturating_add(self, a: Shorts, b: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { by_halves!(|a, b| _mm256_adds_epi16(a, b)) }
    }

    #[inline(always)]
    fn wrapping_add(self, a: Shorts, b: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { by_halves!(|a, b| _mm256_add_epi16(a, b)) }
    }

    #[inline(always)]
    fn wrapping_sub(self, a: Shorts, b: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { by_halves!(|a, b| _mm256_sub_epi16(a, b)) }
    }

    #[inline(always)]
    fn clip(self, a: Shorts, top: i16) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe {
            by_halves!(|a| _mm256_min_epi16(
                _mm256_max_epi16(a, _mm256_setzero_si256()),
                _mm256_set1_epi16(top)
            ))
        }
    }

    #[inline(always)]
    fn square(self, a: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { by_halves!(|a| _mm256_mulhrs_epi16(_mm256_slli_epi16::<3>(a), _mm256_slli_epi16::<3>(a))) }
    }

    #[inline(always)]
    fn dot<const N: usize>(self, a: &[[Shorts; N]], b: &[[Shorts; N]]) -> i32 {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let mut sums = _mm256_setzero_si256();
            for (a, b) in a.iter().zip(b) {
                for (&a, &b) in a.iter().zip(b) {
                    let ([a, c], [b, d]) = (<[__m256i; 2]>::from(a), <[__m256i; 2]>::from(b));
                    sums = _mm256_add_epi32(
                        sums,
                        _mm256_add_epi32(_mm256_madd_epi16(a, b), _mm256_madd_epi16(c, d)),
                    );
                }
            }
            let four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
    }
}
