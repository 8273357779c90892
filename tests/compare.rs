//! `vmfast compare`, as a user runs it.

use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use vmfast::Dispatch;

/// Starts in bytecode/, with standard input open. The arguments are the words of `args`.
fn spawn(args: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vmfast"));
    command.current_dir("bytecode").arg("compare").args(args.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn compare(args: &str) -> Output {
    spawn(args).wait_with_output().unwrap()
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|error| panic!("{error}: {output:?}"))
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

/// A file in a new directory, and its path.
fn program(name: &str, source: &str) -> (TempDir, String) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join(name).to_str().unwrap().to_owned();
    std::fs::write(&path, source).unwrap();
    (dir, path)
}

#[test]
fn lists_every_back_end() {
    let output = compare("hello.wat");
    assert!(output.status.success());
    assert_eq!(text(&output.stderr), "", "no progress bar without a terminal");
    let names = Dispatch::ALL.iter().map(ToString::to_string).chain(["threaded --opt=0".into()]);
    let out = text(&output.stdout);
    for name in names {
        assert!(out.lines().any(|line| line.starts_with(&name) && line.ends_with("yes")), "{out}");
    }
    assert!(out.contains("All back ends agree") && !out.contains("Hello"), "{out}");
}

#[test]
fn compares_the_results_of_a_function() {
    let report = report(&compare("--json --runs 3 --invoke fib fib.wat 10"));
    assert_eq!((&report["agree"], &report["runs"]), (&json!(true), &json!(3)));
    assert_eq!(report["reference"]["results"], json!(["55"]));
    assert_eq!(report["back_ends"].as_array().unwrap().len(), Dispatch::ALL.len() + 1);
    assert_eq!(report["back_ends"][0]["speed"], 1.0);
}

#[test]
fn gives_every_run_the_same_input() {
    let mut child = spawn("--json --runs 2 gcd.vasm");
    child.stdin.take().unwrap().write_all("1071 462\n".repeat(30_000).as_bytes()).unwrap();
    let report = report(&child.wait_with_output().unwrap());
    assert_eq!(report["agree"], true);
    assert_eq!(report["reference"]["stdout"]["bytes"], "21\n".len() * 30_000);
}

#[test]
fn waits_for_no_more_input_than_the_program_reads() {
    let (_dir, path) = program("a.vasm", ".func main() -> i32\ncall read_char\nret\n.end");
    for (file, input) in [("hello.vasm", ""), (&path, "x")] {
        let mut child = spawn(&format!("--runs 2 {file}"));
        let mut still_open = child.stdin.take().unwrap();
        still_open.write_all(input.as_bytes()).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
    }
}

#[test]
fn agreeing_on_a_failure_is_success() {
    let (_dir, path) = program("a.wat", r#"(module (func (export "main") unreachable))"#);
    for (file, status, traps) in [("wasi.vasm", 3, false), (&path, 134, true)] {
        let output = compare(&format!("--json --runs 1 {file}"));
        assert!(output.status.success());
        let reference = &report(&output)["reference"];
        assert_eq!(reference["status"], status);
        assert_eq!(reference["trap"].is_string(), traps);
    }
}

#[test]
fn explains_a_program_that_differs_from_itself() {
    let source = r#"(module
        (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
        (memory 1)
        (func (export "main") (result i64)
          (drop (call $random (i32.const 0) (i32.const 8)))
          (i64.load (i32.const 0))))"#;
    let (_dir, path) = program("a.wat", source);
    let output = compare(&format!("--runs 2 {path}"));
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stdout).contains("random numbers"));
    let report = report(&compare(&format!("--json --runs 2 {path}")));
    assert_eq!((&report["agree"], &report["repeatable"]), (&json!(false), &json!(false)));
    assert_eq!(report["back_ends"][1]["differences"][0]["in"], "ending");
}

#[test]
fn warns_that_directories_are_not_restored() {
    let output = compare("--runs 1 --dir . hello.wat");
    assert!(text(&output.stderr).contains("neither restored nor compared"));
}

#[test]
fn the_users_text_stays_text() {
    let source = ".func main()\nldc.i4 27\ncall print_char\nldc.i4 255\ncall print_char\nret\n.end";
    let (_dir, path) = program("\"\x1b[31m\n.vasm", source);
    assert!(!compare(&format!("--runs 1 {path}")).stdout.contains(&0x1b));
    let report = report(&compare(&format!("--json --runs 1 {path}")));
    assert_eq!(report["file"], path);
    assert_eq!(report["reference"]["stdout"]["beginning"], "\x1b\u{fffd}");
}

#[test]
fn refuses_what_cannot_run() {
    for (args, status, message) in [
        ("missing.wasm", 1, "missing.wasm"),
        ("/dev/stdin", 1, "regular file"),
        ("--invoke nothing fib.wat", 1, "no function `nothing`"),
        ("--invoke fib fib.wat", 2, "expected 1"),
        ("--runs 0 fib.wat", 2, "--runs"),
    ] {
        let output = compare(args);
        assert_eq!((output.status.code(), text(&output.stdout)), (Some(status), ""), "{args}");
        assert!(text(&output.stderr).contains(message), "{output:?}");
    }
}
