//! Handlers that return to a loop, for builds in which a tail call might grow the host's stack.

use super::{Exit, HANDLER_SIZE, Registers};

/// Nothing, if the loop is to go on.
pub type Outcome = Option<Exit>;

pub type Handler = unsafe fn(&mut Registers) -> Outcome;

pub unsafe fn run(registers: &mut Registers) -> Exit {
    loop {
        if let Some(exit) = registers.ip.read::<Handler>(0)(registers) {
            return exit;
        }
    }
}

#[inline]
pub unsafe fn next(registers: &mut Registers) -> Outcome {
    registers.cursor = HANDLER_SIZE;
    None
}

#[inline]
pub unsafe fn stop(registers: &mut Registers, step: isize, exit: Exit) -> Outcome {
    registers.note_stop(step);
    Some(exit)
}

/// Defines `handler`, as its namesake in `tail_calls` does.
macro_rules! define_handler {
    () => {
        pub unsafe fn handler<S: Steps, const COPY: u16>(
            registers: &mut Registers,
        ) -> linkage::Outcome {
            S::run(registers, 0)
        }
    };
}
