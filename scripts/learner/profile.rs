//! The steps that one program ran.

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use crate::catalogue::build::{Sequence, Tables};
use crate::catalogue::{Choice, Cover, MAX_STEPS};

/// The power that damps execution counts, so that warm code has a say beside the hottest.
const DAMPING: f64 = 0.6;

/// Blocks that ran less than this share of a program's steps are left out.
const NEGLIGIBLE: f64 = 1e-7;

pub struct Profile {
    pub steps: Vec<Choice>,
    /// Each step's share of all that were executed.
    pub shares: Vec<f64>,
    /// The shares damped, and again summing to one, so that programs count alike.
    pub weights: Vec<f64>,
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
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
        let sum: f64 = shares.iter().map(|share| share.powf(DAMPING)).sum();
        let weights = shares.iter().map(|share| share.powf(DAMPING) / sum).collect();
        Ok(Self { steps, shares, weights })
    }

    /// The handlers that the back end would choose, each with the position where it starts.
    pub fn cover<'a>(&self, tables: &'a Tables) -> Vec<(usize, &'a Sequence)> {
        let mut end = 0;
        let place = |handler: u16| {
            let steps = &tables.handlers[usize::from(handler)];
            end += steps.len();
            (end - steps.len(), steps)
        };
        Cover::default().find(&tables.catalogue(), &self.steps, MAX_STEPS).map(place).collect()
    }

    /// How many dispatches it would take for each step executed.
    pub fn dispatches(&self, tables: &Tables) -> f64 {
        self.cover(tables).iter().map(|&(start, _)| self.shares[start]).sum()
    }
}
