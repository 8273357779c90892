//! WebAssembly, through the library and the command line.

mod api;
mod backends;
mod cli;
mod differential;
mod frames;
mod oracle;
mod spec;
mod support;
mod translation;
mod vectors;
