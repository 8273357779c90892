//! What the dispatch loop can reach besides its frame, and what it leaves behind when it exits.
//!
//! # Contract
//!
//! A context is made from a store each time the loop is entered, and the store is not touched until
//! the loop exits, so its pointers are valid throughout. The code that runs with it belongs to the
//! context's instance, so the verified indices in that code are in range.
#![allow(unsafe_code)]

use super::program::Entry;
use super::stack::SPARE;
use super::{Frame, FuncRef, InstanceId, Ip, MemoryView, Store};
use crate::isa::{Op, Trap};

/// Why the dispatch loop stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Trap(Trap),
    /// It cannot make a call by itself. The request has the callee, and the type it must have.
    Call,
    /// An operation of the shape `Service`.
    Service(Op),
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
    own_globals: *mut u64,
    table: *const [u64],
    /// The upper half of references to this instance's functions.
    owner: u32,
    imported_globals: *const u32,
    store_globals: *mut u64,
    pub memory: MemoryView,
    /// Where the loop stopped.
    pub stop: (Ip, Frame),
    pub request: Request,
}

impl Context {
    /// The context for running `instance`, and the address of its frame at `offset`.
    #[inline]
    pub fn new(store: &mut Store, instance: InstanceId, ip: Ip, offset: usize) -> (Self, Frame) {
        let stack = store.stack.slots.as_mut_ptr_range();
        let frame = Frame(stack.start.cast::<u8>().wrapping_add(offset));
        let data = &store.instances[instance.0 as usize];
        let store_globals = store.globals.as_mut_ptr();
        let table = data.tables.first().map(|&table| &store.tables[table as usize].elements[..]);
        let memory = data.memories.first().map(|&memory| store.memories[memory as usize].view());
        let context = Self {
            stack_end: stack.end.addr() - SPARE,
            entries: data.program.entries.as_ptr(),
            own_globals: store_globals.wrapping_add(data.first_own_global as usize),
            table: table.unwrap_or_default(),
            owner: FuncRef::guest(instance, 0).tag(),
            imported_globals: data.imported_globals.as_ptr(),
            store_globals,
            memory: memory.unwrap_or(MemoryView::ABSENT),
            stop: (ip, frame),
            request: Request { resume: ip, slot: 0, index: 0, value: 0 },
        };
        (context, frame)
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
    pub fn own_global(&self, index: u32) -> *mut u8 {
        self.own_globals.wrapping_add(index as usize).cast()
    }

    /// # Safety
    /// See the module's contract.
    #[inline(always)]
    pub unsafe fn imported_global(&self, index: u32) -> *mut u8 {
        // SAFETY: by the module's contract.
        let address = unsafe { *self.imported_globals.add(index as usize) };
        self.store_globals.wrapping_add(address as usize).cast()
    }
}
