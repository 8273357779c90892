//! Collects runs of one program on every back end, and judges whether they agree.

mod behaviour;
mod input;
mod output;
pub mod report;

use std::fmt;
use std::time::Duration;

pub use self::behaviour::Behaviour;
use self::behaviour::Difference;
pub use self::input::Input;
pub use self::output::Output;
use crate::dispatch::{Dispatch, Levers};

/// A back end with its settings. It prints as the options that select it.
#[derive(Clone, Copy, PartialEq)]
pub struct Variant {
    pub dispatch: Dispatch,
    pub levers: Levers,
}

impl Variant {
    /// The first is the reference.
    pub fn all() -> Vec<Self> {
        let mut all = Vec::new();
        for &dispatch in Dispatch::ALL {
            if dispatch == Dispatch::Threaded {
                all.push(Self { dispatch, levers: Levers::NONE });
            }
            all.push(Self { dispatch, levers: Levers::ALL });
        }
        all
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = if self.levers == Levers::NONE { " --opt=0" } else { "" };
        f.pad(&format!("{}{options}", self.dispatch))
    }
}

/// The runs of one variant.
struct Entry {
    variant: Variant,
    first: Behaviour,
    /// How the first run that was unlike the reference's first differed from it.
    differences: Vec<Difference>,
    /// Whether every run was like this variant's own first.
    repeatable: bool,
    times: Vec<Duration>,
}

impl Entry {
    /// The shortest time, the median and the longest.
    fn spread(&self) -> [Duration; 3] {
        let mut times = self.times.clone();
        times.sort_unstable();
        let last = times.len() - 1;
        [times[0], (times[last / 2] + times[last.div_ceil(2)]) / 2, times[last]]
    }

    fn speed_relative_to(&self, other: &Self) -> f64 {
        // A coarse clock may see no time pass.
        let median = |entry: &Self| entry.spread()[1].max(Duration::from_nanos(1));
        median(other).div_duration_f64(median(self))
    }
}

/// Every run so far. The first is the reference for the rest.
#[derive(Default)]
pub struct Comparison {
    entries: Vec<Entry>,
}

impl Comparison {
    pub fn record(&mut self, variant: Variant, behaviour: Behaviour, time: Duration) {
        let reference = self.entries.first().map_or(&behaviour, |entry| &entry.first);
        let differences = behaviour.differences_from(reference);
        let Some(entry) = self.entries.iter_mut().find(|entry| entry.variant == variant) else {
            let times = vec![time];
            let entry = Entry { variant, first: behaviour, differences, repeatable: true, times };
            return self.entries.push(entry);
        };
        entry.times.push(time);
        entry.repeatable &= entry.first == behaviour;
        if entry.differences.is_empty() {
            entry.differences = differences;
        }
    }

    pub fn agrees(&self) -> bool {
        self.entries.iter().all(|entry| entry.differences.is_empty())
    }

    fn is_repeatable(&self) -> bool {
        self.entries.iter().all(|entry| entry.repeatable)
    }

    fn reference(&self) -> &Entry {
        &self.entries[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No real program can show this, unless a back end is wrong.
    #[test]
    fn blames_only_the_back_end_that_differs() {
        let mut comparison = Comparison::default();
        for millis in [10, 40, 20, 30] {
            for variant in Variant::all() {
                let is_wrong = variant.dispatch == Dispatch::Table;
                let behaviour = Behaviour { status: is_wrong.into(), ..Behaviour::default() };
                let time = Duration::from_millis(if is_wrong { millis / 2 } else { millis });
                comparison.record(variant, behaviour, time);
            }
        }
        assert!(!comparison.agrees() && comparison.is_repeatable());
        let mut text = Vec::new();
        report::text("a.wasm", &comparison, &mut text).unwrap();
        let text = String::from_utf8(text).unwrap();
        let table = text.lines().find(|line| line.starts_with("table ")).unwrap();
        let words = Vec::from_iter(table.split_whitespace()).join(" ");
        assert_eq!(words, "table 12.50ms 5.00ms 20.00ms 2.00x NO");
        assert_eq!(text.matches(" NO").count(), 1, "{text}");
        assert!(text.contains("table differs in its ending"), "{text}");
    }
}
