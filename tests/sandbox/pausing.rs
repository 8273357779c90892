//! Calls that a host function pauses.

use vmfast::*;

use crate::support::{guests, paused};

/// `run` waits at the bottom of `n` calls, and adds `n` to what it is then given.
const WAITER: &str = r#"
  (import "host" "wait" (func $wait (param i32) (result i32)))
  (import "host" "back" (func $back (param i32) (result i32)))
  (func $run (export "run") (export "callback") (param $n i32) (result i32)
    (if (i32.eqz (local.get $n)) (then (return (call $wait (i32.const 0)))))
    (i32.add (call $run (i32.sub (local.get $n) (i32.const 1))) (i32.const 1)))
  (func (export "nested") (param i32) (result i32) (call $back (local.get 0)))"#;

#[track_caller]
fn answer<T>(call: Paused, store: &mut Store<T>, value: i32) -> Val {
    assert_eq!(call.reason(), PauseReason::Host);
    match call.resume(store, &[Val::I32(value)]).unwrap() {
        Progress::Finished(results) => results[0],
        Progress::Paused(call) => panic!("{call:?}"),
    }
}

#[test]
fn a_call_goes_on_in_another_thread() {
    for mut guest in guests(|config| config) {
        guest.load(WAITER);
        guest.load(
            r#"(import "m" "run" (func $run (param i32) (result i32)))
               (func (export "twice") (param i32) (result i32) (i32.mul (call $run (local.get 0)) (i32.const 2)))"#,
        );
        let call = paused(guest.start("twice", 1000));
        let thread = std::thread::spawn(move || answer(call, &mut guest.store, 5));
        assert_eq!(thread.join().unwrap(), Val::I32(2010));
    }
}

#[test]
fn several_wait_in_one_store_and_some_are_dropped() {
    for mut guest in guests(|config| config) {
        guest.load(WAITER);
        let all = (0..60).map(|n| (n, paused(guest.start("run", n))));
        let mut calls = Vec::from_iter(all.filter(|(n, _)| n % 3 != 0));
        while !calls.is_empty() {
            let (n, call) = calls.swap_remove(17 % calls.len());
            assert_eq!(answer(call, &mut guest.store, 100), Val::I32(100 + n));
        }
    }
}

#[test]
fn misuse_is_refused() {
    for (mut guest, mut other) in guests(|config| config).zip(guests(|config| config)) {
        guest.load(WAITER);
        let errors = [
            guest.call("run", 1).unwrap_err(),
            guest.func("nested").call_resumable(&mut guest.store, &[Val::I32(1)]).unwrap_err(),
            paused(guest.start("run", 1)).resume(&mut guest.store, &[Val::I64(1)]).unwrap_err(),
            paused(guest.start("run", 1)).resume(&mut other.store, &[Val::I32(1)]).unwrap_err(),
        ];
        assert_eq!(errors.map(|error| error.kind()), [ErrorKind::Usage; 4]);
        assert_eq!(answer(paused(guest.start("run", 1)), &mut guest.store, 1), Val::I32(2));
    }
}
