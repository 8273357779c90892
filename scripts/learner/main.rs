//! Learns the superinstructions of the `threaded` back end from execution profiles.
//!
//! `learn_superinstructions.sh` records the profiles and runs this.

#[allow(dead_code, unused_imports)]
#[path = "../../src/dispatch/threaded/catalogue/mod.rs"]
mod catalogue;
#[allow(dead_code, unused_imports)]
#[path = "../../src/isa/mod.rs"]
mod isa;
mod profile;
mod select;

use std::error::Error;
use std::path::PathBuf;

use catalogue::Pattern;
use catalogue::build::Tables;
use clap::Parser;
use profile::Profile;

/// Prints a list of superinstructions.
#[derive(Parser)]
struct Options {
    /// How many to choose for being common in many programs
    #[arg(long, default_value_t = 10000)]
    common: usize,
    /// How many more to make by joining the handlers that cover hot code
    #[arg(long, default_value_t = 7000)]
    joined: usize,
    /// Learn nothing from every Nth profile, and report how those fare
    #[arg(long, value_name = "N")]
    hold_out: Option<usize>,
    /// Files from `vmfast profile --steps`
    #[arg(required = true)]
    profiles: Vec<PathBuf>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for (index, path) in options.profiles.iter().enumerate() {
        let is_held_out = options.hold_out.is_some_and(|every| index % every == 0);
        if is_held_out { &mut held_out } else { &mut training }.push(Profile::read(path)?);
    }
    let mut learned = select::common(&training, options.common);
    select::join(&training, &mut learned, options.joined);

    let tables = Tables::new(learned.iter().cloned());
    report("learned from", &training, &tables);
    report("held out", &held_out, &tables);
    println!("# The handlers of the `threaded` back end beyond the plain ones, one to a line.");
    println!(
        "# Written by scripts/learn_superinstructions.sh, in the notation of catalogue/pattern.rs."
    );
    learned.sort();
    for steps in learned {
        println!("{}", Vec::from_iter(steps.iter().map(Pattern::to_string)).join(" "));
    }
    Ok(())
}

fn report(name: &str, profiles: &[Profile], tables: &Tables) {
    if !profiles.is_empty() {
        let logs: f64 = profiles.iter().map(|profile| profile.dispatches(tables).ln()).sum();
        eprintln!("{name}: {:.3} dispatches for each step", (logs / profiles.len() as f64).exp());
    }
}
