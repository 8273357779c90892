//! The meanings of instructions that the standard library has no function for.

use std::ops::Range;

use num_traits::{Float, NumCast, PrimInt, Signed};

use super::Trap;

#[inline]
pub fn is_zero<T: PrimInt>(a: T) -> bool {
    a.is_zero()
}

#[inline]
pub fn is_not_zero<T: PrimInt>(a: T) -> bool {
    !a.is_zero()
}

#[inline]
pub fn eq<T: PartialEq>(a: T, b: T) -> bool {
    a == b
}

#[inline]
pub fn ne<T: PartialEq>(a: T, b: T) -> bool {
    a != b
}

#[inline]
pub fn lt<T: PartialOrd>(a: T, b: T) -> bool {
    a < b
}

#[inline]
pub fn le<T: PartialOrd>(a: T, b: T) -> bool {
    a <= b
}

#[inline]
pub fn gt<T: PartialOrd>(a: T, b: T) -> bool {
    a > b
}

#[inline]
pub fn ge<T: PartialOrd>(a: T, b: T) -> bool {
    a >= b
}

#[inline]
pub fn div<T: PrimInt>(a: T, b: T) -> Result<T, Trap> {
    if b.is_zero() {
        return Err(Trap::IntegerDivisionByZero);
    }
    a.checked_div(&b).ok_or(Trap::IntegerOverflow)
}

#[inline]
pub fn rem_unsigned<T: PrimInt>(a: T, b: T) -> Result<T, Trap> {
    if b.is_zero() { Err(Trap::IntegerDivisionByZero) } else { Ok(a % b) }
}

/// Unlike the quotient, the remainder of the lowest integer by -1 is defined.
#[inline]
pub fn rem_signed<T: PrimInt + Signed>(a: T, b: T) -> Result<T, Trap> {
    if b == -T::one() { Ok(T::zero()) } else { rem_unsigned(a, b) }
}

/// Drops the fraction, and traps unless the rest fits the integer type.
#[inline]
pub fn truncate<F: Float, I: NumCast>(a: F) -> Result<I, Trap> {
    I::from(a).ok_or(if a.is_nan() { Trap::BadConversionToInteger } else { Trap::IntegerOverflow })
}

/// The result of checked arithmetic, or the trap if there is none.
#[inline]
pub fn fits<T>(result: Option<T>) -> Result<T, Trap> {
    result.ok_or(Trap::IntegerOverflow)
}

/// The same number, if it is in the range of `Narrow`.
#[inline]
pub fn narrow<Narrow: TryFrom<i64>, T: From<Narrow>>(a: i64) -> Result<T, Trap> {
    fits(Narrow::try_from(a).ok().map(T::from))
}

/// The lesser float; NaN if either is, and -0 before +0.
#[inline]
pub fn min<F: Float>(a: F, b: F) -> F {
    if a < b {
        a
    } else if b < a {
        b
    } else if a == b {
        if a.is_sign_negative() { a } else { b }
    } else {
        a + b
    }
}

/// The greater float; NaN if either is, and +0 before -0.
#[inline]
pub fn max<F: Float>(a: F, b: F) -> F {
    if a > b {
        a
    } else if b > a {
        b
    } else if a == b {
        if a.is_sign_negative() { b } else { a }
    } else {
        a + b
    }
}

/// Rounds to the nearest integer, ties to even, and quiets a NaN.
///
/// Baseline x86-64 has no rounding instruction, and a library call would make a handler save every
/// register. Adding the power of two at which floats lose their fraction rounds without one.
#[inline]
pub fn nearest<F: Float>(a: F) -> F {
    let no_fraction = F::epsilon().recip();
    if a.abs() >= no_fraction {
        return a;
    }
    (a.abs() + no_fraction - no_fraction).copysign(a)
}

#[inline]
pub fn floor<F: Float>(a: F) -> F {
    let near = nearest(a);
    near - if near > a { F::one() } else { F::zero() }
}

#[inline]
pub fn ceil<F: Float>(a: F) -> F {
    -floor(-a)
}

#[inline]
pub fn trunc<F: Float>(a: F) -> F {
    floor(a.abs()).copysign(a)
}

/// The `count` items from `start`, if they all lie below `len`.
#[inline]
pub fn span(start: u32, count: u32, len: usize) -> Option<Range<usize>> {
    let end = start as u64 + count as u64;
    (end <= len as u64).then_some(start as usize..end as usize)
}

#[inline]
pub fn memory_copy(memory: &mut [u8], to: u32, from: u32, count: u32) -> Result<(), Trap> {
    let to = span(to, count, memory.len()).ok_or(Trap::MemoryOutOfBounds)?;
    let from = span(from, count, memory.len()).ok_or(Trap::MemoryOutOfBounds)?;
    memory.copy_within(from, to.start);
    Ok(())
}

#[inline]
pub fn memory_fill(memory: &mut [u8], to: u32, byte: u32, count: u32) -> Result<(), Trap> {
    let to = span(to, count, memory.len()).ok_or(Trap::MemoryOutOfBounds)?;
    memory[to].fill(byte as u8);
    Ok(())
}
