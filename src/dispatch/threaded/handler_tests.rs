//! Runs every handler of the catalogue on random operands, beside the plain handlers of its steps
//! with every operand in a slot. Both must leave the same state, and neither may grow the host's
//! stack. An optimised build has more handlers, and only that one makes tail calls.

use std::cell::Cell;
use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::dispatch::threaded::catalogue::build::{Sequence, Tables, parse_list};
use crate::dispatch::threaded::catalogue::{BANKS, MAX_STEPS, bank};
use crate::image::GLOBAL_SLOTS;
use crate::isa::vector::host;
use crate::isa::{Op, Shape, ValType};
use crate::runtime::{FuncRef, Header, InstanceId, Position};
use crate::{Engine, Global, GlobalType, Instance, Module, Store, Val};

const TRIALS: usize = if cfg!(tail_calls) { 200 } else { 24 };

/// What calls, globals and imports refer to.
const MODULE: &str = r#"(module
    (import "" "" (global (mut i64)))
    (global (mut i64) (i64.const 0)) (global (mut i64) (i64.const 0))
    (memory 1)
    (table funcref (elem 0 0 0))
    (func (export "callee") (result i64) (i64.const 77)))"#;
const INSTANCE: InstanceId = InstanceId(0);
const MEMORY_WORDS: usize = 32;
const FUEL: u64 = 10;

// The frame, in slots. Steps name few slots, so that they often name the same one.
const NAMED: std::ops::Range<usize> = 2..8;
/// The first value of each accumulator and pin.
const REGISTERS: usize = NAMED.end;
const VECTOR_REGISTER: usize = REGISTERS + 9;
const SLOTS: usize = scratch(MAX_STEPS, 0);

/// The two slots for a step's constant source or its result. Only the plain steps use them.
const fn scratch(step: usize, operand: usize) -> usize {
    VECTOR_REGISTER + 2 + 8 * step + 2 * operand
}

// The ways out of a handler, after the branch of each step.
const FELL_THROUGH: u32 = MAX_STEPS as u32;
const RETURNED: u32 = FELL_THROUGH + 1;
const TABLE_ENTRIES: [u32; 2] = [RETURNED + 1, RETURNED + 2];

/// For the accumulator and each pin, in each bank, the slot that has the same value.
type Copies = [[usize; BANKS]; 3];

/// What a [`Probe`] saw.
#[derive(Clone, Copy)]
struct Arrival {
    way: u32,
    registers: Registers,
    stack_pointer: usize,
}

thread_local!(static ARRIVAL: Cell<Option<Arrival>> = const { Cell::new(None) });

/// A step that fills the registers from the frame.
struct Setup;

impl Steps for Setup {
    const SIZE: usize = 0;

    #[inline(always)]
    unsafe fn run(state: &mut State) -> linkage::Outcome {
        let registers = &mut state.registers;
        let values = registers.frame.slot(offset(REGISTERS)).cast::<[[u64; 3]; 3]>().read();
        registers.accumulator = values[0][0];
        registers.vector = Frame::load(registers.frame.slot(offset(VECTOR_REGISTER)));
        [registers.float_accumulator, registers.pin0, registers.pin1] =
            values.map(|[_, a, b]| Floats(f32::from_bits(a as u32), f64::from_bits(b)));
        <()>::run(state)
    }
}

/// A step that notes how it was reached, and stops.
struct Probe;

impl Steps for Probe {
    const SIZE: usize = 4;

    unsafe fn run(state: &mut State) -> linkage::Outcome {
        let way = state.field();
        let stack_pointer = std::hint::black_box(&raw const way).addr();
        ARRIVAL.set(Some(Arrival { way, registers: state.registers, stack_pointer }));
        state.stop(Exit::Leave)
    }
}

fn offset(slot: usize) -> u32 {
    8 * slot as u32
}

