//! How operations relate to each other: the identities that the predecoder rewrites by.

use super::Op::{self, *};
use super::ValType;

impl Op {
    /// The operation that gives the same result with its two sources exchanged.
    pub fn mirrored(self) -> Option<Op> {
        #[rustfmt::skip]
        const SYMMETRIC: &[Op] = &[
            I32Add, I32Mul, I32And, I32Or, I32Xor, I32Eq, I32Ne, BrI32Eq, BrI32Ne,
            I64Add, I64Mul, I64And, I64Or, I64Xor, I64Eq, I64Ne, BrI64Eq, BrI64Ne,
            F32Eq, F32Ne, BrF32Eq, BrF32Ne, F64Eq, F64Ne, BrF64Eq, BrF64Ne,
            // These may pick either of two NaN payloads, whichever way round they are written.
            F32Add, F32Mul, F64Add, F64Mul, F32x4Add, F32x4Mul, F64x2Add, F64x2Mul,
            // The common integer operations on vectors.
            V128And, V128Or, V128Xor, I8x16Add, I16x8Add, I32x4Add, I64x2Add,
            I16x8Mul, I32x4Mul, I64x2Mul, I32x4DotI16x8S, I8x16Eq, I16x8Eq, I32x4Eq,
        ];
        #[rustfmt::skip]
        const PAIRS: &[(Op, Op)] = &[
            (I32Sub, I32SubRev), (I32Shl, I32ShlRev), (I64Sub, I64SubRev), (I64Shl, I64ShlRev),
            (F32Sub, F32SubRev), (F32Div, F32DivRev), (F64Sub, F64SubRev), (F64Div, F64DivRev),
            (I32LtS, I32GtS), (I32LtU, I32GtU), (I32LeS, I32GeS), (I32LeU, I32GeU),
            (I64LtS, I64GtS), (I64LtU, I64GtU), (I64LeS, I64GeS), (I64LeU, I64GeU),
            (F32Lt, F32Gt), (F32Le, F32Ge), (F64Lt, F64Gt), (F64Le, F64Ge),
            (BrI32LtS, BrI32GtS), (BrI32LtU, BrI32GtU), (BrI32LeS, BrI32GeS), (BrI32LeU, BrI32GeU),
            (BrI64LtS, BrI64GtS), (BrI64LtU, BrI64GtU), (BrI64LeS, BrI64GeS), (BrI64LeU, BrI64GeU),
            (BrF32Lt, BrF32Gt), (BrF32Le, BrF32Ge), (BrF64Lt, BrF64Gt), (BrF64Le, BrF64Ge),
            (BrF32NotLt, BrF32NotGt), (BrF32NotLe, BrF32NotGe),
            (BrF64NotLt, BrF64NotGt), (BrF64NotLe, BrF64NotGe),
        ];
        static TABLE: Relation = pairing(PAIRS, SYMMETRIC);
        TABLE[self as usize]
    }

    /// The branch that is taken exactly when this one is not.
    pub fn negated(self) -> Option<Op> {
        #[rustfmt::skip]
        const PAIRS: &[(Op, Op)] = &[
            (BrI32Eqz, BrI32Nez), (BrI32Eq, BrI32Ne), (BrI32Test, BrI32NotTest),
            (BrI32LtS, BrI32GeS), (BrI32LtU, BrI32GeU), (BrI32GtS, BrI32LeS), (BrI32GtU, BrI32LeU),
            (BrI64Eqz, BrI64Nez), (BrI64Eq, BrI64Ne),
            (BrI64LtS, BrI64GeS), (BrI64LtU, BrI64GeU), (BrI64GtS, BrI64LeS), (BrI64GtU, BrI64LeU),
            (BrF32Eq, BrF32Ne), (BrF32Lt, BrF32NotLt), (BrF32Le, BrF32NotLe),
            (BrF32Gt, BrF32NotGt), (BrF32Ge, BrF32NotGe),
            (BrF64Eq, BrF64Ne), (BrF64Lt, BrF64NotLt), (BrF64Le, BrF64NotLe),
            (BrF64Gt, BrF64NotGt), (BrF64Ge, BrF64NotGe),
        ];
        static TABLE: Relation = pairing(PAIRS, &[]);
        TABLE[self as usize]
    }

