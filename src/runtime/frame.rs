//! Unchecked access to frames and code, for the inside of the dispatch loop.
//!
//! # Contract
//!
//! A [`Frame`] points at the header of a frame of some function *F* on a live stack, and the stack
//! has room for *F*'s frame size from there, and for one more header: the call made that one
//! comparison. A slot passed to
//! it comes from *F*'s predecoded code, and so lies between the arguments and the end of the frame.
//!
//! An [`Ip`] points into finished code in a program's arena, which is neither moved, changed nor
//! freed while the program lives.
#![allow(unsafe_code)]

use crate::isa::V128;
use crate::isa::word::Word;
use crate::predecode::HEADER_SIZE;

/// A place in a back end's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ip(pub *const u8);

// SAFETY: the code that it points to is immutable.
unsafe impl Send for Ip {}
// SAFETY: as above.
unsafe impl Sync for Ip {}

impl Ip {
    #[inline(always)]
    pub fn offset(self, bytes: isize) -> Ip {
        Ip(self.0.wrapping_offset(bytes))
    }

    /// # Safety
    /// The code has a `T` at `offset`.
    #[inline(always)]
    pub unsafe fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: by this function's contract.
        unsafe { self.0.add(offset).cast::<T>().read_unaligned() }
    }
}

/// What a call leaves for the return. No slot of predecoded code names it, so it is out of the
/// guest's reach.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Header {
    pub return_to: Ip,
    /// How many bytes lower the caller's frame is. Frames link by distance so that the stack can
    /// move when it grows. It is zero if the caller is the host or another instance.
    pub distance: u32,
    /// The function that this is a frame of.
    pub func: u32,
}

const _: () = assert!(size_of::<Header>() == HEADER_SIZE as usize);

impl Header {
    #[inline]
    pub fn from_slots([address, rest]: [u64; 2]) -> Self {
        let return_to = Ip(std::ptr::with_exposed_provenance(address as usize));
        Self { return_to, distance: rest as u32, func: (rest >> 32) as u32 }
    }

    #[inline]
    pub fn to_slots(self) -> [u64; 2] {
        let rest = u64::from(self.distance) | u64::from(self.func) << 32;
        [self.return_to.0.expose_provenance() as u64, rest]
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Frame(pub *mut u8);

impl Frame {
    /// The frame, or the slot, at a distance in bytes.
    #[inline(always)]
    pub fn offset(self, bytes: isize) -> Frame {
        Frame(self.0.wrapping_offset(bytes))
    }

    /// The address of a slot, given as the word of an instruction that holds it.
    #[inline(always)]
    pub fn slot(self, word: u32) -> *mut u8 {
        self.offset(word as i32 as isize).0
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn header(self) -> Header {
        // SAFETY: by the module's contract.
        unsafe { self.0.cast::<Header>().read() }
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn set_header(self, header: Header) {
        // SAFETY: by the module's contract.
        unsafe { self.0.cast::<Header>().write(header) }
    }

    /// Reads a value from a slot, a global or an instruction, touching only the bytes it uses.
    ///
    /// # Safety
    /// Those bytes are readable.
    #[inline(always)]
    pub unsafe fn load<T: Word>(from: *const u8) -> T {
        // SAFETY: by this function's contract.
        unsafe {
            if const { T::TYPE.size() == 4 } {
                T::from_bits(from.cast::<u32>().read_unaligned() as u64)
            } else if const { T::TYPE.is_vector() } {
                T::from_vector(from.cast::<V128>().read_unaligned())
            } else {
                T::from_bits(from.cast::<u64>().read_unaligned())
            }
        }
    }

    /// Writes a value to a slot or a global, touching only the bytes it uses.
    ///
    /// # Safety
    /// `to` is a slot or a global.
    #[inline(always)]
    pub unsafe fn store<T: Word>(to: *mut u8, value: T) {
        // SAFETY: by this function's contract.
        unsafe {
            if const { T::TYPE.size() == 4 } {
                *to.cast() = value.to_bits() as u32;
            } else if const { T::TYPE.is_vector() } {
                to.cast::<V128>().write_unaligned(value.to_vector());
            } else {
                *to.cast() = value.to_bits();
            }
        }
    }
}
