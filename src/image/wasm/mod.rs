//! WebAssembly modules as images. `wasmparser` does all the validation.

mod body;
#[cfg(feature = "dwarf")]
mod dwarf;
mod flaw;
mod sections;
mod vector;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use wasmparser::{
    BinaryReader, FuncToValidate, FuncValidatorAllocations, Name, NameSectionReader,
    ValidatorResources, WasmFeatures, WasmModuleResources,
};

pub use flaw::{Flaw, first_flaw};
pub use sections::read;

use super::{CodeSink, Declarations, ImageError, MAX_STACK, Origin, printable};
use crate::isa::ValType;

pub const MAGIC: &[u8] = b"\0asm";

/// What modules may use. The validator refuses everything else by name.
const FEATURES: WasmFeatures = WasmFeatures::WASM2
    .union(WasmFeatures::EXCEPTIONS)
    .union(WasmFeatures::EXTENDED_CONST)
    .union(WasmFeatures::MULTI_MEMORY)
    .union(WasmFeatures::TAIL_CALL);

impl From<wasmparser::Error> for ImageError {
    fn from(error: wasmparser::Error) -> Self {
        let words = Vec::from_iter(error.message().split_whitespace());
        Self(format!("{} (at offset {:#x})", printable(&words.join(" ")), error.offset()))
    }
}

/// Where the functions of a module are, and what it takes to validate them.
#[derive(Default)]
pub struct Functions {
    features: WasmFeatures,
    /// The index of the first function that has a body.
    first: u32,
    bodies: Vec<Range<u32>>,
    /// Absent only if there are no bodies.
    resources: Option<ValidatorResources>,
    /// The type id of each entry of the type section.
    type_ids: Vec<u32>,
    name_section: Range<usize>,
    names: OnceLock<HashMap<u32, String>>,
    #[cfg(feature = "dwarf")]
    lines: dwarf::Lines,
}

impl Functions {
    pub fn verify(&self, bytes: &[u8], funcs: Range<u32>) -> Result<(), (u32, ImageError)> {
        let mut allocations = FuncValidatorAllocations::default();
        for func in funcs {
            let code = &bytes[self.body(func)];
            allocations = self.validate(code, func, allocations).map_err(|error| (func, error))?;
        }
        Ok(())
    }

    /// Feeds a function to `sink`, from a validated copy unless its bytes are `trusted`.
    pub fn read(
        &self,
        bytes: &[u8],
        declarations: &Declarations,
        func: u32,
        trusted: bool,
        sink: &mut impl CodeSink,
    ) -> Result<(), ImageError> {
        let copy;
        let mut code = &bytes[self.body(func)];
        if !trusted {
            copy = code.to_vec();
            code = &copy;
            self.validate(code, func, FuncValidatorAllocations::default())?;
        }
        body::read(code, declarations, &self.type_ids, func, sink)
    }

    /// The function's entry in the name section, which is read when a name is first wanted.
    pub fn name(&self, bytes: &[u8], func: u32) -> Option<String> {
        let section = || bytes[self.name_section.clone()].to_vec();
        self.names.get_or_init(|| function_names(&section())).get(&func).cloned()
    }

    #[cfg_attr(not(feature = "dwarf"), expect(unused_variables))]
    pub fn origin(&self, bytes: &[u8], func: u32, offset: u32) -> Origin {
        let offset = self.body(func).start + offset as usize;
        #[cfg(feature = "dwarf")]
        if let Some(line) = self.lines.find(bytes, offset) {
            return line;
        }
        Origin::Offset(offset)
    }

    fn body(&self, func: u32) -> Range<usize> {
        let range = &self.bodies[(func - self.first) as usize];
        range.start as usize..range.end as usize
    }

    fn validate(
        &self,
        code: &[u8],
        func: u32,
        allocations: FuncValidatorAllocations,
    ) -> Result<FuncValidatorAllocations, ImageError> {
        let resources = self.resources.as_ref().expect("a module with bodies has resources");
        let ty = resources.type_index_of_function(func).expect("every body has a function");
        let mut validator = FuncToValidate { resources, index: func, ty, features: self.features }
            .into_validator(allocations);
        let mut reader =
            BinaryReader::new_features(code, self.body(func).start as u64, self.features);
        validator.read_locals(&mut reader)?;
        while !reader.eof() {
            reader.visit_operator(&mut validator.visitor(reader.original_position()))??;
            if validator.operand_stack_height() > MAX_STACK {
                return Err(ImageError(format!("the operand stack holds over {MAX_STACK} values")));
            }
        }
        reader.finish_expression(&validator.visitor(reader.original_position()))?;
        Ok(validator.into_allocations())
    }
}

/// The names up to the first flaw: a broken custom section does not make a module invalid.
fn function_names(section: &[u8]) -> HashMap<u32, String> {
    NameSectionReader::new(BinaryReader::new(section, 0))
        .map_while(Result::ok)
        .filter_map(|names| if let Name::Function(map) = names { Some(map) } else { None })
        .flat_map(|map| map.into_iter().map_while(Result::ok))
        .map(|naming| (naming.index, naming.name.to_owned()))
        .collect()
}

fn val_type(ty: wasmparser::ValType) -> Result<ValType, ImageError> {
    Ok(match ty {
        wasmparser::ValType::I32 => ValType::I32,
        wasmparser::ValType::I64 => ValType::I64,
        wasmparser::ValType::F32 => ValType::F32,
        wasmparser::ValType::F64 => ValType::F64,
        wasmparser::ValType::V128 => ValType::V128,
        wasmparser::ValType::FUNCREF => ValType::FuncRef,
        wasmparser::ValType::EXTERNREF => ValType::ExternRef,
        wasmparser::ValType::EXNREF => ValType::ExnRef,
        other => return Err(unsupported(format_args!("the type {other}"))),
    })
}

fn unsupported(what: impl std::fmt::Display) -> ImageError {
    ImageError(format!("{what} is not supported"))
}
