//! Instructions as bytes.

use wasmparser::BinaryReader;

use super::layout::{record, unknown};
use super::{Instr, corrupt, is_allowed};
use crate::image::ImageError;
use crate::isa::{Op, ValType};

// The opcodes that are not rows of the instruction table.
const UNREACHABLE: u8 = 0x00;
const NOP: u8 = 0x01;
const DUP: u8 = 0x02;
const THROW: u8 = 0x08;
const THROW_REF: u8 = 0x0A;
const BR_FALSE: u8 = 0x0B;
const BR: u8 = 0x0C;
const BR_TRUE: u8 = 0x0D;
const SWITCH: u8 = 0x0E;
const RET: u8 = 0x0F;
const CALL: u8 = 0x10;
const POP: u8 = 0x1A;
const SELECT: u8 = 0x1B;
const LOCAL_GET: u8 = 0x20;
const LOCAL_SET: u8 = 0x21;
const GLOBAL_GET: u8 = 0x23;
const GLOBAL_SET: u8 = 0x24;
const I32_CONSTANT: u8 = 0x41;
const I64_CONSTANT: u8 = 0x42;
const F32_CONSTANT: u8 = 0x43;
const F64_CONSTANT: u8 = 0x44;

/// From here up, a byte is the first of a two-byte opcode.
const FIRST_PREFIX: u8 = 0xF0;

/// Appends `instr` to `code`. `pool` gives the index of a 64-bit value among the constants.
pub fn encode(instr: &Instr, code: &mut Vec<u8>, pool: impl FnOnce(u64) -> u32) {
    let mut put = |opcode: &[u8], operands: &[u32]| {
        code.extend(opcode);
        for &operand in operands {
            let (bytes, size) = leb128fmt::encode_u32(operand).expect("five bytes hold 32 bits");
            code.extend(&bytes[..size]);
        }
    };
    let mut put_row = |op: Op, operands: &[u32]| {
        let opcode = op.info().code.expect("a row that images have").to_be_bytes();
        put(opcode.strip_prefix(&[0]).unwrap_or(&opcode), operands);
    };
    match *instr {
        Instr::Operation(op) => put_row(op, &[]),
        Instr::Access(op, offset) => put_row(op, &[offset]),
        Instr::Unreachable => put(&[UNREACHABLE], &[]),
        Instr::Nop => put(&[NOP], &[]),
        Instr::Dup => put(&[DUP], &[]),
        Instr::Pop => put(&[POP], &[]),
        Instr::Select => put(&[SELECT], &[]),
        Instr::Ret => put(&[RET], &[]),
        Instr::Constant(ValType::I32, bits) => put(&[I32_CONSTANT], &[bits as u32]),
        Instr::Constant(ValType::F32, bits) => put(&[F32_CONSTANT], &[bits as u32]),
        Instr::Constant(ValType::F64, bits) => put(&[F64_CONSTANT], &[pool(bits)]),
        Instr::Constant(_, bits) => put(&[I64_CONSTANT], &[pool(bits)]),
        Instr::LocalGet(local) => put(&[LOCAL_GET], &[local]),
        Instr::LocalSet(local) => put(&[LOCAL_SET], &[local]),
        Instr::GlobalGet(global) => put(&[GLOBAL_GET], &[global]),
        Instr::GlobalSet(global) => put(&[GLOBAL_SET], &[global]),
        Instr::Call(func) => put(&[CALL], &[func]),
        Instr::Throw(tag) => put(&[THROW], &[tag]),
        Instr::ThrowRef => put(&[THROW_REF], &[]),
        Instr::Jump(target) => put(&[BR], &[target]),
        Instr::JumpIf(target, when) => put(&[if when { BR_TRUE } else { BR_FALSE }], &[target]),
        Instr::Switch(ref targets) => {
            put(&[SWITCH], &[targets.len() as u32]);
            put(&[], targets);
        }
    }
}

/// Reads one instruction. `constants` is the section of that name.
pub fn decode(reader: &mut BinaryReader<'_>, constants: &[u8]) -> Result<Instr, ImageError> {
    let pooled = |index: u32| match record(constants, index as usize) {
        Some([low, high]) => Ok(u64::from(high) << 32 | u64::from(low)),
        None => Err(corrupt(format!("there is no constant {index}"))),
    };
    Ok(match reader.read_u8()? {
        UNREACHABLE => Instr::Unreachable,
        NOP => Instr::Nop,
        DUP => Instr::Dup,
        POP => Instr::Pop,
        SELECT => Instr::Select,
        RET => Instr::Ret,
        I32_CONSTANT => Instr::Constant(ValType::I32, reader.read_var_u32()?.into()),
        F32_CONSTANT => Instr::Constant(ValType::F32, reader.read_var_u32()?.into()),
        I64_CONSTANT => Instr::Constant(ValType::I64, pooled(reader.read_var_u32()?)?),
        F64_CONSTANT => Instr::Constant(ValType::F64, pooled(reader.read_var_u32()?)?),
        LOCAL_GET => Instr::LocalGet(reader.read_var_u32()?),
        LOCAL_SET => Instr::LocalSet(reader.read_var_u32()?),
        GLOBAL_GET => Instr::GlobalGet(reader.read_var_u32()?),
        GLOBAL_SET => Instr::GlobalSet(reader.read_var_u32()?),
        CALL => Instr::Call(reader.read_var_u32()?),
        THROW => Instr::Throw(reader.read_var_u32()?),
        THROW_REF => Instr::ThrowRef,
        BR => Instr::Jump(reader.read_var_u32()?),
        BR_TRUE => Instr::JumpIf(reader.read_var_u32()?, true),
        BR_FALSE => Instr::JumpIf(reader.read_var_u32()?, false),
        SWITCH => {
            // Collecting results reserves nothing, so a false count only runs into the end.
            let count = reader.read_var_u32()?;
            Instr::Switch((0..count).map(|_| reader.read_var_u32()).collect::<Result<_, _>>()?)
        }
        prefix @ FIRST_PREFIX.. => row(u16::from_be_bytes([prefix, reader.read_u8()?]), reader)?,
        opcode => row(opcode.into(), reader)?,
    })
}

fn row(code: u16, reader: &mut BinaryReader<'_>) -> Result<Instr, ImageError> {
    let op = Op::from_code(code).filter(|&op| is_allowed(op));
    let mut instr = Instr::of(op.ok_or_else(|| unknown("opcode", code.into()))?, 0);
    if let Instr::Access(_, offset) = &mut instr {
        *offset = reader.read_var_u32()?;
    }
    Ok(instr)
}
