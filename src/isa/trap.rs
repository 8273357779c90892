//! The ways in which an instruction can fail.

use std::fmt;

/// Why a guest was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trap {
    /// It executed `unreachable`.
    Unreachable,
    /// It reached past the end of its memory or of a data segment.
    MemoryOutOfBounds,
    /// It reached past the end of a table or of an element segment.
    TableOutOfBounds,
    /// It called a null table element.
    IndirectCallToNull,
    /// It called a table element of another type than it expected.
    BadSignature,
    /// The result of an integer operation did not fit its type.
    IntegerOverflow,
    /// It divided an integer by zero.
    IntegerDivisionByZero,
    /// It converted NaN to an integer.
    BadConversionToInteger,
    /// A call needed more of the frame budget than was left.
    FrameBudget,
    /// It threw a null exception reference.
    NullException,
    /// It needed more memory than the limit allows.
    MemoryLimit,
    /// It needed more fuel than was left.
    OutOfFuel,
    /// Its deadline passed.
    Timeout,
    /// The host interrupted it.
    Interrupted,
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unreachable => "unreachable executed",
            Self::MemoryOutOfBounds => "out of bounds memory access",
            Self::TableOutOfBounds => "undefined element: out of bounds table access",
            Self::IndirectCallToNull => "uninitialized element",
            Self::BadSignature => "indirect call type mismatch",
            Self::IntegerOverflow => "integer overflow",
            Self::IntegerDivisionByZero => "integer divide by zero",
            Self::BadConversionToInteger => "invalid conversion to integer",
            Self::FrameBudget => "call stack exhausted",
            Self::NullException => "null exception reference",
            Self::MemoryLimit => "over the memory limit",
            Self::OutOfFuel => "out of fuel",
            Self::Timeout => "out of time",
            Self::Interrupted => "interrupted",
        })
    }
}

impl std::error::Error for Trap {}
