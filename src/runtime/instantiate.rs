//! Makes an instance: binds its imports, allocates what it defines, and copies its segments.

use std::fmt;
use std::sync::Arc;

use super::services::{init_memory, init_table};
use super::store::Instance;
use super::table::MAX_TABLE_SIZE;
use super::{Extern, InstanceId, LinearMemory, Program, Store, Table};
use crate::image::*;
use crate::isa::{FuncType, Trap};

pub enum InstantiateError {
    /// An import has the wrong type, or there is no room for what the program declares.
    Link(String),
    /// A segment does not fit.
    Trap(Trap),
}

/// Instantiates `program` with one item for each of its imports. The start function is not run.
pub fn instantiate(
    store: &mut Store,
    program: &Arc<Program>,
    imports: &[Extern],
) -> Result<InstanceId, InstantiateError> {
    let declared = &program.image.declarations;
    let mut instance = Instance {
        program: Arc::clone(program),
        imported_funcs: Vec::with_capacity(declared.imported_functions as usize),
        tables: Vec::new(),
        memories: Vec::new(),
        imported_globals: Vec::new(),
        first_own_global: store.globals.len() as u32,
        elements: Vec::new(),
        dropped_data: vec![false; declared.data.len()],
    };
    bind_imports(store, &mut instance, declared, imports).map_err(InstantiateError::Link)?;
    allocate(store, &mut instance, declared).map_err(InstantiateError::Link)?;

    // From here on the instance exists even if a segment fails: a shared table may refer to it.
    let id = InstanceId(store.instances.len() as u32);
    store.instances.push(instance);
    let own_globals = &declared.globals[declared.imported_globals() as usize..];
    for (&ty, &value) in own_globals.iter().zip(&declared.global_values) {
        store.add_global(ty, evaluate(store, id, value));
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
            Extern::Func(func) => instance.imported_funcs.push(func),
            Extern::Table(table) => instance.tables.push(table),
            Extern::Memory(memory) => instance.memories.push(memory),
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
    let elements: u64 = tables.iter().map(|ty| u64::from(ty.size.min)).sum();
    for &ty in tables {
        let table = (elements <= MAX_TABLE_SIZE.into()).then(|| Table::new(ty)).flatten();
        let table = table.ok_or_else(|| {
            format!("tables of {elements} elements are over the limit of {MAX_TABLE_SIZE}")
        })?;
        instance.tables.push(store.add_table(table));
    }
    for &ty in &declared.memories[instance.memories.len()..] {
        let memory = LinearMemory::new(ty).map_err(|error| {
            format!("cannot allocate {} pages of memory: {error}", ty.pages.min)
        })?;
        instance.memories.push(store.add_memory(memory));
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
    for (index, segment) in declared.data.iter().enumerate() {
        if let Placement::Active { target, offset } = segment.placement {
            let range = [evaluate(store, id, offset) as u32, 0, segment.bytes.len() as u32];
            init_memory(store, id, index as u32, target, range)?;
            store.instances[id.0 as usize].dropped_data[index] = true;
        }
    }
    Ok(())
}

fn evaluate(store: &Store, id: InstanceId, constant: Constant) -> u64 {
    match constant {
        Constant::Bits(bits) => bits,
        Constant::Global(index) => store.globals[store.instance(id).global(index) as usize],
        Constant::Func(index) => store.instance(id).func(id, index).0,
    }
}

#[derive(PartialEq)]
enum ExternType<'a> {
    Func(&'a FuncType),
    Table(TableType),
    Memory(MemoryType),
    Global(GlobalType),
}

impl<'a> ExternType<'a> {
    fn declared(declared: &'a Declarations, Export { kind, index }: Export) -> Self {
        match kind {
            ExternKind::Func => Self::Func(declared.func_type(index)),
            ExternKind::Table => Self::Table(declared.tables[index as usize]),
            ExternKind::Memory => Self::Memory(declared.memories[index as usize]),
            ExternKind::Global => Self::Global(declared.globals[index as usize]),
        }
    }

    fn of(store: &'a Store, item: Extern) -> Self {
        match item {
            Extern::Func(func) => Self::Func(store.func_type(func)),
            Extern::Table(table) => Self::Table(store.tables[table as usize].ty()),
            Extern::Memory(memory) => Self::Memory(store.memories[memory as usize].ty()),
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
            Self::Table(ty) => write!(f, "a table of {} {}", ty.size, ty.element),
            Self::Memory(ty) => write!(f, "a memory of {} pages", ty.pages),
            Self::Global(ty) if ty.mutable => write!(f, "a mutable global {}", ty.content),
            Self::Global(ty) => write!(f, "a constant global {}", ty.content),
        }
    }
}
