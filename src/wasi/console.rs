//! The `console` module: host functions that print and read numbers, characters and strings.
//!
//! They use the guest's standard streams. Output is buffered, and is written out before the guest
//! waits for input or makes a WASI call, by [`Wasi::flush`], and when the [`Wasi`] is dropped. A
//! terminal gets it at once.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::str::FromStr;

use super::link::{Getter, enter, failure, resumable};
use super::{STDOUT, Wasi, rights, stoppable};
use crate::api::{Caller, Error, Linker, Result, WasmTy};
use crate::frontend::console::MODULE;
use crate::image::printable;
use crate::isa::numeric::span;
use crate::isa::{FuncType, Trap, ValType::I32};

const BUFFER_SIZE: usize = 32 << 10;

/// The longest word that is read as a number.
const MAX_NUMBER_SIZE: usize = 1024;

#[derive(Default)]
pub(super) struct Buffers {
    output: Vec<u8>,
    /// Whether the alarm stopped the last attempt to write the output.
    is_stalled: bool,
    /// Found out at the first print.
    is_terminal: Option<bool>,
    input: std::collections::VecDeque<u8>,
}

/// Defines the `console` module in `linker`. `get` finds the guest's [`Wasi`] in the store's value.
pub fn add_to_linker<T: 'static>(linker: &mut Linker<T>, get: fn(&mut T) -> &mut Wasi) {
    add_number::<T, i32>(linker, get, "i32");
    add_number::<T, i64>(linker, get, "i64");
    add_number::<T, f32>(linker, get, "f32");
    add_number::<T, f64>(linker, get, "f64");
    for (verb, end) in PRINTS {
        add_text(linker, get, verb, end);
    }
    linker.func_wrap(MODULE, "println", move |mut caller: Caller<'_, T>| {
        enter(&mut caller, get).1.print(&[], "\n")
    });
    linker.func_wrap(MODULE, "read_char", move |mut caller: Caller<'_, T>| -> Result<i32> {
        Ok(enter(&mut caller, get).1.read_if(|_| true)?.map_or(-1, i32::from))
    });
    linker.func_wrap(MODULE, "read_more", move |mut caller: Caller<'_, T>| {
        enter(&mut caller, get).1.skip_space().map(i32::from)
    });
    let read_line = resumable(FuncType::new([I32, I32], [I32]), get, |wasi, memory, args| {
        Ok(wasi.read_line(bytes_at(memory, args)?)?.cast_unsigned().into())
    });
    linker.host_func(MODULE, "read_line", read_line);
}

/// Each way to print, and what it ends with.
const PRINTS: [(&str, &str); 2] = [("print", ""), ("println", "\n")];

fn add_number<T: 'static, N: WasmTy + Display + FromStr + 'static>(
    linker: &mut Linker<T>,
    get: Getter<T>,
    ty: &'static str,
) {
    for (verb, end) in PRINTS {
        linker.func_wrap(
            MODULE,
            &format!("{verb}_{ty}"),
            move |mut caller: Caller<'_, T>, number: N| {
                let write = |output: &mut Vec<u8>| write!(output, "{number}");
                enter(&mut caller, get).1.print_with(write, end)
            },
        );
    }
    linker.func_wrap(
        MODULE,
        &format!("read_{ty}"),
        move |mut caller: Caller<'_, T>| -> Result<N> {
            let word = enter(&mut caller, get).1.read_word()?;
            word.parse().ok().filter(|_| word.len() <= MAX_NUMBER_SIZE).ok_or_else(|| {
                let found =
                    if word.is_empty() { "the end".into() } else { format!("`{word:.40}`") };
                Error::host(printable(&format!("expected an {ty} in the input, found {found}")))
            })
        },
    );
}

fn add_text<T: 'static>(linker: &mut Linker<T>, get: Getter<T>, verb: &str, end: &'static str) {
    linker.func_wrap(
        MODULE,
        &format!("{verb}_char"),
        move |mut caller: Caller<'_, T>, byte: i32| {
            enter(&mut caller, get).1.print(&[byte as u8], end)
        },
    );
    let print_str = resumable(FuncType::new([I32], []), get, move |wasi, memory, args| {
        let rest = memory.get(args[0] as u32 as usize..).unwrap_or_default();
        wasi.print(&rest[..wasi.string_length(rest)?], end).map(|()| 0)
    });
    linker.host_func(MODULE, &format!("{verb}_str"), print_str);
    let print_bytes = resumable(FuncType::new([I32, I32], []), get, move |wasi, memory, args| {
        wasi.print(bytes_at(memory, args)?, end).map(|()| 0)
    });
    linker.host_func(MODULE, &format!("{verb}_bytes"), print_bytes);
}

/// The bytes that an address and a size stand for.
fn bytes_at<'a>(memory: &'a mut [u8], args: &[u64]) -> Result<&'a mut [u8]> {
    let range = span(args[0] as u32, args[1] as u32, memory.len());
    Ok(&mut memory[range.ok_or(Trap::MemoryOutOfBounds)?])
}

