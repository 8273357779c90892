//! Turns predecoded instructions into steps, following what the accumulators and pins hold.

use super::Levers;
use super::catalogue::{Choice, Pattern, Place, bank};
use super::pins::{Pin, Region, regions};
use crate::isa::{Op, ValType};
use crate::predecode::{Function, Instr, Operand, Slot};

/// The operands of a step.
#[derive(Clone, Copy)]
pub struct Step {
    pub instr: Instr,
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
    loops: Vec<(std::ops::Range<u32>, u32)>,
}

impl Lowered {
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
    producer: Option<usize>,
}

struct Lowering<'a> {
    function: &'a Function,
    levers: Levers,
    /// The instructions that start a block which has not been started yet.
    targets: Vec<bool>,
    out: Lowered,
    accumulators: [Option<Held>; 3],
    pins: &'a [Pin],
    /// The instruction being lowered.
    index: u32,
    next_is_target: bool,
}

const TO_SLOT: u16 = Place::Slot.bit(Pattern::RESULT);

pub fn lower(function: &Function, levers: Levers) -> Lowered {
    let code = &function.code;
    let regions = if levers.pins { regions(function) } else { Vec::new() };
    let mut out = Lowered::default();
    out.choices.reserve(code.len() + code.len() / 4);
    out.steps.reserve(code.len() + code.len() / 4);
    out.entries = vec![0; code.len()];
    let mut targets = vec![false; code.len()];
    for target in code.iter().filter_map(Instr::target) {
        targets[target as usize] = true;
    }
    let mut lowering = Lowering {
        function,
        levers,
        targets,
        out,
        accumulators: [None; 3],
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
    lowering.out
}

impl Lowering<'_> {
    /// Lowers the instructions from `position` to `end`, and gives where that left off.
    fn run(&mut self, mut position: usize, end: usize) -> usize {
        while position < end {
            let instr = self.function.code[position];
            self.index = position as u32;
            if self.targets[position] {
                self.start_block();
                self.out.entries[position] = self.out.steps.len() as u32;
            }
            self.instruction(instr);
            position += 1 + instr.table_len();
        }
        position
    }

    fn start_block(&mut self) {
        self.accumulators = [None; 3];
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
        self.targets[region.code.start] = false;
        self.out.entries[region.code.start] = self.out.steps.len() as u32;
        self.load_pins();
        self.start_block();
        self.out.loops.push((code, self.out.steps.len() as u32));
    }

    fn instruction(&mut self, instr: Instr) {
        let shape = instr.op.shape();
        if !shape.suspends() {
            self.step(instr);
            if shape.has_target() {
                // Whatever is on the operand stack may be wanted where the branch leads.
                self.accumulators.iter_mut().flatten().for_each(|held| held.producer = None);
            }
            return;
        }
        self.step(Instr { result: None, ..instr });
        self.accumulators = [None; 3];
        self.load_pins();
        if let Some((slot, ty)) = instr.destination() {
            self.receive_result(slot, ty);
        }
    }

    /// A call's result arrives in the integer accumulator, whatever its type.
    fn receive_result(&mut self, slot: Slot, ty: ValType) {
        let op = match ty {
            ValType::F32 => Op::F32ReinterpretI32,
            ValType::F64 => Op::F64ReinterpretI64,
            _ => Op::move_of(ty),
        };
        self.produce(Instr::new(op).with_result(slot, ty), Place::Accumulator.bit(0));
    }

    fn step(&mut self, mut instr: Instr) {
        let mut places = [0; 3];
        for (index, (operand, &ty)) in instr.sources().zip(instr.op.info().sources).enumerate() {
            if let Operand::Slot(slot) = operand {
                places[index] = self.places_of(slot, ty, !instr.keeps_source());
            }
        }
        // With the cheaper place first, one handler serves both orders of the sources.
        if places[1] != 0
            && places[1].trailing_zeros() < places[0].trailing_zeros()
            && let Some(mirror) = instr.op.mirrored()
        {
            instr.op = mirror;
            instr.words.swap(1, 2);
            places.swap(0, 1);
        }
        self.produce(instr, places[0] | places[1] << 4 | places[2] << 8);
    }

    /// Adds a step whose sources may be in `places`, and follows its result.
    fn produce(&mut self, instr: Instr, places: u16) {
        let Some((slot, ty)) = instr.destination() else { return self.push(instr, places) };
        if self.levers.accumulator {
            let producer = (slot >= self.function.temporaries).then_some(self.out.steps.len());
            self.accumulators[bank(ty)] = Some(Held { slot, producer });
        }
        self.push(instr, places | TO_SLOT);
        if let Some(&pin) = self.pins.iter().find(|pin| pin.slot == slot) {
            self.set_pin(pin, Place::Accumulator.bit(0));
        }
    }

    /// Where the value in `slot` can be read, as the bits of source 0.
    fn places_of(&mut self, slot: Slot, ty: ValType, is_last_use: bool) -> u16 {
        let mut places = Place::Slot.bit(0);
        if let Some(held) = self.accumulators[bank(ty)].filter(|held| held.slot == slot) {
            if let Some(producer) = held.producer.filter(|_| is_last_use) {
                self.spare_write(producer);
                return Place::Accumulator.bit(0);
            }
            places |= Place::Accumulator.bit(0);
        }
        let pin = self.pins.iter().find(|pin| pin.slot == slot);
        places | pin.map_or(0, |pin| pin.place.bit(0))
    }

    /// Lets a step leave its result in the accumulator alone.
    fn spare_write(&mut self, producer: usize) {
        let Choice { pattern, is_target } = &mut self.out.choices[producer];
        let moves_nothing = matches!(pattern.op, Op::I32Move | Op::I64Move)
            && pattern.places == Place::Accumulator.bit(0) | TO_SLOT
            && !*is_target;
        pattern.places |= Place::Accumulator.bit(Pattern::RESULT);
        if moves_nothing && producer + 1 == self.out.steps.len() {
            self.out.choices.pop();
            self.out.steps.pop();
            self.accumulators[0] = None;
        }
    }

    fn load_pins(&mut self) {
        for &pin in self.pins {
            let places = self.places_of(pin.slot, pin.ty, false);
            self.set_pin(pin, places & !pin.place.bit(0));
        }
    }

    fn set_pin(&mut self, pin: Pin, source_places: u16) {
        let instr = Instr::new(Op::move_of(pin.ty)).with_source(0, Operand::Slot(pin.slot));
        self.push(instr, source_places | pin.place.bit(Pattern::RESULT));
    }

    #[inline]
    fn push(&mut self, instr: Instr, places: u16) {
        let pattern = Pattern { op: instr.op, immediates: instr.flags & 0b111, places };
        let is_target = std::mem::take(&mut self.next_is_target);
        self.out.choices.push(Choice { pattern, is_target });
        self.out.steps.push(Step { instr, index: self.index });
    }
}
