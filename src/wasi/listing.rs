//! One pass over a directory, in the form that `fd_readdir` returns.
//!
//! Entries are read from the host once, as the guest reaches them, and kept. A cookie is an index
//! among them, so resuming takes constant time, and removing a file cannot shift the rest.

use std::os::fd::AsFd;

use super::abi;
use super::errno::Result;

/// The size of a `dirent`, which is followed by the entry's name.
pub(super) const DIRENT_BYTES: usize = 24;

pub(super) struct Listing {
    /// Closed when it ends.
    unread: Option<rustix::fs::Dir>,
    encoded: Vec<u8>,
    /// Where each entry begins in `encoded`.
    starts: Vec<usize>,
}

impl Listing {
    pub fn new(directory: impl AsFd) -> Result<Self> {
        let unread = Some(rustix::fs::Dir::read_from(directory)?);
        Ok(Self { unread, encoded: Vec::new(), starts: Vec::new() })
    }

    /// The entries from `cookie` on: at least `wanted` bytes of them, unless the directory ends.
    pub fn entries(&mut self, cookie: u64, wanted: usize) -> Result<&[u8]> {
        while self.known_entries(cookie).len() < wanted && self.read_entry()? {}
        Ok(self.known_entries(cookie))
    }

    fn known_entries(&self, cookie: u64) -> &[u8] {
        let start = usize::try_from(cookie).ok().and_then(|index| self.starts.get(index));
        start.map_or(&[], |&start| &self.encoded[start..])
    }

    /// Returns whether there was another entry.
    fn read_entry(&mut self) -> Result<bool> {
        let Some(entry) = self.unread.as_mut().and_then(Iterator::next).transpose()? else {
            self.unread = None;
            return Ok(false);
        };
        let name = entry.file_name().to_bytes();
        let filetype = u64::from(abi::filetype(entry.file_type()));
        self.starts.push(self.encoded.len());
        let next_cookie = self.starts.len() as u64;
        let dirent: [u8; DIRENT_BYTES] =
            abi::record([next_cookie, entry.ino(), name.len() as u64 | filetype << 32]);
        self.encoded.extend_from_slice(&dirent);
        self.encoded.extend_from_slice(name);
        Ok(true)
    }
}
