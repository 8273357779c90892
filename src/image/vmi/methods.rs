//! The functions of a loaded image: their code, which stays in the file, and their verification.

use std::collections::HashMap;
use std::ops::Range;

use wasmparser::BinaryReader;

use super::encoding::decode;
use super::feed::feed;
use super::layout::{decode_types, record};
use super::{Context, Flow, Instr, Region, SymbolKind, corrupt};
use crate::image::{CodeSink, Declarations, ImageError, Origin, printable};
use crate::isa::ValType;

/// A checked copy of a row of the method table. The ranges are in the file.
pub(super) struct Method {
    pub max_stack: u32,
    pub locals: Range<usize>,
    pub code: Range<usize>,
    pub lines: Range<usize>,
    pub file: u32,
    pub regions: Vec<Region>,
}

/// The method table, and what its code and its backtraces refer to.
#[derive(Default)]
pub struct Methods {
    /// The function index of the first method.
    pub(super) first: u32,
    pub(super) table: Vec<Method>,
    pub(super) constants: Range<usize>,
    pub(super) files: Vec<String>,
    /// The first name of each item that has any.
    pub symbols: HashMap<(SymbolKind, u32), String>,
}

/// A decoded copy of a function. Nothing in it points into the file, which may change.
pub struct Function {
    pub locals: Vec<ValType>,
    pub code: Vec<Instr>,
    pub regions: Vec<Region>,
    /// Where each instruction starts in the function's bytes.
    pub(super) offsets: Vec<u32>,
    /// What the image claims.
    pub max_stack: u32,
}

impl Methods {
    pub fn verify(
        &self,
        file: &[u8],
        declarations: &Declarations,
        funcs: Range<u32>,
    ) -> Result<(), (u32, ImageError)> {
        for func in funcs {
            self.verified(file, declarations, func).map_err(|error| (func, error))?;
        }
        Ok(())
    }

    /// Feeds a verified copy of a function to `sink`.
    pub fn read(
        &self,
        file: &[u8],
        declarations: &Declarations,
        func: u32,
        sink: &mut impl CodeSink,
    ) -> Result<(), ImageError> {
        let (function, flow) = self.verified(file, declarations, func)?;
        feed(&function, declarations.func_type(func), &flow, sink);
        Ok(())
    }

    /// Copies and decodes a function, without verifying it.
    pub fn decode(&self, file: &[u8], func: u32) -> Result<Function, ImageError> {
        let method = self.method(func);
        let locals = decode_types(&file[method.locals.clone()])?;
        let bytes = file[method.code.clone()].to_vec();
        let mut reader = BinaryReader::new(&bytes, method.code.start as u64);
        let (mut code, mut offsets) = (Vec::new(), Vec::new());
        while !reader.eof() {
            offsets.push(reader.current_position() as u32);
            code.push(decode(&mut reader, &file[self.constants.clone()])?);
        }
        if let Some(target) =
            code.iter().flat_map(Instr::targets).find(|&&to| to as usize >= code.len())
        {
            return Err(corrupt(format!("there is no instruction {target} to branch to")));
        }
        Ok(Function {
            locals,
            code,
            regions: method.regions.clone(),
            offsets,
            max_stack: method.max_stack,
        })
    }

    pub fn name(&self, func: u32) -> Option<&str> {
        self.symbols.get(&(SymbolKind::Function, func)).map(String::as_str)
    }

    /// Searches the line table in place. A wrong one can only give a wrong line.
    pub fn origin(&self, file: &[u8], func: u32, offset: u32) -> Origin {
        let method = self.method(func);
        let entries = file[method.lines.clone()].as_chunks::<8>().0;
        let started = entries.partition_point(|entry| record(entry, 0) <= Some([offset]));
        let entry = entries[..started].last().and_then(|entry| record(entry, 0));
        match (self.files.get(method.file as usize), entry) {
            (Some(name), Some([_, line])) => Origin::Line { file: printable(name), line },
            _ => Origin::Offset(method.code.start + offset as usize),
        }
    }

    fn method(&self, func: u32) -> &Method {
        &self.table[(func - self.first) as usize]
    }

    fn verified(
        &self,
        file: &[u8],
        declarations: &Declarations,
        func: u32,
    ) -> Result<(Function, Flow), ImageError> {
        let function = self.decode(file, func)?;
        let Function { locals, code, regions, offsets, max_stack } = &function;
        let context =
            Context { scope: declarations, ty: declarations.func_type(func), locals, regions };
        // The sink's jump table needs a label for a `switch` to go on at.
        let labels = (1..).zip(code).flat_map(|(next, instr)| {
            instr.targets().iter().copied().chain(matches!(instr, Instr::Switch(_)).then_some(next))
        });
        let flow = Flow::trace(context, code.len(), labels, |at, checker| checker.apply(&code[at]))
            .map_err(|(at, problem)| {
                let offset =
                    self.method(func).code.start + offsets.get(at).map_or(0, |&to| to as usize);
                ImageError(format!("{problem} (at offset {offset:#x})"))
            })?;
        if flow.max_stack != *max_stack {
            let needed = flow.max_stack;
            return Err(ImageError(format!(
                "its max stack is {needed}, but the image says {max_stack}"
            )));
        }
        Ok((function, flow))
    }
}
