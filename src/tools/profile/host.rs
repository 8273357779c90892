//! Samples the interpreter's own call stack.

use std::collections::HashMap;
use std::io::Write;

use pprof::protos::Message;
use pprof::{Frames, ProfilerGuardBuilder, Report, Symbol, UnresolvedReport};

use super::{FREQUENCY, Stacks};
use crate::dispatch::handler_names;
use crate::image::printable;
use crate::tools::Outcome;

/// Stands for the first instruction of any handler, where the wait for the jump to it shows.
/// `pprof` tells functions apart by the byte before the sampled one, so it adds all these up.
const DISPATCH: &str = "[dispatch]";

pub struct HostProfile(Report);

/// Samples the process during `run`.
pub fn sample<R>(run: impl FnOnce() -> R) -> pprof::Result<(R, HostProfile)> {
    // The unwinder is not safe to enter from within these.
    let builder = ProfilerGuardBuilder::default().blocklist(&["libgcc", "vdso"]);
    let profiler = builder.frequency(FREQUENCY.cast_signed()).build()?;
    let result = run();
    let samples = profiler.report().build_unresolved()?;
    drop(profiler);
    Ok((result, HostProfile(named(samples))))
}

impl HostProfile {
    pub fn stacks(&self) -> Stacks {
        let mut stacks = Stacks::default();
        for (stack, &count) in &self.0.data {
            let symbols = stack.frames.iter().flatten();
            let mut names = Vec::from_iter(symbols.map(|symbol| printable(&symbol.name())));
            // The frames that start a Rust program would be at the bottom of every stack.
            let main = names.iter().rposition(|name| name == "vmfast::cli::main");
            names.truncate(main.map_or(names.len(), |main| main + 1));
            stacks.add(names.iter().map(String::as_str), count as u64);
        }
        stacks
    }

    pub fn write_pprof(&self, out: &mut impl Write) -> Outcome {
        Ok(out.write_all(&self.0.pprof()?.encode_to_vec())?)
    }
}

/// Names handlers by their instructions, and other functions by their symbols.
fn named(samples: UnresolvedReport) -> Report {
    let handlers = HashMap::<_, _>::from_iter(handler_names());
    let mut data = HashMap::new();
    for (stack, count) in samples.data {
        let resolve = |frames: &[_]| {
            let mut part = stack.clone();
            part.frames = frames.into();
            Frames::from(part)
        };
        let handler = stack.frames.iter().enumerate().find_map(|(depth, frame)| {
            if handlers.contains_key(&frame.ip().addr()) {
                return Some((depth, DISPATCH));
            }
            Some((depth, handlers.get(&frame.symbol_address().addr())?.as_str()))
        });
        let frames = match handler {
            None => resolve(&stack.frames),
            Some((depth, name)) => {
                let name = Some(name.into());
                let mut inner = resolve(&stack.frames[..depth]);
                inner.frames.push(vec![Symbol { name, addr: None, lineno: None, filename: None }]);
                inner.frames.extend(resolve(&stack.frames[depth + 1..]).frames);
                inner
            }
        };
        *data.entry(frames).or_default() += count;
    }
    Report { data, timing: samples.timing }
}
