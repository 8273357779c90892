//! The guest's descriptor numbers. Every look-up names the rights that its caller needs.

use std::collections::BTreeSet;
use std::os::fd::BorrowedFd;

use cap_std::fs::Dir;

use super::abi::Rights;
use super::descriptor::{Descriptor, Resource};
use super::errno::{Errno, Result, ensure};

pub(super) struct Table {
    slots: Vec<Option<Descriptor>>,
    /// The numbers of the empty slots.
    free: BTreeSet<u32>,
    pub limit: usize,
}

impl Table {
    pub fn new(stdio: [Descriptor; 3], limit: usize) -> Self {
        Self { slots: stdio.map(Some).into(), free: BTreeSet::new(), limit }
    }

    pub fn open_count(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Asked before a file is opened, so that a refused call creates and truncates nothing.
    pub fn ensure_room(&self) -> Result {
        ensure(self.open_count() < self.limit, Errno::MFILE)
    }

    /// Gives `descriptor` the lowest free number, as POSIX does.
    pub fn insert(&mut self, descriptor: Descriptor) -> u32 {
        let fd = self.free.first().copied().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.replace(fd, descriptor);
        fd
    }

    /// Closes whatever had the number `fd`, which must have been given out before.
    pub fn replace(&mut self, fd: u32, descriptor: Descriptor) {
        self.free.remove(&fd);
        self.slots[fd as usize] = Some(descriptor);
    }

    pub fn remove(&mut self, fd: u32) -> Result<Descriptor> {
        let descriptor =
            self.slots.get_mut(fd as usize).and_then(Option::take).ok_or(Errno::BADF)?;
        self.free.insert(fd);
        Ok(descriptor)
    }

    pub fn get(&self, fd: u32, needed: Rights) -> Result<&Descriptor> {
        let descriptor = self.slots.get(fd as usize).and_then(Option::as_ref).ok_or(Errno::BADF)?;
        descriptor.require(needed)?;
        Ok(descriptor)
    }

    pub fn get_mut(&mut self, fd: u32, needed: Rights) -> Result<&mut Descriptor> {
        self.get(fd, needed)?;
        self.slots[fd as usize].as_mut().ok_or(Errno::BADF)
    }

    pub fn host_fd(&self, fd: u32, needed: Rights) -> Result<BorrowedFd<'_>> {
        self.get(fd, needed)?.host_fd().ok_or(Errno::BADF)
    }

    pub fn dir(&self, fd: u32, needed: Rights) -> Result<&Dir> {
        match &self.get(fd, needed)?.resource {
            Resource::Directory(directory) => Ok(&directory.dir),
            _ => Err(Errno::NOTDIR),
        }
    }
}
