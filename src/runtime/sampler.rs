//! Samples of the guest's call stack.
//!
//! A timer counts ticks. Code that is built for sampling looks at the count whenever control passes
//! from one function to another, so each tick goes to the function in which it fell.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Position, Store};

/// Kept by a store that runs one module, when it is asked to.
#[derive(Default)]
pub struct Sampler {
    pub ticks: Arc<AtomicU32>,
    /// The ticks of each stack of functions, innermost first.
    pub stacks: HashMap<Vec<u32>, u64>,
}

impl Sampler {
    /// The outer frames of a deeper stack are left out, which bounds the cost of a sample.
    pub const MAX_DEPTH: usize = 256;
}

impl Store {
    /// Gives the ticks since the last sample to the stack at `at`, less its `skipped` inner frames.
    pub fn sample(&mut self, at: Position, skipped: usize) {
        let Some(sampler) = &mut self.sampler else { return };
        let ticks = sampler.ticks.swap(0, Ordering::Relaxed);
        if ticks > 0 {
            let stack =
                self.stack.walk(at).skip(skipped).take(Sampler::MAX_DEPTH).map(|(func, _)| func);
            *sampler.stacks.entry(stack.collect()).or_default() += u64::from(ticks);
        }
    }
}
