//! Which handlers exist, and how to cover a function's steps with them.
//!
//! The build script and the learner compile this module too, so it imports only from `isa`.

#[allow(dead_code, reason = "the build script and the learner use it; the library only its tests")]
pub mod build;
mod cover;
mod pattern;

pub use cover::{Catalogue, Choice, Cover, Node, Variant};
pub use pattern::{BANKS, Pattern, Place, bank};

/// The most steps in one handler. Their places fill a `u128`.
pub const MAX_STEPS: usize = 8;
