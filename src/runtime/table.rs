//! Tables of references.

use crate::image::{Limits, TableType};
use crate::isa::numeric::span;
use crate::isa::{Trap, ValType};

/// The most elements that the tables of one instance may start with, and that one may grow to.
pub const MAX_TABLE_SIZE: u32 = 10_000_000;

pub struct Table {
    element: ValType,
    max: Option<u32>,
    pub elements: Vec<u64>,
}

impl Table {
    /// A table of nulls, unless it is over [`MAX_TABLE_SIZE`].
    pub fn new(ty: TableType) -> Option<Self> {
        let elements = (ty.size.min <= MAX_TABLE_SIZE).then(|| vec![0; ty.size.min as usize])?;
        Some(Self { element: ty.element, max: ty.size.max, elements })
    }

    pub fn ty(&self) -> TableType {
        TableType { element: self.element, size: Limits { min: self.size(), max: self.max } }
    }

    pub fn size(&self) -> u32 {
        self.elements.len() as u32
    }

    /// Adds elements, and gives the size before; or nothing if the table cannot be so large.
    pub fn grow(&mut self, by: u32, value: u64) -> Option<u32> {
        let before = self.size();
        let limit = self.max.unwrap_or(u32::MAX).min(MAX_TABLE_SIZE);
        let size = before.checked_add(by).filter(|&size| size <= limit)?;
        self.elements.try_reserve(by as usize).ok()?;
        self.elements.resize(size as usize, value);
        Some(before)
    }

    pub fn slice(&mut self, start: u32, count: u32) -> Result<&mut [u64], Trap> {
        let range = span(start, count, self.elements.len()).ok_or(Trap::TableOutOfBounds)?;
        Ok(&mut self.elements[range])
    }
}
