//! Makes an instance: binds its imports, allocates what it defines, and copies its segments.

use std::fmt;
use std::sync::Arc;

use super::services::init_table;
use super::store::Instance;
use super::{Extern, InstanceId, Owner, PAGE_SIZE, Program, Store};
use crate::image::*;
use crate::isa::numeric::span;
use crate::isa::{FuncType, Trap};

pub enum InstantiateError {
    /// An import has the wrong type.
    Link(String),
    /// There is no room for what the program declares.
    Limit(String),
    /// A segment does not fit.
    Trap(Trap),
}

/// Instantiates `program` with one item for each of its imports. The start function is not run.
pub fn instantiate(
    store: &mut Store,
    program: &Arc<Program>,
    imports: &[Extern],
) -> Result<InstanceId, InstantiateError> {
    store.epoch += 1;
    let declared = &program.image.declarations;
    let mut instance = Instance {
        program: Arc::clone(program),
        imported_funcs: Vec::with_capacity(declared.imported_functions as usize),
        host_imports: Vec::with_capacity(declared.imported_functions as usize),
        tables: Vec::new(),
        memories: Vec::new(),
        tags: Vec::new(),
        imported_globals: Vec::new(),
        first_own_global: store.globals.len() as u32,
        elements: Vec::new(),
        dropped_data: vec![false; declared.data.len()],
    };
    bind_imports(store, &mut instance, declared, imports).map_err(InstantiateError::Link)?;
    allocate(store, &mut instance, declared).map_err(InstantiateError::Limit)?;

    // From here on the instance exists even if a segment fails: a shared table may refer to it.
    let id = InstanceId(store.instances.len() as u32);
    store.instances.push(instance);
    let own_globals = &declared.globals[declared.imported_globals() as usize..];
    for (&ty, &value) in own_globals.iter().zip(&declared.global_values) {
        store.add_global(ty, evaluate_whole(store, id, value));
    }
    let contents = |segment: &ElementSegment| {
        segment.items.iter().map(|&item| evaluate(store, id, item)).collect()
    };
    store.instances[id.0 as usize].elements = declared.elements.iter().map(contents).collect();
    copy_segments(store, id, declared).map_err(InstantiateError::Trap)?;
    Ok(id)
}

fn bind_imports(
    store: &Store,
    instance: &mut Instance,
    declared: &Declarations,
    imports: &[Extern],
) -> Result<(), String> {
    if imports.len() != declared.imports.len() {
        let (wanted, given) = (declared.imports.len(), imports.len());
        return Err(format!("the module has {wanted} imports, but {given} were given"));
    }
    for (import, &item) in declared.imports.iter().zip(imports) {
        let (wanted, given) =
            (ExternType::declared(declared, import.item), ExternType::of(store, item));
        if !given.satisfies(&wanted) {
            return Err(format!(
                "incompatible import type: {import} must be {wanted}, not {given}"
            ));
        }
        match item {
            Extern::Func(func) => {
                instance.imported_funcs.push(func);
                let is_host = matches!(func.owner(), Owner::Host);
                instance.host_imports.push(is_host.then(|| store.host_target(func.index())));
            }
            Extern::Table(table) => instance.tables.push(table),
            Extern::Memory(memory) => instance.memories.push(memory),
            Extern::Tag(tag) => instance.tags.push(tag),
            Extern::Global(global) => instance.imported_globals.push(global),
        }
    }
    Ok(())
}

fn allocate(
    store: &mut Store,
    instance: &mut Instance,
    declared: &Declarations,
) -> Result<(), String> {
    let tables = &declared.tables[instance.tables.len()..];
    let (elements, limit) =
        (tables.iter().map(|ty| u64::from(ty.size.min)).sum::<u64>(), store.max_table_size);
    if elements > limit.into() {
        return Err(format!("tables of {elements} elements are over the limit of {limit}"));
    }
    for &ty in tables {
        instance.tables.push(store.add_table(ty)?);
    }
    for &ty in &declared.memories[instance.memories.len()..] {
        instance.memories.push(store.add_memory(ty)?);
    }
    for &type_id in &declared.tags[instance.tags.len()..] {
        instance.tags.push(store.add_tag(declared.types.get(type_id).clone()));
    }
    Ok(())
}

