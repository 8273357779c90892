//! The vector type.

use std::fmt;

use bytemuck::{Pod, cast};

use super::host::Register;

/// A 128-bit vector. As an integer, it has its first lane in the lowest bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct V128(Register);

impl V128 {
    /// Its bits.
    #[inline]
    pub fn as_u128(self) -> u128 {
        self.cast()
    }

    /// The vector with the same 16 bytes as `value`.
    #[inline(always)]
    pub(crate) fn of(value: impl Pod) -> Self {
        Self(cast(value))
    }

    #[inline(always)]
    pub(crate) fn cast<T: Pod>(self) -> T {
        cast(self.0)
    }
}

impl From<u128> for V128 {
    #[inline]
    fn from(bits: u128) -> Self {
        Self::of(bits)
    }
}

impl Default for V128 {
    #[inline(always)]
    fn default() -> Self {
        Self::of(0u128)
    }
}

impl PartialEq for V128 {
    fn eq(&self, other: &Self) -> bool {
        self.as_u128() == other.as_u128()
    }
}

impl Eq for V128 {}

impl fmt::Display for V128 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#034x}", self.as_u128())
    }
}

impl fmt::Debug for V128 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
