//! Sampled call stacks, as folded text, a flamegraph or a table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use inferno::flamegraph;

use crate::tools::Outcome;

/// How many functions the table lists.
const TOP: usize = 20;

const NO_SAMPLES: &str = "no samples: the run was too short to profile";

/// The samples of each stack, which is its names from the outermost in, parted by `;`.
#[derive(Default)]
pub struct Stacks(BTreeMap<String, u64>);

impl Stacks {
    /// Counts samples of a stack of printable names, innermost first.
    pub fn add<'a>(&mut self, names: impl DoubleEndedIterator<Item = &'a str>, samples: u64) {
        let stack = Vec::from_iter(names.rev().map(frame_name)).join(";");
        *self.0.entry(frame_or_unknown(stack)).or_default() += samples;
    }

    pub fn write_folded(&self, out: &mut impl Write) -> Outcome {
        Ok(self.lines().try_for_each(|line| writeln!(out, "{line}"))?)
    }

    pub fn write_flamegraph(&self, title: &str, out: &mut impl Write) -> Outcome {
        if self.0.is_empty() {
            let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="600" height="50">"#;
            return Ok(writeln!(out, r#"{svg}<text x="10" y="30">{NO_SAMPLES}</text></svg>"#)?);
        }
        let mut options = flamegraph::Options::default();
        options.title = xml_characters(title);
        options.deterministic = true;
        options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
        let lines = Vec::from_iter(self.lines());
        Ok(flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), out)?)
    }

    /// Lists the functions with the most samples of their own.
    pub fn write_top(&self, out: &mut impl Write) -> Outcome {
        let all: u64 = self.0.values().sum();
        if all == 0 {
            return Ok(writeln!(out, "{NO_SAMPLES}")?);
        }
        let mut functions = BTreeMap::<&str, (u64, u64)>::new();
        for (stack, samples) in &self.0 {
            let innermost = stack.rsplit(';').next();
            // A recursive function counts once towards its total.
            for name in BTreeSet::from_iter(stack.split(';')) {
                let (own, total) = functions.entry(name).or_default();
                *own += if Some(name) == innermost { *samples } else { 0 };
                *total += samples;
            }
        }
        let mut rows = Vec::from_iter(functions);
        rows.sort_by_key(|&(_, samples)| Reverse(samples));
        let share = |samples: u64| 100.0 * samples as f64 / all as f64;
        writeln!(out, "\n  self   total  function")?;
        for (name, (own, total)) in rows.into_iter().take(TOP) {
            writeln!(out, "{:>5.1}%  {:>5.1}%  {name}", share(own), share(total))?;
        }
        Ok(writeln!(out, "\n{all} {}", if all == 1 { "sample" } else { "samples" })?)
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(stack, samples)| format!("{stack} {samples}"))
    }
}

/// The folded format has no escapes, so whatever its readers would take for syntax is replaced.
fn frame_name(name: &str) -> String {
    let mut name = xml_characters(name.trim()).replace(';', ",");
    let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let ends_like_count = name.rsplit_once(' ').is_some_and(|(_, last)| is_number(last));
    let starts_like_comment = name == "#" || name.starts_with("# ");
    if ends_like_count || starts_like_comment {
        name = format!("`{name}`");
    }
    frame_or_unknown(name)
}

fn frame_or_unknown(name: String) -> String {
    if name.is_empty() { "[unknown]".to_owned() } else { name }
}

/// XML forbids these two besides the control characters.
fn xml_characters(printable: &str) -> String {
    printable.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
