//! Validates the sections of a module and turns them into declarations.

use std::ops::Range;

use smallvec::SmallVec;
use wasmparser::{
    BinaryReader, Chunk, ConstExpr, DataKind, DataSectionReader, ElementItems, ElementKind,
    ExternalKind, Operator, Parser, Payload, TypeRef, ValidPayload, Validator, WasmFeatures,
};

use super::{FEATURES, Functions, unsupported, val_type};
use crate::image::*;
use crate::isa::FuncType;

const HEADER_SIZE: usize = 8;
const CUSTOM_SECTION: u8 = 0;
const CODE_SECTION: u8 = 10;
const DATA_SECTION: u8 = 11;

/// The validator's limit.
const MAX_DATA_SEGMENTS: u32 = 100_000;

/// Reads everything but the function bodies, which are only located.
pub fn read(bytes: &[u8], multi_memory: bool) -> Result<(Declarations, Functions), ImageError> {
    // The validator and `Module::declare` must see the same declarations even if the file changes.
    let head = bytes[..declarations_end(bytes)].to_vec();
    let mut features = FEATURES;
    features.set(WasmFeatures::MULTI_MEMORY, multi_memory);
    let mut parser = Parser::new(0);
    parser.set_features(features);
    let mut validator = Validator::new_with_features(features);
    let mut module = Module::default();
    module.functions.features = features;
    let mut offset = 0;
    loop {
        let copied = offset < head.len();
        let rest = if copied { &head[offset..] } else { &bytes[offset..] };
        let Chunk::Parsed { consumed, payload } = parser.parse(rest, true)? else {
            unreachable!("the parser was told that it has all the bytes");
        };
        offset += consumed;
        if let Payload::DataSection(section) = &payload
            && let Some(segments) = plain_data(bytes, section, &module.declarations)
        {
            module.declarations.data = segments;
            continue;
        }
        match validator.payload(&payload)? {
            ValidPayload::End(_) => return Ok((module.declarations, module.functions)),
            ValidPayload::Func(func, body) => {
                let Range { start, end } = body.range();
                module.functions.bodies.push(start as u32..end as u32);
                module.functions.resources.get_or_insert(func.resources);
            }
            _ if copied => module.declare(payload)?,
            _ => module.locate(payload)?,
        }
    }
}

/// Where the last section ends that is neither code, data nor custom.
fn declarations_end(bytes: &[u8]) -> usize {
    let mut end = HEADER_SIZE.min(bytes.len());
    let mut reader = BinaryReader::new(&bytes[end..], 0);
    while let (Ok(id), Ok(_)) = (reader.read_u8(), reader.read_reader()) {
        match id {
            CODE_SECTION | DATA_SECTION => break,
            CUSTOM_SECTION => {}
            _ => end = HEADER_SIZE + reader.current_position(),
        }
    }
    end
}

#[derive(Default)]
struct Module {
    declarations: Declarations,
    functions: Functions,
}

