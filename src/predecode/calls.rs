//! Calls, tail calls, and the regions that catch what they throw.

use super::Instr;
use super::builder::Builder;
use super::handlers::{Catch, Region};
use crate::image::CatchClause;
use crate::isa::{FuncType, Op};

impl Builder<'_> {
    /// Emits a call, whose first parameter is `callee`, with the arguments on top of the stack.
    pub(super) fn finish_call(&mut self, call: Instr, callee: u32, ty: &FuncType) {
        let first = self.settle_top(ty.params().len());
        self.truncate(first);
        let frame = self.home(first).plus(ty.layout().shared);
        let mut call = call.with_parameters([callee, frame.0 as u32]);
        for &result in ty.results() {
            self.push_settled(result);
        }
        if let Some(result) = ty.single_result() {
            call = call.with_result(self.home(first), result);
        }
        self.emit(call);
    }

    /// Emits a tail call, with the arguments on top of the stack and above them, unless `op` is
    /// direct, the callee. An ordinary call and a return follow, which serve for host functions.
    pub(super) fn finish_tail_call(&mut self, op: Op, callee: u32, ty: &FuncType) {
        let count = ty.params().len() + usize::from(op != Op::TailCall);
        let first = self.settle_top(count);
        let parameters = [callee, self.home(first).0 as u32, self.shared_slots.0 as u32];
        self.emit(Instr::new(op).with_parameters(parameters));
        // The function has left its regions by now, and the start of its code is in none.
        self.origin = 0;
        let call = match op {
            Op::TailCall => Instr::new(Op::Call),
            Op::TailCallIndirect => self.pop_sources(Op::CallIndirect),
            _ => self.pop_sources(Op::CallRef),
        };
        self.finish_call(call, callee, ty);
        self.leave_function();
    }

    pub(super) fn open_region(&mut self, clauses: &[CatchClause], has_one_entry: bool) {
        let first = self.function.handlers.catches.len();
        for &CatchClause { tag, with_reference, label } in clauses {
            let payload = tag.map_or(0, |tag| self.declarations.tag_type(tag).layout().params);
            let slots = payload + u32::from(with_reference);
            let (values, landing) = (self.note_catch(label, slots, has_one_entry), label.0);
            self.function.handlers.catches.push(Catch { tag, with_reference, values, landing });
        }
        let handlers = &mut self.function.handlers;
        let (origins, catches) = (self.origin..u32::MAX, first..handlers.catches.len());
        handlers.regions.push(Region { origins, parent: self.region, catches });
        self.region = Some(handlers.regions.len() - 1);
    }

    pub(super) fn close_region(&mut self) {
        let region = &mut self.function.handlers.regions[self.region.expect("verified nesting")];
        region.origins.end = self.origin;
        self.region = region.parent;
    }

    /// Has each clause land on a jump of its own, after the code. The passes that follow then see
    /// every way into a label as a branch.
    pub(super) fn add_landings(&mut self) {
        for index in 0..self.function.handlers.catches.len() {
            let position = self.function.code.len() as u32;
            let label =
                std::mem::replace(&mut self.function.handlers.catches[index].landing, position);
            self.emit(Instr::new(Op::Jump).with_parameters([label]));
        }
    }

    /// Emits an operation that throws the top `count` values.
    pub(super) fn emit_throw(&mut self, op: Op, count: usize, tag: u32) {
        let first = self.settle_top(count);
        self.emit(Instr::new(op).with_parameters([self.home(first).0 as u32, tag, 0]));
        self.emit(Instr::new(Op::Unreachable));
        self.reachable = false;
    }
}
