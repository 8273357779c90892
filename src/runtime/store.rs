//! The store: everything that instances own or share, found by index.

use std::sync::Arc;

use super::{Counts, LinearMemory, Program, Stack, Table};
use crate::image::{Export, ExternKind, GlobalType};
use crate::isa::FuncType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceId(pub u32);

/// A function of a store, as it is kept in slots and tables: its owner's tag above its index.
///
/// References name the instance that *defines* a function, so instantiation makes nothing for each
/// function, and an indirect call finds a local callee with one comparison. Zero is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuncRef(pub u64);

pub enum Owner {
    Nobody,
    Host,
    Guest(InstanceId),
}

impl FuncRef {
    const HOST: u32 = u32::MAX;

    #[inline]
    pub fn guest(instance: InstanceId, func: u32) -> Self {
        Self::tagged(instance.0 + 1, func)
    }

    pub fn host(func: u32) -> Self {
        Self::tagged(Self::HOST, func)
    }

    #[inline(always)]
    pub(super) fn tagged(tag: u32, func: u32) -> Self {
        Self(u64::from(tag) << 32 | u64::from(func))
    }

    #[inline(always)]
    pub(super) fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The function's index in its owner.
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub fn owner(self) -> Owner {
        match self.tag() {
            0 => Owner::Nobody,
            Self::HOST => Owner::Host,
            tag => Owner::Guest(InstanceId(tag - 1)),
        }
    }
}

/// Something that can be imported and exported, by its address in the store.
#[derive(Clone, Copy, Debug)]
pub enum Extern {
    Func(FuncRef),
    Table(u32),
    Memory(u32),
    Global(u32),
}

/// A program bound to addresses in a store.
pub struct Instance {
    pub program: Arc<Program>,
    pub imported_funcs: Vec<FuncRef>,
    pub tables: Vec<u32>,
    pub memories: Vec<u32>,
    pub imported_globals: Vec<u32>,
    /// Its own globals are consecutive from this address.
    pub first_own_global: u32,
    /// The contents of each element segment, empty once dropped.
    pub elements: Vec<Vec<u64>>,
    pub dropped_data: Vec<bool>,
}

impl Instance {
    /// The function at an index of this instance, which is `id`.
    #[inline]
    pub fn func(&self, id: InstanceId, index: u32) -> FuncRef {
        self.imported_funcs.get(index as usize).copied().unwrap_or(FuncRef::guest(id, index))
    }

    pub fn global(&self, index: u32) -> u32 {
        match index.checked_sub(self.imported_globals.len() as u32) {
            Some(own) => self.first_own_global + own,
            None => self.imported_globals[index as usize],
        }
    }
}

pub struct Store {
    pub stack: Stack,
    pub instances: Vec<Instance>,
    pub memories: Vec<LinearMemory>,
    pub tables: Vec<Table>,
    pub globals: Vec<u64>,
    pub global_types: Vec<GlobalType>,
    /// The signature of each host function. The functions are kept by the public API.
    pub host_types: Vec<Arc<FuncType>>,
    /// If present, the `table` back end counts what it executes.
    pub counts: Option<Box<Counts>>,
}

impl Store {
    pub fn new(frame_budget: usize) -> Self {
        Self {
            stack: Stack::new(frame_budget),
            instances: Vec::new(),
            memories: Vec::new(),
            tables: Vec::new(),
            globals: Vec::new(),
            global_types: Vec::new(),
            host_types: Vec::new(),
            counts: None,
        }
    }

    #[inline]
    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    /// The signature of a function that is not null.
    #[inline]
    pub fn func_type(&self, func: FuncRef) -> &FuncType {
        match func.owner() {
            Owner::Guest(id) => {
                self.instance(id).program.image.declarations.func_type(func.index())
            }
            Owner::Host => &self.host_types[func.index() as usize],
            Owner::Nobody => unreachable!("a null function has no type"),
        }
    }

    pub fn add_global(&mut self, ty: GlobalType, bits: u64) -> u32 {
        self.global_types.push(ty);
        push(&mut self.globals, bits)
    }

    pub fn add_table(&mut self, table: Table) -> u32 {
        push(&mut self.tables, table)
    }

    pub fn add_memory(&mut self, memory: LinearMemory) -> u32 {
        push(&mut self.memories, memory)
    }

    /// The address of an entry in one of an instance's index spaces.
    pub fn resolve(&self, id: InstanceId, Export { kind, index }: Export) -> Extern {
        let instance = self.instance(id);
        match kind {
            ExternKind::Func => Extern::Func(instance.func(id, index)),
            ExternKind::Table => Extern::Table(instance.tables[index as usize]),
            ExternKind::Memory => Extern::Memory(instance.memories[index as usize]),
            ExternKind::Global => Extern::Global(instance.global(index)),
        }
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
