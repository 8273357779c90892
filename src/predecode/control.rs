//! Labels, branches and returns, and the values that they carry.

use super::assignment::{LocalSet, UNREACHED};
use super::builder::Builder;
use super::simplify::simplify;
use super::{Instr, Operand, Slot};
use crate::image::Label;
use crate::isa::{Op, Shape, ValType};

/// Up to this many carried values are moved one by one. More are moved by one instruction, so that
/// code stays in proportion to its source.
const SINGLE_MOVES: usize = 4;

/// How many jumps in a row are looked through.
const THREADING_DEPTH: usize = 4;

pub struct LabelState {
    kept: usize,
    carried: usize,
    /// The index of its instruction, once bound.
    position: Option<u32>,
    written: LocalSet,
    /// The code that carries values to it from the jump table being built.
    landing: Option<Label>,
}

impl Builder<'_> {
    pub(super) fn new_label(&mut self, kept: usize, carried: usize) -> Label {
        self.labels.push(LabelState {
            kept,
            carried,
            position: None,
            written: UNREACHED,
            landing: None,
        });
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn bind_label(&mut self, label: Label, carried: &[ValType]) {
        if self.reachable {
            self.carry_alone(label);
            self.note_edge(label);
        } else {
            self.fall_into(label);
        }
        self.place(label);
        let LabelState { kept, written, .. } = *self.state(label);
        self.assignment.resume_at(written);
        self.truncate(kept);
        for &ty in carried {
            self.push_settled(ty);
        }
        self.reachable = true;
    }

    pub(super) fn branch(&mut self, label: Label) {
        self.carry_alone(label);
        let label = self.known_table_entry(label).unwrap_or(label);
        self.emit_jump(label);
        self.reachable = false;
    }

    pub(super) fn branch_if(&mut self, label: Label, when: bool) {
        let test = self.pop_condition(when);
        if self.prepare_to_share(label) {
            self.note_edge(label);
            self.emit(test.with_parameters([label.0]));
        } else {
            let not_taken = self.new_label(0, 0);
            self.emit(negate(test).with_parameters([not_taken.0]));
            self.carry(label);
            self.emit_jump(label);
            self.place(not_taken);
        }
    }

    pub(super) fn branch_table(&mut self, labels: &[Label]) {
        let table = self.pop_sources(Op::JumpTable);
        self.prepare_to_share(labels[0]);
        self.emit(table.with_parameters([labels.len() as u32 - 1]));
        for &label in labels {
            if self.is_in_place(label) {
                self.emit_jump(label);
            } else {
                let landing = self.state(label).landing.unwrap_or_else(|| self.new_label(0, 0));
                self.state(label).landing = Some(landing);
                self.emit_jump(landing);
            }
        }
        self.fence = self.function.code.len();
        for &label in labels {
            if let Some(landing) = self.state(label).landing.take() {
                self.place(landing);
                self.carry(label);
                self.emit_jump(label);
            }
        }
        self.reachable = false;
    }

    pub(super) fn leave_function(&mut self) {
        let count = self.result_count;
        if let Some(ty) = self.single_result {
            let instr = self.pop_sources(Op::return_of(ty));
            self.emit(instr);
        } else {
            // A result may be an argument that another result is about to overwrite.
            if count > 1 {
                self.settle_top(count);
            }
            self.move_top(count, self.shared_slots);
            self.emit(Instr::new(Op::Return));
        }
        self.reachable = false;
    }

    /// Replaces labels with positions. Branches look through jumps, and a jump to a return becomes
    /// that return.
    pub(super) fn resolve_labels(&mut self) {
        let code = &mut self.function.code;
        let position = |label: u32| self.labels[label as usize].position.expect("a bound label");
        let mut table_end = 0;
        for index in 0..code.len() {
            if code[index].op == Op::JumpTable {
                table_end = index + 1 + code[index].table_len();
            }
            let Some(label) = code[index].target() else { continue };
            let mut target = position(label) as usize;
            for _ in 0..THREADING_DEPTH {
                match code[target] {
                    Instr { op: Op::Jump, words: [next, ..], .. } => {
                        // Those before this one are resolved already.
                        target = if target < index { next } else { position(next) } as usize;
                    }
                    _ => break,
                }
            }
            let returns = matches!(code[target].op.shape(), Shape::Return | Shape::ReturnValue);
            if returns && code[index].op == Op::Jump && index >= table_end {
                code[index] = code[target];
            } else {
                code[index].set_target(target as u32);
            }
        }
    }

    /// Pops an `i32` and gives the branch, still without a target, that is taken if its being
    /// non-zero equals `when`. The comparison that computed it becomes part of the branch.
    fn pop_condition(&mut self, when: bool) -> Instr {
        let mut test = self.pop_sources(if when { Op::BrI32Nez } else { Op::BrI32Eqz });
        while matches!(test.op, Op::BrI32Nez | Op::BrI32Eqz) {
            let Some(&mut producer) = self.producer(test.source(0)) else { break };
            let Some(op) = producer.op.as_branch() else { break };
            self.retract();
            let branch = Instr { op, result: None, ..producer };
            test = if test.op == Op::BrI32Nez { canonical(branch) } else { negate(branch) };
        }
        test
    }

    /// Where a jump to `label` ends up, if a jump table is there and its index has just been set to
    /// a constant. Compilers write `goto` that way.
    fn known_table_entry(&mut self, label: Label) -> Option<Label> {
        let position = self.state(label).position? as usize;
        let (table, entries) = self.function.code[position..].split_first()?;
        let last = self.function.code[self.fence..].last()?;
        if table.op != Op::JumpTable || last.op != Op::I32Move {
            return None;
        }
        let (Operand::Immediate(index), (slot, _)) = (last.source(0), last.destination()?) else {
            return None;
        };
        let entry = entries[(index as usize).min(table.table_len() - 1)];
        (table.source(0) == Operand::Slot(slot)).then_some(Label(entry.words[0]))
    }

    /// Readies the values for a branch that is only one of several ways on, and says whether they
    /// are now where `label` wants them.
    fn prepare_to_share(&mut self, label: Label) -> bool {
        let carried = self.state(label).carried;
        self.settle_top(carried);
        self.is_in_place(label)
    }

    fn is_in_place(&mut self, label: Label) -> bool {
        let LabelState { kept, carried, .. } = *self.state(label);
        carried == 0 || kept + carried == self.stack.len()
    }

    /// Carries values to `label` when control goes nowhere else.
    fn carry_alone(&mut self, label: Label) {
        let LabelState { kept, carried, .. } = *self.state(label);
        if carried == 1 {
            self.deliver(self.stack[self.stack.len() - 1], self.home(kept));
        } else {
            self.carry(label);
        }
    }

    fn carry(&mut self, label: Label) {
        let LabelState { kept, carried, .. } = *self.state(label);
        self.move_top(carried, self.home(kept));
    }

    /// Moves the top `count` values to the slots from `to`, which lie no higher than their homes.
    /// Going upwards, no move overwrites a value that is still to be moved.
    fn move_top(&mut self, count: usize, mut to: Slot) {
        let first = self.stack.len() - count;
        if count <= SINGLE_MOVES {
            for position in first..first + count {
                self.copy(self.stack[position], to);
                to = to.plus(self.stack[position].ty.slots() as u32);
            }
            return;
        }
        self.settle_top(count);
        let from = self.home(first);
        if from != to {
            let parameters = [to.0 as u32, from.0 as u32, from.slots_to(self.top)];
            self.emit(Instr::new(Op::CopySlots).with_parameters(parameters));
        }
    }

    /// Removes a jump that the coming `label` makes needless: one to the label itself, or one
    /// that a branch to the label only hops over.
    fn fall_into(&mut self, label: Label) {
        match &mut self.function.code[self.fence..] {
            [.., jump] if jump.op == Op::Jump && jump.target() == Some(label.0) => {}
            [.., branch, jump]
                if jump.op == Op::Jump
                    && branch.target() == Some(label.0)
                    && branch.op.negated().is_some() =>
            {
                *branch = negate(*branch);
                branch.set_target(jump.words[0]);
            }
            _ => return,
        }
        self.retract();
    }

    /// Notes that an exception from the code that starts here may lead to `label`, and gives the
    /// first of the `slots` for the values that it carries.
    pub(super) fn note_catch(&mut self, label: Label, slots: u32, has_one_entry: bool) -> Slot {
        // By way of another entry the code might be reached with no local written.
        let here = self.assignment.written();
        self.assignment.resume_at(if has_one_entry { here } else { 0 });
        self.note_edge(label);
        self.assignment.resume_at(here);
        let kept = self.state(label).kept;
        self.peak = self.peak.max(self.home(kept).plus(slots));
        self.home(kept)
    }

    fn emit_jump(&mut self, label: Label) {
        self.note_edge(label);
        self.emit(Instr::new(Op::Jump).with_parameters([label.0]));
    }

    fn note_edge(&mut self, label: Label) {
        let state = &mut self.labels[label.0 as usize];
        match state.position {
            None => self.assignment.branch_forward(&mut state.written),
            Some(_) => self.assignment.branch_back(state.written),
        }
    }

    fn place(&mut self, label: Label) {
        self.fence = self.function.code.len();
        self.state(label).position = Some(self.fence as u32);
    }

    fn state(&mut self, label: Label) -> &mut LabelState {
        &mut self.labels[label.0 as usize]
    }
}

fn negate(branch: Instr) -> Instr {
    canonical(Instr { op: branch.op.negated().expect("every branch has an opposite"), ..branch })
}

fn canonical(branch: Instr) -> Instr {
    if branch.op.shape() == Shape::BranchBinary { simplify(branch) } else { branch }
}
