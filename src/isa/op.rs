//! The opcode enum and the facts about each opcode, generated from the instruction table.

use super::word::{Address, Word};
use super::{Shape, ValType, instruction_table};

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
        self.info().shape
    }

    /// How many sources a predecoded instruction names. A service finds its own.
    #[inline(always)]
    pub const fn operand_count(self) -> usize {
        if matches!(self.shape(), Shape::Service) { 0 } else { self.info().sources.len() }
    }

    /// Whether the source at `index` may be a constant.
    #[inline(always)]
    pub const fn takes_immediate(self, index: usize) -> bool {
        let info = self.info();
        index < info.sources.len() && info.shape.takes_immediate(index, info.sources[index].size())
    }
}
