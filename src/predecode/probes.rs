//! Instructions that are added to a predecoded function only when something needs them.

use super::{Function, Instr};
use crate::isa::{Op, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    /// Count fuel, on which timeouts and interrupts rest too.
    pub metered: bool,
    /// Let a profiler take samples.
    pub sampled: bool,
}

impl Probes {
    pub fn add_to(self, function: &mut Function) {
        if self.metered {
            let costs = fuel_costs(&function.code);
            let fuel = |index: usize, _: &Instr| {
                Some(Instr::new(Op::Fuel).with_parameters([costs[index]?]))
            };
            insert(function, fuel);
        }
        if self.sampled {
            // The parameter is how many frames to leave out: on entry, the ticks are the caller's.
            let sample = |skipped| Instr::new(Op::Sample).with_parameters([skipped]);
            let is_return =
                |instr: &Instr| matches!(instr.op.shape(), Shape::Return | Shape::ReturnValue);
            insert(function, |_, instr| {
                (is_return(instr) || instr.op.shape().is_tail_call()).then(|| sample(0))
            });
            function.prepend(&[sample(1)]);
        }
    }
}

/// What a copy or fill costs that is small enough to be done in the dispatch loop.
const BULK_COST: u32 = 32;

/// The most that may run after a call without paying anew. A deep recursion runs that much in each
/// frame on its way back, with no look at the clock.
const AFTER_CALL: u32 = 24;

/// Fuel is paid in advance at the start of the function and of each loop, and after a call that
/// much follows: the cost of the longest path from there to the next such place.
fn fuel_costs(code: &[Instr]) -> Vec<Option<u32>> {
    let mut pays = vec![false; code.len() + 1];
    pays[0] = true;
    for (index, instr) in code.iter().enumerate() {
        if let Some(target) = instr.target().filter(|&target| target as usize <= index) {
            pays[target as usize] = true;
        }
    }
    let mut longest = vec![0; code.len() + 1];
    for (index, instr) in code.iter().enumerate().rev() {
        pays[index + 1] |= instr.op.shape().is_call() && longest[index + 1] > AFTER_CALL;
        let from = |next: usize| if pays[next] { 0 } else { longest[next] };
        let entries = code[index + 1..][..instr.table_len()].iter();
        let targets =
            entries.chain([instr]).filter_map(Instr::target).map(|target| target as usize);
        let falls_through = (!instr.op.shape().is_terminator()).then_some(index + 1);
        let rest = targets.chain(falls_through).map(from).max().unwrap_or(0);
        longest[index] = cost(instr).saturating_add(rest);
    }
    pays.into_iter().zip(longest).map(|(pays, cost)| pays.then_some(cost)).collect()
}

fn cost(instr: &Instr) -> u32 {
    match instr.op.shape() {
        Shape::Bulk => BULK_COST,
        // The last parameter is the number of slots.
        Shape::CopySlots | Shape::ZeroSlots => 1 + instr.words[3] / 8,
        _ => 1,
    }
}

/// Puts what `before` gives ahead of each instruction, where branches to that instruction meet it.
fn insert(function: &mut Function, before: impl Fn(usize, &Instr) -> Option<Instr>) {
    let (code, origins) =
        (std::mem::take(&mut function.code), std::mem::take(&mut function.origins));
    let mut positions = Vec::with_capacity(code.len());
    for (index, (instr, origin)) in code.into_iter().zip(origins).enumerate() {
        positions.push(function.code.len() as u32);
        for instr in before(index, &instr).into_iter().chain([instr]) {
            function.code.push(instr);
            function.origins.push(origin);
        }
    }
    function.move_targets(|target| positions[target as usize]);
}
