//! The command line.

mod build;
mod compare;
mod inspect;
mod options;
mod profile;
mod run;
mod wast;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::api::{Error, ErrorKind};

/// The status for a file that does not load, and for other failures outside the guest.
const FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;
/// As if the process had aborted.
const TRAPPED: u8 = 134;

/// A fast bytecode virtual machine. It runs .wasm, .wat, .vasm and .vmi files.
#[derive(Parser)]
#[command(name = "vmfast", version)]
enum Command {
    /// Run a program
    Run(run::Run),
    /// Assemble a source file into an image
    Build(build::Build),
    /// Verify a program, and list each function's max stack and frame size
    Check(inspect::Check),
    /// Print a program as text
    Disasm(inspect::Disasm),
    /// Run a program on every back end: is the result the same, and how fast is each?
    Compare(compare::Compare),
    /// Find out where a program spends its time
    Profile(profile::Profile),
    /// Run WebAssembly specification scripts
    Wast(wast::Wast),
}

/// What a command ends with: its exit status, or an error to print.
type Outcome = Result<u8, Box<dyn std::error::Error>>;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(command) => command.execute(),
        Command::Build(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Disasm(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Profile(command) => command.execute(),
        Command::Wast(command) => command.execute(),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| report(&*error)))
}

/// Prints an error, and gives the status to exit with.
fn report(error: &(dyn std::error::Error + 'static)) -> u8 {
    let ours = error.downcast_ref::<Error>();
    let io_error = ours.map_or(error.downcast_ref::<io::Error>(), Error::downcast_ref);
    // Whoever read the output has all that they want, as `head` has.
    if io_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    let (label, status) = match ours.map(Error::kind) {
        // Only the low byte gets through, and a failure must not look like success.
        Some(ErrorKind::Exit(status)) => return (status as u8).max(u8::from(status != 0)),
        Some(ErrorKind::Trap(_) | ErrorKind::Exception | ErrorKind::Host) => ("trap", TRAPPED),
        Some(ErrorKind::Usage) => ("error", BAD_USAGE),
        _ => ("error", FAILED),
    };
    let backtrace = ours.and_then(Error::backtrace).map(ToString::to_string).unwrap_or_default();
    // There is nowhere left to report a failure of standard error.
    let _ = write!(io::stderr(), "{label}: {error}\n{backtrace}");
    status
}

/// Runs `write` on buffered standard output.
fn to_stdout(
    write: impl FnOnce(&mut io::BufWriter<io::StdoutLock<'_>>) -> Result<(), Box<dyn std::error::Error>>,
) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    write(&mut out)?;
    out.flush()?;
    Ok(0)
}
