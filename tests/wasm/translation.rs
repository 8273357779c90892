//! The mistakes that a translator from stack code to registers is prone to, and that the
//! specification's scripts let through.

use vmfast::{Caller, Linker};

use crate::support::*;

/// How many values are carried: few are moved one by one, and many all at once.
const COUNTS: [i32; 6] = [1, 2, 4, 5, 9, 70];

fn i32s(count: i32) -> String {
    "i32 ".repeat(count as usize)
}

/// Pushes 1 to `count`, as constants and as computed values in turn. `$zero` must be zero.
fn push_numbers(count: i32) -> String {
    words((1..=count).map(|n| match n % 3 {
        0 => format!("(i32.const {n})"),
        _ => format!("(i32.add (local.get $zero) (i32.const {n}))"),
    }))
}

#[test]
fn a_local_is_overwritten_while_its_old_value_is_on_the_stack() {
    check_func(
        "(param i32) (result i32 i32) local.get 0 (local.set 0 (i32.const 9)) local.get 0",
        &[(&[1], "1 9")],
    );
    check_func(
        "(param i32) (result i32)
         local.get 0 (local.set 0 (i32.mul (local.get 0) (i32.const 10))) local.get 0 i32.sub",
        &[(&[2], "-18")],
    );
}

#[test]
fn a_local_is_overwritten_on_one_path() {
    for write in [
        "(if (local.get 1) (then (local.set 0 (i32.const 9))))",
        "(if (i32.eqz (local.get 1)) (then) (else (local.set 0 (i32.const 9))))",
        "(block (br_if 0 (i32.eqz (local.get 1))) (local.set 0 (i32.const 9)))",
        "(block (block (br_table 1 0 (local.get 1))) (local.set 0 (i32.const 9)))",
    ] {
        let body = format!("(param i32 i32) (result i32 i32) local.get 0 {write} local.get 0");
        check_func(&body, &[(&[1, 0], "1 1"), (&[2, 1], "2 9")]);
    }
}

#[test]
fn a_local_is_overwritten_in_a_loop() {
    check_func(
        "(param i32) (result i32 i32) local.get 0
         (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))) local.get 0",
        &[(&[5], "5 0")],
    );
}

#[test]
fn a_local_is_overwritten_far_above_its_old_value() {
    for count in [31, 32, 33, 100] {
        let (gets, adds) = ("local.get 0 ".repeat(count), "i32.add ".repeat(count));
        let body = format!("(param i32) (result i32) {gets} (local.tee 0 (i32.const 1000)) {adds}");
        check_func(&body, &[(&[1], &(1000 + count).to_string())]);
    }
}

#[test]
fn chains_of_tees() {
    check_func(
        "(param i32 i32 i32) (result i32 i32 i32 i32 i32 i32)
         local.get 1 local.get 2
         (i32.add (local.get 0) (i32.const 10)) local.tee 1 local.tee 2 local.tee 0
         (local.set 0 (i32.const 7)) local.get 0 local.get 1 local.get 2",
        &[(&[1, 2, 3], "2 3 11 7 11 11")],
    );
    check_func(
        "(param f64) (result f64)
         (f64.sub (local.tee 0 (f64.add (local.get 0) (f64.const 1)))
                  (local.tee 0 (f64.mul (local.get 0) (f64.const 10))))",
        &[(&[1], "-18")],
    );
}

#[test]
fn branches_copy_overlapping_values() {
    let branches = [
        "br 0",
        "(br_if 0 (i32.eqz (local.get $zero))) unreachable",
        "(br_table 0 0 (i32.const 1))",
    ];
    for count in COUNTS {
        for branch in branches.into_iter().chain(["return"]) {
            let (types, numbers) = (i32s(count), push_numbers(count));
            let body = format!(
                "(param $zero i32) (result {types})
                 (block (result {types}) (i32.clz (local.get $zero)) {numbers} {branch})"
            );
            check_func(&body, &[(&[0], &words(1..=count))]);
        }
    }
}

#[test]
fn a_branch_that_is_not_taken_leaves_its_values_alone() {
    for count in COUNTS {
        let (types, numbers) = (i32s(count), push_numbers(count));
        let body = format!(
            "(param $zero i32) (result i32 {types})
             (block (result {types})
               (i32.clz (local.get $zero)) {numbers} (br_if 0 (local.get $zero)) return)
             unreachable"
        );
        check_func(&body, &[(&[0], &format!("32 {}", words(1..=count)))]);
    }
}

