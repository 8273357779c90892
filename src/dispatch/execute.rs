//! What each shape of instruction does, written once for every back end.
//!
//! # Contract
//!
//! Every `unsafe fn` here requires that the [`Machine`] stands at an instruction of that very
//! operation, in code built from a verified function, with the frame, memory view and context of
//! the instance that it belongs to. The contracts of those three types then hold.
//!
//! A shape asks for its sources in order, then for its parameters in order, and gives its result
//! last: `threaded` lays out its fields that way.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

use std::convert::identity;
use std::hint::{cold_path, select_unpredictable};
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

use super::hints::{opaque, opaque_pointer};
use crate::isa::numeric::*;
use crate::isa::vector::arithmetic::*;
use crate::isa::vector::host::*;
use crate::isa::vector::lanes::*;
use crate::isa::word::{Address, Word};
use crate::isa::{Op, Shape, Trap, V128, instruction_table};
use crate::runtime::{
    Context, Exit, Frame, FuncRef, Header, INLINE_BULK, Ip, MemoryView, PAGE_SIZE, Request,
};

/// Stands for the type id in a call that needs no check.
pub const ANY_TYPE: u32 = u32::MAX;

/// Where control goes after an instruction.
#[derive(Clone, Copy)]
pub enum Flow {
    Next,
    /// To the place given to [`Machine::jump`] or [`Machine::transfer`].
    Jump,
    Exit(Exit),
}

/// A back end's view of the instruction that it is executing.
pub trait Machine {
    unsafe fn source<T: Word, const INDEX: usize>(&mut self) -> T;

    /// The next parameter, which a predecoded instruction has in `word`.
    unsafe fn parameter(&mut self, word: usize) -> u32;

    unsafe fn set_result<T: Word>(&mut self, value: T);

    /// Where the entry `index` of this jump table leads.
    unsafe fn table_target(&mut self, index: u32) -> Ip;

    /// The place that branch distances count from.
    fn position(&self) -> Ip;

    /// The next instruction, once this one's operands have all been read.
    fn following(&self) -> Ip;

    /// Goes elsewhere in the function.
    fn jump(&mut self, ip: Ip);

    /// Goes to another frame.
    fn transfer(&mut self, ip: Ip, frame: Frame);

    /// Says that no value is kept in a register, so that a library call need not save any.
    #[inline(always)]
    fn clobber_registers(&mut self) {}

    /// Hands a result to the call that `transfer` has just returned to.
    unsafe fn deliver(&mut self, bits: u64);

    /// The result that was last delivered.
    unsafe fn delivered(&self) -> u64;

    fn frame(&self) -> Frame;

    fn memory(&self) -> MemoryView;

    fn use_memory(&mut self, memory: MemoryView);

    /// Leaves in the context what the registers must hold when the loop is entered again.
    #[inline(always)]
    unsafe fn save_pins(&mut self) {}

    unsafe fn context(&mut self) -> &mut Context;
}

/// An operation as a type, so that a handler can be instantiated for it.
pub trait Operation {
    const OP: Op;

    unsafe fn execute<M: Machine>(machine: &mut M) -> Flow;
}

macro_rules! define_operations {
    ($($op:ident $name:literal $image:tt $shape:ident $(<$cell:ty>)? ($($source:ty),*)
       $(-> $result:ty)? $(= $meaning:expr)?;)*) => {
        /// One type for each row of the instruction table.
        pub mod ops {
            $(pub struct $op;)*
        }

        $(impl Operation for ops::$op {
            const OP: Op = Op::$op;

            #[cfg_attr(tail_calls, inline(always))]
            unsafe fn execute<M: Machine>(machine: &mut M) -> Flow {
                $shape::<($($cell,)? $($source,)* $($result,)?)>::run(machine, Op::$op, $($meaning)?)
            }
        })*
    };
}

instruction_table!(define_operations);

/// Declares what a shape does. Its type parameters are the types in its row, in order.
macro_rules! shapes {
    ($($shape:ident<$($ty:ident: $bound:path),*> $types:tt
       |$machine:ident, $op:pat_param $(, $meaning:ident: $signature:ty)?| $body:block)*) => {$(
        struct $shape<Types>(std::marker::PhantomData<Types>);

        #[allow(unused_parens)]
        impl<$($ty: $bound),*> $shape<$types> {
            #[cfg_attr(tail_calls, inline(always))]
            unsafe fn run($machine: &mut impl Machine, $op: Op, $($meaning: $signature)?) -> Flow {
                $body
            }
        }
    )*};
}

