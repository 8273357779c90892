//! Handlers that jump straight to the next, with the machine's registers as their arguments.
//!
//! The integer argument registers of x86-64 are all taken, so the context's address travels in a
//! float register, from where the few instructions that need it fetch it.

use super::{Exit, Frame, HANDLER_SIZE, Ip, MemoryView, Register, Registers};

/// Applies `$item` to the calling convention with the most argument registers, and the arguments.
macro_rules! with_signature {
    ($item:ident) => {
        #[cfg(target_arch = "x86_64")]
        with_signature!("sysv64", $item);
        #[cfg(not(target_arch = "x86_64"))]
        with_signature!("C", $item);
    };
    ($abi:literal, $item:ident) => {
        $item!($abi, ip: Ip, frame: Frame, memory: MemoryView, context: f64,
            a0: u64, a1: f32, a2: f64,
            p0: u64, p1: f32, p2: f64,
            q0: u64, q1: f32, q2: f64);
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
pub fn gather(
    (ip, frame, memory, context, a0, a1, a2, p0, p1, p2, q0, q1, q2): Arguments,
) -> Registers {
    Registers {
        ip,
        cursor: HANDLER_SIZE,
        frame,
        memory,
        context: std::ptr::with_exposed_provenance_mut(context.to_bits() as usize),
        accumulator: Register(a0, a1, a2),
        pin0: Register(p0, p1, p2),
        pin1: Register(q0, q1, q2),
    }
}

pub type Outcome = Exit;

pub use next as run;

#[inline(always)]
pub unsafe fn stop(registers: &mut Registers, step: isize, exit: Exit) -> Exit {
    registers.note_stop(step);
    exit
}

/// Calls the handler of the record at the instruction pointer.
#[inline(always)]
pub unsafe fn next(registers: &mut Registers) -> Exit {
    let Registers { ip, frame, memory, accumulator: a, pin0: p, pin1: q, .. } = *registers;
    let context = f64::from_bits(registers.context.expose_provenance() as u64);
    ip.read::<Handler>(0)(ip, frame, memory, context, a.0, a.1, a.2, p.0, p.1, p.2, q.0, q.1, q.2)
}

macro_rules! define_function {
    ($abi:literal, $($name:ident: $ty:ty),*) => {
        #[allow(improper_ctypes_definitions, reason = "only Rust calls these")]
        pub unsafe extern $abi fn handler<S: Steps, const COPY: u16>($($name: $ty),*) -> Exit {
            // A comment that differs keeps the compiler from merging the copies again.
            std::arch::asm!("/* {} */", const COPY, options(nomem, nostack, preserves_flags));
            S::run(&mut linkage::gather(($($name),*)), 0)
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
