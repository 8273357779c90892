//! Ways to steer the optimiser in handlers. None of them changes a result.
//!
//! # Contract
//!
//! The assembly touches nothing but its operands. It is compiled only for the targets that make tail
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

/// The bits of a float, moved to an integer register here and no earlier.
#[cfg(tail_calls)]
#[inline(always)]
pub fn opaque_float(value: f64) -> u64 {
    let bits;
    // SAFETY: one move between registers.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("movq {}, {}", out(reg) bits, in(xmm_reg) value, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("fmov {}, {:d}", out(reg) bits, in(vreg) value, options(nomem, nostack, preserves_flags));
    }
    bits
}
