//! The programs in `bytecode/`. The long ones run at a small size unless the build is optimised.

use std::path::Path;

use crate::support::{assert_round_trip, vmfast};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bytecode");

#[track_caller]
fn output(args: &str, input: &str) -> String {
    let run = |dispatch| {
        vmfast(Path::new(SAMPLES), &format!("run --dispatch={dispatch} {args}"), input).out
    };
    let [reference, others @ ..] = ["match", "table", "threaded"].map(run);
    assert!(others.iter().all(|other| *other == reference), "{args}");
    reference
}

#[test]
fn each_prints_what_it_should() {
    for (args, expected) in [
        ("hello.vasm", "Hello, world!\n"),
        ("hello.wat", "Hello, world!\n"),
        ("wasi.vasm", "Hello from WASI\n"),
        ("exceptions.vasm", "42\n84\nfailed: cannot divide by 0\nfailed: cannot divide by -1\n"),
        ("--invoke fib fib.vasm 15", "610\n"),
        ("--invoke fib fib.wat 15", "610\n"),
        ("--invoke primes_below sieve.vasm 1000", "168\n"),
        ("--invoke median_of sort.vasm 1000", "58098231\n"),
        ("--invoke total_steps machine.vasm 100", "3142\n"),
    ] {
        assert_eq!(output(args, ""), expected, "{args}");
    }
    assert_eq!(output("gcd.vasm", "1071 462\n17 5\n"), "21\n1\n");
    let picture = output("--invoke draw mandelbrot.vasm 20", "");
    let rows = Vec::from_iter(picture.lines());
    assert!(rows.len() == 25 && rows.iter().eq(rows.iter().rev()), "{picture}");
    assert!(rows[12].starts_with("...#######") && !rows[0].contains("#####"), "{picture}");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "slow without optimisation")]
fn each_prints_what_it_should_at_full_size() {
    for (file, expected) in [
        ("count.vasm", "20000000\n"),
        ("fib.vasm", "832040\n"),
        ("sieve.vasm", "283146\n"),
        ("sort.vasm", "3917817\n"),
        ("machine.vasm", "2864311\n"),
    ] {
        assert_eq!(output(file, ""), expected, "{file}");
    }
}

#[test]
fn count_needs_a_stack_of_two() {
    let listing = vmfast(Path::new(SAMPLES), "check count.vasm", "").out;
    assert!(listing.lines().nth(1).unwrap().trim_start().starts_with("2 "), "{listing}");
}

#[test]
fn each_survives_disassembly() {
    let files = std::fs::read_dir(SAMPLES).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "vasm")) {
        assert_round_trip(&std::fs::read_to_string(file).unwrap());
    }
}
