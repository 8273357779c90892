//! The public API, shaped like that of wasmtime and wasmi. All of it is safe.

mod call;
mod engine;
mod error;
mod externs;
mod func;
mod instance;
mod limits;
mod linker;
mod module;
mod resumable;
mod store;
mod typed;
mod value;

pub use engine::{Config, Engine};
pub use error::{Error, ErrorKind, Result};
pub use externs::{Extern, Global, Memory, Table, Tag};
pub use func::Func;
pub(crate) use func::HostFunc;
pub use instance::Instance;
pub use limits::InterruptHandle;
pub use linker::Linker;
pub use module::Module;
pub use resumable::{PauseReason, Paused, Progress};
pub use store::{Caller, Store};
pub use typed::{HostResult, IntoFunc, TypedFunc, WasmTy, WasmTypes};
pub use value::{ExnRef, ExternRef, Val};
