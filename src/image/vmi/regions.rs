//! The parts of a function in which exceptions are caught.

use std::ops::Range;

/// Some instructions, and the one clause that catches for them.
///
/// A function lists its regions in the order of their starts, each before those within it. The
/// innermost is tried first.
#[derive(Clone, Debug)]
pub struct Region {
    pub code: Range<u32>,
    /// What it catches; or nothing, to catch all.
    pub tag: Option<u32>,
    /// Whether the handler gets a reference to the exception, above the tag's values.
    pub with_reference: bool,
    pub handler: u32,
}

/// Tells which regions a path through a function enters.
pub(super) struct Nesting {
    /// The innermost region of each instruction. It is empty if there are no regions.
    innermost: Vec<Option<usize>>,
    parents: Vec<Option<usize>>,
    entered: Vec<bool>,
}

impl Nesting {
    /// Checks the regions of `count` instructions. A failure has the instruction at fault.
    pub fn new(regions: &[Region], count: usize) -> Result<Self, (usize, String)> {
        let (mut innermost, mut parents) = (Vec::new(), Vec::<Option<usize>>::new());
        let mut open: Option<usize> = None;
        for at in 0..if regions.is_empty() { 0 } else { count as u32 } {
            while let Some(index) = open.filter(|&index| regions[index].code.end == at) {
                open = parents[index];
            }
            while let Some(region) = regions.get(parents.len()).filter(|it| it.code.start == at) {
                let limit = open.map_or(count as u32, |index| regions[index].code.end);
                if region.code.is_empty() || region.code.end > limit {
                    let problem = "a try region is empty, or ends after what it starts in";
                    return Err((at as usize, problem.into()));
                }
                parents.push(open.replace(parents.len()));
            }
            innermost.push(open);
        }
        if parents.len() < regions.len() {
            return Err((0, "a try region is out of order, or outside the function".into()));
        }
        Ok(Self { innermost, parents, entered: vec![false; regions.len()] })
    }

    /// The regions around an instruction that no earlier call has given.
    pub fn enter(&mut self, at: usize) -> impl Iterator<Item = usize> {
        let Self { innermost, parents, entered } = self;
        std::iter::successors(innermost.get(at).copied().flatten(), |&index| parents[index])
            .take_while(|&index| !std::mem::replace(&mut entered[index], true))
    }
}
