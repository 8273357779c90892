//! Whole programs on each back end.

use std::cell::OnceCell;
use std::fs;

use criterion::{BatchSize, Criterion, SamplingMode};
use vmfast::{Module, Val};

use crate::support::Guest;
use crate::{WasmiGuest, back_ends, wasm};

/// The other samples end too soon to say anything about dispatch.
const PROGRAMS: &[(&str, &str)] = &[
    ("bytecode", "count.vasm"),
    ("bytecode", "fib.vasm"),
    ("bytecode", "machine.vasm"),
    ("bytecode", "mandelbrot.vasm"),
    ("bytecode", "sieve.vasm"),
    ("bytecode", "sort.vasm"),
    ("bytecode", "fib.wat"),
    ("benches/programs", "matrix.wat"),
];

pub fn bench(criterion: &mut Criterion) {
    for (folder, name) in PROGRAMS {
        let path = format!("{folder}/{name}");
        let mut group = criterion.benchmark_group(format!("run/{name}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        let first = OnceCell::new();
        let check = |results: &[Val]| assert_eq!(results, first.get_or_init(|| results.to_vec()));

        for (back_end, engine) in back_ends() {
            let module = Module::from_file(&engine, &path).unwrap();
            group.bench_function(back_end, |bencher| {
                let guest = || Guest::new(&engine, &module, "main");
                let run = |guest: &mut Guest| check(guest.call(&[]));
                bencher.iter_batched_ref(guest, run, BatchSize::PerIteration);
            });
        }
        if name.ends_with(".wat") {
            let engine = wasmi::Engine::default();
            let bytes = wasm(&fs::read_to_string(&path).unwrap());
            let module = wasmi::Module::new(&engine, bytes).unwrap();
            group.bench_function("wasmi", |bencher| {
                let guest = || WasmiGuest::new(&engine, &module);
                let run = |guest: &mut WasmiGuest| check(&[Val::I32(guest.call())]);
                bencher.iter_batched_ref(guest, run, BatchSize::PerIteration);
            });
        }
    }
}
