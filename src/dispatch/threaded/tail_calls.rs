//! Handlers that jump straight to the next, with the machine's registers as their arguments.
//!
//! The integer argument registers of x86-64 are all taken, so the context's address travels in a
//! float register, from where the few instructions that need it fetch it.

use super::{Context, Exit, Frame, Ip, MemoryView, Register, Registers};

/// Applies `$item` to the calling convention with the most argument registers, and the arguments.
macro_rules! with_signature {
    ($item:ident $(, $extra:tt)*) => {
        #[cfg(target_arch = "x86_64")]
        with_signature!(@ "sysv64", $item $(, $extra)*);
        #[cfg(not(target_arch = "x86_64"))]
        with_signature!(@ "C", $item $(, $extra)*);
    };
    (@ $abi:literal, $item:ident $(, $extra:tt)*) => {
        $item!($abi, [ip: Ip, frame: Frame, memory: MemoryView, a: u64, p: u64, q: u64,
            context: f64, af: f32, pf: f32, qf: f32, ad: f64, pd: f64, qd: f64] $(, $extra)*);
    };
}

macro_rules! define_type {
    ($abi:literal, [$($name:ident: $ty:ty),*]) => {
        #[allow(improper_ctypes_definitions, reason = "only Rust calls these")]
        pub type Handler = unsafe extern $abi fn($($name: $ty),*) -> Exit;

        /// Gathers a handler's arguments.
        #[inline(always)]
        #[allow(clippy::too_many_arguments)]
        pub fn gather($($name: $ty),*) -> Registers {
            from_arguments(($($name),*))
        }
    };
}

with_signature!(define_type);

#[rustfmt::skip]
type Arguments = (Ip, Frame, MemoryView, u64, u64, u64, f64, f32, f32, f32, f64, f64, f64);

#[inline(always)]
fn from_arguments(
    (ip, frame, memory, a, p, q, context, af, pf, qf, ad, pd, qd): Arguments,
) -> Registers {
    Registers {
        ip,
        cursor: super::HANDLER_SIZE,
        frame,
        memory,
        context: std::ptr::with_exposed_provenance_mut(context.to_bits() as usize),
        accumulator: Register(a, af, ad),
        pins: [Register(p, pf, pd), Register(q, qf, qd)],
    }
}

/// Calls the handler of the record at the instruction pointer.
#[inline(always)]
pub unsafe fn run(registers: Registers) -> Exit {
    let Registers { ip, frame, memory, accumulator: a, pins: [p, q], .. } = registers;
    let context = f64::from_bits(registers.context.expose_provenance() as u64);
    ip.read::<Handler>(0)(ip, frame, memory, a.0, p.0, q.0, context, a.1, p.1, q.1, a.2, p.2, q.2)
}

/// Notes where the loop stopped. Sharing this keeps the handlers small.
#[cold]
#[inline(never)]
pub unsafe fn stop(ip: Ip, frame: Frame, exit: Exit, context: f64) -> Exit {
    let context = std::ptr::with_exposed_provenance_mut::<Context>(context.to_bits() as usize);
    (*context).stop = (ip, frame);
    // If the compiler could see that this returns its argument, it would not jump here but call.
    std::hint::black_box(exit)
}

macro_rules! define_function {
    ($abi:literal, [$($name:ident: $ty:ty),*]) => {
        #[allow(improper_ctypes_definitions, reason = "only Rust calls these")]
        pub unsafe extern $abi fn handler<S: Steps>($($name: $ty),*) -> Exit {
            let mut registers = linkage::gather($($name),*);
            match S::run(&mut registers) {
                Flow::Next => {
                    registers.ip = registers.ip.offset(registers.cursor as isize);
                    linkage::run(registers)
                }
                Flow::Jump => linkage::run(registers),
                Flow::Exit(exit) => {
                    let context = f64::from_bits(registers.context.addr() as u64);
                    linkage::stop(registers.ip, registers.frame, exit, context)
                }
            }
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
