//! What the dispatch loop can reach besides its frame, and what it leaves behind when it exits.
//!
//! # Contract
//!
//! A context is refreshed from a store whenever the store's epoch has changed or the driver has done
//! anything but call the host, and the store is not touched until
//! the loop exits, so its pointers are valid throughout. The code that runs with it belongs to the
//! context's instance, so the verified indices in that code are in range.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut, slice_from_raw_parts};
use std::sync::atomic::{AtomicU32, Ordering};

use super::program::Entry;
use super::stack::{SPARE, SavedPins};
use super::store::Instance;
use super::{Frame, FuncRef, Ip, LinearMemory, MemoryView, Position, Store};
use crate::image::GLOBAL_SLOTS;
use crate::isa::{Layout, Op, Trap};

/// Why the dispatch loop stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Trap(Trap),
    /// It cannot make a call by itself. The request has the callee, and the type it must have.
    Call,
    /// An operation of the shape `Service`.
    Service(Op),
    /// The same for a tail call. The request's slot is its first argument.
    TailCall,
    /// An operation of the shape `Bulk` on many bytes. The request has its three operands.
    Bulk(Op),
    /// The slice of fuel does not cover the request's value.
    Fuel,
    /// The profiler's timer has ticked. The request's index is how many frames to leave out.
    Sample,
    /// A function returned to the host or to another instance. The request has the result.
    Leave,
}

/// The details of an [`Exit`].
#[derive(Clone, Copy)]
pub struct Request {
    /// The instruction to go on from.
    pub resume: Ip,
    /// The callee's frame, or a service's first operand, as a slot of the current frame.
    pub slot: u32,
    /// The type id that a callee must have, or a service's first index.
    pub index: u32,
    /// The callee, a result, or a service's second index.
    pub value: u64,
}

pub struct Context {
    /// The address of the end of the stack.
    pub stack_end: usize,
    entries: *const Entry,
    own_globals: *mut [u64; GLOBAL_SLOTS],
    table: *const [u64],
    /// The upper half of references to this instance's functions.
    owner: u32,
    /// For what few programs use.
    instance: *const Instance,
    store_globals: *mut [u64; GLOBAL_SLOTS],
    store_memories: *mut LinearMemory,
    ticks: *const AtomicU32,
    pub memory: MemoryView,
    pub fuel: u64,
    /// The pins of `threaded`, kept over an exit for fuel.
    pub pins: SavedPins,
    /// Where the loop stopped.
    pub stop: (Ip, Frame),
    pub request: Request,
}

impl Context {
    /// A context that is of no use until it is refreshed.
    #[inline(always)]
    pub fn new(store: &Store) -> Self {
        static NO_TICKS: AtomicU32 = AtomicU32::new(0);
        let nowhere = Ip(null());
        Self {
            stack_end: 0,
            entries: null(),
            own_globals: null_mut(),
            table: &[],
            owner: 0,
            instance: null(),
            store_globals: null_mut(),
            store_memories: null_mut(),
            ticks: store.sampler.as_ref().map_or(&NO_TICKS, |sampler| &*sampler.ticks),
            memory: MemoryView::ABSENT,
            fuel: 0,
            pins: store.stack.pins,
            stop: (nowhere, Frame(null_mut())),
            request: Request { resume: nowhere, slot: 0, index: 0, value: 0 },
        }
    }

    /// Readies the context for running at `at`, and gives the address of that frame.
    #[inline(always)]
    pub fn refresh(&mut self, store: &mut Store, at: Position) -> Frame {
        let instance = &store.instances[at.instance.0 as usize];
        self.instance = instance;
        self.owner = FuncRef::guest(at.instance, 0).tag();
        self.entries = instance.program.entries.as_ptr();
        self.store_globals = store.globals.as_mut_ptr();
        self.own_globals = self.store_globals.wrapping_add(instance.first_own_global as usize);
        let table = instance.tables.first().map(|&table| &store.tables[table as usize].elements);
        self.table =
            table.map_or(&[], |elements| slice_from_raw_parts(elements.as_ptr(), elements.len()));
        let memory =
            instance.memories.first().map(|&memory| store.memories[memory as usize].view());
        self.memory = memory.unwrap_or(MemoryView::ABSENT);
        self.store_memories = store.memories.as_mut_ptr();
        self.fuel = store.meter.slice;
        let stack = store.stack.slots.as_mut_ptr_range();
        self.stack_end = stack.end.addr() - SPARE;
        Frame(stack.start.cast::<u8>().wrapping_add(at.frame))
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn layout(&self, type_id: u32) -> Layout {
        // SAFETY: by the module's contract.
        unsafe { *self.instance().program.layouts.get_unchecked(type_id as usize) }
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn memory_at(&self, index: u32) -> MemoryView {
        // SAFETY: by the module's contract.
        unsafe {
            let address = *self.instance().memories.get_unchecked(index as usize);
            (*self.store_memories.add(address as usize)).view()
        }
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn has_ticked(&self) -> bool {
        // SAFETY: a store's sampler is not replaced while it runs.
        unsafe { &*self.ticks }.load(Ordering::Relaxed) != 0
    }

    #[inline(always)]
    unsafe fn instance(&self) -> &Instance {
        // SAFETY: by the module's contract.
        unsafe { &*self.instance }
    }

    /// A reference to a function of the running instance, which may turn out to be an import.
    #[inline(always)]
    pub fn own_func(&self, func: u32) -> FuncRef {
        FuncRef::tagged(self.owner, func)
    }

    #[inline(always)]
    pub fn owns(&self, func: FuncRef) -> bool {
        func.tag() == self.owner
    }

    /// # Safety
    /// See the module's contract. `func` is from its code, or from a reference that it owns.
    #[inline(always)]
    pub unsafe fn entry(&self, func: u32) -> &Entry {
        // SAFETY: by this function's contract.
        unsafe { &*self.entries.add(func as usize) }
    }

    /// An element of the first table.
    #[inline(always)]
    pub fn element(&self, index: u32) -> Option<FuncRef> {
        // SAFETY: by the module's contract.
        unsafe { &*self.table }.get(index as usize).map(|&bits| FuncRef(bits))
    }

    #[inline(always)]
    pub fn own_global(&self, slot: u32) -> *mut u8 {
        self.own_globals.cast::<u64>().wrapping_add(slot as usize).cast()
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn imported_global(&self, index: u32) -> *mut u8 {
        // SAFETY: by the module's contract.
        let address = unsafe { *self.instance().imported_globals.get_unchecked(index as usize) };
        self.store_globals.wrapping_add(address as usize).cast()
    }
}
