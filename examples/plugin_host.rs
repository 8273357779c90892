//! Runs untrusted plugins, each in a store of its own and under limits.

use std::time::Duration;

use vmfast::{Caller, Config, Engine, Error, Linker, Module, Result, Store, Trap};

const DOUBLER: &str = r#"(module
  (import "host" "log" (func $log (param i32 i32)))
  (memory 1)
  (data (i32.const 0) "doubling")
  (func (export "transform") (param i32) (result i32)
    (call $log (i32.const 0) (i32.const 8))
    (i32.mul (local.get 0) (i32.const 2))))"#;

const SPINNER: &str = r#"(module
  (func (export "transform") (param i32) (result i32) (loop (br 0)) (i32.const 0)))"#;

const GLUTTON: &str = "(module (memory 1000))";

/// What the host keeps for each plugin.
type Log = Vec<String>;

fn log(mut caller: Caller<'_, Log>, address: i32, size: i32) -> Result<()> {
    let (memory, log) = caller.memory_and_data();
    // The guest chooses both numbers, and the host's memory is outside its limits.
    if size as u32 > 1000 || log.len() >= 100 {
        return Err(Error::host("the plugin logs too much"));
    }
    let rest = memory.get(address as u32 as usize..).unwrap_or_default();
    let text = rest.get(..size as usize).ok_or(Trap::MemoryOutOfBounds)?;
    log.push(String::from_utf8_lossy(text).into_owned());
    Ok(())
}

fn run(engine: &Engine, linker: &Linker<Log>, plugin: &str, input: i32) -> Result<(i32, Log)> {
    let module = Module::new(engine, plugin)?;
    let mut store = Store::new(engine, Log::new());
    // Before instantiating, since that runs the start function.
    store.set_fuel(1_000_000)?;
    store.set_timeout(Duration::from_secs(10))?;
    let instance = linker.instantiate(&mut store, &module)?;
    let transform = instance.get_typed_func::<i32, i32>(&store, "transform")?;
    Ok((transform.call(&mut store, input)?, store.into_data()))
}

fn main() -> Result<()> {
    let engine = Engine::new(Config::new().metered(true).max_memory(16 << 20));
    let mut linker = Linker::new();
    linker.func_wrap("host", "log", log);

    let (answer, log) = run(&engine, &linker, DOUBLER, 21)?;
    println!("answered {answer}, and logged {log:?}");
    assert!(answer == 42 && log == ["doubling"]);

    for (plugin, limit) in [(SPINNER, Trap::OutOfFuel), (GLUTTON, Trap::MemoryLimit)] {
        let error = run(&engine, &linker, plugin, 21).unwrap_err();
        println!("stopped: {error}");
        assert_eq!(error.trap(), Some(limit));
    }
    Ok(())
}