/// The slot of a value of the type `ty` that lies within [`NAMED`].
fn named(ty: ValType, rng: &mut Rng) -> usize {
    rng.usize(NAMED.start..=NAMED.end - ty.slots())
}

fn vector_at(slots: &[u64], first: usize) -> V128 {
    V128::of([slots[first], slots[first + 1]])
}

/// Every handler's steps and number, read back from the catalogue's trie.
fn all_handlers() -> BTreeMap<Sequence, u16> {
    let plain = Tables::new([]).handlers.into_iter().map(|steps| (steps[0].key(), steps[0]));
    let edges = BTreeMap::from_iter(plain);
    let mut handlers = BTreeMap::new();
    let mut pending = vec![(Node::ROOT, Sequence::new())];
    while let Some((parent, path)) = pending.pop() {
        for &step in edges.values() {
            let index = Node::probe(CATALOGUE.nodes, Node::key(parent, step));
            let Node { key: 1.., first, count } = CATALOGUE.nodes[index] else { continue };
            let path = [&path[..], &[step]].concat();
            for handler in first..first + count {
                let placed = |(n, &step)| Pattern { places: CATALOGUE.places(handler, n), ..step };
                handlers.insert(path.iter().enumerate().map(placed).collect(), handler);
            }
            pending.push((index, path));
        }
    }
    handlers
}

/// Records, laid out as `emit` documents but without its help.
struct Code {
    words: Vec<u32>,
    /// The offset in bytes of the record being written, and of the first to run.
    record: u32,
    entry: u32,
    /// The step that each place where the loop can stop belongs to.
    sites: Vec<(u32, usize)>,
}

impl Code {
    const PROBE_SIZE: u32 = (HANDLER_SIZE + Probe::SIZE) as u32;

    fn new() -> Self {
        let mut code = Self { words: Vec::new(), record: 0, entry: 0, sites: Vec::new() };
        (0..=TABLE_ENTRIES[1]).for_each(|way| code.probe(way));
        code.begin(part0::handler::<Setup> as Handler as usize);
        code.entry = code.record;
        code
    }

    fn begin(&mut self, handler: usize) {
        self.record = 4 * self.words.len() as u32;
        self.words.extend([handler as u32, (handler as u64 >> 32) as u32]);
    }

    fn probe(&mut self, way: u32) {
        self.begin(part0::handler::<Probe> as Handler as usize);
        self.words.push(way);
    }

    fn branch_to(&mut self, way: u32) {
        self.words.push((way * Self::PROBE_SIZE).wrapping_sub(self.record));
    }

    /// Adds the parameters of the step `number`. Equal generators give equal parameters.
    fn parameters(&mut self, op: Op, number: usize, mut rng: Rng) {
        let mut pair = || offset(rng.usize(NAMED.start..NAMED.end - 1));
        match op.shape() {
            shape if shape.parameter_words() == 0 => {}
            shape if shape.has_target() => self.branch_to(number as u32),
            shape if shape.is_call() => self.words.extend([0, offset(SLOTS + 1)]),
            Shape::JumpTable => {
                self.words.push(1);
                TABLE_ENTRIES.into_iter().for_each(|way| self.branch_to(way));
            }
            Shape::Load | Shape::Store => self.words.push(rng.u32(..16) + op.info().width - 1),
            Shape::GlobalGet | Shape::GlobalSet => {
                self.words.push(rng.u32(..2) * GLOBAL_SLOTS as u32)
            }
            Shape::ImportGet | Shape::ImportSet => self.words.push(0),
            Shape::CopySlots => self.words.extend([pair(), pair(), 2]),
            Shape::ZeroSlots => self.words.extend([pair(), 2]),
            Shape::Service => self.words.extend([pair(), rng.u32(..), rng.u32(..)]),
            // The callee takes the place of the test's frame, and returns where that would.
            shape if shape.is_tail_call() => {
                self.words.extend([0, offset(SLOTS), offset(0).wrapping_sub(8)])
            }
            Shape::UseMemory | Shape::Sample => self.words.push(0),
            Shape::Fuel => self.words.push(rng.u32(..2 * FUEL as u32)),
            shape => panic!("say here what the parameters of {shape:?} may be"),
        }
    }
}

