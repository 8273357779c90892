//! Many stores at once, and many in turn.

use vmfast::*;

use crate::support::{configs, paused};

/// Uses some of everything that a store owns, and then waits.
const BUSY: &str = r#"(module
  (import "host" "wait" (func $wait (result i32)))
  (memory 1) (table 4 exnref) (tag $tag)
  (func (export "run") (param i32) (result i32)
    (drop (memory.grow (i32.const 0)))
    (i32.store (i32.const 8) (local.get 0))
    (table.set (i32.const 0) (block (result exnref) (try_table (catch_all_ref 0) (throw $tag)) unreachable))
    (i32.add (call $wait) (i32.load (i32.const 8)))))"#;

fn starter(config: &Config) -> impl Fn(i32) -> (Store<()>, Paused) + use<> {
    let (engine, mut linker) = (Engine::new(config), Linker::new());
    let module = Module::new(&engine, BUSY).unwrap();
    linker.func_wrap("host", "wait", || -> Result<i32> { Err(Error::pause()) });
    move |number| {
        let mut store = Store::new(&engine, ());
        let run = linker.instantiate(&mut store, &module).unwrap().get_func(&store, "run").unwrap();
        let call = paused(run.call_resumable(&mut store, &[Val::I32(number)]).unwrap());
        (store, call)
    }
}

#[test]
fn ten_thousand_instances_live_at_once() {
    for config in configs().take(Dispatch::ALL.len()) {
        let guests = Vec::from_iter((0..10_000).map(starter(&config)));
        for (number, (mut store, call)) in (0..).zip(guests) {
            let progress = call.resume(&mut store, &[Val::I32(1)]).unwrap();
            assert!(matches!(progress, Progress::Finished(sum) if sum == [Val::I32(number + 1)]));
        }
    }
}

#[cfg(target_os = "linux")]
mod leaks {
    use std::process::Command;

    use super::*;

    /// The pages of address space and of memory that the process has.
    fn pages() -> [u64; 2] {
        let numbers = std::fs::read_to_string("/proc/self/statm").unwrap();
        let mut numbers = numbers.split(' ').map(|number| number.parse().unwrap());
        [numbers.next().unwrap(), numbers.next().unwrap()]
    }

    /// `VMFAST_STORES` sets how many there are for each back end.
    #[test]
    fn dropped_stores_leave_nothing() {
        // The measure is of the whole process, so the test needs one to itself.
        if std::env::var_os("VMFAST_ALONE").is_none() {
            let mut alone = Command::new(std::env::current_exe().unwrap());
            let output = alone
                .arg("dropped_stores_leave_nothing")
                .env("VMFAST_ALONE", "1")
                .output()
                .unwrap();
            return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        }
        let count = std::env::var("VMFAST_STORES").map_or(10_000, |count| count.parse().unwrap());
        for config in configs().take(Dispatch::ALL.len()) {
            let start = starter(&config);
            (0..100).map(&start).for_each(drop);
            let before = pages();
            (0..count).map(&start).for_each(drop);
            let after = pages();
            // The smallest allocation, leaked by each of 10,000 stores, would be 78 pages.
            assert!(after[0] < before[0] + 64 && after[1] < before[1] + 64, "{before:?} {after:?}");
        }
    }
}
