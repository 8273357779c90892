//! `vmfast wast`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use super::options::BackendOptions;
use super::{FAILED, Outcome};
use crate::api::{Config, Engine};
use crate::image::{Bytes, printable};
use crate::tools::wast;

#[derive(Args)]
pub struct Wast {
    #[command(flatten)]
    backend: BackendOptions,
    /// The scripts
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Wast {
    pub fn execute(self) -> Outcome {
        let mut config = Config::new();
        self.backend.apply(&mut config);
        let engine = Engine::new(&config);
        let mut status = 0;
        for file in &self.files {
            let name = printable(&file.to_string_lossy());
            let bytes = Bytes::open(file).map_err(|error| format!("{name}: {error}"))?;
            let wast::Report { passed, failures } = wast::run(&engine, &name, &bytes.into_vec())?;
            for failure in &failures {
                writeln!(io::stderr(), "error: {failure}")?;
                status = FAILED;
            }
            writeln!(io::stdout(), "{name}: {passed} passed, {} failed", failures.len())?;
        }
        Ok(status)
    }
}
