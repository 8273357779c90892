//! The instructions of an image's stack code.

use crate::isa::{Op, Shape, ValType};

/// One typed instruction. A branch names its target by its number in the function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instr {
    Unreachable,
    Nop,
    Dup,
    Pop,
    Select,
    Ret,
    /// A value, as zero-extended bits.
    Constant(ValType, u64),
    /// The parameters are the first locals.
    LocalGet(u32),
    LocalSet(u32),
    GlobalGet(u32),
    GlobalSet(u32),
    Call(u32),
    /// Throws a tag, with its values.
    Throw(u32),
    /// Throws again the exception that an `exnref` refers to.
    ThrowRef,
    Jump(u32),
    /// Branches if an `i32`'s being non-zero equals the flag.
    JumpIf(u32, bool),
    /// Branches by an index, and goes on if that is out of range.
    Switch(Box<[u32]>),
    /// A row of the instruction table, other than a load or a store.
    Operation(Op),
    /// A load or a store, and its offset from the address.
    Access(Op, u32),
}

impl Instr {
    /// The instruction for a row of the table. Only loads and stores have a use for `offset`.
    pub fn of(op: Op, offset: u32) -> Self {
        match op.shape() {
            Shape::Load | Shape::Store => Self::Access(op, offset),
            _ => Self::Operation(op),
        }
    }

    pub fn targets(&self) -> &[u32] {
        match self {
            Self::Jump(target) | Self::JumpIf(target, _) => std::slice::from_ref(target),
            Self::Switch(targets) => targets,
            _ => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Jump(target) | Self::JumpIf(target, _) => std::slice::from_mut(target),
            Self::Switch(targets) => targets,
            _ => &mut [],
        }
    }
}

/// Whether an image may hold this row. It has no vectors, and no tables or passive segments for the
/// other services.
pub fn is_allowed(op: Op) -> bool {
    op.info().code.is_some()
        && !op.uses_vectors()
        && (op.shape() != Shape::Service || op == Op::MemoryGrow)
}

pub fn uses_memory(op: Op) -> bool {
    matches!(op.shape(), Shape::Load | Shape::Store | Shape::Bulk | Shape::MemorySize)
        || op == Op::MemoryGrow
}