/// What running some code left behind.
#[derive(Debug, PartialEq)]
struct Outcome {
    end: End,
    named: Vec<u64>,
    memory: [u64; MEMORY_WORDS],
    globals: Vec<u64>,
}

#[derive(Debug, PartialEq)]
enum End {
    Way(u32),
    Stopped { exit: Exit, step: usize, request: (u32, u32, u64) },
}

/// One handler and its plain steps, with the same random operands.
struct Trial {
    fused: Code,
    plain: Code,
    frame: [u64; SLOTS],
    memory: [u64; MEMORY_WORDS],
    /// Before each step, and after the last.
    copies: Vec<Copies>,
}

/// Mostly values that are addresses in bounds, equal to each other, or ordinary floats.
fn operand(rng: &mut Rng, is_wild: bool) -> u64 {
    match rng.u8(..if is_wild { 12 } else { 5 }) {
        0 | 1 => 0,
        2 | 3 => rng.u64(..4),
        4 => rng.u64(..64),
        5 => rng.i64(-4..0) as u64,
        6 => 1 << rng.u32(..64),
        7 => (f64::from(rng.i16(..)) / 8.0).to_bits(),
        8 => (f32::from(rng.i16(..)) / 8.0).to_bits().into(),
        _ => rng.u64(..),
    }
}

impl Trial {
    fn new(handlers: &BTreeMap<Sequence, u16>, steps: &Sequence, rng: &mut Rng) -> Self {
        let is_wild = rng.bool();
        let mut frame: [u64; SLOTS] = std::array::from_fn(|_| operand(rng, is_wild));
        let memory = std::array::from_fn(|_| operand(rng, is_wild));
        let mut now: Copies = [0, 3, 6]
            .map(|n| REGISTERS + n)
            .map(|first| [first, first + 1, first + 2, VECTOR_REGISTER]);
        let mut copies = vec![now];
        let (mut fused, mut plain) = (Code::new(), Code::new());
        let in_slots = |op: Op, has_result: bool| {
            let operands = (0..op.operand_count()).chain(has_result.then_some(Pattern::RESULT));
            let places = operands.map(|operand| Place::Slot.bit(operand)).sum();
            address(handlers[&[Pattern::exact(op, places)][..]])
        };
        fused.begin(address(handlers[steps]));
        let (record, mut vectors) = (fused.record, Vec::new());
        for (number, step) in steps.iter().enumerate() {
            let op = step.op;
            let result = step.places_of(Pattern::RESULT).next().zip(op.result());
            plain.begin(in_slots(op, result.is_some()));
            plain.sites.push((plain.record, number));
            fused.sites.push((fused.record + number as u32, number));
            for source in 0..op.operand_count() {
                let ty = op.operand_type(source);
                let slot = match step.places_of(source).next() {
                    None if ty.is_vector() => {
                        vectors
                            .push((fused.words.len(), vector_at(&frame, scratch(number, source))));
                        fused.words.push(0);
                        scratch(number, source)
                    }
                    None => {
                        let bits = frame[scratch(number, source)];
                        let halves = [bits as u32, (bits >> 32) as u32];
                        fused.words.extend(&halves[..1 + usize::from(op.is_wide(source))]);
                        scratch(number, source)
                    }
                    Some(Place::Slot) => {
                        let slot = named(ty, rng);
                        fused.words.push(offset(slot));
                        slot
                    }
                    Some(register) => now[register as usize][bank(ty)],
                };
                if slot == REGISTERS {
                    frame[slot] = ty.trim(frame[slot]);
                }
                if op.shape() == Shape::CallRef {
                    assert_eq!(number, 0, "an earlier step could make up a reference");
                    frame[slot] = if rng.bool() { FuncRef::guest(INSTANCE, 0).0 } else { 0 };
                }
                plain.words.push(offset(slot));
            }
            let parameters = rng.fork();
            fused.parameters(op, number, parameters.clone());
            plain.parameters(op, number, parameters);
            if let Some((place, ty)) = result {
                let value = scratch(number, Pattern::RESULT);
                plain.words.push(offset(value));
                let register = if place == Place::Slot { Place::Accumulator } else { place };
                now[register as usize][bank(ty)] = value;
                if place == Place::Slot {
                    let slot = offset(named(ty, rng));
                    fused.words.push(slot);
                    plain.begin(in_slots(Op::move_of(ty), true));
                    plain.words.extend([offset(value), slot]);
                }
            }
            copies.push(now);
        }
        fused.probe(FELL_THROUGH);
        for (field, vector) in vectors {
            fused.words[field] = 4 * fused.words.len() as u32 - record;
            fused.words.extend(vector.cast::<[u32; 4]>());
        }
        plain.probe(FELL_THROUGH);
        Self { fused, plain, frame, memory, copies }
    }

