//! The host's vector registers, and the instructions that the compiler does not find by itself.
//!
//! # Contract
//!
//! Every instruction here works on registers alone, and is either part of the target's baseline
//! (SSE2, NEON) or runs only after [`detect`] has found it. Each function gives the same result as
//! its namesake in `portable`.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "x86_64")]
pub use x86_64::*;

#[cfg(not(target_arch = "x86_64"))]
mod other;

#[cfg(not(target_arch = "x86_64"))]
pub use other::*;
