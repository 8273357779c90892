//! Learns the superinstructions of the `threaded` back end from execution profiles.
//!
//! `learn_superinstructions.sh` records the profiles and runs this. Each round covers the profiled
//! code with the handlers found so far, exactly as the back end would, and then adds the handlers
//! that would save the most: two neighbours joined, or one with its operands in better places.

#[allow(dead_code, unused_imports)]
#[path = "../src/dispatch/threaded/catalogue/mod.rs"]
mod catalogue;
#[allow(dead_code, unused_imports)]
#[path = "../src/isa/mod.rs"]
mod isa;

use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use catalogue::build::{Sequence, Tables, cost, is_handler};
use catalogue::{Choice, Cover, MAX_STEPS, Pattern, Place};
use clap::Parser;

/// Prints a list of superinstructions.
#[derive(Parser)]
struct Options {
    /// How many to learn
    #[arg(long, default_value_t = 6000)]
    count: usize,
    /// How many extra copies of handlers to make
    #[arg(long, default_value_t = 12000)]
    copies: usize,
    /// The power that damps execution counts, so that warm code has a say beside the hottest
    #[arg(long, default_value_t = 0.6)]
    damping: f64,
    /// The power that damps each program's gain, so that what helps many programs comes first
    #[arg(long, default_value_t = 0.4)]
    breadth: f64,
    /// How much the program that gains most from a handler counts. The others say more about
    /// programs that have not been seen
    #[arg(long, default_value_t = 0.1)]
    trust: f64,
    /// Learn nothing from every Nth profile, and report how those fare
    #[arg(long, value_name = "N")]
    hold_out: Option<usize>,
    /// Files from `vmfast profile --steps`
    #[arg(required = true)]
    profiles: Vec<PathBuf>,
}

/// Blocks that ran less than this share of a program's steps are left out.
const NEGLIGIBLE: f64 = 1e-7;

/// The steps that one program ran.
struct Profile {
    steps: Vec<Choice>,
    /// Each step's share of all that were executed.
    shares: Vec<f64>,
    /// The shares damped, and again summing to one.
    weights: Vec<f64>,
}

impl Profile {
    fn read(path: &Path, damping: f64) -> Result<Self, Box<dyn Error>> {
        let text = fs::read_to_string(path)?;
        let mut patterns = HashMap::new();
        let mut blocks = Vec::new();
        for block in text.split("\n\n") {
            let mut steps = Vec::new();
            for (count, pattern) in block.lines().filter_map(|line| line.split_once(' ')) {
                let pattern = patterns.entry(pattern).or_insert_with(|| pattern.parse()).clone()?;
                steps
                    .push((Choice { pattern, is_target: steps.is_empty() }, count.parse::<f64>()?));
            }
            blocks.push(steps);
        }
        let total: f64 = blocks.iter().flatten().map(|(_, count)| count).sum();
        blocks.retain(|block| block.first().is_some_and(|(_, count)| count / total > NEGLIGIBLE));
        let (steps, shares): (_, Vec<_>) =
            blocks.into_iter().flatten().map(|(step, count)| (step, count / total)).unzip();
        let sum: f64 = shares.iter().map(|share| share.powf(damping)).sum();
        let weights = shares.iter().map(|share| share.powf(damping) / sum).collect();
        Ok(Self { steps, shares, weights })
    }