fn copy_segments(store: &mut Store, id: InstanceId, declared: &Declarations) -> Result<(), Trap> {
    for (index, segment) in declared.elements.iter().enumerate() {
        if let Placement::Active { target, offset } = segment.placement {
            let range = [evaluate(store, id, offset) as u32, 0, segment.items.len() as u32];
            init_table(store, id, index as u32, target, range)?;
        }
        if !matches!(segment.placement, Placement::Passive) {
            store.instances[id.0 as usize].elements[index] = Vec::new();
        }
    }
    prefault_data(store, id, declared);
    for (index, segment) in declared.data.iter().enumerate() {
        if let Placement::Active { target, offset } = segment.placement {
            let (start, instance) =
                (evaluate(store, id, offset) as u32, &store.instances[id.0 as usize]);
            let (memory, data) = (
                &mut store.memories[instance.memories[target as usize] as usize],
                instance.data(index),
            );
            let range = span(start, data.len() as u32, memory.bytes().len())
                .ok_or(Trap::MemoryOutOfBounds)?;
            memory.bytes_mut()[range].copy_from_slice(data);
            store.instances[id.0 as usize].dropped_data[index] = true;
        }
    }
    Ok(())
}

/// Maps in one go the part of the first memory that data segments are about to fill, if they fill
/// most of it.
fn prefault_data(store: &Store, id: InstanceId, declared: &Declarations) {
    let (mut start, mut end, mut filled) = (usize::MAX, 0, 0);
    for DataSegment { placement, bytes } in &declared.data {
        if let Placement::Active { target: 0, offset: Constant::Bits(offset) } = *placement {
            start = start.min(offset as usize);
            end = end.max((offset as usize).saturating_add(bytes.len()));
            filled += bytes.len();
        }
    }
    if filled > PAGE_SIZE as usize && end - start < 4 * filled {
        store.memories[store.instance(id).memories[0] as usize].expect_writes(start..end);
    }
}

/// The value of a constant that is not a vector.
fn evaluate(store: &Store, id: InstanceId, constant: Constant) -> u64 {
    evaluate_whole(store, id, constant)[0]
}

/// The offsets of data segments are read from the mapping after they were validated, so this takes
/// nothing for granted.
fn evaluate_whole(store: &Store, id: InstanceId, constant: Constant) -> [u64; GLOBAL_SLOTS] {
    let instance = store.instance(id);
    match constant {
        Constant::Bits(bits) => [bits, 0],
        Constant::Vector(index) => {
            instance.program.image.declarations.vectors[index as usize].cast()
        }
        Constant::Global(index) => instance
            .imported_globals
            .get(index as usize)
            .map_or([0, 0], |&global| store.globals[global as usize]),
        Constant::Func(index) => [instance.func(id, index).0, 0],
        Constant::Expression(index) => {
            let mut values = Vec::new();
            for term in &instance.program.image.declarations.expressions[index as usize] {
                let value = match *term {
                    Term::Value(constant) => evaluate(store, id, constant),
                    Term::Apply(apply) => {
                        values.pop().zip(values.pop()).map_or(0, |(b, a)| apply(a, b))
                    }
                };
                values.push(value);
            }
            [values.pop().unwrap_or(0), 0]
        }
    }
}

#[derive(PartialEq)]
enum ExternType<'a> {
    Func(&'a FuncType),
    Table(TableType),
    Memory(MemoryType),
    Global(GlobalType),
    Tag(&'a FuncType),
}

impl<'a> ExternType<'a> {
    fn declared(declared: &'a Declarations, Export { kind, index }: Export) -> Self {
        match kind {
            ExternKind::Func => Self::Func(declared.func_type(index)),
            ExternKind::Table => Self::Table(declared.tables[index as usize]),
            ExternKind::Memory => Self::Memory(declared.memories[index as usize]),
            ExternKind::Tag => Self::Tag(declared.tag_type(index)),
            ExternKind::Global => Self::Global(declared.globals[index as usize]),
        }
    }

    fn of(store: &'a Store, item: Extern) -> Self {
        match item {
            Extern::Func(func) => Self::Func(store.func_type(func)),
            Extern::Table(table) => Self::Table(store.tables[table as usize].ty()),
            Extern::Memory(memory) => Self::Memory(store.memories[memory as usize].ty()),
            Extern::Tag(tag) => Self::Tag(&store.tags[tag as usize]),
            Extern::Global(global) => Self::Global(store.global_types[global as usize]),
        }
    }

    fn satisfies(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Table(a), Self::Table(b)) => a.element == b.element && a.size.satisfy(b.size),
            (Self::Memory(a), Self::Memory(b)) => a.pages.satisfy(b.pages),
            _ => self == wanted,
        }
    }
}

impl fmt::Display for ExternType<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Func(ty) => write!(f, "a function {ty}"),
            Self::Tag(ty) => write!(f, "a tag {ty}"),
            Self::Table(ty) => write!(f, "a table of {} {}", ty.size, ty.element),
            Self::Memory(ty) => write!(f, "a memory of {} pages", ty.pages),
            Self::Global(ty) if ty.mutable => write!(f, "a mutable global {}", ty.content),
            Self::Global(ty) => write!(f, "a constant global {}", ty.content),
        }
    }
}
