//! Fuel, the deadline and interrupts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::isa::Trap;

/// The most fuel that the dispatch loop gets at a time: between 10 µs and 10 ms of work.
const SLICE: u64 = 25_000;

/// The reasons to stop that come from outside the guest.
#[derive(Clone, Debug, Default)]
pub struct Alarm {
    pub deadline: Option<Instant>,
    pub interrupt: Option<Arc<AtomicBool>>,
}

impl Alarm {
    pub fn is_set(&self) -> bool {
        self.deadline.is_some() || self.interrupt.is_some()
    }

    pub fn check(&self) -> Option<Trap> {
        if self.interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Trap::Interrupted);
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Trap::Timeout)
    }
}

pub struct Meter {
    /// The part of the fuel that the dispatch loop counts down.
    pub slice: u64,
    reserve: u64,
    pub alarm: Alarm,
    /// What the running call must pay before it goes on.
    pub owed: u64,
}

impl Default for Meter {
    fn default() -> Self {
        Self { slice: 0, reserve: u64::MAX, alarm: Alarm::default(), owed: 0 }
    }
}

impl Meter {
    pub fn fuel(&self) -> u64 {
        self.slice + self.reserve
    }

    pub fn set_fuel(&mut self, fuel: u64) {
        self.slice = fuel.min(SLICE);
        self.reserve = fuel - self.slice;
    }

    pub fn owe(&mut self, fuel: u64) {
        self.owed = fuel;
    }

    /// Pays what is owed and cuts a new slice, or takes nothing if there is not enough.
    pub fn settle(&mut self) -> Option<Trap> {
        let Some(left) = self.fuel().checked_sub(self.owed) else { return Some(Trap::OutOfFuel) };
        self.set_fuel(left);
        self.owed = 0;
        None
    }
}

/// The bytes that a store's memories, tables and exceptions may still take.
pub struct Quota(pub u64);

impl Quota {
    pub fn allows(&self, bytes: u64) -> bool {
        bytes <= self.0
    }

    pub fn take(&mut self, bytes: u64) -> Option<()> {
        self.0.checked_sub(bytes).map(|left| self.0 = left)
    }

    pub fn give_back(&mut self, bytes: u64) {
        self.0 += bytes;
    }
}
