//! Tests that call through [`SYSCALLS`], with a byte array for the guest's memory.

mod confinement;
mod files;
mod listing;
mod pointers;
mod poll;
mod process;

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use super::abi::{self, Rights, fdflags, oflags, rights, whence};
use super::errno::{Errno, Result};
use super::{Exit, Param, STDERR, STDIN, STDOUT, SYSCALLS, Syscall, Wasi};

const MEMORY_BYTES: u64 = 1 << 16;
/// The first preopened directory.
const ROOT: u64 = 3;
const FOLLOW: u64 = abi::LOOKUP_SYMLINK_FOLLOW as u64;

// How the tests divide the guest's memory.
const RESULT: u64 = 0;
const IOVECS: u64 = 1024;
const BUFFER: u64 = 16384;
const PATHS: u64 = 32768;

#[derive(Clone, Copy, Debug)]
enum Arg<'a> {
    Word(u64),
    /// Copied into memory, and passed as an address and a length.
    Text(&'a str),
}
use Arg::{Text, Word};

struct Guest {
    wasi: Wasi,
    memory: Vec<u8>,
}

fn syscall(name: &str) -> &'static Syscall {
    SYSCALLS.iter().find(|syscall| syscall.name == name).expect(name)
}

/// Makes `file` last as long as the process, as a standard stream does.
fn keep_open(file: impl AsFd + 'static) -> BorrowedFd<'static> {
    let file: &'static _ = Box::leak(Box::new(file));
    file.as_fd()
}

impl Guest {
    fn new(wasi: Wasi) -> Self {
        Self { wasi, memory: vec![0; MEMORY_BYTES as usize] }
    }

    /// A guest whose [`ROOT`] is a new, empty directory.
    fn in_temp_dir(wasi: Wasi) -> (Self, TempDir) {
        let dir = TempDir::new().unwrap();
        (Self::new(wasi.preopen_dir(&dir, "/").unwrap()), dir)
    }

    fn call(&mut self, name: &str, words: &[u64]) -> Result {
        let syscall = syscall(name);
        assert_eq!(words.len(), syscall.params.len(), "{name}");
        self.wasi.progress = 0;
        match (syscall.call)(&mut self.wasi, &mut self.memory, words).unwrap() {
            0 => Ok(()),
            code => Err(Errno(code)),
        }
    }

    fn call_with(&mut self, name: &str, args: &[Arg]) -> Result {
        let mut words = Vec::new();
        let mut address = PATHS;
        for &arg in args {
            match arg {
                Word(word) => words.push(word),
                Text(text) => {
                    self.store(address, text.as_bytes());
                    words.extend([address, text.len() as u64]);
                    address += text.len() as u64;
                }
            }
        }
        self.call(name, &words)
    }

    fn store(&mut self, address: u64, bytes: &[u8]) {
        self.memory[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn load(&self, address: u64, length: u64) -> &[u8] {
        &self.memory[address as usize..][..length as usize]
    }

    fn load32(&self, address: u64) -> u64 {
        self.load64(address) & u64::from(u32::MAX)
    }

    fn load64(&self, address: u64) -> u64 {
        u64::from_le_bytes(self.load(address, 8).try_into().unwrap())
    }

    fn open(&mut self, path: &str, how: u32, access: Rights, flags: u32) -> Result<u64> {
        let [how, access, flags] = [how.into(), access, flags.into()].map(Word);
        let args =
            [Word(ROOT), Word(FOLLOW), Text(path), how, access, Word(0), flags, Word(RESULT)];
        self.call_with("path_open", &args).map(|()| self.load32(RESULT))
    }

    fn create(&mut self, path: &str) -> Result<u64> {
        self.open(path, oflags::CREAT, rights::READ_WRITE, 0)
    }

    /// Calls a read or write with `(address, length)` buffers, and returns its count.
    fn transfer(
        &mut self,
        name: &str,
        fd: u64,
        buffers: &[(u64, u64)],
        offset: Option<u64>,
    ) -> Result<u64> {
        let iovecs =
            buffers.iter().flat_map(|(address, length)| (address | length << 32).to_le_bytes());
        self.store(IOVECS, &iovecs.collect::<Vec<_>>());
        let words = [&[fd, IOVECS, buffers.len() as u64], offset.as_slice(), &[RESULT]].concat();
        self.call(name, &words).map(|()| self.load32(RESULT))
    }

    fn write(&mut self, fd: impl Into<u64>, text: &str) -> Result<u64> {
        self.store(BUFFER, text.as_bytes());
        self.transfer("fd_write", fd.into(), &[(BUFFER, text.len() as u64)], None)
    }

    fn read(&mut self, fd: impl Into<u64>) -> Result<&[u8]> {
        let count = self.transfer("fd_read", fd.into(), &[(BUFFER, 1024)], None)?;
        Ok(self.load(BUFFER, count))
    }

    fn seek(&mut self, fd: u64, offset: i64, origin: u32) -> Result<u64> {
        self.call("fd_seek", &[fd, offset as u64, origin.into(), RESULT])
            .map(|()| self.load64(RESULT))
    }
}

/// A writer whose output the test can read while a guest owns it.
#[derive(Clone, Default)]
struct Capture(Arc<Mutex<Vec<u8>>>);

impl Capture {
    fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
