//! The handlers: how a sequence of steps runs, and how it hands over to the next record.
//!
//! Where the build script knows that the compiler turns a final call into a jump (`tail_calls`),
//! the machine's registers are a handler's arguments. Elsewhere handlers return to a trampoline.
//!
//! # Contract
//!
//! That of [`crate::dispatch::execute`], for records from `emit`. A step reads an accumulator or a
//! pin only where `lower` found that it holds the operand, and an `i32` is zero-extended there.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

use std::marker::PhantomData;

use super::catalogue::{Catalogue, Node, Pattern, Place, Variant};
use crate::dispatch::execute::{Flow, Machine, Operation, ops};
use crate::dispatch::hints::{anything, opaque, opaque_pointer};
use crate::isa::V128;
use crate::isa::word::Word;
use crate::runtime::{Context, Exit, Frame, Ip, MemoryView};

/// The bytes of a record that hold the handler's address.
const HANDLER_SIZE: usize = 8;

/// A register for each type of float.
#[derive(Clone, Copy, Default)]
struct Floats(f32, f64);

impl Floats {
    #[inline(always)]
    fn get<T: Word>(self) -> T {
        T::from_bits(if const { T::TYPE.size() == 4 } {
            self.0.to_bits() as u64
        } else {
            self.1.to_bits()
        })
    }

    #[inline(always)]
    fn set<T: Word>(&mut self, value: T) {
        if const { T::TYPE.size() == 4 } {
            self.0 = f32::from_bits(value.to_bits() as u32);
        } else {
            self.1 = f64::from_bits(value.to_bits());
        }
    }
}

/// What handlers pass to each other.
#[derive(Clone, Copy)]
struct Registers {
    /// The record being run.
    ip: Ip,
    frame: Frame,
    memory: MemoryView,
    context: linkage::ContextPointer,
    accumulator: u64,
    float_accumulator: Floats,
    /// The accumulator for vectors.
    vector: V128,
    pin0: Floats,
    pin1: Floats,
}

/// A handler's progress through its record. The compiler works all of it out but `pair`.
struct State {
    registers: Registers,
    /// The offset of the next field, and of the end of the record.
    cursor: usize,
    end: usize,
    /// The two fields that were loaded last.
    pair: u64,
    /// The number of the step.
    step: isize,
}

impl State {
    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn run<S: Steps>(registers: Registers) -> linkage::Outcome {
        let end = HANDLER_SIZE + S::SIZE;
        S::run(&mut Self { registers, cursor: HANDLER_SIZE, end, pair: 0, step: 0 })
    }

    /// Fields are loaded in pairs: handlers run out of memory accesses before arithmetic.
    #[inline(always)]
    unsafe fn field(&mut self) -> u32 {
        let offset = self.cursor;
        self.cursor += 4;
        if offset % 8 == 4 {
            (self.pair >> 32) as u32
        } else if self.cursor == self.end {
            self.registers.ip.read(offset)
        } else {
            self.pair = opaque(self.registers.ip.read(offset));
            self.pair as u32
        }
    }

    #[inline(always)]
    unsafe fn wide_field(&mut self) -> u64 {
        let bits = self.registers.ip.read(self.cursor);
        self.cursor += 8;
        if self.cursor % 8 == 4 && self.cursor != self.end {
            self.pair = (self.registers.ip.read::<u32>(self.cursor) as u64) << 32;
        }
        bits
    }

    /// Notes where the loop stops. A step is known by its number, added to its record's address.
    #[inline(always)]
    unsafe fn stop(&self, exit: Exit) -> linkage::Outcome {
        let Registers { ip, frame, context, .. } = self.registers;
        (*context.get()).stop = (ip.offset(self.step), frame);
        linkage::stop(exit)
    }
}

/// The machine as a step sees it, which has its operands in [`Pattern::places`] and constants for
/// its other sources.
struct View<'a, const PLACES: u16>(&'a mut State);

