//! Front ends: each turns source text into an image, and knows nothing of execution.

pub mod console;
mod lexer;
mod number;
mod source;
pub mod vasm;
pub mod wat;

use std::path::Path;

pub use source::{Diagnostic, Source};

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// WebAssembly's text format, `.wat`.
    Wat,
    /// Stack assembly, `.vasm`.
    Vasm,
}

impl Language {
    /// The language that a file's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "wat" => Some(Self::Wat),
            "vasm" => Some(Self::Vasm),
            _ => None,
        }
    }
}

/// The image for the source file `name`, or its errors as they are to be printed.
pub fn compile(language: Language, name: &str, bytes: &[u8]) -> Result<Vec<u8>, String> {
    let source = Source::new(name, bytes)?;
    match language {
        Language::Wat => wat::compile(source.text),
        Language::Vasm => vasm::assemble(&source),
    }
    .map_err(|diagnostic| source.render(&diagnostic))
}

/// For a source whose image does not verify, the error as it is to be printed, if the front end can
/// say where it comes from.
pub fn explain(language: Language, name: &str, bytes: &[u8]) -> Option<String> {
    let source = Source::new(name, bytes).ok().filter(|_| language == Language::Wat)?;
    Some(source.render(&wat::explain(source.text)?))
}
