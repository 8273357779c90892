//! SSE2, and the byte shuffle of SSSE3.

use std::arch::asm;
use std::arch::x86_64::*;
use std::hint::cold_path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use num_traits::Bounded;

use crate::isa::numeric::eq;
use crate::isa::vector::V128;
use crate::isa::vector::arithmetic::any_true;
use crate::isa::vector::lanes::{Lane, bitselect, compare, lane, map, splat};

/// Held as integers, single floats are compared in two halves.
pub type Register = __m128;

/// The standard library's test may make a call, for which a handler would save every register.
static HAS_SSSE3: AtomicBool = AtomicBool::new(false);

/// Lets the meanings use instructions beyond the baseline. They are right without it, but slower.
#[inline]
pub fn detect() {
    // Threads that run vector code read the flag all the time, so it is not written again.
    if !HAS_SSSE3.load(Relaxed) && is_x86_feature_detected!("ssse3") {
        HAS_SSSE3.store(true, Relaxed);
    }
}

/// The same vector, whole. Otherwise the compiler follows each lane from one step of a handler to
/// the next, and may fail to put them together again.
#[inline(always)]
pub fn in_register(vector: V128) -> V128 {
    let mut register: Register = vector.cast();
    // SAFETY: there is no instruction.
    unsafe {
        asm!("/* {} */", inout(xmm_reg) register, options(pure, nomem, nostack, preserves_flags));
    }
    V128::of(register)
}

#[inline(always)]
pub fn swizzle(a: V128, indices: V128) -> V128 {
    if !HAS_SSSE3.load(Relaxed) {
        cold_path();
        return swizzle_by_steps(a, indices);
    }
    let mut bytes: Register = a.cast();
    // SAFETY: `detect` found SSSE3. The intrinsic would not be inlined.
    unsafe {
        // It gives zero where an index has its top bit set.
        let indices = _mm_adds_epu8(indices.cast(), _mm_set1_epi8(0x70));
        asm!("pshufb {}, {}", inout(xmm_reg) bytes, in(xmm_reg) indices,
            options(nomem, nostack, preserves_flags));
    }
    V128::of(bytes)
}

/// Takes one byte of `rest` at a time. Unrolled, it would be most of the code of a handler.
#[inline(always)]
pub fn swizzle_by_steps(mut rest: V128, mut indices: V128) -> V128 {
    let mut result = V128::default();
    while any_true(rest) {
        let wanted = compare(eq::<u8>)(indices, V128::default());
        result = bitselect(splat(lane::<u8>(rest, 0)), result, wanted);
        indices = map(|index: u8| index.wrapping_sub(1))(indices);
        // SAFETY: SSE2.
        rest = V128::of(unsafe { _mm_srli_si128::<1>(rest.cast()) });
    }
    result
}

#[inline(always)]
pub fn interleave<T: Lane, const HIGH: bool>(a: V128, b: V128) -> V128 {
    let (a, b) = (a.cast(), b.cast());
    // SAFETY: SSE2.
    V128::of(unsafe {
        match (size_of::<T>(), HIGH) {
            (1, false) => _mm_unpacklo_epi8(a, b),
            (1, true) => _mm_unpackhi_epi8(a, b),
            (2, false) => _mm_unpacklo_epi16(a, b),
            (2, true) => _mm_unpackhi_epi16(a, b),
            (_, false) => _mm_unpacklo_epi32(a, b),
            (_, true) => _mm_unpackhi_epi32(a, b),
        }
    })
}

#[inline(always)]
pub fn bitmask<T: Lane>(a: V128) -> u32 {
    // SAFETY: SSE2.
    let mask = unsafe {
        match size_of::<T>() {
            1 => _mm_movemask_epi8(a.cast()),
            2 => _mm_movemask_epi8(_mm_packs_epi16(a.cast(), _mm_setzero_si128())),
            4 => _mm_movemask_ps(a.cast()),
            _ => _mm_movemask_pd(a.cast()),
        }
    };
    mask as u32
}

#[inline(always)]
pub fn saturate<Wide: Lane, Narrow: Lane + Bounded + Into<i32>>(a: V128, b: V128) -> V128 {
    let (a, b) = (a.cast(), b.cast());
    // SAFETY: SSE2.
    V128::of(unsafe {
        match (size_of::<Wide>(), Narrow::min_value().into() < 0) {
            (2, true) => _mm_packs_epi16(a, b),
            (2, false) => _mm_packus_epi16(a, b),
            (_, true) => _mm_packs_epi32(a, b),
            // There is only the signed instruction, so the range is moved there and back.
            (_, false) => {
                let lower = |x| {
                    let positive = _mm_andnot_si128(_mm_srai_epi32::<31>(x), x);
                    _mm_sub_epi32(positive, _mm_set1_epi32(0x8000))
                };
                _mm_xor_si128(_mm_packs_epi32(lower(a), lower(b)), _mm_set1_epi16(i16::MIN))
            }
        }
    })
}

#[inline(always)]
pub fn dot(a: V128, b: V128) -> V128 {
    // SAFETY: SSE2.
    V128::of(unsafe { _mm_madd_epi16(a.cast(), b.cast()) })
}

#[inline(always)]
pub fn truncate_f32(a: V128) -> V128 {
    let a = a.cast();
    // SAFETY: SSE2.
    V128::of(unsafe {
        // Whatever does not fit becomes the lowest integer, whose complement is the highest.
        let too_high = _mm_cmpge_ps(a, _mm_set1_ps(-(i32::MIN as f32)));
        let numbers = _mm_and_ps(a, _mm_cmpord_ps(a, a));
        _mm_xor_si128(_mm_cvttps_epi32(numbers), _mm_castps_si128(too_high))
    })
}
