//! The limits as options of `vmfast run`.

use std::io::Read;
use std::process::{Command, Stdio};

use vmfast::Dispatch;

const GUEST: &str = r#"(module
  (import "console" "read_char" (func $read (result i32)))
  (import "console" "print_i32" (func $print (param i32)))
  (memory 2)
  (func (export "nothing"))
  (func (export "spin") (loop (br 0)))
  (func $recurse (export "recurse") (call $recurse))
  (func (export "read") (drop (call $read)))
  (func (export "print") (loop (call $print (i32.const 1234567890)) (br 0))))"#;

#[test]
fn each_has_its_status_and_message() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("a.wat"), GUEST).unwrap();
    for (args, status, message) in [
        ("--fuel 1000 --timeout 10m --max-memory 128KiB --invoke nothing", 0, ""),
        ("--fuel 1000 --invoke spin", 134, "out of fuel"),
        ("--timeout 20ms --invoke spin", 134, "out of time"),
        ("--timeout 20ms --invoke read", 134, "out of time"),
        ("--timeout 100ms --invoke print", 134, "out of time"),
        ("--max-memory 64KiB --invoke nothing", 134, "memory limit"),
        ("--frame-budget 4KiB --invoke recurse", 134, "frame budget of 4096"),
        ("--fuel lots", 2, "--fuel"),
        ("--timeout 5", 2, "--timeout"),
        ("--max-memory much", 2, "--max-memory"),
        ("--frame-budget 2GiB", 2, "--frame-budget"),
    ] {
        for dispatch in Dispatch::ALL {
            let mut command = Command::new(env!("CARGO_BIN_EXE_vmfast"));
            command
                .current_dir(&dir)
                .args(format!("run --dispatch={dispatch} {args} a.wat").split(' '));
            // Its input stays open and silent, and its output is never read.
            let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            let (mut child, mut report) = (piped.spawn().unwrap(), String::new());
            child.stderr.take().unwrap().read_to_string(&mut report).unwrap();
            assert_eq!(child.wait().unwrap().code(), Some(status), "{args}: {report}");
            assert!(report.contains(message), "{args}: {report}");
        }
    }
}
