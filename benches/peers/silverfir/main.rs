//! Runs a WASI command on Silverfir-nano's interpreter, which has no command line of its own.

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use sf_nano_core::wasi::{WasiContextBuilder, wasi_imports};
use sf_nano_core::{Config, Engine, Instance, Tier};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Vec::from_iter(env::args().skip(1));
    let wasm = fs::read(args.first().ok_or("usage: silverfir FILE [ARGS...]")?)?;
    let engine =
        Engine::new(Config::new().tier(Tier::Interp)).map_err(|error| error.to_string())?;
    let imports = wasi_imports(WasiContextBuilder::new().args(&args).build());
    match Instance::new(&engine, &wasm, &imports)?.invoke("_start", &[]) {
        Ok(_) => Ok(ExitCode::SUCCESS),
        Err(error) => Ok(ExitCode::from(error.exit_code().ok_or(error)? as u8)),
    }
}
