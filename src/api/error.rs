//! The one error type of the API.

use std::fmt;

use crate::image::ImageError;
use crate::isa::Trap;
use crate::runtime::{Backtrace, InstantiateError};

/// The result of anything in the API that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A program cannot be read, compiled or verified.
    Load,
    /// A module cannot be instantiated with the imports at hand.
    Link,
    /// The guest trapped.
    Trap(Trap),
    /// The guest threw an exception and did not catch it. A host function that gets this from a
    /// call and returns it throws the exception on to its own caller, unless another has ended a
    /// call since.
    Exception,
    /// See [`Error::pause`].
    Pause,
    /// The guest asked to end with this status.
    Exit(i32),
    /// A host function failed.
    Host,
    /// The API was misused: a wrong type, a missing export, a handle of another store.
    Usage,
}

/// An error. It prints as its cause; a guest's [`backtrace`](Self::backtrace) is separate.
pub struct Error(Box<Inner>);

struct Inner {
    kind: ErrorKind,
    cause: Box<dyn std::error::Error + Send + Sync>,
    backtrace: Option<Backtrace>,
}

impl Error {
    pub(crate) fn new(
        kind: ErrorKind,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self(Box::new(Inner { kind, cause: cause.into(), backtrace: None }))
    }

    pub(super) fn trap_with(trap: Trap, detail: &str) -> Self {
        Self::new(ErrorKind::Trap(trap), format!("{trap}: {detail}"))
    }

    #[cold]
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message.into())
    }

    /// A host function's own error, or a message. It ends the guest's call, and comes back to
    /// whoever made that call.
    pub fn host(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::new(ErrorKind::Host, cause)
    }

    /// The error by which a host function ends its guest with an exit status.
    pub fn exit(status: i32) -> Self {
        Self::new(ErrorKind::Exit(status), format!("the guest exited with status {status}"))
    }

    /// The error by which a host function pauses a [resumable](super::Func::call_resumable) call.
    /// Any other call ends with [`ErrorKind::Usage`].
    pub fn pause() -> Self {
        Self::new(ErrorKind::Pause, "a host function paused a call that cannot be resumed")
    }

    /// This as the error of a call that has ended, which must not pause the call around it.
    pub(super) fn unpaused(mut self) -> Self {
        if self.0.kind == ErrorKind::Pause {
            self.0.kind = ErrorKind::Usage;
        }
        self
    }

    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The trap, if it is one.
    pub fn trap(&self) -> Option<Trap> {
        if let ErrorKind::Trap(trap) = self.0.kind { Some(trap) } else { None }
    }

    /// The error that was given to [`Self::host`], if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.cause.downcast_ref()
    }

    /// Where the guest was, if one was running.
    pub fn backtrace(&self) -> Option<&Backtrace> {
        self.0.backtrace.as_ref()
    }

    /// Adds a backtrace, unless it has one from further in.
    pub(crate) fn traced(mut self, capture: impl FnOnce() -> Backtrace) -> Self {
        self.0.backtrace.get_or_insert_with(capture);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.cause.fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        self.backtrace().map_or(Ok(()), |backtrace| write!(f, "\n{backtrace}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.source()
    }
}

impl From<Trap> for Error {
    fn from(trap: Trap) -> Self {
        Self::new(ErrorKind::Trap(trap), trap)
    }
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        Self::new(ErrorKind::Load, error)
    }
}

impl From<InstantiateError> for Error {
    fn from(error: InstantiateError) -> Self {
        match error {
            InstantiateError::Link(message) => Self::new(ErrorKind::Link, message),
            InstantiateError::Limit(detail) => Self::trap_with(Trap::MemoryLimit, &detail),
            InstantiateError::Trap(trap) => trap.into(),
        }
    }
}