#[test]
fn results_overwrite_the_arguments_that_they_come_from() {
    for count in COUNTS {
        let (types, gets) =
            (i32s(count), words((0..count).rev().map(|n| format!("local.get {n}"))));
        let body = format!("(param {types}) (result {types}) {gets}");
        check_func(&body, &[(&Vec::from_iter(1..=count), &words((1..=count).rev()))]);
    }
}

#[test]
fn a_loop_swaps_its_parameters() {
    check_func(
        "(param $n i32) (result i32 i32) (local $a i32) (local $b i32)
         i32.const 1 i32.const 2
         (loop (param i32 i32) (result i32 i32)
           local.set $b local.set $a local.get $b local.get $a
           (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))",
        &[(&[1], "2 1"), (&[2], "1 2"), (&[5], "2 1")],
    );
}

#[test]
fn the_targets_of_a_table_have_different_heights() {
    check_func(
        "(param i32) (result i32)
         (block (result i32) i32.const 100
           (block (result i32) (i32.add (local.get 0) (i32.const 20))
             (block (result i32) i32.const 9 i32.const 3 (br_table 0 1 2 0 3 (local.get 0)))
             i32.add)
           i32.add)",
        &[(&[0], "123"), (&[1], "103"), (&[2], "3"), (&[3], "126"), (&[4], "3"), (&[-1], "3")],
    );
}

#[test]
fn the_index_of_a_table_survives_the_copies() {
    // Results go where the arguments are, and the index is one of those.
    check_func(
        "(param i32 i32) (result i32 i32)
         (block (result i32 i32) i32.const 1 i32.const 0 (br_table 0 1 (local.get 0)))
         i32.const 10 i32.add",
        &[(&[0, 0], "1 10"), (&[1, 0], "1 0")],
    );
    check_func(
        "(param i32) (result i32) (local $turns i32)
         (block (result i32) local.get 0
           (loop (param i32) (result i32) local.set 0
             (local.set $turns (i32.add (local.get $turns) (i32.const 1)))
             (br_table 1 0 (i32.sub (local.get 0) (i32.const 1)) (local.get 0))))
         local.get $turns i32.add",
        &[(&[0], "0"), (&[3], "3")],
    );
}

#[test]
fn an_if_has_parameters_and_no_else() {
    check_func(
        "(param i32 i32) (result i32 i32) local.get 0 i32.const 5
         (if (param i32 i32) (result i32 i32) (local.get 1)
           (then (local.set 0 (i32.const 9)) i32.add local.get 0))",
        &[(&[1, 0], "1 5"), (&[1, 1], "6 9")],
    );
    check_func(
        "(param i32) (result i32) (i32.mul (local.get 0) (i32.const 2))
         (if (param i32) (result i32) (i32.gt_s (local.get 0) (i32.const 3))
           (then i32.const 7 br 0))",
        &[(&[3], "6"), (&[4], "7")],
    );
}

#[test]
fn memory_moves_when_it_grows() {
    let mut linker = Linker::new();
    linker.func_wrap("host", "grow", |mut caller: Caller<'_, ()>, pages: u32| {
        let memory = caller.get_export("memory").unwrap().into_memory().unwrap();
        memory.grow(&mut caller, pages)
    });
    for grow in ["memory.grow", "call $guest", "call $host", "call $nested"] {
        let text = format!(
            r#"(module (import "host" "grow" (func $host (param i32) (result i32)))
                 (memory (export "memory") 1)
                 (func $guest (param i32) (result i32) (memory.grow (local.get 0)))
                 (func $nested (param i32) (result i32) (call $host (local.get 0)))
                 (func (export "f") (result i32 i32) (local $last i32)
                   (loop
                     (i32.store (i32.const 8) (i32.add (i32.load (i32.const 8)) (i32.const 1)))
                     (drop ({grow} (memory.size)))
                     (local.set $last (i32.sub (i32.shl (memory.size) (i32.const 16)) (i32.const 4)))
                     (i32.store (local.get $last) (memory.size))
                     (br_if 0 (i32.lt_u (memory.size) (i32.const 256))))
                   (i32.load (i32.const 8)) (i32.load (local.get $last))))"#
        );
        on_every_backend(|engine| {
            assert_eq!(Guest::linked(engine, &linker, &text).call("f", &[]).unwrap(), "8 256");
        });
    }
}

