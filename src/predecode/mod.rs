//! The predecoder: turns the stack code of one function into an array of register instructions.
//!
//! Locals and constants become operands, results go straight to where they are wanted, and a
//! comparison merges with the branch that tests it. The array knows nothing of any back end.
//!
//! A frame, in slots from the frame pointer:
//!
//! ```text
//!  arguments, results | header | locals | operand stack
//!                     ^ frame pointer
//! ```
//!
//! A callee's arguments are the top of its caller's operand stack.

mod assignment;
mod audit;
mod builder;
mod calls;
mod control;
mod handlers;
mod instr;
mod operands;
mod probes;
mod simplify;

pub use audit::audit;
pub use handlers::{Catch, Handlers};
pub use instr::{Instr, Operand, Slot};
pub use probes::Probes;

use crate::image::{Image, ImageError};
use crate::isa::V128;

/// The size in bytes of a frame's header: the return address, the caller's frame, the function.
pub const HEADER_SIZE: u32 = 16;

/// A predecoded function.
#[derive(Debug, Default)]
pub struct Function {
    pub code: Vec<Instr>,
    /// For each instruction, the offset of its source in the function's stack code.
    pub origins: Vec<u32>,
    /// The most slots that the operand stack ever takes.
    pub max_stack: u32,
    /// The first slot of the operand stack.
    pub temporaries: Slot,
    pub handlers: Handlers,
    /// The constants that are too large for an instruction, which has their index instead.
    pub vectors: Vec<V128>,
}

impl Function {
    /// The bytes of the frame budget that a call needs, beyond the arguments.
    pub fn frame_size(&self) -> u32 {
        self.temporaries.plus(self.max_stack).0 as u32
    }

    /// The instructions at which exceptions land.
    pub fn landings(&self) -> impl Iterator<Item = u32> {
        self.handlers.catches.iter().map(|catch| catch.landing)
    }

    /// Puts instructions at the start, where no branch leads to them.
    fn prepend(&mut self, instrs: &[Instr]) {
        if !instrs.is_empty() {
            self.origins.splice(..0, instrs.iter().map(|_| 0));
            self.code.splice(..0, instrs.iter().copied());
            self.move_targets(|target| target + instrs.len() as u32);
        }
    }

    fn move_targets(&mut self, moved: impl Fn(u32) -> u32) {
        for instr in &mut self.code {
            if let Some(target) = instr.target() {
                instr.set_target(moved(target));
            }
        }
        self.handlers.catches.iter_mut().for_each(|catch| catch.landing = moved(catch.landing));
    }
}

/// Verifies and predecodes a function that `image` defines.
#[cfg(feature = "cli")]
pub fn predecode(image: &Image, func: u32) -> Result<Function, ImageError> {
    predecode_into(image, func, Function::default())
}

/// Verifies and predecodes a function, in the buffers of a function that is no longer needed.
pub fn predecode_into(image: &Image, func: u32, spent: Function) -> Result<Function, ImageError> {
    let mut builder = builder::Builder::new(&image.declarations, spent);
    image.read_function(func, &mut builder)?;
    Ok(builder.finish())
}
