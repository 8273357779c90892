//! A vector as an array of numbers, and the ways to apply a scalar function to it.

use std::ops::IndexMut;

use bytemuck::{Pod, Zeroable};
use num_traits::{One, WrappingNeg, Zero};

use super::V128;
use super::host::in_register;

/// A type of number that a vector can be divided into.
pub trait Lane: Pod {
    const COUNT: usize = 16 / size_of::<Self>();

    type Array: Pod + IndexMut<usize, Output = Self>;

    /// The unsigned integer of the same size.
    type Mask: Lane + Zero + One + WrappingNeg;
}

macro_rules! lanes {
    ($($count:literal $mask:ty: $($lane:ty)*;)*) => {$($(
        impl Lane for $lane {
            type Array = [$lane; $count];
            type Mask = $mask;
        }
    )*)*};
}

lanes! {
    16 u8: u8 i8;
    8 u16: u16 i16;
    4 u32: u32 i32 f32;
    2 u64: u64 i64 f64;
}

#[inline(always)]
pub fn lane<T: Lane>(vector: V128, index: usize) -> T {
    vector.cast::<T::Array>()[index % T::COUNT]
}

/// The vector whose first `count` lanes are given by `lane`. The rest are zero.
#[inline(always)]
pub fn build<T: Lane>(count: usize, lane: impl Fn(usize) -> T) -> V128 {
    let mut lanes = T::Array::zeroed();
    for index in 0..count {
        lanes[index] = lane(index);
    }
    in_register(V128::of(lanes))
}

/// Where the lanes of source and result differ in size, it works on the low ones.
#[inline(always)]
pub fn map<A: Lane, R: Lane>(f: impl Fn(A) -> R) -> impl FnOnce(V128) -> V128 {
    #[inline(always)]
    move |a| build(A::COUNT.min(R::COUNT), |index| f(lane(a, index)))
}

#[inline(always)]
pub fn zip<A: Lane, R: Lane>(f: impl Fn(A, A) -> R) -> impl FnOnce(V128, V128) -> V128 {
    #[inline(always)]
    move |a, b| build(R::COUNT, |index| f(lane(a, index), lane(b, index)))
}

/// Gives lanes of all ones where the test holds, and of zeroes elsewhere.
#[inline(always)]
pub fn compare<T: Lane>(test: impl Fn(T, T) -> bool) -> impl FnOnce(V128, V128) -> V128 {
    zip(move |a, b| if test(a, b) { T::Mask::one().wrapping_neg() } else { T::Mask::zero() })
}

#[inline(always)]
pub fn shift<T: Lane>(f: impl Fn(T, u32) -> T) -> impl FnOnce(V128, u32) -> V128 {
    #[inline(always)]
    move |a, count| map(|lane| f(lane, count))(a)
}

#[inline(always)]
pub fn splat<T: Lane>(value: T) -> V128 {
    build(T::COUNT, |_| value)
}

/// The vector with `value` in its first lane, and zeroes in the others.
#[inline(always)]
pub fn alone<T: Lane>(value: T) -> V128 {
    build(1, |_| value)
}

#[inline(always)]
pub fn extract<T: Lane, R: From<T>>(vector: V128, index: u32) -> R {
    lane::<T>(vector, index as usize).into()
}

/// A mask picks the lane: storing it into the vector in memory would stall the load that follows.
#[inline(always)]
pub fn replace<T: Lane>(vector: V128, value: T, index: u32) -> V128 {
    let masks = const { &lane_masks(size_of::<T>()) };
    bitselect(splat(value), vector, V128::of(masks[index as usize % T::COUNT]))
}

/// For each lane of `size` bytes, the vector that has only its bits set.
const fn lane_masks(size: usize) -> [[u8; 16]; 16] {
    let (mut masks, mut byte) = ([[0; 16]; 16], 0);
    while byte < 16 {
        masks[byte / size][byte] = u8::MAX;
        byte += 1;
    }
    masks
}

/// The bits of `a` where `mask` has ones, and those of `b` elsewhere.
#[inline(always)]
pub fn bitselect(a: V128, b: V128, mask: V128) -> V128 {
    build(2, |index| {
        let [a, b, mask]: [u64; 3] = [lane(a, index), lane(b, index), lane(mask, index)];
        a & mask | b & !mask
    })
}
