//! Counts the machine instructions that each interpreter takes. Run by scripts/instruction_counts.py.

#![allow(missing_docs, reason = "iai-callgrind's macros generate public items")]

mod support;

use iai_callgrind::{
    Callgrind, LibraryBenchmarkConfig, library_benchmark, library_benchmark_group, main,
};
use support::Guest;
use vmfast::Val::{F64, I32, I64};
use vmfast::{Dispatch, Engine, Levers, Module, Val};

struct Call {
    guest: Guest,
    args: Vec<Val>,
}

/// Makes the call once beforehand. Predecoding and growing the stack are then over, and with them
/// nearly all use of the C library and all of hash seeds, whose counts differ between machines.
fn warm(engine: &Engine, path: &str, name: &str, args: &[Val]) -> Call {
    let mut guest = Guest::new(engine, &Module::from_file(engine, path).unwrap(), name);
    guest.call(args);
    Call { guest, args: args.to_vec() }
}

macro_rules! back_ends {
    ($($name:ident: $engine:expr,)*) => {
        $(
            #[library_benchmark(setup = warm)]
            #[bench::fib(&$engine, "bytecode/fib.wat", "fib", &[I32(22)])]
            #[bench::machine(&$engine, "bytecode/machine.vasm", "total_steps", &[I64(300)])]
            #[bench::mandelbrot(
                &$engine, "bytecode/mandelbrot.vasm", "steps_left", &[F64(0.1), F64(0.1), I32(50_000)]
            )]
            #[bench::matrix(&$engine, "benches/programs/matrix.wat", "square", &[I32(40)])]
            #[bench::sieve(&$engine, "bytecode/sieve.vasm", "primes_below", &[I32(50_000)])]
            #[bench::sort(&$engine, "bytecode/sort.vasm", "median_of", &[I32(5_000)])]
            fn $name(mut call: Call) -> Call {
                call.guest.call(&call.args);
                // Handed back, so that freeing it is not counted.
                call
            }
        )*
        library_benchmark_group!(name = back_ends; benchmarks = $($name),*);
    };
}

back_ends! {
    dispatch_match: support::engine(Dispatch::Match, Levers::ALL),
    dispatch_table: support::engine(Dispatch::Table, Levers::ALL),
    dispatch_threaded: support::engine(Dispatch::Threaded, Levers::ALL),
    dispatch_threaded_opt0: support::engine(Dispatch::Threaded, Levers::NONE),
}

main!(
    config = LibraryBenchmarkConfig::default().tool(Callgrind::with_args(["--cache-sim=no"]));
    library_benchmark_groups = back_ends
);
