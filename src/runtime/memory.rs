//! Linear memory.
//!
//! # Contract
//!
//! A [`MemoryView`] is valid until its memory grows or is dropped, and while no reference to the
//! contents exists. Growth happens only outside the dispatch loop, which then takes a fresh view.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Range;

use memmap2::MmapMut;

use crate::image::{Limits, MemoryType};

/// The unit of memory sizes, in bytes.
pub const PAGE_SIZE: u64 = 1 << 16;

const MAX_PAGES: u32 = 1 << 16;

/// Growth by more bytes than this is left to fault in as it is used.
const PREFAULT_LIMIT: usize = 4 << 20;

/// A thread keeps up to this many mappings of at most this size, to use again. Clearing so few
/// bytes is quicker than mapping new pages and faulting them in.
const SPARE_COUNT: usize = 16;
const SPARE_SIZE: usize = 128 << 10;

thread_local! {
    static SPARES: RefCell<Vec<MmapMut>> = const { RefCell::new(Vec::new()) };
}

fn zeroed_mapping(size: usize) -> io::Result<MmapMut> {
    let take = |spares: &RefCell<Vec<MmapMut>>| {
        let mut spares = spares.borrow_mut();
        let index = spares.iter().rposition(|spare| spare.len() == size)?;
        Some(spares.swap_remove(index))
    };
    let Ok(Some(mut spare)) = SPARES.try_with(take) else { return MmapMut::map_anon(size) };
    spare.fill(0);
    Ok(spare)
}

pub struct LinearMemory {
    /// The contents, and untouched room to grow.
    mapping: ManuallyDrop<MmapMut>,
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
        Ok(Self { mapping: ManuallyDrop::new(zeroed_mapping(len.max(1))?), len, max_pages: max })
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
        if len > self.mapping.len() {
            // Room to spare is only address space, and keeps growth in small steps linear.
            let roomy = self.remap(len.max(self.len.saturating_mul(2)));
            roomy.or_else(|_| self.remap(len)).ok()?;
        }
        let added = self.len..len;
        self.len = len;
        // An allocator that asks for a little more is about to use it.
        if added.len() <= PREFAULT_LIMIT {
            self.expect_writes(added);
        }
        Some(before)
    }

    /// Has the pages of a range mapped in one go, which costs half as much as a fault for each.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn expect_writes(&self, range: Range<usize>) {
        #[cfg(target_os = "linux")]
        if !range.is_empty() && range.end <= self.len {
            // Only a hint: an older kernel refuses it, and nothing is lost.
            let _ =
                self.mapping.advise_range(memmap2::Advice::PopulateWrite, range.start, range.len());
        }
    }

    #[cfg(target_os = "linux")]
    fn remap(&mut self, size: usize) -> io::Result<()> {
        // SAFETY: the mapping is anonymous, so there is no file whose end it could pass.
        unsafe { self.mapping.remap(size, memmap2::RemapOptions::new().may_move(true)) }
    }

    #[cfg(not(target_os = "linux"))]
    fn remap(&mut self, size: usize) -> io::Result<()> {
        let mut larger = MmapMut::map_anon(size)?;
        larger[..self.len].copy_from_slice(self.bytes());
        *self.mapping = larger;
        Ok(())
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.mapping[..self.len]
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.mapping[..self.len]
    }

    #[inline]
    pub fn view(&mut self) -> MemoryView {
        MemoryView { base: self.mapping.as_mut_ptr(), len: self.len as u64 }
    }
}

impl Drop for LinearMemory {
    fn drop(&mut self) {
        // SAFETY: the memory is not used again.
        let mapping = unsafe { ManuallyDrop::take(&mut self.mapping) };
        // This fails only while the thread is ending, and then unmaps it.
        let _ = SPARES.try_with(|spares| {
            if mapping.len() <= SPARE_SIZE && spares.borrow().len() < SPARE_COUNT {
                spares.borrow_mut().push(mapping);
            }
        });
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
