//! How far the host functions that an alarm stopped had got.
//!
//! A resumed call finds its arguments as it left them, and a new call writes its own. So a ticket in
//! place of the first argument tells the two apart. A guest that forges one only confuses itself,
//! since what it stands for is checked like any argument.

use std::collections::BTreeMap;

/// The low half of every ticket. It is all that a guest writes of an `i32`, and no useful address.
const MARK: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Bookmarks {
    /// The first argument and the progress, by ticket.
    kept: BTreeMap<u64, (u64, u64)>,
    issued: u64,
}

impl Bookmarks {
    /// Gives a ticket. What a call leaves that is never resumed stays until the guest is dropped.
    #[cold]
    pub fn leave(&mut self, argument: u64, progress: u64) -> u64 {
        self.issued += 1;
        let ticket = self.issued << 32 | u64::from(MARK);
        self.kept.insert(ticket, (argument, progress));
        ticket
    }

    /// The real first argument and the progress, if `argument` is a ticket.
    #[inline]
    pub fn take(&mut self, argument: u64) -> Option<(u64, u64)> {
        if argument as u32 == MARK { self.kept.remove(&argument) } else { None }
    }
}
