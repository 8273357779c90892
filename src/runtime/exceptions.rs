//! The exceptions that guests hold references to.
//!
//! Typed code does not say which slots hold references, so they are found conservatively: a word
//! that equals a live reference keeps that exception. References carry a serial number that is
//! never used again, so a false match only keeps one a little longer.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use super::Store;
use crate::isa::{Trap, ValType};

/// Numbering starts here, far from the integers that programs mostly hold.
const FIRST_REFERENCE: u64 = 0xE8CE_9710 << 32;

/// The fewest exceptions that are kept between collections.
const MIN_THRESHOLD: usize = 1024;

#[derive(Clone)]
pub struct Exception {
    /// The tag's address in the store.
    pub tag: u32,
    pub payload: SmallVec<[u64; 2]>,
    /// Zero until a guest asks for a reference.
    pub reference: u64,
}

impl Exception {
    /// About what it takes of the memory limit.
    fn size(&self) -> u64 {
        (2 * size_of::<Self>() + 8 * self.payload.len()) as u64
    }
}

#[derive(Default)]
pub struct Exceptions {
    kept: HashMap<u64, Exception>,
    made: u64,
    made_at_collection: u64,
    /// The next collection comes when this many are kept.
    threshold: usize,
    /// The last one that a call from the host ended with.
    pub uncaught: Option<(Uncaught, Exception)>,
}

/// The cause of an error that stands for one particular exception, of all stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uncaught(u64);

impl fmt::Display for Uncaught {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("uncaught exception")
    }
}

impl std::error::Error for Uncaught {}

impl Exceptions {
    /// Keeps an exception that ended a call, in place of the last, for a host function to pass on.
    pub fn hold(&mut self, exception: Exception) -> Uncaught {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        self.uncaught.insert((Uncaught(NEXT.fetch_add(1, Ordering::Relaxed)), exception)).0
    }

    pub fn holds(&self, cause: Option<&Uncaught>) -> bool {
        self.uncaught.as_ref().is_some_and(|(held, _)| Some(held) == cause)
    }

    pub fn get(&self, reference: u64) -> Option<&Exception> {
        self.kept.get(&reference)
    }
}

impl Store {
    /// Keeps an exception, and gives a reference to it.
    pub fn keep_exception(&mut self, exception: &Exception) -> Result<u64, Trap> {
        let is_due = self.exceptions.kept.len() >= self.exceptions.threshold.max(MIN_THRESHOLD);
        if is_due || !self.quota.allows(exception.size()) {
            self.collect_exceptions(&exception.payload);
        }
        self.quota.take(exception.size()).ok_or(Trap::MemoryLimit)?;
        self.exceptions.made += 1;
        let reference = FIRST_REFERENCE + self.exceptions.made;
        self.exceptions.kept.insert(reference, Exception { reference, ..exception.clone() });
        Ok(reference)
    }

    /// Whether the memory limit has room for `bytes`, once dead exceptions have made way.
    pub(super) fn make_room(&mut self, bytes: u64) -> bool {
        // Collecting only after a throw keeps a guest that asks again and again from being slow.
        if !self.quota.allows(bytes) && self.exceptions.made != self.exceptions.made_at_collection {
            self.collect_exceptions(&[]);
        }
        self.quota.allows(bytes)
    }

    fn collect_exceptions(&mut self, in_flight: &[u64]) {
        self.exceptions.made_at_collection = self.exceptions.made;
        let mut unreached = std::mem::take(&mut self.exceptions.kept);
        let tables = self.tables.iter().filter(|table| table.ty().element == ValType::ExnRef);
        let roots = tables
            .map(|table| &table.elements[..])
            .chain(self.parked.values().map(|parked| &parked.stack.slots[..]))
            .chain(self.exceptions.uncaught.iter().map(|(_, exception)| &exception.payload[..]))
            .chain([&self.stack.slots[..], self.globals.as_flattened(), in_flight]);
        let made = FIRST_REFERENCE + 1..=FIRST_REFERENCE + self.exceptions.made;
        let mut scanned = 0;
        let words = roots.inspect(|words| scanned += words.len()).flatten();
        let mut pending = Vec::from_iter(words.copied().filter(|word| made.contains(word)));
        while let Some(word) = pending.pop() {
            if let Some(exception) = unreached.remove(&word) {
                pending.extend(&exception.payload);
                self.exceptions.kept.insert(word, exception);
            }
        }
        self.quota.give_back(unreached.values().map(Exception::size).sum());
        // Waiting in proportion to the work done keeps the cost of each throw constant.
        self.exceptions.threshold = 2 * self.exceptions.kept.len() + scanned / 64;
    }
}
