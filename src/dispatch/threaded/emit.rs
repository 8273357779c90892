//! Lays out the records of a function.
//!
//! A record is its handler's address and then, for each step, 32-bit fields: the sources that are
//! slots or constants, the parameters, and the result's slot. A 64-bit constant takes two fields.
//! Branch distances count in bytes from the start of the record.

use super::catalogue::{Pattern, Place};
use super::handlers::{CATALOGUE, address};
use super::lower::{Lowered, Step};
use crate::predecode::Function;
use crate::runtime::Site;

/// A field that is to hold the distance from a record to a step.
struct Branch {
    field: u32,
    record: u32,
    step: u32,
}

struct Emitter<'a> {
    function: &'a Function,
    lowered: &'a Lowered,
    words: Vec<u32>,
    branches: Vec<Branch>,
}

pub fn emit(function: &Function, lowered: &Lowered, handlers: &[u16]) -> (Vec<u32>, Vec<Site>) {
    let words = Vec::with_capacity(4 * lowered.steps.len());
    let mut out = Emitter { function, lowered, words, branches: Vec::new() };
    let mut sites = Vec::with_capacity(lowered.steps.len() / 2);
    // For each step, the offset in bytes of its record.
    let mut records = Vec::with_capacity(lowered.steps.len());
    for &handler in handlers {
        let record = 4 * out.words.len() as u32;
        let address = address(handler) as u64;
        out.words.extend([address as u32, (address >> 32) as u32]);
        let count = usize::from(CATALOGUE.variants[usize::from(handler)].steps);
        for (number, step) in lowered.steps[records.len()..][..count].iter().enumerate() {
            if step.instr.op.shape().is_observable() {
                // A step is known by its number, added to the address of its record.
                let origin = function.origins[step.index as usize];
                sites.push(Site { code: record + number as u32, origin });
            }
            out.fields(step, CATALOGUE.places(handler, number), record);
            records.push(record);
        }
    }
    for Branch { field, record, step } in out.branches {
        out.words[field as usize] = records[step as usize].wrapping_sub(record);
    }
    (out.words, sites)
}

impl Emitter<'_> {
    #[inline]
    fn fields(&mut self, Step { instr, index }: &Step, places: u16, record: u32) {
        let info = instr.op.info();
        for source in 0..instr.op.operand_count() {
            if instr.is_immediate(source) && info.sources[source].size() == 8 {
                self.words.extend([instr.words[source + 1], instr.words[source + 2]]);
            } else if instr.is_immediate(source) || places & Place::Slot.bit(source) != 0 {
                self.words.push(instr.words[source + 1]);
            }
        }
        match instr.target() {
            Some(target) => self.branch(*index, target, record),
            None => {
                self.words.extend(info.shape.parameters().iter().map(|&word| instr.words[word]))
            }
        }
        for entry in &self.function.code[*index as usize + 1..][..instr.table_len()] {
            self.branch(*index, entry.words[0], record);
        }
        if places & Place::Slot.bit(Pattern::RESULT) != 0 {
            self.words.push(instr.words[0]);
        }
    }

    #[inline]
    fn branch(&mut self, from: u32, to: u32, record: u32) {
        let step = self.lowered.arrival(from, to);
        self.branches.push(Branch { field: self.words.len() as u32, record, step });
        self.words.push(0);
    }
}
