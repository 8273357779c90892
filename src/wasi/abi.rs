//! The constants and record layouts of preview 1 that more than one call needs.

use rustix::fs::FileType;

pub(super) type Rights = u64;

pub(super) mod rights {
    use super::Rights;

    pub const NONE: Rights = 0;
    pub const FD_DATASYNC: Rights = 1 << 0;
    pub const FD_READ: Rights = 1 << 1;
    pub const FD_SEEK: Rights = 1 << 2;
    pub const FD_FDSTAT_SET_FLAGS: Rights = 1 << 3;
    pub const FD_SYNC: Rights = 1 << 4;
    pub const FD_TELL: Rights = 1 << 5;
    pub const FD_WRITE: Rights = 1 << 6;
    pub const FD_ADVISE: Rights = 1 << 7;
    pub const FD_ALLOCATE: Rights = 1 << 8;
    pub const PATH_CREATE_DIRECTORY: Rights = 1 << 9;
    pub const PATH_CREATE_FILE: Rights = 1 << 10;
    pub const PATH_LINK_SOURCE: Rights = 1 << 11;
    pub const PATH_LINK_TARGET: Rights = 1 << 12;
    pub const PATH_OPEN: Rights = 1 << 13;
    pub const FD_READDIR: Rights = 1 << 14;
    pub const PATH_READLINK: Rights = 1 << 15;
    pub const PATH_RENAME_SOURCE: Rights = 1 << 16;
    pub const PATH_RENAME_TARGET: Rights = 1 << 17;
    pub const PATH_FILESTAT_GET: Rights = 1 << 18;
    pub const PATH_FILESTAT_SET_SIZE: Rights = 1 << 19;
    pub const PATH_FILESTAT_SET_TIMES: Rights = 1 << 20;
    pub const FD_FILESTAT_GET: Rights = 1 << 21;
    pub const FD_FILESTAT_SET_SIZE: Rights = 1 << 22;
    pub const FD_FILESTAT_SET_TIMES: Rights = 1 << 23;
    pub const PATH_SYMLINK: Rights = 1 << 24;
    pub const PATH_REMOVE_DIRECTORY: Rights = 1 << 25;
    pub const PATH_UNLINK_FILE: Rights = 1 << 26;
    pub const POLL_FD_READWRITE: Rights = 1 << 27;

    pub const READ_WRITE: Rights = FD_READ | FD_WRITE;
    pub const POSITION: Rights = FD_SEEK | FD_TELL;
    const SYNC: Rights = FD_DATASYNC | FD_SYNC;
    const STREAM: Rights = FD_FILESTAT_GET | POLL_FD_READWRITE;

    // The most that each kind of descriptor can hold.
    pub const READER: Rights = STREAM | FD_READ;
    pub const WRITER: Rights = STREAM | FD_WRITE;
    pub const HOST_INPUT: Rights = READER | POSITION | FD_ADVISE | FD_FDSTAT_SET_FLAGS;
    /// Without `FD_SEEK`, so that a guest cannot overwrite what the host has written.
    pub const HOST_OUTPUT: Rights = WRITER | FD_TELL | SYNC;
    pub const FILE: Rights =
        HOST_INPUT | HOST_OUTPUT | FD_ALLOCATE | FD_FILESTAT_SET_SIZE | FD_FILESTAT_SET_TIMES;
    pub const DIRECTORY: Rights = SYNC
        | FD_READDIR
        | FD_FILESTAT_GET
        | FD_FILESTAT_SET_TIMES
        | PATH_CREATE_DIRECTORY
        | PATH_CREATE_FILE
        | PATH_LINK_SOURCE
        | PATH_LINK_TARGET
        | PATH_OPEN
        | PATH_READLINK
        | PATH_RENAME_SOURCE
        | PATH_RENAME_TARGET
        | PATH_FILESTAT_GET
        | PATH_FILESTAT_SET_SIZE
        | PATH_FILESTAT_SET_TIMES
        | PATH_SYMLINK
        | PATH_REMOVE_DIRECTORY
        | PATH_UNLINK_FILE;
}

pub(super) mod fdflags {
    use rustix::fs::OFlags;

    pub const APPEND: u32 = 1 << 0;
    pub const DSYNC: u32 = 1 << 1;
    pub const NONBLOCK: u32 = 1 << 2;
    pub const RSYNC: u32 = 1 << 3;
    pub const SYNC: u32 = 1 << 4;
    pub const ALL: u32 = APPEND | DSYNC | NONBLOCK | RSYNC | SYNC;

    pub fn to_host(flags: u32) -> OFlags {
        let mut host = OFlags::empty();
        host.set(OFlags::APPEND, flags & APPEND != 0);
        host.set(OFlags::NONBLOCK, flags & NONBLOCK != 0);
        // O_SYNC is the one of the three that every Unix has, and it is no weaker than the others.
        host.set(OFlags::SYNC, flags & (DSYNC | RSYNC | SYNC) != 0);
        host
    }
}

pub(super) mod oflags {
    pub const CREAT: u32 = 1 << 0;
    pub const DIRECTORY: u32 = 1 << 1;
    pub const EXCL: u32 = 1 << 2;
    pub const TRUNC: u32 = 1 << 3;
    pub const ALL: u32 = CREAT | DIRECTORY | EXCL | TRUNC;
}

pub(super) mod whence {
    pub const SET: u32 = 0;
    pub const CUR: u32 = 1;
    pub const END: u32 = 2;
}

pub(super) const LOOKUP_SYMLINK_FOLLOW: u32 = 1;

/// WASI's number for a type of file. It has none for a pipe.
pub(super) fn filetype(host: FileType) -> u8 {
    match host {
        FileType::Fifo | FileType::Unknown => 0,
        FileType::BlockDevice => 1,
        FileType::CharacterDevice => 2,
        FileType::Directory => 3,
        FileType::RegularFile => 4,
        FileType::Socket => 6,
        FileType::Symlink => 7,
    }
}

/// A WASI timestamp. Times before 1970 or after 2554 become the nearest that fits.
pub(super) fn timestamp(seconds: i64, nanoseconds: i64) -> u64 {
    let total = i128::from(seconds) * 1_000_000_000 + i128::from(nanoseconds);
    total.clamp(0, u64::MAX.into()) as u64
}

/// Lays out a record as little-endian 64-bit words. Every record that a call returns is aligned
/// to eight bytes, so narrower fields are shifted into their word, and padding is zero.
pub(super) fn record<const WORDS: usize, const BYTES: usize>(words: [u64; WORDS]) -> [u8; BYTES] {
    const { assert!(BYTES == WORDS * 8) };
    let mut bytes = [0; BYTES];
    bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    bytes
}

/// The inverse of [`record`].
pub(super) fn words<const WORDS: usize, const BYTES: usize>(record: &[u8; BYTES]) -> [u64; WORDS] {
    const { assert!(BYTES == WORDS * 8) };
    std::array::from_fn(|index| u64::from_le_bytes(record.as_chunks().0[index]))
}
