//! Stack assembly and `.vmi` images, as their users meet them.
#![cfg(feature = "cli")]

mod commands;
mod console;
mod control;
mod errors;
mod exceptions;
mod images;
mod mnemonics;
mod random;
mod samples;
mod support;
