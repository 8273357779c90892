//! The store: everything that instances own or share, found by index.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Weak};

use super::exceptions::Exceptions;
use super::meter::Quota;
use super::{Counts, LinearMemory, Meter, PAGE_SIZE, Program, Sampler, Stack, Table};
use crate::image::{Export, ExternKind, GLOBAL_SLOTS, GlobalType, MemoryType, TableType};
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
    Tag(u32),
}

/// A program bound to addresses in a store.
pub struct Instance {
    pub program: Arc<Program>,
    pub imported_funcs: Vec<FuncRef>,
    /// The same again, for those that are host functions.
    pub host_imports: Vec<Option<HostTarget>>,
    pub tables: Vec<u32>,
    pub memories: Vec<u32>,
    pub tags: Vec<u32>,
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

    /// The contents of a data segment, which are empty once it is dropped.
    pub fn data(&self, segment: usize) -> &[u8] {
        let image = &self.program.image;
        if self.dropped_data[segment] { &[] } else { image.data(&image.declarations.data[segment]) }
    }

    pub fn global(&self, index: u32) -> u32 {
        match index.checked_sub(self.imported_globals.len() as u32) {
            Some(own) => self.first_own_global + own,
            None => self.imported_globals[index as usize],
        }
    }
}

/// What the driver needs to know to call a host function.
#[derive(Clone, Copy)]
pub struct HostTarget {
    pub func: u32,
    pub shared_bytes: u32,
    pub has_single_result: bool,
}

/// The state of a paused call.
pub struct Parked {
    pub stack: Stack,
    owed: u64,
    ticket: Weak<()>,
}

pub struct Store {
    pub stack: Stack,
    pub instances: Vec<Instance>,
    pub memories: Vec<LinearMemory>,
    pub tables: Vec<Table>,
    pub globals: Vec<[u64; GLOBAL_SLOTS]>,
    pub global_types: Vec<GlobalType>,
    pub tags: Vec<FuncType>,
    pub exceptions: Exceptions,
    /// The signature of each host function. The functions are kept by the public API.
    pub host_types: Vec<Arc<FuncType>>,
    /// Changes whenever the host does something that may move what a `Context` points to.
    pub epoch: u64,
    pub meter: Meter,
    pub quota: Quota,
    pub max_table_size: u32,
    /// By the address of their tickets.
    pub(super) parked: BTreeMap<usize, Parked>,
    /// Abandoned calls are looked for when this many are parked.
    next_sweep: usize,
    pub sampler: Option<Box<Sampler>>,
    /// If present, the `table` back end counts what it executes.
    pub counts: Option<Box<Counts>>,
}

impl Store {
    pub fn new(frame_budget: usize, max_memory: u64, max_table_size: u32) -> Self {
        Self {
            stack: Stack::new(frame_budget),
            instances: Vec::new(),
            memories: Vec::new(),
            tables: Vec::new(),
            globals: Vec::new(),
            global_types: Vec::new(),
            tags: Vec::new(),
            exceptions: Exceptions::default(),
            host_types: Vec::new(),
            epoch: 0,
            meter: Meter::default(),
            quota: Quota(max_memory),
            max_table_size,
            parked: BTreeMap::new(),
            next_sweep: 0,
            sampler: None,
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

    pub fn host_target(&self, func: u32) -> HostTarget {
        let ty = &self.host_types[func as usize];
        HostTarget {
            func,
            shared_bytes: 8 * ty.layout().shared,
            has_single_result: ty.single_result().is_some(),
        }
    }

    pub fn add_global(&mut self, ty: GlobalType, slots: [u64; GLOBAL_SLOTS]) -> u32 {
        self.epoch += 1;
        self.global_types.push(ty);
        push(&mut self.globals, slots)
    }

    pub fn add_tag(&mut self, ty: FuncType) -> u32 {
        push(&mut self.tags, ty)
    }

    /// Adds a table of nulls, or says which limit it is over.
    pub fn add_table(&mut self, ty: TableType) -> Result<u32, String> {
        let (size, limit) = (ty.size.min, self.max_table_size);
        if size > limit {
            return Err(format!("a table of {size} elements is over the limit of {limit}"));
        }
        self.claim(8 * u64::from(size), "a table")?;
        Ok(push(&mut self.tables, Table::new(ty)))
    }

    /// Adds a memory of zeros, or says why it cannot.
    pub fn add_memory(&mut self, ty: MemoryType) -> Result<u32, String> {
        let bytes = u64::from(ty.pages.min) * PAGE_SIZE;
        self.claim(bytes, "a memory")?;
        let memory = LinearMemory::new(ty).map_err(|error| {
            self.quota.give_back(bytes);
            format!("cannot allocate {} pages of memory: {error}", ty.pages.min)
        })?;
        Ok(push(&mut self.memories, memory))
    }

    /// Adds pages, and gives the size before; or nothing if the memory cannot be so large.
    pub fn grow_memory(&mut self, memory: u32, by: u32) -> Option<u32> {
        self.epoch += 1;
        let bytes = u64::from(by) * PAGE_SIZE;
        let before = self.make_room(bytes).then(|| self.memories[memory as usize].grow(by))??;
        self.quota.take(bytes).map(|()| before)
    }

    /// Adds elements, and gives the size before; or nothing if the table cannot be so large.
    pub fn grow_table(&mut self, table: u32, by: u32, value: u64) -> Option<u32> {
        self.epoch += 1;
        let (bytes, limit) = (8 * u64::from(by), self.max_table_size);
        let before =
            self.make_room(bytes).then(|| self.tables[table as usize].grow(by, value, limit))??;
        self.quota.take(bytes).map(|()| before)
    }

    fn claim(&mut self, bytes: u64, what: &str) -> Result<(), String> {
        self.epoch += 1;
        let left = self.quota.0;
        self.quota
            .take(bytes)
            .ok_or_else(|| format!("{what} needs {bytes} bytes, and {left} are left"))
    }

    /// Sets the running call aside, for as long as the ticket lives, and starts a new stack.
    pub fn park(&mut self) -> Arc<()> {
        if self.parked.len() >= self.next_sweep {
            self.parked.retain(|_, parked| parked.ticket.strong_count() > 0);
            self.next_sweep = 2 * self.parked.len() + 1;
        }
        let (ticket, fresh) = (Arc::new(()), Stack::new(self.stack.budget()));
        let (stack, owed) = (mem::replace(&mut self.stack, fresh), mem::take(&mut self.meter.owed));
        self.parked.insert(
            Arc::as_ptr(&ticket).addr(),
            Parked { stack, owed, ticket: Arc::downgrade(&ticket) },
        );
        ticket
    }

    pub fn unpark(&mut self, ticket: &Arc<()>) {
        let parked =
            self.parked.remove(&Arc::as_ptr(ticket).addr()).expect("a ticket of this store");
        (self.stack, self.meter.owed) = (parked.stack, parked.owed);
    }

    /// The address of an entry in one of an instance's index spaces.
    pub fn resolve(&self, id: InstanceId, Export { kind, index }: Export) -> Extern {
        let instance = self.instance(id);
        match kind {
            ExternKind::Func => Extern::Func(instance.func(id, index)),
            ExternKind::Table => Extern::Table(instance.tables[index as usize]),
            ExternKind::Memory => Extern::Memory(instance.memories[index as usize]),
            ExternKind::Tag => Extern::Tag(instance.tags[index as usize]),
            ExternKind::Global => Extern::Global(instance.global(index)),
        }
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
