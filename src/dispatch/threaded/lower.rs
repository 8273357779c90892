//! Turns predecoded instructions into steps, following what the accumulators and pins hold.

use std::ops::Range;

use super::Levers;
use super::catalogue::{BANKS, Choice, Pattern, Place, bank};
use super::pins::{Pin, Region, regions};
use crate::isa::{Op, ValType};
use crate::predecode::{Function, Instr, Slot};

/// The operands of a step.
#[derive(Clone, Copy)]
pub struct Step {
    /// As in [`Instr::words`].
    pub words: [u32; 4],
    /// The index of the predecoded instruction that it stands for or serves.
    pub index: u32,
}

/// A function's steps, in two lists that run side by side.
#[derive(Default)]
pub struct Lowered {
    pub choices: Vec<Choice>,
    pub steps: Vec<Step>,
    /// For each instruction that is a target, the step that branches to it arrive at.
    entries: Vec<u32>,
    /// The loops with pins, in order: their instructions, and the step after the pins are loaded.
    loops: Vec<(Range<u32>, u32)>,
    /// The instructions that start a block which has not been started yet.
    targets: Vec<bool>,
}

impl Lowered {
    /// Replaces the steps with those of `function`.
    pub fn lower(&mut self, function: &Function, levers: Levers) {
        let code = &function.code;
        self.choices.clear();
        self.steps.clear();
        self.loops.clear();
        self.entries.resize(code.len(), 0);
        self.targets.clear();
        self.targets.resize(code.len(), false);
        let (mut has_loops, mut has_floats) = (false, false);
        for (index, instr) in (0..).zip(code) {
            has_floats |= instr.result.is_some_and(ValType::is_float);
            if let Some(target) = instr.target() {
                self.targets[target as usize] = true;
                has_loops |= target <= index;
            }
        }
        function.landings().for_each(|landing| self.targets[landing as usize] = true);
        let regions =
            if levers.pins && has_loops && has_floats { regions(function) } else { Vec::new() };
        let mut lowering = Lowering {
            function,
            uses_accumulators: levers.accumulator,
            out: self,
            accumulators: [Held::NOTHING; BANKS],
            pins: &[],
            index: 0,
            next_is_target: true,
        };
        let mut position = 0;
        for region in &regions {
            lowering.run(position, region.code.start);
            lowering.pins = &region.pins;
            lowering.enter_loop(region);
            position = lowering.run(region.code.start, region.code.end);
            lowering.pins = &[];
        }
        lowering.run(position, code.len());
    }

    /// The step at which a branch from the instruction `from` to the instruction `to` arrives.
    #[inline]
    pub fn arrival(&self, from: u32, to: u32) -> u32 {
        if to <= from
            && let Ok(index) = self.loops.binary_search_by_key(&to, |(code, _)| code.start)
            && from < self.loops[index].0.end
        {
            return self.loops[index].1;
        }
        self.entries[to as usize]
    }
}

/// What an accumulator holds.
#[derive(Clone, Copy)]
struct Held {
    slot: Slot,
    /// The step that computed it, while its write to the slot may still prove needless.
    producer: u32,
}

impl Held {
    const WRITTEN: u32 = u32::MAX;
    /// No instruction names a frame's header.
    const NOTHING: Self = Self { slot: Slot(0), producer: Self::WRITTEN };
}

struct Lowering<'a> {
    function: &'a Function,
    uses_accumulators: bool,
    out: &'a mut Lowered,
    accumulators: [Held; BANKS],
    pins: &'a [Pin],
    /// The instruction being lowered.
    index: u32,
    next_is_target: bool,
}

const FROM_ACCUMULATOR: u16 = Place::Accumulator.bit(0);
const TO_SLOT: u16 = Place::Slot.bit(Pattern::RESULT);

