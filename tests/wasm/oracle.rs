//! Makes a module with wasm-smith, and compares what it does on every back end and on wasmi. The
//! fuzz targets use this too.

use arbitrary::Unstructured;
use fastrand::Rng;
use vmfast::{Engine, Extern, Instance, Module, Store, Val, ValType};

use crate::backends::backends;

/// How many calls and turns of loops an instance may make in all.
const FUEL: u32 = 2000;

/// How often each export is called.
const ROUNDS: usize = 2;

/// What modules may use. wasmi is left out for those that may use exceptions, which it lacks.
fn proposals(choices: &mut Rng) -> wasm_smith::Config {
    wasm_smith::Config {
        simd_enabled: choices.bool(),
        tail_call_enabled: choices.bool(),
        extended_const_enabled: true,
        exceptions_enabled: choices.u8(..4) == 0,
        max_memories: choices.usize(1..=2),

        compact_imports_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Default::default()
    }
}

/// Small modules that end, and whose behaviour the specification fixes.
fn settings(choices: &mut Rng) -> wasm_smith::Config {
    wasm_smith::Config {
        canonicalize_nans: true,
        disallow_traps: choices.u8(..4) != 0,
        export_everything: true,
        allow_start_export: choices.u8(..8) == 0,
        max_imports: 0,
        min_types: 1,
        max_types: 6,
        min_funcs: 1,
        max_funcs: 5,
        max_instructions: 1000,
        max_globals: 8,
        max_tags: 3,
        max_data_segments: 2,
        max_element_segments: 2,
        max_elements: 8,
        min_memories: 1,
        max_memory32_bytes: 2 << 16,
        memory_max_size_required: true,
        max_tables: 2,
        max_table_elements: 64,
        table_max_size_required: true,
        ..proposals(choices)
    }
}

/// A generated module.
pub struct Case {
    pub wasm: Vec<u8>,
    suits_wasmi: bool,
    arguments: Rng,
}

/// The module that `entropy` stands for, if any.
pub fn generate(entropy: &[u8]) -> Option<Case> {
    let mut input = Unstructured::new(entropy);
    let mut choices = Rng::with_seed(input.arbitrary().ok()?);
    let settings = settings(&mut choices);
    let suits_wasmi = !settings.exceptions_enabled;
    let mut module = wasm_smith::Module::new(settings, &mut input).ok()?;
    module.ensure_termination(FUEL).unwrap();
    Some(Case { wasm: module.to_bytes(), suits_wasmi, arguments: choices })
}

/// Panics unless all agree on the module, and gives how many of its calls returned.
pub fn check(Case { wasm, suits_wasmi, arguments }: &Case) -> usize {
    let mut expected = suits_wasmi.then(|| ("wasmi".to_owned(), on_wasmi(wasm, arguments.clone())));
    for (name, config) in backends() {
        let actual = on_vmfast(&Engine::new(&config), wasm, arguments.clone());
        let Some((reference, expected)) = &expected else {
            expected = Some((name, actual));
            continue;
        };
        if actual != *expected {
            let path = std::env::temp_dir().join("vmfast-differs.wasm");
            std::fs::write(&path, wasm).unwrap();
            let context = format!("{name} and {reference}, on {}", path.display());
            assert_eq!(actual.events, expected.events, "{context}");
            panic!("memories differ between {context}");
        }
    }
    let is_return = |event: &&Event| matches!(event, Event::Call(_, Ok(_)));
    expected.map_or(0, |(_, behaviour)| behaviour.events.iter().filter(is_return).count())
}

/// All that can be seen of an instance. Values are bits, and references only null or not.
#[derive(Default, PartialEq)]
struct Behaviour {
    events: Vec<Event>,
    memories: Vec<Vec<u8>>,
}

#[derive(Debug, PartialEq)]
enum Event {
    NoInstance,
    /// The results, or the name of the trap.
    Call(String, Result<Vec<u128>, String>),
    Global(String, u128),
    Table(String, Vec<u128>),
}

/// The bits of an argument.
fn argument(rng: &mut Rng) -> u64 {
    if rng.bool() { rng.i64(-2..20) as u64 } else { rng.u64(..) }
}

/// Every export in turn is called, and then each is looked at.
fn schedule(mut names: Vec<&str>) -> impl Iterator<Item = (&str, bool)> {
    names.sort_unstable();
    (0..=ROUNDS).flat_map(move |round| names.clone().into_iter().map(move |n| (n, round < ROUNDS)))
}

