//! `vmfast build` and `vmfast disasm`.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::{assert_round_trip, dir_with, vmfast};

const DIVIDES: &str = ".func divide(i32) -> i32 | ldc.i4.1 | ldarg.0 | div | ret | .end
.func main() -> i32 | ldc.i4.0 | call divide | ret | .end";

#[test]
fn a_built_image_traps_with_names_and_lines() {
    let dir = dir_with(DIVIDES);
    assert_eq!(vmfast(dir.path(), "build a.vasm -o a.vmi", "").status, 0);
    for command in ["run a.vmi", "run --lazy a.vmi", "run a.vasm"] {
        let expected =
            "trap: integer divide by zero\n    0: divide at a.vasm:4\n    1: main at a.vasm:9\n";
        assert_eq!(vmfast(dir.path(), command, "").err, expected);
    }
}

#[test]
fn build_replaces_its_output_with_an_ordinary_file() {
    let dir = dir_with(DIVIDES);
    let output = dir.path().join("a.vmi");
    fs::write(&output, "old").unwrap();
    let old = fs::metadata(&output).unwrap();
    vmfast(dir.path(), "build a.vasm -o a.vmi", "");
    let new = fs::metadata(&output).unwrap();
    assert!(new.ino() != old.ino() && new.mode() == old.mode());
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
}

#[test]
fn build_explains_what_it_will_not_do() {
    let dir = dir_with(DIVIDES);
    fs::write(dir.path().join("b.wat"), "(module)").unwrap();
    fs::write(dir.path().join("c.txt"), "").unwrap();
    fs::hard_link(dir.path().join("a.vasm"), dir.path().join("link")).unwrap();
    vmfast(dir.path(), "build a.vasm -o a.vmi", "");
    for (args, status, message) in [
        ("a.vasm -o ./a.vasm", 2, "would replace the input"),
        ("a.vasm -o link", 2, "would replace the input"),
        ("a.vasm -o b.wat", 2, "named as a source"),
        ("b.wat -o b.vmi", 2, "builds to a .wasm"),
        ("a.vmi -o b.vmi", 1, "an image already"),
        ("c.txt -o b.vmi", 1, "only sources named"),
        ("none.vasm -o b.vmi", 1, "none.vasm: No such file"),
        ("a.vasm -o none/b.vmi", 1, "none/b.vmi: "),
    ] {
        let ran = vmfast(dir.path(), &format!("build {args}"), "");
        assert!(ran.status == status && ran.err.contains(message), "{args}: {}", ran.err);
    }
}

#[test]
fn odd_names_and_binary_data_survive_disassembly() {
    let bytes = Vec::from_iter((0..=255).map(|byte| byte.to_string())).join(", ");
    assert_round_trip(&format!(
        r#".import "a b" "\n" as "1st"(i32) | .import as as() | .global f32 "" = bits(0xFFA00001)
        .memory 2, 3 | .data data1 {bytes} | .data empty | .data at at 1000, "'"
        .func "\"é\u{{301}};\\\x1b"() -> (f32, i32) | ldstr "\0\xff" | call "1st" | ldsfld "" | ldc.i4 at | ret | .end
        .func memory() | call as | ret | .end"#
    ));
}

#[test]
fn a_wasm_module_is_printed_as_its_own_text() {
    let dir = dir_with("");
    fs::write(dir.path().join("a.wat"), include_str!("../../bytecode/fib.wat")).unwrap();
    vmfast(dir.path(), "build a.wat -o a.wasm", "");
    fs::write(dir.path().join("b.wat"), vmfast(dir.path(), "disasm a.wasm", "").out).unwrap();
    assert_eq!(vmfast(dir.path(), "run --invoke fib b.wat 10", "").out, "55\n");
}
