//! Constant expressions in assembly text.

use std::ops::{Range, RangeInclusive};

use super::Diagnostic;
use super::lexer::{Line, Name, Result};
use crate::isa::ValType;

/// How deep parentheses and signs may nest. It bounds the parser's recursion.
const MAX_NESTING: u32 = 64;

/// The value of an expression, before it is given a type.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    /// Rounded to each width from the text, since rounding twice can give another result.
    Float(f32, f64),
    /// `bits(N)`: a value of any type by its representation, such as a NaN with a payload.
    Bits(i128),
}

/// An expression that has been read.
pub struct Value {
    pub number: Number,
    span: Range<usize>,
}

/// Gives the value of a named constant, if there is one of that name.
pub type Constants<'a> = &'a dyn Fn(&str) -> Option<Number>;

impl Value {
    pub fn read(line: &mut Line<'_>, constants: Constants<'_>) -> Result<Self> {
        let start = line.offset;
        let number = Parser { line, constants, start }.sum(0)?;
        Ok(Self { number, span: line.span_from(start) })
    }

    /// An integer from 0 to `max`.
    pub fn up_to(&self, max: u32) -> Result<u32> {
        self.within(0..=max.into()).map(|value| value as u32)
    }

    /// The bits of an integer of `size` bytes, which may be written signed or unsigned.
    pub fn integer_bits(&self, size: usize) -> Result<u64> {
        let all_ones = (1 << (8 * size)) - 1;
        self.within(!(all_ones / 2)..=all_ones).map(|value| (value & all_ones) as u64)
    }

    /// The bits of this value as a `ty`.
    pub fn bits(&self, ty: ValType) -> Result<u64> {
        let (single, double) = match self.number {
            Number::Integer(value) => (value as f32, value as f64),
            Number::Float(single, double) => (single, double),
            Number::Bits(_) => return self.integer_bits(ty.size()),
        };
        match ty {
            ValType::F32 if single.is_infinite() && double.is_finite() => {
                Err(self.error("the number is too large for f32".into()))
            }
            ValType::F32 => Ok(single.to_bits().into()),
            ValType::F64 => Ok(double.to_bits()),
            _ => self.integer_bits(ty.size()),
        }
    }

    fn within(&self, range: RangeInclusive<i128>) -> Result<i128> {
        let (Number::Integer(value) | Number::Bits(value)) = self.number else {
            return Err(self.error("expected an integer, found a float".into()));
        };
        let (min, max) = (range.start(), range.end());
        let problem = || self.error(format!("{value} is out of range: expected {min} to {max}"));
        range.contains(&value).then_some(value).ok_or_else(problem)
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }
}

type Arithmetic = fn(i128, i128) -> Option<i128>;

struct Parser<'a, 'text> {
    line: &'a mut Line<'text>,
    constants: Constants<'a>,
    start: usize,
}

impl Parser<'_, '_> {
    fn sum(&mut self, depth: u32) -> Result<Number> {
        self.chain([("+", i128::checked_add), ("-", i128::checked_sub)], |parser| {
            parser.chain([("*", i128::checked_mul), ("/", i128::checked_div)], |parser| {
                parser.factor(depth + 1)
            })
        })
    }

    /// Reads operands with any of `operators` between them.
    fn chain(
        &mut self,
        operators: [(&str, Arithmetic); 2],
        operand: impl Fn(&mut Self) -> Result<Number>,
    ) -> Result<Number> {
        let mut left = operand(self)?;
        while let Some((_, apply)) = operators.iter().find(|(sign, _)| self.line.eat(sign)) {
            let (Number::Integer(a), Number::Integer(b)) = (left, operand(self)?) else {
                return Err(self.error("only integers can be computed with"));
            };
            left = self.computed(apply(a, b))?;
        }
        Ok(left)
    }

    fn factor(&mut self, depth: u32) -> Result<Number> {
        let start = self.line.offset;
        if depth > MAX_NESTING {
            Err(self.error("the expression is nested too deeply"))
        } else if self.line.eat("+") {
            self.factor(depth + 1)
        } else if self.line.eat("-") {
            match self.factor(depth + 1)? {
                Number::Integer(value) => self.computed(value.checked_neg()),
                Number::Float(single, double) => Ok(Number::Float(-single, -double)),
                Number::Bits(_) => Err(self.error("`bits` cannot be negated")),
            }
        } else if self
            .line
            .attempt(|line| (line.eat_keyword("bits") && line.eat("(")).then_some(()))
            .is_some()
        {
            match self.enclosed(depth)? {
                Number::Integer(bits) => Ok(Number::Bits(bits)),
                _ => Err(self.error("`bits` takes an integer")),
            }
        } else if self.line.eat("(") {
            self.enclosed(depth)
        } else if let Some(bytes) = self.line.quoted('\'')? {
            let code = match bytes[..] {
                [byte] => Some(byte.into()),
                _ => str::from_utf8(&bytes).ok().and_then(|text| text.parse::<char>().ok()),
            };
            let span = self.line.span_from(start);
            let code = code.ok_or_else(|| Diagnostic::new(span, "expected one character"))?;
            Ok(Number::Integer(u32::from(code).into()))
        } else {
            let word = self.line.word().ok_or_else(|| self.line.expected("a number"))?;
            (self.constants)(&word.text).map_or_else(|| literal(&word), Ok)
        }
    }

    fn enclosed(&mut self, depth: u32) -> Result<Number> {
        let number = self.sum(depth)?;
        self.line.expect(")").map(|()| number)
    }

    fn computed(&self, result: Option<i128>) -> Result<Number> {
        result.map(Number::Integer).ok_or_else(|| self.error("overflow, or division by zero"))
    }

    fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::new(self.line.span_from(self.start), message)
    }
}

fn literal(word: &Name<'_>) -> Result<Number> {
    let is_numeral = word.text.starts_with(|c: char| c.is_ascii_digit());
    let text = if is_numeral { word.text.replace('_', "") } else { word.text.to_string() };
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (10, &*text),
    };
    if let Ok(value) = i128::from_str_radix(digits, radix) {
        return Ok(Number::Integer(value));
    }
    match text.parse().ok().zip(text.parse::<f64>().ok()) {
        Some((_, double)) if is_numeral && double.is_infinite() => {
            Err(word.error("the number is too large"))
        }
        Some((single, double)) => Ok(Number::Float(single, double)),
        None if is_numeral => Err(word.error(format!("`{}` is not a number", word.text))),
        None => Err(word.error(format!("unknown constant `{}`", word.text))),
    }
}
