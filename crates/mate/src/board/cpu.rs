//! Lets a portable build count bits in one instruction and add wide rows, where the processor can.

use multiversion::multiversion;

/// Compiles a block twice, and picks a copy at run time. What the block calls gains only if it is inlined.
macro_rules! accelerated {
    ($body:block) => {
        $crate::board::cpu::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use accelerated;

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(crate) fn dispatch<T, F: FnOnce() -> T>(body: F) -> T {
    body()
}
