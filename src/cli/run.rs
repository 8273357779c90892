//! `vmfast run`.

use std::ffi::OsString;
use std::io::Write;

use clap::Args;

use super::options::{BackendOptions, GuestOptions};
use super::{Outcome, to_stdout};
use crate::api::*;
use crate::frontend::console;
use crate::image::printable;
use crate::isa::{FuncType, ValType};
use crate::wasi::{self, Wasi};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    guest: GuestOptions,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let mut config = self.guest.config();
        self.backend.apply(&mut config);
        let engine = Engine::new(&config);
        let module = Module::from_file(&engine, self.guest.file())?;
        let mut store = Store::new(&engine, self.guest.wasi()?.inherit_stdio());
        let results = run_guest(&mut store, &module, &self.guest);
        // The process is about to end, which frees a large program faster than dropping it would.
        std::mem::forget((store, module));
        print_results(&results?)
    }
}

pub fn print_results(results: &[Val]) -> Outcome {
    to_stdout(|out| Ok(results.iter().try_for_each(|value| writeln!(out, "{value}"))?))
}

/// Instantiates `module` and calls its entry point, or the function that was asked for.
pub fn run_guest(
    store: &mut Store<Wasi>,
    module: &Module,
    options: &GuestOptions,
) -> Result<Vec<Val>> {
    let results = call_entry(store, module, options);
    // What the guest printed comes before its results, or the report of its trap.
    let flushed = store.data_mut().flush().map_err(Error::host);
    results.and_then(|results| flushed.map(|()| results))
}

fn call_entry(
    store: &mut Store<Wasi>,
    module: &Module,
    options: &GuestOptions,
) -> Result<Vec<Val>> {
    let mut linker = Linker::new();
    // Defining functions that nothing imports would show in the time of a short run.
    if module.imports().any(|(from, _)| from == wasi::MODULE) {
        wasi::add_to_linker(&mut linker, |wasi| wasi);
    }
    if module.imports().any(|(from, _)| from == console::MODULE) {
        wasi::console::add_to_linker(&mut linker, |wasi| wasi);
    }
    options.limit(store)?;
    let instance = linker.instantiate(store, module)?;

    // A WASI reactor must be initialised before any other export is called.
    if let Some(initialize) = instance.get_func(store, "_initialize")
        && options.invoke.as_deref() != Some("_initialize")
    {
        initialize.call(store, &[], &mut [])?;
    }
    let (name, func) = match &options.invoke {
        Some(name) => (name.as_str(), instance.get_func(store, name)),
        None => match instance.get_func(store, "_start") {
            None => ("main", instance.get_func(store, "main")),
            start => ("_start", start),
        },
    };
    let Some(func) = func else {
        let has_run = options.invoke.is_none() && module.program.image.declarations.start.is_some();
        return if has_run { Ok(Vec::new()) } else { Err(no_entry(module, options)) };
    };
    let ty = func.ty(store);
    // The arguments of a function that takes none are for WASI alone.
    let args = if ty.params().is_empty() { &[] } else { options.args() };
    let params = arguments(name, ty, args)?;
    let mut results = Vec::from_iter(ty.results().iter().map(|&ty| Val::zero(ty)));
    func.call(store, &params, &mut results)?;
    Ok(results)
}

fn no_entry(module: &Module, options: &GuestOptions) -> Error {
    const SHOWN: usize = 10;
    let mut exports = Vec::from_iter(module.exports());
    exports.sort_unstable();
    let more = if exports.len() > SHOWN { ", ..." } else { "" };
    let listed = match exports[..exports.len().min(SHOWN)].join(", ") {
        names if names.is_empty() => "nothing".to_owned(),
        names => names + more,
    };
    let problem = match &options.invoke {
        Some(name) => format!("has no function `{name}`"),
        None => "has no function `_start` or `main`, so name one with --invoke".to_owned(),
    };
    let message = format!("{} {problem}; it exports {listed}", options.file().display());
    Error::new(ErrorKind::Link, printable(&message))
}

fn arguments(name: &str, ty: &FuncType, args: &[OsString]) -> Result<Vec<Val>> {
    let usage = |problem: String| Error::usage(printable(&format!("{name}{ty}: {problem}")));
    if args.len() != ty.params().len() {
        return Err(usage(format!("expected {} arguments, got {}", ty.params().len(), args.len())));
    }
    let parse = |(arg, &ty): (&OsString, &ValType)| {
        let value = arg.to_str().and_then(|text| parse_value(text, ty));
        value.ok_or_else(|| usage(format!("`{}` is not a value of type {ty}", arg.display())))
    };
    args.iter().zip(ty.params()).map(parse).collect()
}

/// Integers may be written signed or unsigned.
fn parse_value(text: &str, ty: ValType) -> Option<Val> {
    match ty {
        ValType::I32 => {
            text.parse().or_else(|_| text.parse().map(u32::cast_signed)).ok().map(Val::I32)
        }
        ValType::I64 => {
            text.parse().or_else(|_| text.parse().map(u64::cast_signed)).ok().map(Val::I64)
        }
        ValType::F32 => text.parse().ok().map(Val::F32),
        ValType::F64 => text.parse().ok().map(Val::F64),
        ValType::V128 => {
            let bits = text
                .strip_prefix("0x")
                .map_or_else(|| text.parse(), |hex| u128::from_str_radix(hex, 16));
            bits.ok().map(|bits| Val::V128(bits.into()))
        }
        _ => (text == "null").then(|| Val::zero(ty)),
    }
}
