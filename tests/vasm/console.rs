//! The host functions for printing and reading.

use crate::support::{Ran, dir_with, vmfast};

fn run(code: &str, input: &str) -> Ran {
    let source = format!(".func main() | .locals i32 | {code} | ret | .end | .space buffer 8");
    vmfast(dir_with(&source).path(), "run a.vasm", input)
}

#[test]
fn numbers_are_read_and_printed() {
    for (ty, input) in [("i32", "-7"), ("i64", "5000000000"), ("f32", "0.1"), ("f64", "-2.5")] {
        let code = format!("call read_{ty} | call print_{ty} | call read_{ty} | call println_{ty}");
        assert_eq!(run(&code, &format!(" {input}\r\n\t{input}")).out, format!("{input}{input}\n"));
    }
}

#[test]
fn text_is_printed() {
    let code = r#"ldc.i4 'a' | call print_char | ldc.i4 'b' | call println_char
        ldstr "\u{e9};" | call print_str | ldstr "d" | call println_str | call println
        ldstr "ef" | ldc.i4.1 | call print_bytes | ldstr "gh" | ldc.i4.2 | call println_bytes"#;
    assert_eq!(run(code, "").out, "ab\né;d\n\negh\n");
}

#[test]
fn characters_and_lines_are_read_to_the_end() {
    assert_eq!(run(&"call read_char | call println_i32 | ".repeat(2), "a").out, "97\n-1\n");
    let line = "ldc.i4 buffer | ldc.i4.8 | call read_line | call print_i32 | ldc.i4 buffer | call println_str | ";
    assert_eq!(run(&line.repeat(5), "ab\r\n\n123456789").out, "2ab\n0\n71234567\n289\n-1\n");
}

#[test]
fn wrong_input_and_wrong_addresses_trap() {
    for (code, input, message) in [
        ("call read_i32 | pop", "1x", "expected an i32 in the input, found `1x`"),
        ("call read_f64 | pop", " ", "found the end"),
        ("ldc.i4.m1 | call print_str", "", "out of bounds"),
        ("ldc.i4.8 | ldc.i4.m1 | call print_bytes", "", "out of bounds"),
    ] {
        let ran = run(code, input);
        assert!(ran.status == 134 && ran.err.contains(message), "{}", ran.err);
    }
}

#[test]
fn output_is_complete_at_a_trap() {
    let ran = run(
        "a: ldloc.0 | call println_i32 | ldloc.0 | ldc.i4.1 | add | dup | stloc.0 | ldc.i4 20000 | blt a | unreachable",
        "",
    );
    assert_eq!(
        (ran.status, ran.out),
        (134, String::from_iter((0..20000).map(|n| format!("{n}\n"))))
    );
}

#[test]
fn output_keeps_its_order_with_wasi_and_is_complete_at_exit() {
    let print = |text| format!("ldstr \"{text}\" | call print_str | ");
    let source = include_str!("../../bytecode/wasi.vasm")
        .replace("main()\n", &format!("main()\n{}", print("before ")))
        .replace("pop\n", &format!("pop\n{}", print("after")));
    let ran = vmfast(dir_with(&source).path(), "run a.vasm", "");
    assert_eq!((ran.status, &*ran.out), (3, "before Hello from WASI\nafter"));
}

#[test]
fn a_prompt_is_written_before_its_answer_is_read() {
    use vmfast::{Engine, Linker, Store, wasi};
    let source = ".func main() -> i32 | ldc.i4.7 | call println_i32 | call read_i32 | ret | .end";
    // The guest reads back what it has printed by then.
    let file = tempfile::NamedTempFile::new().unwrap();
    let streams = wasi::Wasi::new().stdout(file.reopen().unwrap()).stdin(file.reopen().unwrap());
    let (engine, mut linker) = (Engine::default(), Linker::new());
    wasi::console::add_to_linker(&mut linker, |wasi| wasi);
    let mut store = Store::new(&engine, streams);
    let instance =
        linker.instantiate(&mut store, &crate::support::load(&engine, source).unwrap()).unwrap();
    let main = instance.get_typed_func::<(), i32>(&store, "main").unwrap();
    assert_eq!(main.call(&mut store, ()).unwrap(), 7);
}
