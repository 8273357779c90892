//! The instruction set: every operation, its types, and the function that is its meaning.
//!
//! The build script compiles this module too, so it imports nothing from the rest of the crate.

pub mod numeric;
mod op;
mod relations;
mod shape;
mod table;
mod trap;
mod types;
pub mod vector;
pub mod word;

pub use op::Op;
pub use shape::Shape;
pub(crate) use table::instruction_table;
pub use trap::Trap;
pub use types::{FuncType, Layout, ValType, slot_count};
pub use vector::V128;
