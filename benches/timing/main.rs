//! Times vmfast through its public API, with wasmi beside it.

mod calls;
mod programs;
mod stages;
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use criterion::Criterion;
use vmfast::{Dispatch, Engine, Levers};
use wast::Wat;
use wast::parser::{self, ParseBuffer};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .sample_size(20)
        .configure_from_args();
    programs::bench(&mut criterion);
    stages::bench(&mut criterion);
    calls::bench(&mut criterion);
    criterion.final_summary();
}

/// Every back end, and `threaded` with nothing but its dispatch.
fn back_ends() -> impl Iterator<Item = (String, Engine)> {
    let tuned = Dispatch::ALL.iter().map(|&dispatch| (dispatch.to_string(), dispatch, Levers::ALL));
    let all = tuned.chain([("threaded-opt0".to_owned(), Dispatch::Threaded, Levers::NONE)]);
    all.map(|(name, dispatch, levers)| (name, support::engine(dispatch, levers)))
}

fn wasm(text: &str) -> Vec<u8> {
    parser::parse::<Wat>(&ParseBuffer::new(text).unwrap()).unwrap().encode().unwrap()
}

/// wasmi's counterpart of [`support::Guest`], for a `main` that returns an `i32`.
struct WasmiGuest {
    store: wasmi::Store<()>,
    main: wasmi::TypedFunc<(), i32>,
}

impl WasmiGuest {
    fn new(engine: &wasmi::Engine, module: &wasmi::Module) -> Self {
        let mut store = wasmi::Store::new(engine, ());
        let instance = wasmi::Instance::new(&mut store, module, &[]).unwrap();
        Self { main: instance.get_typed_func(&store, "main").unwrap(), store }
    }

    fn call(&mut self) -> i32 {
        self.main.call(&mut self.store, ()).unwrap()
    }
}
