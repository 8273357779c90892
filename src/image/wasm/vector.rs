//! The vector instructions that are more than a row of the instruction table.

use wasmparser::BinaryReader;

use super::body::memory_operand;
use crate::image::{CodeSink, ImageError};
use crate::isa::Op::{self, *};
use crate::isa::ValType;
use crate::isa::vector::host;

const CONST: u16 = 0xFD0C;
const SHUFFLE: u16 = 0xFD0D;
const SWIZZLE: u16 = 0xFD0E;
const FIRST_ON_LANE: u16 = 0xFD15;
const LAST_ON_LANE: u16 = 0xFD22;
const LOAD8_LANE: u16 = 0xFD54;
const STORE8_LANE: u16 = 0xFD58;
const STORE64_LANE: u16 = 0xFD5B;

/// What loads and stores of one lane are made of, in the order of their codes.
const LANE_ACCESSES: [(Op, Op); 8] = [
    (I32Load8U, I8x16ReplaceLane),
    (I32Load16U, I16x8ReplaceLane),
    (I32Load, I32x4ReplaceLane),
    (I64Load, I64x2ReplaceLane),
    (I32Store8, I8x16ExtractLaneU),
    (I32Store16, I16x8ExtractLaneU),
    (I32Store, I32x4ExtractLane),
    (I64Store, I64x2ExtractLane),
];

/// Turns the constants in an instruction into operands. Gives the code of the row that is then
/// still to be passed on, if one is.
#[inline(never)]
pub fn prepare(
    code: u16,
    reader: &mut BinaryReader<'_>,
    sink: &mut impl CodeSink,
) -> Result<Option<u16>, ImageError> {
    match code {
        CONST => {
            sink.vector_constant(u128::from_le_bytes(read_bytes(reader)?).into());
            return Ok(None);
        }
        SHUFFLE => {
            let indices = read_bytes(reader)?;
            // Compilers write a permutation of one vector this way.
            let uses_first_only = indices.iter().all(|&index| index < 16);
            if uses_first_only {
                sink.discard();
            }
            sink.vector_constant(u128::from_le_bytes(indices).into());
            host::detect();
            return Ok(Some(if uses_first_only { SWIZZLE } else { SHUFFLE }));
        }
        SWIZZLE => host::detect(),
        FIRST_ON_LANE..=LAST_ON_LANE => sink.constant(ValType::I32, reader.read_u8()?.into()),
        LOAD8_LANE..=STORE64_LANE => {
            let (access, on_lane) = LANE_ACCESSES[usize::from(code - LOAD8_LANE)];
            let ((memory, offset), lane) = (memory_operand(reader)?, reader.read_u8()?);
            if code < STORE8_LANE {
                sink.in_memory(memory, |sink| sink.load_lane(access, offset, on_lane, lane));
            } else {
                sink.constant(ValType::I32, lane.into());
                sink.operation(on_lane);
                sink.in_memory(memory, |sink| sink.access(access, offset));
            }
            return Ok(None);
        }
        _ => {}
    }
    Ok(Some(code))
}

fn read_bytes(reader: &mut BinaryReader<'_>) -> Result<[u8; 16], ImageError> {
    Ok(reader.read_bytes(16)?.try_into().expect("as many as were asked for"))
}