impl Module {
    /// Takes in a validated section of the copied part.
    fn declare(&mut self, payload: Payload<'_>) -> Result<(), ImageError> {
        let declared = &mut self.declarations;
        match payload {
            Payload::Version { .. } | Payload::DataCountSection { .. } => {}
            Payload::TypeSection(section) => {
                for ty in section.into_iter_err_on_gc_types() {
                    self.functions.type_ids.push(declared.types.intern(func_type(&ty?)?));
                }
            }
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    self.import(import?)?;
                }
            }
            Payload::FunctionSection(section) => {
                for ty in section {
                    declared.functions.push(self.functions.type_ids[ty? as usize]);
                }
            }
            Payload::TableSection(section) => {
                for table in section {
                    declared.tables.push(table_type(table?.ty)?);
                }
            }
            Payload::MemorySection(section) => {
                for memory in section {
                    declared.memories.push(memory_type(memory?));
                }
            }
            Payload::TagSection(section) => {
                for tag in section {
                    declared.tags.push(self.functions.type_ids[tag?.func_type_idx as usize]);
                }
            }
            Payload::GlobalSection(section) => {
                for global in section {
                    let global = global?;
                    declared.globals.push(global_type(global.ty)?);
                    let value = constant(&global.init_expr, declared)?;
                    declared.global_values.push(value);
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    let export = export?;
                    let item = Export { kind: extern_kind(export.kind)?, index: export.index };
                    declared.exports.insert(export.name.to_owned(), item);
                }
            }
            Payload::StartSection { func, .. } => declared.start = Some(func),
            Payload::ElementSection(section) => {
                for element in section {
                    let segment = element_segment(element?, declared)?;
                    declared.elements.push(segment);
                }
            }
            other => self.locate(other)?,
        }
        Ok(())
    }

    /// Takes in a validated section whose contents are used in place.
    fn locate(&mut self, payload: Payload<'_>) -> Result<(), ImageError> {
        match payload {
            Payload::CodeSectionStart { .. } => {
                self.functions.first = self.declarations.imported_functions;
            }
            Payload::DataSection(section) => {
                for data in section {
                    let segment = self.data_segment(data?)?;
                    self.declarations.data.push(segment);
                }
            }
            Payload::CustomSection(section) if section.name() == "name" => {
                let start = section.data_offset() as usize;
                self.functions.name_section = start..start + section.data().len();
            }
            Payload::CustomSection(_) => {}
            _ => return Err(file_changed()),
        }
        Ok(())
    }

    fn import(&mut self, import: wasmparser::Import<'_>) -> Result<(), ImageError> {
        fn push<T>(space: &mut Vec<T>, kind: ExternKind, item: T) -> Export {
            space.push(item);
            Export { kind, index: space.len() as u32 - 1 }
        }
        let declared = &mut self.declarations;
        let item = match import.ty {
            TypeRef::Func(ty) => {
                declared.imported_functions += 1;
                push(
                    &mut declared.functions,
                    ExternKind::Func,
                    self.functions.type_ids[ty as usize],
                )
            }
            TypeRef::Table(ty) => push(&mut declared.tables, ExternKind::Table, table_type(ty)?),
            TypeRef::Memory(ty) => {
                push(&mut declared.memories, ExternKind::Memory, memory_type(ty))
            }
            TypeRef::Global(ty) => {
                push(&mut declared.globals, ExternKind::Global, global_type(ty)?)
            }
            TypeRef::Tag(ty) => push(
                &mut declared.tags,
                ExternKind::Tag,
                self.functions.type_ids[ty.func_type_idx as usize],
            ),
            other => return Err(unsupported(format_args!("the import {other:?}"))),
        };
        let (module, name) = (import.module.to_owned(), import.name.to_owned());
        declared.imports.push(Import { module, name, item });
        Ok(())
    }

    /// This is a second read of mapped bytes, so it checks again what instantiation relies on.
    fn data_segment(&mut self, data: wasmparser::Data<'_>) -> Result<DataSegment, ImageError> {
        let placement = match data.kind {
            DataKind::Passive => Placement::Passive,
            DataKind::Active { memory_index, offset_expr } => {
                let offset = constant(&offset_expr, &mut self.declarations)?;
                if memory_index as usize >= self.declarations.memories.len() {
                    return Err(file_changed());
                }
                Placement::Active { target: memory_index, offset }
            }
        };
        let end = data.range.end as usize;
        Ok(DataSegment { placement, bytes: end - data.data.len()..end })
    }
}

/// The segments of a data section in which each goes to a fixed address of the first memory.
///
/// That form needs no validator. Go emits 100,000 of them, and the general way, which reads each
/// three times, would be a quarter of such a program's start-up.
fn plain_data(
    bytes: &[u8],
    section: &DataSectionReader<'_>,
    declared: &Declarations,
) -> Option<Vec<DataSegment>> {
    const ACTIVE_AT_CONSTANT: [u8; 2] = [0x00, 0x41];
    const END: u8 = 0x0B;
    if declared.memories.is_empty() || section.count() > MAX_DATA_SEGMENTS {
        return None;
    }
    let start = section.original_position() as usize;
    let mut reader = BinaryReader::new(&bytes[start..section.range().end as usize], 0);
    let mut segments = Vec::with_capacity(section.count() as usize);
    for _ in 0..section.count() {
        reader.read_bytes(2).ok().filter(|&form| form == ACTIVE_AT_CONSTANT)?;
        let offset = Constant::Bits((reader.read_var_i32().ok()? as u32).into());
        reader.read_u8().ok().filter(|&byte| byte == END)?;
        let len = reader.read_var_u32().ok()? as usize;
        let first = start + reader.current_position();
        reader.read_bytes(len).ok()?;
        segments.push(DataSegment {
            placement: Placement::Active { target: 0, offset },
            bytes: first..first + len,
        });
    }
    reader.eof().then_some(segments)
}

