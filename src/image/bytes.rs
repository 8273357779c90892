//! The bytes of an image: a mapped file, or a buffer.
//!
//! # Contract
//!
//! Another process may write to a mapped file, so two reads of it can differ. Whatever memory
//! safety depends on (declarations and code) is therefore copied out first, and the copy is
//! checked and used. A file that is *shortened* while it is mapped ends the process with `SIGBUS`,
//! as it would for a shared library; `vmfast build` replaces files by renaming for that reason.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use memmap2::Mmap;

/// The largest file that is loaded. Offsets into an image fit 32 bits with room to spare.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

pub enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Bytes {
    /// Maps a regular file, and reads anything else, such as a pipe.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let bytes = if file.metadata()?.is_file() {
            // SAFETY: see the module's contract.
            Self::Mapped(unsafe { Mmap::map(&file) }?)
        } else {
            let mut buffer = Vec::new();
            file.take(MAX_FILE_SIZE + 1).read_to_end(&mut buffer)?;
            Self::Owned(buffer)
        };
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err(io::Error::other("the file is larger than the limit of 1 GiB"));
        }
        Ok(bytes)
    }

    pub fn into_vec(self) -> Vec<u8> {
        match self {
            Self::Mapped(map) => map.to_vec(),
            Self::Owned(buffer) => buffer,
        }
    }

    /// Whether a later read may give other bytes than an earlier one.
    pub fn can_change(&self) -> bool {
        matches!(self, Self::Mapped(_))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(buffer) => buffer,
        }
    }
}
