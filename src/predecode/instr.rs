//! The predecoded instruction.

use std::fmt;

use crate::isa::{Op, Shape, ValType};

/// A 64-bit slot of a frame, as its offset in bytes from the frame pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub i32);

impl Slot {
    #[inline]
    pub fn plus(self, slots: u32) -> Slot {
        Slot(self.0 + 8 * slots as i32)
    }

    /// How many slots there are from this one up to `end`.
    #[inline]
    pub fn slots_to(self, end: Slot) -> u32 {
        (end.0 - self.0) as u32 / 8
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.0 / 8)
    }
}

/// Where a source value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Slot(Slot),
    /// A constant, as zero-extended bits; or a vector's index in [`super::Function::vectors`].
    Immediate(u64),
}

/// One register instruction.
///
/// Word 0 is the result's slot, and the sources follow it. A 64-bit constant takes the next word
/// too. Parameters go in the words left over: see [`Shape::parameter_words`].
///
/// An instruction that reads a slot of the operand stack is the last to read that value on its
/// path, unless it [keeps its source](Self::keeps_source).
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Instr {
    pub op: Op,
    /// Bit `n` is set if source `n` is a constant.
    pub flags: u8,
    /// The type of the value that goes to the slot in word 0, if one does.
    pub result: Option<ValType>,
    pub words: [u32; 4],
}

impl Instr {
    const KEEPS_SOURCE: u8 = 0x80;

    #[inline]
    pub const fn new(op: Op) -> Self {
        Self { op, flags: 0, result: None, words: [0; 4] }
    }

    #[inline(always)]
    pub fn with_source(mut self, index: usize, operand: Operand) -> Self {
        match operand {
            Operand::Slot(slot) => {
                self.flags &= !(1 << index);
                self.words[index + 1] = slot.0 as u32;
            }
            Operand::Immediate(bits) => {
                debug_assert!(self.op.takes_immediate(index));
                self.flags |= 1 << index;
                self.words[index + 1] = bits as u32;
                if index < 2 && self.op.is_wide(index) {
                    self.words[index + 2] = (bits >> 32) as u32;
                }
            }
        }
        self
    }

    #[inline(always)]
    pub fn with_result(mut self, slot: Slot, ty: ValType) -> Self {
        self.result = Some(ty);
        self.words[0] = slot.0 as u32;
        self
    }

    #[inline(always)]
    pub fn with_parameters<const N: usize>(mut self, values: [u32; N]) -> Self {
        debug_assert_eq!(self.op.shape().parameter_words().count_ones() as usize, N);
        // Naming the two cases lets the instruction be put together in registers.
        if N == 1 && self.op.shape().parameter_word(0) == 0 {
            self.words[0] = values[0];
        } else {
            self.words[4 - N..].copy_from_slice(&values);
        }
        self
    }

    pub fn keeping_source(mut self) -> Self {
        self.flags |= Self::KEEPS_SOURCE;
        self
    }

    /// Whether the slot that it reads is read again later.
    #[inline]
    pub fn keeps_source(&self) -> bool {
        self.flags & Self::KEEPS_SOURCE != 0
    }

    #[inline(always)]
    pub fn is_immediate(&self, index: usize) -> bool {
        self.flags & (1 << index) != 0
    }

    #[inline(always)]
    pub fn source(&self, index: usize) -> Operand {
        let low = self.words[index + 1];
        if !self.is_immediate(index) {
            Operand::Slot(Slot(low as i32))
        } else if index < 2 && self.op.is_wide(index) {
            Operand::Immediate(u64::from(low) | u64::from(self.words[index + 2]) << 32)
        } else {
            Operand::Immediate(low.into())
        }
    }

    #[inline]
    pub fn sources(&self) -> impl Iterator<Item = Operand> {
        (0..self.op.operand_count()).map(|index| self.source(index))
    }

    /// The words that hold the indices of constant vectors.
    pub fn vector_words(self) -> impl Iterator<Item = usize> {
        let is_vector =
            move |index| self.is_immediate(index) && self.op.operand_type(index).is_vector();
        (1..4).filter(move |word| is_vector(word - 1))
    }

    /// The slot that it writes, and the type of the value.
    #[inline]
    pub fn destination(&self) -> Option<(Slot, ValType)> {
        self.result.map(|ty| (Slot(self.words[0] as i32), ty))
    }

    /// The index of the instruction that it may branch to.
    #[inline]
    pub fn target(&self) -> Option<u32> {
        self.op.shape().has_target().then_some(self.words[0])
    }

    #[inline]
    pub fn set_target(&mut self, target: u32) {
        self.words[0] = target;
    }

    /// How many `Jump`s after this instruction are the entries of its table.
    #[inline]
    pub fn table_len(&self) -> usize {
        if self.op == Op::JumpTable { self.words[0] as usize + 1 } else { 0 }
    }
}

impl fmt::Display for Instr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.op.info();
        if let Some((slot, _)) = self.destination() {
            write!(f, "{slot} = ")?;
        }
        f.write_str(info.name)?;
        for (operand, ty) in self.sources().zip(info.sources) {
            match (operand, ty) {
                (Operand::Slot(slot), _) => write!(f, " {slot}"),
                (Operand::Immediate(bits), ValType::I32) => write!(f, " {}", bits as i32),
                (Operand::Immediate(bits), ValType::F32) => {
                    write!(f, " {:?}", f32::from_bits(bits as u32))
                }
                (Operand::Immediate(bits), ValType::F64) => {
                    write!(f, " {:?}", f64::from_bits(bits))
                }
                (Operand::Immediate(index), ValType::V128) => write!(f, " vector{index}"),
                (Operand::Immediate(bits), _) => write!(f, " {}", bits as i64),
            }?;
        }
        let parameter = |index: usize| self.words[info.shape.parameter_word(index)];
        let slot = |index| Slot(parameter(index) as i32);
        match info.shape {
            Shape::Load | Shape::Store => write!(f, " offset={}", parameter(0) + 1 - info.width),
            Shape::BranchUnary | Shape::BranchBinary | Shape::Jump => {
                write!(f, " -> {}", parameter(0))
            }
            Shape::JumpTable => write!(f, " entries={}", self.table_len()),
            Shape::Call => write!(f, " func={} frame={}", parameter(0), slot(1)),
            Shape::CallIndirect | Shape::CallRef => {
                write!(f, " type={} frame={}", parameter(0), slot(1))
            }
            Shape::CopySlots => {
                write!(f, " to={} from={} count={}", slot(0), slot(1), parameter(2))
            }
            shape if shape.is_tail_call() => write!(f, " {} arguments={}", parameter(0), slot(1)),
            Shape::ZeroSlots => write!(f, " from={} count={}", slot(0), parameter(1)),
            Shape::Service => write!(f, " operands={} {} {}", slot(0), parameter(1), parameter(2)),
            shape if shape.parameter_words() == 0 => Ok(()),
            _ => write!(f, " {}", parameter(0)),
        }
    }
}
