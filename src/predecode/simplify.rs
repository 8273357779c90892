//! Rewrites instructions with a constant operand into one canonical form each. Fewer forms mean
//! that each superinstruction matches more code.

use super::{Instr, Operand};
use crate::isa::Op::*;

/// The canonical form of an instruction with two sources.
#[inline(always)]
pub fn simplify(instr: Instr) -> Instr {
    let Operand::Immediate(bits) = instr.source(1) else { return instr };
    let with = |op, bits| Instr { op, ..instr }.with_source(1, Operand::Immediate(bits));
    let unary = |op| Instr { op, flags: 0, ..instr };
    let word = bits as u32;
    match (instr.op, bits) {
        (I32Sub, _) => with(I32Add, word.wrapping_neg().into()),
        (I64Sub, _) => with(I64Add, bits.wrapping_neg()),
        (I32Rotr, _) => with(I32Rotl, word.wrapping_neg().into()),
        (I64Rotr, _) => with(I64Rotl, bits.wrapping_neg()),
        (I32Eq, 0) => unary(I32Eqz),
        (I32Ne, 0) => unary(I32Nez),
        (I64Eq, 0) => unary(I64Eqz),
        (I64Ne, 0) => unary(I64Nez),
        (BrI32Eq, 0) => unary(BrI32Eqz),
        (BrI32Ne, 0) => unary(BrI32Nez),
        (BrI32LeU, _) if word != u32::MAX => with(BrI32LtU, bits + 1),
        (BrI32GeU, _) if word != 0 => with(BrI32GtU, bits - 1),
        (BrI32LeS, _) if word as i32 != i32::MAX => with(BrI32LtS, word.wrapping_add(1).into()),
        (BrI32GeS, _) if word as i32 != i32::MIN => with(BrI32GtS, word.wrapping_sub(1).into()),
        (BrI64LeU, _) if bits != u64::MAX => with(BrI64LtU, bits + 1),
        (BrI64GeU, _) if bits != 0 => with(BrI64GtU, bits - 1),
        (BrI64LeS, _) if bits as i64 != i64::MAX => with(BrI64LtS, bits.wrapping_add(1)),
        (BrI64GeS, _) if bits as i64 != i64::MIN => with(BrI64GtS, bits.wrapping_sub(1)),
        _ => instr,
    }
}