    /// Runs one of the two. The frame is left in the store.
    #[inline(never)]
    fn run(&self, store: &mut Store<()>, code: &Code) -> (Outcome, Option<Arrival>) {
        let (store, mut memory) = (&mut store.inner, self.memory);
        let at = |offset: u32| Ip(code.words.as_ptr().cast()).offset(offset as isize);
        store.stack.slots[..SLOTS].copy_from_slice(&self.frame);
        let return_to = at(RETURNED * Code::PROBE_SIZE);
        store.stack.set_header(0, Header { return_to, distance: 0, func: 0 });
        store.globals.as_flattened_mut().copy_from_slice(&self.memory[..3 * GLOBAL_SLOTS]);
        let mut context = Context::new(store);
        let frame =
            context.refresh(store, Position { instance: INSTANCE, ip: at(code.entry), frame: 0 });
        context.fuel = FUEL;
        context.memory =
            MemoryView { base: memory.as_mut_ptr().cast(), len: size_of_val(&memory) as u64 };
        // SAFETY: the records name only slots, globals and functions that exist, and every way
        // out of them leads to a probe.
        let exit = unsafe { run(&mut context, at(code.entry), frame, None) };
        let arrival = ARRIVAL.take();
        let end = arrival.map(|arrival| End::Way(arrival.way)).unwrap_or_else(|| {
            let site = code.sites.iter().find(|site| at(site.0) == context.stop.0);
            let request = context.request;
            if matches!(
                exit,
                Exit::Call | Exit::TailCall | Exit::Service(_) | Exit::Bulk(_) | Exit::Fuel
            ) {
                assert_eq!(request.resume, at(code.record), "it would resume elsewhere");
            }
            let request = (request.slot, request.index, request.value);
            End::Stopped { exit, step: site.expect("it stopped at no step").1, request }
        });
        let (named, globals) = (store.stack.slots[NAMED].to_vec(), store.globals.concat());
        (Outcome { end, named, memory, globals }, arrival)
    }

