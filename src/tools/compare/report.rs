//! Prints a comparison, for people or for programs.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

use super::output::Printed;
use super::{Comparison, Difference, Entry};
use crate::image::printable;

const NOT_REPEATABLE: &str = "Runs on one back end differ among themselves, so the program probably \
    depends on the time,\non random numbers, or on files that it changes.";

pub fn text(file: &str, comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let reference = comparison.reference();
    let (first, runs) = (&reference.first, reference.times.len());
    writeln!(
        out,
        "{}: {}; {} bytes on stdout, {} on stderr\n",
        printable(file),
        printable(&first.ending()),
        first.stdout.size,
        first.stderr.size
    )?;
    let heading = format!("CPU time, {runs} run{}", if runs == 1 { "" } else { "s" });
    writeln!(out, "{heading:20}    median       min       max   speed  agrees")?;
    for entry in &comparison.entries {
        let (variant, [min, median, max]) = (entry.variant, entry.spread());
        let speed = entry.speed_relative_to(reference);
        let agrees = if entry.differences.is_empty() { "yes" } else { "NO" };
        writeln!(out, "{variant:20}{median:>10.2?}{min:>10.2?}{max:>10.2?}{speed:7.2}x  {agrees}")?;
    }
    if reference.spread()[1] < Duration::from_millis(1) {
        writeln!(out, "Runs this short say little about the speed of dispatch.")?;
    }
    if comparison.agrees() {
        return writeln!(out, "\nAll back ends agree on output, results and exit status.");
    }
    writeln!(out, "\nNot every run agrees with the first run of {}.", reference.variant)?;
    for entry in &comparison.entries {
        for Difference { what, expected, found } in &entry.differences {
            writeln!(out, "{} differs in its {what}", entry.variant)?;
            writeln!(out, "  expected  {}\n  found     {}", printable(expected), printable(found))?;
        }
    }
    if !comparison.is_repeatable() {
        writeln!(out, "{NOT_REPEATABLE}")?;
    }
    Ok(())
}

pub fn json(file: &str, comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let reference = comparison.reference();
    let first = &reference.first;
    let entries = comparison.entries.iter().map(|entry| entry_json(entry, reference));
    let report = json!({
        "file": file,
        "runs": reference.times.len(),
        "agree": comparison.agrees(),
        "repeatable": comparison.is_repeatable(),
        "reference": {
            "name": reference.variant.to_string(),
            "stdout": printed_json(&first.stdout),
            "stderr": printed_json(&first.stderr),
            "results": first.results,
            "status": first.status,
            "trap": first.trap,
        },
        "back_ends": Value::from_iter(entries),
    });
    writeln!(out, "{report:#}")
}

fn entry_json(entry: &Entry, reference: &Entry) -> Value {
    let [min, median, max] = entry.spread().map(|time| time.as_secs_f64());
    let differences = entry.differences.iter().map(|Difference { what, expected, found }| {
        json!({ "in": what, "expected": expected, "found": found })
    });
    json!({
        "name": entry.variant.to_string(),
        "agrees": entry.differences.is_empty(),
        "differences": Value::from_iter(differences),
        "cpu_seconds": { "min": min, "median": median, "max": max },
        "speed": entry.speed_relative_to(reference),
    })
}

fn printed_json(printed: &Printed) -> Value {
    json!({ "bytes": printed.size, "beginning": String::from_utf8_lossy(&printed.beginning) })
}
