//! The regions of a function in which exceptions are caught. They cost nothing until one is thrown.

use std::ops::Range;

use super::Slot;

/// One clause of a region.
#[derive(Clone, Copy, Debug)]
pub struct Catch {
    /// The tag that it catches, and whose values it takes; or nothing, to catch all.
    pub tag: Option<u32>,
    /// Whether a reference to the exception follows the values.
    pub with_reference: bool,
    /// Where the values go.
    pub values: Slot,
    /// Where to go on: the index of an instruction, until a back end makes it an offset in its code.
    pub landing: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Region {
    /// The offsets in the stack code that it covers.
    pub origins: Range<u32>,
    /// The region that it lies in.
    pub parent: Option<usize>,
    pub catches: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Handlers {
    /// In the order of their starts.
    pub(super) regions: Vec<Region>,
    pub catches: Vec<Catch>,
}

impl Handlers {
    /// The clauses that cover an offset in the stack code, in the order in which they are tried.
    pub fn covering(&self, origin: u32) -> impl Iterator<Item = &Catch> {
        let last =
            self.regions.partition_point(|region| region.origins.start <= origin).checked_sub(1);
        std::iter::successors(last, |&index| self.regions[index].parent)
            .map(|index| &self.regions[index])
            .filter(move |region| region.origins.contains(&origin))
            .flat_map(|region| &self.catches[region.catches.clone()])
    }
}
