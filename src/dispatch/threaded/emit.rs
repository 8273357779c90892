//! Lays out the records of a function.
//!
//! A record is its handler's address and then, for each step, 32-bit fields: the sources that are
//! slots or constants, the parameters, and the result's slot. A 64-bit constant takes two fields.
//! Constant vectors follow the last record, and a field has the distance to one. Distances count in
//! bytes from the start of the record.

use super::catalogue::Pattern;
use super::handlers::{CATALOGUE, address};
use super::lower::{Lowered, Step};
use crate::isa::Op;
use crate::predecode::{Function, Instr};
use crate::runtime::Site;

/// A field that is to hold the distance from a record to a step.
struct Branch {
    field: u32,
    record: u32,
    step: u32,
}

/// The code of a function.
#[derive(Default)]
pub struct Records {
    pub words: Vec<u32>,
    pub sites: Vec<Site>,
    branches: Vec<Branch>,
    /// The fields that name a constant vector, each with its record.
    vector_fields: Vec<(usize, u32)>,
    /// For each step, the offset in bytes of its record.
    offsets: Vec<u32>,
}

impl Records {
    /// Replaces the code with that for `lowered`, carried out by `handlers`.
    pub fn emit(
        &mut self,
        function: &Function,
        lowered: &Lowered,
        handlers: impl Iterator<Item = u16>,
    ) {
        self.words.clear();
        self.sites.clear();
        self.offsets.resize(lowered.steps.len(), 0);
        let mut position = 0;
        for handler in handlers {
            let record = 4 * self.words.len() as u32;
            self.offsets[position] = record;
            let address = address(handler) as u64;
            self.words.extend([address as u32, (address >> 32) as u32]);
            for number in 0..CATALOGUE.variants[usize::from(handler)].steps.into() {
                let step = &lowered.steps[position];
                let places = CATALOGUE.places(handler, number);
                debug_assert!(number == 0 || !lowered.choices[position].is_target);
                let pattern = Pattern { places, ..lowered.choices[position].pattern };
                if !function.vectors.is_empty() {
                    self.note_vectors(pattern, record);
                }
                self.fields(pattern.field_words(), step);
                if pattern.op.shape().is_observable() {
                    // A step is known by its number, added to the address of its record.
                    let origin = function.origins[step.index as usize];
                    self.sites.push(Site { code: record + number as u32, origin });
                }
                let mut branch_to = |words: &[u32], target| {
                    let step = lowered.arrival(step.index, target);
                    self.branches.push(Branch { field: words.len() as u32 - 1, record, step });
                };
                if pattern.op.shape().has_target() {
                    branch_to(&self.words, step.words[0]);
                } else if pattern.op == Op::JumpTable {
                    let entries = &function.code[step.index as usize + 1..];
                    for entry in &entries[..=step.words[0] as usize] {
                        self.words.push(0);
                        branch_to(&self.words, entry.words[0]);
                    }
                }
                position += 1;
            }
        }
        for Branch { field, record, step } in self.branches.drain(..) {
            debug_assert!(lowered.choices[step as usize].is_target);
            self.words[field as usize] = self.offsets[step as usize].wrapping_sub(record);
        }
        let vectors = 4 * self.words.len() as u32;
        for (field, record) in self.vector_fields.drain(..) {
            self.words[field] = vectors + 16 * self.words[field] - record;
        }
        self.words.extend(function.vectors.iter().flat_map(|vector| vector.cast::<[u32; 4]>()));
    }

    /// Notes which of the fields that are about to be written for a step name constant vectors.
    #[inline(never)]
    fn note_vectors(&mut self, pattern: Pattern, record: u32) {
        for word in (Instr { flags: pattern.immediates, ..Instr::new(pattern.op) }).vector_words() {
            let before =
                (1..word).filter(|earlier| pattern.field_words() >> earlier & 1 != 0).count();
            self.vector_fields.push((self.words.len() + before, record));
        }
    }

    /// The offset in bytes of the record that starts with a step.
    pub fn offset_of(&self, step: u32) -> u32 {
        self.offsets[step as usize]
    }

    /// Whatever the step, its fields are some of its words in the order 1, 2, 3, 0. Writing each
    /// and moving on only if it is wanted takes no branches, which would be hard to predict.
    #[inline(always)]
    fn fields(&mut self, wanted: u8, step: &Step) {
        let mut end = self.words.len();
        self.words.extend([0; 4]);
        for word in [1, 2, 3, 0] {
            self.words[end] = step.words[word];
            end += usize::from(wanted >> word & 1);
        }
        self.words.truncate(end);
    }
}
