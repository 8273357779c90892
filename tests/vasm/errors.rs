//! What a wrong source is told.

use vmfast::Engine;

use crate::support::load;

#[track_caller]
fn assert_error(source: &str, place: &str, message: &str) {
    let report = load(&Engine::default(), source).unwrap_err().to_string();
    assert!(
        report.contains(message) && report.contains(&format!("test.vasm:{place}\n")),
        "{report}"
    );
}

#[test]
fn the_line_is_shown() {
    let report = load(&Engine::default(), ".func f() |   ldc.i4 1 |   frob 2 | .end").unwrap_err();
    let expected = "unknown instruction `frob`\n --> test.vasm:3:3\n  |\n3 |   frob 2\n  |   ^^^^";
    assert_eq!(report.to_string(), expected);
}

#[test]
fn wrong_instructions() {
    for (code, place, message) in [
        ("br nowhere", "2:4", "unknown label `nowhere`"),
        ("a: a: ret", "2:4", "`a` is defined twice"),
        ("bne a", "2:1", "spelled `bne.un`"),
        ("call g", "2:6", "unknown function `g`"),
        ("ldsfld f", "2:8", "unknown global `f`"),
        ("ldloc n", "2:7", "unknown local `n`"),
        ("ldloc.0", "2:1", "there is no local 0"),
        ("ldarg 1", "2:1", "there is no argument 1"),
        ("ldc.i4", "2:7", "expected a number"),
        ("ldc.i4 N", "2:8", "unknown constant `N`"),
        ("ldc.i4 12x", "2:8", "`12x` is not a number"),
        ("ldc.i4 1.5", "2:8", "expected an integer"),
        ("ldc.i4 4294967296", "2:8", "out of range"),
        ("ldc.r4 1e39", "2:8", "too large for f32"),
        ("ldc.r8 1e999", "2:8", "too large"),
        ("ldc.r8 1.5 * 2", "2:8", "only integers"),
        ("ldc.i4 1 / 0", "2:8", "division by zero"),
        ("ldc.i4 (1", "2:10", "expected `)`"),
        ("ldc.i4 'ab'", "2:8", "one character"),
        (&format!("ldc.i4 {}", "(".repeat(100_000)), "2:8", "nested too deeply"),
        ("ldstr 5", "2:7", "expected a string"),
        ("ldstr \"a", "2:7", "closing \" is missing"),
        ("ldstr \"\\é\"", "2:8", "unknown escape"),
        ("ret 1", "2:5", "expected the end of the line, found `1`"),
        ("@", "2:1", "expected an instruction"),
        ("pop", "2:1", "too few values"),
        ("ldarg.0 | ldc.r8.1 | add", "4:1", "on the stack, found [i32, f64]"),
        ("ldc.i8.1 | call f", "3:1", "expected [i32] on the stack, found [i64]"),
        ("ldarg.0 | ret", "3:1", "returns nothing, but the stack holds [i32]"),
        ("a: ldarg.0 | br a", "3:1", "the stacks differ"),
        ("nop", "2:1", "past the end"),
        ("br a | a:", "2:1", "past the end"),
        ("", "1:7", "past the end"),
        (".maxstack 0 | ldarg.0 | pop | ret", "2:1", "needs a stack of 1"),
        (&("ldarg.0 | ".repeat(257) + "br a | a: unreachable"), "259:1", "over 256 values"),
    ] {
        assert_error(&format!(".func f(i32 n) | {code} | .end"), place, message);
    }
}

#[test]
fn wrong_declarations() {
    for (source, place, message) in [
        ("ret", "1:1", "outside any `.func`"),
        (".end", "1:1", "outside any `.func`"),
        (".fun f()", "1:1", "unknown directive"),
        (".func f", "1:8", "expected `(`"),
        (".func f(int)", "1:9", "expected a type"),
        (".func f() | ret", "1:7", "`f` has no `.end`"),
        (".func f() | .func g()", "1:7", "`f` has no `.end`"),
        (".func \"\\xff\"()", "1:7", "must be UTF-8"),
        (&format!(".func f({})", "i32 ".repeat(1001)), "1:7", "at most 1000"),
        (".const a 1 | .global i32 a", "2:13", "defined twice"),
        (".memory 1 | .memory 1", "2:1", "declared twice"),
        (".memory 2, 1", "1:1", "a maximum no lower"),
        (".memory 65537", "1:9", "out of range"),
        (".memory 1 | .space s 70000", "1:1", "at least 2"),
        (".space s 0xFFFFFFFF", "1:8", "does not fit"),
        (".space s 16 | .data d at 12, 1", "2:7", "overlaps"),
        (".data d 256", "1:9", "out of range"),
        (".data d 1 2", "1:11", "expected `,`"),
        (".more 1", "1:1", "must follow"),
    ] {
        assert_error(source, place, message);
    }
}

#[test]
fn every_start_of_a_source_loads_or_is_located() {
    let source = include_str!("../../bytecode/wasi.vasm").replace("Hello", "é\\u{e9}\\x41");
    for (end, _) in source.char_indices() {
        if let Err(error) = load(&Engine::default(), &source[..end]) {
            assert!(error.to_string().contains("test.vasm:"), "{error}");
        }
    }
}
