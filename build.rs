//! Instantiates the handlers of the `threaded` back end, and decides whether they may tail-call.

#[allow(dead_code, unused_imports)]
#[path = "src/dispatch/threaded/catalogue/mod.rs"]
mod catalogue;
#[allow(dead_code, unused_imports)]
#[path = "src/isa/mod.rs"]
mod isa;

use std::error::Error;
use std::fmt::Write;
use std::{env, fs};

use catalogue::build::{Tables, parse_list};

const LIST: &str = "src/dispatch/threaded/superinstructions.txt";

/// How many modules the handlers are spread over, to be compiled in parallel.
const PARTS: usize = 4;

/// A build for debugging takes one in this many of the superinstructions: it is slow anyway, and all
/// of them would triple its compile time.
const DEBUG_STRIDE: usize = 16;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={LIST}");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    if makes_tail_calls() {
        println!("cargo::rustc-cfg=tail_calls");
    }
    let mut learned = parse_list(&fs::read_to_string(LIST)?)?;
    if env::var("OPT_LEVEL")? == "0" || env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
        let mut number = 0;
        learned.retain(|steps| {
            number += 1;
            steps.len() == 1 || number % DEBUG_STRIDE == 0
        });
    }
    let tables = Tables::new(learned);
    fs::write(env::var("OUT_DIR")? + "/handlers.rs", handlers(&tables)?)?;
    Ok(())
}

/// Rust does not promise tail calls, so they are relied on only where tests show that they happen:
/// optimised, on a target that passes every argument in a register, and with no instrumentation.
fn makes_tail_calls() -> bool {
    let is = |name: &str, values: &[&str]| env::var(name).is_ok_and(|v| values.contains(&&*v));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    is("OPT_LEVEL", &["2", "3"])
        && is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
        // Others may map code without the right to read it, and the table of handlers is in code.
        && is("CARGO_CFG_TARGET_OS", &["linux", "macos", "freebsd", "netbsd"])
        && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none()
        && !["opt-level", "instrument", "sanitizer", "sancov", "profile-generate"]
            .iter()
            .any(|flag| flags.contains(flag))
}

fn handlers(tables: &Tables) -> Result<String, std::fmt::Error> {
    let Tables { handlers, nodes, places, variants } = tables;
    let mut out = String::new();
    for part in 0..PARTS {
        writeln!(out, "mod part{part} {{ use super::*; define_handler!(); }}")?;
    }
    writeln!(out, "define_address!({},", handlers.len())?;
    for (number, steps) in handlers.iter().enumerate() {
        let chain = steps.iter().rfold("()".to_owned(), |rest, step| {
            format!("Then<ops::{:?}, {:#06x}, {rest}>", step.op, step.places)
        });
        writeln!(out, "part{}::handler::<{chain}>,", number * PARTS / handlers.len())?;
    }
    writeln!(out, ");")?;
    writeln!(out, "pub static CATALOGUE: Catalogue<'static> = Catalogue {{")?;
    writeln!(out, "nodes: &{nodes:?},\nplaces: &{places:?},\nvariants: &{variants:?},\n}};")?;
    Ok(out)
}
