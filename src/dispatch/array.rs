//! The two back ends that run the predecoded array as it is: `match` and `table`.
//!
//! # Contract
//!
//! That of [`super::execute`], for code that came from [`link`].
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::offset_of;

use super::execute::{Flow, Machine, Operation, ops};
use super::hints::opaque_pointer;
use crate::isa::word::Word;
use crate::isa::{Op, V128, instruction_table};
use crate::predecode::{Function, Instr};
use crate::runtime::{Context, Counts, Exit, Frame, Ip, MemoryView, Site};

const STRIDE: isize = size_of::<Instr>() as isize;

/// Turns branch targets into distances in bytes, and the indices of constant vectors too.
pub fn link(Function { code, origins, handlers, vectors, .. }: &mut Function) -> Vec<Site> {
    handlers.catches.iter_mut().for_each(|catch| catch.landing *= STRIDE as u32);
    let mut sites = Vec::new();
    for (index, (instr, &origin)) in code.iter_mut().zip(&*origins).enumerate() {
        if let Some(target) = instr.target() {
            instr.set_target(((target as isize - index as isize) * STRIDE) as u32);
        }
        if instr.op.shape().is_observable() {
            sites.push(Site { code: (index as isize * STRIDE) as u32, origin });
        }
    }
    if !vectors.is_empty() {
        append_vectors(code, vectors);
    }
    sites
}

/// Puts each vector in the words of an instruction that never runs.
fn append_vectors(code: &mut Vec<Instr>, vectors: &[V128]) {
    for (ahead, instr) in (1..).zip(code.iter_mut().rev()) {
        for word in instr.vector_words() {
            instr.words[word] =
                (ahead + instr.words[word]) * STRIDE as u32 + offset_of!(Instr, words) as u32;
        }
    }
    code.extend(
        vectors.iter().map(|vector| Instr { words: vector.cast(), ..Instr::new(Op::Unreachable) }),
    );
}

/// The return address of a function that was called from outside the loop.
pub fn leave() -> Ip {
    // A result goes to the slot that the call before the return address names: here the first of
    // the finished frame.
    static STUB: [Instr; 2] = [Instr::new(Op::Call), Instr::new(Op::Leave)];
    Ip(STUB.as_ptr().cast()).offset(STRIDE)
}

/// The state of the loop. Two words come back from a function in registers.
#[derive(Clone, Copy)]
pub struct Cursor {
    ip: Ip,
    frame: Frame,
}

impl Cursor {
    #[inline(always)]
    unsafe fn instr<'a>(self) -> &'a Instr {
        &*self.ip.0.cast()
    }

    /// The instruction before this one: after a return, the call.
    #[inline(always)]
    unsafe fn previous<'a>(self) -> &'a Instr {
        &*self.ip.offset(-STRIDE).0.cast()
    }

    /// Starts at `ip`, after giving the call before it the result it waits for.
    #[inline(always)]
    unsafe fn resume(ip: Ip, frame: Frame, result: Option<u64>) -> Self {
        let cursor = Self { ip, frame };
        if let Some(bits) = result {
            Frame::store(frame.slot(cursor.previous().words[0]), bits);
        }
        cursor
    }
}

struct View<'a, O> {
    cursor: Cursor,
    context: &'a mut Context,
    operation: PhantomData<O>,
}

impl<O: Operation> Machine for View<'_, O> {
    #[inline(always)]
    unsafe fn source<T: Word, const INDEX: usize>(&mut self) -> T {
        let instr = self.cursor.instr();
        let slot = self.cursor.frame.slot(instr.words[INDEX + 1]).cast_const();
        // Choosing between two addresses needs no branch, and no opcode for each kind of operand.
        Frame::load(if const { O::OP.takes_immediate(INDEX) } {
            let constant = if const { T::TYPE.is_vector() } {
                self.cursor.ip.offset(instr.words[INDEX + 1] as isize).0
            } else {
                instr.words.as_ptr().add(INDEX + 1).cast()
            };
            select_unpredictable(instr.is_immediate(INDEX), constant, slot)
        } else {
            slot
        })
    }

    #[inline(always)]
    unsafe fn parameter(&mut self, word: usize) -> u32 {
        self.cursor.instr().words[word]
    }

    #[inline(always)]
    unsafe fn set_result<T: Word>(&mut self, value: T) {
        Frame::store(self.cursor.frame.slot(self.cursor.instr().words[0]), value);
    }

    #[inline(always)]
    unsafe fn table_target(&mut self, index: u32) -> Ip {
        let entry = Cursor { ip: self.following().offset(index as isize * STRIDE), ..self.cursor };
        entry.ip.offset(entry.instr().words[0] as i32 as isize)
    }

    #[inline(always)]
    fn position(&self) -> Ip {
        self.cursor.ip
    }

    #[inline(always)]
    fn following(&self) -> Ip {
        // Were this known to be the next cursor, the loop would keep that in a second register. The
        // move between the two stops the compiler from giving each arm its own dispatch.
        Ip(opaque_pointer(self.cursor.ip.0)).offset(STRIDE)
    }

    #[inline(always)]
    fn jump(&mut self, ip: Ip) {
        self.cursor.ip = ip;
    }

    #[inline(always)]
    fn transfer(&mut self, ip: Ip, frame: Frame) {
        self.cursor = Cursor { ip, frame };
    }

    #[inline(always)]
    unsafe fn deliver(&mut self, bits: u64) {
        Cursor::resume(self.cursor.ip, self.cursor.frame, Some(bits));
    }

    #[inline(always)]
    unsafe fn delivered(&self) -> u64 {
        Frame::load(self.cursor.frame.0)
    }

    #[inline(always)]
    fn frame(&self) -> Frame {
        self.cursor.frame
    }

    #[inline(always)]
    fn memory(&self) -> MemoryView {
        self.context.memory
    }

    #[inline(always)]
    fn use_memory(&mut self, memory: MemoryView) {
        self.context.memory = memory;
    }

    #[inline(always)]
    unsafe fn context(&mut self) -> &mut Context {
        self.context
    }
}