fn file_changed() -> ImageError {
    ImageError("the file changed while it was being read".into())
}

fn element_segment(
    element: wasmparser::Element<'_>,
    declared: &mut Declarations,
) -> Result<ElementSegment, ImageError> {
    let placement = match element.kind {
        ElementKind::Passive => Placement::Passive,
        ElementKind::Declared => Placement::Declared,
        ElementKind::Active { table_index, offset_expr } => Placement::Active {
            target: table_index.unwrap_or(0),
            offset: constant(&offset_expr, declared)?,
        },
    };
    let items: Result<_, ImageError> = match element.items {
        ElementItems::Functions(funcs) => {
            funcs.into_iter().map(|f| Ok(Constant::Func(f?))).collect()
        }
        ElementItems::Expressions(_, items) => {
            items.into_iter().map(|e| constant(&e?, declared)).collect()
        }
    };
    Ok(ElementSegment { placement, items: items? })
}

fn constant(
    expression: &ConstExpr<'_>,
    declared: &mut Declarations,
) -> Result<Constant, ImageError> {
    let mut terms = SmallVec::<[Term; 1]>::new();
    let mut reader = expression.get_operators_reader();
    while !reader.is_end_then_eof() {
        terms.push(term(reader.read()?, declared)?);
    }
    if let [Term::Value(value)] = terms[..] {
        return Ok(value);
    }
    declared.expressions.push(terms.into_vec());
    Ok(Constant::Expression(declared.expressions.len() as u32 - 1))
}

/// Arithmetic on an `i32` is done in 64 bits, of which the upper half is then ignored.
fn term(operator: Operator<'_>, declared: &mut Declarations) -> Result<Term, ImageError> {
    Ok(Term::Value(match operator {
        Operator::I32Const { value } => Constant::Bits((value as u32).into()),
        Operator::I64Const { value } => Constant::Bits(value as u64),
        Operator::F32Const { value } => Constant::Bits(value.bits().into()),
        Operator::F64Const { value } => Constant::Bits(value.bits()),
        Operator::V128Const { value } => {
            declared.vectors.push(u128::from(value).into());
            Constant::Vector(declared.vectors.len() as u32 - 1)
        }
        Operator::RefNull { .. } => Constant::Bits(0),
        Operator::RefFunc { function_index } => Constant::Func(function_index),
        Operator::GlobalGet { global_index } => Constant::Global(global_index),
        Operator::I32Add | Operator::I64Add => return Ok(Term::Apply(u64::wrapping_add)),
        Operator::I32Sub | Operator::I64Sub => return Ok(Term::Apply(u64::wrapping_sub)),
        Operator::I32Mul | Operator::I64Mul => return Ok(Term::Apply(u64::wrapping_mul)),
        other => return Err(unsupported(format_args!("{other:?} in a constant"))),
    }))
}

fn func_type(ty: &wasmparser::FuncType) -> Result<FuncType, ImageError> {
    let list = |types: &[_]| types.iter().copied().map(val_type).collect::<Result<Vec<_>, _>>();
    Ok(FuncType::new(list(ty.params())?, list(ty.results())?))
}

/// Without 64-bit memories and tables, validation has seen to it that the sizes fit.
fn limits(min: u64, max: Option<u64>) -> Limits {
    Limits { min: min as u32, max: max.map(|max| max as u32) }
}

fn table_type(ty: wasmparser::TableType) -> Result<TableType, ImageError> {
    Ok(TableType {
        element: val_type(ty.element_type.into())?,
        size: limits(ty.initial, ty.maximum),
    })
}

fn memory_type(ty: wasmparser::MemoryType) -> MemoryType {
    MemoryType { pages: limits(ty.initial, ty.maximum) }
}

fn global_type(ty: wasmparser::GlobalType) -> Result<GlobalType, ImageError> {
    Ok(GlobalType { content: val_type(ty.content_type)?, mutable: ty.mutable })
}

fn extern_kind(kind: ExternalKind) -> Result<ExternKind, ImageError> {
    Ok(match kind {
        ExternalKind::Func => ExternKind::Func,
        ExternalKind::Table => ExternKind::Table,
        ExternalKind::Memory => ExternKind::Memory,
        ExternalKind::Global => ExternKind::Global,
        ExternalKind::Tag => ExternKind::Tag,
        other => return Err(unsupported(format_args!("exporting a {other:?}"))),
    })
}
