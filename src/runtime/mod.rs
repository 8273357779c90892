//! The state that programs run on: frames, memories, tables, instances, and the store that owns
//! them. Nothing here executes an instruction array; the back ends in `dispatch` do.

mod backtrace;
mod bulk;
mod context;
mod counts;
mod exceptions;
mod frame;
mod instantiate;
mod memory;
mod meter;
mod program;
mod sampler;
mod services;
mod stack;
mod store;
mod table;

pub use backtrace::{Backtrace, FrameInfo};
pub use bulk::INLINE_BULK;
pub use context::{Context, Exit, Request};
pub use counts::Counts;
pub use exceptions::{Exception, Uncaught};
pub use frame::{Frame, Header, Ip};
pub use instantiate::{InstantiateError, instantiate};
pub use memory::{LinearMemory, MemoryView, PAGE_SIZE};
pub use meter::{Alarm, Meter};
pub use program::{Program, Site};
pub use sampler::Sampler;
pub use services::serve;
pub use stack::{MAX_FRAME_BUDGET, Position, Stack};
pub use store::{Extern, FuncRef, HostTarget, InstanceId, Owner, Store};
pub use table::Table;
