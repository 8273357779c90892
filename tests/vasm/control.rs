//! Jumps, variables and declarations.

use vmfast::Val;

use crate::support::outcome;

/// Checks the function `main(i32) -> i32` with the body `code` on arguments from 0 up.
#[track_caller]
fn assert_results(code: &str, expected: &[i32]) {
    let source = format!(".func main(i32 n) -> i32 | .locals i32 x, i32 y | {code} | .end");
    for (argument, expected) in (0..).zip(expected) {
        assert_eq!(outcome(&source, &[Val::I32(argument)]), expected.to_string(), "on {argument}");
    }
}

#[test]
fn values_stay_on_the_stack_across_jumps() {
    assert_results(
        "ldc.i4 10 | ldarg n | dup | brtrue a | pop | ldc.i4.7 | a: sub | ret",
        &[3, 9, 8],
    );
    let many = "ldarg n | ldc.i4.1 | ".repeat(20)
        + "ldarg n | brtrue a | neg | a: nop | "
        + &"add | ".repeat(39);
    assert_results(&(many + "ret"), &[18, 40]);
}

#[test]
fn switch_carries_the_stack_and_goes_on_when_out_of_range() {
    let code = "ldarg n | dup | ldc.i4.1 | sub | switch (a, b, a) | ret | a: neg | ret | b: dup | mul | ret";
    assert_results(code, &[0, -1, 4, -3, 4]);
    assert_results("ldarg n | dup | switch () | ret", &[0, 1]);
}

#[test]
fn an_old_value_on_the_stack_outlives_a_store() {
    assert_results("ldarg n | ldc.i4.5 | starg n | ldarg n | sub | ret", &[-5, -4]);
    assert_results(
        "ldarg n | ldarg n | brfalse a | ldc.i4.5 | starg n | a: ldarg n | sub | ret",
        &[0, -4],
    );
    assert_results(
        "ldarg n | a: ldarg n | ldc.i4.1 | add | dup | starg n | ldc.i4.5 | blt a | ret",
        &[0, 1],
    );
    assert_results(
        "ldarg n | dup | stloc x | dup | stloc y | ldc.i4.8 | stloc x | ldloc y | add | ret",
        &[0, 2],
    );
}

#[test]
fn a_label_between_two_instructions_keeps_them_apart() {
    assert_results(
        "ldc.i4.3 | ldc.i4.4 | ldarg n | brtrue a | pop | dup | a: stloc x | ldloc x | add | ret",
        &[6, 7],
    );
    assert_results(
        "ldc.i4.0 | ldarg n | brtrue a | ldc.i4.0 | ceq | a: brtrue b | ldc.i4.5 | ret | b: ldc.i4.6 | ret",
        &[6, 5],
    );
}

#[test]
fn a_label_may_be_reached_only_from_below() {
    assert_results("br b | a: ldloc x | add | ret | b: ldarg n | br a", &[0, 1]);
}

#[test]
fn code_that_cannot_be_reached_is_left_out() {
    assert_results("ldarg n | ret | add | a: pop | br a", &[0, 1]);
}

#[test]
fn locals_start_at_zero_on_irreducible_flow() {
    let source =
        ".func dirty() | .locals i32 i32 | ldc.i4.7 | stloc.0 | ldc.i4.7 | stloc.1 | ret | .end
        .func twisted(i32) -> i32 | .locals i32 x, i32 y
          ldarg.0 | brtrue second | ldc.i4.5 | stloc x
          first: ldloc y | brfalse second | ldloc x | ret
          second: ldc.i4.1 | stloc y | br first
        .end
        .func main(i32) -> i32 | call dirty | ldarg.0 | call twisted | ret | .end";
    assert_eq!([0, 1].map(|n| outcome(source, &[Val::I32(n)])), ["5", "0"]);
}

#[test]
fn variables_go_by_number_short_form_or_name() {
    let source = ".func main(i32 a, i64 b) -> (i64, f64, i32) | .locals init (f64 x, int32 y)
        ldarg.s a | stloc.1 | ldc.r8.2 | stloc.s 0 | ldarg.1 | ldloc x | ldloc 1 | ret | .end";
    assert_eq!(outcome(source, &[Val::I32(3), Val::I64(4)]), "4 2 3");
}

#[test]
fn globals_constants_and_data_are_declared_anywhere() {
    let source = r#".func main() -> (i64, i32, i32, f64, i32)
          ldsfld g | ldc.i8 K | add | stsfld g | ldsfld g
          ldc.i4 d | ldind.i4 | ldc.i4 d + 4 | ldind.i2 | ldc.i4 d | ldind.r8 6 | ldc.i4 s | ret
        .end
        .const K = 2 | .global i64 g = 20 * K | .data d "a;", 1, 0, i16 -2 | .more f64 0.5 | .space s at 64, K"#;
    assert_eq!(outcome(source, &[]), "42 80737 -2 0.5 64");
}

#[test]
fn sources_may_be_saved_in_any_usual_way() {
    for end in ["\r\n", "\r", "\n"] {
        let source = "\u{feff}; note\n.FUNC main() -> I32\n\t.Locals\tI32\n\tLDLOC.0\n\tRET\n.END";
        assert_eq!(outcome(&source.replace('\n', end), &[]), "0");
    }
}

#[test]
fn a_function_may_be_large() {
    let body = "ldloc 69999 | ldc.i4.1 | add | stloc 69999 | ".repeat(20_000);
    let locals = "i32 ".repeat(70_000);
    let source = format!(
        ".func main() -> i32 | .locals {locals} | br z | a: {body} ldloc 69999 | ret | z: br a | .end"
    );
    assert_eq!(outcome(&source, &[]), "20000");
}
