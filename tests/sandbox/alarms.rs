//! Deadlines and interrupts stop a guest that computes.

use vmfast::*;

use crate::support::{metered, noise};

/// Ways to run for ever. Some try to catch what stops them, or have the host ignore it.
const ENDLESS: [&str; 6] = [
    "(loop (br 0))",
    "(return_call $run (local.get 0))",
    "(loop $again (try_table (catch_all $again) (loop (br 0))))",
    "(loop $again (try_table (catch_all $again) (throw $tag)))",
    "(loop $again (try_table (catch_all $again) (drop (call $back (i32.const 0)))) (br 0))",
    "(loop (drop (call $swallow (i32.const 0))) (br 0))",
];

#[test]
fn nothing_outlasts_its_fuel_or_time() {
    for body in ENDLESS {
        for mut guest in metered() {
            guest.load(&format!(
                r#"(import "host" "back" (func $back (param i32) (result i32)))
                   (import "host" "swallow" (func $swallow (param i32) (result i32)))
                   (tag $tag)
                   (func (export "callback") (param i32) (result i32) (loop (br 0)) unreachable)
                   (func (export "same") (param i32) (result i32) (local.get 0))
                   (func $run (export "run") (param i32) (result i32) {body} unreachable)"#
            ));
            guest.assert_stoppable(|guest| guest.call("run", 0));
            assert_eq!(guest.call("same", 3).unwrap(), 3, "{body}");
            guest.store.set_fuel(1000).unwrap();
            assert_eq!(guest.trap("run", 0), Trap::OutOfFuel, "{body}");
        }
    }
}

#[test]
fn they_stop_a_start_function() {
    for mut guest in metered() {
        guest.assert_stoppable(|guest| guest.try_load("(func $f (loop (br 0))) (start $f)"));
    }
}

#[test]
fn they_stop_a_huge_fill_part_of_the_way() {
    for mut guest in metered().take(Dispatch::ALL.len()) {
        guest.load(
            r#"(memory (export "memory") 65535)
               (func (export "fill") (param i32) (result i32)
                 (memory.fill (i32.const 0) (i32.const 1) (i32.const 0xFFFF0000)) (i32.const 0))"#,
        );
        guest.assert_stoppable(|guest| guest.call("fill", 0));
        assert_eq!(guest.memory()[1 << 31], 0);
    }
}

#[test]
fn bulk_operations_are_exact_across_pauses() {
    const SIZE: usize = 9_000_001;
    const SEGMENT: usize = 2_200_000;
    let before = Vec::from_iter((0..160 << 16).map(noise));
    let segment = "abcdefghijk".repeat(SEGMENT / 11);
    for mut guest in metered().take(Dispatch::ALL.len()) {
        let func = |name: &str, op: &str, to: usize, from: usize| {
            format!(
                r#"(func (export "{name}") (param i32)
                     (memory.{op} (i32.const {to}) (i32.const {from}) (local.get 0)))"#
            )
        };
        let funcs = [
            func("up", "copy", 1003, 0),
            func("down", "copy", 0, 1003),
            func("fill", "fill", 5, 7),
            func("init", "init 0", 5, 0),
        ];
        guest.load(&format!(
            r#"(memory (export "memory") 160) (data "{segment}") {}"#,
            funcs.concat()
        ));
        for (name, size) in [("up", SIZE), ("down", SIZE), ("fill", SIZE), ("init", SEGMENT)] {
            let mut expected = before.clone();
            match name {
                "up" => expected.copy_within(..size, 1003),
                "down" => expected.copy_within(1003..1003 + size, 0),
                "fill" => expected[5..][..size].copy_from_slice(&vec![7; size]),
                _ => expected[5..][..size].copy_from_slice(segment.as_bytes()),
            }
            guest.memory().copy_from_slice(&before);
            guest.in_slices(name, size as i32);
            assert!(guest.memory() == expected, "{name}");
        }
    }
}
