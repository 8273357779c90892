//! Fuel is deterministic, and a guest cannot outlast it.

use vmfast::*;

use crate::support::{Guest, metered, paused};

/// Loops, float locals, calls of all kinds, a jump table, exceptions and bulk memory.
const MIXED: &str = r#"
  (memory 1) (tag $odd (param i32)) (table funcref (elem $half))
  (func $half (param i32) (result i32)
    (if (i32.and (local.get 0) (i32.const 1)) (then (throw $odd (local.get 0))))
    (i32.shr_u (local.get 0) (i32.const 1)))
  (func $step (param i32) (result i32)
    (return_call_indirect (param i32) (result i32) (local.get 0) (i32.const 0)))
  (func (export "run") (param $n i32) (result i32) (local $sum i32) (local $x f64) (local $y f32) (local $i i32)
    (loop $next
      (local.set $i (i32.const 9))
      (loop $floats
        (local.set $x (f64.add (f64.mul (local.get $x) (f64.const 0.99)) (f64.convert_i32_s (local.get $i))))
        (local.set $y (f32.add (local.get $y) (f32.demote_f64 (local.get $x))))
        (br_if $floats (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))
      (local.set $sum (i32.add (local.get $sum)
        (block $caught (result i32)
          (try_table (result i32) (catch $odd $caught) (call $step (local.get $n))))))
      (block $skip (block $fill (br_table $skip $fill $skip (i32.and (local.get $n) (i32.const 7))))
        (memory.fill (i32.const 0) (local.get $n) (i32.mul (local.get $n) (i32.const 200))))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (i32.add (i32.add (local.get $sum) (i32.load (i32.const 9000)))
      (i32.xor (i32.wrap_i64 (i64.reinterpret_f64 (local.get $x))) (i32.reinterpret_f32 (local.get $y)))))"#;

fn result_and_cost(guest: &mut Guest) -> (i32, u64) {
    guest.load(MIXED);
    (guest.call("run", 100).unwrap(), u64::MAX - guest.store.fuel())
}

#[test]
fn it_is_the_same_on_every_back_end() {
    let all = Vec::from_iter(metered().map(|mut guest| result_and_cost(&mut guest)));
    assert!(all[0].1 > 1000 && all.iter().all(|one| *one == all[0]), "{all:?}");
}

#[test]
fn pauses_change_neither_the_result_nor_the_cost() {
    for (mut guest, extra) in
        [0, 37].into_iter().flat_map(|extra| metered().map(move |guest| (guest, extra)))
    {
        let (result, cost) = result_and_cost(&mut guest);
        guest.store.set_fuel(0).unwrap();
        let (progress, mut given) = (guest.start("run", 100), 0);
        let (results, pauses) = guest.finish(progress, |guest, reason| {
            let PauseReason::OutOfFuel { needed } = reason else { panic!("{reason:?}") };
            given += needed + extra - guest.store.fuel();
            guest.store.set_fuel(needed + extra).unwrap();
        });
        assert_eq!((results, given - guest.store.fuel()), (vec![Val::I32(result)], cost));
        assert!(pauses > 5);
    }
}

#[test]
fn exactly_enough_is_enough() {
    for mut guest in metered() {
        let (result, cost) = result_and_cost(&mut guest);
        guest.store.set_fuel(cost - 1).unwrap();
        assert_eq!(guest.trap("run", 100), Trap::OutOfFuel);
        guest.store.set_fuel(cost).unwrap();
        assert_eq!((guest.call("run", 100).unwrap(), guest.store.fuel()), (result, 0));
    }
}

#[test]
fn float_locals_survive_pauses_and_the_calls_made_meanwhile() {
    for mut guest in metered() {
        guest.load(
            r#"(func (export "sum") (param $n i32) (result f64 f64) (local $a f64) (local $b f64)
                 (loop $next
                   (local.set $a (f64.add (local.get $a) (f64.const 0.5)))
                   (local.set $b (f64.add (local.get $b) (local.get $a)))
                   (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
                 (local.get $a) (local.get $b))"#,
        );
        guest.store.set_fuel(0).unwrap();
        let progress = guest.start("sum", 100);
        let (results, _) = guest.finish(progress, |guest, _| {
            guest.store.set_fuel(20).unwrap();
            drop(guest.start("sum", 1000));
            guest.store.set_fuel(20).unwrap();
        });
        assert_eq!(results, [Val::F64(50.0), Val::F64(2525.0)]);
    }
}

#[test]
fn limits_need_a_metered_engine() {
    let mut store = Store::new(&Engine::default(), ());
    assert_eq!(store.set_fuel(1).unwrap_err().kind(), ErrorKind::Usage);
    assert!(store.set_deadline(None).is_err() && store.interrupt_handle().is_err());
}

/// Otherwise nothing would look at the clock while a deep recursion returns.
#[test]
fn long_work_after_a_call_is_paid_for_then() {
    let work = "(global.set $sum (i32.add (global.get $sum) (local.get 0)))".repeat(20);
    for mut guest in metered() {
        guest.load(&format!(
            r#"(import "host" "wait" (func $wait (param i32) (result i32)))
               (global $sum (mut i32) (i32.const 0))
               (func (export "run") (param i32) (result i32)
                 (drop (call $wait (local.get 0))) {work} (global.get $sum))"#
        ));
        let waiting = paused(guest.start("run", 3));
        guest.store.set_fuel(0).unwrap();
        let starved = paused(waiting.resume(&mut guest.store, &[Val::I32(0)]).unwrap());
        assert!(matches!(starved.reason(), PauseReason::OutOfFuel { needed: 60.. }));
        guest.store.set_fuel(100).unwrap();
        let progress = starved.resume(&mut guest.store, &[]).unwrap();
        assert_eq!(guest.finish(progress, |_, _| {}), (vec![Val::I32(60)], 0));
    }
}

#[test]
fn zeroing_many_locals_is_paid_for() {
    let locals = "i64 ".repeat(8000);
    for mut guest in metered() {
        guest.load(&format!(
            r#"(func (export "run") (param i32) (result i32) (local {locals}) (local.get 0))"#
        ));
        guest.store.set_fuel(500).unwrap();
        assert_eq!(guest.trap("run", 0), Trap::OutOfFuel);
    }
}
