//! `vmfast profile`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use super::options::GuestOptions;
use super::run::run_guest;
use crate::api::*;
use crate::dispatch::{Dispatch, Levers};
use crate::tools::counts;

#[derive(Args)]
pub struct Profile {
    #[arg(long)]
    ops: bool,
    #[arg(long)]
    steps: Option<PathBuf>,
    #[command(flatten)]
    guest: GuestOptions,
}

impl Profile {
    pub fn execute(self) -> Outcome {
        let engine = Engine::new(self.guest.config().dispatch(Dispatch::Table));
        let module = Module::from_file(&engine, self.guest.file())?;
        let mut store = Store::new(&engine, self.guest.wasi()?.inherit_stdio());
        store.inner.counts = Some(Box::default());
        let results = run_guest(&mut store, &module, &self.guest);
        let (image, counts) =
            (&module.program.image, store.inner.counts.take().unwrap_or_default());
        if self.ops {
            counts::operations(image, &counts, 50, &mut io::stderr())?;
        }
        if let Some(path) = &self.steps {
            let mut out = BufWriter::new(File::create(path)?);
            counts::steps(image, &counts, Levers::ALL, &mut out)?;
            out.flush()?;
        }
        results?;
        Ok(0)
    }
}
