//! Stops a call at its limits, in a state that it can go on from.

use super::{Driver, Fault, Outcome, Resumption};
use crate::runtime::{Position, Store};

/// A call that has stopped at a limit. The rest of its state is in the store's stack and meter.
#[derive(Clone, Copy, Debug)]
pub struct Suspended(pub Resumption);

impl Suspended {
    /// Where the call is, for a backtrace.
    pub fn site(&self) -> Position {
        Position { ip: self.0.at.ip.offset(-1), ..self.0.at }
    }
}

impl Driver {
    /// Runs each time before the loop is entered. Fuel goes to the loop in slices, so that it
    /// exits often enough for the clock to be read here and nowhere else.
    #[inline(never)]
    pub(super) fn checkpoint(self, store: &mut Store, next: Resumption) -> Outcome<Resumption> {
        loop {
            if let Some(trap) = store.meter.alarm.check().or_else(|| store.meter.settle()) {
                return Err(Box::new(Fault::Limit(trap, Suspended(next))));
            }
            if !store.continue_bulk() {
                return Ok(next);
            }
        }
    }
}
