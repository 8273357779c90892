//! The table of system calls, derived from the signatures of the functions in `calls`.

use super::Wasi;
use super::calls::{clock, fd, io, metadata, open, path, poll, process, socket};
use super::errno::{Errno, Result};
use super::memory::{Array, Out};

/// One function of `wasi_snapshot_preview1`.
pub(crate) struct Syscall {
    pub name: &'static str,
    pub params: &'static [Param],
    /// Whether the function has an `i32` result. Only `proc_exit` has none.
    pub returns_errno: bool,
    pub call: Call,
}

/// Takes one word for each parameter, with an `i32` in the low half, and returns the errno.
type Call = fn(&mut Wasi, memory: &mut [u8], args: &[u64]) -> std::result::Result<u16, Exit>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Param {
    I32,
    I64,
}

/// The guest called `proc_exit` with this status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exit(pub i32);

macro_rules! syscalls {
    ($($module:ident: $($name:ident)*;)*) => {
        &[
            $($(Syscall {
                name: stringify!($name),
                params: params_of(&$module::$name),
                returns_errno: true,
                call: |wasi, memory, args| Ok(Errno::code($module::$name.invoke(wasi, memory, args))),
            },)*)*
            Syscall {
                name: "proc_exit",
                params: &[Param::I32],
                returns_errno: false,
                call: |_, _, args| Err(Exit(args[0] as i32)),
            },
        ]
    };
}

pub(crate) static SYSCALLS: &[Syscall] = syscalls! {
    clock: clock_res_get clock_time_get;
    fd: fd_close fd_renumber fd_fdstat_get fd_fdstat_set_flags fd_fdstat_set_rights
        fd_prestat_get fd_prestat_dir_name fd_readdir;
    io: fd_read fd_write fd_pread fd_pwrite fd_seek fd_tell fd_sync fd_datasync fd_advise
        fd_allocate;
    metadata: fd_filestat_get fd_filestat_set_size fd_filestat_set_times path_filestat_get
        path_filestat_set_times;
    open: path_open;
    path: path_create_directory path_remove_directory path_unlink_file path_rename path_link
        path_symlink path_readlink;
    poll: poll_oneoff;
    process: args_get args_sizes_get environ_get environ_sizes_get random_get sched_yield
        proc_raise;
    socket: sock_accept sock_recv sock_send sock_shutdown;
};

/// A Rust parameter of a call, made from one or two WebAssembly ones.
trait Argument: Sized {
    const PARAMS: &'static [Param];
    /// `words` has one for each of `PARAMS`.
    fn decode(memory: &[u8], words: &[u64]) -> Result<Self>;
}

impl Argument for u32 {
    const PARAMS: &'static [Param] = &[Param::I32];
    fn decode(_: &[u8], words: &[u64]) -> Result<Self> {
        Ok(words[0] as u32)
    }
}

impl Argument for u64 {
    const PARAMS: &'static [Param] = &[Param::I64];
    fn decode(_: &[u8], words: &[u64]) -> Result<Self> {
        Ok(words[0])
    }
}

impl<const SIZE: usize> Argument for Out<SIZE> {
    const PARAMS: &'static [Param] = &[Param::I32];
    fn decode(memory: &[u8], words: &[u64]) -> Result<Self> {
        Self::new(memory, words[0] as u32)
    }
}

impl<const SIZE: usize> Argument for Array<SIZE> {
    const PARAMS: &'static [Param] = &[Param::I32, Param::I32];
    fn decode(memory: &[u8], words: &[u64]) -> Result<Self> {
        Self::new(memory, words[0] as u32, words[1] as u32)
    }
}

/// A function that takes the guest's state, its memory, and then the tuple `Arguments`.
trait Handler<Arguments> {
    const SIGNATURE: &'static Signature;
    fn invoke(self, wasi: &mut Wasi, memory: &mut [u8], words: &[u64]) -> Result;
}

/// Implements [`Handler`] for every number of arguments up to the number of names given.
macro_rules! handlers {
    () => { handlers!(@one); };
    ($first:ident $($rest:ident)*) => {
        handlers!(@one $first $($rest)*);
        handlers!($($rest)*);
    };
    (@one $($argument:ident)*) => {
        impl<Function, $($argument: Argument),*> Handler<($($argument,)*)> for Function
        where
            Function: Fn(&mut Wasi, &mut [u8], $($argument),*) -> Result,
        {
            const SIGNATURE: &'static Signature = &Signature::join(&[$($argument::PARAMS),*]);

            #[allow(non_snake_case, unused, reason = "a variable is named after its type")]
            fn invoke(self, wasi: &mut Wasi, memory: &mut [u8], mut words: &[u64]) -> Result {
                $(
                    let own = words.split_off(..$argument::PARAMS.len()).ok_or(Errno::INVAL)?;
                    let $argument = $argument::decode(memory, own)?;
                )*
                self(wasi, memory, $($argument),*)
            }
        }
    };
}

handlers!(A B C D E F G H);

const fn params_of<Arguments, H: Handler<Arguments>>(_: &H) -> &'static [Param] {
    H::SIGNATURE.params.split_at(H::SIGNATURE.length).0
}

/// A list of parameters that can be built in a constant.
struct Signature {
    /// `path_open` has the most.
    params: [Param; 9],
    length: usize,
}

impl Signature {
    const fn join(mut parts: &[&[Param]]) -> Self {
        let mut joined = Self { params: [Param::I32; 9], length: 0 };
        while let [part, rest @ ..] = parts {
            let unused = joined.params.split_at_mut(joined.length).1;
            unused.split_at_mut(part.len()).0.copy_from_slice(part);
            joined.length += part.len();
            parts = rest;
        }
        joined
    }
}
