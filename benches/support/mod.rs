//! What the timed benchmarks and the instruction counts share.

use vmfast::wasi::{self, Wasi};
use vmfast::{Config, Dispatch, Engine, Func, Levers, Linker, Module, Store, Val};

pub fn engine(dispatch: Dispatch, levers: Levers) -> Engine {
    Engine::new(Config::new().dispatch(dispatch).levers(levers))
}

/// A function of a new instance, whose output is discarded.
pub struct Guest {
    store: Store<Wasi>,
    func: Func,
    results: Vec<Val>,
}

impl Guest {
    pub fn new(engine: &Engine, module: &Module, name: &str) -> Self {
        let mut linker = Linker::new();
        wasi::console::add_to_linker(&mut linker, |wasi| wasi);
        let mut store = Store::new(engine, Wasi::new());
        let instance = linker.instantiate(&mut store, module).unwrap();
        let func = instance.get_func(&store, name).unwrap();
        let results = func.ty(&store).results().iter().map(|&ty| Val::zero(ty)).collect();
        Self { store, func, results }
    }

    pub fn call(&mut self, args: &[Val]) -> &[Val] {
        self.func.call(&mut self.store, args, &mut self.results).unwrap();
        &self.results
    }
}
