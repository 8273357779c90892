//! Program images: `.vmi` and `.wasm` files, read in place.
//!
//! Loading reads what an image declares. The code of a function stays where it is until it is
//! verified, or read into a [`CodeSink`] on its first call.

mod bytes;
mod declarations;
mod sink;
pub mod vmi;
mod wasm;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

pub use bytes::Bytes;
pub use declarations::*;
pub use sink::{CatchClause, CodeSink, Label};
pub use wasm::{Flaw, first_flaw};

/// The most values that a function's operand stack may hold.
pub const MAX_STACK: u32 = 1_000_000;

/// Why an image cannot be loaded, as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageError(pub String);

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ImageError {}

/// Where an instruction came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A line of a source file.
    Line { file: String, line: u32 },
    /// An offset in the image, for want of a line table.
    Offset(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct LoadOptions {
    /// Leave each function to be verified when it is read.
    pub lazy: bool,
    pub multi_memory: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { lazy: false, multi_memory: true }
    }
}

/// A loaded program.
pub struct Image {
    pub declarations: Declarations,
    bytes: Bytes,
    format: Format,
    /// Whether every function has passed verification and cannot have changed since.
    trusted: bool,
}

/// What each format needs to find and check its functions.
enum Format {
    Vmi(vmi::Methods),
    Wasm(wasm::Functions),
}

/// Below this size, starting threads costs more than they save.
const PARALLEL_VERIFY_BYTES: usize = 256 << 10;

/// How many functions a verifying thread takes at a time.
const VERIFY_BATCH: u32 = 32;

impl Image {
    /// Whether `bytes` start as an image does, rather than as source text.
    pub fn is_binary(bytes: &[u8]) -> bool {
        bytes.starts_with(wasm::MAGIC) || bytes.starts_with(vmi::MAGIC)
    }

    /// Reads the declarations, and verifies every function unless `lazy`.
    pub fn load(
        bytes: Bytes,
        LoadOptions { lazy, multi_memory }: LoadOptions,
    ) -> Result<Self, ImageError> {
        let (declarations, format) = if bytes.starts_with(wasm::MAGIC) {
            wasm::read(&bytes, multi_memory)
                .map(|(declared, functions)| (declared, Format::Wasm(functions)))?
        } else if bytes.is_empty() {
            return Err(ImageError("the file is empty".into()));
        } else if bytes.starts_with(vmi::MAGIC) || vmi::MAGIC.starts_with(&bytes) {
            vmi::read(&bytes, lazy).map(|(declared, methods)| (declared, Format::Vmi(methods)))?
        } else {
            return Err(ImageError("not a .vmi or .wasm image, nor named .vasm or .wat".into()));
        };
        let mut image = Self { declarations, bytes, format, trusted: false };
        if !lazy {
            image.verify_all()?;
            image.trusted = !image.bytes.can_change();
        }
        Ok(image)
    }

    /// Copies the code of a function, verifies the copy, and feeds it to `sink`.
    ///
    /// The copy is what keeps a file that changes under its mapping from yielding unchecked code.
    pub fn read_function(&self, func: u32, sink: &mut impl CodeSink) -> Result<(), ImageError> {
        match &self.format {
            Format::Vmi(methods) => methods.read(&self.bytes, &self.declarations, func, sink),
            Format::Wasm(functions) => {
                functions.read(&self.bytes, &self.declarations, func, self.trusted, sink)
            }
        }
        .map_err(|error| self.in_function(func, error))
    }

    /// The whole file.
    #[cfg(feature = "cli")]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The method table and the symbols, if this is a `.vmi` image.
    #[cfg(feature = "cli")]
    pub fn methods(&self) -> Option<&vmi::Methods> {
        if let Format::Vmi(methods) = &self.format { Some(methods) } else { None }
    }

    /// The contents of a data segment.
    pub fn data(&self, segment: &DataSegment) -> &[u8] {
        &self.bytes[segment.bytes.clone()]
    }

    /// A printable name for a function, from the symbols if they have one.
    pub fn function_name(&self, func: u32) -> String {
        let symbol = match &self.format {
            Format::Vmi(methods) => methods.name(func).map(str::to_owned),
            Format::Wasm(functions) => functions.name(&self.bytes, func),
        };
        match symbol.as_deref().or_else(|| self.declarations.external_name(func)) {
            Some(name) => printable(&format!("{:#}", rustc_demangle::demangle(name))),
            None => format!("func[{func}]"),
        }
    }

    /// Where the instruction at `offset` in the code of `func` came from.
    pub fn origin(&self, func: u32, offset: u32) -> Origin {
        match &self.format {
            Format::Vmi(methods) => methods.origin(&self.bytes, func, offset),
            Format::Wasm(functions) => functions.origin(&self.bytes, func, offset),
        }
    }

    /// Verifies every function, and reports the first that fails.
    fn verify_all(&self) -> Result<(), ImageError> {
        let defined = self.declarations.defined_functions();
        let next = AtomicU32::new(defined.start);
        let work = || loop {
            let start = next.fetch_add(VERIFY_BATCH, Ordering::Relaxed);
            if start >= defined.end {
                return None;
            }
            if let Err(failure) = self.verify(start..defined.end.min(start + VERIFY_BATCH)) {
                // Earlier batches are all under way, so stopping here hides no earlier failure.
                next.store(defined.end, Ordering::Relaxed);
                return Some(failure);
            }
        };
        let threads = match self.bytes.len() / PARALLEL_VERIFY_BYTES {
            0 => 1,
            share => std::thread::available_parallelism().map_or(1, usize::from).min(share + 1),
        };
        let first = std::thread::scope(|scope| {
            // A thread that cannot be started leaves its share to the others.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers = Vec::from_iter((1..threads).filter_map(spawn));
            let own = work();
            let others =
                helpers.into_iter().map(|helper| helper.join().expect("a verifier panicked"));
            others.chain([own]).flatten().min_by_key(|(func, _)| *func)
        });
        first.map_or(Ok(()), |(func, error)| Err(self.in_function(func, error)))
    }

    fn verify(&self, funcs: Range<u32>) -> Result<(), (u32, ImageError)> {
        match &self.format {
            Format::Vmi(methods) => methods.verify(&self.bytes, &self.declarations, funcs),
            Format::Wasm(functions) => functions.verify(&self.bytes, funcs),
        }
    }

    fn in_function(&self, func: u32, error: ImageError) -> ImageError {
        ImageError(format!("in {}: {error}", self.function_name(func)))
    }
}

/// Text from a file with its control characters escaped, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}
