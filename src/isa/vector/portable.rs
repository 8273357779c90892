//! The meanings that `host` replaces on x86-64, as they are everywhere else.
#![cfg_attr(target_arch = "x86_64", allow(dead_code, reason = "tests compare `host` with these"))]

use num_traits::{AsPrimitive, Bounded, Signed};

use super::V128;
use super::lanes::{Lane, build, lane, map};

/// The bytes of `a` at `indices`, or zero where an index is out of range.
#[inline(always)]
pub fn swizzle(a: V128, indices: V128) -> V128 {
    map(|index: u8| if index < 16 { lane::<u8>(a, index.into()) } else { 0 })(indices)
}

/// Alternates the lanes of one half of `a` with those of `b`.
#[inline(always)]
pub fn interleave<T: Lane, const HIGH: bool>(a: V128, b: V128) -> V128 {
    let first = if HIGH { T::COUNT / 2 } else { 0 };
    build(T::COUNT, |index| lane::<T>(if index % 2 == 0 { a } else { b }, first + index / 2))
}

/// The sign bit of each lane.
#[inline(always)]
pub fn bitmask<T: Lane + Signed>(a: V128) -> u32 {
    (0..T::COUNT).map(|index| u32::from(lane::<T>(a, index).is_negative()) << index).sum()
}

/// The lanes of `a` and then of `b`, each as the nearest `Narrow`.
#[inline(always)]
pub fn saturate<Wide, Narrow>(a: V128, b: V128) -> V128
where
    Wide: Lane + Ord + From<Narrow> + AsPrimitive<Narrow>,
    Narrow: Lane + Bounded,
{
    build(Narrow::COUNT, |index| {
        let wide: Wide = lane(if index < Wide::COUNT { a } else { b }, index);
        wide.max(Narrow::min_value().into()).min(Narrow::max_value().into()).as_()
    })
}

/// Multiplies 16-bit lanes, and adds adjacent products.
#[inline(always)]
pub fn dot(a: V128, b: V128) -> V128 {
    let product = |index| i32::from(lane::<i16>(a, index)) * i32::from(lane::<i16>(b, index));
    build(4, |index| product(2 * index).wrapping_add(product(2 * index + 1)))
}

#[inline(always)]
pub fn truncate_f32(a: V128) -> V128 {
    map(|a: f32| a as i32)(a)
}
