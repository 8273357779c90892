//! Options that several commands share.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use clap::{Args, ValueEnum};

use crate::api::{Config, Error, ErrorKind, Result, Store};
use crate::dispatch::{Dispatch, Levers};
use crate::image::printable;
use crate::wasi::Wasi;

/// How instructions are dispatched.
#[derive(Args)]
pub struct BackendOptions {
    /// The back end
    #[arg(long, value_enum, default_value_t)]
    dispatch: Dispatch,
    /// 0 turns off everything in `threaded` but the dispatch itself
    #[arg(long, value_name = "0|1", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=1))]
    opt: u8,
    /// Turn off single optimisations of `threaded`
    #[arg(long, value_name = "LEVER", value_delimiter = ',')]
    without: Vec<Lever>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Lever {
    Accumulator,
    Pins,
    Superinstructions,
}

impl BackendOptions {
    pub fn apply(&self, config: &mut Config) {
        let on = |lever| self.opt == 1 && !self.without.contains(&lever);
        config.dispatch(self.dispatch).levers(Levers {
            accumulator: on(Lever::Accumulator),
            pins: on(Lever::Pins),
            superinstructions: on(Lever::Superinstructions),
        });
    }
}

/// A program, and what it is given and allowed.
#[derive(Args)]
pub struct GuestOptions {
    /// Verify each function on its first call, not up front
    #[arg(long)]
    lazy: bool,
    /// Call this exported function with ARGS, and print its results
    #[arg(long, value_name = "NAME")]
    pub invoke: Option<String>,
    /// Give the guest a directory, under another name if GUEST is given
    #[arg(long = "dir", value_name = "HOST[::GUEST]")]
    pub dirs: Vec<String>,
    /// Give the guest an environment variable, with the host's value if none is given
    #[arg(long = "env", value_name = "NAME[=VALUE]")]
    variables: Vec<OsString>,
    /// Stop the guest after about this many instructions
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Stop the guest after this long, such as 500ms or 2s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// The most that the guest's memories and tables may take, such as 64MiB
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    max_memory: Option<u64>,
    /// The most stack that the guest's frames may take
    #[arg(long, value_name = "SIZE", default_value = "32MiB", value_parser = frame_budget)]
    frame_budget: usize,
    /// The program, then its arguments
    #[arg(value_names = ["FILE", "ARGS"], required = true, num_args = 1.., trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl GuestOptions {
    pub fn file(&self) -> &Path {
        Path::new(&self.command[0])
    }

    pub fn args(&self) -> &[OsString] {
        &self.command[1..]
    }

    pub fn config(&self) -> Config {
        let mut config = Config::new();
        config.lazy(self.lazy).frame_budget(self.frame_budget);
        config
            .metered(self.fuel.is_some() || self.timeout.is_some())
            .max_memory(self.max_memory.unwrap_or(u64::MAX));
        config
    }

    /// Gives the guest its fuel, and starts its clock.
    pub fn limit<T>(&self, store: &mut Store<T>) -> Result<()> {
        self.fuel.map_or(Ok(()), |fuel| store.set_fuel(fuel))?;
        self.timeout.map_or(Ok(()), |timeout| store.set_timeout(timeout))
    }

    /// The guest's arguments, environment and directories. Its streams are left to the caller.
    pub fn wasi(&self) -> Result<Wasi> {
        let mut wasi = Wasi::new().args(&self.command);
        for variable in &self.variables {
            let mut parts =
                variable.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStrExt::from_bytes);
            let name: &std::ffi::OsStr = parts.next().unwrap_or_default();
            if let Some(value) = parts.next().map(OsString::from).or_else(|| std::env::var_os(name))
            {
                wasi = wasi.env(name, value);
            }
        }
        for dir in &self.dirs {
            let (host, guest) = dir.split_once("::").unwrap_or((dir, dir));
            wasi = wasi.preopen_dir(host, guest).map_err(|error| {
                Error::new(ErrorKind::Load, format!("--dir {}: {error}", printable(host)))
            })?;
        }
        Ok(wasi)
    }
}

fn frame_budget(text: &str) -> Result<usize, String> {
    let bytes = parse_size::parse_size(text).map_err(|error| error.to_string())?;
    let allowed = usize::try_from(bytes).ok().filter(|&bytes| bytes <= Config::MAX_FRAME_BUDGET);
    allowed.ok_or_else(|| "the most is 1GiB".to_owned())
}
