//! What the command line does besides running a program.

pub mod compare;
pub mod counts;
pub mod disassembly;
pub mod listing;
pub mod profile;
pub mod wast;

type Outcome = Result<(), Box<dyn std::error::Error>>;
