//! Tail calls take no stack, wherever they lead.

use crate::support::guests;

#[test]
fn between_instances_and_with_differing_arguments() {
    for mut guest in guests(|config| config.frame_budget(1024)) {
        guest.load(
            r#"(table (export "table") 1 funcref)
               (func (export "wide") (param $n i32) (param f64 i64 i32 i32) (param $sum i32) (result i32)
                 (return_call_indirect (param i32 i32) (result i32)
                   (i32.sub (local.get $n) (i32.const 1))
                   (i32.add (local.get $sum) (i32.add (i32.trunc_f64_s (local.get 1)) (local.get 4)))
                   (i32.const 0)))"#,
        );
        guest.load(
            r#"(import "m" "table" (table 1 funcref))
               (import "m" "wide" (func $wide (param i32 f64 i64 i32 i32 i32) (result i32)))
               (import "host" "back" (func $back (param i32) (result i32)))
               (elem (i32.const 0) $narrow)
               (func $narrow (param $n i32) (param $sum i32) (result i32)
                 (if (i32.eqz (local.get $n)) (then (return_call $back (local.get $sum))))
                 (return_call $middle (local.get $sum) (i64.const 9) (local.get $n)))
               (func $middle (param i32 i64 i32) (result i32)
                 (return_call $wide (local.get 2) (f64.const 2) (local.get 1) (i32.const 0) (i32.const 1) (local.get 0)))
               (func (export "callback") (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
               (func $tail (export "tail") (param i32) (result i32) (return_call $narrow (local.get 0) (i32.const 0)))
               (func (export "nested") (param i32) (result i32)
                 (i32.add (i32.mul (local.get 0) (i32.const 10)) (call $tail (local.get 0))))"#,
        );
        assert_eq!(guest.call("tail", 2000).unwrap(), 6001);
        assert_eq!(guest.call("nested", 2000).unwrap(), 26001);
    }
}

#[test]
fn with_more_results_than_arguments() {
    for mut guest in guests(|config| config.frame_budget(1024)) {
        guest.load(
            r#"(func (export "three") (param i32 i32 i32 i32 i32) (result i32 i32 i32)
                 (local.get 4) (local.get 2) (local.get 0))"#,
        );
        guest.load(
            r#"(import "m" "three" (func $three (param i32 i32 i32 i32 i32) (result i32 i32 i32)))
               (func $spread (param i32) (result i32 i32 i32)
                 (return_call $three (local.get 0) (i32.const 0) (i32.const 20) (i32.const 0) (i32.const 300)))
               (func (export "run") (param i32) (result i32) (call $spread (local.get 0)) i32.sub i32.sub)"#,
        );
        assert_eq!(guest.call("run", 1).unwrap(), 281);
    }
}
