//! Makes a catalogue: the plain handlers that every step can fall back on, and the learned ones.

use super::{Catalogue, MAX_STEPS, Node, Pattern, Place, Variant, bank};
use crate::isa::{Op, Shape};

/// What a dispatch costs, where reading or writing a slot costs 1.
pub const DISPATCH_COST: u8 = 4;

/// The steps of one handler.
pub type Sequence = Vec<Pattern>;

pub struct Tables {
    /// The steps of each handler, by number.
    pub handlers: Vec<Sequence>,
    pub nodes: Vec<Node>,
    pub places: Vec<u128>,
    pub variants: Vec<Variant>,
}

impl Tables {
    pub fn new(learned: impl IntoIterator<Item = Sequence>) -> Self {
        let mut handlers = Vec::from_iter(plain_steps().map(|step| vec![step]).chain(learned));
        handlers.sort_by_cached_key(|steps| {
            (Vec::from_iter(steps.iter().map(|step| step.key())), cost(steps), steps.clone())
        });
        handlers.dedup();
        assert!(handlers.len() <= u16::MAX.into(), "too many handlers");

        let mut nodes = vec![Node::default(); (2 * handlers.len()).next_power_of_two()];
        for (number, steps) in handlers.iter().enumerate() {
            let last = steps.iter().fold(Node::ROOT, |parent, &step| {
                let key = Node::key(parent, step);
                let index = Node::probe(&nodes, key);
                nodes[index].key = key;
                index
            });
            if nodes[last].count == 0 {
                nodes[last].first = number as u16;
            }
            nodes[last].count += 1;
        }
        let pack = |steps: &Sequence| {
            steps.iter().rev().fold(0, |places, step| places << 16 | u128::from(step.places))
        };
        let variant = |steps: &Sequence| Variant { steps: steps.len() as u8, cost: cost(steps) };
        let (places, variants) = handlers.iter().map(|steps| (pack(steps), variant(steps))).unzip();
        Self { handlers, nodes, places, variants }
    }

    pub fn catalogue(&self) -> Catalogue<'_> {
        Catalogue { nodes: &self.nodes, places: &self.places, variants: &self.variants }
    }
}

/// Reads a list of handlers: one to a line, its steps parted by spaces. `#` starts a comment.
pub fn parse_list(text: &str) -> Result<Vec<Sequence>, String> {
    let parse = |line: &str| {
        let steps: Sequence = line.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
        if is_handler(&steps) { Ok(steps) } else { Err(format!("`{line}` cannot be a handler")) }
    };
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(parse).collect()
}

/// Whether a handler can be made of these steps.
pub fn is_handler(steps: &[Pattern]) -> bool {
    let has_one_place_each = |step: &Pattern| {
        (0..=Pattern::RESULT).all(|operand| {
            let is_there = match operand {
                Pattern::RESULT => has_result(step.op),
                _ => operand < step.op.operand_count() && step.immediates & (1 << operand) == 0,
            };
            step.places_of(operand).count() == usize::from(is_there)
        })
    };
    let lets_others_follow =
        |step: &Pattern| !step.op.shape().is_terminator() && !step.op.shape().suspends();
    steps.len() <= MAX_STEPS
        && steps.iter().all(has_one_place_each)
        && steps.split_last().is_some_and(|(_, before)| before.iter().all(lets_others_follow))
}

pub fn cost(steps: &[Pattern]) -> u8 {
    let slots = (0..=Pattern::RESULT).map(|operand| Place::Slot.bit(operand)).sum::<u16>();
    DISPATCH_COST + steps.iter().map(|step| (step.places & slots).count_ones() as u8).sum::<u8>()
}

/// A service leaves its result in the frame by itself.
fn has_result(op: Op) -> bool {
    op.info().result.is_some() && op.shape() != Shape::Service
}

/// Enough handlers for any step. A pinned local is also in its slot, and any result may be written
/// to its slot, so only the accumulator, slots and constants need every combination.
fn plain_steps() -> impl Iterator<Item = Pattern> {
    Op::ALL.iter().flat_map(|&op| {
        let results: &[Place] = match op.shape() {
            Shape::Move if op.operand_type(0).is_float() => &Place::ALL[1..],
            _ if has_result(op) => &[Place::Slot],
            _ => &[],
        };
        let mut steps = Vec::from_iter(results.iter().map(|place| place.bit(Pattern::RESULT)));
        steps.resize(steps.len().max(1), 0);
        let steps = steps.into_iter().map(|places| Pattern { op, immediates: 0, places }).collect();
        (0..op.operand_count()).fold(steps, with_each_source)
    })
}

fn with_each_source(steps: Vec<Pattern>, source: usize) -> Vec<Pattern> {
    let options = |step: Pattern| {
        let at = |place: Place| Pattern { places: step.places | place.bit(source), ..step };
        let types = step.op.info().sources;
        let accumulator_is_free = (0..source).all(|other| {
            bank(types[other]) != bank(types[source])
                || step.places & Place::Accumulator.bit(other) == 0
        });
        let constant = Pattern { immediates: step.immediates | 1 << source, ..step };
        [
            Some(at(Place::Slot)),
            accumulator_is_free.then_some(at(Place::Accumulator)),
            step.op.takes_immediate(source).then_some(constant),
        ]
    };
    steps.into_iter().flat_map(options).flatten().collect()
}
