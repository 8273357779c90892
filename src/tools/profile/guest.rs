//! Samples the guest's call stack.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::{FREQUENCY, Stacks};
use crate::api::Store;
use crate::image::Image;
use crate::runtime::Sampler;

/// Samples `store` during `run`. Its engine must build code for sampling.
pub fn sample<T, R>(
    store: &mut Store<T>,
    image: &Image,
    run: impl FnOnce(&mut Store<T>) -> R,
) -> (R, Stacks) {
    let ticks = Arc::clone(&store.inner.sampler.insert(Box::default()).ticks);
    let (running, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        let period = Duration::from_secs(1) / FREQUENCY;
        while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
            ticks.fetch_add(1, Ordering::Relaxed);
        }
    });
    let result = run(store);
    drop(running);
    (result, named(&store.inner.sampler.take().unwrap_or_default(), image))
}

fn named(sampler: &Sampler, image: &Image) -> Stacks {
    let mut names = HashMap::new();
    for &func in sampler.stacks.keys().flatten() {
        names.entry(func).or_insert_with(|| image.function_name(func));
    }
    let mut stacks = Stacks::default();
    for (stack, &ticks) in &sampler.stacks {
        let root = match stack.len() {
            0 => Some("[start-up]"),
            Sampler::MAX_DEPTH => Some("[deep stack]"),
            _ => None,
        };
        stacks.add(stack.iter().map(|func| &names[func][..]).chain(root), ticks);
    }
    stacks
}
