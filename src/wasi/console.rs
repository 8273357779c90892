//! The `console` module: host functions that print and read numbers, characters and strings.
//!
//! They use the guest's standard streams. Output is buffered, and is written out before the guest
//! waits for input or makes a WASI call, by [`Wasi::flush`], and when the [`Wasi`] is dropped. A
//! terminal gets it at once.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::str::FromStr;

use super::{STDOUT, Wasi, rights};
use crate::api::{Caller, Error, Linker, Result, WasmTy};
use crate::image::printable;
use crate::isa::Trap;
use crate::isa::numeric::span;

const MODULE: &str = "console";

const BUFFER_SIZE: usize = 32 << 10;

/// The longest word that is read as a number.
const MAX_NUMBER_SIZE: usize = 1024;

#[derive(Default)]
pub(super) struct Buffers {
    output: Vec<u8>,
    /// Found out at the first print.
    is_terminal: Option<bool>,
    input: std::collections::VecDeque<u8>,
}

type Getter<T> = fn(&mut T) -> &mut Wasi;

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
        get(caller.data_mut()).print(&[], "\n")
    });
    linker.func_wrap(MODULE, "read_char", move |mut caller: Caller<'_, T>| -> Result<i32> {
        Ok(get(caller.data_mut()).read_if(|_| true)?.map_or(-1, i32::from))
    });
    linker.func_wrap(MODULE, "read_more", move |mut caller: Caller<'_, T>| {
        get(caller.data_mut()).skip_space().map(i32::from)
    });
    linker.func_wrap(
        MODULE,
        "read_line",
        move |mut caller: Caller<'_, T>, address: i32, size: i32| {
            let (memory, data) = caller.memory_and_data();
            get(data).read_line(bytes_at(memory, address, size)?)
        },
    );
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
                let wasi = get(caller.data_mut());
                write!(wasi.console.output, "{number}").map_err(Error::host)?;
                wasi.print(&[], end)
            },
        );
    }
    linker.func_wrap(
        MODULE,
        &format!("read_{ty}"),
        move |mut caller: Caller<'_, T>| -> Result<N> {
            let word = get(caller.data_mut()).read_word()?;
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
            get(caller.data_mut()).print(&[byte as u8], end)
        },
    );
    linker.func_wrap(
        MODULE,
        &format!("{verb}_str"),
        move |mut caller: Caller<'_, T>, address: i32| {
            let (memory, data) = caller.memory_and_data();
            let rest = memory.get(address as u32 as usize..).unwrap_or_default();
            let text =
                std::ffi::CStr::from_bytes_until_nul(rest).or(Err(Trap::MemoryOutOfBounds))?;
            get(data).print(text.to_bytes(), end)
        },
    );
    linker.func_wrap(
        MODULE,
        &format!("{verb}_bytes"),
        move |mut caller: Caller<'_, T>, address: i32, size: i32| {
            let (memory, data) = caller.memory_and_data();
            get(data).print(bytes_at(memory, address, size)?, end)
        },
    );
}

fn bytes_at(memory: &mut [u8], address: i32, size: i32) -> Result<&mut [u8]> {
    let range = span(address as u32, size as u32, memory.len()).ok_or(Trap::MemoryOutOfBounds)?;
    Ok(&mut memory[range])
}

impl Wasi {
    /// Writes out what the guest has printed through the [`console`](self) functions.
    ///
    /// # Errors
    ///
    /// If the guest's standard output fails. What was not written is lost.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.console.output.is_empty() {
            return Ok(());
        }
        let mut output = std::mem::take(&mut self.console.output);
        let written = self.write_stdout(&output);
        output.clear();
        self.console.output = output;
        written
    }

    fn print(&mut self, text: &[u8], end: &str) -> Result<()> {
        if text.len() < BUFFER_SIZE {
            self.console.output.extend(text);
        } else {
            self.flush().and_then(|()| self.write_stdout(text)).map_err(Error::host)?;
        }
        self.console.output.extend(end.bytes());
        if self.console.output.len() >= BUFFER_SIZE || self.prints_to_terminal() {
            self.flush().map_err(Error::host)?;
        }
        Ok(())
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
            let size =
                self.flush().and_then(|()| self.read_stdin(&mut chunk)).map_err(Error::host)?;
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
                && let Some(byte) = self.read_if(|byte| !byte.is_ascii_whitespace())?
            {
                word.push(byte);
            }
        }
        Ok(String::from_utf8_lossy(&word).into_owned())
    }

    /// Stores as much of a line as fits with a zero after it, and gives its length; -1 at the end.
    fn read_line(&mut self, buffer: &mut [u8]) -> Result<i32> {
        let room = buffer.len().checked_sub(1).ok_or(Trap::MemoryOutOfBounds)?;
        let mut length = 0;
        while length < room
            && let Some(byte) = self.read_if(|byte| byte != b'\n')?
        {
            buffer[length] = byte;
            length += 1;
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
        // Whoever cares about a failure has flushed already.
        let _ = self.flush();
    }
}
