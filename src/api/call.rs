//! A call from the host: runs the guest, and the host functions that it asks for.

use std::sync::Arc;

use super::store::StoreId;
use super::{Caller, Error, ErrorKind, Result, Store};
use crate::dispatch::{Activation, Event};
use crate::isa::Trap;
use crate::runtime::{FuncRef, InstanceId, Owner};

/// Puts the stack back as it was, even if a host function panics.
struct Running<'a, T> {
    store: &'a mut Store<T>,
    /// A host function has the store by `&mut`, and so could exchange it for another.
    id: StoreId,
    activation: Activation,
}

impl<T> Drop for Running<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.store.id == self.id {
            self.activation.end(&mut self.store.inner);
            self.store.depth -= 1;
        }
    }
}

impl<T> Store<T> {
    /// Calls `func`, whose signature has `shared` slots. `write` fills them with the arguments,
    /// which must be of the right types, and `read` takes the results from them.
    #[inline]
    pub(super) fn call<R>(
        &mut self,
        func: FuncRef,
        shared: usize,
        write: impl FnOnce(&mut [u64]) -> Result<()>,
        read: impl FnOnce(&[u64]) -> R,
    ) -> Result<R> {
        let base = self.inner.stack.top;
        if self.depth >= self.config.max_reentry || !self.inner.stack.reserve(base + 8 * shared) {
            return Err(self.too_deep());
        }
        write(&mut self.inner.stack.from(base)[..shared])?;
        self.depth += 1;
        let activation = Activation::new(self.config.backend, &self.inner);
        Running { id: self.id, store: self, activation }.run(func, base, shared)?;
        Ok(read(&self.inner.stack.from(base)[..shared]))
    }

    #[cold]
    fn too_deep(&self) -> Error {
        let (trap, limit) = (Trap::FrameBudget, self.config.max_reentry);
        if self.depth < limit {
            return trap.into();
        }
        Error::new(
            ErrorKind::Trap(trap),
            format!("{trap}: over {limit} nested calls from the host"),
        )
    }
}

impl<T> Running<'_, T> {
    fn run(&mut self, func: FuncRef, base: usize, shared: usize) -> Result<()> {
        let Owner::Guest(instance) = func.owner() else {
            self.store.inner.stack.top = base + 8 * shared;
            return self.call_host(func.index(), base, None);
        };
        let mut event = self.activation.start(&mut self.store.inner, instance, func.index())?;
        while let Event::Host(call) = event {
            if let Err(error) = self.call_host(call.func, call.slots, Some(call.caller.instance)) {
                self.id.check(self.store.id)?;
                return Err(error.traced(|| call.backtrace(&self.store.inner)));
            }
            event = self.activation.resume(&mut self.store.inner, call)?;
        }
        Ok(())
    }

    #[inline]
    fn call_host(&mut self, func: u32, slots: usize, instance: Option<InstanceId>) -> Result<()> {
        let callback = Arc::clone(&self.store.callbacks[func as usize]);
        callback(Caller { store: self.store, instance }, slots)?;
        self.id.check(self.store.id)
    }
}
