//! What each instruction computes.

use std::collections::BTreeSet;

use crate::support::{assert_round_trip, outcome};

/// A line is `instructions: operands = result; ...`. An operand's prefix gives its type: none for
/// `i32`, then `L`, `F` and `D`. A result that is a trap has the prefix `!` after that.
const CASES: &str = include_str!("mnemonics.txt");

fn typed(value: &str) -> (&str, &str, &str) {
    let prefixes = [("L", "i64", "i8"), ("F", "f32", "r4"), ("D", "f64", "r8"), ("", "i32", "i4")];
    let split = |(prefix, ty, suffix)| Some((ty, suffix, value.strip_prefix(prefix)?));
    prefixes.into_iter().find_map(split).unwrap()
}

/// Each case as the text of a function after its name, and the outcome that it must have.
fn cases() -> impl Iterator<Item = (String, &'static str)> {
    CASES.lines().filter_map(|line| line.split_once(": ")).flat_map(|(spellings, cases)| {
        let pairs = spellings
            .split(", ")
            .flat_map(move |code| cases.split("; ").map(move |case| (code, case)));
        pairs.map(|(code, case)| {
            let (operands, result) = case.split_once("= ").unwrap();
            let load = |(_, suffix, value)| format!("ldc.{suffix} {value} | ");
            let loads = String::from_iter(operands.split_whitespace().map(typed).map(load));
            let (ty, _, expected) = typed(result);
            let code = match code.starts_with('b') {
                true => format!("{code} yes | ldc.i4.0 | ret | yes: ldc.i4.1"),
                false => code.to_owned(),
            };
            (format!("() -> {ty} | {loads}{code} | ret | .end\n"), expected.trim_start_matches('!'))
        })
    })
}

#[test]
fn each_gives_its_result() {
    for (function, expected) in cases() {
        assert_eq!(outcome(&format!(".func main{function}"), &[]), expected, "{function}");
    }
}

#[test]
fn each_survives_disassembly() {
    let functions = cases().enumerate().map(|(index, (text, _))| format!(".func f{index}{text}"));
    assert_round_trip(&String::from_iter(functions));
}

/// The reference page is generated from the instruction table, so it misses none.
#[test]
fn each_in_the_reference_has_a_case() {
    let page = include_str!("../../docs/instructions.md");
    let (rows, sequences) = page.split_once("## Typed").unwrap().1.split_once("## ").unwrap();
    let column =
        |table: &'static str, index| table.lines().filter_map(move |row| row.split('|').nth(index));
    let listed = column(rows, 3)
        .chain(column(sequences, 1))
        .flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let tested = BTreeSet::from_iter(CASES.split([' ', ',', ':', '\n']));
    let missing = BTreeSet::from_iter(listed.filter(|mnemonic| !tested.contains(mnemonic)));
    assert!(missing.is_empty(), "{missing:?}");
}