/// The parameter `$index` of the shape `$shape`.
macro_rules! parameter {
    ($machine:ident, $shape:ident, $index:literal) => {
        $machine.parameter(const { Shape::$shape.parameter_word($index) })
    };
}

shapes! {
    Move<T: Word> (T, T) |m, _| {
        let value = m.source::<T, 0>();
        give(m, value)
    }

    Unary<A: Word, R: Word> (A, R) |m, _, meaning: impl FnOnce(A) -> R| {
        let result = meaning(m.source::<A, 0>());
        give(m, result)
    }

    Binary<A: Word, B: Word, R: Word> (A, B, R) |m, _, meaning: impl FnOnce(A, B) -> R| {
        let result = meaning(m.source::<A, 0>(), m.source::<B, 1>());
        give(m, result)
    }

    Ternary<A: Word, B: Word, C: Word, R: Word> (A, B, C, R)
    |m, _, meaning: impl FnOnce(A, B, C) -> R| {
        let result = meaning(m.source::<A, 0>(), m.source::<B, 1>(), m.source::<C, 2>());
        give(m, result)
    }

    TryUnary<A: Word, R: Word> (A, R) |m, _, meaning: impl FnOnce(A) -> Result<R, Trap>| {
        meaning(m.source::<A, 0>()).map_or_else(trap, |result| give(m, result))
    }

    TryBinary<A: Word, B: Word, R: Word> (A, B, R)
    |m, _, meaning: impl FnOnce(A, B) -> Result<R, Trap>| {
        meaning(m.source::<A, 0>(), m.source::<B, 1>()).map_or_else(trap, |result| give(m, result))
    }

    Select<T: Word> (bool, T, T, T) |m, _| {
        let condition = m.source::<bool, 0>();
        // Left to itself the compiler picks an address and then loads, after the condition.
        let (a, b) = (opaque(m.source::<T, 1>().to_bits()), opaque(m.source::<T, 2>().to_bits()));
        give(m, T::from_bits(select_unpredictable(condition, a, b)))
    }

    Load<Cell: Copy, R: Word> (Cell, Address, R) |m, _, meaning: impl FnOnce(Cell) -> R| {
        let last = m.source::<Address, 0>().0 + parameter!(m, Load, 0) as u64;
        match m.memory().cell::<Cell>(last) {
            Some(cell) => give(m, meaning(cell.read_unaligned())),
            None => trap(Trap::MemoryOutOfBounds),
        }
    }

    Store<Cell: Copy, T: Word> (Cell, Address, T) |m, _, meaning: impl FnOnce(T) -> Cell| {
        let (address, value) = (m.source::<Address, 0>().0, m.source::<T, 1>());
        let last = address + parameter!(m, Store, 0) as u64;
        let Some(cell) = m.memory().cell::<Cell>(last) else { return trap(Trap::MemoryOutOfBounds) };
        cell.write_unaligned(meaning(value));
        Flow::Next
    }

    MemorySize<> (u32,) |m, _| {
        let pages = m.memory().len / PAGE_SIZE;
        give(m, pages as u32)
    }

    Bulk<> (u32, u32, u32)
    |m, op, meaning: impl FnOnce(&mut [u8], u32, u32, u32) -> Result<(), Trap>| {
        let (a, b, c) = (m.source::<u32, 0>(), m.source::<u32, 1>(), m.source::<u32, 2>());
        if c > INLINE_BULK {
            cold_path();
            return request(m, Exit::Bulk(op), a, b, c.into());
        }
        m.clobber_registers();
        meaning(m.memory().bytes(), a, b, c).map_or_else(trap, |()| Flow::Next)
    }

    GlobalGet<T: Word> (T,) |m, _| {
        let index = parameter!(m, GlobalGet, 0);
        let value = Frame::load::<T>(m.context().own_global(index));
        give(m, value)
    }

    GlobalSet<T: Word> (T,) |m, _| {
        let (value, index) = (m.source::<T, 0>(), parameter!(m, GlobalSet, 0));
        Frame::store(m.context().own_global(index), value);
        Flow::Next
    }

    ImportGet<T: Word> (T,) |m, _| {
        let index = parameter!(m, ImportGet, 0);
        let value = Frame::load::<T>(m.context().imported_global(index));
        give(m, value)
    }

    ImportSet<T: Word> (T,) |m, _| {
        let (value, index) = (m.source::<T, 0>(), parameter!(m, ImportSet, 0));
        Frame::store(m.context().imported_global(index), value);
        Flow::Next
    }

    BranchUnary<A: Word> (A,) |m, _, meaning: impl FnOnce(A) -> bool| {
        let taken = meaning(m.source::<A, 0>());
        branch(m, taken)
    }

    BranchBinary<A: Word, B: Word> (A, B) |m, _, meaning: impl FnOnce(A, B) -> bool| {
        let taken = meaning(m.source::<A, 0>(), m.source::<B, 1>());
        branch(m, taken)
    }

    Jump<> () |m, _| {
        branch(m, true)
    }

    JumpTable<> (u32,) |m, _| {
        let index = m.source::<u32, 0>().min(parameter!(m, JumpTable, 0));
        let target = m.table_target(index);
        m.jump(Ip(opaque_pointer(target.0)));
        Flow::Jump
    }

    Call<> () |m, _| {
        let (func, slot) = (parameter!(m, Call, 0), parameter!(m, Call, 1));
        enter(m, func, slot)
    }

    CallIndirect<> (u32,) |m, _| {
        let index = m.source::<u32, 0>();
        match m.context().element(index) {
            Some(callee) => call_reference(m, callee),
            None => trap(Trap::TableOutOfBounds),
        }
    }

    CallRef<> (u64,) |m, _| {
        let callee = FuncRef(m.source::<u64, 0>());
        call_reference(m, callee)
    }

    TailCall<> () |m, _| {
        let (func, arguments, base) = tail_parameters(m);
        let callee = m.context().own_func(func);
        tail_call(m, callee, ANY_TYPE, arguments, base)
    }

    TailCallIndirect<> () |m, _| {
        let (type_id, arguments, base) = tail_parameters(m);
        let index = after_arguments::<u32>(m, type_id, arguments);
        match m.context().element(index) {
            Some(callee) => tail_call(m, callee, type_id, arguments, base),
            None => trap(Trap::TableOutOfBounds),
        }
    }

    TailCallRef<> () |m, _| {
        let (type_id, arguments, base) = tail_parameters(m);
        let callee = FuncRef(after_arguments(m, type_id, arguments));
        tail_call(m, callee, type_id, arguments, base)
    }

    Return<> () |m, _| {
        return_to_caller(m);
        Flow::Jump
    }

    ReturnValue<T: Word> (T,) |m, _| {
        let result = m.source::<T, 0>();
        return_to_caller(m);
        m.deliver(result.to_bits());
        Flow::Jump
    }

    CopySlots<> () |m, _| {
        let to = m.frame().slot(parameter!(m, CopySlots, 0)).cast::<u64>();
        let from = m.frame().slot(parameter!(m, CopySlots, 1)).cast::<u64>();
        m.clobber_registers();
        from.copy_to(to, parameter!(m, CopySlots, 2) as usize);
        Flow::Next
    }

    ZeroSlots<> () |m, _| {
        let first = m.frame().slot(parameter!(m, ZeroSlots, 0)).cast::<u64>();
        m.clobber_registers();
        first.write_bytes(0, parameter!(m, ZeroSlots, 1) as usize);
        Flow::Next
    }

    Service<Types: Sized> (Types) |m, op| {
        let slot = parameter!(m, Service, 0);
        let (x, y) = (parameter!(m, Service, 1), parameter!(m, Service, 2));
        request(m, Exit::Service(op), slot, x, y.into())
    }

    UseMemory<> () |m, _| {
        let index = parameter!(m, UseMemory, 0);
        let memory = m.context().memory_at(index);
        m.use_memory(memory);
        Flow::Next
    }

    Fuel<> () |m, _| {
        let cost = u64::from(parameter!(m, Fuel, 0));
        let fuel = &mut m.context().fuel;
        if *fuel < cost {
            cold_path();
            m.save_pins();
            return request(m, Exit::Fuel, 0, 0, cost);
        }
        *fuel -= cost;
        Flow::Next
    }

    Sample<> () |m, _| {
        let skipped = parameter!(m, Sample, 0);
        if m.context().has_ticked() {
            cold_path();
            return request(m, Exit::Sample, 0, skipped, 0);
        }
        Flow::Next
    }

    Unreachable<> () |_m, _| {
        trap(Trap::Unreachable)
    }

    Leave<> () |m, _| {
        m.context().request.value = m.delivered();
        Flow::Exit(Exit::Leave)
    }
}

