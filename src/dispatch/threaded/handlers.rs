//! The handlers: how a sequence of steps runs, and how it hands over to the next record.
//!
//! Where the build script knows that the compiler turns a final call into a jump (`tail_calls`),
//! the machine's registers are a handler's arguments. Elsewhere handlers return to a trampoline.
//!
//! # Contract
//!
//! That of [`crate::dispatch::execute`], for records from `emit`. A step reads an accumulator or a
//! pin only where `lower` found that it holds the operand, and integers are zero-extended there.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

use std::marker::PhantomData;

use super::catalogue::{Catalogue, Node, Pattern, Place, Variant, bank};
use crate::dispatch::execute::{Flow, Machine, Operation, ops};
use crate::isa::word::Word;
use crate::runtime::{Context, Exit, Frame, Ip, MemoryView};

/// The bytes of a record that hold the handler's address.
const HANDLER_SIZE: usize = 8;

/// One register for each bank. See [`bank`].
#[derive(Clone, Copy, Default)]
struct Register(u64, f32, f64);

impl Register {
    #[inline(always)]
    fn get<T: Word>(self) -> T {
        T::from_bits(match const { bank(T::TYPE) } {
            0 => self.0,
            1 => self.1.to_bits() as u64,
            _ => self.2.to_bits(),
        })
    }

    #[inline(always)]
    fn set<T: Word>(&mut self, value: T) {
        match const { bank(T::TYPE) } {
            0 => self.0 = value.to_bits(),
            1 => self.1 = f32::from_bits(value.to_bits() as u32),
            _ => self.2 = f64::from_bits(value.to_bits()),
        }
    }
}

#[derive(Clone, Copy)]
struct Registers {
    /// The record being run.
    ip: Ip,
    /// How far into the record its fields have been read. The compiler works this out.
    cursor: usize,
    frame: Frame,
    memory: MemoryView,
    context: *mut Context,
    accumulator: Register,
    pins: [Register; 2],
}

impl Registers {
    #[inline(always)]
    unsafe fn field(&mut self) -> u32 {
        self.cursor += 4;
        self.ip.read(self.cursor - 4)
    }
}

/// The registers as a step sees them, which has its operands in [`Pattern::places`] and constants
/// for its other sources.
struct View<'a, const PLACES: u16>(&'a mut Registers);

impl<const PLACES: u16> Machine for View<'_, PLACES> {
    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn source<T: Word, const INDEX: usize>(&mut self) -> T {
        let registers = &mut *self.0;
        if const { PLACES & Place::Accumulator.bit(INDEX) != 0 } {
            registers.accumulator.get()
        } else if const { PLACES & Place::Pin0.bit(INDEX) != 0 } {
            registers.pins[0].get()
        } else if const { PLACES & Place::Pin1.bit(INDEX) != 0 } {
            registers.pins[1].get()
        } else if const { PLACES & Place::Slot.bit(INDEX) != 0 } {
            Frame::load(registers.frame.slot(registers.field()))
        } else {
            let constant = Frame::load(registers.ip.0.add(registers.cursor));
            registers.cursor += const { T::TYPE.size() };
            constant
        }
    }

    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn parameter(&mut self, _word: usize) -> u32 {
        self.0.field()
    }

    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn set_result<T: Word>(&mut self, value: T) {
        let registers = &mut *self.0;
        if const { PLACES & Place::Pin0.bit(Pattern::RESULT) != 0 } {
            registers.pins[0].set(value);
        } else if const { PLACES & Place::Pin1.bit(Pattern::RESULT) != 0 } {
            registers.pins[1].set(value);
        } else {
            registers.accumulator.set(value);
            if const { PLACES & Place::Slot.bit(Pattern::RESULT) != 0 } {
                Frame::store(registers.frame.slot(registers.field()), value);
            }
        }
    }

    #[inline(always)]
    unsafe fn table_target(&mut self, index: u32) -> Ip {
        self.0.ip.offset(self.0.ip.read::<i32>(self.0.cursor + 4 * index as usize) as isize)
    }

    #[inline(always)]
    fn position(&self) -> Ip {
        self.0.ip
    }

    #[inline(always)]
    fn following(&self) -> Ip {
        self.0.ip.offset(self.0.cursor as isize)
    }

    #[inline(always)]
    fn go(&mut self, ip: Ip, frame: Frame) {
        (self.0.ip, self.0.frame) = (ip, frame);
    }

    #[inline(always)]
    unsafe fn deliver(&mut self, bits: u64) {
        self.0.accumulator.set(bits);
    }

    #[inline(always)]
    unsafe fn delivered(&self) -> u64 {
        self.0.accumulator.get()
    }

    #[inline(always)]
    fn frame(&self) -> Frame {
        self.0.frame
    }

    #[inline(always)]
    fn memory(&self) -> MemoryView {
        self.0.memory
    }

    #[inline(always)]
    unsafe fn context(&mut self) -> &mut Context {
        &mut *self.0.context
    }
}

/// The steps of a handler, as a type.
trait Steps {
    const COUNT: isize;

    /// On an exit, leaves the instruction pointer at the record plus the number of the step.
    unsafe fn run(registers: &mut Registers) -> Flow;
}

impl Steps for () {
    const COUNT: isize = 0;

    #[inline(always)]
    unsafe fn run(_: &mut Registers) -> Flow {
        Flow::Next
    }
}

/// The steps `Before`, and then the operation `O` with its operands in `PLACES`.
struct Then<Before, O, const PLACES: u16>(PhantomData<(Before, O)>);

impl<Before: Steps, O: Operation, const PLACES: u16> Steps for Then<Before, O, PLACES> {
    const COUNT: isize = Before::COUNT + 1;

    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn run(registers: &mut Registers) -> Flow {
        let flow = Before::run(registers);
        let Flow::Next = flow else { return flow };
        let flow = O::execute(&mut View::<PLACES>(registers));
        if let Flow::Exit(_) = flow {
            registers.ip = registers.ip.offset(Before::COUNT);
        }
        flow
    }
}

#[cfg(tail_calls)]
#[macro_use]
#[path = "tail_calls.rs"]
mod linkage;

#[cfg(not(tail_calls))]
#[macro_use]
#[path = "trampoline.rs"]
mod linkage;

use linkage::Handler;

// Defines `CATALOGUE`, and `HANDLERS` in the same order.
include!(concat!(env!("OUT_DIR"), "/handlers.rs"));

/// The address of a handler, by its number in the catalogue.
#[inline]
pub fn address(handler: u16) -> usize {
    HANDLERS[usize::from(handler)] as usize
}

/// The return address of a function that was called from outside the loop.
pub fn leave() -> Ip {
    static RECORD: Handler = part0::handler::<Then<(), ops::Leave, 0>>;
    Ip((&raw const RECORD).cast())
}

/// Runs from the record at `ip`, which finds `result` in the accumulator.
#[inline]
pub unsafe fn run(context: &mut Context, ip: Ip, frame: Frame, result: Option<u64>) -> Exit {
    let accumulator = Register(result.unwrap_or(0), 0.0, 0.0);
    let (memory, pins) = (context.memory, Default::default());
    linkage::run(Registers { ip, cursor: HANDLER_SIZE, frame, memory, context, accumulator, pins })
}
