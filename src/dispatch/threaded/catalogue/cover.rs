//! Covers a function's steps with the cheapest sequence of handlers.

use super::Pattern;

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
    pub const ROOT: usize = (1 << 19) - 1;

    #[inline]
    pub fn key(parent: usize, step: Pattern) -> u32 {
        (parent as u32 + 1) << 12 | step.key()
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

impl Catalogue<'_> {
    /// The handlers, none over `longest` steps, that carry out `steps` at the least cost.
    pub fn cover(&self, steps: &[Choice], longest: usize) -> Vec<u16> {
        // For each position, the cost of the best cover of the rest, and its first handler.
        let mut best = vec![(0u32, 0u16); steps.len() + 1];
        for start in (0..steps.len()).rev() {
            let mut cheapest = (u32::MAX, 0);
            let (mut parent, mut allowed) = (Node::ROOT, 0);
            for (index, step) in steps[start..].iter().take(longest).enumerate() {
                if index > 0 && step.is_target {
                    break;
                }
                parent = Node::probe(self.nodes, Node::key(parent, step.pattern));
                let node = self.nodes[parent];
                if node.key == 0 {
                    break;
                }
                allowed |= u128::from(step.pattern.places) << (16 * index);
                if let Some(handler) = self.first_within(node, allowed) {
                    let cost = u32::from(self.variants[handler].cost) + best[start + index + 1].0;
                    // Of equal covers take the longer start: a branch in it may skip the rest.
                    if cost <= cheapest.0 {
                        cheapest = (cost, handler as u16);
                    }
                }
            }
            assert!(cheapest.0 != u32::MAX, "no handler for {}", steps[start].pattern);
            best[start] = cheapest;
        }
        let mut handlers = Vec::with_capacity(steps.len() / 2);
        let mut position = 0;
        while position < steps.len() {
            handlers.push(best[position].1);
            position += usize::from(self.variants[usize::from(best[position].1)].steps);
        }
        handlers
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
