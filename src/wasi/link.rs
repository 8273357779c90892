//! Offers the system calls to guests as imports.

use std::io;

use super::errno::Errno;
use super::stoppable;
use super::{Exit, Param, SYSCALLS, Syscall, Wasi};
use crate::api::{Caller, Error, HostFunc, Linker, Result};
use crate::isa::{FuncType, Trap, ValType};

/// The module that guests import WASI from.
pub const MODULE: &str = "wasi_snapshot_preview1";

/// No system call has more.
const MAX_PARAMS: usize = 9;

pub(super) type Getter<T> = fn(&mut T) -> &mut Wasi;

/// Defines WASI preview 1 in `linker`. `get` finds the guest's [`Wasi`] in the store's value.
pub fn add_to_linker<T: 'static>(linker: &mut Linker<T>, get: fn(&mut T) -> &mut Wasi) {
    for syscall in SYSCALLS {
        linker.host_func(MODULE, syscall.name, system_call(syscall, get));
    }
}

fn system_call<T: 'static>(syscall: &'static Syscall, get: Getter<T>) -> HostFunc<T> {
    let params = syscall.params.iter().map(|param| match param {
        Param::I32 => ValType::I32,
        Param::I64 => ValType::I64,
    });
    let ty = FuncType::new(params, syscall.returns_errno.then_some(ValType::I32));
    resumable(ty, get, move |wasi, memory, args| {
        wasi.flush().map_err(failure)?;
        let errno =
            (syscall.call)(wasi, memory, args).map_err(|Exit(status)| Error::exit(status))?;
        if errno == Errno::INTR.0 {
            stoppable::check(&wasi.alarm).map_err(failure)?;
        }
        Ok(errno.into())
    })
}

/// A host function with at most one result, which finds [`Wasi::progress`] as it left it if the
/// alarm stops it and the call is resumed.
///
/// A function that makes use of that must have an address as its first argument.
pub(super) fn resumable<T: 'static>(
    ty: FuncType,
    get: Getter<T>,
    body: impl Fn(&mut Wasi, &mut [u8], &[u64]) -> Result<u64> + Send + Sync + 'static,
) -> HostFunc<T> {
    let (count, has_result) = (ty.params().len(), !ty.results().is_empty());
    HostFunc::raw(ty, move |mut caller, slots| {
        let mut args = [0; MAX_PARAMS];
        args[..count].copy_from_slice(&caller.inner.stack.from(slots)[..count]);
        let (memory, wasi) = enter(&mut caller, get);
        (args[0], wasi.progress) = wasi.bookmarks.take(args[0]).unwrap_or((args[0], 0));
        match body(wasi, memory, &args[..count]) {
            Ok(result) if has_result => caller.inner.stack.from(slots)[0] = result,
            Ok(_) => {}
            Err(error) => {
                let is_stop = matches!(error.trap(), Some(Trap::Timeout | Trap::Interrupted));
                if is_stop && wasi.progress != 0 {
                    let ticket = wasi.bookmarks.leave(args[0], wasi.progress);
                    caller.inner.stack.from(slots)[0] = ticket;
                }
                return Err(error);
            }
        }
        Ok(())
    })
}

/// The caller's memory, and its state with the store's alarm in it.
#[inline]
pub(super) fn enter<'a, T>(
    caller: &'a mut Caller<'_, T>,
    get: Getter<T>,
) -> (&'a mut [u8], &'a mut Wasi) {
    let alarm = &caller.inner.meter.alarm;
    let alarm = alarm.is_set().then(|| alarm.clone());
    let (memory, data) = caller.memory_and_data();
    let wasi = get(data);
    if alarm.is_some() || wasi.alarm.is_set() {
        wasi.alarm = alarm.unwrap_or_default();
    }
    (memory, wasi)
}

/// The trap if it was the alarm that caused `error`, or else the host's failure.
pub(super) fn failure(error: io::Error) -> Error {
    error.downcast::<Trap>().map_or_else(Error::host, Error::from)
}
