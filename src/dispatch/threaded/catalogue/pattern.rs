//! A step's operation together with the places of its operands.

use std::fmt;
use std::str::FromStr;

use crate::isa::{Op, ValType};

/// Where an operand is, other than in the record as a constant.
///
/// As the place of a result, `Accumulator` and `Slot` both set the accumulator, and `Slot` also
/// writes the frame. A pin is the result's only place, and only moves of floats have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Accumulator,
    Pin0,
    Pin1,
    Slot,
}

impl Place {
    pub const ALL: [Place; 4] = [Self::Accumulator, Self::Pin0, Self::Pin1, Self::Slot];
    pub const PINS: [Place; 2] = [Self::Pin0, Self::Pin1];
    const LETTERS: [char; 4] = ['a', 'p', 'q', 's'];

    /// The bit for this place of an operand, in [`Pattern::places`].
    #[inline(always)]
    pub const fn bit(self, operand: usize) -> u16 {
        1 << (4 * operand + self as usize)
    }
}

pub const BANKS: usize = 4;

/// Which set of registers holds values of a type: integers and references, `f32`, `f64` or vectors.
#[inline(always)]
pub const fn bank(ty: ValType) -> usize {
    match ty {
        ValType::F32 => 1,
        ValType::F64 => 2,
        ValType::V128 => 3,
        _ => 0,
    }
}

/// For a step of a function, every place where each operand *may* be. For a step of a handler,
/// the one place where each *is*.
///
/// As text it is `name(source,source)result`, with `a` for the accumulator, `p` and `q` for the
/// pins, `s` for a slot and `i` for a constant: `i32.add(a,i)s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    pub op: Op,
    /// Bit `n` is set if source `n` is a constant.
    pub immediates: u8,
    /// Four bits for each of three sources and the result.
    pub places: u16,
}

impl Pattern {
    /// The operand number of the result.
    pub const RESULT: usize = 3;

    /// The step of a handler whose sources that have no place are constants.
    pub const fn exact(op: Op, places: u16) -> Self {
        let (mut immediates, mut source) = (0, 0);
        while source < op.operand_count() {
            immediates |= ((places >> (4 * source) & 0xF == 0) as u8) << source;
            source += 1;
        }
        Self { op, immediates, places }
    }

    /// For the step of a handler, a bit for each word of its instruction that is a field.
    #[inline(always)]
    pub const fn field_words(self) -> u8 {
        let sources =
            self.immediates | self.in_slot(0) | self.in_slot(1) << 1 | self.in_slot(2) << 2;
        let wide = self.immediates & (self.op.is_wide(0) as u8 | (self.op.is_wide(1) as u8) << 1);
        self.in_slot(Self::RESULT) | sources << 1 | wide << 2 | self.op.shape().parameter_words()
    }

    #[inline(always)]
    const fn in_slot(self, operand: usize) -> u8 {
        (self.places & Place::Slot.bit(operand) != 0) as u8
    }

    /// The places that an operand may be in, the cheapest first.
    pub fn places_of(self, operand: usize) -> impl Iterator<Item = Place> {
        Place::ALL.into_iter().filter(move |place| self.places & place.bit(operand) != 0)
    }

    /// What a handler must agree on, whatever the places.
    #[inline]
    pub fn key(self) -> u32 {
        (self.op as u32) << 3 | u32::from(self.immediates)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = |operand: usize| -> String {
            let places = self.places_of(operand).map(|place| Place::LETTERS[place as usize]);
            places.chain((self.immediates & (1 << operand) != 0).then_some('i')).collect()
        };
        let sources = Vec::from_iter((0..self.op.operand_count()).map(letters));
        write!(f, "{}({}){}", self.op.info().name, sources.join(","), letters(Self::RESULT))
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (name, rest) = text.split_once('(')?;
            let (sources, result) = rest.split_once(')')?;
            let op = *Op::ALL.iter().find(|op| op.info().name == name)?;
            let mut pattern = Pattern { op, immediates: 0, places: 0 };
            for (operand, letters) in
                (0..Self::RESULT).zip(sources.split(',')).chain([(Self::RESULT, result)])
            {
                for letter in letters.chars() {
                    match Place::LETTERS.iter().position(|&known| known == letter) {
                        Some(place) => pattern.places |= Place::ALL[place].bit(operand),
                        None if op.takes_immediate(operand) => pattern.immediates |= 1 << operand,
                        None => return None,
                    }
                }
            }
            (pattern.to_string() == text).then_some(pattern)
        };
        parse().ok_or_else(|| format!("`{text}` is not a step"))
    }
}
