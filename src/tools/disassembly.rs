//! Prints an image as text that assembles to the same code.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use crate::frontend::vasm::is_word_character;
use crate::frontend::vasm::mnemonics::MNEMONICS;
use crate::image::vmi::{Instr, Methods, Region, SymbolKind};
use crate::image::{Constant, Image, Limits, Placement};
use crate::isa::ValType;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// How many bytes of data go on one line.
const DATA_LINE: usize = 64;

pub fn print(image: &Image, out: &mut impl Write) -> Outcome {
    let Some(methods) = image.methods() else {
        let printed =
            wasmprinter::Config::new().print(image.bytes(), &mut wasmprinter::PrintIoWrite(out));
        // A closed pipe must stay recognisable as one.
        return printed
            .map_err(|error| error.downcast::<io::Error>().map_or_else(Into::into, Into::into));
    };
    let printer = Printer { image, methods, names: unique_names(image, methods) };
    printer.declarations(out)?;
    image.declarations.defined_functions().try_for_each(|func| printer.function(func, out))
}

struct Printer<'a> {
    image: &'a Image,
    methods: &'a Methods,
    /// As they are written. Data is numbered by segment.
    names: HashMap<(SymbolKind, u32), String>,
}

impl Printer<'_> {
    fn declarations(&self, out: &mut impl Write) -> io::Result<()> {
        let declared = &self.image.declarations;
        for (func, import) in (0..).zip(&declared.imports) {
            let (field, name) = (spelled(&import.name), self.name(SymbolKind::Function, func));
            let alias = if field == name { String::new() } else { format!(" as {name}") };
            writeln!(
                out,
                ".import {} {field}{alias}{}",
                spelled(&import.module),
                declared.func_type(func)
            )?;
        }
        for (index, (global, &value)) in
            (0..).zip(declared.globals.iter().zip(&declared.global_values))
        {
            let (ty, name) = (global.content, self.name(SymbolKind::Global, index));
            writeln!(out, ".global {ty} {name} = {}", number(ty, bits(value)))?;
        }
        for (tag, &id) in (0..).zip(&declared.tags) {
            writeln!(out, ".tag {}{}", self.name(SymbolKind::Tag, tag), declared.types.get(id))?;
        }
        for memory in &declared.memories {
            let Limits { min, max } = memory.pages;
            writeln!(
                out,
                ".memory {min}{}",
                max.map(|max| format!(", {max}")).unwrap_or_default()
            )?;
        }
        for (index, segment) in (0..).zip(&declared.data) {
            let name = self.name(SymbolKind::Address, index);
            let mut lines = self.image.data(segment).chunks(DATA_LINE).map(<[u8]>::escape_ascii);
            let first = lines.next().unwrap_or(b"".escape_ascii());
            writeln!(out, ".data {name} at {}, \"{first}\"", address(segment.placement))?;
            lines.try_for_each(|line| writeln!(out, ".more \"{line}\""))?;
        }
        Ok(())
    }

    fn function(&self, func: u32, out: &mut impl Write) -> Outcome {
        let function = self.methods.decode(self.image.bytes(), func)?;
        let ty = self.image.declarations.func_type(func);
        writeln!(out, "\n.func {}{ty}", self.name(SymbolKind::Function, func))?;
        if !function.locals.is_empty() {
            let types = Vec::from_iter(function.locals.iter().map(ValType::to_string));
            writeln!(out, "  .locals {}", types.join(", "))?;
        }
        writeln!(out, "  .maxstack {}", function.max_stack)?;
        let mut labels =
            HashSet::<u32>::from_iter(function.code.iter().flat_map(Instr::targets).copied());
        // An image lists the outer region first, and assembly the inner.
        for Region { code, tag, with_reference, handler } in function.regions.iter().rev() {
            let catch = if *with_reference { "catch.ref" } else { "catch" };
            let tag = tag.map(|tag| format!(" {}", self.name(SymbolKind::Tag, tag)));
            let (start, end, tag) = (code.start, code.end, tag.unwrap_or_default());
            writeln!(out, "  .try L{start} to L{end} {catch}{tag} handler L{handler}")?;
            labels.extend([start, end, *handler]);
        }
        let mut code = (0..).zip(&function.code).peekable();
        while let Some((at, instr)) = code.next() {
            if labels.contains(&at) {
                writeln!(out, "L{at}:")?;
            }
            if let Instr::Operation(op) = *instr
                && let Some(&(next, &Instr::JumpIf(target, when))) = code.peek()
                && let Some(branch) =
                    MNEMONICS.branch_on(op, when).filter(|_| !labels.contains(&next))
            {
                writeln!(out, "  {branch} L{target}")?;
                code.next();
            } else {
                writeln!(out, "  {}", self.instruction(instr, ty.params().len() as u32))?;
            }
        }
        if labels.contains(&(function.code.len() as u32)) {
            writeln!(out, "L{}:", function.code.len())?;
        }
        Ok(writeln!(out, ".end")?)
    }

    fn instruction(&self, instr: &Instr, params: u32) -> String {
        let variable = |verb, index: u32| match index.checked_sub(params) {
            None => format!("{verb}arg {index}"),
            Some(local) => format!("{verb}loc {local}"),
        };
        match *instr {
            Instr::Unreachable => "unreachable".into(),
            Instr::Nop => "nop".into(),
            Instr::Dup => "dup".into(),
            Instr::Pop => "pop".into(),
            Instr::Select => "select".into(),
            Instr::Ret => "ret".into(),
            Instr::Constant(ty, bits) => {
                let class = if matches!(ty, ValType::F32 | ValType::F64) { 'r' } else { 'i' };
                format!("ldc.{class}{} {}", ty.size(), number(ty, bits))
            }
            Instr::LocalGet(index) => variable("ld", index),
            Instr::LocalSet(index) => variable("st", index),
            Instr::GlobalGet(global) => format!("ldsfld {}", self.name(SymbolKind::Global, global)),
            Instr::GlobalSet(global) => format!("stsfld {}", self.name(SymbolKind::Global, global)),
            Instr::Call(func) => format!("call {}", self.name(SymbolKind::Function, func)),
            Instr::Throw(tag) => format!("throw {}", self.name(SymbolKind::Tag, tag)),
            Instr::ThrowRef => "throw.ref".into(),
            Instr::Jump(target) => format!("br L{target}"),
            Instr::JumpIf(target, when) => format!("br{when} L{target}"),
            Instr::Switch(ref targets) => {
                let labels = Vec::from_iter(targets.iter().map(|target| format!("L{target}")));
                format!("switch ({})", labels.join(", "))
            }
            Instr::Operation(op) | Instr::Access(op, _) => {
                let mnemonic = op.info().mnemonics.first().unwrap_or(&op.info().name);
                match *instr {
                    Instr::Access(_, offset @ 1..) => format!("{mnemonic} {offset}"),
                    _ => (*mnemonic).into(),
                }
            }
        }
    }

    /// Code that cannot be reached is not verified, and may refer to what does not exist.
    fn name(&self, kind: SymbolKind, index: u32) -> &str {
        self.names.get(&(kind, index)).map_or("?", String::as_str)
    }
}

