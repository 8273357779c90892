//! Predecodes and runs a module of any origin, under limits, since it may not end.

use std::time::Duration;

use vmfast::wasi::{self, Wasi};
use vmfast::{Config, Engine, Linker, Module, Store, Val};

/// How many exports are called.
const MOST: usize = 16;

/// An engine whose guests cannot take long or much.
pub fn engine(lazy: bool) -> Engine {
    let mut config = Config::new();
    Engine::new(config.lazy(lazy).metered(true).max_memory(4 << 20).frame_budget(64 << 10))
}

pub fn exports(engine: &Engine, module: &Module) {
    let mut linker = Linker::new();
    wasi::add_to_linker(&mut linker, |wasi| wasi);
    wasi::console::add_to_linker(&mut linker, |wasi| wasi);
    let mut store = Store::new(engine, Wasi::new());
    store.set_timeout(Duration::from_secs(1)).unwrap();
    store.set_fuel(5000).unwrap();
    let Ok(instance) = linker.instantiate(&mut store, module) else { return };
    let mut names = Vec::from_iter(module.exports());
    names.sort_unstable();
    for name in names.into_iter().take(MOST) {
        let Some(func) = instance.get_func(&store, name) else { continue };
        let zeros = |types: &[_]| Vec::from_iter(types.iter().copied().map(Val::zero));
        let ty = func.ty(&store);
        let (params, mut results) = (zeros(ty.params()), zeros(ty.results()));
        store.set_fuel(5000).unwrap();
        if let Err(error) = func.call(&mut store, &params, &mut results) {
            // Printing it reads the names and the line tables.
            assert!(!format!("{error:?}").is_empty());
        }
    }
}
