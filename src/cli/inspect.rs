//! `vmfast check` and `vmfast disasm`.

use std::path::PathBuf;

use clap::Args;

use super::{Outcome, to_stdout};
use crate::api::{Engine, Module};
use crate::tools::{disassembly, listing};

#[derive(Args)]
pub struct Check {
    /// The program
    file: PathBuf,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let module = Module::from_file(&Engine::default(), self.file)?;
        to_stdout(|out| listing::frames(&module, out))
    }
}

#[derive(Args)]
pub struct Disasm {
    /// Show the register instructions that the back ends run
    #[arg(long)]
    predecoded: bool,
    /// The program
    file: PathBuf,
}

impl Disasm {
    pub fn execute(self) -> Outcome {
        let module = Module::from_file(&Engine::default(), self.file)?;
        to_stdout(|out| match self.predecoded {
            true => listing::predecoded(&module, out),
            false => disassembly::print(&module.program.image, out),
        })
    }
}
