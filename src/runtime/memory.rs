//! Linear memory.
//!
//! # Contract
//!
//! The length in bytes is stored just below the first byte, so one register gives both, and a
//! bounds check is a comparison with memory. A [`MemoryView`] is valid until its memory grows or is
//! dropped, and while no reference to the contents exists. Growth happens only outside the dispatch
//! loop, which takes a fresh view each time it is entered.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;

use memmap2::MmapMut;

use crate::image::{Limits, MemoryType};

/// The unit of memory sizes, in bytes.
pub const PAGE_SIZE: u64 = 1 << 16;

const MAX_PAGES: u32 = 1 << 16;

/// Room for the length, which keeps the contents aligned to a cache line.
const PREFIX: usize = 64;

/// Growth by more bytes than this is left to fault in as it is used.
const PREFAULT_LIMIT: usize = 4 << 20;

pub struct LinearMemory {
    /// The prefix, the contents, and untouched room to grow.
    mapping: MmapMut,
    len: usize,
    max_pages: Option<u32>,
}

impl LinearMemory {
    pub fn new(ty: MemoryType) -> io::Result<Self> {
        let Limits { min, max } = ty.pages;
        if min > max.unwrap_or(MAX_PAGES) || max > Some(MAX_PAGES) {
            return Err(io::Error::other(format!("no memory has {} pages", ty.pages)));
        }
        let len = byte_len(min)?;
        let mapping = MmapMut::map_anon(PREFIX + len)?;
        let mut memory = Self { mapping, len, max_pages: max };
        memory.set_len(len);
        Ok(memory)
    }

    pub fn ty(&self) -> MemoryType {
        MemoryType { pages: Limits { min: self.pages(), max: self.max_pages } }
    }

    pub fn pages(&self) -> u32 {
        (self.len as u64 / PAGE_SIZE) as u32
    }

    /// Adds pages of zeros, and gives the size before; or nothing if the memory cannot be so large.
    pub fn grow(&mut self, by: u32) -> Option<u32> {
        let before = self.pages();
        let pages = before.checked_add(by).filter(|&n| n <= self.max_pages.unwrap_or(MAX_PAGES))?;
        let len = byte_len(pages).ok()?;
        if PREFIX + len > self.mapping.len() {
            // Room to spare is only address space, and keeps growth in small steps linear.
            let roomy = self.remap(PREFIX + len.max(self.len.saturating_mul(2)));
            roomy.or_else(|_| self.remap(PREFIX + len)).ok()?;
        }
        let added = self.len..len;
        self.set_len(len);
        // An allocator that asks for a little more is about to use it.
        if added.len() <= PREFAULT_LIMIT {
            self.prefault(added);
        }
        Some(before)
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.mapping[PREFIX..PREFIX + self.len]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.mapping[PREFIX..PREFIX + self.len]
    }

    #[inline]
    pub fn view(&mut self) -> MemoryView {
        MemoryView(self.mapping.as_mut_ptr().wrapping_add(PREFIX))
    }

    /// Has the pages of a range mapped in one go, which costs half as much as a fault for each.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn prefault(&self, range: Range<usize>) {
        #[cfg(target_os = "linux")]
        if range.end <= self.len && !range.is_empty() {
            // Only a hint: an older kernel refuses it, and nothing is lost.
            let _ = self.mapping.advise_range(memmap2::Advice::PopulateWrite, PREFIX + range.start, range.len());
        }
    }

    fn set_len(&mut self, len: usize) {
        self.len = len;
        self.mapping[PREFIX - 8..PREFIX].copy_from_slice(&(len as u64).to_ne_bytes());
    }

    #[cfg(target_os = "linux")]
    fn remap(&mut self, size: usize) -> io::Result<()> {
        // SAFETY: the mapping is anonymous, so there is no file whose end it could pass.
        unsafe { self.mapping.remap(size, memmap2::RemapOptions::new().may_move(true)) }
    }

    #[cfg(not(target_os = "linux"))]
    fn remap(&mut self, size: usize) -> io::Result<()> {
        let mut mapping = MmapMut::map_anon(size)?;
        mapping[PREFIX..PREFIX + self.len].copy_from_slice(self.bytes());
        self.mapping = mapping;
        Ok(())
    }
}

fn byte_len(pages: u32) -> io::Result<usize> {
    isize::try_from(u64::from(pages) * PAGE_SIZE).map(|len| len as usize).map_err(io::Error::other)
}

/// A memory as the dispatch loop sees it: the address of its first byte.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MemoryView(*mut u8);

impl MemoryView {
    /// The view for an instance without a memory, in which every access is out of bounds.
    #[inline]
    pub fn absent() -> Self {
        static NO_LENGTH: u64 = 0;
        Self((&raw const NO_LENGTH).wrapping_add(1).cast_mut().cast())
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn len(self) -> u64 {
        // SAFETY: by the module's contract.
        unsafe { *self.0.cast::<u64>().sub(1) }
    }

    /// The `T` whose last byte is at `last`, if that is in bounds.
    ///
    /// # Safety
    /// See the module's contract. `last` is at least `size_of::<T>() - 1`.
    #[inline(always)]
    pub unsafe fn cell<T>(self, last: u64) -> Option<*mut T> {
        // SAFETY: the cell starts at or after the first byte, and ends before the length.
        unsafe {
            if last < self.len() {
                Some(self.0.add(last as usize).sub(size_of::<T>() - 1).cast())
            } else {
                std::hint::cold_path();
                None
            }
        }
    }

    /// # Safety
    /// See the module's contract. The slice is dropped before the view is used again.
    #[inline(always)]
    pub unsafe fn bytes<'a>(self) -> &'a mut [u8] {
        // SAFETY: by this function's contract.
        unsafe { std::slice::from_raw_parts_mut(self.0, self.len() as usize) }
    }
}