    /// The handlers that cover the steps, each with the position where it starts.
    fn cover<'a>(&self, tables: &'a Tables) -> Vec<(usize, &'a Sequence)> {
        let mut end = 0;
        let place = |handler: u16| {
            let steps = &tables.handlers[usize::from(handler)];
            end += steps.len();
            (end - steps.len(), steps)
        };
        Cover::default().find(&tables.catalogue(), &self.steps, MAX_STEPS).map(place).collect()
    }

    /// What each handler that does not exist yet would save.
    fn gains(&self, tables: &Tables) -> HashMap<Sequence, f64> {
        let cover = self.cover(tables);
        let mut gains = HashMap::new();
        let mut offer = |start: usize, present: Sequence, saved_anyway: f64| {
            let weight = self.weights[start];
            let before = f64::from(cost(&present)) * weight + saved_anyway;
            for candidate in placements(&self.steps[start..start + present.len()], present) {
                let gain = before - f64::from(cost(&candidate)) * weight;
                if gain > 1e-12 {
                    *gains.entry(candidate).or_default() += gain;
                }
            }
        };
        for (index, &(start, steps)) in cover.iter().enumerate() {
            offer(start, steps.clone(), 0.0);
            if let Some(&(next, more)) = cover.get(index + 1) {
                let joined = [&steps[..], more].concat();
                if !self.steps[next].is_target && is_handler(&joined) {
                    offer(start, joined, f64::from(cost(&[])) * self.weights[next]);
                }
            }
        }
        gains
    }

    /// The dispatches, and the cost, for each step executed.
    fn outcome(&self, tables: &Tables) -> [f64; 2] {
        let mut sums = [0.0; 2];
        for (start, steps) in self.cover(tables) {
            sums[0] += self.shares[start];
            let slots =
                |(step, share): (&Pattern, &f64)| f64::from(cost(&[*step]) - cost(&[])) * share;
            sums[1] += steps.iter().zip(&self.shares[start..]).map(slots).sum::<f64>();
        }
        [sums[0], sums[0] * f64::from(cost(&[])) + sums[1]]
    }
}

/// Handlers for `steps` that are worth weighing: with the operands where they are at `present`,
/// where they are cheapest, and where they are cheapest without pins, which more code can use.
fn placements(steps: &[Choice], present: Sequence) -> Vec<Sequence> {
    let cheapest = |use_pins: bool| {
        let place = |Choice { pattern, .. }: &Choice| {
            let places = (0..=Pattern::RESULT).filter_map(|operand| {
                let usable = |place: &Place| {
                    use_pins || operand == Pattern::RESULT || !Place::PINS.contains(place)
                };
                pattern.places_of(operand).find(usable).map(|place| place.bit(operand))
            });
            Pattern { places: places.sum(), ..*pattern }
        };
        steps.iter().map(place).collect()
    };
    let mut all = vec![present, cheapest(true), cheapest(false)];
    all.sort();
    all.dedup();
    all
}

/// A superinstruction, and the profile that gained most from it.
struct Learned {
    steps: Sequence,
    sponsor: usize,
}

fn tables<'a>(learned: impl IntoIterator<Item = &'a Learned>) -> Tables {
    Tables::new(learned.into_iter().map(|learned| learned.steps.clone()))
}

fn learn(profiles: &[Profile], options: &Options) -> Vec<Learned> {
    #[derive(Default)]
    struct Support {
        sum: f64,
        most: f64,
        sponsor: usize,
    }
    let mut learned = Vec::new();
    while learned.len() < options.count {
        let tables = tables(&learned);
        let mut candidates = HashMap::<Sequence, Support>::new();
        for (index, profile) in profiles.iter().enumerate() {
            for (steps, gain) in profile.gains(&tables) {
                let (support, gain) =
                    (candidates.entry(steps).or_default(), gain.powf(options.breadth));
                support.sum += gain;
                if gain > support.most {
                    (support.most, support.sponsor) = (gain, index);
                }
            }
        }
        let score = |support: &Support| support.sum - support.most * (1.0 - options.trust);
        let mut ranked = Vec::from_iter(candidates);
        ranked.sort_by(|a, b| score(&b.1).total_cmp(&score(&a.1)).then_with(|| a.0.cmp(&b.0)));
        if ranked.is_empty() {
            break;
        }
        // Candidates of one round compete for the same code, so rounds are kept small, and take
        // one placement of any sequence of operations.
        let batch = (10 + learned.len() / 25).min(options.count - learned.len());
        let mut seen = HashSet::new();
        ranked
            .retain(|(steps, _)| seen.insert(Vec::from_iter(steps.iter().map(|step| step.key()))));
        let adopt = |(steps, support): (_, Support)| Learned { steps, sponsor: support.sponsor };
        learned.extend(ranked.into_iter().take(batch).map(adopt));
    }
    learned
}