    /// Compares the two, and gives the host's stack pointer at the next record unless they stopped.
    #[inline(never)]
    fn check(&self, store: &mut Store<()>, steps: &Sequence) -> Option<usize> {
        let name = Name(steps);
        let (actual, arrival) = self.run(store, &self.fused);
        let (expected, plain_arrival) = self.run(store, &self.plain);
        let slots = &store.inner.stack.slots;
        // Which NaN an operation gives is up to the compiler.
        let makes_nan = |(number, step): (usize, &Pattern)| {
            let vector = vector_at(slots, scratch(number, Pattern::RESULT));
            let (singles, doubles) = (vector.cast::<[f32; 4]>(), vector.cast::<[f64; 2]>());
            let name = step.op.info().name;
            matches!(step.op.shape(), Shape::Unary | Shape::Binary)
                && match step.op.result() {
                    Some(ValType::F32) => singles[0].is_nan(),
                    Some(ValType::F64) => doubles[0].is_nan(),
                    Some(ValType::V128) if name.starts_with("f32") => {
                        singles.into_iter().any(f32::is_nan)
                    }
                    Some(ValType::V128) if name.starts_with("f64") => {
                        doubles.into_iter().any(f64::is_nan)
                    }
                    _ => false,
                }
        };
        if steps.iter().enumerate().any(makes_nan) {
            return None;
        }
        assert_eq!(actual, expected, "{name}");
        let (Arrival { way, registers, stack_pointer }, plain) = arrival.zip(plain_arrival)?;
        assert_eq!(stack_pointer, plain.stack_pointer, "{name} or a step grows the host's stack");

        let last = steps[steps.len() - 1].op.shape();
        if way == FELL_THROUGH || way == RETURNED && last == Shape::ReturnValue {
            assert_eq!(registers.accumulator, plain.registers.accumulator, "{name}");
        }
        let ran = &steps[..steps.len().min(way as usize)];
        if way != RETURNED && !ran.iter().any(|step| step.op.shape().clobbers_registers()) {
            let floats = [registers.float_accumulator, registers.pin0, registers.pin1];
            // The accumulators are dead after a branch.
            let live = floats.iter().zip(self.copies[ran.len()]).skip((way != FELL_THROUGH).into());
            for (Floats(single, double), [_, a, b, _]) in live {
                let bits = (single.to_bits(), double.to_bits());
                assert_eq!(bits, (slots[a] as u32, slots[b]), "{name}");
            }
            if way == FELL_THROUGH {
                let copy = self.copies[ran.len()][0][bank(ValType::V128)];
                assert_eq!(registers.vector, vector_at(slots, copy), "{name}");
            }
        }
        Some(stack_pointer)
    }
}

struct Name<'a>(&'a Sequence);

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|step| write!(f, "{step} "))
    }
}

fn store() -> Store<()> {
    let engine = Engine::default();
    let mut store = Store::new(&engine, ());
    let ty = GlobalType { content: ValType::I64, mutable: true };
    let import = Global::new(&mut store, ty, Val::I64(0)).unwrap();
    let module = Module::new(&engine, MODULE).unwrap();
    let instance = Instance::new(&mut store, &module, &[import.into()]).unwrap();
    // Only a function that has code is entered by the handler itself.
    instance.get_typed_func::<(), i64>(&store, "callee").unwrap().call(&mut store, ()).unwrap();
    assert!(store.inner.stack.reserve(8 * SLOTS + 256));
    store
}

#[test]
fn the_catalogue_has_the_listed_handlers() {
    let handlers = all_handlers();
    assert_eq!(handlers.len(), CATALOGUE.variants.len());
    if cfg!(tail_calls) {
        let listed = parse_list(include_str!("superinstructions.txt")).unwrap();
        assert!(listed.iter().all(|steps| handlers.contains_key(steps)));
    }
}

#[test]
fn every_handler_agrees_with_its_plain_steps_and_keeps_the_host_stack_level() {
    let (handlers, mut store, mut rng) = (all_handlers(), store(), Rng::with_seed(1));
    host::detect();
    let simplest = vec!["i32.move(s)s".parse().unwrap()];
    let level = Trial::new(&handlers, &simplest, &mut rng).check(&mut store, &simplest).unwrap();
    let mut always_stopped = 0;
    for steps in handlers.keys() {
        let mut went_on = false;
        for _ in 0..TRIALS {
            if let Some(reached) = Trial::new(&handlers, steps, &mut rng).check(&mut store, steps) {
                assert_eq!(reached, level, "{} grows the host's stack", Name(steps));
                went_on = true;
            }
        }
        always_stopped += usize::from(!went_on);
    }
    // Services always stop. Many more would mean that the operands do little but trap.
    assert!(always_stopped < handlers.len() / 25, "{always_stopped} of {}", handlers.len());
}
