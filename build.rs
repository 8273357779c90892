//! Instantiates the handlers of the `threaded` back end, and decides whether they may tail-call.

#[allow(dead_code, unused_imports)]
#[path = "src/dispatch/threaded/catalogue/mod.rs"]
mod catalogue;
#[allow(dead_code, unused_imports)]
#[path = "src/isa/mod.rs"]
mod isa;

use std::collections::HashMap;
use std::error::Error;
use std::fmt::Write;
use std::{env, fs};

use catalogue::build::{Sequence, Tables, parse_list};

const LIST: &str = "src/dispatch/threaded/superinstructions.txt";

/// How many modules the handlers are spread over, to be compiled in parallel.
const PARTS: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={LIST}");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    let mut copies = parse_list(&fs::read_to_string(LIST)?)?;
    let tables = Tables::new(copies.keys().cloned());
    if makes_tail_calls() {
        println!("cargo::rustc-cfg=tail_calls");
    } else {
        // Behind a trampoline every handler shares one jump anyway.
        copies.clear();
    }
    fs::write(env::var("OUT_DIR")? + "/handlers.rs", handlers(&tables, &copies)?)?;
    Ok(())
}

/// Rust does not promise tail calls, so they are relied on only where tests show that they happen:
/// optimised, on a target that passes every argument in a register, and with no instrumentation.
fn makes_tail_calls() -> bool {
    let is = |name: &str, values: &[&str]| env::var(name).is_ok_and(|v| values.contains(&&*v));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    is("OPT_LEVEL", &["2", "3"])
        && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
        && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none()
        && !["opt-level", "instrument", "sanitizer", "sancov", "profile-generate"]
            .iter()
            .any(|flag| flags.contains(flag))
}

fn handlers(tables: &Tables, copies: &HashMap<Sequence, u16>) -> Result<String, std::fmt::Error> {
    let Tables { handlers, nodes, places, variants } = tables;
    let mut out = String::new();
    for part in 0..PARTS {
        writeln!(out, "mod part{part} {{ use super::*; define_handler!(); }}")?;
    }
    let (mut instances, mut first_copies) = (Vec::new(), vec![0]);
    for (number, steps) in handlers.iter().enumerate() {
        let chain = steps.iter().rfold("()".to_owned(), |rest, step| {
            format!("Then<ops::{:?}, {:#06x}, {rest}>", step.op, step.places)
        });
        let part = number * PARTS / handlers.len();
        let count = copies.get(steps).copied().unwrap_or(1);
        instances.extend((0..count).map(|copy| format!("part{part}::handler::<{chain}, {copy}>")));
        first_copies.push(instances.len());
    }
    writeln!(
        out,
        "static HANDLERS: [Handler; {}] = [{}];",
        instances.len(),
        instances.join(",\n")
    )?;
    writeln!(out, "static FIRST_COPIES: [u32; {}] = {first_copies:?};", first_copies.len())?;
    writeln!(out, "pub static CATALOGUE: Catalogue<'static> = Catalogue {{")?;
    writeln!(out, "nodes: &{nodes:?},\nplaces: &{places:?},\nvariants: &{variants:?},\n}};")?;
    Ok(out)
}
