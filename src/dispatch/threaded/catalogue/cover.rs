//! Covers a function's steps with the cheapest sequence of handlers.

use super::Pattern;
use crate::isa::Op;

/// The multiplier of Fibonacci hashing.
const GOLDEN: u32 = 0x9E37_79B1;

/// One step of a function, as far as choosing its handler goes.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub pattern: Pattern,
    /// Whether a branch leads here, so that a record must start here.
    pub is_target: bool,
}

/// A sequence of operations that some handler starts with: a node of a trie, in a hash table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// The parent and the last operation, from [`Node::key`]. Zero marks a free place.
    pub key: u32,
    /// The handlers for exactly this sequence, the cheapest first.
    pub first: u16,
    pub count: u16,
}

impl Node {
    /// How many bits of a key are a [`Pattern::key`].
    const STEP_BITS: u32 = 13;

    /// The parent of the nodes for single operations. No table is this large.
    pub const ROOT: usize = (1 << 19) - 2;

    #[inline]
    pub fn key(parent: usize, step: Pattern) -> u32 {
        const { assert!(Op::ALL.len() << 3 <= 1 << Self::STEP_BITS) };
        (parent as u32 + 1) << Self::STEP_BITS | step.key()
    }

    /// What went into the key.
    #[allow(dead_code, reason = "only the profiler needs it")]
    pub fn parent_and_op(self) -> (usize, Op) {
        let step = self.key as usize % (1 << Self::STEP_BITS);
        ((self.key >> Self::STEP_BITS) as usize - 1, Op::ALL[step >> 3])
    }

    /// Where `key` is in `table`, or the free place where it would go.
    #[inline]
    pub fn probe(table: &[Node], key: u32) -> usize {
        let mask = table.len() - 1;
        let mut index = (key.wrapping_mul(GOLDEN) >> 14) as usize & mask;
        while table[index].key != key && table[index].key != 0 {
            index = (index + 1) & mask;
        }
        index
    }
}

/// What a handler costs and how far it goes.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub steps: u8,
    /// Its dispatch and its accesses to the frame, in arbitrary units.
    pub cost: u8,
}

/// All the handlers, by number.
#[derive(Clone, Copy)]
pub struct Catalogue<'a> {
    pub nodes: &'a [Node],
    /// The [`Pattern::places`] of each handler's steps, the first in the lowest bits.
    pub places: &'a [u128],
    pub variants: &'a [Variant],
}

/// The cheapest way on from one position.
#[derive(Clone, Copy, Default)]
struct Best {
    /// Of all the steps from here to the end of the run.
    cost: u32,
    handler: u16,
    steps: u16,
}

/// How many runs of steps are remembered.
const REMEMBERED: usize = 1024;

/// The buffers that a cover is worked out in.
pub struct Cover {
    best: Vec<Best>,
    /// By a hash of its steps, where a run was last seen. Compilers repeat themselves, and
    /// comparing a run with an earlier one is much quicker than searching the catalogue.
    seen: Vec<u32>,
}

impl Default for Cover {
    fn default() -> Self {
        Self { best: Vec::new(), seen: vec![0; REMEMBERED] }
    }
}

impl Cover {
    /// The handlers, none over `longest` steps, that carry out `steps` at the least cost.
    pub fn find(
        &mut self,
        catalogue: &Catalogue<'_>,
        steps: &[Choice],
        longest: usize,
    ) -> impl Iterator<Item = u16> {
        let Self { best, seen } = self;
        best.resize(steps.len(), Best::default());
        // No handler reaches from one run into the next.
        let is_end = |at: usize| {
            steps
                .get(at)
                .is_none_or(|next| next.is_target || steps[at - 1].pattern.op.shape().suspends())
        };
        let mut start = 0;
        while start < steps.len() {
            let (mut end, mut hash) = (start, 0u32);
            while end == start || !is_end(end) {
                let step = steps[end].pattern;
                hash = (hash.rotate_left(5) ^ step.key() << 16 ^ u32::from(step.places))
                    .wrapping_mul(GOLDEN);
                end += 1;
            }
            let run = &steps[start..end];
            // It may be left from another function, which the comparison then finds.
            let earlier = std::mem::replace(
                &mut seen[(hash >> (32 - REMEMBERED.ilog2())) as usize],
                start as u32,
            ) as usize;
            let repeats = earlier + run.len() <= start
                && is_end(earlier + run.len())
                && steps[earlier..].iter().zip(run).all(|(a, b)| a.pattern == b.pattern)
                && !(earlier + 1..earlier + run.len()).any(is_end);
            if repeats {
                best.copy_within(earlier..earlier + run.len(), start);
            } else {
                catalogue.search(run, longest, &mut best[start..end]);
            }
            start = end;
        }
        let mut position = 0;
        std::iter::from_fn(move || {
            let Best { handler, steps, .. } = *best.get(position)?;
            position += usize::from(steps);
            Some(handler)
        })
    }
}

impl Catalogue<'_> {
    /// Finds the cheapest way on from each step of a run, from the last to the first.
    fn search(&self, run: &[Choice], longest: usize, best: &mut [Best]) {
        // The places of the steps from `start` on.
        let mut allowed = 0;
        for (start, first) in run.iter().enumerate().rev() {
            allowed = allowed << 16 | u128::from(first.pattern.places);
            let mut cheapest = Best { cost: u32::MAX, ..Best::default() };
            let mut parent = Node::ROOT;
            for (count, step) in (1..=longest).zip(&run[start..]) {
                parent = Node::probe(self.nodes, Node::key(parent, step.pattern));
                let node = self.nodes[parent];
                if node.key == 0 {
                    break;
                }
                if let Some(handler) = self.first_within(node, allowed) {
                    let rest = best.get(start + count).map_or(0, |rest| rest.cost);
                    let cost = u32::from(self.variants[handler].cost) + rest;
                    // Of equal covers take the longer start: a branch in it may skip the rest.
                    if cost <= cheapest.cost {
                        cheapest = Best { cost, handler: handler as u16, steps: count as u16 };
                    }
                }
            }
            assert!(cheapest.steps != 0, "no handler for {}", first.pattern);
            best[start] = cheapest;
        }
    }

    /// The places of the operands of one of a handler's steps.
    #[inline]
    pub fn places(&self, handler: u16, step: usize) -> u16 {
        (self.places[usize::from(handler)] >> (16 * step)) as u16
    }

    #[inline]
    fn first_within(&self, node: Node, allowed: u128) -> Option<usize> {
        let first = usize::from(node.first);
        let candidates = &self.places[first..first + usize::from(node.count)];
        candidates.iter().position(|places| places & !allowed == 0).map(|index| first + index)
    }
}
