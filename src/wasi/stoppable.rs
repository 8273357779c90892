//! Waits and transfers that a deadline or an interrupt can stop.
//!
//! One that is stopped before it has moved a byte fails with `Interrupted`, which nothing else here
//! does: a signal only makes a host call start again. With no alarm, a transfer is one host call.

use std::io::{self, IoSlice, IoSliceMut};
use std::ops::Deref;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::FileType;

use crate::runtime::Alarm;

/// How long a wait lasts before the alarm is checked again.
pub const TICK: Duration = Duration::from_millis(5);

/// How many bytes are moved between checks of the alarm: a few milliseconds' work at most.
pub const PART: usize = 512 << 10;

/// `PIPE_BUF`: what a pipe that polls as writable takes without blocking.
const PIPE_PART: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

pub fn check(alarm: &Alarm) -> io::Result<()> {
    alarm.check().map_or(Ok(()), |trap| Err(io::Error::new(io::ErrorKind::Interrupted, trap)))
}

/// Returns early, with nothing ready, if a signal arrives.
pub fn poll(polled: &mut [PollFd], timeout: Duration) -> io::Result<()> {
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    match rustix::event::poll(polled, Some(&timeout)) {
        Ok(_) | Err(rustix::io::Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

pub fn is_ready(fd: BorrowedFd, interest: PollFlags, timeout: Duration) -> io::Result<bool> {
    let mut polled = [PollFd::from_borrowed_fd(fd, interest)];
    poll(&mut polled, timeout)?;
    Ok(!polled[0].revents().is_empty())
}

/// Succeeds even after the alarm if `fd` is ready, so that a stopped guest's output gets written.
pub fn wait(alarm: &Alarm, fd: BorrowedFd, interest: PollFlags) -> io::Result<()> {
    let mut timeout = Duration::ZERO;
    while !is_ready(fd, interest, timeout)? {
        check(alarm)?;
        timeout = TICK;
    }
    Ok(())
}

/// The most to write to `fd` at once. A larger write to a pipe could block half-way.
pub fn part_for(fd: BorrowedFd, buffers: &[IoSlice]) -> io::Result<usize> {
    let is_small = size(buffers) <= PIPE_PART;
    let is_file = || rustix::fs::fstat(fd).map(|it| FileType::from_raw_mode(it.st_mode).is_file());
    Ok(if is_small || is_file()? { PART } else { PIPE_PART })
}

/// Fills `buffers` by calls of `read`, which is also told how many bytes have come so far.
pub fn read(
    alarm: &Alarm,
    buffers: &mut [IoSliceMut],
    mut read: impl FnMut(&mut [IoSliceMut], u64) -> io::Result<usize>,
) -> io::Result<usize> {
    if !alarm.is_set() || size(buffers) <= PART {
        return read(buffers, 0);
    }
    let parts = buffers.iter_mut().flat_map(|buffer| buffer.chunks_mut(PART));
    in_parts(alarm, parts, |part, done| read(&mut [IoSliceMut::new(part)], done))
}

/// Like [`read`], with at most `part` bytes for each call of `write`.
pub fn write(
    alarm: &Alarm,
    buffers: &[IoSlice],
    part: usize,
    mut write: impl FnMut(&[IoSlice], u64) -> io::Result<usize>,
) -> io::Result<usize> {
    if !alarm.is_set() || size(buffers) <= part {
        return write(buffers, 0);
    }
    let parts = buffers.iter().flat_map(|buffer| buffer.chunks(part));
    in_parts(alarm, parts, |part, done| write(&[IoSlice::new(part)], done))
}

/// Once anything has moved, a stop or a failure only makes the count short.
fn in_parts<Part: Deref<Target = [u8]>>(
    alarm: &Alarm,
    parts: impl Iterator<Item = Part>,
    mut transfer: impl FnMut(Part, u64) -> io::Result<usize>,
) -> io::Result<usize> {
    let mut done = 0;
    for part in parts {
        let wanted = part.len();
        let count = match transfer(part, done as u64) {
            Err(_) if done > 0 => break,
            outcome => outcome?,
        };
        done += count;
        if count < wanted || (done >= PART && alarm.check().is_some()) {
            break;
        }
    }
    Ok(done)
}

fn size(buffers: &[impl Deref<Target = [u8]>]) -> usize {
    buffers.iter().map(|buffer| buffer.len()).sum()
}