fn on_vmfast(engine: &Engine, wasm: &[u8], mut rng: Rng) -> Behaviour {
    let bits = |value: &Val| match *value {
        Val::I32(value) => value as u128,
        Val::I64(value) => value as u128,
        Val::F32(value) => value.to_bits().into(),
        Val::F64(value) => value.to_bits().into(),
        Val::FuncRef(value) => value.is_some().into(),
        Val::ExternRef(value) => value.is_some().into(),
        Val::V128(value) => value.as_u128(),
        Val::ExnRef(value) => value.is_some().into(),
        _ => unimplemented!("{value:?}"),
    };
    let mut value = |&ty: &ValType| match (ty, argument(&mut rng)) {
        (ValType::I32, bits) => Val::I32(bits as i32),
        (ValType::I64, bits) => Val::I64(bits as i64),
        (ValType::F32, bits) => Val::F32(bits as i32 as f32),
        (ValType::F64, bits) => Val::F64(bits as i64 as f64),
        _ => Val::zero(ty),
    };
    let module = Module::new(engine, wasm).unwrap();
    let store = &mut Store::new(engine, ());
    let Ok(instance) = Instance::new(store, &module, &[]) else {
        return Behaviour { events: vec![Event::NoInstance], ..Behaviour::default() };
    };
    let (mut events, mut memories) = (Vec::new(), Vec::new());
    for (name, is_calling) in schedule(module.exports().collect()) {
        match (instance.get_export(store, name), is_calling) {
            (Some(Extern::Func(func)), true) => {
                let params = Vec::from_iter(func.ty(store).params().iter().map(&mut value));
                let mut results = vec![Val::I32(0); func.ty(store).results().len()];
                let outcome = match func.call(store, &params, &mut results) {
                    Ok(()) => Ok(results.iter().map(bits).collect()),
                    Err(error) => Err(error.trap().map_or(error.to_string(), |t| format!("{t:?}"))),
                };
                events.push(Event::Call(name.into(), outcome));
            }
            (Some(Extern::Global(global)), false) => {
                events.push(Event::Global(name.into(), bits(&global.get(store))));
            }
            (Some(Extern::Table(table)), false) => {
                let elements = (0..).map_while(|index| table.get(store, index));
                events.push(Event::Table(name.into(), elements.map(|e| bits(&e)).collect()));
            }
            (Some(Extern::Memory(memory)), false) => memories.push(memory.data(store).to_vec()),
            _ => {}
        }
    }
    Behaviour { events, memories }
}

fn on_wasmi(wasm: &[u8], mut rng: Rng) -> Behaviour {
    use wasmi::{Config, Engine, Extern, Instance, Module, Store, TrapCode, Val, ValType};

    let bits = |value: &Val| match value {
        Val::I32(value) => *value as u128,
        Val::I64(value) => *value as u128,
        Val::F32(value) => value.to_bits().into(),
        Val::F64(value) => value.to_bits().into(),
        Val::V128(value) => value.as_u128(),
        Val::FuncRef(value) => (!value.is_null()).into(),
        Val::ExternRef(value) => (!value.is_null()).into(),
    };
    let mut value = |&ty: &ValType| match (ty, argument(&mut rng)) {
        (ValType::I32, bits) => Val::I32(bits as i32),
        (ValType::I64, bits) => Val::I64(bits as i64),
        (ValType::F32, bits) => Val::from(bits as i32 as f32),
        (ValType::F64, bits) => Val::from(bits as i64 as f64),
        _ => Val::default_for_ty(ty),
    };
    let mut config = Config::default();
    config.set_max_recursion_depth(2 * FUEL as usize).set_max_stack_height(64 << 20);
    let engine = &Engine::new(&config);
    let module = Module::new(engine, wasm).unwrap();
    let mut store = Store::new(engine, ());
    let Ok(instance) = Instance::new(&mut store, &module, &[]) else {
        return Behaviour { events: vec![Event::NoInstance], ..Behaviour::default() };
    };
    let (mut events, mut memories) = (Vec::new(), Vec::new());
    for (name, is_calling) in schedule(module.exports().map(|export| export.name()).collect()) {
        match (instance.get_export(&store, name), is_calling) {
            (Some(Extern::Func(func)), true) => {
                let ty = func.ty(&store);
                let params = Vec::from_iter(ty.params().iter().map(&mut value));
                let mut results = vec![Val::I32(0); ty.results().len()];
                let outcome = match func.call(&mut store, &params, &mut results) {
                    Ok(()) => Ok(results.iter().map(bits).collect()),
                    Err(error) => Err(match error.as_trap_code() {
                        Some(TrapCode::UnreachableCodeReached) => "Unreachable".to_owned(),
                        Some(trap) => format!("{trap:?}"),
                        None => error.to_string(),
                    }),
                };
                events.push(Event::Call(name.into(), outcome));
            }
            (Some(Extern::Global(global)), false) => {
                events.push(Event::Global(name.into(), bits(&global.get(&store))));
            }
            (Some(Extern::Table(table)), false) => {
                let elements = (0..).map_while(|index| table.get(&store, index));
                let elements = elements.map(|element| bits(&element.into()));
                events.push(Event::Table(name.into(), elements.collect()));
            }
            (Some(Extern::Memory(memory)), false) => memories.push(memory.data(&store).to_vec()),
            _ => {}
        }
    }
    Behaviour { events, memories }
}
