//! Checked references into the guest's memory.
//!
//! Each is checked once, when it is made, and is valid until the call returns. A call's arguments
//! are made before its body runs, so a bad pointer fails it before it has had any effect.

use std::ffi::OsStr;
use std::io::{IoSlice, IoSliceMut};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use smallvec::SmallVec;

use super::errno::{Errno, Result, ensure};

/// Linux's `PATH_MAX`.
const MAX_PATH_BYTES: usize = 4096;
/// The `IOV_MAX` of Linux and macOS. Later buffers are left for the guest's next call.
const MAX_BUFFERS: usize = 1024;
/// Bounds the time spent on passing over empty buffers, which no alarm stops.
const MAX_RECORDS: usize = 1 << 16;
/// The most that one read or write moves, so that the count fits the guest's `ssize_t`.
const MAX_TRANSFER_BYTES: usize = i32::MAX as usize;

/// C libraries pass one or two buffers to a read or write, so this rarely allocates.
type Buffers<T> = SmallVec<[T; 4]>;

/// Consecutive records of `SIZE` bytes. As an argument, an address and a count.
#[derive(Clone, Copy)]
pub(super) struct Array<const SIZE: usize> {
    start: usize,
    end: usize,
}

pub(super) type Bytes = Array<1>;
/// Each record is the address and length of a buffer.
pub(super) type IoVecs = Array<8>;

impl<const SIZE: usize> Array<SIZE> {
    pub fn new(memory: &[u8], address: u32, count: u32) -> Result<Self> {
        let end = u64::from(address) + u64::from(count) * SIZE as u64;
        ensure(end <= (memory.len() as u64).min(1 << 32), Errno::FAULT)?;
        Ok(Self { start: address as usize, end: end as usize })
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn records(self, memory: &[u8]) -> &[[u8; SIZE]] {
        memory[self.range()].as_chunks().0
    }

    pub fn records_mut(self, memory: &mut [u8]) -> &mut [[u8; SIZE]] {
        memory[self.range()].as_chunks_mut().0
    }
}

impl Bytes {
    pub fn path(self, memory: &[u8]) -> Result<&Path> {
        let bytes = &memory[self.range()];
        ensure(bytes.len() <= MAX_PATH_BYTES, Errno::NAMETOOLONG)?;
        Ok(Path::new(OsStr::from_bytes(bytes)))
    }

    /// Copies as much of `source` as fits, and returns how much that was.
    pub fn fill_from(self, memory: &mut [u8], source: &[u8]) -> usize {
        let length = source.len().min(self.range().len());
        memory[self.start..][..length].copy_from_slice(&source[..length]);
        length
    }
}

impl IoVecs {
    /// The buffers of a write.
    pub fn gather(self, memory: &[u8]) -> Result<Buffers<IoSlice<'_>>> {
        Ok(self.ranges(memory)?.into_iter().map(|range| IoSlice::new(&memory[range])).collect())
    }

    /// The buffers of a read. If any overlap, just the first: a short read is always allowed.
    pub fn scatter(self, memory: &mut [u8]) -> Result<Buffers<IoSliceMut<'_>>> {
        let mut by_address: Buffers<_> = self.ranges(memory)?.into_iter().enumerate().collect();
        by_address.sort_unstable_by_key(|(_, range)| range.start);
        if by_address.windows(2).any(|pair| pair[0].1.end > pair[1].1.start) {
            by_address.retain(|(position, _)| *position == 0);
        }

        let mut buffers: Buffers<_> = by_address.iter().map(|_| IoSliceMut::new(&mut [])).collect();
        let mut below = memory;
        for (position, range) in by_address.into_iter().rev() {
            let (rest, buffer) = below[..range.end].split_at_mut(range.start);
            buffers[position] = IoSliceMut::new(buffer);
            below = rest;
        }
        Ok(buffers)
    }

    /// The buffers that are not empty, cut to what one host call can move.
    fn ranges(self, memory: &[u8]) -> Result<Buffers<Range<usize>>> {
        let mut ranges = Buffers::new();
        let mut allowance = MAX_TRANSFER_BYTES;
        let records = self.records(memory);
        for &record in records.iter().take(MAX_RECORDS) {
            let word = u64::from_le_bytes(record);
            let buffer = Bytes::new(memory, word as u32, (word >> 32) as u32)?;
            let length = buffer.range().len().min(allowance);
            allowance -= length;
            if length > 0 {
                ranges.push(buffer.start..buffer.start + length);
            }
            if ranges.len() == MAX_BUFFERS {
                break;
            }
        }
        // A count of zero would look like the end of the file.
        ensure(!ranges.is_empty() || records.len() <= MAX_RECORDS, Errno::INVAL)?;
        Ok(ranges)
    }
}

/// Where a result of `SIZE` bytes goes. As an argument, an address.
#[derive(Clone, Copy)]
pub(super) struct Out<const SIZE: usize>(Array<SIZE>);

impl<const SIZE: usize> Out<SIZE> {
    pub fn new(memory: &[u8], address: u32) -> Result<Self> {
        Array::new(memory, address, 1).map(Self)
    }

    pub fn put(self, memory: &mut [u8], bytes: [u8; SIZE]) {
        memory[self.0.range()].copy_from_slice(&bytes);
    }
}

impl Out<4> {
    pub fn put_size(self, memory: &mut [u8], size: usize) -> Result {
        self.put(memory, u32::try_from(size).or(Err(Errno::OVERFLOW))?.to_le_bytes());
        Ok(())
    }
}
