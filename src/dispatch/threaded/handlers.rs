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
use std::sync::atomic::{AtomicU16, Ordering};

use super::catalogue::{Catalogue, Node, Pattern, Place, Variant, bank};
use crate::dispatch::execute::{Flow, Machine, Operation, ops};
use crate::dispatch::hints::anything;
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
    pin0: Register,
    pin1: Register,
}

impl Registers {
    #[inline(always)]
    unsafe fn field(&mut self) -> u32 {
        self.cursor += 4;
        self.ip.read(self.cursor - 4)
    }

    /// Notes where the loop stops. A step is known by its number, added to its record's address.
    #[inline(always)]
    unsafe fn note_stop(&self, step: isize) {
        (*self.context).stop = (self.ip.offset(step), self.frame);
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
            registers.pin0.get()
        } else if const { PLACES & Place::Pin1.bit(INDEX) != 0 } {
            registers.pin1.get()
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
            registers.pin0.set(value);
        } else if const { PLACES & Place::Pin1.bit(Pattern::RESULT) != 0 } {
            registers.pin1.set(value);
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
    fn jump(&mut self, ip: Ip) {
        self.0.ip = ip;
    }

    #[inline(always)]
    fn transfer(&mut self, ip: Ip, frame: Frame) {
        (self.0.ip, self.0.frame) = (ip, frame);
        // These are dead now. Saying so frees their registers for the work of the call.
        (self.0.accumulator.0, self.0.pin0.0, self.0.pin1.0) = (anything(), anything(), anything());
    }

    #[inline(always)]
    fn clobber_registers(&mut self) {
        (self.0.accumulator, self.0.pin0, self.0.pin1) = Default::default();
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

/// The rest of a handler's steps, as a type.
///
/// Each way out of a step goes on to the next record by itself. Were they to meet first, the
/// compiler would keep them together, and test again which had been taken.
trait Steps {
    /// Runs them, when `done` steps of the handler have gone before.
    unsafe fn run(registers: &mut Registers, done: isize) -> linkage::Outcome;
}

impl Steps for () {
    #[inline(always)]
    unsafe fn run(registers: &mut Registers, _: isize) -> linkage::Outcome {
        registers.ip = registers.ip.offset(registers.cursor as isize);
        linkage::next(registers)
    }
}

/// The operation `O` with its operands in `PLACES`, and then the steps `Rest`.
struct Then<O, const PLACES: u16, Rest>(PhantomData<(O, Rest)>);

impl<O: Operation, const PLACES: u16, Rest: Steps> Steps for Then<O, PLACES, Rest> {
    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn run(registers: &mut Registers, done: isize) -> linkage::Outcome {
        match O::execute(&mut View::<PLACES>(registers)) {
            Flow::Next => Rest::run(registers, done + 1),
            Flow::Jump => linkage::next(registers),
            Flow::Exit(exit) => linkage::stop(registers, done, exit),
        }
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

// Defines `CATALOGUE`; `HANDLERS`, with each handler's copies side by side; and `FIRST_COPIES`,
// where those of each start.
include!(concat!(env!("OUT_DIR"), "/handlers.rs"));

/// The address of one of the copies of a handler, by its number in the catalogue.
///
/// A jump that always goes to the same place is predicted in less than half the time of one that
/// does not. Handing out the copies in turn gives most records of a hot loop a jump of their own.
#[inline]
pub fn address(handler: u16) -> usize {
    static TURNS: [AtomicU16; FIRST_COPIES.len()] = [const { AtomicU16::new(0) }; _];
    let handler = usize::from(handler);
    // Threads may take the same turn, which costs only a little speed.
    let turn = TURNS[handler].load(Ordering::Relaxed);
    let copy = FIRST_COPIES[handler] + u32::from(turn);
    let is_last = copy + 1 == FIRST_COPIES[handler + 1];
    TURNS[handler].store(if is_last { 0 } else { turn + 1 }, Ordering::Relaxed);
    HANDLERS[copy as usize] as usize
}

/// The return address of a function that was called from outside the loop.
pub fn leave() -> Ip {
    static RECORD: Handler = part0::handler::<Then<ops::Leave, 0, ()>, 0>;
    Ip((&raw const RECORD).cast())
}

/// Runs from the record at `ip`, which finds `result` in the accumulator.
#[inline]
pub unsafe fn run(context: &mut Context, ip: Ip, frame: Frame, result: Option<u64>) -> Exit {
    linkage::run(&mut Registers {
        ip,
        cursor: HANDLER_SIZE,
        frame,
        memory: context.memory,
        context,
        accumulator: Register(result.unwrap_or(0), 0.0, 0.0),
        pin0: Register::default(),
        pin1: Register::default(),
    })
}
