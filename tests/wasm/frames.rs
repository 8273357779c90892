//! Calls: their depth, their budget, their backtraces, and those between instances.

use vmfast::*;

use crate::support::*;

const COUNT_DOWN: &str = r#"(module
    (func $count (export "f") (param i32) (result i32)
      (if (result i32) (local.get 0)
        (then (i32.add (call $count (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
        (else (i32.const 0)))))"#;

fn names(error: &Error) -> String {
    words(error.backtrace().unwrap().frames().iter().map(FrameInfo::func_name))
}

#[test]
fn calls_nest_100_000_deep_on_a_small_host_stack() {
    on_every_backend(|engine| {
        let mut guest = Guest::new(engine, COUNT_DOWN);
        assert_eq!(guest.call("f", &[1]).unwrap(), "1");
        let thread = std::thread::Builder::new().stack_size(64 << 10);
        let deep = thread.spawn(move || guest.call("f", &[100_000])).unwrap();
        assert_eq!(deep.join().unwrap().unwrap(), "100000");
    });
}

#[test]
fn the_frame_budget_names_the_function_its_need_and_what_is_left() {
    on_every_backend_with(
        |config| config.frame_budget(1000),
        |engine| {
            let mut guest = Guest::new(engine, COUNT_DOWN);
            let error = guest.call("f", &[-1]).unwrap_err();
            assert_eq!(error.trap(), Some(Trap::FrameBudget));
            let message = error.to_string();
            assert!(message.starts_with("call stack exhausted: count needs "), "{message}");
            let numbers = Vec::from_iter(message.split(' ').flat_map(str::parse::<u32>));
            assert!(matches!(numbers[..], [needs, left, 1000] if needs > left), "{message}");
            assert!(error.backtrace().unwrap().to_string().contains(" times)"));
            assert_eq!(guest.call("f", &[10]).unwrap(), "10");
        },
    );
}

#[test]
fn a_backtrace_has_every_function_and_the_very_instruction() {
    let text = r#"(module (memory 1) (table funcref (elem $inner))
        (func $inner (param i32) (result i32)
          (i32.div_u (i32.load (i32.load (local.get 0))) (local.get 0)))
        (func $middle (param i32) (result i32)
          (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0)))
        (func $outer (export "f") (param i32) (result i32) (call $middle (local.get 0)))
        (data (i32.const 4) "\ff\ff\ff\ff"))"#;
    let bytes = binary(text);
    let code_at = |frame: &FrameInfo| {
        let location = frame.location().unwrap();
        &bytes[usize::from_str_radix(location.strip_prefix("offset 0x").unwrap(), 16).unwrap()..]
    };
    on_every_backend(|engine| {
        let mut guest = Guest::new(engine, text);
        for (address, trap, code) in [
            (-1, Trap::MemoryOutOfBounds, &[0x28, 2, 0, 0x28][..]),
            (4, Trap::MemoryOutOfBounds, &[0x28, 2, 0, 0x20]),
            (0, Trap::IntegerDivisionByZero, &[0x6E]),
        ] {
            let error = guest.call("f", &[address]).unwrap_err();
            assert_eq!((error.trap(), &*names(&error)), (Some(trap), "inner middle outer"));
            let frames = error.backtrace().unwrap().frames();
            assert!(code_at(&frames[0]).starts_with(code), "{error:?}");
            assert_eq!([code_at(&frames[1])[0], code_at(&frames[2])[0]], [0x11, 0x10]);
        }
    });
}

#[test]
fn each_instance_keeps_its_own_state_across_calls() {
    let library = r#"(module (memory 1) (data (i32.const 0) "\01")
        (global $own i32 (i32.const 20)) (table (export "table") 1 funcref)
        (func $there (export "there") (param i32) (result i32 f64)
          (i32.add (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0))
                   (i32.add (i32.load (i32.const 0)) (global.get $own)))
          f64.const 0.5))"#;
    let user = r#"(module (import "library" "there" (func $there (param i32) (result i32 f64)))
        (import "library" "table" (table 1 funcref)) (elem (i32.const 0) $back)
        (memory 1) (data (i32.const 0) "\03") (global $own i32 (i32.const 4000))
        (func $back (param i32) (result i32) (i32.div_u (global.get $own) (local.get 0)))
        (func $main (export "f") (param i32) (result i32 f64 i32)
          (call $there (local.get 0)) (i32.load (i32.const 0))))"#;
    on_every_backend(|engine| {
        let Guest { mut store, instance } = Guest::new(engine, library);
        let mut linker = Linker::new();
        linker.instance(&store, "library", instance);
        let instance = linker.instantiate(&mut store, &Module::new(engine, user).unwrap()).unwrap();
        let mut guest = Guest { store, instance };
        assert_eq!(names(&guest.call("f", &[0]).unwrap_err()), "back there main");
        assert_eq!(guest.call("f", &[1]).unwrap(), "4021 0.5 3");
    });
}

#[test]
fn a_mapped_file_that_is_overwritten_is_verified_again() {
    use std::os::unix::fs::FileExt;

    let bytes = binary(
        r#"(module (func (export "early") (result i32) i32.const 42)
                   (func (export "late") (result i32) i32.const 42))"#,
    );
    on_every_backend(|engine| {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().write_all_at(&bytes, 0).unwrap();
        let module = Module::from_file(engine, file.path()).unwrap();
        let mut guest = Guest::of(engine, &Linker::new(), &module);
        assert_eq!(guest.call("early", &[]).unwrap(), "42");
        // Each constant becomes a read of a local that does not exist.
        for (at, _) in bytes.windows(2).enumerate().filter(|(_, code)| *code == [0x41, 42]) {
            file.as_file().write_all_at(&[0x20], at as u64).unwrap();
        }
        assert_eq!(guest.call("late", &[]).unwrap_err().kind(), ErrorKind::Load);
        assert_eq!(guest.call("early", &[]).unwrap(), "42");
    });
}
