//! A call from the host: runs the guest, and the host functions that it asks for.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::func::HostCallback;
use super::store::StoreId;
use super::{Caller, Error, ErrorKind, Result, Store};
use crate::dispatch::{Driver, Fault, Host, HostCall, HostOutcome, Resumption, Suspended};
use crate::isa::Trap;
use crate::runtime::{self, Backtrace, FuncRef, InstanceId, Owner};

/// Why a call has not returned.
pub(super) enum Stop {
    Failed(Error),
    /// It can go on, if it was made to be resumed. Otherwise it ends with the error.
    Waiting(Error, Box<Wait>),
}

/// Where a call waits.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wait {
    AtLimit(Suspended),
    /// For the results of a host function.
    ForResults(HostCall),
    /// A limit cut short a host function, which is to be called again.
    ToRepeat(HostCall),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Box<Fault>> for Stop {
    #[cold]
    fn from(fault: Box<Fault>) -> Self {
        let (error, backtrace) = match *fault {
            Fault::Limit(trap, at) => {
                return Self::Waiting(trap.into(), Box::new(Wait::AtLimit(at)));
            }
            Fault::Invalid(error) => return Self::Failed(error.into()),
            Fault::Exception(uncaught, backtrace) => {
                (Error::new(ErrorKind::Exception, uncaught), backtrace)
            }
            Fault::Trap { trap, detail: None, backtrace } => (trap.into(), backtrace),
            Fault::Trap { trap, detail: Some(detail), backtrace } => {
                (Error::trap_with(trap, &detail), backtrace)
            }
        };
        Self::Failed(error.traced(|| backtrace))
    }
}

/// A call under way. Dropping it puts the stack back as it was, even if a host function panics.
pub(super) struct Running<'a, T> {
    pub store: &'a mut Store<T>,
    /// A host function has the store by `&mut`, and so could exchange it for another.
    id: StoreId,
    driver: Driver,
    /// The number of crossings, and of calls under way, before this one.
    crossings: usize,
    depth: u32,
    /// A share in the host functions, so that they outlive the store if one of them drops it.
    callbacks: Option<Arc<Vec<HostCallback<T>>>>,
}

impl<T> Drop for Running<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // Otherwise the frames on top are another call's, which may yet go on.
        if self.is_innermost() {
            self.store.inner.stack.top = self.driver.base;
            self.store.inner.stack.crossings.truncate(self.crossings);
            self.store.depth = self.depth;
        }
    }
}

impl<T> Store<T> {
    /// Calls `func`, whose signature has `shared` slots and one result if `has_single_result`.
    /// `write` fills the slots with arguments of the right types, and `read` takes the results.
    #[inline(always)]
    pub(super) fn call<R>(
        &mut self,
        func: FuncRef,
        (shared, has_single_result): (usize, bool),
        write: impl FnOnce(&mut [u64]) -> Result<()>,
        read: impl FnOnce(&[u64]) -> R,
    ) -> Result<R> {
        let mut running = Running::new(self, shared)?;
        let base = running.driver.base;
        write(&mut running.store.inner.stack.from(base)[..shared])?;
        match running.start(func, shared) {
            Ok(bits) if has_single_result => Ok(read(&[bits])),
            Ok(_) => Ok(read(&running.store.inner.stack.from(base)[..shared])),
            Err(stop) => Err(running.give_up(stop)),
        }
    }

    #[cold]
    fn too_deep(&self) -> Error {
        let (trap, limit) = (Trap::FrameBudget, self.config.max_reentry);
        if self.depth < limit {
            let budget = self.inner.stack.budget();
            return Error::trap_with(
                trap,
                &format!("the arguments do not fit the frame budget of {budget}"),
            );
        }
        Error::trap_with(trap, &format!("over {limit} nested calls from the host"))
    }

    /// An interrupt holds until it has stopped the outermost call, whatever host functions do.
    pub(super) fn acknowledge(&mut self, error: &Error) {
        if let Some(flag) = &self.inner.meter.alarm.interrupt
            && self.depth == 1
            && error.trap() == Some(Trap::Interrupted)
        {
            flag.store(false, Ordering::Relaxed);
        }
    }
}

impl<'a, T> Running<'a, T> {
    /// Starts a call with room for `shared` slots at the top of the stack.
    #[inline(always)]
    pub fn new(store: &'a mut Store<T>, shared: usize) -> Result<Self> {
        let (base, crossings) = (store.inner.stack.top, store.inner.stack.crossings.len());
        if store.depth >= store.config.max_reentry || !store.inner.stack.reserve(base + 8 * shared)
        {
            return Err(store.too_deep());
        }
        let depth = store.depth;
        store.depth += 1;
        store.inner.epoch += 1;
        let driver = Driver { backend: store.config.backend, base };
        Ok(Self { id: store.id, store, driver, crossings, depth, callbacks: None })
    }

