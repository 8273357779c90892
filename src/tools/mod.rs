//! What the command line does besides running a program.

pub mod listing;
pub mod wast;
