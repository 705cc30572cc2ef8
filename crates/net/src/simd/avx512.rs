//! Operations on whole numbers in AVX-512. They give the same bits as in AVX2, which still does the floats.

use std::arch::x86_64::*;

use super::avx2::{Avx2, same_bits};
use super::{ShortSimd, ShortTask, Shorts};

/// Only [`Avx512::detect`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Avx512(pub(super) Avx2);

same_bits!(Shorts, __m512i);
same_bits!(__m512i, Shorts);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        // The first processors with AVX-512 slow their clocks for it. They lack VBMI2, which tells them apart.
        let present = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2");
        Avx2::detect().filter(|_| present).map(Self)
    }

    #[target_feature(enable = "avx512bw,bmi1,popcnt")]
    fn run_enabled<T: ShortTask>(self, task: T) -> T::Output {
        task.run(self)
    }
}

impl ShortSimd for Avx512 {
    fn run_shorts<T: ShortTask>(self, task: T) -> T::Output {
        // SAFETY: `self` exists, so `detect` found the features.
        unsafe { self.run_enabled(task) }
    }

    #[inline(always)]
    fn registers(self) -> usize {
        32
    }

    #[inline(always)]
    fn saturating_add(self, a: Shorts, b: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_adds_epi16(a.into(), b.into()) }.into()
    }

    #[inline(always)]
    fn wrapping_add(self, a: Shorts, b: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_add_epi16(a.into(), b.into()) }.into()
    }

    #[inline(always)]
    fn wrapping_sub(self, a: Shorts, b: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe { _mm512_sub_epi16(a.into(), b.into()) }.into()
    }

    #[inline(always)]
    fn clip(self, a: Shorts, top: i16) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe {
            _mm512_min_epi16(_mm512_max_epi16(a.into(), _mm512_setzero_si512()), _mm512_set1_epi16(top))
        }
        .into()
    }

    #[inline(always)]
    fn square(self, a: Shorts) -> Shorts {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let scaled = _mm512_slli_epi16::<3>(a.into());
            _mm512_mulhrs_epi16(scaled, scaled)
        }
        .into()
    }

    #[inline(always)]
    fn dot<const N: usize>(self, a: &[[Shorts; N]], b: &[[Shorts; N]]) -> i32 {
        // SAFETY: `self` proves the instructions.
        unsafe {
            let mut sums = _mm512_setzero_si512();
            for (a, b) in a.iter().zip(b) {
                for (&a, &b) in a.iter().zip(b) {
                    sums = _mm512_add_epi32(sums, _mm512_madd_epi16(a.into(), b.into()));
                }
            }
            _mm512_reduce_add_epi32(sums)
        }
    }
}