    /// The branch that is taken when this operation's result is not zero.
    #[rustfmt::skip]
    pub fn as_branch(self) -> Option<Op> {
        Some(match self {
            I32Eqz => BrI32Eqz, I32Nez => BrI32Nez, I32Eq => BrI32Eq, I32Ne => BrI32Ne,
            I32LtS => BrI32LtS, I32LtU => BrI32LtU, I32GtS => BrI32GtS, I32GtU => BrI32GtU,
            I32LeS => BrI32LeS, I32LeU => BrI32LeU, I32GeS => BrI32GeS, I32GeU => BrI32GeU,
            I32And => BrI32Test, I32Xor | I32Sub => BrI32Ne,
            I64Eqz => BrI64Eqz, I64Nez => BrI64Nez, I64Eq => BrI64Eq, I64Ne => BrI64Ne,
            I64LtS => BrI64LtS, I64LtU => BrI64LtU, I64GtS => BrI64GtS, I64GtU => BrI64GtU,
            I64LeS => BrI64LeS, I64LeU => BrI64LeU, I64GeS => BrI64GeS, I64GeU => BrI64GeU,
            F32Eq => BrF32Eq, F32Ne => BrF32Ne, F32Lt => BrF32Lt, F32Gt => BrF32Gt,
            F32Le => BrF32Le, F32Ge => BrF32Ge,
            F64Eq => BrF64Eq, F64Ne => BrF64Ne, F64Lt => BrF64Lt, F64Gt => BrF64Gt,
            F64Le => BrF64Le, F64Ge => BrF64Ge,
            _ => return None,
        })
    }

    /// The move for values of a type. References move as plain 64-bit words.
    pub fn move_of(ty: ValType) -> Op {
        by_type(ty, [I32Move, I64Move, F32Move, F64Move, V128Move])
    }

    pub fn select_of(ty: ValType) -> Op {
        by_type(ty, [I32Select, I64Select, F32Select, F64Select, V128Select])
    }

    /// A vector does not return in a register, and must be in place already.
    pub fn return_of(ty: ValType) -> Op {
        by_type(ty, [I32Return, I64Return, F32Return, F64Return, Return])
    }

    pub fn global_get_of(ty: ValType, imported: bool) -> Op {
        let own = [I32GlobalGet, I64GlobalGet, F32GlobalGet, F64GlobalGet, V128GlobalGet];
        let imports = [I32ImportGet, I64ImportGet, F32ImportGet, F64ImportGet, V128ImportGet];
        by_type(ty, if imported { imports } else { own })
    }

    pub fn global_set_of(ty: ValType, imported: bool) -> Op {
        let own = [I32GlobalSet, I64GlobalSet, F32GlobalSet, F64GlobalSet, V128GlobalSet];
        let imports = [I32ImportSet, I64ImportSet, F32ImportSet, F64ImportSet, V128ImportSet];
        by_type(ty, if imported { imports } else { own })
    }
}

type Relation = [Option<Op>; Op::ALL.len()];

/// Maps each operation of a pair to the other, and each of `fixed` to itself.
const fn pairing(mut pairs: &[(Op, Op)], mut fixed: &[Op]) -> Relation {
    let mut table = [None; Op::ALL.len()];
    while let [(first, second), rest @ ..] = pairs {
        table[*first as usize] = Some(*second);
        table[*second as usize] = Some(*first);
        pairs = rest;
    }
    while let [op, rest @ ..] = fixed {
        table[*op as usize] = Some(*op);
        fixed = rest;
    }
    table
}

#[inline]
fn by_type(ty: ValType, [i32, i64, f32, f64, v128]: [Op; 5]) -> Op {
    match ty {
        ValType::I32 => i32,
        ValType::I64 | ValType::FuncRef | ValType::ExternRef | ValType::ExnRef => i64,
        ValType::F32 => f32,
        ValType::F64 => f64,
        ValType::V128 => v128,
    }
}
