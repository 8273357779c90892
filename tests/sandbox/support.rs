//! Guests to test with. Their functions take and give `i32`s unless a test says otherwise.

use std::time::{Duration, Instant};

use vmfast::wasi::{self, Wasi};
use vmfast::*;

/// Every back end, and every setting of the levers.
pub fn configs() -> impl Iterator<Item = Config> {
    let plain = Dispatch::ALL.iter().map(|&dispatch| Config::new().dispatch(dispatch).clone());
    plain.chain((0..7).map(|bits| {
        let [accumulator, pins, superinstructions] = [1, 2, 4].map(|bit| bits & bit != 0);
        Config::new().levers(Levers { accumulator, pins, superinstructions }).clone()
    }))
}

/// A guest on each back end, with and without metering.
pub fn guests(adjust: impl Fn(&mut Config) -> &mut Config) -> impl Iterator<Item = Guest> {
    let both =
        configs().flat_map(|config| [false, true].map(|on| config.clone().metered(on).clone()));
    both.map(move |mut config| Guest::new(adjust(&mut config)))
}

/// A metered guest for each of [`configs`]. The first few are one for each back end.
pub fn metered() -> impl Iterator<Item = Guest> {
    configs().map(|mut config| Guest::new(config.metered(true)))
}

/// A store, in which each module can import the exports of those before it from `m`.
pub struct Guest {
    pub engine: Engine,
    pub store: Store<Wasi>,
    pub linker: Linker<Wasi>,
    instance: Option<Instance>,
}

impl Guest {
    pub fn new(config: &Config) -> Self {
        let (engine, mut linker) = (Engine::new(config), Linker::new());
        wasi::add_to_linker(&mut linker, |wasi| wasi);
        wasi::console::add_to_linker(&mut linker, |wasi| wasi);
        linker.func_wrap("host", "wait", |_: i32| -> Result<i32> { Err(Error::pause()) });
        linker.func_wrap("host", "back", |mut caller: Caller<'_, Wasi>, n: i32| {
            call_back(&mut caller, n)
        });
        linker.func_wrap("host", "swallow", |mut caller: Caller<'_, Wasi>, n: i32| {
            call_back(&mut caller, n).unwrap_or(-1)
        });
        Self { store: Store::new(&engine, Wasi::new()), engine, linker, instance: None }
    }

    pub fn try_load(&mut self, fields: &str) -> Result<()> {
        let module = Module::new(&self.engine, format!("(module {fields})"))?;
        let instance = self.linker.instantiate(&mut self.store, &module)?;
        self.linker.instance(&self.store, "m", instance);
        self.instance = Some(instance);
        Ok(())
    }

    #[track_caller]
    pub fn load(&mut self, fields: &str) {
        self.try_load(fields).unwrap();
    }

    pub fn func(&self, name: &str) -> Func {
        self.instance.unwrap().get_func(&self.store, name).unwrap()
    }

    pub fn memory(&mut self) -> &mut [u8] {
        self.instance.unwrap().get_memory(&self.store, "memory").unwrap().data_mut(&mut self.store)
    }

    pub fn call(&mut self, name: &str, argument: i32) -> Result<i32> {
        self.func(name).typed::<i32, i32>(&self.store)?.call(&mut self.store, argument)
    }

    #[track_caller]
    pub fn trap(&mut self, name: &str, argument: i32) -> Trap {
        self.call(name, argument).unwrap_err().trap().unwrap()
    }

    pub fn start(&mut self, name: &str, argument: i32) -> Progress {
        self.func(name).call_resumable(&mut self.store, &[Val::I32(argument)]).unwrap()
    }

    /// Resumes after each pause, once `lift` has had its turn. Gives the results, and the pauses.
    pub fn finish(
        &mut self,
        mut progress: Progress,
        mut lift: impl FnMut(&mut Self, PauseReason),
    ) -> (Vec<Val>, u32) {
        let mut pauses = 0;
        loop {
            match progress {
                Progress::Finished(results) => return (results, pauses),
                Progress::Paused(paused) => {
                    lift(self, paused.reason());
                    progress = paused.resume(&mut self.store, &[]).unwrap();
                    pauses += 1;
                }
            }
        }
    }

    /// Runs a call in slices of time, which lengthen so that even a busy machine gets through.
    pub fn in_slices(&mut self, name: &str, argument: i32) -> (Vec<Val>, u32) {
        let mut slice = Duration::from_micros(100);
        self.store.set_deadline(Some(Instant::now())).unwrap();
        let progress = self.start(name, argument);
        self.finish(progress, |guest, reason| {
            assert_eq!(reason, PauseReason::Timeout);
            slice = (slice + slice / 4).min(Duration::from_millis(5));
            guest.store.set_timeout(slice).unwrap();
        })
    }

    /// Asserts that a deadline stops `run`, and that an interrupt from another thread does.
    #[track_caller]
    pub fn assert_stoppable<R: std::fmt::Debug>(&mut self, run: impl Fn(&mut Self) -> Result<R>) {
        const SOON: Duration = Duration::from_millis(5);
        self.store.set_timeout(SOON).unwrap();
        assert_eq!(run(self).unwrap_err().trap(), Some(Trap::Timeout));
        self.store.set_deadline(None).unwrap();
        let handle = self.store.interrupt_handle().unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(SOON);
            handle.interrupt();
        });
        assert_eq!(run(self).unwrap_err().trap(), Some(Trap::Interrupted));
    }
}

/// Calls the export `callback` of the instance that called the host.
fn call_back(caller: &mut Caller<'_, Wasi>, argument: i32) -> Result<i32> {
    let callback = caller.get_export("callback").and_then(Extern::into_func).unwrap();
    callback.typed::<i32, i32>(caller)?.call(caller, argument)
}

#[track_caller]
pub fn paused(progress: Progress) -> Paused {
    let Progress::Paused(paused) = progress else { panic!("{progress:?}") };
    paused
}

/// A repeatable byte for each address, without a short period.
pub fn noise(address: usize) -> u8 {
    ((address as u32).wrapping_mul(0x9E37_79B1) >> 24) as u8
}
