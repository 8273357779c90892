//! Loading programs.

use std::path::Path;
use std::sync::Arc;

use super::{Engine, Error, ErrorKind, Result};
use crate::dispatch::Backend;
use crate::frontend::{self, Language};
use crate::image::{Bytes, Image, printable};
use crate::runtime::Program;

/// A loaded program, in any format.
///
/// Clones share the program and the code that is predecoded from it, on any number of threads.
#[derive(Clone)]
pub struct Module {
    pub(crate) program: Arc<Program>,
    /// What the program's code is built for.
    pub(crate) backend: Backend,
}

impl Module {
    /// Loads a `.wasm` or `.vmi` image, or else WebAssembly text, from memory.
    pub fn new(engine: &Engine, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let bytes = bytes.as_ref();
        if Image::is_binary(bytes) {
            Self::from_image(engine, bytes.to_vec())
        } else {
            Self::from_source(engine, Language::Wat, "<text>", bytes)
        }
    }

    /// Loads a `.wasm` or `.vmi` image without copying it.
    pub fn from_image(engine: &Engine, image: Vec<u8>) -> Result<Self> {
        Self::load(engine, Bytes::Owned(image))
    }

    /// Compiles source text. Errors and backtraces call it `name`.
    pub fn from_source(
        engine: &Engine,
        language: Language,
        name: &str,
        text: impl AsRef<[u8]>,
    ) -> Result<Self> {
        let image = frontend::compile(language, name, text.as_ref())
            .map_err(|report| Error::new(ErrorKind::Load, report))?;
        Self::from_image(engine, image).map_err(|error| {
            match frontend::explain(language, name, text.as_ref()) {
                Some(report) => Error::new(ErrorKind::Load, report),
                None => in_file(name, error),
            }
        })
    }

    /// Maps an image, or compiles a source file in the language of its extension.
    ///
    /// An image that is overwritten while it is mapped cannot break the sandbox. One that is
    /// *shortened* ends the process, as a shared library would: replace such files by renaming, or
    /// read them and use [`Self::new`].
    pub fn from_file(engine: &Engine, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = &path.to_string_lossy();
        let bytes = Bytes::open(path).map_err(|error| in_file(name, error))?;
        match Language::of_path(path).filter(|_| !Image::is_binary(&bytes)) {
            // Text is checked once and read again, so it must not change in between.
            Some(language) => Self::from_source(engine, language, name, bytes.into_vec()),
            None => Self::load(engine, bytes).map_err(|error| in_file(name, error)),
        }
    }

    /// The module and name of each import, in the order that [`Instance::new`](super::Instance::new)
    /// takes them.
    pub fn imports(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        let imports = &self.program.image.declarations.imports;
        imports.iter().map(|import| (import.module.as_str(), import.name.as_str()))
    }

    /// The names of the exports, in no particular order.
    pub fn exports(&self) -> impl ExactSizeIterator<Item = &str> {
        self.program.image.declarations.exports.keys().map(String::as_str)
    }

    fn load(engine: &Engine, bytes: Bytes) -> Result<Self> {
        let image = Image::load(bytes, engine.config.load)?;
        Ok(Self { program: Arc::new(Program::new(image)), backend: engine.config.backend })
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Module").finish_non_exhaustive()
    }
}

fn in_file(name: &str, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Load, format!("{}: {error}", printable(name)))
}
