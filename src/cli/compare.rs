//! `vmfast compare`.

use std::error::Error;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustix::time::{ClockId, clock_gettime};

use super::options::GuestOptions;
use super::run::run_guest;
use super::{FAILED, Outcome, TRAPPED, to_stdout};
use crate::api::{Engine, ErrorKind, Module, Store};
use crate::image::printable;
use crate::tools::compare::{Behaviour, Comparison, Input, Output, Variant, report};

const DIR_WARNING: &str = "warning: the program runs many times, and each run sees what the earlier \
    ones did under --dir; files are neither restored nor compared";

#[derive(Args)]
#[command(after_help = "\
The program's output is compared, not shown. Every run gets the same standard input, which is empty \
if it is a terminal. Times are CPU time, without loading the file. The exit status is 0 if all runs \
agree, even on a trap, and 1 if they do not.")]
pub struct Compare {
    /// How often to run each back end [default: 2 to 30, to take about six seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    guest: GuestOptions,
}

impl Compare {
    pub fn execute(self) -> Outcome {
        let file = self.guest.file();
        let name = file.to_string_lossy();
        if file.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            let name = printable(&name);
            return Err(format!("{name}: each run loads it, so it must be a regular file").into());
        }
        if !self.guest.dirs.is_empty() {
            writeln!(io::stderr(), "{DIR_WARNING}")?;
        }
        let comparison = self.run_rounds()?;
        let write = if self.json { report::json } else { report::text };
        let written = to_stdout(|out| Ok(write(&name, &comparison, out)?));
        // A reader that stops early must not turn a disagreement into success.
        if comparison.agrees() { written } else { Ok(FAILED) }
    }

    /// A round runs every variant once, so that a drift in the machine's speed affects all alike.
    fn run_rounds(&self) -> Result<Comparison, Box<dyn Error>> {
        let stdin = io::stdin();
        let input = if stdin.is_terminal() { Input::new(io::empty()) } else { Input::new(stdin) };
        let variants = Variant::all();
        let steps = |rounds: u32| u64::from(rounds) * variants.len() as u64;
        // It draws on standard error, and only if that is a terminal.
        let progress = ProgressBar::new(steps(self.runs.unwrap_or(MIN_ROUNDS)))
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?)
            .with_finish(ProgressFinish::AndClear);

        let mut comparison = Comparison::default();
        let mut round = || -> Result<(), Box<dyn Error>> {
            for &variant in &variants {
                progress.set_message(variant.to_string());
                let (behaviour, time) = self.run_once(variant, &input)?;
                comparison.record(variant, behaviour, time);
                progress.inc(1);
            }
            Ok(())
        };
        let start = Instant::now();
        round()?;
        let rounds = self.runs.unwrap_or_else(|| default_rounds(start.elapsed()));
        progress.set_length(steps(rounds));
        (1..rounds).try_for_each(|_| round())?;
        Ok(comparison)
    }

    fn run_once(
        &self,
        variant: Variant,
        input: &Input,
    ) -> Result<(Behaviour, Duration), Box<dyn Error>> {
        let engine =
            Engine::new(self.guest.config().dispatch(variant.dispatch).levers(variant.levers));
        // A module keeps its predecoded code, and each run is to pay for that as `run` does.
        let module = Module::from_file(&engine, self.guest.file())?;
        let (stdout, stderr) = (Output::default(), Output::default());
        let wasi = self.guest.wasi()?.stdin(input.replay());
        let mut store = Store::new(&engine, wasi.stdout(stdout.clone()).stderr(stderr.clone()));

        let start = cpu_time()?;
        let ending = run_guest(&mut store, &module, &self.guest);
        let time = cpu_time()? - start;

        input.check().map_err(|error| format!("standard input: {error}"))?;
        let (results, status, trap) = match ending {
            Ok(results) => (results.iter().map(ToString::to_string).collect(), 0, None),
            Err(error) => match error.kind() {
                ErrorKind::Exit(status) => (Vec::new(), status as u8, None),
                ErrorKind::Trap(_) | ErrorKind::Host => {
                    (Vec::new(), TRAPPED, Some(error.to_string()))
                }
                _ => return Err(error.into()),
            },
        };
        let (stdout, stderr) = (stdout.finish(), stderr.finish());
        Ok((Behaviour { stdout, stderr, results, status, trap }, time))
    }
}

/// The fewest that can show a program differing from itself.
const MIN_ROUNDS: u32 = 2;

fn default_rounds(first: Duration) -> u32 {
    (Duration::from_secs(6).div_duration_f64(first) as u32).clamp(MIN_ROUNDS, 30)
}

/// Unlike wall time, it leaves out the first run's wait for input.
fn cpu_time() -> Result<Duration, Box<dyn Error>> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}
