//! Shares one thread fairly among 10,000 guests, by giving each in turn a little fuel.

use std::collections::VecDeque;

use vmfast::{Config, Engine, Instance, Module, PauseReason, Progress, Result, Store, Val};

const GUESTS: i64 = 10_000;
const FUEL_PER_TURN: u64 = 200;

/// Adds up the numbers from 1 to its argument.
const SUM: &str = r#"(module
  (func (export "sum") (param $n i64) (result i64) (local $total i64)
    (loop $next
      (local.set $total (i64.add (local.get $total) (local.get $n)))
      (local.set $n (i64.sub (local.get $n) (i64.const 1)))
      (br_if $next (i64.gt_s (local.get $n) (i64.const 0))))
    (local.get $total)))"#;

fn main() -> Result<()> {
    let engine = Engine::new(Config::new().metered(true));
    // All guests share its code.
    let module = Module::new(&engine, SUM)?;

    let mut queue = VecDeque::new();
    for guest in 0..GUESTS {
        let mut store = Store::new(&engine, 100 + guest % 500);
        let instance = Instance::new(&mut store, &module, &[])?;
        let sum = instance.get_func(&store, "sum").expect("it is exported");
        // With no fuel, the call pauses before it has done anything.
        store.set_fuel(0)?;
        let argument = Val::I64(*store.data());
        queue.push_back((sum.call_resumable(&mut store, &[argument])?, store));
    }

    let mut turns = 0;
    while let Some((progress, mut store)) = queue.pop_front() {
        match progress {
            Progress::Paused(call) => {
                // A long stretch of code is paid for at once, and may cost more than a turn.
                let PauseReason::OutOfFuel { needed } = call.reason() else { unreachable!() };
                store.set_fuel(needed.max(FUEL_PER_TURN))?;
                queue.push_back((call.resume(&mut store, &[])?, store));
                turns += 1;
            }
            Progress::Finished(results) => {
                let n = store.into_data();
                assert_eq!(results, [Val::I64(n * (n + 1) / 2)]);
            }
        }
    }
    println!("{GUESTS} guests finished in {turns} turns");
    assert!(turns > 2 * GUESTS);
    Ok(())
}
