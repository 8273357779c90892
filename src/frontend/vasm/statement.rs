//! Reads one instruction and its operands.

use super::Assembler;
use super::mnemonics::{Form, MNEMONICS};
use super::outline::{Function, Meaning};
use crate::frontend::Diagnostic;
use crate::frontend::lexer::{Line, Name, Result};
use crate::image::vmi::{Instr, uses_memory};
use crate::isa::{Shape, ValType};

/// An instruction whose names are resolved. Targets count statements.
pub enum Statement {
    Typed(Instr),
    /// What a `catch` or a `rethrow` stands for.
    Implied(Vec<Instr>),
    /// Empties the stack, and jumps.
    Leave(u32),
    /// The types on the stack choose the form. The number is a branch's target, or an offset.
    Overloaded(&'static [Form], u32),
}

impl Statement {
    pub fn targets(&self) -> &[u32] {
        match self {
            Self::Typed(instr) => instr.targets(),
            Self::Implied(code) => code.last().map_or(&[], Instr::targets),
            Self::Overloaded([Form { branch: Some(_), .. }, ..], target) | Self::Leave(target) => {
                std::slice::from_ref(target)
            }
            Self::Overloaded(..) => &[],
        }
    }
}

impl Assembler<'_> {
    pub(super) fn statement(
        &mut self,
        function: &Function<'_>,
        mut line: Line<'_>,
    ) -> Result<Statement> {
        let line = &mut line;
        let word = line.word().expect("the first pass saw a mnemonic");
        let mnemonic = word.text.to_ascii_lowercase();
        // CIL's short forms differ only in their encoding.
        let has_short_form = ["b", "leave", "ldloc", "stloc", "ldarg", "starg", "ldc.i4"];
        let long = mnemonic
            .strip_suffix(".s")
            .filter(|long| has_short_form.iter().any(|start| long.starts_with(start)));
        let mnemonic = long.unwrap_or(&mnemonic);
        let statement = match MNEMONICS.0.get(mnemonic) {
            Some(forms) => Statement::Overloaded(forms, self.operand(&forms[0], function, line)?),
            None if mnemonic == "leave" => Statement::Leave(label(function, line)?),
            None => Statement::Typed(self.typed(mnemonic, &word, function, line)?),
        };
        line.expect_end().map(|()| statement)
    }

    fn operand(
        &mut self,
        form: &Form,
        function: &Function<'_>,
        line: &mut Line<'_>,
    ) -> Result<u32> {
        self.memory.is_needed |= form.ops.iter().copied().any(uses_memory);
        let is_access = form.ops.iter().any(|op| matches!(op.shape(), Shape::Load | Shape::Store));
        match form.branch {
            Some(_) => label(function, line),
            None if is_access && !line.is_empty() => self.symbols.value(line)?.up_to(u32::MAX),
            None => Ok(0),
        }
    }

    fn typed(
        &mut self,
        mnemonic: &str,
        word: &Name<'_>,
        function: &Function<'_>,
        line: &mut Line<'_>,
    ) -> Result<Instr> {
        let (mnemonic, short) = split_short_form(mnemonic);
        let mut constant = |ty: ValType| {
            let bits = match (short, ty) {
                (None, _) => self.symbols.value(line)?.bits(ty)?,
                (Some(value), ValType::F32) => f32::from(value).to_bits().into(),
                (Some(value), ValType::F64) => f64::from(value).to_bits(),
                (Some(value), _) => ty.trim(value as u64),
            };
            Ok(Instr::Constant(ty, bits))
        };
        let is_argument = mnemonic.ends_with("arg");
        Ok(match (mnemonic, short) {
            ("ldc.i4", _) => return constant(ValType::I32),
            ("ldc.i8", _) => return constant(ValType::I64),
            ("ldc.r4", _) => return constant(ValType::F32),
            ("ldc.r8", _) => return constant(ValType::F64),
            ("ldloc" | "ldarg", None | Some(0..)) => {
                Instr::LocalGet(self.variable(is_argument, short, word, function, line)?)
            }
            ("stloc" | "starg", None | Some(0..)) => {
                Instr::LocalSet(self.variable(is_argument, short, word, function, line)?)
            }
            ("ldsfld", None) => Instr::GlobalGet(self.global(line)?),
            ("stsfld", None) => Instr::GlobalSet(self.global(line)?),
            ("ldstr", None) => {
                let text = line.quoted('"')?.ok_or_else(|| line.expected("a string"))?;
                Instr::Constant(ValType::I32, self.memory.string(text, word.span.clone())?.into())
            }
            ("call", None) => {
                Instr::Call(look_up(line, "function", |name| self.functions.get(name).copied())?)
            }
            ("throw", None) => Instr::Throw(self.symbols.tag(&line.name("a tag")?)?),
            ("throw.ref", None) => Instr::ThrowRef,
            ("br", None) => Instr::Jump(label(function, line)?),
            ("switch", None) => Instr::Switch(line.group(|line| label(function, line))?.into()),
            ("ret", None) => Instr::Ret,
            ("dup", None) => Instr::Dup,
            ("pop", None) => Instr::Pop,
            ("nop", None) => Instr::Nop,
            ("select", None) => Instr::Select,
            ("unreachable", None) => Instr::Unreachable,
            ("bne", None) => {
                return Err(word.error("unknown instruction `bne`; it is spelled `bne.un`"));
            }
            _ => return Err(word.error(format!("unknown instruction `{:.40}`", word.text))),
        })
    }

    /// The index of an argument or a local, among both together.
    fn variable(
        &self,
        is_argument: bool,
        short: Option<i8>,
        word: &Name<'_>,
        function: &Function<'_>,
        line: &mut Line<'_>,
    ) -> Result<u32> {
        let params = function.ty.params().len() as u32;
        let (what, first, count) = match is_argument {
            true => ("argument", 0, params),
            false => ("local", params, function.locals.len() as u32),
        };
        let number = match short {
            Some(number) => number as u32,
            None if line.starts_with(|c| c.is_ascii_digit()) => {
                self.symbols.value(line)?.up_to(u32::MAX)?
            }
            None => {
                let is_of_kind = |index: &u32| (first..first + count).contains(index);
                return look_up(line, what, |name| function.variables.get(name).filter(is_of_kind));
            }
        };
        if number >= count {
            let message = format!("there is no {what} {number}: the function has {count}");
            return Err(Diagnostic::new(line.span_from(word.span.start), message));
        }
        Ok(first + number)
    }

    fn global(&self, line: &mut Line<'_>) -> Result<u32> {
        look_up(line, "global", |name| match self.symbols.get(name)? {
            Meaning::Global(global) => Some(global),
            _ => None,
        })
    }
}

/// Takes the operand out of a mnemonic such as `ldloc.2` or `ldc.i4.m1`.
fn split_short_form(mnemonic: &str) -> (&str, Option<i8>) {
    match mnemonic.rsplit_once('.').map(|(stem, suffix)| (stem, suffix.as_bytes())) {
        Some((stem, b"m1")) => (stem, Some(-1)),
        Some((stem, &[digit @ b'0'..=b'8'])) => (stem, Some((digit - b'0') as i8)),
        _ => (mnemonic, None),
    }
}

fn label(function: &Function<'_>, line: &mut Line<'_>) -> Result<u32> {
    function.label(&line.word().ok_or_else(|| line.expected("a label"))?)
}

fn look_up(line: &mut Line<'_>, what: &str, find: impl FnOnce(&str) -> Option<u32>) -> Result<u32> {
    let name = line.name("a name")?;
    find(&name.text).ok_or_else(|| name.error(format!("unknown {what} `{}`", name.text)))
}
