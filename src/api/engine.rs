//! Settings, and the engine that fixes them.

use crate::dispatch::{Backend, Dispatch, Levers};
use crate::image::LoadOptions;
use crate::runtime::MAX_FRAME_BUDGET;

/// The settings of an [`Engine`].
///
/// ```
/// use vmfast::{Config, Dispatch, Engine};
///
/// let engine = Engine::new(Config::new().dispatch(Dispatch::Match).frame_budget(1 << 20));
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) backend: Backend,
    pub(crate) load: LoadOptions,
    pub(crate) frame_budget: usize,
    pub(crate) max_reentry: u32,
    pub(crate) max_memory: u64,
    pub(crate) max_table_size: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            load: LoadOptions::default(),
            frame_budget: Self::DEFAULT_FRAME_BUDGET,
            max_reentry: 100,
            max_memory: u64::MAX,
            max_table_size: 10_000_000,
        }
    }
}

impl Config {
    /// The frame budget unless another is set: 32 MiB.
    pub const DEFAULT_FRAME_BUDGET: usize = 32 << 20;

    /// The largest frame budget: 1 GiB.
    pub const MAX_FRAME_BUDGET: usize = MAX_FRAME_BUDGET;

    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects the back end. The default is [`Dispatch::Threaded`].
    pub fn dispatch(&mut self, dispatch: Dispatch) -> &mut Self {
        self.backend.dispatch = dispatch;
        self
    }

    /// Selects the optimisations of [`Dispatch::Threaded`].
    pub fn levers(&mut self, levers: Levers) -> &mut Self {
        self.backend.levers = levers;
        self
    }

    /// Verifies each function on its first call rather than when its module loads.
    pub fn lazy(&mut self, lazy: bool) -> &mut Self {
        self.load.lazy = lazy;
        self
    }

    /// Whether a module may have several memories, as it may by default. WebAssembly 2.0 forbids it.
    pub fn multi_memory(&mut self, allowed: bool) -> &mut Self {
        self.load.multi_memory = allowed;
        self
    }

    /// The bytes that the frames of a running call, or of each paused one, may take, up to [`Self::MAX_FRAME_BUDGET`].
    /// A call beyond it traps with [`Trap::FrameBudget`](crate::Trap::FrameBudget).
    pub fn frame_budget(&mut self, bytes: usize) -> &mut Self {
        self.frame_budget = bytes.min(MAX_FRAME_BUDGET);
        self
    }

    /// Builds code that counts fuel, which [`Store::set_fuel`](super::Store::set_fuel), deadlines
    /// and interrupts need. Code that is not metered pays nothing for them.
    pub fn metered(&mut self, metered: bool) -> &mut Self {
        self.backend.probes.metered = metered;
        self
    }

    /// The bytes that a store's memories, tables and caught exceptions may take in all. Beyond it
    /// growing fails as the guest expects, and instantiating fails with
    /// [`Trap::MemoryLimit`](crate::Trap::MemoryLimit). There is no limit by default.
    pub fn max_memory(&mut self, bytes: u64) -> &mut Self {
        self.max_memory = bytes;
        self
    }

    /// The most elements that a table may grow to, and that those of one instance may start with.
    /// The default is ten million.
    pub fn max_table_size(&mut self, elements: u32) -> &mut Self {
        self.max_table_size = elements;
        self
    }

    /// How deeply calls from the host into a guest may nest, by way of host functions that call
    /// back. Each level takes room on the host's own stack. The default is 100.
    pub fn max_reentry(&mut self, depth: u32) -> &mut Self {
        self.max_reentry = depth;
        self
    }
}

/// Fixed settings for loading modules and running them. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    pub(crate) config: Config,
}

impl Engine {
    /// An engine with these settings.
    pub fn new(config: &Config) -> Self {
        Self { config: config.clone() }
    }
}
