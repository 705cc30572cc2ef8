//! Vector operations as loops over lanes, which the compiler vectorises for any processor.

use super::{FLOAT_LANES, Floats, ShortSimd, ShortTask, Shorts, Simd, Task};

#[derive(Clone, Copy)]
pub(super) struct Portable;

#[inline(always)]
fn zip_lanes<T: Copy, const N: usize>(mut a: [T; N], b: [T; N], operation: impl Fn(T, T) -> T) -> [T; N] {
    for lane in 0..N {
        a[lane] = operation(a[lane], b[lane]);
    }
    a
}

impl Simd for Portable {
    #[inline(never)]
    fn run(self, task: impl Task) {
        task.run(self);
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Floats {
        Floats([value; FLOAT_LANES])
    }

    #[inline(always)]
    fn add(self, a: Floats, b: Floats) -> Floats {
        Floats(zip_lanes(a.0, b.0, |a, b| a + b))
    }

    #[inline(always)]
    fn sub(self, a: Floats, b: Floats) -> Floats {
        Floats(zip_lanes(a.0, b.0, |a, b| a - b))
    }

    #[inline(always)]
    fn mul_add(self, a: Floats, b: Floats, c: Floats) -> Floats {
        // Never fused: not every processor can, and this kernel must round alike on all of them.
        self.add(Floats(zip_lanes(a.0, b.0, |a, b| a * b)), c)
    }

    #[inline(always)]
    fn relu(self, a: Floats) -> Floats {
        Floats(a.0.map(|a| if a > 0.0 { a } else { 0.0 }))
    }
}

impl ShortSimd for Portable {
    #[inline(never)]
    fn run_shorts<T: ShortTask>(self, task: T) -> T::Output {
        task.run(self)
    }

    #[inline(always)]
    fn registers(self) -> usize {
        4
    }

    #[inline(always)]
    fn saturating_add(self, a: Shorts, b: Shorts) -> Shorts {
        Shorts(zip_lanes(a.0, b.0, i16::saturating_add))
    }

    #[inline(always)]
    fn wrapping_add(self, a: Shorts, b: Shorts) -> Shorts {
        Shorts(zip_lanes(a.0, b.0, i16::wrapping_add))
    }

    #[inline(always)]
    fn wrapping_sub(self, a: Shorts, b: Shorts) -> Shorts {
        Shorts(zip_lanes(a.0, b.0, i16::wrapping_sub))
    }

    #[inline(always)]
    fn clip(self, a: Shorts, top: i16) -> Shorts {
        Shorts(a.0.map(|a| a.max(0).min(top)))
    }

    #[inline(always)]
    fn square(self, a: Shorts) -> Shorts {
        Shorts(a.0.map(|a| ((i32::from(a) * i32::from(a) + 256) >> 9) as i16))
    }

    #[inline(always)]
    fn dot<const N: usize>(self, a: &[[Shorts; N]], b: &[[Shorts; N]]) -> i32 {
        let mut sum = 0i32;
        for (a, b) in a.as_flattened().iter().zip(b.as_flattened()) {
            for (a, b) in a.0.into_iter().zip(b.0) {
                sum = sum.wrapping_add(i32::from(a) * i32::from(b));
            }
        }
        sum
    }
}
