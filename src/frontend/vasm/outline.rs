//! The first pass: directives and labels.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::data::{self, Memory};
use super::regions::Tries;
use crate::frontend::console;
use crate::frontend::lexer::{Line, Name, Result, lines};
use crate::frontend::number::{Number, Value};
use crate::image::Limits;
use crate::image::vmi::{MAX_ARITY, MAX_LOCALS, MAX_PAGES};
use crate::isa::{FuncType, ValType};

/// Names in one scope, and what they stand for.
pub struct Names<'a, T>(HashMap<Cow<'a, str>, T>);

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<'a, T: Copy> Names<'a, T> {
    pub fn get(&self, name: &str) -> Option<T> {
        self.0.get(name).copied()
    }

    fn define(&mut self, name: &Name<'a>, meaning: T) -> Result {
        match self.0.insert(name.text.clone(), meaning) {
            Some(_) => Err(name.error(format!("`{}` is defined twice", name.text))),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Function,
    Global(u32),
    Tag(u32),
    /// A `.const`, or the address of data.
    Constant(Number),
}

/// The names outside functions.
pub type Symbols<'a> = Names<'a, Meaning>;

impl Symbols<'_> {
    pub fn tag(&self, name: &Name<'_>) -> Result<u32> {
        match self.get(&name.text) {
            Some(Meaning::Tag(tag)) => Ok(tag),
            _ => Err(name.error(format!("unknown tag `{}`", name.text))),
        }
    }

    /// Reads an expression, which may use the constants that are defined so far.
    pub fn value(&self, line: &mut Line<'_>) -> Result<Value> {
        Value::read(line, &|name| match self.get(name)? {
            Meaning::Constant(number) => Some(number),
            _ => None,
        })
    }
}

pub struct Import<'a> {
    pub module: Cow<'a, str>,
    pub field: Cow<'a, str>,
    /// What the source calls it.
    pub name: Name<'a>,
    pub ty: FuncType,
}