/// A name for everything: its symbol, unless it has none or shares it.
fn unique_names(image: &Image, methods: &Methods) -> HashMap<(SymbolKind, u32), String> {
    let declared = &image.declarations;
    let all = |kind, stem, count: usize| (0..count as u32).map(move |index| (kind, stem, index));
    let items = all(SymbolKind::Function, "func", declared.functions.len())
        .chain(all(SymbolKind::Global, "global", declared.globals.len()))
        .chain(all(SymbolKind::Tag, "tag", declared.tags.len()))
        .chain(all(SymbolKind::Address, "data", declared.data.len()));
    let mut taken = HashSet::new();
    let name = |(kind, stem, index): (SymbolKind, &str, u32)| {
        let symbol = match kind {
            SymbolKind::Address => {
                let address = address(declared.data[index as usize].placement);
                methods.symbols.get(&(kind, address)).filter(|name| is_word(name))
            }
            _ => methods.symbols.get(&(kind, index)),
        };
        let invented = (0..).map(|primes| format!("{stem}{index}{}", "$".repeat(primes)));
        let name =
            symbol.cloned().into_iter().chain(invented).find(|name| taken.insert(name.clone()));
        ((kind, index), spelled(&name.expect("the names never run out")))
    };
    items.map(name).collect()
}

fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word_character)
}

/// A name, in quotes if it needs them.
fn spelled(name: &str) -> String {
    if is_word(name) { name.to_owned() } else { format!("\"{}\"", name.escape_debug()) }
}

fn number(ty: ValType, bits: u64) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match ty {
        ValType::I32 => (bits as i32).to_string(),
        ValType::I64 => (bits as i64).to_string(),
        ValType::F32 if single.is_finite() => format!("{single:?}"),
        ValType::F64 if double.is_finite() => format!("{double:?}"),
        _ => format!("bits({bits:#x})"),
    }
}

fn bits(constant: Constant) -> u64 {
    let Constant::Bits(bits) = constant else { unreachable!("a .vmi image has only plain values") };
    bits
}

fn address(placement: Placement) -> u32 {
    let Placement::Active { offset, .. } = placement else {
        unreachable!("a .vmi image has only active data")
    };
    bits(offset) as u32
}
