//! Tags, `throw` and try regions.

use vmfast::*;

use crate::support::{assert_round_trip, dir_with, load, outcome, vmfast};

/// `raise` throws `A` with its argument if that is positive, and else `B`.
fn program(main: &str) -> String {
    format!(
        ".tag A(i32) | .tag B | .tag Wide(i64, f64) | .func raise(i32) | ldarg.0 | ldc.i4.0 | ble b \
         | ldarg.0 | throw A | b: throw B | .end | .func main(i32 n) -> i32 | .locals i32 x | {main} | .end"
    )
}

#[track_caller]
fn check(main: &str, cases: &[(i32, &str)]) {
    let source = program(main);
    for &(argument, expected) in cases {
        assert_eq!(outcome(&source, &[Val::I32(argument)]), expected, "{argument}");
    }
    assert_round_trip(&source);

    // `check` gives the predecoder's max stack, and `disasm` the image's.
    let dir = dir_with(&source);
    let [listing, text] =
        ["check a.vasm", "disasm a.vasm"].map(|args| vmfast(dir.path(), args, "").out);
    let predecoded = listing.lines().skip(1).filter_map(|line| line.split_whitespace().next());
    let stored = text.lines().filter_map(|line| line.strip_prefix("  .maxstack "));
    assert!(predecoded.eq(stored), "{listing}{text}");
}

#[test]
fn the_first_clause_that_matches_catches() {
    check(
        ".try { | ldarg n | call raise | ldc.i4.0 | } catch A { | } catch { | ldc.i4.m1 \
         | } catch B { | ldc.i4.8 | } | ret",
        &[(5, "5"), (0, "-1")],
    );
}

#[test]
fn a_handler_gets_every_value_and_nothing_else() {
    check(
        "ldc.r4.1 | .try { | ldc.i8 40 | ldc.r8 2.5 | throw Wide | } catch Wide { | conv.i8 | add \
         | conv.i4 | ret | }",
        &[(0, "42")],
    );
}

#[test]
fn leave_empties_the_stack() {
    check(
        ".try { | ldarg n | throw A | } catch A { | ldc.r8.1 | leave.s out | } | out: ldc.i4.3 | ret",
        &[(1, "3")],
    );
}

#[test]
fn rethrow_keeps_its_exception_while_another_is_caught() {
    check(
        ".try { | .try { | ldarg n | call raise | unreachable | } catch { \
         | .try { | ldc.i4.7 | throw A | } catch A { | stloc x | } | rethrow | } \
         | } catch A { | ldloc x | add | ret | } catch B { | ldloc x | ret | }",
        &[(10, "17"), (0, "7")],
    );
}

#[test]
fn a_handler_may_come_first_and_a_jump_may_enter_a_region() {
    check(
        ".try from to end catch handler caught | ldarg n | brtrue inside | ldc.i4.4 | stloc x \
         | br from | caught: ldloc x | ret | from: nop | inside: throw B | end:",
        &[(0, "4"), (1, "0")],
    );
}

#[test]
fn a_reference_outlives_its_handler() {
    check(
        ".locals exnref e | .try { | ldarg n | call raise | } catch.ref { | stloc e | } \
         | .try { | ldloc e | throw.ref | } catch A { | ret | }",
        &[(6, "6")],
    );
}

#[test]
fn traps_are_not_caught() {
    check(".try { | unreachable | } catch { | ldc.i4.1 | ret | }", &[(0, "Unreachable")]);
}

#[test]
fn an_uncaught_exception_is_reported_with_its_line() {
    let ran = vmfast(dir_with(".tag T | .func main() | throw T | .end").path(), "run a.vasm", "");
    assert!(ran.err.contains("uncaught exception") && ran.err.contains("a.vasm:3"), "{}", ran.err);
}

#[test]
fn mistakes_are_explained() {
    for (main, message) in [
        ("throw C", "unknown tag `C`"),
        ("throw A", "expected [i32]"),
        ("rethrow", "outside any `catch`"),
        ("}", "closes no `.try`"),
        (".try { | nop | }", "expected `catch`"),
        (".try { | nop", "no closing `}`"),
        (".try { | nop | } catch A { | } | ldc.i4.0 | ret", "stacks differ"),
        (
            ".try a to c catch handler c | .try b to d catch handler c | a: nop | b: nop | c: throw B | d:",
            "ends after",
        ),
        (".global exnref g", "must be a number"),
    ] {
        let error = load(&Engine::default(), &program(main)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
