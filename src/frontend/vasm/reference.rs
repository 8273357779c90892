//! Generates the tables of `docs/instructions.md`, and tests that the page has them.

use std::fmt::Write;

use super::mnemonics::{Form, MNEMONICS};
use crate::image::vmi::is_allowed;
use crate::isa::{Op, Shape, ValType};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/instructions.md");
const MARKER: &str = "<!-- The rest is generated: UPDATE_DOCS=1 cargo test --lib reference -->\n";

fn list<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    show: impl Fn(T) -> String,
) -> String {
    Vec::from_iter(items.into_iter().map(show)).join(separator)
}

fn types(types: &[ValType]) -> String {
    list(types, " ", ValType::to_string)
}

fn rows(out: &mut String) -> std::fmt::Result {
    writeln!(out, "\n## Typed instructions\n")?;
    writeln!(
        out,
        "| opcode | name | mnemonics | pops | pushes | can trap |\n|---|---|---|---|---|---|"
    )?;
    for info in Op::ALL.iter().filter(|&&op| is_allowed(op)).map(|op| op.info()) {
        let mnemonics = list(info.mnemonics, " ", |mnemonic| format!("`{mnemonic}`"));
        let (pops, pushes) = (types(info.sources), types(info.result.as_slice()));
        let traps =
            if info.shape.is_observable() && info.shape != Shape::Service { "yes" } else { "" };
        let (code, name) = (info.code.unwrap_or_default(), info.name);
        writeln!(out, "| {code:02X} | `{name}` | {mnemonics} | {pops} | {pushes} | {traps} |")?;
    }
    Ok(())
}

fn sequences(out: &mut String) -> std::fmt::Result {
    writeln!(out, "\n## Mnemonics that stand for a sequence\n")?;
    writeln!(out, "| mnemonic | pops | is assembled as |\n|---|---|---|")?;
    for (mnemonic, forms) in &MNEMONICS.0 {
        for Form { sources, ops, branch } in forms {
            let is_row = matches!(ops[..], [op] if op.info().name == mnemonic || op.info().mnemonics.contains(&mnemonic.as_str()));
            let branch = branch.map(|when| if when { "brtrue" } else { "brfalse" });
            let steps = list(ops.iter().map(|op| op.info().name).chain(branch), ", ", |step| {
                format!("`{step}`")
            });
            if !is_row {
                let steps = if steps.is_empty() { "nothing" } else { &steps };
                writeln!(out, "| `{mnemonic}` | {} | {steps} |", types(sources))?;
            }
        }
    }
    Ok(())
}

#[test]
fn the_page_is_current() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let mut expected = page.split_once(MARKER).unwrap().0.to_owned() + MARKER;
    rows(&mut expected).and_then(|()| sequences(&mut expected)).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == expected, "{PAGE} is stale. {MARKER}");
}
