//! WASI preview 1 (`wasi_snapshot_preview1`), independent of the engine that calls it.
//!
//! [`Wasi`] is the state of one guest. Each system call is an ordinary function in `calls`, and
//! `syscall` derives from them the table that an engine links against.

mod abi;
mod bookmarks;
mod calls;
pub mod console;
mod descriptor;
mod errno;
mod link;
mod listing;
mod memory;
mod stoppable;
mod stream;
mod syscall;
mod table;
#[cfg(test)]
mod tests;

use std::ffi::OsStr;
use std::fmt;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use self::abi::rights;
use self::descriptor::Descriptor;
pub use self::link::{MODULE, add_to_linker};
use self::stream::Stream;
use self::syscall::{Exit, Param, SYSCALLS, Syscall};
use self::table::Table;
use crate::runtime::Alarm;

const STDIN: u32 = 0;
const STDOUT: u32 = 1;
const STDERR: u32 = 2;

/// What one guest can see of the host: arguments, environment, standard streams and directories.
///
/// A new `Wasi` grants nothing, and each method grants one thing more.
///
/// ```
/// # fn main() -> std::io::Result<()> {
/// let wasi = vmfast::wasi::Wasi::new()
///     .args(["grep.wasm", "needle"])
///     .env("LANG", "C")
///     .stdin(&b"hay\nneedle\n"[..])
///     .stdout(std::io::stdout())
///     .preopen_dir(std::env::temp_dir(), "/tmp")?;
/// # Ok(())
/// # }
/// ```
pub struct Wasi {
    args: Vec<Vec<u8>>,
    /// Each is `NAME=VALUE`.
    env: Vec<Vec<u8>>,
    table: Table,
    console: console::Buffers,
    /// The store's, as of the guest's latest call.
    alarm: Alarm,
    /// How far the running call has got, in terms of its own. It is zero unless the call was stopped
    /// by the alarm and has been resumed.
    progress: u64,
    bookmarks: bookmarks::Bookmarks,
}

impl Wasi {
    /// The limit on a guest's descriptors unless [`Wasi::max_open_files`] sets another.
    pub const DEFAULT_MAX_OPEN_FILES: usize = 1024;

    /// A guest with no arguments, variables or directories. Its standard input is empty, and its
    /// output is discarded.
    pub fn new() -> Self {
        let stdio =
            [Stream::reader(io::empty()), Stream::writer(io::sink()), Stream::writer(io::sink())];
        let table = Table::new(stdio.map(Descriptor::stream), Self::DEFAULT_MAX_OPEN_FILES);
        let (args, env, console, alarm, progress, bookmarks) = Default::default();
        Self { args, env, table, console, alarm, progress, bookmarks }
    }

    /// Adds a command-line argument. By convention the first is the program's name.
    #[must_use]
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().as_bytes().to_vec());
        self
    }

    /// Adds several command-line arguments.
    #[must_use]
    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Sets an environment variable, replacing any earlier value.
    #[must_use]
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let mut variable = [name.as_ref().as_bytes(), b"="].concat();
        self.env.retain(|earlier| !earlier.starts_with(&variable));
        variable.extend_from_slice(value.as_ref().as_bytes());
        self.env.push(variable);
        self
    }

    /// Lets the guest read and write everything beneath `host_path`, which it knows as
    /// `guest_path`.
    ///
    /// # Errors
    ///
    /// If `host_path` cannot be opened as a directory.
    pub fn preopen_dir(
        mut self,
        host_path: impl AsRef<Path>,
        guest_path: impl AsRef<OsStr>,
    ) -> io::Result<Self> {
        self.table.insert(Descriptor::preopen(host_path.as_ref(), guest_path.as_ref().as_bytes())?);
        Ok(self)
    }

    /// Connects the guest to this process's standard input, output and error, unbuffered.
    ///
    /// The guest cannot close or truncate them, or change their flags.
    #[must_use]
    pub fn inherit_stdio(self) -> Self {
        self.with_stream(STDIN, Stream::HostInput(rustix::stdio::stdin()))
            .with_stream(STDOUT, Stream::HostOutput(rustix::stdio::stdout()))
            .with_stream(STDERR, Stream::HostOutput(rustix::stdio::stderr()))
    }

    /// Takes the guest's standard input from `reader`.
    #[must_use]
    pub fn stdin(self, reader: impl Read + Send + 'static) -> Self {
        self.with_stream(STDIN, Stream::reader(reader))
    }

    /// Sends the guest's standard output to `writer`, which is flushed after every write.
    #[must_use]
    pub fn stdout(self, writer: impl Write + Send + 'static) -> Self {
        self.with_stream(STDOUT, Stream::writer(writer))
    }

    /// Sends the guest's standard error to `writer`, which is flushed after every write.
    #[must_use]
    pub fn stderr(self, writer: impl Write + Send + 'static) -> Self {
        self.with_stream(STDERR, Stream::writer(writer))
    }

    /// Limits the descriptors that the guest holds at once, standard streams and preopened
    /// directories included. At the limit, opening a file fails with `EMFILE`.
    #[must_use]
    pub fn max_open_files(mut self, limit: usize) -> Self {
        self.table.limit = limit;
        self
    }

    /// Writes `bytes` to whatever the guest now has as descriptor 1, and leaves what it could not.
    fn write_stdout(&mut self, bytes: &mut &[u8]) -> io::Result<()> {
        let stdout = standard_stream(&mut self.table, STDOUT, rights::FD_WRITE)?;
        while !bytes.is_empty() {
            match stdout.write(&[IoSlice::new(bytes)], &self.alarm)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => *bytes = &bytes[written..],
            }
            if bytes.len() > stoppable::PART {
                stoppable::check(&self.alarm)?;
            }
        }
        Ok(())
    }

    /// Reads once from whatever the guest now has as descriptor 0. Zero means the end of input.
    fn read_stdin(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        stoppable::check(&self.alarm)?;
        let stdin = standard_stream(&mut self.table, STDIN, rights::FD_READ)?;
        stdin.read(&mut [IoSliceMut::new(buffer)], &self.alarm)
    }

    fn with_stream(mut self, fd: u32, stream: Stream) -> Self {
        self.table.replace(fd, Descriptor::stream(stream));
        self
    }
}

fn standard_stream(table: &mut Table, fd: u32, needed: abi::Rights) -> io::Result<&mut Descriptor> {
    table.get_mut(fd, needed).map_err(|_| rustix::io::Errno::BADF.into())
}

impl Default for Wasi {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Wasi {
    // Arguments and variables are left out: they may hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wasi").field("open_files", &self.table.open_count()).finish_non_exhaustive()
    }
}
