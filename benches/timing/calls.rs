//! Calls between host and guest, in each direction.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use vmfast::{Linker, Module, Store};

use crate::{back_ends, wasm};

const MODULE: &str = r#"
    (module
      (import "host" "decrement" (func $decrement (param i32) (result i32)))
      (func (export "host-to-guest") (param $n i32) (result i32)
        (i32.sub (local.get $n) (i32.const 1)))
      (func (export "guest-to-host") (param $n i32) (result i32)
        (loop $again (br_if $again (local.tee $n (call $decrement (local.get $n)))))
        (local.get $n)))"#;

pub fn bench(criterion: &mut Criterion) {
    let bytes = wasm(MODULE);
    let decrement = |n: i32| n - 1;
    for (name, calls) in [("host-to-guest", 1), ("guest-to-host", 1000)] {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(calls as u64));

        for (back_end, engine) in back_ends() {
            let mut store = Store::new(&engine, ());
            let instance = Linker::new()
                .func_wrap("host", "decrement", decrement)
                .instantiate(&mut store, &Module::new(&engine, &bytes).unwrap())
                .unwrap();
            let func = instance.get_typed_func::<i32, i32>(&store, name).unwrap();
            group.bench_function(back_end, |bencher| {
                bencher.iter(|| func.call(&mut store, black_box(calls)).unwrap());
            });
        }

        let engine = wasmi::Engine::default();
        let module = wasmi::Module::new(&engine, &bytes).unwrap();
        let mut store = wasmi::Store::new(&engine, ());
        let import = wasmi::Func::wrap(&mut store, decrement);
        let instance = wasmi::Instance::new(&mut store, &module, &[import.into()]).unwrap();
        let func = instance.get_typed_func::<i32, i32>(&store, name).unwrap();
        group.bench_function("wasmi", |bencher| {
            bencher.iter(|| func.call(&mut store, black_box(calls)).unwrap());
        });
    }
}
