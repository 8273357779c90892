//! Offers the system calls to guests as imports.

use super::{Exit, Param, SYSCALLS, Syscall, Wasi};
use crate::api::{Error, HostFunc, Linker};
use crate::isa::{FuncType, ValType};

const MODULE: &str = "wasi_snapshot_preview1";

/// No system call has more.
const MAX_PARAMS: usize = 9;

/// Defines WASI preview 1 in `linker`. `get` finds the guest's [`Wasi`] in the store's value.
pub fn add_to_linker<T: 'static>(linker: &mut Linker<T>, get: fn(&mut T) -> &mut Wasi) {
    for syscall in SYSCALLS {
        linker.host_func(MODULE, syscall.name, host_func(syscall, get));
    }
}

fn host_func<T: 'static>(syscall: &'static Syscall, get: fn(&mut T) -> &mut Wasi) -> HostFunc<T> {
    let params = syscall.params.iter().map(|param| match param {
        Param::I32 => ValType::I32,
        Param::I64 => ValType::I64,
    });
    let ty = FuncType::new(params, syscall.returns_errno.then_some(ValType::I32));
    HostFunc::raw(ty, move |mut caller, slots| {
        let args = &mut [0; MAX_PARAMS][..syscall.params.len()];
        args.copy_from_slice(&caller.inner.stack.from(slots)[..syscall.params.len()]);
        let (memory, data) = caller.memory_and_data();
        get(data).flush().map_err(Error::host)?;
        let errno =
            (syscall.call)(get(data), memory, args).map_err(|Exit(status)| Error::exit(status))?;
        if syscall.returns_errno {
            caller.inner.stack.from(slots)[0] = errno.into();
        }
        Ok(())
    })
}