impl Wasi {
    /// Writes out what the guest has printed through the [`console`](self) functions.
    ///
    /// # Errors
    ///
    /// If the guest's standard output fails; what was not written is lost. Or with
    /// [`Interrupted`](io::ErrorKind::Interrupted) if it would have to wait beyond the guest's
    /// deadline or an interrupt; the rest is then kept.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.console.output.is_empty() {
            return Ok(());
        }
        let mut output = std::mem::take(&mut self.console.output);
        let mut rest = &output[..];
        let written = self.write_stdout(&mut rest);
        self.console.is_stalled =
            written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted);
        let kept = if self.console.is_stalled { rest.len() } else { 0 };
        output.drain(..output.len() - kept);
        self.console.output = output;
        written
    }

    fn print(&mut self, text: &[u8], end: &str) -> Result<()> {
        if text.len() < BUFFER_SIZE {
            return self.print_with(|output| output.write_all(text), end);
        }
        let mut rest = text.get(self.progress as usize..).unwrap_or_default();
        let written = self.flush().and_then(|()| self.write_stdout(&mut rest));
        self.progress = (text.len() - rest.len()) as u64;
        written.map_err(failure)?;
        self.print(&[], end)
    }

    /// The alarm can stop this only before `write`, so a call that is resumed prints just once.
    fn print_with(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
        end: &str,
    ) -> Result<()> {
        if self.console.is_stalled {
            self.flush().map_err(failure)?;
        }
        write(&mut self.console.output).map_err(failure)?;
        self.console.output.extend(end.bytes());
        if (self.console.output.len() >= BUFFER_SIZE || self.prints_to_terminal())
            && let Err(error) = self.flush()
            && !self.console.is_stalled
        {
            return Err(failure(error));
        }
        Ok(())
    }

    /// Where the first zero in `bytes` is.
    fn string_length(&self, bytes: &[u8]) -> Result<usize> {
        for (index, part) in bytes.chunks(stoppable::PART).enumerate() {
            if let Ok(tail) = std::ffi::CStr::from_bytes_until_nul(part) {
                return Ok(index * stoppable::PART + tail.count_bytes());
            }
            stoppable::check(&self.alarm).map_err(failure)?;
        }
        Err(Trap::MemoryOutOfBounds.into())
    }

    fn prints_to_terminal(&mut self) -> bool {
        *self.console.is_terminal.get_or_insert_with(|| {
            let stdout = self.table.get_mut(STDOUT, rights::FD_WRITE);
            stdout.is_ok_and(|stdout| stdout.host_fd().is_some_and(|fd| fd.is_terminal()))
        })
    }

    /// Takes the next byte of input, if there is one and it is `wanted`.
    fn read_if(&mut self, wanted: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        if self.console.input.is_empty() {
            let mut chunk = [0; 4096];
            let size = self.flush().and_then(|()| self.read_stdin(&mut chunk)).map_err(failure)?;
            self.console.input.extend(&chunk[..size]);
        }
        Ok(self.console.input.pop_front_if(|byte| wanted(*byte)))
    }

    /// Skips white space, and says whether any input follows it.
    fn skip_space(&mut self) -> Result<bool> {
        while self.read_if(|byte| byte.is_ascii_whitespace())?.is_some() {}
        Ok(!self.console.input.is_empty())
    }

    fn read_word(&mut self) -> Result<String> {
        let mut word = Vec::new();
        if self.skip_space()? {
            while word.len() <= MAX_NUMBER_SIZE
                && let Some(byte) = self
                    .read_if(|byte| !byte.is_ascii_whitespace())
                    // Only an empty buffer fails, so this puts the word back for the next attempt.
                    .inspect_err(|_| self.console.input.extend(&word))?
            {
                word.push(byte);
            }
        }
        Ok(String::from_utf8_lossy(&word).into_owned())
    }

    /// Stores as much of a line as fits with a zero after it, and gives its length; -1 at the end.
    fn read_line(&mut self, buffer: &mut [u8]) -> Result<i32> {
        let room = buffer.len().checked_sub(1).ok_or(Trap::MemoryOutOfBounds)?;
        let mut length = room.min(self.progress as usize);
        while length < room
            && let Some(byte) = self.read_if(|byte| byte != b'\n')?
        {
            buffer[length] = byte;
            length += 1;
            self.progress = length as u64;
        }
        let at_end = length == 0 && room > 0 && self.console.input.is_empty();
        if !at_end
            && self.read_if(|byte| byte == b'\n')?.is_some()
            && buffer[..length].ends_with(b"\r")
        {
            length -= 1;
        }
        buffer[length] = 0;
        Ok(if at_end { -1 } else { length as i32 })
    }
}

impl Drop for Wasi {
    fn drop(&mut self) {
        // An interrupt no longer shows, but output that it stopped must not be waited for now.
        if self.console.is_stalled {
            self.alarm.deadline = Some(std::time::Instant::now());
        }
        // Whoever cares about a failure has flushed already.
        let _ = self.flush();
    }
}
