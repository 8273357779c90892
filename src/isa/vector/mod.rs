//! 128-bit vectors: the type, its rows of the instruction table, and their meanings.
//!
//! Most meanings apply a scalar function to each lane, which the compiler turns into one of the
//! host's vector instructions. `host` has those for which it does not.

pub mod arithmetic;
pub mod host;
pub mod lanes;
pub mod portable;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use table::with_vector_rows;
pub use value::V128;
