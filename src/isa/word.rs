//! The Rust types in which meanings are written, and how each sits in a slot or a register.

use super::{V128, ValType};

/// A Rust type that stands for a value of the machine.
pub trait Word: Copy {
    /// The machine type.
    const TYPE: ValType;

    /// Reads a value from its bits.
    fn from_bits(bits: u64) -> Self;

    /// The bits of a value, zero-extended.
    fn to_bits(self) -> u64;

    /// Reads a value from a vector register.
    fn from_vector(_: V128) -> Self {
        unreachable!("only a vector is kept there")
    }

    fn to_vector(self) -> V128 {
        unreachable!("only a vector is kept there")
    }
}

impl Word for V128 {
    const TYPE: ValType = ValType::V128;

    fn from_bits(_: u64) -> Self {
        unreachable!("a vector has more bits")
    }

    fn to_bits(self) -> u64 {
        unreachable!("a vector has more bits")
    }

    #[inline(always)]
    fn from_vector(vector: V128) -> Self {
        vector
    }

    #[inline(always)]
    fn to_vector(self) -> V128 {
        self
    }
}

/// An `i32` used as a memory address. Registers hold it zero-extended, so it is read whole.
#[derive(Clone, Copy)]
pub struct Address(pub u64);

macro_rules! words {
    ($($rust:ty: $machine:ident, $from:expr, $to:expr;)*) => {$(
        impl Word for $rust {
            const TYPE: ValType = ValType::$machine;

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                ($from)(bits)
            }

            #[inline(always)]
            fn to_bits(self) -> u64 {
                ($to)(self)
            }
        }
    )*};
}

words! {
    bool: I32, |bits| bits as u32 != 0, u64::from;
    u32: I32, |bits| bits as u32, u64::from;
    i32: I32, |bits| bits as i32, |value| value as u32 as u64;
    u64: I64, |bits| bits, |value| value;
    i64: I64, |bits| bits as i64, |value| value as u64;
    f32: F32, |bits| f32::from_bits(bits as u32), |value| f32::to_bits(value) as u64;
    f64: F64, f64::from_bits, f64::to_bits;
    Address: I32, Address, |Address(bits)| bits;
}
