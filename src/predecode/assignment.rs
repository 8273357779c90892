//! Finds the locals that may be read before they are written. Only those are zeroed on entry.
//!
//! A slot that was not zeroed holds whatever an earlier frame left, return addresses included, so
//! this errs towards zeroing.

/// How many locals are followed. The rest are always zeroed, which keeps the work linear.
pub const TRACKED: u32 = LocalSet::BITS;

/// A set of the tracked locals, numbered from the first that is not a parameter.
pub type LocalSet = u128;

/// The state of a label that no path has reached yet.
pub const UNREACHED: LocalSet = LocalSet::MAX;

#[derive(Default)]
pub struct Assignment {
    /// The locals that every path to here has written.
    written: LocalSet,
    needs_zero: LocalSet,
}

impl Assignment {
    #[inline]
    pub fn read(&mut self, local: u32) {
        self.needs_zero |= bit(local) & !self.written;
    }

    #[inline]
    pub fn write(&mut self, local: u32) {
        self.written |= bit(local);
    }

    /// Notes a branch to a label whose code is still to come.
    #[inline]
    pub fn branch_forward(&self, label: &mut LocalSet) {
        *label &= self.written;
    }

    /// Notes a branch to a label whose code has already counted on `label` being written.
    #[inline]
    pub fn branch_back(&mut self, label: LocalSet) {
        self.needs_zero |= label & !self.written;
    }

    pub fn written(&self) -> LocalSet {
        self.written
    }

    #[inline]
    pub fn resume_at(&mut self, label: LocalSet) {
        self.written = label;
    }

    /// The tracked locals, of `count` in all, that must start at zero.
    pub fn to_zero(&self, count: u32) -> impl Iterator<Item = u32> + Clone {
        (0..count.min(TRACKED)).filter(|&local| self.needs_zero & bit(local) != 0)
    }
}

#[inline]
fn bit(local: u32) -> LocalSet {
    LocalSet::checked_shl(1, local).unwrap_or(0)
}
