//! The predecoder's picture of the operand stack.
//!
//! Pushing a local or a constant emits nothing: the entry remembers where the value is, and the
//! instruction that pops it reads it from there. Each position also has a *home* slot, which holds
//! computed values and those that had to be *settled*.

use super::builder::Builder;
use super::{Instr, Operand, Slot};
use crate::isa::{Op, ValType};

/// How far down the stack entries may still refer to locals. Writing a local searches that far.
const ALIAS_WINDOW: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub ty: ValType,
    pub place: Operand,
    home: Slot,
}

impl Builder<'_> {
    #[inline(always)]
    pub(super) fn home(&self, position: usize) -> Slot {
        self.stack.get(position).map_or(self.top, |entry| entry.home)
    }

    /// Keeps the lowest `height` values.
    #[inline]
    pub(super) fn truncate(&mut self, height: usize) {
        self.top = self.home(height);
        self.stack.truncate(height);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, ty: ValType, place: Operand) {
        let home = self.top;
        self.top = home.plus(ty.slots() as u32);
        self.peak = self.peak.max(self.top);
        self.stack.push(Entry { ty, place, home });
    }

    /// Pushes a value that is, or is about to be, in its home.
    #[inline(always)]
    pub(super) fn push_settled(&mut self, ty: ValType) -> Slot {
        let home = self.top;
        self.push(ty, Operand::Slot(home));
        home
    }

    #[inline(always)]
    pub(super) fn push_local(&mut self, ty: ValType, slot: Slot) {
        self.alias_floor = self.alias_floor.min(self.stack.len());
        self.push(ty, Operand::Slot(slot));
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Entry {
        let entry = self.stack.pop().expect("verified stack height");
        self.top = entry.home;
        entry
    }

    /// Pops the top value as the source `index` of `instr`.
    #[inline(always)]
    pub(super) fn pop_into(&mut self, instr: Instr, index: usize) -> Instr {
        let value = self.pop();
        match value.place {
            Operand::Immediate(_) if !instr.op.takes_immediate(index) => {
                let home = self.top;
                self.copy(value, home);
                instr.with_source(index, Operand::Slot(home))
            }
            place => instr.with_source(index, place),
        }
    }

    /// Pops all the sources of `op`.
    #[inline(always)]
    pub(super) fn pop_sources(&mut self, op: Op) -> Instr {
        let mut instr = Instr::new(op);
        for index in [2, 1, 0] {
            if index < op.operand_count() {
                instr = self.pop_into(instr, index);
            }
        }
        instr
    }

    #[inline(always)]
    pub(super) fn is_constant(&self, position: usize) -> bool {
        matches!(self.stack[position].place, Operand::Immediate(_))
    }

    /// Puts the value at `position` in its home.
    #[inline(always)]
    pub(super) fn settle(&mut self, position: usize) {
        let home = self.home(position);
        if self.stack[position].place != Operand::Slot(home) {
            self.copy(self.stack[position], home);
            self.stack[position].place = Operand::Slot(home);
        }
    }

    /// Settles the top `count` values, and gives the position of the lowest.
    pub(super) fn settle_top(&mut self, count: usize) -> usize {
        let first = self.stack.len() - count;
        (first..self.stack.len()).for_each(|position| self.settle(position));
        first
    }

    /// Settles the entries below `height` that refer to locals.
    pub(super) fn settle_aliases_below(&mut self, height: usize) {
        for position in self.alias_floor..height {
            if !self.is_constant(position) {
                self.settle(position);
            }
        }
        self.alias_floor = self.alias_floor.max(height);
    }

    #[inline(always)]
    fn keep_window(&mut self) {
        if self.stack.len() > self.alias_floor + ALIAS_WINDOW {
            self.settle_aliases_below(self.stack.len());
        }
    }

    /// Settles the entries that refer to `local`, whose value is about to change.
    #[inline(always)]
    pub(super) fn settle_aliases_of(&mut self, local: Slot) {
        self.keep_window();
        for position in self.alias_floor..self.stack.len() {
            if self.stack[position].place == Operand::Slot(local) {
                self.settle(position);
            }
        }
    }

    #[inline(never)]
    pub(super) fn copy(&mut self, value: Entry, to: Slot) {
        if value.place != Operand::Slot(to) {
            let instr = Instr::new(Op::move_of(value.ty)).with_source(0, value.place);
            self.emit(instr.with_result(to, value.ty));
        }
    }

    /// Like `copy`, for a value that nothing else will read: if it was just computed, it is
    /// computed into `to` instead.
    #[inline(always)]
    pub(super) fn deliver(&mut self, value: Entry, to: Slot) {
        match self.producer(value.place) {
            Some(instr) => instr.words[0] = to.0 as u32,
            None => self.copy(value, to),
        }
    }

    /// The last instruction, if it put the value in `place` on the stack and no label follows it.
    #[inline(always)]
    pub(super) fn producer(&mut self, place: Operand) -> Option<&mut Instr> {
        let temporaries = self.function.temporaries;
        self.function.code[self.fence..].last_mut().filter(|instr| {
            instr
                .destination()
                .is_some_and(|(slot, _)| slot >= temporaries && place == Operand::Slot(slot))
        })
    }
}
