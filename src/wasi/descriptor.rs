//! One open descriptor: what it refers to, and what the guest may do with it.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::Duration;

use cap_std::fs::Dir;
use rustix::event::PollFlags;
use rustix::fs::{Mode, OFlags};

use super::abi::{Rights, fdflags, rights};
use super::errno::{Errno, Result};
use super::listing::Listing;
use super::stoppable::{self, PART};
use super::stream::{self, Stream};
use crate::runtime::Alarm;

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

    pub fn read(&mut self, buffers: &mut [IoSliceMut], alarm: &Alarm) -> io::Result<usize> {
        // A read that has brought some input must not wait for more.
        if let Resource::Stream(Stream::Reader(reader)) = &mut self.resource {
            return stoppable::read(alarm, buffers, |part, done| match done {
                0 => stream::read_from(reader, part),
                _ => Ok(0),
            });
        }
        let host = self.host_fd().ok_or(rustix::io::Errno::BADF)?;
        let waits = alarm.is_set() && self.may_block() && !buffers.is_empty();
        stoppable::read(alarm, buffers, |part, done| {
            if done > 0 && !stoppable::is_ready(host, PollFlags::IN, Duration::ZERO)? {
                return Ok(0);
            }
            if done == 0 && waits {
                stoppable::wait(alarm, host, PollFlags::IN)?;
            }
            stream::read_host(host, part)
        })
    }

    pub fn write(&mut self, buffers: &[IoSlice], alarm: &Alarm) -> io::Result<usize> {
        if let Resource::Stream(Stream::Writer(writer)) = &mut self.resource {
            return stoppable::write(alarm, buffers, PART, |part, _| {
                stream::write_to(writer, part)
            });
        }
        let host = self.host_fd().ok_or(rustix::io::Errno::BADF)?;
        let waits = alarm.is_set() && self.may_block() && !buffers.is_empty();
        let part = if waits { stoppable::part_for(host, buffers)? } else { PART };
        stoppable::write(alarm, buffers, part, |part, _| {
            if waits {
                stoppable::wait(alarm, host, PollFlags::OUT)?;
            }
            stream::write_host(host, part)
        })
    }

    /// The guest's flags do not reach the host's own streams.
    fn may_block(&self) -> bool {
        matches!(self.resource, Resource::Stream(_)) || self.flags & fdflags::NONBLOCK == 0
    }
}
