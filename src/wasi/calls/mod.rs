//! The system calls. Each takes the guest's state, its memory, and then the call's own arguments.

#![allow(clippy::too_many_arguments, reason = "the specification fixes the signatures")]

pub(super) mod clock;
pub(super) mod fd;
pub(super) mod io;
pub(super) mod metadata;
pub(super) mod open;
pub(super) mod path;
pub(super) mod poll;
pub(super) mod process;
pub(super) mod socket;

use super::abi::{self, Rights, fdflags, oflags, rights, whence};
use super::descriptor::{Descriptor, Resource};
use super::errno::{Errno, Result, ensure};
use super::listing::Listing;
use super::memory::{Array, Bytes, IoVecs, Out};
use super::stream::Stream;
use super::{Wasi, stoppable};