pub struct Function<'a> {
    pub name: Name<'a>,
    pub ty: FuncType,
    pub locals: Vec<ValType>,
    /// The named parameters and locals, numbered together.
    pub variables: Names<'a, u32>,
    /// Each is an index into `lines`.
    pub labels: Names<'a, u32>,
    /// One for each instruction, from its mnemonic on.
    pub lines: Vec<Line<'a>>,
    /// What `.maxstack` allows, and where.
    pub max_stack: Option<(u32, Range<usize>)>,
    pub tries: Tries<'a>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub symbols: Symbols<'a>,
    pub imports: Vec<Import<'a>>,
    /// Each with the bits of its first value.
    pub globals: Vec<(Name<'a>, ValType, u64)>,
    /// Each with the types of its values.
    pub tags: Vec<(Name<'a>, Vec<ValType>)>,
    pub functions: Vec<Function<'a>>,
    pub memory: Memory,
    /// The function whose `.end` is still to come.
    open: Option<Function<'a>>,
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a str) -> Result<Self> {
        let mut outline = Self::default();
        lines(text).try_for_each(|line| outline.line(line))?;
        outline.expect_closed()?;
        outline.import_console()?;
        Ok(outline)
    }

    /// Imports the console's functions that are called, unless their names are taken.
    fn import_console(&mut self) -> Result {
        for mut line in self.functions.iter().flat_map(|function| &function.lines).copied() {
            if line.eat_keyword("call")
                && let Ok(name) = line.name("a function")
                && self.symbols.get(&name.text).is_none()
                && let Some(ty) = console::signature(&name.text)
            {
                self.symbols.define(&name, Meaning::Function)?;
                let (module, field) = (console::MODULE.into(), name.text.clone());
                self.imports.push(Import { module, field, name, ty });
            }
        }
        Ok(())
    }

    fn line(&mut self, mut line: Line<'a>) -> Result {
        while let Some(label) = line.attempt(|line| line.word().filter(|_| line.eat(":"))) {
            let function = self.within_function(&label)?;
            function.labels.define(&label, function.lines.len() as u32)?;
        }
        if line.is_empty() {
            return Ok(());
        }
        let whole = line;
        if line.eat("}") {
            let brace = Name { text: "}".into(), span: line.span_from(whole.offset) };
            return self.within_function(&brace)?.end_block(&brace, &mut line);
        }
        let word = line.word().ok_or_else(|| line.expected("an instruction or a directive"))?;
        if !word.text.starts_with('.') {
            let function = self.within_function(&word)?;
            if word.text.eq_ignore_ascii_case("rethrow") {
                function.rethrow(&word).and_then(|()| line.expect_end())?;
            }
            function.lines.push(whole);
            return Ok(());
        }
        self.directive(&word, &mut line)?;
        line.expect_end()
    }

    fn directive(&mut self, word: &Name<'a>, line: &mut Line<'a>) -> Result {
        match &*word.text.to_ascii_lowercase() {
            ".func" => self.function(line)?,
            ".locals" => self.within_function(word)?.add_locals(word, line)?,
            ".maxstack" => {
                let limit = self.symbols.value(line)?.up_to(u32::MAX)?;
                self.within_function(word)?.max_stack =
                    Some((limit, line.span_from(word.span.start)));
            }
            ".end" => {
                self.within_function(word)?;
                self.functions.extend(self.open.take());
            }
            ".try" => self.within_function(word)?.begin_try(word, line)?,
            ".tag" => self.tag(line)?,
            ".import" => self.import(line)?,
            ".const" => {
                let name = line.name("a name")?;
                line.eat("=");
                let number = self.symbols.value(line)?.number;
                self.symbols.define(&name, Meaning::Constant(number))?;
            }
            ".global" => {
                let (ty, name) = (value_type(line)?, line.name("a name")?);
                if ty == ValType::ExnRef {
                    return Err(name.error("a global must be a number"));
                }
                let bits = if line.eat("=") { self.symbols.value(line)?.bits(ty)? } else { 0 };
                self.symbols.define(&name, Meaning::Global(self.globals.len() as u32))?;
                self.globals.push((name, ty, bits));
            }
            ".memory" => self.memory_size(word, line)?,
            ".data" => self.data(line, |outline, line, address, span| {
                outline.memory.place(address, data::contents(line, &outline.symbols)?, span)
            })?,
            ".space" => self.data(line, |outline, line, address, span| {
                let size = outline.symbols.value(line)?.up_to(u32::MAX)?;
                outline.memory.reserve(address, size.into(), span)
            })?,
            ".more" => {
                self.memory.extend(data::contents(line, &self.symbols)?, word.span.clone())?
            }
            _ => return Err(word.error(format!("unknown directive `{}`", word.text))),
        }
        Ok(())
    }

    fn function(&mut self, line: &mut Line<'a>) -> Result {
        self.expect_closed()?;
        let name = line.name("the function's name")?;
        self.symbols.define(&name, Meaning::Function)?;
        let mut variables = Names::default();
        let ty = signature(line, &name, &mut variables)?;
        let (locals, labels, lines, max_stack, tries) = Default::default();
        self.open = Some(Function { name, ty, locals, variables, labels, lines, max_stack, tries });
        Ok(())
    }

    fn import(&mut self, line: &mut Line<'a>) -> Result {
        let (module, field) = (line.name("a module")?, line.name("the function's name")?);
        let name = if line.eat_keyword("as") { line.name("a name")? } else { field.clone() };
        self.symbols.define(&name, Meaning::Function)?;
        let ty = signature(line, &name, &mut Names::default())?;
        self.imports.push(Import { module: module.text, field: field.text, name, ty });
        Ok(())
    }

    fn tag(&mut self, line: &mut Line<'a>) -> Result {
        let name = line.name("the tag's name")?;
        self.symbols.define(&name, Meaning::Tag(self.tags.len() as u32))?;
        let values = variables(line, 0, &mut Names::default())?;
        if values.len() > MAX_ARITY {
            return Err(name.error(format!("a tag may carry at most {MAX_ARITY} values")));
        }
        self.tags.push((name, values));
        Ok(())
    }

    fn memory_size(&mut self, word: &Name<'a>, line: &mut Line<'a>) -> Result {
        let sizes = line.list(|line| self.symbols.value(line)?.up_to(MAX_PAGES))?;
        let pages = match sizes[..] {
            [min] => Limits { min, max: None },
            [min, max] if min <= max => Limits { min, max: Some(max) },
            _ => return Err(word.error("expected a size in pages, and perhaps a maximum no lower")),
        };
        match self.memory.declared.replace((pages, line.span_from(word.span.start))) {
            Some(_) => Err(word.error("the memory is declared twice")),
            None => Ok(()),
        }
    }

    /// Reads `NAME [at ADDRESS,]`, and gives that name to the address that `place` finds.
    fn data(
        &mut self,
        line: &mut Line<'a>,
        place: impl FnOnce(&mut Self, &mut Line<'a>, Option<u32>, Range<usize>) -> Result<u32>,
    ) -> Result {
        let name = line.word().filter(|word| !word.text.starts_with(|c: char| c.is_ascii_digit()));
        let name = name.ok_or_else(|| line.expected("a name"))?;
        let mut wanted = None;
        if line.eat_keyword("at") {
            wanted = Some(self.symbols.value(line)?.up_to(u32::MAX)?);
        }
        line.eat(",");
        let address = place(self, line, wanted, name.span.clone())?;
        self.memory.name(address, &name.text);
        self.symbols.define(&name, Meaning::Constant(Number::Integer(address.into())))
    }

    fn within_function(&mut self, word: &Name<'_>) -> Result<&mut Function<'a>> {
        self.open
            .as_mut()
            .ok_or_else(|| word.error(format!("`{:.40}` is outside any `.func`", word.text)))
    }

    fn expect_closed(&self) -> Result {
        let Some(Function { name, .. }) = &self.open else { return Ok(()) };
        Err(name.error(format!("`{}` has no `.end`", name.text)))
    }
}

impl<'a> Function<'a> {
    pub fn label(&self, name: &Name<'_>) -> Result<u32> {
        let found = self.labels.get(&name.text);
        found.ok_or_else(|| name.error(format!("unknown label `{}`", name.text)))
    }

    fn add_locals(&mut self, word: &Name<'_>, line: &mut Line<'a>) -> Result {
        line.eat_keyword("init");
        let first = self.ty.params().len() + self.locals.len();
        self.locals.extend(variables(line, first, &mut self.variables)?);
        if self.locals.len() > MAX_LOCALS {
            return Err(word.error(format!("a function may have at most {MAX_LOCALS} locals")));
        }
        Ok(())
    }
}

/// Reads `(PARAMETERS) [-> RESULTS]`.
fn signature<'a>(
    line: &mut Line<'a>,
    name: &Name<'_>,
    names: &mut Names<'a, u32>,
) -> Result<FuncType> {
    if !line.starts_with(|c| c == '(') {
        return Err(line.expected("`(`"));
    }
    let params = variables(line, 0, names)?;
    let results = if line.eat("->") { line.group(value_type)? } else { Vec::new() };
    if params.len().max(results.len()) > MAX_ARITY {
        return Err(
            name.error(format!("a function may have at most {MAX_ARITY} parameters or results"))
        );
    }
    Ok(FuncType::new(params, results))
}

/// Reads types, each perhaps with a name, and numbers them from `first`.
fn variables<'a>(
    line: &mut Line<'a>,
    first: usize,
    names: &mut Names<'a, u32>,
) -> Result<Vec<ValType>> {
    let mut index = first as u32;
    line.group(|line| {
        let ty = value_type(line)?;
        if line.starts_with(|c| c != ',' && c != ')') && type_name(&mut line.clone()).is_none() {
            names.define(&line.name("a name")?, index)?;
        }
        index += 1;
        Ok(ty)
    })
}

fn value_type(line: &mut Line<'_>) -> Result<ValType> {
    line.attempt(type_name).ok_or_else(|| line.expected("a type (i32, i64, f32 or f64)"))
}

/// Reads a type by its own name or by CIL's.
pub fn type_name(line: &mut Line<'_>) -> Option<ValType> {
    match &*line.word()?.text.to_ascii_lowercase() {
        "i32" | "int32" => Some(ValType::I32),
        "i64" | "int64" => Some(ValType::I64),
        "f32" | "float32" => Some(ValType::F32),
        "f64" | "float64" => Some(ValType::F64),
        "exnref" => Some(ValType::ExnRef),
        _ => None,
    }
}
