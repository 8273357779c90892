//! Linear memory.
//!
//! # Contract
//!
//! A [`MemoryView`] is valid until its memory grows or is dropped, and while no reference to the
//! contents exists. Growth happens only outside the dispatch loop, which then takes a fresh view.
#![allow(unsafe_code)]

use std::io;
use std::ops::Range;

use memmap2::MmapMut;

use crate::image::{Limits, MemoryType};

/// The unit of memory sizes, in bytes.
pub const PAGE_SIZE: u64 = 1 << 16;

const MAX_PAGES: u32 = 1 << 16;

/// Growth by more bytes than this is left to fault in as it is used.
const PREFAULT_LIMIT: usize = 4 << 20;

/// Up to this size, clearing bytes from the allocator is quicker than mapping new pages.
const HEAP_LIMIT: usize = 128 << 10;

enum Storage {
    Heap(Vec<u8>),
    Mapped(MmapMut),
}

impl Storage {
    fn zeroed(size: usize) -> io::Result<Self> {
        Ok(if size <= HEAP_LIMIT {
            Self::Heap(vec![0; size])
        } else {
            Self::Mapped(MmapMut::map_anon(size)?)
        })
    }

    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Mapped(mapping) => mapping,
        }
    }

    /// The first byte, by a pointer that slices of the contents do not invalidate.
    #[inline]
    fn base(&mut self) -> *mut u8 {
        match self {
            Self::Heap(bytes) => bytes.as_mut_ptr(),
            Self::Mapped(mapping) => mapping.as_mut_ptr(),
        }
    }

    /// Grows to `size` bytes, keeping the first `used`.
    fn resize(&mut self, size: usize, used: usize) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if let Self::Mapped(mapping) = self {
            // SAFETY: the mapping is anonymous, so there is no file whose end it could pass.
            return unsafe { mapping.remap(size, memmap2::RemapOptions::new().may_move(true)) };
        }
        let mut larger = MmapMut::map_anon(size)?;
        larger[..used].copy_from_slice(&self.bytes()[..used]);
        *self = Self::Mapped(larger);
        Ok(())
    }

    /// Has the pages of a range mapped in one go, which costs half as much as a fault for each.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    fn prefault(&self, range: Range<usize>) {
        #[cfg(target_os = "linux")]
        if let Self::Mapped(mapping) = self
            && !range.is_empty()
        {
            // Only a hint: an older kernel refuses it, and nothing is lost.
            let _ = mapping.advise_range(memmap2::Advice::PopulateWrite, range.start, range.len());
        }
    }
}

pub struct LinearMemory {
    /// The contents, and untouched room to grow.
    storage: Storage,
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
        Ok(Self { storage: Storage::zeroed(len)?, len, max_pages: max })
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
        if len > self.storage.bytes().len() {
            // Room to spare is only address space, and keeps growth in small steps linear.
            let roomy = self.storage.resize(len.max(self.len.saturating_mul(2)), self.len);
            roomy.or_else(|_| self.storage.resize(len, self.len)).ok()?;
        }
        let added = self.len..len;
        self.len = len;
        // An allocator that asks for a little more is about to use it.
        if added.len() <= PREFAULT_LIMIT {
            self.storage.prefault(added);
        }
        Some(before)
    }

    /// Says that the bytes of `range` are about to be written.
    pub fn expect_writes(&self, range: Range<usize>) {
        self.storage.prefault(range.start..range.end.min(self.len));
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.storage.bytes()[..self.len]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the view is fresh, and the slice borrows the memory.
        unsafe { self.view().bytes() }
    }

    #[inline]
    pub fn view(&mut self) -> MemoryView {
        MemoryView { base: self.storage.base(), len: self.len as u64 }
    }
}

fn byte_len(pages: u32) -> io::Result<usize> {
    isize::try_from(u64::from(pages) * PAGE_SIZE).map(|len| len as usize).map_err(io::Error::other)
}

/// A memory as the dispatch loop sees it.
#[derive(Clone, Copy)]
pub struct MemoryView {
    pub base: *mut u8,
    pub len: u64,
}

impl MemoryView {
    /// The view for an instance without a memory, in which every access is out of bounds.
    pub const ABSENT: Self = Self { base: std::ptr::dangling_mut(), len: 0 };

    /// The `T` whose last byte is at `last`, if that is in bounds.
    ///
    /// # Safety
    /// See the module's contract. `last` is at least `size_of::<T>() - 1`.
    #[inline(always)]
    pub unsafe fn cell<T>(self, last: u64) -> Option<*mut T> {
        debug_assert!(last >= size_of::<T>() as u64 - 1);
        // SAFETY: the cell starts at or after the first byte, and ends before the length.
        unsafe {
            if last < self.len {
                Some(self.base.add(last as usize).sub(size_of::<T>() - 1).cast())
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
        unsafe { std::slice::from_raw_parts_mut(self.base, self.len as usize) }
    }
}
