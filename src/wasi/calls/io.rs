//! Calls on the contents of an open file or stream.

use std::os::fd::BorrowedFd;
use std::time::Duration;

use rustix::event::PollFlags;
use rustix::fs::SeekFrom;
use rustix::io::retry_on_intr;

use super::{
    Errno, IoVecs, Out, Resource, Result, Stream, Wasi, ensure, fdflags, rights, stoppable, whence,
};

pub fn fd_read(wasi: &mut Wasi, memory: &mut [u8], fd: u32, iovecs: IoVecs, out: Out<4>) -> Result {
    let descriptor = wasi.table.get_mut(fd, rights::FD_READ)?;
    if descriptor.flags & fdflags::NONBLOCK != 0
        && let Resource::Stream(Stream::HostInput(host)) = descriptor.resource
    {
        ensure(stoppable::is_ready(host, PollFlags::IN, Duration::ZERO)?, Errno::AGAIN)?;
    }
    let count = descriptor.read(&mut iovecs.scatter(memory)?, &wasi.alarm)?;
    out.put_size(memory, count)
}

pub fn fd_write(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    iovecs: IoVecs,
    out: Out<4>,
) -> Result {
    let count =
        wasi.table.get_mut(fd, rights::FD_WRITE)?.write(&iovecs.gather(memory)?, &wasi.alarm)?;
    out.put_size(memory, count)
}

pub fn fd_pread(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    iovecs: IoVecs,
    offset: u64,
    out: Out<4>,
) -> Result {
    let host = wasi.table.host_fd(fd, rights::FD_READ | rights::FD_SEEK)?;
    let count = match &mut *iovecs.scatter(memory)? {
        [] => 0,
        buffers => stoppable::read(&wasi.alarm, buffers, |part, done| {
            Ok(retry_on_intr(|| rustix::io::preadv(host, part, offset.saturating_add(done)))?)
        })?,
    };
    out.put_size(memory, count)
}

pub fn fd_pwrite(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    iovecs: IoVecs,
    offset: u64,
    out: Out<4>,
) -> Result {
    let host = wasi.table.host_fd(fd, rights::FD_WRITE | rights::FD_SEEK)?;
    let count = match &*iovecs.gather(memory)? {
        [] => 0,
        buffers => stoppable::write(&wasi.alarm, buffers, stoppable::PART, |part, done| {
            Ok(retry_on_intr(|| rustix::io::pwritev(host, part, offset.saturating_add(done)))?)
        })?,
    };
    out.put_size(memory, count)
}

pub fn fd_seek(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    offset: u64,
    origin: u32,
    out: Out<8>,
) -> Result {
    let target = match origin {
        whence::SET => SeekFrom::Start(offset),
        whence::CUR => SeekFrom::Current(offset.cast_signed()),
        whence::END => SeekFrom::End(offset.cast_signed()),
        _ => return Err(Errno::INVAL),
    };
    // The right to seek implies the right to tell.
    let may_seek = wasi.table.get(fd, rights::FD_SEEK).is_ok();
    let only_tells = target == SeekFrom::Current(0) && !may_seek;
    let host =
        wasi.table.host_fd(fd, if only_tells { rights::FD_TELL } else { rights::FD_SEEK })?;
    out.put(memory, rustix::fs::seek(host, target)?.to_le_bytes());
    Ok(())
}

pub fn fd_tell(wasi: &mut Wasi, memory: &mut [u8], fd: u32, out: Out<8>) -> Result {
    fd_seek(wasi, memory, fd, 0, whence::CUR, out)
}

pub fn fd_sync(wasi: &mut Wasi, _: &mut [u8], fd: u32) -> Result {
    Ok(rustix::fs::fsync(wasi.table.host_fd(fd, rights::FD_SYNC)?)?)
}

pub fn fd_datasync(wasi: &mut Wasi, _: &mut [u8], fd: u32) -> Result {
    #[cfg(target_os = "linux")]
    use rustix::fs::fdatasync;
    #[cfg(not(target_os = "linux"))]
    use rustix::fs::fsync as fdatasync;

    Ok(fdatasync(wasi.table.host_fd(fd, rights::FD_DATASYNC)?)?)
}

pub fn fd_advise(
    wasi: &mut Wasi,
    _: &mut [u8],
    fd: u32,
    offset: u64,
    length: u64,
    advice: u32,
) -> Result {
    advise(wasi.table.host_fd(fd, rights::FD_ADVISE)?, offset, length, advice)
}

#[cfg(target_os = "linux")]
fn advise(host: BorrowedFd, offset: u64, length: u64, advice: u32) -> Result {
    use rustix::fs::Advice::{DontNeed, NoReuse, Normal, Random, Sequential, WillNeed};

    let by_number = [Normal, Sequential, Random, WillNeed, DontNeed, NoReuse];
    let advice = *by_number.get(advice as usize).ok_or(Errno::INVAL)?;
    Ok(rustix::fs::fadvise(host, offset, std::num::NonZero::new(length), advice)?)
}

#[cfg(not(target_os = "linux"))]
fn advise(_: BorrowedFd, _offset: u64, _length: u64, advice: u32) -> Result {
    ensure(advice < 6, Errno::INVAL)
}

pub fn fd_allocate(wasi: &mut Wasi, _: &mut [u8], fd: u32, offset: u64, length: u64) -> Result {
    let host = wasi.table.host_fd(fd, rights::FD_ALLOCATE)?;
    ensure(offset.cast_signed() >= 0 && length.cast_signed() > 0, Errno::INVAL)?;
    let end = offset.cast_signed().checked_add(length.cast_signed()).ok_or(Errno::FBIG)?;
    #[cfg(target_os = "linux")]
    match rustix::fs::fallocate(host, rustix::fs::FallocateFlags::empty(), offset, length) {
        Err(rustix::io::Errno::OPNOTSUPP) => {}
        result => return Ok(result?),
    }
    // Where space cannot be reserved, the file still grows.
    if rustix::fs::fstat(host)?.st_size < end {
        rustix::fs::ftruncate(host, end.cast_unsigned())?;
    }
    Ok(())
}
