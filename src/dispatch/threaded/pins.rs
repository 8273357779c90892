//! Chooses the float locals that each innermost loop keeps in registers.
//!
//! A float that goes through its slot takes nine cycles to come back. An integer takes about one,
//! as processors forward those by renaming, and pinning integers measured no faster.
//!
//! Pins write through: a pinned local is always in its slot as well. So nothing is saved when a
//! loop is left or a call is made, and a handler that reads the slot is as right as one that reads
//! the pin.

use std::ops::Range;

use super::catalogue::{Place, bank};
use crate::isa::ValType;
use crate::predecode::{Function, Instr, Operand, Slot};

/// What a read from a pin saves; the other scores are in proportion.
const READ: i32 = 2;
/// The bonus for a local that the loop both reads and writes, whose trip through memory would
/// delay the next iteration.
const CARRIED: i32 = 4;
/// What loading a pin again after a call costs.
const RELOAD: i32 = 4;
/// The least score that is worth a pin.
const WORTHWHILE: i32 = 2;

#[derive(Clone, Copy)]
pub struct Pin {
    pub slot: Slot,
    pub ty: ValType,
    pub place: Place,
}

/// A loop that is entered at its first instruction only, and its pins.
pub struct Region {
    pub code: Range<usize>,
    /// Whether a branch from outside leads to it.
    pub is_jumped_into: bool,
    pub pins: Vec<Pin>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    reads: i32,
    written: bool,
}

/// The regions of a function, in order.
pub fn regions(function: &Function) -> Vec<Region> {
    let mut regions = innermost_loops(function);
    regions.retain_mut(|region| {
        region.pins = choose(function, &function.code[region.code.clone()]);
        !region.pins.is_empty()
    });
    regions
}

fn innermost_loops(function: &Function) -> Vec<Region> {
    // The jumps on which exceptions land come last, and close no loop.
    let (code, landings) =
        (&function.code, function.landings().min().map_or(usize::MAX, |at| at as usize));
    let branches =
        || (0..).zip(code).filter_map(|(at, instr)| Some((at, instr.target()? as usize)));
    let mut loops: Vec<Region> = Vec::new();
    for (at, target) in branches().filter(|&(at, target)| target <= at && at < landings) {
        match loops.last_mut() {
            Some(last) if last.code.start == target => last.code.end = at + 1,
            Some(last) if last.code.end > target => {}
            _ => {
                loops.push(Region { code: target..at + 1, is_jumped_into: false, pins: Vec::new() })
            }
        }
    }
    if loops.is_empty() {
        return loops;
    }
    let mut has_side_entry = vec![false; loops.len()];
    for (at, target) in branches() {
        let index = loops.partition_point(|region| region.code.end <= target);
        if let Some(region) = loops.get_mut(index)
            && region.code.contains(&target)
            && !region.code.contains(&at)
        {
            region.is_jumped_into = true;
            // Such a branch would skip the loading of the pins.
            has_side_entry[index] |= target != region.code.start;
        }
    }
    loops
        .into_iter()
        .zip(has_side_entry)
        .filter(|(_, bad)| !bad)
        .map(|(region, _)| region)
        .collect()
}

fn choose(function: &Function, code: &[Instr]) -> Vec<Pin> {
    let mut uses = Vec::new();
    let mut calls = 0;
    let mut just_written = None;
    for instr in code {
        for (operand, &ty) in instr.sources().zip(instr.op.info().sources) {
            match operand {
                // The accumulator serves a local that was just written.
                Operand::Slot(slot)
                    if ty.is_float()
                        && slot < function.temporaries
                        && just_written != Some(slot) =>
                {
                    uses.push((slot, ty, Usage { reads: 1, written: false }));
                }
                _ => {}
            }
        }
        if let Some((slot, ty)) = instr.destination() {
            just_written = Some(slot);
            if ty.is_float() && slot < function.temporaries {
                uses.push((slot, ty, Usage { reads: 0, written: true }));
            }
        }
        calls += i32::from(instr.op.shape().clobbers_registers());
    }
    // A return may put a value of another type where an argument was.
    uses.sort_by_key(|&(slot, ty, _)| (slot, bank(ty)));

    let score = |uses: &[(Slot, ValType, Usage)]| {
        let reads: i32 = uses.iter().map(|(.., usage)| usage.reads).sum();
        let carried = reads > 0 && uses.iter().any(|(.., usage)| usage.written);
        (reads * READ + i32::from(carried) * CARRIED - calls * RELOAD, uses[0].0, uses[0].1)
    };
    let mut ranked = Vec::from_iter(uses.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(score));
    ranked.retain(|&(score, ..)| score >= WORTHWHILE);
    ranked.sort_by_key(|&(score, ..)| -score);

    let mut free = [Place::PINS.into_iter(), Place::PINS.into_iter(), Place::PINS.into_iter()];
    let pin = |(_, slot, ty)| Some(Pin { slot, ty, place: free[bank(ty)].next()? });
    ranked.into_iter().filter_map(pin).collect()
}
