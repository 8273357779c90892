//! Checks of all that the back ends take on trust, made in builds with debug assertions.
//!
//! An instruction names its slots and targets outright, so checking each instruction once covers
//! every access that it can ever make.

use super::{Function, HEADER_SIZE, Instr, Operand, Slot};
use crate::image::{Declarations, GLOBAL_SLOTS};
use crate::isa::Shape;

/// Panics unless the code of `func` keeps to its frame, its own instructions and its instance.
pub fn audit(function: &Function, declared: &Declarations, func: u32) {
    let audit =
        Audit { function, declared, shared: declared.func_type(func).shared_slots() as i64 };
    for (index, instr) in function.code.iter().enumerate() {
        assert!(audit.accepts(index, instr), "func[{func}], instruction {index}: {instr}");
    }
    assert!(function.code.last().is_some_and(|last| last.op.shape().is_terminator()));
    assert!(function.landings().all(|landing| (landing as usize) < function.code.len()));
}

struct Audit<'a> {
    function: &'a Function,
    declared: &'a Declarations,
    shared: i64,
}

impl Audit<'_> {
    fn accepts(&self, index: usize, instr: &Instr) -> bool {
        let Function { code, vectors, .. } = self.function;
        let source_fits = |(number, operand)| match operand {
            Operand::Slot(slot) => self.holds(slot, instr.op.operand_type(number).slots()),
            Operand::Immediate(_) => instr.op.takes_immediate(number),
        };
        let entries = code.get(index + 1..index + 1 + instr.table_len());
        instr.sources().enumerate().all(source_fits)
            && instr.destination().is_none_or(|(slot, ty)| self.holds(slot, ty.slots()))
            && instr.vector_words().all(|word| (instr.words[word] as usize) < vectors.len())
            && instr.target().is_none_or(|target| (target as usize) < code.len())
            && entries.is_some_and(|entries| entries.iter().all(|e| e.op.shape() == Shape::Jump))
            && self.accepts_parameters(instr)
    }

    fn accepts_parameters(&self, instr: &Instr) -> bool {
        let (declared, shape) = (self.declared, instr.op.shape());
        let parameter = |index| instr.words[shape.parameter_word(index)];
        let slot = |index| Slot(parameter(index) as i32);
        let callee = || match shape {
            Shape::Call | Shape::TailCall => declared.func_type(parameter(0)).layout(),
            _ => declared.types.get(parameter(0)).layout(),
        };
        match shape {
            Shape::Load | Shape::Store => parameter(0) >= instr.op.info().width - 1,
            Shape::GlobalGet | Shape::GlobalSet => {
                parameter(0) as usize + GLOBAL_SLOTS <= GLOBAL_SLOTS * declared.global_values.len()
            }
            Shape::ImportGet | Shape::ImportSet => parameter(0) < declared.imported_globals(),
            Shape::UseMemory => (parameter(0) as usize) < declared.memories.len(),
            Shape::ZeroSlots => self.holds(slot(0), parameter(1) as usize),
            Shape::CopySlots => {
                [0, 1].iter().all(|&index| self.holds(slot(index), parameter(2) as usize))
            }
            _ if shape.is_call() => {
                let first = Slot(slot(1).0 - 8 * callee().shared as i32);
                first >= self.function.temporaries && self.holds(first, callee().shared as usize)
            }
            _ if shape.is_tail_call() => {
                let count = callee().params as usize + usize::from(shape != Shape::TailCall);
                self.holds(slot(1), count) && i64::from(slot(2).0) == -8 * self.shared
            }
            _ => true,
        }
    }

    /// Whether `count` slots from `first` are all below the header, or all above it, in the frame.
    fn holds(&self, first: Slot, count: usize) -> bool {
        let (start, end) = (i64::from(first.0), i64::from(first.0) + 8 * count as i64);
        let is_shared = start >= -8 * self.shared && end <= 0;
        let is_own = start >= HEADER_SIZE.into() && end <= self.function.frame_size().into();
        start % 8 == 0 && (is_shared || is_own)
    }
}
