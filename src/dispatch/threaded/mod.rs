//! The `threaded` back end: closures laid end to end, each of which tail-calls the next.
//!
//! A closure is a *record*: the address of a handler, and the operands that it captured. A handler
//! carries out one or more *steps*, each an instruction with a fixed place for every operand.
//!
//! 1. `pins` chooses the locals that each loop keeps in registers.
//! 2. `lower` turns instructions into steps, and notes every place each operand could be read from.
//! 3. `catalogue` covers the steps with the cheapest sequence of the handlers that exist.
//! 4. `emit` lays out the records.
//!
//! `handlers` is the code that runs them.

pub mod catalogue;
mod emit;
mod handlers;
pub mod lower;
#[cfg(feature = "cli")]
pub mod names;
mod pins;

pub use handlers::{leave, run};

use crate::predecode::Function;
use crate::runtime::Site;

/// The optimisations of the `threaded` back end, each of which can be switched off to see what it
/// buys. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levers {
    /// A result stays in a machine register for the next instruction.
    pub accumulator: bool,
    /// Each inner loop keeps its busiest float locals in machine registers.
    pub pins: bool,
    /// Common sequences of instructions run as one.
    pub superinstructions: bool,
}

impl Levers {
    /// Nothing but the dispatch itself.
    pub const NONE: Self = Self { accumulator: false, pins: false, superinstructions: false };
    /// The default.
    pub const ALL: Self = Self { accumulator: true, pins: true, superinstructions: true };
}

impl Default for Levers {
    fn default() -> Self {
        Self::ALL
    }
}

/// The buffers that a function passes through on its way to records.
#[derive(Default)]
pub struct Builder {
    lowered: lower::Lowered,
    cover: catalogue::Cover,
    records: emit::Records,
}

impl Builder {
    /// The records of a function, as 32-bit words, and its sites.
    pub fn build(&mut self, function: &mut Function, levers: Levers) -> (&[u32], &[Site]) {
        self.lowered.lower(function, levers);
        let longest = if levers.superinstructions { catalogue::MAX_STEPS } else { 1 };
        let handlers = self.cover.find(&handlers::CATALOGUE, &self.lowered.choices, longest);
        self.records.emit(function, &self.lowered, handlers);
        for catch in &mut function.handlers.catches {
            catch.landing = self.records.offset_of(self.lowered.arrival(0, catch.landing));
        }
        (&self.records.words, &self.records.sites)
    }
}
