//! Handlers that return to a loop, for builds in which a tail call might grow the host's stack.

use std::ops::ControlFlow;

use super::{Context, Exit, Registers};

#[derive(Clone, Copy)]
pub struct ContextPointer(*mut Context);

impl ContextPointer {
    pub fn new(context: *mut Context) -> Self {
        Self(context)
    }

    #[inline]
    pub fn get(self) -> *mut Context {
        self.0
    }
}

pub type Outcome = ControlFlow<Exit, Registers>;

pub type Handler = unsafe fn(Registers) -> Outcome;

pub unsafe fn run(mut registers: Registers) -> Exit {
    loop {
        match registers.ip.read::<Handler>(0)(registers) {
            ControlFlow::Continue(next) => registers = next,
            ControlFlow::Break(exit) => return exit,
        }
    }
}

#[inline]
pub fn next(registers: Registers) -> Outcome {
    ControlFlow::Continue(registers)
}

#[inline]
pub fn stop(exit: Exit) -> Outcome {
    ControlFlow::Break(exit)
}

/// Defines `handler`, as its namesake in `tail_calls` does.
macro_rules! define_handler {
    () => {
        pub unsafe fn handler<S: Steps>(registers: Registers) -> linkage::Outcome {
            State::run::<S>(registers)
        }
    };
}

/// Defines `address`.
macro_rules! define_address {
    ($count:literal, $($handler:path,)*) => {
        pub fn address(handler: u16) -> usize {
            static HANDLERS: [Handler; $count] = [$($handler),*];
            HANDLERS[usize::from(handler)] as usize
        }
    };
}
