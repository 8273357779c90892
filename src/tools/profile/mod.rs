//! Sampled profiles: of the guest's functions, or of the interpreter itself.

pub mod guest;
pub mod host;
mod stacks;

pub use stacks::Stacks;

/// How many samples are asked for in a second.
const FREQUENCY: u32 = 1000;
