//! Tables of references.

use crate::image::{Limits, TableType};
use crate::isa::numeric::span;
use crate::isa::{Trap, ValType};

pub struct Table {
    element: ValType,
    max: Option<u32>,
    pub elements: Vec<u64>,
}

impl Table {
    /// A table of nulls.
    pub fn new(ty: TableType) -> Self {
        Self { element: ty.element, max: ty.size.max, elements: vec![0; ty.size.min as usize] }
    }

    pub fn ty(&self) -> TableType {
        TableType { element: self.element, size: Limits { min: self.size(), max: self.max } }
    }

    pub fn size(&self) -> u32 {
        self.elements.len() as u32
    }

    /// Adds elements, and gives the size before; or nothing if the table cannot be so large.
    pub fn grow(&mut self, by: u32, value: u64, limit: u32) -> Option<u32> {
        let before = self.size();
        let limit = self.max.unwrap_or(u32::MAX).min(limit);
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