    /// Calls `func` on the arguments that are in place, and gives its result if it has just one.
    #[inline(always)]
    pub fn start(&mut self, func: FuncRef, shared: usize) -> Result<u64, Stop> {
        let Owner::Guest(instance) = func.owner() else {
            return Ok(self.call_host_directly(func.index(), shared)?);
        };
        let first = self.driver.start(&mut self.store.inner, instance, func.index(), shared)?;
        self.driver.run(self, first)
    }

    /// Goes on from `wait`. Any results that it waits for are in place.
    pub fn resume(&mut self, wait: Wait) -> Result<u64, Stop> {
        let next: Resumption = match wait {
            Wait::AtLimit(Suspended(next)) => next,
            Wait::ForResults(call) => call.returned(&self.store.inner),
            Wait::ToRepeat(call) => self.driver.call_host(self, call)?,
        };
        self.driver.run(self, next)
    }

    /// The error that ends a call which has stopped.
    #[cold]
    pub fn give_up(&mut self, stop: Stop) -> Error {
        let error = match stop {
            Stop::Failed(error) => error,
            Stop::Waiting(error, wait) => {
                let site = match *wait {
                    Wait::AtLimit(suspended) => suspended.site(),
                    Wait::ForResults(call) | Wait::ToRepeat(call) => call.site(),
                };
                self.store.inner.sample(site, 0);
                (self.store.inner.meter.owed, self.store.inner.stack.bulk) = (0, None);
                error.traced(|| Backtrace::capture(&self.store.inner, site))
            }
        };
        self.store.acknowledge(&error);
        error.unpaused()
    }

    #[cold]
    fn call_host_directly(&mut self, func: u32, shared: usize) -> Result<u64> {
        let base = self.driver.base;
        self.store.inner.stack.top = base + 8 * shared;
        self.invoke(func, base, None)?;
        Ok(self.store.inner.stack.slots[base / 8])
    }

    #[inline(always)]
    fn invoke(&mut self, func: u32, slots: usize, instance: Option<InstanceId>) -> Result<()> {
        let callbacks = match &mut self.callbacks {
            Some(callbacks) if (func as usize) < callbacks.len() => callbacks,
            stale => stale.insert(Arc::clone(&self.store.callbacks)),
        };
        let outcome = callbacks[func as usize](Caller { store: self.store, instance }, slots);
        self.check_store().and(outcome)
    }

    #[inline(always)]
    fn is_innermost(&self) -> bool {
        self.store.id == self.id && self.store.depth == self.depth + 1
    }

    /// Fails if a host function has exchanged the store, or put it back with another call's frames.
    #[inline(always)]
    fn check_store(&self) -> Result<()> {
        if self.is_innermost() {
            return Ok(());
        }
        Err(Error::usage("a host function took the store away during a call"))
    }

    #[cold]
    fn host_failed(&mut self, error: Error, call: HostCall) -> Result<HostOutcome, Stop> {
        self.check_store()?;
        // An error with a backtrace comes from a guest that the host function called in turn.
        let is_own = error.backtrace().is_none();
        Err(match error.kind() {
            ErrorKind::Exception if self.store.inner.exceptions.holds(error.downcast_ref()) => {
                return Ok(HostOutcome::Threw);
            }
            ErrorKind::Pause => Stop::Waiting(error, Box::new(Wait::ForResults(call))),
            ErrorKind::Trap(Trap::Timeout | Trap::Interrupted) if is_own => {
                Stop::Waiting(error, Box::new(Wait::ToRepeat(call)))
            }
            _ => Stop::Failed(error.traced(|| Backtrace::capture(&self.store.inner, call.site()))),
        })
    }
}

impl<T> Host for Running<'_, T> {
    type Error = Stop;

    #[inline(always)]
    fn store(&mut self) -> &mut runtime::Store {
        &mut self.store.inner
    }

    #[inline(always)]
    fn call(&mut self, call: HostCall) -> Result<HostOutcome, Stop> {
        match self.invoke(call.func, call.slots, Some(call.caller.instance)) {
            Ok(()) => Ok(HostOutcome::Returned),
            Err(error) => self.host_failed(error, call),
        }
    }
}
