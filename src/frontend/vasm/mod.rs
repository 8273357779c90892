//! `.vasm`, the stack assembly. `docs/assembly.md` describes it.
//!
//! The first pass gathers the names that a source declares, and its instructions unread. The second
//! reads those, and infers their types by following the stack as the verifier does.

mod data;
mod function;
pub mod mnemonics;
mod outline;
#[cfg(test)]
mod reference;
mod regions;
mod statement;

use std::collections::HashMap;

use self::outline::{Meaning, Outline};
use super::Source;
use super::lexer::Result;
#[cfg(feature = "cli")]
pub use super::lexer::is_word_character;
use crate::image::vmi::{SymbolKind, Writer};

/// The state of the second pass.
struct Assembler<'a> {
    writer: Writer,
    symbols: outline::Symbols<'a>,
    /// The index of each function by its name.
    functions: HashMap<String, u32>,
    memory: data::Memory,
    file: u32,
}

pub fn assemble(source: &Source<'_>) -> Result<Vec<u8>> {
    let Outline { symbols, imports, globals, tags, functions, memory, .. } =
        Outline::read(source.text)?;
    let mut writer = Writer::default();
    let file = writer.file(source.name);
    let mut indices = HashMap::new();
    for outline::Import { module, field, name, ty } in imports {
        let func = writer.import(&module, &field, &ty);
        writer.symbol(SymbolKind::Function, func, &name.text, false);
        indices.insert(name.text.into_owned(), func);
    }
    for function in &functions {
        let func = writer.declare(&function.ty);
        writer.symbol(SymbolKind::Function, func, &function.name.text, true);
        indices.insert(function.name.text.to_string(), func);
    }
    for (name, ty, bits) in globals {
        let global = writer.add_global(ty, bits);
        writer.symbol(SymbolKind::Global, global, &name.text, true);
    }
    for (name, values) in tags {
        let tag = writer.add_tag(&values);
        writer.symbol(SymbolKind::Tag, tag, &name.text, true);
    }

    let mut assembler = Assembler { writer, symbols, functions: indices, memory, file };
    for function in functions {
        assembler.function(function)?;
    }
    let Assembler { mut writer, symbols, memory, .. } = assembler;
    // An exported memory has the name that WASI gives it, unless the program has taken that.
    let exported = matches!(symbols.get("memory"), None | Some(Meaning::Constant(_)));
    memory.write(&mut writer, exported)?;
    Ok(writer.finish())
}
