//! `vmfast profile`, as a user runs it.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// Work for many samples on any machine, in `spin`, and then each way for a guest to end.
const PROGRAM: &str = r#"(module
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "clock_time_get" (func $clock (param i32 i64 i32) (result i32)))
  (memory (export "memory") 1)
  (func $count (param $n i32)
    (loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  (func $processor_time (result i64)
    (drop (call $clock (i32.const 2) (i64.const 0) (i32.const 0)))
    (i64.load (i32.const 0)))
  (func $spin (@name "spin") (local $end i64)
    (local.set $end (i64.add (call $processor_time) (i64.const 200_000_000)))
    (loop
      (call $count (i32.const 100_000))
      (br_if 0 (i64.lt_u (call $processor_time) (local.get $end)))))
  (func $main (export "main") (result i32) (call $spin) (i32.const 42))
  (func $trap (export "trap") (call $spin) unreachable)
  (func $quit (export "quit") (call $spin) (call $exit (i32.const 7)))
  (func $forever (export "forever") (loop (br 0)))
  (func $deep (export "deep") (param i32)
    (if (local.get 0)
      (then (call $deep (i32.sub (local.get 0) (i32.const 1))))
      (else (call $spin))))
  (func (export "brief") (call $count (i32.const 1000))))"#;

struct Project(TempDir);

#[derive(Debug)]
struct Ended {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn new(program: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("p.wat"), program).unwrap();
        Self(dir)
    }

    fn vmfast(&self, words: &str) -> Ended {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vmfast"));
        let output = command.current_dir(&self.0).args(words.split(' ')).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
        let status = output.status.code().unwrap();
        Ended { status, stdout: stdout.unwrap(), stderr: stderr.unwrap() }
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(name)).unwrap()).into_owned()
    }
}

#[test]
fn samples_stacks_on_every_back_end() {
    let project = Project::new(PROGRAM);
    for dispatch in vmfast::Dispatch::ALL.iter() {
        let ended = project.vmfast(&format!("profile --dispatch={dispatch} -o s --folded f p.wat"));
        assert_eq!((ended.status, &*ended.stdout), (0, "42\n"), "{ended:?}");
        assert!(ended.stderr.contains("%  count\n"), "{ended:?}");
        assert!(project.read("f").contains("main;spin;count "));
        assert!(project.read("s").contains("<title>count ("));
    }
}

#[test]
fn ends_as_run_does_and_still_writes_the_profile() {
    let project = Project::new(PROGRAM);
    for (name, limit) in [("trap", ""), ("quit", ""), ("forever", "--timeout 300ms ")] {
        let run = project.vmfast(&format!("run {limit}--invoke {name} p.wat"));
        let ended = project.vmfast(&format!("profile --folded f {limit}--invoke {name} p.wat"));
        assert_eq!(ended.status, run.status);
        assert!(ended.stderr.ends_with(&run.stderr), "{ended:?} {run:?}");
        assert!(project.read("f").lines().any(|line| line.starts_with(name)), "{name}");
    }
}

#[test]
fn marks_a_stack_that_was_cut() {
    let project = Project::new(PROGRAM);
    project.vmfast("profile --folded f --invoke deep p.wat 1000");
    assert!(project.read("f").contains("[deep stack];deep;deep;"));
}

#[test]
fn says_when_there_are_no_samples() {
    let project = Project::new("(module (func (export \"main\")))");
    let ended = project.vmfast("profile -o s --folded f p.wat");
    assert_eq!(ended.status, 0);
    // On a busy machine even this may take long enough for a sample.
    let is_empty = project.read("f").is_empty();
    assert_eq!(ended.stderr.contains("too short"), is_empty);
    assert_eq!(project.read("s").contains("too short"), is_empty);
}

#[test]
fn names_stay_text() {
    let project = Project::new(&PROGRAM.replace("\"spin\"", r#""<b>&;\n\1b[0m\u{ffff} 12""#));
    let ended = project.vmfast("profile -o s --folded f p.wat");
    let name = "`<b>&,\\n\\u{1b}[0m\u{FFFD} 12`";
    assert!(ended.stderr.contains(name), "{ended:?}");
    assert!(project.read("f").contains(&format!("main;{name};count ")));
    assert!(project.read("s").contains("&lt;b&gt;&amp;,") && !project.read("s").contains("<b>"));
}

#[test]
fn demangles_rust_names() {
    let project =
        Project::new(&PROGRAM.replace("\"spin\"", "\"_ZN3app4spin17h0123456789abcdefE\""));
    assert!(project.vmfast("profile p.wat").stderr.contains("%  app::spin\n"));
}

#[test]
fn refuses_a_bad_output_before_the_guest_runs() {
    let project = Project::new(PROGRAM);
    for option in ["-o", "--folded", "--steps", "--host --pprof"] {
        for path in ["missing/out", "./p.wat"] {
            let ended = project.vmfast(&format!("profile {option} {path} --invoke forever p.wat"));
            assert_eq!(ended.status, 1);
            assert!(
                ended.stderr.starts_with(&format!("error: cannot write {path}: ")),
                "{ended:?}"
            );
        }
    }
    assert_eq!(project.read("p.wat"), PROGRAM);
}

#[test]
fn refuses_options_that_do_not_go_together() {
    let project = Project::new(PROGRAM);
    for options in ["--ops -o s", "--ops --host", "--steps f --dispatch=match", "--pprof f"] {
        assert_eq!(project.vmfast(&format!("profile {options} p.wat")).status, 2, "{options}");
    }
}

#[test]
fn counts_instructions_exactly_with_or_without_fuel() {
    let project = Project::new(PROGRAM);
    for fuel in ["", "--fuel 1000000 "] {
        let ended = project.vmfast(&format!("profile --ops --steps f {fuel}--invoke brief p.wat"));
        let counts_branch = |line: &str| line.trim().starts_with("1000 ") && line.contains(" br.");
        let (singles, pairs) = ended.stderr.split_once("pair").unwrap();
        for text in [singles, pairs, &project.read("f")] {
            assert!(text.lines().any(counts_branch), "{text}");
        }
    }
}

#[test]
fn names_the_handlers_of_the_host() {
    let project = Project::new(PROGRAM);
    for (backend, name) in [("--opt=0", "br.i32.nez(s)"), ("--dispatch=table", "br.i32.nez")] {
        let ended = project.vmfast(&format!("profile --host {backend} -o s --pprof b p.wat"));
        assert_eq!((ended.status, &*ended.stdout), (0, "42\n"), "{ended:?}");
        for text in [project.read("s"), project.read("b")] {
            assert!(text.contains(name) || text.contains("[dispatch]"), "{ended:?}");
        }
    }
}
