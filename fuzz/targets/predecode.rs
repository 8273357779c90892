//! Takes a module of any origin through the predecoder without running it, since it may not end.

use vmfast::wasi::{self, Wasi};
use vmfast::{Config, Engine, Instance, Linker, Module, Store, Val};

/// Predecodes each exported function of a module that was loaded with `config`.
///
/// A call builds its function before it looks at the frame budget, so a budget that holds only the
/// arguments stops it between the two.
pub fn exports(config: &Config, module: &Module) {
    const MOST: usize = 16;

    let mut linker = Linker::new();
    wasi::add_to_linker(&mut linker, |wasi| wasi);
    wasi::console::add_to_linker(&mut linker, |wasi| wasi);
    let instantiate = |budget| -> Option<(Instance, Store<Wasi>)> {
        let mut store = Store::new(&Engine::new(config.clone().frame_budget(budget)), Wasi::new());
        Some((linker.instantiate(&mut store, module).ok()?, store))
    };
    // This fails if the module has a start function of its own.
    let Some((instance, store)) = instantiate(0) else { return };
    let mut names = Vec::from_iter(module.exports());
    names.sort_unstable();
    for name in names.into_iter().take(MOST) {
        let Some(func) = instance.get_func(&store, name) else { continue };
        let zeros = |types: &[_]| Vec::from_iter(types.iter().copied().map(Val::zero));
        let (params, mut results) =
            (zeros(func.ty(&store).params()), zeros(func.ty(&store).results()));
        let Some((instance, mut store)) = instantiate(8 * params.len().max(results.len())) else {
            return;
        };
        let func = instance.get_func(&store, name).unwrap();
        if let Err(error) = func.call(&mut store, &params, &mut results) {
            assert!(!format!("{error:?}").is_empty());
        }
    }
}
