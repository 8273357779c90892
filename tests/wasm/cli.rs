//! The command line as a user meets it.

use crate::backends::backends;
use crate::support::{Ran, binary, vmfast};

/// `_start`, `env` and `dir` print what WASI gives them. A zero byte ends each item of a list.
const PROGRAM: &str = r#"(module
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_size (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "environ_sizes_get" (func $env_size (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "environ_get" (func $env (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_prestat_get" (func $dir_size (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_prestat_dir_name" (func $dir (param i32 i32 i32) (result i32)))
    (memory (export "memory") 1)
    (func $print
      (i32.store (i32.const 0) (i32.const 1024))
      (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
    (func (export "exit") (param i32) (call $exit (local.get 0)))
    (func (export "echo") (param i32 i64 f32 f64) (result i32 i64 f32 f64)
      local.get 0 local.get 1 local.get 2 local.get 3)
    (func $start (export "_start")
      (drop (call $args_size (i32.const 0) (i32.const 4)))
      (drop (call $args (i32.const 16) (i32.const 1024))) call $print)
    (func (export "env")
      (drop (call $env_size (i32.const 0) (i32.const 4)))
      (drop (call $env (i32.const 16) (i32.const 1024))) call $print)
    (func (export "dir")
      (drop (call $dir_size (i32.const 3) (i32.const 0)))
      (drop (call $dir (i32.const 3) (i32.const 1024) (i32.load (i32.const 4)))) call $print)
    (func $fail unreachable)
    (func $trap (export "trap") call $start call $fail)
    (func $endless (export "endless") call $endless))"#;

/// Runs the command line in a directory that has one file.
fn with_file(name: &str, contents: impl AsRef<[u8]>, args: &str) -> Ran {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join(name), contents).unwrap();
    vmfast(dir.path(), args)
}

fn run(args: &str) -> Ran {
    with_file("a.wat", PROGRAM, &format!("run {args}"))
}

impl Ran {
    #[track_caller]
    fn prints(&self, out: &str) {
        assert_eq!((self.status, &*self.out, &*self.err), (0, out, ""));
    }

    #[track_caller]
    fn fails(&self, status: i32, message: &str) -> &Self {
        assert!(self.status == status && self.err.contains(message), "{self:?}");
        self
    }

    #[track_caller]
    fn in_one_line(&self) {
        assert!(self.out.is_empty() && self.err.lines().count() == 1, "{self:?}");
    }
}

#[test]
fn the_status_is_the_guests_own() {
    for (option, _) in backends() {
        run(&format!("{option} --invoke exit a.wat 0")).prints("");
        let ran = run(&format!("{option} --invoke exit a.wat 42"));
        assert_eq!((ran.status, &*ran.err), (42, ""));
    }
}

#[test]
fn a_trap_gives_its_cause_and_a_backtrace_after_the_output() {
    for (option, _) in backends() {
        let ran = run(&format!("{option} --invoke trap a.wat"));
        ran.fails(134, "trap: unreachable").fails(134, "0: fail").fails(134, "1: trap");
        assert_eq!(ran.out, "a.wat\0");
        run(&format!("{option} --frame-budget 4KiB --invoke endless a.wat"))
            .fails(134, "endless needs")
            .fails(134, "budget of 4096");
    }
}

#[test]
fn bad_usage_is_status_2() {
    for args in
        ["", "--bogus a.wat", "--dispatch=x a.wat", "--opt=2 a.wat", "--frame-budget 2GiB a.wat"]
    {
        run(args).fails(2, "error: ");
    }
    run("--invoke exit a.wat").fails(2, "expected 1 argument").in_one_line();
    run("--invoke exit a.wat 1.5").fails(2, "`1.5` is not a value of type i32").in_one_line();
}

#[test]
fn a_file_that_does_not_load_gets_one_line_and_status_1() {
    let good = binary(PROGRAM);
    let newer = [b"\0asm\x02", &good[5..]].concat();
    let corrupt = [&good[..12], &[0xFF; 8], &good[20..]].concat();
    for command in ["run", "run --lazy", "check", "disasm"] {
        for bytes in [&[], &good[..3], &good[..good.len() / 2], &newer, &corrupt, b"text"] {
            let ran = with_file("a.wasm", bytes, &format!("{command} a.wasm"));
            ran.fails(1, "error: a.wasm: ").in_one_line();
        }
    }
    run("missing.wasm").fails(1, "missing.wasm: No such file").in_one_line();
    run(".").fails(1, "Is a directory").in_one_line();
}

#[test]
fn a_source_error_shows_its_line() {
    let ran = with_file("a.wat", "(module\r\n  (func bogus))", "run a.wat");
    ran.fails(1, "a.wat:2:9").fails(1, "(func bogus))");
}

#[test]
fn what_is_missing_is_named() {
    run("--invoke nothing a.wat").fails(1, "no function `nothing`; it exports _start, dir");
    with_file("a.wat", "(module)", "run a.wat").fails(1, "--invoke").in_one_line();
    let ran = with_file("a.wat", r#"(module (import "some" "thing" (func)))"#, "run a.wat");
    ran.fails(1, "unknown import").fails(1, "thing").in_one_line();
}

#[test]
fn invoke_reads_arguments_and_prints_results() {
    run("--invoke echo a.wat -5 18446744073709551615 0.25 -inf").prints("-5\n-1\n0.25\n-inf\n");
}

#[test]
fn everything_after_the_file_is_the_guests() {
    run("a.wat --help --dispatch=x -- -v").prints("a.wat\0--help\0--dispatch=x\0--\0-v\0");
    run("a.wat -- x").prints("a.wat\0--\0x\0");
}

#[test]
fn the_guest_sees_only_the_variables_that_it_is_given() {
    run("--invoke env a.wat").prints("");
    run("--env A=b=c --env HOST --env NOT_SET_ANYWHERE --env E= --invoke env a.wat")
        .prints("A=b=c\0HOST=host\0E=\0");
}

#[test]
fn the_guest_sees_only_the_directories_that_it_is_given() {
    run("--invoke dir a.wat").prints("");
    run("--dir . --invoke dir a.wat").prints(".");
    run("--dir .::/data --invoke dir a.wat").prints("/data");
    run("--dir missing a.wat").fails(1, "--dir missing: ").in_one_line();
}

#[test]
fn lazy_verifies_a_function_when_it_is_called() {
    let bytes = binary(
        r#"(module (func (export "good") (result i32) i32.const 1)
                   (func $bad (result i32) i64.const 1)
                   (func (export "calls_bad") (result i32) call $bad))"#,
    );
    let run = |args: &str| with_file("a.wasm", &bytes, &format!("run {args} a.wasm"));
    run("--invoke good").fails(1, "type mismatch").in_one_line();
    for (option, _) in backends() {
        run(&format!("{option} --lazy --invoke good")).prints("1\n");
        run(&format!("{option} --lazy --invoke calls_bad")).fails(1, "bad: type mismatch");
    }
}

#[test]
fn text_may_have_a_bom_crlf_and_tabs() {
    let text =
        "\u{feff}(module ;; one\r\n\t(func (export \"main\") (result i32)\r\n\ti32.const 7))";
    with_file("A.WAT", text, "run A.WAT").prints("7\n");
}

#[test]
fn wast_points_at_each_failure() {
    let script = r#"(module (func (export "f") (result i32) i32.const 1))
        (assert_return (invoke "f") (i32.const 2))
        (assert_trap (invoke "f") "unreachable")
        (assert_invalid (module) "type mismatch")"#;
    let ran = with_file("a.wast", script, "wast a.wast");
    ran.fails(1, "a.wast:2:").fails(1, "a.wast:3:").fails(1, "a.wast:4:");
    assert_eq!(ran.out, "a.wast: 1 passed, 3 failed\n");
}