#[cfg_attr(tail_calls, inline(always))]
unsafe fn give(m: &mut impl Machine, result: impl Word) -> Flow {
    m.set_result(result);
    Flow::Next
}

#[inline(always)]
fn trap(trap: Trap) -> Flow {
    cold_path();
    Flow::Exit(Exit::Trap(trap))
}

#[cfg_attr(tail_calls, inline(always))]
unsafe fn branch(m: &mut impl Machine, taken: bool) -> Flow {
    let distance = parameter!(m, Jump, 0) as i32;
    if !taken {
        return Flow::Next;
    }
    // Left to itself the compiler picks the target with a conditional move, so that every later
    // instruction waits for the condition instead of running ahead on a prediction.
    m.jump(Ip(opaque_pointer(m.position().offset(distance as isize).0)));
    Flow::Jump
}

/// Calls a function of the running instance, or asks the driver to if the function has no code or
/// its frame does not fit the stack.
#[cfg_attr(tail_calls, inline(always))]
unsafe fn enter(m: &mut impl Machine, func: u32, distance: u32) -> Flow {
    // There is always room for a header. Writing it first leaves fewer values in registers.
    let frame = m.frame().offset(distance as isize);
    debug_assert!(frame.0.addr() <= m.context().stack_end);
    frame.set_header(Header { return_to: m.following(), distance, func });
    let context = m.context();
    let entry = &*opaque_pointer(context.entry(func));
    if let Some(code) = entry.code_within(frame.0.addr(), context.stack_end) {
        m.transfer(code, frame);
        return Flow::Jump;
    }
    let Header { func, distance, .. } = Frame(opaque_pointer(frame.0).cast_mut()).header();
    let callee = context.own_func(func);
    request(m, Exit::Call, distance, ANY_TYPE, callee.0)
}

