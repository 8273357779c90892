//! Chooses the superinstructions.

use std::collections::{HashMap, HashSet};

use crate::catalogue::build::{Sequence, Tables, cost, is_handler};
use crate::catalogue::{Choice, Pattern, Place};
use crate::profile::Profile;

/// The power that damps each program's vote, so that what helps many programs comes first.
const BREADTH: f64 = 0.4;

/// How much the largest vote counts. The others say more about programs that were not seen.
const TRUST: f64 = 0.5;

/// The longest sequence that is chosen for being common, and the discount for each of its steps:
/// a long one saves little where its parts exist.
const COMMON_STEPS: usize = 5;
const STEP_DISCOUNT: f64 = 0.6;

/// The vote for a common sequence with its operands in the best places. It saves only a little
/// over the same with the operands in slots, which fits more code.
const BEST_PLACES: f64 = 0.1;

type Votes = HashMap<Sequence, f64>;

/// The `count` short sequences that an unseen program is most likely to contain.
pub fn common(profiles: &[Profile], count: usize) -> Vec<Sequence> {
    let votes = |profile: &Profile| {
        let mut votes = Votes::new();
        for start in 0..profile.steps.len() {
            for end in start + 1..=profile.steps.len().min(start + COMMON_STEPS) {
                let window = &profile.steps[start..end];
                let (general, best) = (placed(window, most_general), placed(window, cheapest));
                if window[1..].iter().any(|step| step.is_target) || !is_handler(&best) {
                    break;
                }
                let weight =
                    profile.weights[end - 1] * STEP_DISCOUNT.powf(window.len() as f64 / BREADTH);
                if best != general {
                    *votes.entry(best).or_default() += weight * BEST_PLACES;
                }
                *votes.entry(general).or_default() += weight;
            }
        }
        votes
    };
    let mut ranked = rank(profiles.iter().map(votes));
    ranked.truncate(count);
    ranked
}

/// Adds `count` handlers in rounds. Each round covers the profiles with the handlers so far, and
/// adds what would save the most: two neighbours joined, or one with its operands in better places.
pub fn join(profiles: &[Profile], learned: &mut Vec<Sequence>, count: usize) {
    let goal = learned.len() + count;
    while learned.len() < goal {
        let tables = Tables::new(learned.iter().cloned());
        let mut ranked = rank(profiles.iter().map(|profile| savings(profile, &tables)));
        if ranked.is_empty() {
            break;
        }
        // The candidates of a round compete for the same code, so rounds are small, and take one
        // placement of any sequence of operations.
        let mut seen = HashSet::new();
        ranked.retain(|new| seen.insert(Vec::from_iter(new.iter().map(|step| step.key()))));
        ranked.truncate((10 + learned.len() / 40).min(goal - learned.len()));
        learned.append(&mut ranked);
    }
}

/// What each handler that does not exist yet would save.
fn savings(profile: &Profile, tables: &Tables) -> Votes {
    let cover = profile.cover(tables);
    let mut votes = Votes::new();
    let mut offer = |start: usize, present: Sequence, dispatch_saved: f64| {
        let (window, weight) =
            (&profile.steps[start..start + present.len()], profile.weights[start]);
        let before = f64::from(cost(&present)) * weight + dispatch_saved;
        for candidate in HashSet::from([present, placed(window, cheapest)]) {
            let saving = before - f64::from(cost(&candidate)) * weight;
            if saving > 1e-12 {
                *votes.entry(candidate).or_default() += saving;
            }
        }
    };
    for (index, &(start, steps)) in cover.iter().enumerate() {
        offer(start, steps.clone(), 0.0);
        if let Some(&(next, more)) = cover.get(index + 1) {
            let joined = [&steps[..], more].concat();
            if !profile.steps[next].is_target && is_handler(&joined) {
                offer(start, joined, f64::from(cost(&[])) * profile.weights[next]);
            }
        }
    }
    votes
}

/// Orders candidates by the votes of all the profiles, the best first.
fn rank(ballots: impl Iterator<Item = Votes>) -> Vec<Sequence> {
    let mut tallies = HashMap::<Sequence, (f64, f64)>::new();
    for (steps, vote) in ballots.flatten() {
        let ((sum, most), vote) = (tallies.entry(steps).or_default(), vote.powf(BREADTH));
        (*sum, *most) = (*sum + vote, most.max(vote));
    }
    let score = |(steps, (sum, most)): (_, (f64, f64))| (sum - most * (1.0 - TRUST), steps);
    let mut ranked = Vec::from_iter(tallies.into_iter().map(score));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    ranked.into_iter().map(|(_, steps)| steps).collect()
}

/// The handler for `steps` with each operand where `choose` puts it.
fn placed(steps: &[Choice], choose: fn(Pattern, usize) -> Option<Place>) -> Sequence {
    let place = |&Choice { pattern, .. }: &Choice| {
        let bit = |operand| Some(choose(pattern, operand)?.bit(operand));
        Pattern { places: (0..=Pattern::RESULT).filter_map(bit).sum(), ..pattern }
    };
    steps.iter().map(place).collect()
}

fn cheapest(pattern: Pattern, operand: usize) -> Option<Place> {
    pattern.places_of(operand).next()
}

/// Reads no pin, and writes every result to its slot.
fn most_general(pattern: Pattern, operand: usize) -> Option<Place> {
    match operand {
        Pattern::RESULT => pattern.places_of(operand).last(),
        _ => pattern.places_of(operand).find(|place| !Place::PINS.contains(place)),
    }
}
