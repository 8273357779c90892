//! The socket calls. A guest is never given a socket, so each can only fail.

use super::{Errno, Result, Wasi, rights};

pub fn sock_accept(wasi: &mut Wasi, _: &mut [u8], fd: u32, _flags: u32, _accepted: u32) -> Result {
    refuse(wasi, fd)
}

pub fn sock_recv(
    wasi: &mut Wasi,
    _: &mut [u8],
    fd: u32,
    _iovecs: u32,
    _count: u32,
    _flags: u32,
    _received: u32,
    _result_flags: u32,
) -> Result {
    refuse(wasi, fd)
}

pub fn sock_send(
    wasi: &mut Wasi,
    _: &mut [u8],
    fd: u32,
    _iovecs: u32,
    _count: u32,
    _flags: u32,
    _sent: u32,
) -> Result {
    refuse(wasi, fd)
}

pub fn sock_shutdown(wasi: &mut Wasi, _: &mut [u8], fd: u32, _how: u32) -> Result {
    refuse(wasi, fd)
}

fn refuse(wasi: &Wasi, fd: u32) -> Result {
    wasi.table.get(fd, rights::NONE)?;
    Err(Errno::NOTSOCK)
}