/// Executes one instruction, and gives the next.
#[cfg_attr(tail_calls, inline(always))]
unsafe fn step<O: Operation>(cursor: Cursor, context: &mut Context) -> Result<Cursor, Exit> {
    let mut view = View::<O> { cursor, context, operation: PhantomData };
    match O::execute(&mut view) {
        Flow::Next => Ok(Cursor { ip: cursor.ip.offset(STRIDE), ..cursor }),
        Flow::Jump => Ok(view.cursor),
        Flow::Exit(exit) => {
            context.stop = (cursor.ip, cursor.frame);
            Err(exit)
        }
    }
}

/// An entry of the table. It ends the loop with a null instruction pointer, and says why in `exit`.
unsafe fn handler<O: Operation>(cursor: Cursor, context: &mut Context, exit: &mut Exit) -> Cursor {
    step::<O>(cursor, context).unwrap_or_else(|reason| {
        *exit = reason;
        Cursor { ip: Ip(std::ptr::null()), ..cursor }
    })
}

type Handler = unsafe fn(Cursor, &mut Context, &mut Exit) -> Cursor;

macro_rules! define_dispatch {
    ($($op:ident $name:literal $image:tt $shape:ident $(<$cell:ty>)? ($($source:ty),*)
       $(-> $result:ty)? $(= $meaning:expr)?;)*) => {
        #[inline(always)]
        unsafe fn step_by_match(
            cursor: Cursor,
                    context: &mut Context,
        ) -> Result<Cursor, Exit> {
            match cursor.instr().op {
                $(Op::$op => step::<ops::$op>(cursor, context),)*
            }
        }

        static HANDLERS: [Handler; Op::ALL.len()] = [$(handler::<ops::$op>,)*];
    };
}

instruction_table!(define_dispatch);

/// The address of each entry of the table, and its instruction.
#[cfg(feature = "cli")]
pub fn handler_names() -> impl Iterator<Item = (usize, String)> {
    Op::ALL.iter().map(|&op| (HANDLERS[op as usize] as usize, op.info().name.to_owned()))
}

#[inline(never)]
pub unsafe fn run_match(context: &mut Context, ip: Ip, frame: Frame, result: Option<u64>) -> Exit {
    let mut cursor = Cursor::resume(ip, frame, result);
    loop {
        match step_by_match(cursor, context) {
            Ok(next) => cursor = next,
            Err(exit) => return exit,
        }
    }
}

/// Calls `observe` before each instruction.
#[inline(never)]
pub unsafe fn run_table(
    context: &mut Context,
    ip: Ip,
    frame: Frame,
    result: Option<u64>,
    mut observe: impl FnMut(Cursor, &Context),
) -> Exit {
    let mut cursor = Cursor::resume(ip, frame, result);
    let mut exit = Exit::Leave;
    while !cursor.ip.0.is_null() {
        observe(cursor, context);
        cursor = HANDLERS[cursor.instr().op as usize](cursor, context, &mut exit);
    }
    exit
}

pub unsafe fn run_counting(
    context: &mut Context,
    ip: Ip,
    frame: Frame,
    result: Option<u64>,
    counts: &mut Counts,
) -> Exit {
    run_table(context, ip, frame, result, |cursor, context| {
        // The stub is part of no function.
        if cursor.ip != leave() {
            let func = cursor.frame.header().func;
            let (start, _) = context.entry(func).code().expect("a running function has code");
            let index = (cursor.ip.0.addr() - start.0.addr()) / STRIDE as usize;
            counts.record(func, index, cursor.instr().op);
        }
    })
}