/// How one program uses one handler.
struct Demand {
    /// Its share of the program's dispatches.
    share: f64,
    /// Over how many records that is spread, in effect.
    records: f64,
}

/// Shares out `budget` extra copies, each time to the handler where one keeps the most dispatches
/// from sharing a jump with another record.
fn replicate(profiles: &[Profile], learned: &[Learned], budget: usize) -> BTreeMap<Sequence, u16> {
    let mut demands = BTreeMap::<Sequence, Vec<Demand>>::new();
    for (index, profile) in profiles.iter().enumerate() {
        // Without the handlers that it brought in, a program stands for one not yet seen.
        let tables = tables(learned.iter().filter(|learned| learned.sponsor != index));
        let mut uses = HashMap::<_, Vec<f64>>::new();
        for (start, steps) in profile.cover(&tables) {
            uses.entry(steps).or_default().push(profile.shares[start]);
        }
        for (steps, shares) in uses {
            let share: f64 = shares.iter().sum();
            let records = shares.iter().map(|one| (one / share).sqrt()).sum::<f64>().powi(2);
            demands.entry(steps.clone()).or_default().push(Demand { share, records });
        }
    }
    let alone = |demands: &[Demand], copies: u16| -> f64 {
        let apart = |demand: &Demand| (-(demand.records - 1.0) / f64::from(copies)).exp();
        demands.iter().map(|demand| demand.share.powf(0.8) * apart(demand)).sum()
    };
    // The first few copies of a crowded handler gain little, so look ahead to many.
    let best_step = |steps, copies: u16| {
        let now = alone(&demands[steps], copies);
        let rate = |more: u16| (alone(&demands[steps], copies + more) - now) / f64::from(more);
        (0..8).map(|power| (rate(1 << power).max(0.0).to_bits(), 1u16 << power, steps)).max()
    };
    let mut copies = BTreeMap::from_iter(learned.iter().map(|learned| (learned.steps.clone(), 1)));
    let mut queue = BinaryHeap::from_iter(demands.keys().filter_map(|steps| best_step(steps, 1)));
    let mut spent = 0;
    while let Some((_, more, steps)) = queue.pop().filter(|_| spent < budget) {
        let count = copies.entry(steps.clone()).or_insert(1);
        *count += more;
        spent += usize::from(more);
        queue.extend(best_step(steps, *count));
    }
    copies
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for (index, path) in options.profiles.iter().enumerate() {
        let is_held_out = options.hold_out.is_some_and(|every| index % every == 0);
        let set = if is_held_out { &mut held_out } else { &mut training };
        set.push(Profile::read(path, options.damping)?);
    }
    let learned = learn(&training, &options);

    let tables = tables(&learned);
    for (name, set) in [("learned from", &training), ("held out", &held_out)] {
        let outcomes = Vec::from_iter(set.iter().map(|profile| profile.outcome(&tables)));
        let mean =
            |k: usize| (outcomes.iter().map(|o| o[k].ln()).sum::<f64>() / set.len() as f64).exp();
        if name == "held out" {
            eprintln!("{:.2?}", Vec::from_iter(outcomes.iter().map(|o| o[0])));
        }
        if !set.is_empty() {
            eprintln!(
                "{name}: {:.4} dispatches and a cost of {:.4} for each step",
                mean(0),
                mean(1)
            );
        }
    }
    println!("# The superinstructions of the `threaded` back end, one to a line.");
    println!(
        "# Written by scripts/learn_superinstructions.sh; catalogue/pattern.rs explains the notation."
    );
    for (steps, copies) in replicate(&training, &learned, options.copies) {
        println!("{copies} {}", Vec::from_iter(steps.iter().map(Pattern::to_string)).join(" "));
    }
    Ok(())
}
