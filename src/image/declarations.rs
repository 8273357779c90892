//! What an image declares, in the same terms for every format.
//!
//! A reader checks every index and type here before it returns; the rest of the machine relies on
//! that. In each index space the imports come first.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use super::printable;
use crate::isa::{FuncType, V128, ValType};

#[derive(Debug, Default)]
pub struct Declarations {
    /// The distinct signatures, so that equal ids mean equal types.
    pub types: Types,
    pub imports: Vec<Import>,
    /// The type id of each function.
    pub functions: Vec<u32>,
    pub imported_functions: u32,
    pub tables: Vec<TableType>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<GlobalType>,
    /// The first values of the globals that are not imported.
    pub global_values: Vec<Constant>,
    /// The type id of each tag.
    pub tags: Vec<u32>,
    pub exports: HashMap<String, Export>,
    /// A function to run as part of instantiation.
    pub start: Option<u32>,
    pub elements: Vec<ElementSegment>,
    pub data: Vec<DataSegment>,
    /// What [`Constant::Expression`] refers to, each in postfix order.
    pub expressions: Vec<Vec<Term>>,
    /// What [`Constant::Vector`] refers to.
    pub vectors: Vec<V128>,
}

impl Declarations {
    #[inline]
    pub fn func_type(&self, func: u32) -> &FuncType {
        self.types.get(self.functions[func as usize])
    }

    pub fn tag_type(&self, tag: u32) -> &FuncType {
        self.types.get(self.tags[tag as usize])
    }

    /// The functions that have code in this image.
    pub fn defined_functions(&self) -> Range<u32> {
        self.imported_functions..self.functions.len() as u32
    }

    #[inline]
    pub fn imported_globals(&self) -> u32 {
        (self.globals.len() - self.global_values.len()) as u32
    }

    /// The name under which a function is imported or exported.
    pub fn external_name(&self, func: u32) -> Option<&str> {
        let item = Export { kind: ExternKind::Func, index: func };
        let name = if func < self.imported_functions {
            self.imports.iter().find(|import| import.item == item).map(|import| &import.name)
        } else {
            self.exports.iter().filter(|(_, export)| **export == item).map(|(name, _)| name).min()
        };
        name.map(String::as_str)
    }
}

/// A set of signatures, numbered from zero.
#[derive(Debug, Default)]
pub struct Types {
    list: Vec<FuncType>,
    ids: HashMap<FuncType, u32>,
}

impl Types {
    /// The id of `ty`, which is added if it is new.
    pub fn intern(&mut self, ty: FuncType) -> u32 {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.list.push(ty.clone());
            self.list.len() as u32 - 1
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &FuncType> {
        self.list.iter()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &FuncType {
        &self.list[id as usize]
    }
}

#[derive(Debug)]
pub struct Import {
    pub module: String,
    pub name: String,
    pub item: Export,
}

impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}::{}`", printable(&self.module), printable(&self.name))
    }
}

/// An entry in one of the index spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    pub kind: ExternKind,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExternKind {
    Func,
    Table,
    Memory,
    Global,
    Tag,
}

/// The size at the start and the most it may grow to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The initial size.
    pub min: u32,
    /// The greatest size, if there is one.
    pub max: Option<u32>,
}

impl Limits {
    /// Whether something with these limits may be imported where `wanted` is declared.
    pub(crate) fn satisfy(self, wanted: Limits) -> bool {
        self.min >= wanted.min
            && wanted.max.is_none_or(|limit| self.max.is_some_and(|max| max <= limit))
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            Some(max) => write!(f, "{} to {max}", self.min),
            None => write!(f, "{} or more", self.min),
        }
    }
}

/// The type of a linear memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryType {
    /// Its size, in pages of 64 KiB.
    pub pages: Limits,
}

/// The type of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableType {
    /// The reference type that it holds.
    pub element: ValType,
    /// Its size, in elements.
    pub size: Limits,
}

/// Every global has room for a vector, so that its index says where it is.
pub const GLOBAL_SLOTS: usize = ValType::V128.slots();

/// The type of a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlobalType {
    /// The type of its value.
    pub content: ValType,
    /// Whether it can be set.
    pub mutable: bool,
}

/// A value that is worked out at instantiation.
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// A number, or with zero a null reference.
    Bits(u64),
    /// The value of an imported global.
    Global(u32),
    /// A reference to a function.
    Func(u32),
    /// An entry of [`Declarations::expressions`].
    Expression(u32),
    /// An entry of [`Declarations::vectors`].
    Vector(u32),
}

/// A part of a constant expression.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    Value(Constant),
    /// A function of the last two values.
    Apply(fn(u64, u64) -> u64),
}

/// When and where a segment is copied.
#[derive(Clone, Copy, Debug)]
pub enum Placement {
    /// At instantiation, into the table or memory `target`.
    Active { target: u32, offset: Constant },
    /// When an instruction asks.
    Passive,
    /// Never.
    Declared,
}

#[derive(Debug)]
pub struct ElementSegment {
    pub placement: Placement,
    pub items: Vec<Constant>,
}

#[derive(Debug)]
pub struct DataSegment {
    pub placement: Placement,
    /// Where its contents are in the image.
    pub bytes: Range<usize>,
}
