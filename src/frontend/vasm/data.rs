//! Lays out the memory: data, reserved space, and the strings of `ldstr`.

use std::collections::HashMap;
use std::ops::Range;

use super::outline::{Symbols, type_name};
use crate::frontend::Diagnostic;
use crate::frontend::lexer::{Line, Result};
use crate::image::Limits;
use crate::image::vmi::{PAGE_SIZE, SymbolKind, Writer};
use crate::isa::ValType;

/// Every item is aligned to this, and none lies below it, so that 0 can mean "no address".
const ALIGNMENT: u64 = 8;

#[derive(Default)]
pub struct Memory {
    /// What `.memory` says, and where.
    pub declared: Option<(Limits, Range<usize>)>,
    /// Whether there must be a memory even if none is declared.
    pub is_needed: bool,
    /// The first address above all that has been placed.
    end: u64,
    /// Addresses and their contents.
    segments: Vec<(u32, Vec<u8>)>,
    names: Vec<(u32, String)>,
    strings: HashMap<Vec<u8>, u32>,
}

impl Memory {
    /// Finds room for `size` bytes, at `address` if that is given.
    pub fn reserve(&mut self, address: Option<u32>, size: u64, span: Range<usize>) -> Result<u32> {
        let start = address.map_or(self.end.max(1).next_multiple_of(ALIGNMENT), u64::from);
        if start + size.max(1) > 1 << 32 {
            return Err(Diagnostic::new(span, "this does not fit in 4 GiB of memory"));
        }
        if address.is_some() && start < self.end {
            let message = format!("this overlaps earlier data, which ends at {}", self.end);
            return Err(Diagnostic::new(span, message));
        }
        self.is_needed = true;
        self.end = start + size;
        Ok(start as u32)
    }

    pub fn place(
        &mut self,
        address: Option<u32>,
        bytes: Vec<u8>,
        span: Range<usize>,
    ) -> Result<u32> {
        let address = self.reserve(address, bytes.len() as u64, span)?;
        self.segments.push((address, bytes));
        Ok(address)
    }

    /// Adds to the item that was placed last.
    pub fn extend(&mut self, bytes: Vec<u8>, span: Range<usize>) -> Result {
        let end = self.end;
        let is_last =
            |(address, data): &(u32, Vec<u8>)| u64::from(*address) + data.len() as u64 == end;
        if !self.segments.last().is_some_and(is_last) {
            return Err(Diagnostic::new(span, "`.more` must follow a `.data`"));
        }
        self.reserve(Some(end.min(u32::MAX.into()) as u32), bytes.len() as u64, span)?;
        self.segments.last_mut().expect("just checked").1.extend(bytes);
        Ok(())
    }

    pub fn name(&mut self, address: u32, name: &str) {
        self.names.push((address, name.to_owned()));
    }

    /// The address of `text` with a zero byte after it. Equal strings share one.
    pub fn string(&mut self, text: Vec<u8>, span: Range<usize>) -> Result<u32> {
        if let Some(&address) = self.strings.get(&text) {
            return Ok(address);
        }
        let address = self.place(None, [&text[..], &[0]].concat(), span)?;
        self.strings.insert(text, address);
        Ok(address)
    }

    pub fn write(self, writer: &mut Writer, exported: bool) -> Result {
        let needed = self.end.div_ceil(PAGE_SIZE) as u32;
        writer.memory(match self.declared {
            Some((pages, span)) if pages.min < needed => {
                let message = format!("the data needs at least {needed} pages of memory");
                return Err(Diagnostic::new(span, message));
            }
            Some((pages, _)) => pages,
            None if self.is_needed => Limits { min: needed.max(1), max: None },
            None => return Ok(()),
        });
        writer.symbol(SymbolKind::Memory, 0, "memory", exported);
        for (address, bytes) in self.segments {
            writer.data(address, &bytes);
        }
        for (address, name) in self.names {
            writer.symbol(SymbolKind::Address, address, &name, false);
        }
        Ok(())
    }
}

/// Reads the items of a `.data`: strings, and numbers of the type that was last named.
pub fn contents(line: &mut Line<'_>, symbols: &Symbols<'_>) -> Result<Vec<u8>> {
    let (mut size, mut ty) = (1, None);
    let items = line.list(|line| {
        if let Some(bytes) = line.quoted('"')? {
            return Ok(bytes);
        }
        if line.eat_keyword("i8") {
            (size, ty) = (1, None);
        } else if line.eat_keyword("i16") {
            (size, ty) = (2, None);
        } else if let Some(named) =
            line.attempt(|line| type_name(line).filter(|&ty| ty != ValType::ExnRef))
        {
            (size, ty) = (named.size(), Some(named));
        }
        let value = symbols.value(line)?;
        let bits = ty.map_or_else(|| value.integer_bits(size), |ty| value.bits(ty))?;
        // Without commas, `1 -2` would be read as one number.
        if line.starts_with(|c| c != ',') {
            return Err(line.expected("`,`"));
        }
        Ok(bits.to_le_bytes()[..size].to_vec())
    })?;
    Ok(items.concat())
}
