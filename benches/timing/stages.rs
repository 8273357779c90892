//! The way from a module's bytes to its running code.

use criterion::BatchSize::PerIteration;
use criterion::{Criterion, Throughput};
use vmfast::{Config, Engine, Instance, Module, Store};
use wasmi::CompilationMode;

use crate::support::Guest;
use crate::{WasmiGuest, back_ends, wasm};

const FUNCTIONS: usize = 1000;

pub fn bench(criterion: &mut Criterion) {
    let bytes = &many_functions();
    load(criterion, "load", bytes, true);
    load(criterion, "verify", bytes, false);
    predecode(criterion, bytes);
    instantiate(criterion, bytes);
}

/// `main` calls every function, and each skips its body, so that a first call is all predecoding.
fn many_functions() -> Vec<u8> {
    let function = |index: usize| {
        let step = |offset: usize| {
            format!(
                "(local.set $sum (i32.add (i32.rotl (local.get $sum) (i32.const 5))
                                          (i32.load offset={offset} (local.get $n))))
                 (if (i32.lt_u (local.get $sum) (i32.const {index}))
                   (then (i32.store8 (local.get $n) (local.get $sum))))"
            )
        };
        let steps = String::from_iter((0..8).map(|number| step(4 * number)));
        format!(
            "(func (param $n i32) (result i32) (local $sum i32)
               (if (local.get $n) (then (loop $again {steps}
                 (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))
               (local.get $sum))"
        )
    };
    let each = |text: &dyn Fn(usize) -> String| String::from_iter((0..FUNCTIONS).map(text));
    wasm(&format!(
        r#"(module (memory 1) (data (i32.const 0) "{data}") (table funcref (elem {elements}))
             {functions} (func (export "main") (result i32) i32.const 0 {calls}))"#,
        data = "data".repeat(1024),
        elements = each(&|index| format!("{index} ")),
        functions = each(&function),
        calls = each(&|index| format!("call {index} ")),
    ))
}

fn load(criterion: &mut Criterion, name: &str, bytes: &[u8], lazy: bool) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Bytes(bytes.len() as u64));
    let engine = Engine::new(Config::new().lazy(lazy));
    group.bench_function("vmfast", |bencher| {
        bencher.iter(|| Module::new(&engine, bytes).unwrap());
    });
    let mode = if lazy { CompilationMode::Lazy } else { CompilationMode::LazyTranslation };
    // Its engine holds the code of every module that it ever loaded.
    let engine = || wasmi::Engine::new(wasmi::Config::default().compilation_mode(mode));
    group.bench_function("wasmi", |bencher| {
        let load = |engine| drop(wasmi::Module::new(&engine, bytes).unwrap());
        bencher.iter_batched(engine, load, PerIteration);
    });
}

fn predecode(criterion: &mut Criterion, bytes: &[u8]) {
    let mut group = criterion.benchmark_group("predecode");
    group.throughput(Throughput::Bytes(bytes.len() as u64));
    for (back_end, engine) in back_ends() {
        let guest = || Guest::new(&engine, &Module::new(&engine, bytes).unwrap(), "main");
        group.bench_function(back_end, |bencher| {
            bencher.iter_batched_ref(guest, |guest| guest.call(&[])[0], PerIteration);
        });
    }
    let guest = || {
        let engine = wasmi::Engine::default();
        WasmiGuest::new(&engine, &wasmi::Module::new(&engine, bytes).unwrap())
    };
    group.bench_function("wasmi", |bencher| {
        bencher.iter_batched_ref(guest, WasmiGuest::call, PerIteration);
    });
}

/// Includes making the store and dropping it.
fn instantiate(criterion: &mut Criterion, bytes: &[u8]) {
    let mut group = criterion.benchmark_group("instantiate");
    let engine = Engine::default();
    let module = Module::new(&engine, bytes).unwrap();
    group.bench_function("vmfast", |bencher| {
        bencher.iter(|| Instance::new(&mut Store::new(&engine, ()), &module, &[]).unwrap());
    });
    let engine = wasmi::Engine::default();
    let module = wasmi::Module::new(&engine, bytes).unwrap();
    group.bench_function("wasmi", |bencher| {
        let store = || wasmi::Store::new(&engine, ());
        bencher.iter(|| wasmi::Instance::new(store(), &module, &[]).unwrap());
    });
}
