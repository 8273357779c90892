//! One open descriptor: what it refers to, and what the guest may do with it.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use cap_std::fs::Dir;
use rustix::fs::{Mode, OFlags};

use super::abi::{Rights, rights};
use super::errno::{Errno, Result};
use super::listing::Listing;
use super::stream::{self, Stream};

pub(super) struct Descriptor {
    pub resource: Resource,
    /// The guest's `fdflags`.
    pub flags: u32,
    pub rights: Rights,
    /// The most that a descriptor opened through this one can hold.
    pub inheritable: Rights,
}

pub(super) enum Resource {
    Stream(Stream),
    File(File),
    Directory(Directory),
}

pub(super) struct Directory {
    /// Every path is resolved through this, and cap-std keeps it beneath.
    pub dir: Dir,
    pub preopened_as: Option<Box<[u8]>>,
    pub listing: Option<Box<Listing>>,
}

impl Descriptor {
    pub fn stream(stream: Stream) -> Self {
        let rights = stream.rights();
        Self { resource: Resource::Stream(stream), flags: 0, rights, inheritable: rights::NONE }
    }

    pub fn file(file: File, flags: u32, allowed: Rights) -> Self {
        let rights = allowed & rights::FILE;
        Self { resource: Resource::File(file), flags, rights, inheritable: rights::NONE }
    }

    pub fn directory(file: File, preopened_as: Option<Box<[u8]>>, allowed: Rights) -> Self {
        let directory = Directory { dir: Dir::from_std_file(file), preopened_as, listing: None };
        let rights = allowed & rights::DIRECTORY;
        Self { resource: Resource::Directory(directory), flags: 0, rights, inheritable: allowed }
    }

    pub fn preopen(host_path: &Path, guest_path: &[u8]) -> io::Result<Self> {
        // Not `Dir::open_ambient_dir`: its O_PATH descriptor cannot be synced or given times.
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let file = rustix::fs::open(host_path, flags, Mode::empty())?.into();
        Ok(Self::directory(file, Some(guest_path.into()), rights::DIRECTORY | rights::FILE))
    }

    /// Checks for the `needed` rights. Where POSIX has an error for the lack, it is that one.
    pub fn require(&self, needed: Rights) -> Result {
        let missing = needed & !self.rights;
        let lacks = |rights| missing & rights != 0;
        Err(match self.resource {
            _ if missing == rights::NONE => return Ok(()),
            Resource::Directory(_) if lacks(rights::FD_READ) => Errno::ISDIR,
            _ if lacks(rights::READ_WRITE) => Errno::BADF,
            Resource::Stream(_) if lacks(rights::POSITION) => Errno::SPIPE,
            Resource::Stream(_) | Resource::File(_) if lacks(rights::DIRECTORY & !rights::FILE) => {
                Errno::NOTDIR
            }
            _ => Errno::NOTCAPABLE,
        })
    }

    /// `None` for an embedder's reader or writer.
    pub fn host_fd(&self) -> Option<BorrowedFd<'_>> {
        match &self.resource {
            Resource::Stream(stream) => stream.host_fd(),
            Resource::File(file) => Some(file.as_fd()),
            Resource::Directory(directory) => Some(directory.dir.as_fd()),
        }
    }

    pub fn read(&mut self, buffers: &mut [IoSliceMut]) -> io::Result<usize> {
        match &mut self.resource {
            Resource::Stream(Stream::Reader(reader)) => stream::read_from(reader, buffers),
            _ => stream::read_host(self.host_fd().ok_or(rustix::io::Errno::BADF)?, buffers),
        }
    }

    pub fn write(&mut self, buffers: &[IoSlice]) -> io::Result<usize> {
        match &mut self.resource {
            Resource::Stream(Stream::Writer(writer)) => stream::write_to(writer, buffers),
            _ => stream::write_host(self.host_fd().ok_or(rustix::io::Errno::BADF)?, buffers),
        }
    }
}
