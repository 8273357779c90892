//! What the sandbox promises, through the public API and on every back end.

mod alarms;
mod blocking;
#[cfg(feature = "cli")]
mod commands;
mod exceptions;
mod fuel;
mod pausing;
mod proposals;
mod scale;
mod sizes;
mod support;
mod tail_calls;
