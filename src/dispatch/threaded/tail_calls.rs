//! Handlers that jump straight to the next, with the machine's registers as their arguments.
//!
//! The context's address travels in a float register. x86-64 has only six integer registers for
//! arguments and three more to work in, and few instructions need the context.

use super::{Context, Exit, Floats, Frame, Ip, MemoryView, Registers, V128, linkage};
use crate::dispatch::hints::{anything, opaque_float};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ContextPointer(f64);

impl ContextPointer {
    #[inline(always)]
    pub fn new(context: *mut Context) -> Self {
        Self(f64::from_bits(context.expose_provenance() as u64))
    }

    #[inline(always)]
    pub fn get(self) -> *mut Context {
        // Otherwise a handler with two ways to trap fetches it at its start.
        std::ptr::with_exposed_provenance_mut(opaque_float(self.0) as usize)
    }
}

/// Applies `$item` to the calling convention with the most argument registers, and the arguments.
macro_rules! with_signature {
    ($item:ident) => {
        #[cfg(target_arch = "x86_64")]
        with_signature!("sysv64", $item);
        #[cfg(not(target_arch = "x86_64"))]
        with_signature!("C", $item);
    };
    ($abi:literal, $item:ident) => {
        // The fourth is left free: x86-64 shifts by a count in that register.
        $item!($abi, ip: Ip, frame: Frame, base: *mut u8, free: u64, len: u64, accumulator: u64,
            context: linkage::ContextPointer, a0: f32, a1: f64, p0: f32, p1: f64, q0: f32, q1: f64,
            vector: V128);
    };
}

macro_rules! define_types {
    ($abi:literal, $($name:ident: $ty:ty),*) => {
        #[allow(improper_ctypes_definitions, reason = "only Rust calls these")]
        pub type Handler = unsafe extern $abi fn($($ty),*) -> Exit;

        type Arguments = ($($ty),*);
    };
}

with_signature!(define_types);

#[inline(always)]
pub fn gather(arguments: Arguments) -> Registers {
    let (ip, frame, base, _, len, accumulator, context, a0, a1, p0, p1, q0, q1, vector) = arguments;
    let memory = MemoryView { base, len };
    let (float_accumulator, pin0, pin1) = (Floats(a0, a1), Floats(p0, p1), Floats(q0, q1));
    Registers { ip, frame, memory, context, accumulator, float_accumulator, vector, pin0, pin1 }
}

pub type Outcome = Exit;

pub use next as run;

#[inline(always)]
pub fn stop(exit: Exit) -> Outcome {
    exit
}

/// Calls the handler of the record at the instruction pointer.
#[inline(always)]
pub unsafe fn next(registers: Registers) -> Outcome {
    let Registers { ip, frame, memory: MemoryView { base, len }, context, accumulator, .. } =
        registers;
    let Registers { float_accumulator: a, pin0: p, pin1: q, vector: v, .. } = registers;
    let handler = ip.read::<Handler>(0);
    handler(ip, frame, base, anything(), len, accumulator, context, a.0, a.1, p.0, p.1, q.0, q.1, v)
}

macro_rules! define_function {
    ($abi:literal, $($name:ident: $ty:ty),*) => {
        #[allow(improper_ctypes_definitions, reason = "only Rust calls these")]
        pub unsafe extern $abi fn handler<S: Steps>($($name: $ty),*) -> Exit {
            State::run::<S>(linkage::gather(($($name),*)))
        }
    };
}

/// Defines `handler`. Instances of a function are compiled with its module, so the build script
/// spreads the handlers over several, which compile in parallel.
macro_rules! define_handler {
    () => {
        with_signature!(define_function);
    };
}

/// Defines `address`. The table holds distances: the loader would have to relocate pointers, on
/// every start of the process.
macro_rules! define_address {
    ($count:literal, $($handler:path,)*) => {
        #[unsafe(naked)]
        extern "C" fn distances() {
            std::arch::naked_asm!($(entry!($handler),)* $(sym $handler,)*);
        }

        #[inline]
        pub fn address(handler: u16) -> usize {
            assert!(handler < $count);
            let entry = Ip(distances as *const u8).offset(4 * handler as isize);
            // SAFETY: the table has this many entries.
            entry.offset(unsafe { entry.read::<i32>(0) } as isize).0.expose_provenance()
        }
    };
}

macro_rules! entry {
    ($handler:path) => {
        ".long {} - ."
    };
}
