//! `.vmi` images: typed stack code with arbitrary jumps. `docs/image-format.md` specifies them.

mod encoding;
mod feed;
mod flow;
mod instr;
mod layout;
mod methods;
mod reader;
mod regions;
mod writer;

pub use flow::{Checker, Context, Flow, Scope};
pub use instr::{Instr, is_allowed, uses_memory};
pub use layout::{MAGIC, SymbolKind};
pub use methods::Methods;
pub use reader::read;
pub use regions::Region;
pub use writer::{Body, Writer};

use super::ImageError;

/// The most parameters, and the most results, that a function may have.
pub const MAX_ARITY: usize = 1000;

/// The most locals that a function may have, besides its parameters.
pub const MAX_LOCALS: usize = 1_000_000;

/// The most values that may be on the stack at a branch or its target. Each branch compares them
/// all, so a bound keeps verification linear.
pub const MAX_BRANCH_STACK: usize = 256;

/// The size of a page of memory.
pub const PAGE_SIZE: u64 = 1 << 16;

/// The most pages that 32-bit addresses reach.
pub const MAX_PAGES: u32 = 1 << 16;

fn corrupt(problem: impl std::fmt::Display) -> ImageError {
    ImageError(format!("the image is corrupt: {problem}"))
}

fn ensure(holds: bool, problem: &str) -> Result<(), ImageError> {
    if holds { Ok(()) } else { Err(corrupt(problem)) }
}
