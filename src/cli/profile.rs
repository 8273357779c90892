//! `vmfast profile`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::Args;

use super::Outcome;
use super::options::{BackendOptions, GuestOptions};
use super::run::{print_results, run_guest};
use crate::api::*;
use crate::dispatch::Dispatch;
use crate::image::printable;
use crate::tools::counts;
use crate::tools::profile::{guest, host};

/// The options that mean nothing when instructions are counted.
const SAMPLING: [&str; 5] = ["output", "folded", "host", "pprof", "dispatch"];

#[derive(Args)]
pub struct Profile {
    /// Write a flamegraph
    #[arg(short, long, value_name = "OUT.svg")]
    output: Option<PathBuf>,
    /// Write folded stacks, which other flamegraph tools read
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,
    /// Sample the interpreter itself, not the guest's functions
    #[arg(long)]
    host: bool,
    /// With --host, write a pprof protobuf
    #[arg(long, value_name = "FILE", requires = "host")]
    pprof: Option<PathBuf>,
    /// Count instructions and pairs of instructions exactly, instead of sampling
    #[arg(long, conflicts_with_all = SAMPLING)]
    ops: bool,
    /// Write the counted steps that superinstructions are learned from, instead of sampling
    #[arg(long, value_name = "FILE", conflicts_with_all = SAMPLING)]
    steps: Option<PathBuf>,
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    guest: GuestOptions,
}

type Written = Result<(), Box<dyn std::error::Error>>;

impl Profile {
    pub fn execute(self) -> Outcome {
        let is_counting = self.ops || self.steps.is_some();
        let mut config = self.guest.config();
        self.backend.apply(&mut config);
        config.backend.probes.sampled = !is_counting && !self.host;
        if is_counting {
            config.dispatch(Dispatch::Table);
        }
        let engine = Engine::new(&config);
        let module = Module::from_file(&engine, self.guest.file())?;
        let mut store = Store::new(&engine, self.guest.wasi()?.inherit_stdio());
        let image = &module.program.image;
        let run = |store: &mut _| run_guest(store, &module, &self.guest);

        // A long run must not end in the news that its profile has nowhere to go.
        let create = |path| Output::create(path, self.guest.file());
        let (svg, folded) = (create(&self.output)?, create(&self.folded)?);
        let (pprof, steps) = (create(&self.pprof)?, create(&self.steps)?);

        if is_counting {
            store.inner.counts = Some(Box::default());
            let results = unless_refused(run(&mut store))?;
            let counts = store.inner.counts.take().unwrap_or_default();
            steps.write(|out| counts::steps(image, &counts, config.backend, out))?;
            if self.ops {
                counts::operations(image, &counts, config.backend, &mut io::stderr())?;
            }
            return print_results(&results?);
        }
        let (results, stacks) = if self.host {
            let (results, profile) = host::sample(|| run(&mut store))?;
            pprof.write(|out| profile.write_pprof(out))?;
            (results, profile.stacks())
        } else {
            guest::sample(&mut store, image, run)
        };
        let results = unless_refused(results)?;
        svg.write(|out| stacks.write_flamegraph(&self.title(), out))?;
        folded.write(|out| stacks.write_folded(out))?;
        stacks.write_top(&mut io::stderr())?;
        print_results(&results?)
    }

    fn title(&self) -> String {
        let name = self.guest.file().file_name().unwrap_or_default().display();
        printable(&format!("{}{name}", if self.host { "vmfast running " } else { "" }))
    }
}

/// Fails at once if the guest could not be started. Any other end of it leaves a profile.
fn unless_refused<T>(results: Result<T>) -> Result<Result<T>> {
    match results {
        Err(error) if matches!(error.kind(), ErrorKind::Link | ErrorKind::Usage) => Err(error),
        results => Ok(results),
    }
}

/// A file to write, if it was asked for.
struct Output<'a>(Option<(&'a Path, File)>);

impl<'a> Output<'a> {
    fn create(path: &'a Option<PathBuf>, program: &Path) -> Result<Self, String> {
        let Some(path) = path else { return Ok(Self(None)) };
        let identity = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
        if identity(path).is_some_and(|output| Some(output) == identity(program)) {
            return Err(cannot_write(path, &"it is the program"));
        }
        let file = File::create(path).map_err(|error| cannot_write(path, &error))?;
        Ok(Self(Some((path, file))))
    }

    fn write(self, write: impl FnOnce(&mut BufWriter<File>) -> Written) -> Result<(), String> {
        let Some((path, file)) = self.0 else { return Ok(()) };
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| Ok(out.flush()?)).map_err(|error| cannot_write(path, &error))
    }
}

fn cannot_write(path: &Path, reason: &dyn std::fmt::Display) -> String {
    printable(&format!("cannot write {}: {reason}", path.display()))
}
