//! Calls that pause instead of failing, and go on later.

use std::sync::Arc;

use super::call::{Running, Stop, Wait};
use super::func::{read_values, write_values};
use super::{Error, Func, Result, Store, Val};
use crate::isa::Trap;

/// How far a resumable call has got.
#[derive(Debug)]
#[must_use]
pub enum Progress {
    /// It returned these results.
    Finished(Vec<Val>),
    /// It can be resumed.
    Paused(Paused),
}

/// Why a call has paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PauseReason {
    /// The store has less fuel than the `needed` for the next stretch of code.
    OutOfFuel {
        /// The least fuel with which the call gets any further.
        needed: u64,
    },
    /// The store's deadline has passed.
    Timeout,
    /// An [`InterruptHandle`](super::InterruptHandle) was used.
    Interrupted,
    /// A host function returned [`Error::pause`]. Its results are given to [`Paused::resume`].
    Host,
}

/// A call that waits. It can go to another thread along with its store, which is free for other
/// calls meanwhile. Dropping it abandons the call.
#[derive(Debug)]
pub struct Paused {
    func: Func,
    reason: PauseReason,
    wait: Wait,
    /// Finds the call's frames in the store, which frees them once this is gone.
    ticket: Arc<()>,
}

impl Func {
    /// Calls it in such a way that running out of fuel or time, an interrupt, or a host function's
    /// asking to wait pauses the call. Within a call from a host function those are final.
    ///
    /// ```
    /// use vmfast::{Config, Engine, Instance, Module, Progress, Store, Val};
    ///
    /// let engine = Engine::new(Config::new().metered(true));
    /// let module = Module::new(&engine, r#"
    ///     (module (func (export "count") (param i32) (result i32)
    ///       (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    ///       (i32.const 7)))"#)?;
    /// let mut store = Store::new(&engine, ());
    /// let count = Instance::new(&mut store, &module, &[])?.get_func(&store, "count").unwrap();
    ///
    /// store.set_fuel(1000)?;
    /// let mut progress = count.call_resumable(&mut store, &[Val::I32(10_000)])?;
    /// while let Progress::Paused(paused) = progress {
    ///     store.set_fuel(1000)?;
    ///     progress = paused.resume(&mut store, &[])?;
    /// }
    /// assert!(matches!(progress, Progress::Finished(results) if results == [Val::I32(7)]));
    /// # Ok::<(), vmfast::Error>(())
    /// ```
    pub fn call_resumable<T>(self, store: &mut Store<T>, params: &[Val]) -> Result<Progress> {
        store.id.check(self.store)?;
        let ty = self.ty(store).clone();
        let mut running = Running::new(store, ty.shared_slots())?;
        let base = running.store.inner.stack.top;
        write_values(params, ty.params(), running.store.inner.stack.from(base), self.store)?;
        let outcome = running.start(self.func, ty.shared_slots());
        self.progress(running, base, outcome)
    }

    fn progress<T>(
        self,
        mut running: Running<'_, T>,
        base: usize,
        outcome: Result<u64, Stop>,
    ) -> Result<Progress> {
        let store = &mut *running.store;
        match outcome {
            Ok(bits) => {
                let ty = self.ty(store);
                let slots = if ty.single_result().is_some() {
                    &[bits]
                } else {
                    &store.inner.stack.slots[base / 8..]
                };
                Ok(Progress::Finished(read_values(ty.results(), slots, self.store).collect()))
            }
            Err(Stop::Waiting(error, wait)) if store.depth == 1 => {
                store.acknowledge(&error);
                let reason = match error.trap() {
                    Some(Trap::OutOfFuel) => {
                        PauseReason::OutOfFuel { needed: store.inner.meter.owed }
                    }
                    Some(Trap::Timeout) => PauseReason::Timeout,
                    Some(_) => PauseReason::Interrupted,
                    None => PauseReason::Host,
                };
                Ok(Progress::Paused(Paused {
                    func: self,
                    reason,
                    wait: *wait,
                    ticket: store.inner.park(),
                }))
            }
            Err(stop) => Err(running.give_up(stop)),
        }
    }
}

impl Paused {
    /// Why it waits.
    pub fn reason(&self) -> PauseReason {
        self.reason
    }

    /// Goes on. `results` are those of the host function that paused the call, or else empty.
    pub fn resume<T>(self, store: &mut Store<T>, results: &[Val]) -> Result<Progress> {
        let id = self.func.store;
        store.id.check(id)?;
        if store.depth > 0 {
            return Err(Error::usage("a call cannot be resumed from within another"));
        }
        if self.reason != PauseReason::Host && !results.is_empty() {
            return Err(Error::usage("the call waits for no results"));
        }
        let mut running = Running::new(store, 0)?;
        let inner = &mut running.store.inner;
        inner.unpark(&self.ticket);
        // A call that waits for results owes nothing, so one that fails here leaves nothing behind.
        if let Wait::ForResults(call) = self.wait {
            let ty = &inner.host_types[call.func as usize];
            write_values(results, ty.results(), inner.stack.from(call.slots), id)?;
        }
        let outcome = running.resume(self.wait);
        self.func.progress(running, 0, outcome)
    }
}
