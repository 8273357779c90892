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

use std::fmt;

pub use driver::{Activation, Event, Fault};
pub use threaded::Levers;

use crate::image::ImageError;
use crate::predecode::predecode;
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
}

impl Backend {
    /// Verifies and predecodes a function, and gives it code.
    pub fn build(self, program: &Program, func: u32) -> Result<(), ImageError> {
        let function = predecode(&program.image, func)?;
        let frame_size = function.frame_size();
        match self.dispatch {
            Dispatch::Match | Dispatch::Table => {
                let (code, sites) = array::link(function);
                program.install(func, frame_size, &code, sites);
            }
            Dispatch::Threaded => {
                let (code, sites) = threaded::build(&function, self.levers);
                program.install(func, frame_size, &code, sites);
            }
        }
        Ok(())
    }
}