#[cfg_attr(tail_calls, inline(always))]
unsafe fn call_reference(m: &mut impl Machine, callee: FuncRef) -> Flow {
    let (type_id, slot) = (parameter!(m, CallRef, 0), parameter!(m, CallRef, 1));
    let context = m.context();
    if context.owns(callee) && context.entry(callee.index()).type_id == type_id {
        return enter(m, callee.index(), slot);
    }
    cold_path();
    request(m, Exit::Call, slot, type_id, callee.0)
}

#[cfg_attr(tail_calls, inline(always))]
unsafe fn tail_parameters(m: &mut impl Machine) -> (u32, u32, u32) {
    (parameter!(m, TailCall, 0), parameter!(m, TailCall, 1), parameter!(m, TailCall, 2))
}

/// The value in the slot after the arguments of a function of the type `type_id`.
#[cfg_attr(tail_calls, inline(always))]
unsafe fn after_arguments<T: Word>(m: &mut impl Machine, type_id: u32, arguments: u32) -> T {
    let count = m.context().layout(type_id).params;
    Frame::load(m.frame().slot(arguments + 8 * count))
}

/// Moves the arguments down to `base` and the header to above them, or asks the driver to.
#[cfg_attr(tail_calls, inline(always))]
unsafe fn tail_call(
    m: &mut impl Machine,
    callee: FuncRef,
    type_id: u32,
    arguments: u32,
    base: u32,
) -> Flow {
    let (old, func) = (m.frame(), callee.index());
    let context = m.context();
    if context.owns(callee) && [ANY_TYPE, context.entry(func).type_id].contains(&type_id) {
        let (entry, base) = (context.entry(func), old.slot(base));
        let layout = context.layout(entry.type_id);
        let frame = Frame(base).offset(8 * layout.shared as isize);
        if let Some(code) = entry.code_within(frame.0.addr(), context.stack_end) {
            let Header { return_to, distance, .. } = old.header();
            for index in 0..layout.params as usize {
                // One by one: there are few, and a library call would cost more.
                Frame::store(
                    base.add(8 * index),
                    opaque(Frame::load(old.slot(arguments).add(8 * index))),
                );
            }
            let moved = frame.0.addr().wrapping_sub(old.0.addr()) as u32;
            let distance = if distance == 0 { 0 } else { distance.wrapping_add(moved) };
            frame.set_header(Header { return_to, distance, func });
            m.transfer(code, frame);
            return Flow::Jump;
        }
    }
    cold_path();
    request(m, Exit::TailCall, arguments, type_id, callee.0)
}

#[cfg_attr(tail_calls, inline(always))]
unsafe fn return_to_caller(m: &mut impl Machine) {
    let Header { return_to, distance, .. } = m.frame().header();
    m.transfer(return_to, m.frame().offset(-(distance as isize)));
}

#[cfg_attr(tail_calls, inline(always))]
unsafe fn request(m: &mut impl Machine, exit: Exit, slot: u32, index: u32, value: u64) -> Flow {
    m.context().request = Request { resume: m.following(), slot, index, value };
    Flow::Exit(exit)
}
