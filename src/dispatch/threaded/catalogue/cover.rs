//! Covers a function's steps with the cheapest sequence of handlers.

use super::Pattern;
use crate::isa::Op;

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
    /// The parent of the nodes for single operations. No table is this large.
    pub const ROOT: usize = (1 << 19) - 2;

    #[inline]
    pub fn key(parent: usize, step: Pattern) -> u32 {
        const { assert!(Op::ALL.len() << 3 <= 1 << 13) };
        (parent as u32 + 1) << 13 | step.key()
    }

    /// What went into the key.
    #[allow(dead_code, reason = "only the profiler needs it")]
    pub fn parent_and_op(self) -> (usize, Op) {
        ((self.key >> 12) as usize - 1, Op::ALL[(self.key as usize & 0xFFF) >> 3])
    }

    /// Where `key` is in `table`, or the free place where it would go.
    #[inline]
    pub fn probe(table: &[Node], key: u32) -> usize {
        let mask = table.len() - 1;
        let mut index = (key.wrapping_mul(0x9E37_79B1) >> 14) as usize & mask;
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
    /// Of all the steps from here.
    cost: u32,
    handler: u16,
    steps: u16,
}

/// The buffer that a cover is worked out in.
#[derive(Default)]
pub struct Cover(Vec<Best>);

impl Cover {
    /// The handlers, none over `longest` steps, that carry out `steps` at the least cost.
    pub fn find(
        &mut self,
        catalogue: &Catalogue<'_>,
        steps: &[Choice],
        longest: usize,
    ) -> impl Iterator<Item = u16> {
        let best = &mut self.0;
        best.resize(steps.len() + 1, Best::default());
        best[steps.len()] = Best::default();
        // The places of the steps from `start` on, and how many a handler may take.
        let (mut allowed, mut available) = (0, 0);
        for (start, first) in steps.iter().enumerate().rev() {
            allowed = allowed << 16 | u128::from(first.pattern.places);
            available = longest.min(available + 1);
            let mut cheapest = Best { cost: u32::MAX, ..Best::default() };
            let mut parent = Node::ROOT;
            for (step, (count, rest)) in
                steps[start..start + available].iter().zip((1..).zip(&best[start + 1..]))
            {
                parent = Node::probe(catalogue.nodes, Node::key(parent, step.pattern));
                let node = catalogue.nodes[parent];
                if node.key == 0 {
                    break;
                }
                if let Some(handler) = catalogue.first_within(node, allowed) {
                    let cost = u32::from(catalogue.variants[handler].cost) + rest.cost;
                    // Of equal covers take the longer start: a branch in it may skip the rest.
                    if cost <= cheapest.cost {
                        cheapest = Best { cost, handler: handler as u16, steps: count };
                    }
                }
            }
            assert!(cheapest.steps != 0, "no handler for {}", first.pattern);
            best[start] = cheapest;
            if first.is_target {
                available = 0;
            }
        }
        let mut position = 0;
        std::iter::from_fn(move || {
            let Best { handler, steps, .. } = best[position];
            position += usize::from(steps);
            (steps != 0).then_some(handler)
        })
    }
}

impl Catalogue<'_> {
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
