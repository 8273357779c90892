//! What a standard stream can be connected to.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::os::fd::BorrowedFd;

use rustix::io::retry_on_intr;

use super::abi::{Rights, rights};

pub(super) enum Stream {
    /// The process's own streams are only borrowed, so closing one leaves the host's open.
    HostInput(BorrowedFd<'static>),
    HostOutput(BorrowedFd<'static>),
    Reader(Box<dyn Read + Send>),
    Writer(Box<dyn Write + Send>),
}

impl Stream {
    pub fn reader(reader: impl Read + Send + 'static) -> Self {
        Self::Reader(Box::new(reader))
    }

    pub fn writer(writer: impl Write + Send + 'static) -> Self {
        Self::Writer(Box::new(writer))
    }

    pub fn rights(&self) -> Rights {
        match self {
            Self::HostInput(_) => rights::HOST_INPUT,
            Self::HostOutput(_) => rights::HOST_OUTPUT,
            Self::Reader(_) => rights::READER,
            Self::Writer(_) => rights::WRITER,
        }
    }

    pub fn host_fd(&self) -> Option<BorrowedFd<'static>> {
        match self {
            Self::HostInput(fd) | Self::HostOutput(fd) => Some(*fd),
            Self::Reader(_) | Self::Writer(_) => None,
        }
    }
}

pub(super) fn read_host(fd: BorrowedFd, buffers: &mut [IoSliceMut]) -> io::Result<usize> {
    Ok(retry_on_intr(|| match buffers {
        // macOS rejects an empty vector.
        [] => Ok(0),
        [only] => rustix::io::read(fd, &mut **only),
        _ => rustix::io::readv(fd, buffers),
    })?)
}

pub(super) fn write_host(fd: BorrowedFd, buffers: &[IoSlice]) -> io::Result<usize> {
    Ok(retry_on_intr(|| match buffers {
        [] => Ok(0),
        [only] => rustix::io::write(fd, only),
        _ => rustix::io::writev(fd, buffers),
    })?)
}

/// Reads only once, as a second read could block while the guest has input to work on.
pub(super) fn read_from(reader: &mut dyn Read, buffers: &mut [IoSliceMut]) -> io::Result<usize> {
    loop {
        match reader.read_vectored(buffers) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Offers every buffer, since many writers' `write_vectored` takes just the first.
pub(super) fn write_to(writer: &mut dyn Write, buffers: &[IoSlice]) -> io::Result<usize> {
    let mut total = 0;
    'buffers: for buffer in buffers {
        let mut rest = &**buffer;
        while !rest.is_empty() {
            let error = match writer.write(rest) {
                Ok(0) => io::ErrorKind::WriteZero.into(),
                Ok(written) => {
                    total += written;
                    rest = &rest[written..];
                    continue;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => error,
            };
            if total == 0 {
                return Err(error);
            }
            // Report the progress, or the guest would send those bytes again.
            break 'buffers;
        }
    }
    writer.flush()?;
    Ok(total)
}
