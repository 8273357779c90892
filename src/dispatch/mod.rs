//! The back ends, which differ only in how they get from one instruction to the next.
//!
//! `execute` says once what each shape of instruction does. `array` runs it with `match` or
//! through a table, and `threaded` by tail calls. `driver` surrounds them all with what is too
//! rare or too large for a dispatch loop.

mod array;
mod driver;
mod execute;
mod hints;
pub mod threaded;

use std::cell::Cell;
use std::fmt;

pub use driver::{Driver, Fault, Host, HostCall, HostOutcome, Resumption, Suspended};
pub use threaded::Levers;

use crate::image::ImageError;
use crate::predecode::{Function, Probes, audit, predecode_into};
use crate::runtime::Program;

/// How the machine gets from one instruction to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Dispatch {
    /// A loop around a `match` on the opcode.
    Match,
    /// A loop that calls through a table of functions.
    Table,
    /// Closures laid end to end, each of which tail-calls the next.
    #[default]
    Threaded,
}

impl Dispatch {
    /// Every back end.
    pub const ALL: &[Dispatch] = &[Self::Match, Self::Table, Self::Threaded];
}

impl fmt::Display for Dispatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Match => "match",
            Self::Table => "table",
            Self::Threaded => "threaded",
        })
    }
}

/// A back end with its settings. A program's code is built for one, and run by that one only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backend {
    pub dispatch: Dispatch,
    pub levers: Levers,
    pub probes: Probes,
}

/// Buffers that are kept from one function to the next, which spares a cold start from growing and
/// faulting them in for each.
#[derive(Default)]
struct Scratch {
    function: Function,
    threaded: threaded::Builder,
}

/// Buffers that have held more instructions than this are freed.
const SCRATCH_LIMIT: usize = 1 << 17;

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The address of every handler of every back end, and what a profile calls it.
#[cfg(feature = "cli")]
pub fn handler_names() -> impl Iterator<Item = (usize, String)> {
    array::handler_names().chain(threaded::names::handler_names())
}

impl Backend {
    /// Verifies and predecodes a function, and gives it code.
    pub fn build(self, program: &Program, func: u32) -> Result<(), ImageError> {
        let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let Scratch { function, threaded } = &mut *scratch;
        *function = predecode_into(&program.image, func, std::mem::take(function))?;
        self.probes.add_to(function);
        if cfg!(debug_assertions) {
            audit(function, &program.image.declarations, func);
        }
        match self.dispatch {
            Dispatch::Match | Dispatch::Table => {
                let sites = array::link(function);
                program.install(func, function, &function.code, &sites);
            }
            Dispatch::Threaded => {
                let (code, sites) = threaded.build(function, self.levers);
                program.install(func, function, code, sites);
            }
        }
        if function.code.len() <= SCRATCH_LIMIT {
            // This fails only while the thread is ending.
            let _ = SCRATCH.try_with(|kept| kept.set(Some(scratch)));
        }
        Ok(())
    }
}
