//! Builds an image. It checks nothing: whatever it writes is verified when it is loaded.

use std::collections::HashMap;

use super::encoding::encode;
use super::layout::*;
use super::{Instr, Region, Scope};
use crate::image::{Limits, Types};
use crate::isa::{FuncType, ValType};

/// The code of a function.
pub struct Body {
    pub locals: Vec<ValType>,
    /// As [`Flow`](super::Flow) computes it.
    pub max_stack: u32,
    /// From [`Writer::file`].
    pub file: u32,
    /// Each instruction, and its line in that file.
    pub code: Vec<(Instr, u32)>,
    pub regions: Vec<Region>,
}

/// Imports come first, then the declarations of the other functions. Their bodies follow in the
/// same order, so that each can be checked with the writer as its [`Scope`].
#[derive(Default)]
pub struct Writer {
    sections: [Vec<u8>; SECTION_COUNT],
    signatures: Types,
    signature_count: u32,
    /// The signature of each function.
    functions: Vec<u32>,
    /// The first function that is neither imported nor has its body yet.
    next_body: u32,
    globals: Vec<ValType>,
    /// The signature of each tag.
    tags: Vec<u32>,
    constants: HashMap<u64, u32>,
    file_count: u32,
}

impl Writer {
    /// Imports a function, and gives its index.
    pub fn import(&mut self, module: &str, name: &str, ty: &FuncType) -> u32 {
        assert_eq!(self.next_body as usize, self.functions.len(), "imports come first");
        let func = self.declare(ty);
        self.next_body += 1;
        let [module, name] = [module, name].map(|text| self.blob(text.as_bytes()));
        self.push(Section::Imports, &[&[self.functions[func as usize]], &module, &name]);
        func
    }

    /// Declares a function, and gives its index.
    pub fn declare(&mut self, ty: &FuncType) -> u32 {
        let signature = self.signature(ty);
        self.functions.push(signature);
        self.functions.len() as u32 - 1
    }

    /// Gives the next declared function its body.
    pub fn define(&mut self, body: &Body) {
        let (mut code, mut lines, mut last_line) = (Vec::new(), Vec::new(), None);
        for (instr, line) in &body.code {
            if last_line.replace(line) != Some(line) {
                push_record(&mut lines, &[code.len() as u32, *line]);
            }
            encode(instr, &mut code, |bits| self.constant(bits));
        }
        let signature = self.functions[self.next_body as usize];
        let head = [METHOD_TOKEN + self.next_body, signature, body.max_stack, body.file];
        let locals = self.types(&body.locals);
        let (code, lines) =
            (self.append(Section::Code, &code), self.append(Section::Lines, &lines));
        self.push(Section::Methods, &[&head, &locals, &code, &lines]);
        for Region { code, tag, with_reference, handler } in &body.regions {
            let flags = if *with_reference { WITH_REFERENCE } else { 0 };
            let clause = [tag.unwrap_or(ANY_TAG), flags, *handler];
            self.push(Section::Regions, &[&[self.next_body, code.start, code.end], &clause]);
        }
        self.next_body += 1;
    }

    /// Adds a tag whose exceptions carry `values`, and gives its index.
    pub fn add_tag(&mut self, values: &[ValType]) -> u32 {
        let signature = self.signature(&FuncType::new(values.iter().copied(), []));
        self.push(Section::Tags, &[&[signature]]);
        self.tags.push(signature);
        self.tags.len() as u32 - 1
    }

    /// Adds a global with its first value, and gives its index.
    pub fn add_global(&mut self, ty: ValType, bits: u64) -> u32 {
        self.push(Section::Globals, &[&[type_code(ty).into()], &halves(bits)]);
        self.globals.push(ty);
        self.globals.len() as u32 - 1
    }

    pub fn memory(&mut self, pages: Limits) {
        self.push(Section::Memories, &[&[pages.min, pages.max.unwrap_or(NO_MAXIMUM)]]);
    }

    /// Has `bytes` copied to `address` at instantiation.
    pub fn data(&mut self, address: u32, bytes: &[u8]) {
        let bytes = self.blob(bytes);
        self.push(Section::Data, &[&[address], &bytes]);
    }

    pub fn symbol(&mut self, kind: SymbolKind, index: u32, name: &str, exported: bool) {
        let name = self.blob(name.as_bytes());
        let flags = if exported { EXPORTED } else { 0 };
        self.push(Section::Symbols, &[&[kind as u32, index, flags], &name]);
    }

    /// Adds the name of a source file, and gives its index.
    pub fn file(&mut self, name: &str) -> u32 {
        let name = self.blob(name.as_bytes());
        self.push(Section::Files, &[&name]);
        self.file_count += 1;
        self.file_count - 1
    }

    pub fn finish(self) -> Vec<u8> {
        write_file(&self.sections)
    }

    fn signature(&mut self, ty: &FuncType) -> u32 {
        let signature = self.signatures.intern(ty.clone());
        if signature == self.signature_count {
            self.signature_count += 1;
            let types = self.types(&[ty.params(), ty.results()].concat());
            self.push(Section::Signatures, &[&types, &[ty.params().len() as u32]]);
        }
        signature
    }

    fn constant(&mut self, bits: u64) -> u32 {
        let count = self.constants.len() as u32;
        *self.constants.entry(bits).or_insert_with(|| {
            push_record(&mut self.sections[Section::Constants as usize], &halves(bits));
            count
        })
    }

    fn types(&mut self, types: &[ValType]) -> [u32; 2] {
        self.blob(&Vec::from_iter(types.iter().copied().map(type_code)))
    }

    fn blob(&mut self, bytes: &[u8]) -> [u32; 2] {
        self.append(Section::Blobs, bytes)
    }

    /// Adds bytes to a section, and gives their offset and size.
    fn append(&mut self, section: Section, bytes: &[u8]) -> [u32; 2] {
        let section = &mut self.sections[section as usize];
        section.extend(bytes);
        [(section.len() - bytes.len()) as u32, bytes.len() as u32]
    }

    fn push(&mut self, section: Section, fields: &[&[u32]]) {
        push_record(&mut self.sections[section as usize], &fields.concat());
    }
}

impl Scope for Writer {
    fn function(&self, func: u32) -> Option<&FuncType> {
        self.functions.get(func as usize).map(|&signature| self.signatures.get(signature))
    }

    fn global(&self, global: u32) -> Option<ValType> {
        self.globals.get(global as usize).copied()
    }

    fn tag(&self, tag: u32) -> Option<&[ValType]> {
        self.tags.get(tag as usize).map(|&signature| self.signatures.get(signature).params())
    }

    /// A front end may add the memory last, once it knows how much its code needs.
    fn has_memory(&self) -> bool {
        true
    }
}

fn halves(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}