#[test]
fn locals_start_at_zero_on_a_dirty_stack() {
    let dirty = words((0..400).map(|n| format!("(local.set {n} (i64.const -1))")));
    for count in [1, 6, 7, 128, 129, 300] {
        // Every third local is written on a path that is not taken.
        let set = |n| format!("(local.set {n} (i64.const 1))");
        let (skipped, locals) = (words((1..=count).step_by(3).map(set)), "i64 ".repeat(count));
        let sum = words((1..=count).map(|n| format!("local.get {n} i64.or")));
        let text = format!(
            r#"(module (func $dirty (local {}) {dirty})
                 (func $read (param i32) (result i64) (local {locals})
                   (if (local.get 0) (then {skipped})) i64.const 0 {sum})
                 (func (export "f") (result i64) call $dirty (call $read (i32.const 0))))"#,
            "i64 ".repeat(400)
        );
        check(&text, &[(&[], "0"), (&[], "0")]);
    }
}

/// Checks loops that keep `$x` and `$y` in registers and do `interruption` in each turn.
fn check_float_loop(interruption: &str) {
    for ty in ["f32", "f64"] {
        let text = r#"(module (memory 1) (table funcref (elem $busy))
            (func $busy (result FLOAT) (local $a FLOAT) (local $b FLOAT) (local $n i32)
              (loop
                (local.set $a (FLOAT.add (local.get $a) (FLOAT.const 3)))
                (local.set $b (FLOAT.add (FLOAT.mul (local.get $a) (local.get $a)) (local.get $b)))
                (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 2))))
              local.get $b)
            (func (export "f") (param $n i32) (result FLOAT FLOAT) (local $x FLOAT) (local $y FLOAT)
              (block $done (loop $again
                (local.set $y (FLOAT.add (FLOAT.mul (local.get $x) (local.get $x)) (local.get $y)))
                (local.set $x (FLOAT.add (local.get $x) (FLOAT.const 1)))
                INTERRUPTION
                (local.set $y (FLOAT.add (FLOAT.mul (local.get $x) (local.get $y)) (local.get $x)))
                (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
              local.get $x local.get $y))"#;
        let text = text.replace("INTERRUPTION", interruption).replace("FLOAT", ty);
        check(&text, &[(&[1], "1 1"), (&[3], "3 33")]);
    }
}

#[test]
fn float_locals_survive_what_a_loop_does() {
    for interruption in [
        "",
        "(drop (call $busy))",
        "(drop (call_indirect (result FLOAT) (i32.const 0)))",
        "(local.set $x (FLOAT.add (local.get $x) (FLOAT.sub (call $busy) (FLOAT.const 45))))",
        "(memory.fill (i32.const 0) (i32.const 1) (i32.const 999))",
        "(memory.copy (i32.const 0) (i32.const 1) (i32.const 999))",
        "(drop (memory.grow (i32.const 1)))",
        "(local.set $x (FLOAT.nearest (local.get $x)))",
        "(br_if $done (i32.gt_u (local.get $n) (i32.const 9)))",
        "(block (br_table 0 0 0 0 $done (local.get $n)))",
        "(if (i32.eqz (local.get $n)) (then (return (local.get $y) (local.get $x))))",
    ] {
        check_float_loop(interruption);
    }
}

#[test]
fn float_locals_are_current_after_an_early_exit() {
    check_func(
        "(param $limit f64) (result f64 f64) (local $x f64) (local $y f64)
         (block (loop
           (local.set $x (f64.add (local.get $x) (f64.const 1)))
           (br_if 1 (f64.gt (local.get $y) (local.get $limit)))
           (local.set $y (f64.add (f64.mul (local.get $x) (local.get $x)) (local.get $y)))
           br 0))
         local.get $x local.get $y",
        &[(&[-1], "1 0"), (&[10], "4 14")],
    );
}

