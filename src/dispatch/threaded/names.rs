//! What the handlers are called in a profile. Their symbols are all alike.

use super::catalogue::{Node, Pattern};
use super::handlers::{CATALOGUE, address};
use crate::isa::Op;

/// The address of each handler, and its steps as text.
pub fn handler_names() -> impl Iterator<Item = (usize, String)> {
    CATALOGUE.nodes.iter().flat_map(|&node| {
        (node.first..node.first + node.count).map(move |handler| {
            let steps = operations(node)
                .into_iter()
                .enumerate()
                .map(|(step, op)| Pattern::exact(op, CATALOGUE.places(handler, step)).to_string());
            (address(handler), Vec::from_iter(steps).join(" "))
        })
    })
}

/// The operations on the way from the root of the trie to `node`.
fn operations(node: Node) -> Vec<Op> {
    let (parent, op) = node.parent_and_op();
    let mut before = CATALOGUE.nodes.get(parent).copied().map_or_else(Vec::new, operations);
    before.push(op);
    before
}

#[cfg(test)]
mod tests {
    use super::super::catalogue::build::parse_list;
    use super::*;

    #[test]
    fn names_are_the_lines_of_the_list() {
        let list = include_str!("superinstructions.txt");
        let lines = std::collections::HashSet::<_>::from_iter(list.lines());
        assert_eq!(handler_names().count(), CATALOGUE.variants.len());
        for (_, name) in handler_names() {
            let is_plain = parse_list(&name).unwrap()[0].len() == 1;
            assert!(is_plain || lines.contains(&*name), "{name}");
        }
    }
}
