//! Handlers that return to a loop, for builds in which a tail call might grow the host's stack.

use super::{Exit, Flow, HANDLER_SIZE, Registers};

pub type Handler = unsafe fn(&mut Registers) -> Flow;

pub unsafe fn run(mut registers: Registers) -> Exit {
    loop {
        registers.cursor = HANDLER_SIZE;
        match registers.ip.read::<Handler>(0)(&mut registers) {
            Flow::Next => registers.ip = registers.ip.offset(registers.cursor as isize),
            Flow::Jump => {}
            Flow::Exit(exit) => {
                (*registers.context).stop = (registers.ip, registers.frame);
                return exit;
            }
        }
    }
}

/// Defines `handler`, as its namesake in `tail_calls` does.
macro_rules! define_handler {
    () => {
        pub unsafe fn handler<S: Steps>(registers: &mut Registers) -> Flow {
            S::run(registers)
        }
    };
}