#[test]
fn a_return_from_a_loop_puts_another_type_where_a_float_argument_is() {
    for product in ["(local.get $x) (local.get $x)", "(local.get $x) (local.get $ten)"] {
        let body = format!(
            "(param $x f64) (param $ten f64) (param $n i32) (result f32 i32) (local $square f64)
             (local $z f32)
             (loop $again
               (if (i32.eqz (local.get $n)) (then (return (local.get $z) (i32.const 0))))
               (local.set $square (f64.mul {product}))
               (local.set $z (f32.demote_f64 (local.get $square)))
               (local.set $n (i32.sub (local.get $n) (i32.const 1)))
               br $again)
             unreachable"
        );
        check_func(&body, &[(&[10, 10, 3], "100 0")]);
    }
}

#[test]
fn jumps_are_threaded_through_a_table_with_a_constant_index() {
    // States 0, 2, 1 and then one past the table. `$seen` is first written in state 2, but the
    // argument can skip that.
    check(
        r#"(module (func $dirty (local i64 i64 i64)
             (local.set 0 (local.tee 1 (local.tee 2 (i64.const -1)))))
           (func $machine (param $state i32) (result i32 i32 i32) (local $trace i32) (local $seen i32)
             (loop $next (block $end (block $two (block $one (block $zero
               (br_table $zero $one $two $end (local.get $state)))
               (local.set $trace (i32.const 5)) (local.set $state (i32.const 2)) br $next)
               (local.set $trace (i32.add (i32.mul (local.get $trace) (i32.const 10)) (local.get $seen)))
               (local.set $state (i32.const -1)) br $next)
               (local.set $seen (i32.const 7)) (local.set $state (i32.const 1)) br $next))
             local.get $trace local.get $seen local.get $state)
           (func (export "f") (param i32) (result i32 i32 i32)
             call $dirty (call $machine (local.get 0))))"#,
        &[(&[0], "57 7 -1"), (&[1], "0 0 -1"), (&[2], "7 7 -1"), (&[3], "0 0 3")],
    );
}

#[test]
fn a_constant_in_another_local_threads_no_jump() {
    check_func(
        "(result i32) (local $state i32) (local $other i32)
         (loop $next (block $one (block $zero (br_table $zero $one (local.get $state)))
           (if (local.get $other) (then (return (i32.const 5))))
           (local.set $other (i32.const 1)) br $next))
         i32.const 6",
        &[(&[], "5")],
    );
}

#[test]
fn branches_span_more_than_16_bits() {
    let steps = "(local.set 1 (i32.add (local.get 1) (i32.const 1)))".repeat(66_000);
    let text = format!(
        r#"(module (func (export "f") (param i32) (result i32) (local i32)
             (block (loop (br_if 1 (i32.eqz (local.get 0))) {steps}
               (local.set 0 (i32.sub (local.get 0) (i32.const 1))) br 0))
             local.get 1))"#
    );
    check(&text, &[(&[0], "0"), (&[2], "132000")]);
}

#[test]
fn a_function_has_50_000_locals() {
    let body = format!(
        "(param i64) (result i64) (local {})
         (local.set 49999 (i64.add (local.get 49999) (local.get 0)))
         (i64.add (local.get 49999) (local.get 32768))",
        "i64 ".repeat(49_999)
    );
    check_func(&body, &[(&[3], "3"), (&[4], "4")]);
}

#[test]
fn blocks_nest_deeply() {
    const DEPTH: usize = 20_000;
    let open = "i32.const 1 block (result i32) ".repeat(DEPTH);
    let close = "end i32.add ".repeat(DEPTH);
    let body = format!(
        "(param i32) (result i32) {open} i32.const 0 local.get 0 br_table 0 {} {close}",
        DEPTH - 1
    );
    check_func(&body, &[(&[0], "20000"), (&[1], "1")]);
}

#[test]
fn locals_are_written_above_a_tall_stack() {
    // Searching the whole stack for each write would take many minutes.
    const HEIGHT: usize = 100_000;
    let (pushes, drops) = ("i32.const 0 ".repeat(HEIGHT), "drop ".repeat(HEIGHT));
    let writes = "i32.const 9 local.set 0 ".repeat(HEIGHT);
    let body =
        format!("(param i32) (result i32 i32) local.get 0 {pushes} {writes} {drops} local.get 0");
    check_func(&body, &[(&[1], "1 9")]);
}
