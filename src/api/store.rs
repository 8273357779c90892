//! The store, and a host function's view of it.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::func::HostCallback;
use super::{Config, Engine, Error, Extern, Instance, Result};
use crate::runtime::{self, InstanceId};

/// Tells stores apart, so that a handle is refused by all but its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoreId(u64);

impl StoreId {
    #[inline]
    pub(super) fn check(self, owner: StoreId) -> Result<()> {
        if self == owner { Ok(()) } else { Err(Error::usage("this belongs to another store")) }
    }
}

/// Owns instances and all that they use, and a value `T` of the host's. Dropping it frees them all.
///
/// [`Instance`], [`Func`](super::Func), [`Memory`](super::Memory) and the like are small handles
/// into one store. Given another, a method that returns a [`Result`] fails, and any other panics.
pub struct Store<T> {
    pub(super) id: StoreId,
    pub(super) config: Config,
    pub(crate) inner: runtime::Store,
    pub(super) callbacks: Arc<Vec<HostCallback<T>>>,
    pub(super) extern_values: Vec<Box<dyn Any + Send>>,
    /// How many calls from the host are under way.
    pub(super) depth: u32,
    pub(crate) data: T,
}

impl<T> Store<T> {
    /// An empty store that holds `data`.
    pub fn new(engine: &Engine, data: T) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let Config { frame_budget, max_memory, max_table_size, .. } = engine.config;
        Self {
            id: StoreId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            config: engine.config.clone(),
            inner: runtime::Store::new(frame_budget, max_memory, max_table_size),
            callbacks: Arc::default(),
            extern_values: Vec::new(),
            depth: 0,
            data,
        }
    }

    /// The host's value.
    pub fn data(&self) -> &T {
        &self.data
    }

    /// The host's value.
    pub fn data_mut(&mut self) -> &mut T {
        &mut self.data
    }

    /// Frees everything but the host's value.
    pub fn into_data(self) -> T {
        self.data
    }

    #[inline]
    #[track_caller]
    pub(super) fn assert_owns(&self, owner: StoreId) {
        assert!(self.id == owner, "this belongs to another store");
    }
}

/// What a host function gets: the [`Store`], which it dereferences to, and the instance that
/// called.
pub struct Caller<'a, T> {
    pub(crate) store: &'a mut Store<T>,
    pub(super) instance: Option<InstanceId>,
}

impl<T> Caller<'_, T> {
    /// An export of the calling instance. There is none if the host itself made the call.
    pub fn get_export(&self, name: &str) -> Option<Extern> {
        Instance { store: self.store.id, id: self.instance? }.get_export(self.store, name)
    }

    /// The calling instance's memory, exported or not, and the host's value. An instance without a
    /// memory has no bytes.
    #[inline]
    pub fn memory_and_data(&mut self) -> (&mut [u8], &mut T) {
        let Store { inner, data, .. } = &mut *self.store;
        let instance = self.instance.and_then(|id| inner.instances.get(id.0 as usize));
        let memory = instance.and_then(|instance| instance.memories.first());
        (memory.map_or(&mut [], |&memory| inner.memories[memory as usize].bytes_mut()), data)
    }

    #[inline]
    pub(super) fn reborrow(&mut self) -> Caller<'_, T> {
        Caller { store: self.store, instance: self.instance }
    }
}

impl<T> Deref for Caller<'_, T> {
    type Target = Store<T>;

    fn deref(&self) -> &Store<T> {
        self.store
    }
}

impl<T> DerefMut for Caller<'_, T> {
    fn deref_mut(&mut self) -> &mut Store<T> {
        self.store
    }
}
