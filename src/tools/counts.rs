//! Reports on exact execution counts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use super::Outcome;
use crate::dispatch::Backend;
use crate::dispatch::threaded::lower::Lowered;
use crate::image::Image;
use crate::predecode::{Function, predecode};
use crate::runtime::Counts;

/// Rarer pairs are left out.
const PAIRS_SHOWN: usize = 50;

/// Lists the instructions and the pairs of instructions that ran, the most frequent first.
pub fn operations(
    image: &Image,
    counts: &Counts,
    backend: Backend,
    out: &mut impl Write,
) -> Outcome {
    let mut singles = BTreeMap::<_, u64>::new();
    for executed in executed_functions(image, counts, backend) {
        let (function, counts) = executed?;
        for (instr, count) in function.code.iter().zip(counts).filter(|&(_, &count)| count > 0) {
            *singles.entry(instr.op.info().name.to_owned()).or_default() += count;
        }
    }
    let total: u64 = singles.values().sum();
    let pairs = counts.pairs().map(|((first, next), count)| {
        (format!("{} {}", first.info().name, next.info().name), count)
    });
    let mut table = |title: &str, mut rows: Vec<(String, u64)>, shown: usize| {
        rows.sort_by_key(|&(_, count)| Reverse(count));
        writeln!(out, "\n{:>14}  {:>6}  {title}", "count", "share")?;
        rows.iter().take(shown).try_for_each(|(name, count)| {
            writeln!(out, "{count:>14}  {:>5.1}%  {name}", 100.0 * *count as f64 / total as f64)
        })
    };
    table("instruction", singles.into_iter().collect(), usize::MAX)?;
    table("pair", pairs.collect(), PAIRS_SHOWN)?;
    Ok(writeln!(out, "\n{total:>14}  instructions in all")?)
}

/// Lists the steps of `threaded` that ran, for learning superinstructions: a count and a pattern
/// on each line, and an empty line wherever a record must start.
pub fn steps(image: &Image, counts: &Counts, backend: Backend, out: &mut impl Write) -> Outcome {
    for executed in executed_functions(image, counts, backend) {
        let (function, counts) = executed?;
        let mut lowered = Lowered::default();
        lowered.lower(&function, backend.levers);
        let mut is_parted = true;
        for (choice, step) in lowered.choices.iter().zip(&lowered.steps) {
            let count = counts.get(step.index as usize).copied().unwrap_or(0);
            is_parted |= choice.is_target || count == 0;
            if count > 0 {
                let separator = if std::mem::take(&mut is_parted) { "\n" } else { "" };
                writeln!(out, "{separator}{count} {}", choice.pattern)?;
            }
        }
    }
    Ok(())
}

fn executed_functions<'a>(
    image: &Image,
    counts: &'a Counts,
    backend: Backend,
) -> impl Iterator<Item = Result<(Function, &'a [u64]), crate::image::ImageError>> {
    let executed = (0..).zip(&counts.instructions).filter(|(_, counts)| !counts.is_empty());
    executed.map(move |(func, counts)| {
        // The counts are by position in the code as it ran, probes included.
        let mut function = predecode(image, func)?;
        backend.probes.add_to(&mut function);
        Ok((function, &counts[..]))
    })
}
