//! Fuel, deadlines and interrupts. All need an engine that is [metered](super::Config::metered).

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Error, Result, Store};
use crate::runtime::Meter;

/// Stops a store's guest from any thread.
#[derive(Clone, Debug)]
pub struct InterruptHandle(Arc<AtomicBool>);

impl InterruptHandle {
    /// Ends or pauses the call that is running, or else the next one, with
    /// [`Trap::Interrupted`](crate::Trap::Interrupted).
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl<T> Store<T> {
    /// The fuel that is left. A new store has `u64::MAX`.
    pub fn fuel(&self) -> u64 {
        self.inner.meter.fuel()
    }

    /// Sets the fuel. A guest that needs more stops with [`Trap::OutOfFuel`](crate::Trap::OutOfFuel).
    ///
    /// A unit is about one instruction. The same call takes the same fuel on every back end.
    pub fn set_fuel(&mut self, fuel: u64) -> Result<()> {
        self.meter().map(|meter| meter.set_fuel(fuel))
    }

    /// Sets or lifts the time after which guests stop with [`Trap::Timeout`](crate::Trap::Timeout).
    pub fn set_deadline(&mut self, deadline: Option<Instant>) -> Result<()> {
        self.meter().map(|meter| meter.alarm.deadline = deadline)
    }

    /// Sets the deadline to `timeout` from now.
    pub fn set_timeout(&mut self, timeout: Duration) -> Result<()> {
        self.set_deadline(Instant::now().checked_add(timeout))
    }

    /// A handle that interrupts this store.
    pub fn interrupt_handle(&mut self) -> Result<InterruptHandle> {
        Ok(InterruptHandle(Arc::clone(self.meter()?.alarm.interrupt.get_or_insert_default())))
    }

    /// Fails if the deadline has passed or the store is interrupted. A host function that takes
    /// long can call this now and then and pass on the error; if the call is then resumed, the
    /// function is called again.
    pub fn check_alarm(&self) -> Result<()> {
        self.inner.meter.alarm.check().map_or(Ok(()), |trap| Err(trap.into()))
    }

    fn meter(&mut self) -> Result<&mut Meter> {
        let meter = self.config.backend.probes.metered.then_some(&mut self.inner.meter);
        meter.ok_or_else(|| Error::usage("fuel, deadlines and interrupts need `Config::metered`"))
    }
}
