//! Targets that rely on the compiler.

use crate::isa::vector::V128;
#[cfg(not(target_arch = "aarch64"))]
pub use crate::isa::vector::portable::swizzle;
pub use crate::isa::vector::portable::{bitmask, dot, interleave, saturate, truncate_f32};

#[cfg(target_arch = "aarch64")]
pub type Register = std::arch::aarch64::uint8x16_t;
#[cfg(not(target_arch = "aarch64"))]
pub type Register = [u64; 2];

pub fn detect() {}

#[inline(always)]
pub fn in_register(vector: V128) -> V128 {
    vector
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
pub fn swizzle(a: V128, indices: V128) -> V128 {
    // SAFETY: NEON is part of the baseline.
    V128::of(unsafe { std::arch::aarch64::vqtbl1q_u8(a.cast(), indices.cast()) })
}
