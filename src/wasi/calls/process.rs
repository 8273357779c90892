//! Arguments, environment, randomness, scheduling and signals.

use super::{Array, Bytes, Errno, Out, Result, Wasi, stoppable};

pub fn args_sizes_get(wasi: &mut Wasi, memory: &mut [u8], count: Out<4>, size: Out<4>) -> Result {
    put_sizes(&wasi.args, memory, count, size)
}

pub fn args_get(wasi: &mut Wasi, memory: &mut [u8], pointers: u32, text: u32) -> Result {
    put_strings(&wasi.args, memory, pointers, text)
}

pub fn environ_sizes_get(
    wasi: &mut Wasi,
    memory: &mut [u8],
    count: Out<4>,
    size: Out<4>,
) -> Result {
    put_sizes(&wasi.env, memory, count, size)
}

pub fn environ_get(wasi: &mut Wasi, memory: &mut [u8], pointers: u32, text: u32) -> Result {
    put_strings(&wasi.env, memory, pointers, text)
}

pub fn random_get(wasi: &mut Wasi, memory: &mut [u8], buffer: Bytes) -> Result {
    let rest = memory[buffer.range()].get_mut(wasi.progress as usize..).ok_or(Errno::INVAL)?;
    for (index, part) in rest.chunks_mut(stoppable::PART).enumerate() {
        if index > 0 {
            stoppable::check(&wasi.alarm)?;
        }
        getrandom::fill(part).or(Err(Errno::IO))?;
        wasi.progress += part.len() as u64;
    }
    Ok(())
}

pub fn sched_yield(_: &mut Wasi, _: &mut [u8]) -> Result {
    std::thread::yield_now();
    Ok(())
}

pub fn proc_raise(_: &mut Wasi, _: &mut [u8], _signal: u32) -> Result {
    Err(Errno::NOTSUP)
}

/// The bytes that `strings` take with a NUL after each.
fn text_size(strings: &[Vec<u8>]) -> usize {
    strings.iter().map(|string| string.len() + 1).sum()
}

fn put_sizes(strings: &[Vec<u8>], memory: &mut [u8], count: Out<4>, size: Out<4>) -> Result {
    count.put_size(memory, strings.len())?;
    size.put_size(memory, text_size(strings))
}

fn put_strings(strings: &[Vec<u8>], memory: &mut [u8], pointers: u32, text: u32) -> Result {
    let size = u32::try_from(text_size(strings)).or(Err(Errno::OVERFLOW))?;
    let pointers = Array::<4>::new(memory, pointers, strings.len() as u32)?;
    let mut address = Bytes::new(memory, text, size)?.range().start;
    for (index, string) in strings.iter().enumerate() {
        pointers.records_mut(memory)[index] = (address as u32).to_le_bytes();
        let end = address + string.len();
        memory[address..end].copy_from_slice(string);
        memory[end] = 0;
        address = end + 1;
    }
    Ok(())
}
