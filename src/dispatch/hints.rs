//! Ways to steer the optimiser in handlers. None of them changes a result or emits an instruction.
//!
//! # Contract
//!
//! Each piece of assembly is a comment. They are compiled only for the targets that make tail
//! calls, all of which have 64-bit registers.
#![allow(unsafe_code, unused_mut, unused_assignments)]

/// `bits`, in a register, with their origin hidden from the optimiser.
#[inline(always)]
pub fn opaque(mut bits: u64) -> u64 {
    #[cfg(tail_calls)]
    // SAFETY: by the module's contract.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) bits, options(nomem, nostack, preserves_flags));
    }
    bits
}

#[inline(always)]
pub fn opaque_pointer<T>(pointer: *const T) -> *const T {
    std::ptr::with_exposed_provenance(opaque(pointer.expose_provenance() as u64) as usize)
}

/// Whatever some register happens to hold.
#[inline(always)]
pub fn anything() -> u64 {
    let mut bits = 0;
    #[cfg(tail_calls)]
    // SAFETY: by the module's contract.
    unsafe {
        std::arch::asm!("/* {} */", out(reg) bits, options(nomem, nostack, preserves_flags));
    }
    bits
}
