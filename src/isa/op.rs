//! The opcode enum and the facts about each opcode, generated from the instruction table.

use super::word::{Address, Word};
use super::{Shape, V128, ValType, instruction_table};

/// One row of the instruction table, apart from its meaning.
#[derive(Debug)]
pub struct OpInfo {
    /// The name in listings of predecoded code.
    pub name: &'static str,
    /// The number that stands for it in images. Only the predecoder makes those without one.
    pub code: Option<u16>,
    /// Its spellings in stack assembly, where the types of the operands choose the row.
    pub mnemonics: &'static [&'static str],
    pub shape: Shape,
    pub sources: &'static [ValType],
    pub result: Option<ValType>,
    /// How many bytes a load or store moves.
    pub width: u32,
}

/// What the predecoder asks about every instruction, worked out once from the rows.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Facts {
    shape: Shape,
    operand_count: u8,
    /// A bit for each source that may be a constant.
    immediates: u8,
    /// A bit for each source of 64 bits.
    wide: u8,
    sources: [ValType; 3],
    result: Option<ValType>,
}

impl Facts {
    const fn of(&OpInfo { shape, sources, result, .. }: &OpInfo) -> Self {
        let mut facts = Self {
            shape,
            operand_count: 0,
            immediates: 0,
            wide: 0,
            sources: [ValType::I32; 3],
            result,
        };
        // A service finds its own operands.
        while !matches!(shape, Shape::Service) && (facts.operand_count as usize) < sources.len() {
            let index = facts.operand_count as usize;
            facts.sources[index] = sources[index];
            facts.immediates |=
                (shape.takes_immediate(index, sources[index].size()) as u8) << index;
            facts.wide |= ((sources[index].size() == 8) as u8) << index;
            facts.operand_count += 1;
        }
        facts
    }
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

macro_rules! define_ops {
    ($($op:ident $name:literal [$($code:literal $($mnemonic:literal)*)?]
       $shape:ident $(<$cell:ty>)? ($($source:ty),*) $(-> $result:ty)? $(= $meaning:expr)?;)*) => {
        /// An operation of the machine.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Op {
            $($op,)*
        }

        impl Op {
            /// Every operation, in the order of the enum.
            pub const ALL: &[Op] = &[$(Op::$op,)*];

            /// The operation that `code` stands for in an image.
            #[inline]
            pub const fn from_code(code: u16) -> Option<Op> {
                match code {
                    $($($code => Some(Op::$op),)?)*
                    _ => None,
                }
            }
        }

        static FACTS: [Facts; Op::ALL.len()] = [$(Facts::of(Op::$op.info()),)*];

        static INFO: [OpInfo; Op::ALL.len()] = [$(OpInfo {
            name: $name,
            code: optional!($($code)?),
            mnemonics: &[$($($mnemonic),*)?],
            shape: Shape::$shape,
            sources: &[$(<$source>::TYPE),*],
            result: optional!($(<$result>::TYPE)?),
            width: 0 $(+ size_of::<$cell>() as u32)?,
        },)*];
    };
}

instruction_table!(define_ops);

impl Op {
    /// This operation's row of the table.
    #[inline(always)]
    pub const fn info(self) -> &'static OpInfo {
        &INFO[self as usize]
    }

    #[inline(always)]
    pub const fn shape(self) -> Shape {
        FACTS[self as usize].shape
    }

    #[inline(always)]
    pub const fn result(self) -> Option<ValType> {
        FACTS[self as usize].result
    }

    /// How many sources a predecoded instruction names.
    #[inline(always)]
    pub const fn operand_count(self) -> usize {
        FACTS[self as usize].operand_count as usize
    }

    #[inline(always)]
    pub const fn operand_type(self, index: usize) -> ValType {
        FACTS[self as usize].sources[index]
    }

    /// Whether any source or the result is a vector.
    pub fn uses_vectors(self) -> bool {
        self.info().sources.contains(&ValType::V128) || self.result() == Some(ValType::V128)
    }

    /// Whether the source at `index` may be a constant.
    #[inline(always)]
    pub const fn takes_immediate(self, index: usize) -> bool {
        FACTS[self as usize].immediates & (1 << index) != 0
    }

    /// Whether the source at `index` has 64 bits.
    #[inline(always)]
    pub const fn is_wide(self, index: usize) -> bool {
        FACTS[self as usize].wide & (1 << index) != 0
    }
}
