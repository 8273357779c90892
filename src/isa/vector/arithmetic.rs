//! The meanings that are more than one standard function applied to each lane.

use num_traits::{AsPrimitive, Float, PrimInt, WrappingAdd, WrappingMul};

use super::V128;
use super::host::{bitmask, interleave, swizzle};
use super::lanes::{Lane, alone, bitselect, compare, map, zip};
use crate::isa::numeric::{eq, lt};

/// Which half of a vector an instruction widens.
pub const LOW: bool = false;
pub const HIGH: bool = true;

/// The bytes of `a` and then `b` at `indices`, which are below 32.
#[inline(always)]
pub fn shuffle(a: V128, b: V128, indices: V128) -> V128 {
    let from_b = swizzle(b, map(|index: u8| index ^ 16)(indices));
    zip(|a: u64, b| a | b)(swizzle(a, indices), from_b)
}

/// Widens the lanes of one half.
#[inline(always)]
pub fn extend<Narrow: Lane + PrimInt, const HALF: bool>(a: V128) -> V128 {
    let signs = compare(lt::<Narrow>)(a, V128::default());
    interleave::<Narrow, HALF>(a, signs)
}

/// Widens the lanes of half a vector, as loaded from memory.
#[inline(always)]
pub fn widen<Narrow: Lane + PrimInt>(half: u64) -> V128 {
    extend::<Narrow, LOW>(alone(half))
}

#[inline(always)]
pub fn extmul<Narrow: Lane + PrimInt, Wide: Lane + WrappingMul, const HALF: bool>(
    a: V128,
    b: V128,
) -> V128 {
    let (a, b) = (extend::<Narrow, HALF>(a), extend::<Narrow, HALF>(b));
    zip(|a: Wide, b| a.wrapping_mul(&b))(a, b)
}

/// Adds the two halves of each lane, which are signed if it is.
#[inline(always)]
pub fn add_pairs<T: Lane + PrimInt + WrappingAdd>(a: V128) -> V128 {
    let half = 4 * size_of::<T>();
    map(|pair: T| (pair >> half).wrapping_add(&(pair << half >> half)))(a)
}

/// The mean, rounded up.
#[inline(always)]
pub fn average<T: AsPrimitive<u32>>(a: T, b: T) -> T
where
    u32: AsPrimitive<T>,
{
    ((a.as_() + b.as_() + 1) >> 1).as_()
}

/// The rounded product of two fractions of 2^15.
#[inline(always)]
pub fn q15_product(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b) + 0x4000) >> 15).min(i16::MAX.into()) as i16
}

#[inline(always)]
pub fn any_true(a: V128) -> bool {
    bitmask::<i8>(compare(eq::<u8>)(a, V128::default())) != 0xFFFF
}

#[inline(always)]
pub fn all_true<T: Lane + PartialEq>(a: V128) -> bool {
    bitmask::<i8>(compare(eq::<T>)(a, V128::default())) == 0
}

#[inline(always)]
pub fn pseudo_min<F: Float>(a: F, b: F) -> F {
    if b < a { b } else { a }
}

#[inline(always)]
pub fn pseudo_max<F: Float>(a: F, b: F) -> F {
    if a < b { b } else { a }
}

/// As [`crate::isa::numeric::min`] in each lane, without branches. Taken both ways round, pseudo
/// minima differ only for NaN and for zeroes, of which the one with the sign bit wins.
#[inline(always)]
pub fn float_min<F: Lane + Float>(a: V128, b: V128) -> V128 {
    let (one, other) = (zip(pseudo_min::<F>)(a, b), zip(pseudo_min::<F>)(b, a));
    unless_nan::<F>(zip(|a: u64, b| a | b)(one, other), a, b)
}

/// As `float_min`, but the zero without the sign bit wins.
#[inline(always)]
pub fn float_max<F: Lane + Float>(a: V128, b: V128) -> V128 {
    let (one, other) = (zip(pseudo_max::<F>)(a, b), zip(pseudo_max::<F>)(b, a));
    unless_nan::<F>(zip(|a: u64, b| a & b)(one, other), a, b)
}

/// `result`, with a quiet NaN in each lane where `a` or `b` has a NaN.
#[inline(always)]
fn unless_nan<F: Lane + Float>(result: V128, a: V128, b: V128) -> V128 {
    let unordered = compare(|a: F, b| a.is_nan() | b.is_nan())(a, b);
    bitselect(zip(F::add)(a, b), result, unordered)
}