impl Lowering<'_> {
    /// Lowers the instructions from `position` to `end`, and gives where that left off.
    fn run(&mut self, mut position: usize, end: usize) -> usize {
        while position < end {
            let instr = &self.function.code[position];
            self.index = position as u32;
            if self.out.targets[position] {
                self.start_block();
                self.out.entries[position] = self.out.steps.len() as u32;
            }
            self.instruction(instr);
            position += 1 + instr.table_len();
        }
        position
    }

    fn start_block(&mut self) {
        self.accumulators = [Held::NOTHING; BANKS];
        self.next_is_target = true;
    }

    fn enter_loop(&mut self, region: &Region) {
        let code = region.code.start as u32..region.code.end as u32;
        // A profile counts the loading with the code that leads here, not with the loop.
        self.index = code.start.saturating_sub(1);
        // Otherwise loading the pins can share a handler with what comes before the loop.
        if region.is_jumped_into {
            self.start_block();
        }
        self.out.targets[region.code.start] = false;
        self.out.entries[region.code.start] = self.out.steps.len() as u32;
        self.load_pins();
        self.start_block();
        self.out.loops.push((code, self.out.steps.len() as u32));
    }

    #[inline(always)]
    fn instruction(&mut self, instr: &Instr) {
        let (mut op, mut words) = (instr.op, instr.words);
        let [mut a, mut b, c] =
            [self.source(instr, 0), self.source(instr, 1), self.source(instr, 2)];
        // With the cheaper place first, one handler serves both orders of the sources.
        if a != 0
            && b.trailing_zeros() < a.trailing_zeros()
            && let Some(mirror) = op.mirrored()
        {
            (op, a, b, words) = (mirror, b, a, [words[0], words[2], words[1], words[3]]);
        }
        let pattern = Pattern { op, immediates: instr.flags & 0b111, places: a | b << 4 | c << 8 };

        if op.shape().clobbers_registers() {
            self.push(pattern, words);
            self.accumulators = [Held::NOTHING; BANKS];
            self.load_pins();
            if let Some((slot, ty)) = instr.destination() {
                self.receive_result(slot, ty);
            }
        } else if let Some(ty) = instr.result {
            self.produce(pattern, words, ty);
        } else {
            self.push(pattern, words);
            if op == Op::Fuel {
                self.accumulators = [Held::NOTHING; BANKS];
            } else if op.shape().has_target() {
                // Whatever is on the operand stack may be wanted where the branch leads.
                self.accumulators.iter_mut().for_each(|held| held.producer = Held::WRITTEN);
            }
        }
    }

    /// A call's result arrives in the integer accumulator, whatever its type.
    fn receive_result(&mut self, slot: Slot, ty: ValType) {
        let op = match ty {
            ValType::F32 => Op::F32ReinterpretI32,
            ValType::F64 => Op::F64ReinterpretI64,
            _ => Op::move_of(ty),
        };
        let pattern = Pattern { op, immediates: 0, places: FROM_ACCUMULATOR };
        self.produce(pattern, [slot.0 as u32, 0, 0, 0], ty);
    }

    /// Adds a step that has a result, and follows that.
    #[inline(always)]
    fn produce(&mut self, pattern: Pattern, words: [u32; 4], ty: ValType) {
        let slot = Slot(words[0] as i32);
        if self.uses_accumulators {
            let is_temporary = slot >= self.function.temporaries;
            let producer = if is_temporary { self.out.steps.len() as u32 } else { Held::WRITTEN };
            self.accumulators[bank(ty)] = Held { slot, producer };
        }
        self.push(Pattern { places: pattern.places | TO_SLOT, ..pattern }, words);
        if let Some(pin) = self.pin_of(slot, ty) {
            self.set_pin(pin, FROM_ACCUMULATOR);
        }
    }

    /// Where a source can be read, as the bits of source 0. A constant is nowhere.
    #[inline(always)]
    fn source(&mut self, instr: &Instr, index: usize) -> u16 {
        if index >= instr.op.operand_count() || instr.is_immediate(index) {
            return 0;
        }
        let slot = Slot(instr.words[index + 1] as i32);
        let held = self.accumulators[bank(instr.op.operand_type(index))];
        if held.slot == slot && held.producer != Held::WRITTEN && !instr.keeps_source() {
            self.spare_write(held.producer as usize);
            return FROM_ACCUMULATOR;
        }
        let pin = self.pin_of(slot, instr.op.operand_type(index));
        Self::places(held, slot) | pin.map_or(0, |pin| pin.place.bit(0))
    }

    #[inline(always)]
    fn places(held: Held, slot: Slot) -> u16 {
        Place::Slot.bit(0) | if held.slot == slot { FROM_ACCUMULATOR } else { 0 }
    }

    /// Lets a step leave its result in the accumulator alone. A move may then have nothing to do.
    #[inline(always)]
    fn spare_write(&mut self, producer: usize) {
        let Choice { pattern, is_target } = &mut self.out.choices[producer];
        let moves_nothing = matches!(pattern.op, Op::I32Move | Op::I64Move)
            && pattern.places == FROM_ACCUMULATOR | TO_SLOT
            && !*is_target;
        pattern.places |= Place::Accumulator.bit(Pattern::RESULT);
        if moves_nothing && producer + 1 == self.out.steps.len() {
            self.out.choices.pop();
            self.out.steps.pop();
            self.accumulators[0] = Held::NOTHING;
        }
    }

    #[inline(always)]
    fn pin_of(&self, slot: Slot, ty: ValType) -> Option<Pin> {
        self.pins.iter().copied().find(|pin| pin.slot == slot && pin.ty == ty)
    }

    fn load_pins(&mut self) {
        for &pin in self.pins {
            self.set_pin(pin, Self::places(self.accumulators[bank(pin.ty)], pin.slot));
        }
    }

    fn set_pin(&mut self, pin: Pin, source_places: u16) {
        let places = source_places | pin.place.bit(Pattern::RESULT);
        let pattern = Pattern { op: Op::move_of(pin.ty), immediates: 0, places };
        self.push(pattern, [0, pin.slot.0 as u32, 0, 0]);
    }

    #[inline(always)]
    fn push(&mut self, pattern: Pattern, words: [u32; 4]) {
        let is_target = std::mem::take(&mut self.next_is_target);
        self.out.choices.push(Choice { pattern, is_target });
        self.out.steps.push(Step { words, index: self.index });
    }
}
