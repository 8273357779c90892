//! Exact counts of what a program executed.

use crate::isa::Op;

/// Kept by a store that runs one module on an array back end, when it is asked to.
pub struct Counts {
    /// For each function, how often each predecoded instruction ran, up to the last that did.
    pub instructions: Vec<Vec<u64>>,
    /// How often each operation came straight after each other one.
    pairs: Vec<u64>,
    previous: Option<Op>,
}

impl Default for Counts {
    fn default() -> Self {
        Self { instructions: Vec::new(), pairs: vec![0; Op::ALL.len().pow(2)], previous: None }
    }
}

impl Counts {
    #[inline]
    pub fn record(&mut self, func: u32, index: usize, op: Op) {
        *grown(grown(&mut self.instructions, func as usize), index) += 1;
        if let Some(previous) = self.previous.replace(op) {
            self.pairs[previous as usize * Op::ALL.len() + op as usize] += 1;
        }
    }

    #[cfg(feature = "cli")]
    pub fn pairs(&self) -> impl Iterator<Item = ((Op, Op), u64)> {
        let all = Op::ALL.iter().flat_map(|&first| Op::ALL.iter().map(move |&next| (first, next)));
        all.zip(self.pairs.iter().copied()).filter(|&(_, count)| count > 0)
    }
}

#[inline]
fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if index >= list.len() {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}