impl<const PLACES: u16> Machine for View<'_, PLACES> {
    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn source<T: Word, const INDEX: usize>(&mut self) -> T {
        let state = &mut *self.0;
        if const { PLACES & Place::Accumulator.bit(INDEX) != 0 && T::TYPE.is_float() } {
            state.registers.float_accumulator.get()
        } else if const { PLACES & Place::Accumulator.bit(INDEX) != 0 && T::TYPE.is_vector() } {
            T::from_vector(state.registers.vector)
        } else if const { PLACES & Place::Accumulator.bit(INDEX) != 0 } {
            T::from_bits(state.registers.accumulator)
        } else if const { PLACES & Place::Pin0.bit(INDEX) != 0 } {
            state.registers.pin0.get()
        } else if const { PLACES & Place::Pin1.bit(INDEX) != 0 } {
            state.registers.pin1.get()
        } else if const { PLACES & Place::Slot.bit(INDEX) != 0 } {
            Frame::load(state.registers.frame.slot(state.field()))
        } else if const { T::TYPE.is_vector() } {
            Frame::load(state.registers.ip.0.add(state.field() as usize))
        } else if const { T::TYPE.size() == 8 } {
            T::from_bits(state.wide_field())
        } else {
            T::from_bits(state.field() as u64)
        }
    }

    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn parameter(&mut self, _word: usize) -> u32 {
        self.0.field()
    }

    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn set_result<T: Word>(&mut self, value: T) {
        let state = &mut *self.0;
        if const { PLACES & Place::Pin0.bit(Pattern::RESULT) != 0 } {
            state.registers.pin0.set(value);
        } else if const { PLACES & Place::Pin1.bit(Pattern::RESULT) != 0 } {
            state.registers.pin1.set(value);
        } else if const { T::TYPE.is_float() } {
            state.registers.float_accumulator.set(value);
        } else if const { T::TYPE.is_vector() } {
            state.registers.vector = value.to_vector();
        } else {
            state.registers.accumulator = value.to_bits();
        }
        if const { PLACES & Place::Slot.bit(Pattern::RESULT) != 0 } {
            Frame::store(state.registers.frame.slot(state.field()), value);
        }
    }

    #[inline(always)]
    unsafe fn table_target(&mut self, index: u32) -> Ip {
        let distance = self.following().read::<i32>(4 * index as usize);
        self.position().offset(distance as isize)
    }

    #[inline(always)]
    fn position(&self) -> Ip {
        self.0.registers.ip
    }

    #[inline(always)]
    fn following(&self) -> Ip {
        self.position().offset(self.0.cursor as isize)
    }

    #[inline(always)]
    fn jump(&mut self, ip: Ip) {
        self.0.registers.ip = ip;
        // It is dead now, and saying so frees its register.
        self.0.registers.accumulator = anything();
    }

    #[inline(always)]
    fn transfer(&mut self, ip: Ip, frame: Frame) {
        self.jump(ip);
        self.0.registers.frame = frame;
    }

    #[inline(always)]
    fn clobber_registers(&mut self) {
        let Registers { accumulator, float_accumulator, pin0, pin1, .. } = &mut self.0.registers;
        (*accumulator, *float_accumulator, *pin0, *pin1) = Default::default();
        self.0.registers.vector = V128::default();
    }

    #[inline(always)]
    unsafe fn deliver(&mut self, bits: u64) {
        self.0.registers.accumulator = bits;
    }

    #[inline(always)]
    unsafe fn delivered(&self) -> u64 {
        self.0.registers.accumulator
    }

    #[inline(always)]
    fn frame(&self) -> Frame {
        self.0.registers.frame
    }

    #[inline(always)]
    fn memory(&self) -> MemoryView {
        self.0.registers.memory
    }

    #[inline(always)]
    fn use_memory(&mut self, memory: MemoryView) {
        self.0.registers.memory = memory;
    }

    #[inline(always)]
    unsafe fn save_pins(&mut self) {
        let Registers { pin0, pin1, .. } = self.0.registers;
        self.context().pins = [(pin0.0, pin0.1), (pin1.0, pin1.1)];
    }

    #[inline(always)]
    unsafe fn context(&mut self) -> &mut Context {
        &mut *self.0.registers.context.get()
    }
}

/// The rest of a handler's steps, as a type.
///
/// Each way out of a step goes on to the next record by itself. Were they to meet first, the
/// compiler would keep them together, and test again which had been taken.
trait Steps {
    /// The bytes of their fields.
    const SIZE: usize;

    unsafe fn run(state: &mut State) -> linkage::Outcome;
}

impl Steps for () {
    const SIZE: usize = 0;

    #[inline(always)]
    unsafe fn run(state: &mut State) -> linkage::Outcome {
        let ip = Ip(opaque_pointer(state.registers.ip.0.add(state.end)));
        linkage::next(Registers { ip, ..state.registers })
    }
}

/// The operation `O` with its operands in `PLACES`, and then the steps `Rest`.
struct Then<O, const PLACES: u16, Rest>(PhantomData<(O, Rest)>);

impl<O: Operation, const PLACES: u16, Rest: Steps> Steps for Then<O, PLACES, Rest> {
    const SIZE: usize =
        4 * Pattern::exact(O::OP, PLACES).field_words().count_ones() as usize + Rest::SIZE;

    #[cfg_attr(tail_calls, inline(always))]
    unsafe fn run(state: &mut State) -> linkage::Outcome {
        match O::execute(&mut View::<PLACES>(state)) {
            Flow::Next => {
                state.step += 1;
                Rest::run(state)
            }
            Flow::Jump => linkage::next(state.registers),
            Flow::Exit(exit) => state.stop(exit),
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

// Defines `CATALOGUE`, and `address`, which finds a handler by its number there.
include!(concat!(env!("OUT_DIR"), "/handlers.rs"));

/// The return address of a function that was called from outside the loop.
pub fn leave() -> Ip {
    static RECORD: Handler = part0::handler::<Then<ops::Leave, 0, ()>>;
    Ip((&raw const RECORD).cast())
}

/// Runs from the record at `ip`, which finds `result` in the accumulator.
#[inline]
pub unsafe fn run(context: &mut Context, ip: Ip, frame: Frame, result: Option<u64>) -> Exit {
    let [pin0, pin1] = context.pins.map(|(single, double)| Floats(single, double));
    linkage::run(Registers {
        ip,
        frame,
        memory: context.memory,
        context: linkage::ContextPointer::new(context),
        accumulator: result.unwrap_or(0),
        float_accumulator: Floats::default(),
        vector: V128::default(),
        pin0,
        pin1,
    })
}

#[cfg(test)]
#[path = "handler_tests.rs"]
mod tests;
