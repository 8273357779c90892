//! The [`CodeSink`] that both readers drive.

use std::collections::BTreeMap;

use super::assignment::{Assignment, TRACKED};
use super::control::LabelState;
use super::operands::Entry;
use super::simplify::simplify;
use super::{Function, HEADER_SIZE, Handlers, Instr, Operand, Slot};
use crate::image::{CatchClause, CodeSink, Declarations, GLOBAL_SLOTS, Label};
use crate::isa::{FuncType, Op, Shape, V128, ValType};

const FIRST_LOCAL: Slot = Slot(HEADER_SIZE as i32);

/// Up to this many locals are zeroed one by one.
const SINGLE_ZEROES: usize = 6;

pub struct Builder<'a> {
    pub(super) declarations: &'a Declarations,
    pub(super) function: Function,
    /// The type and the slot of the parameters and then the other locals.
    locals: Vec<(ValType, Slot)>,
    param_count: u32,
    pub(super) result_count: usize,
    pub(super) single_result: Option<ValType>,
    /// The first slot of the arguments and results.
    pub(super) shared_slots: Slot,
    pub(super) stack: Vec<Entry>,
    /// The slot above the operand stack, and the highest that this has been.
    pub(super) top: Slot,
    pub(super) peak: Slot,
    /// No entry below this position refers to a local.
    pub(super) alias_floor: usize,
    pub(super) labels: Vec<LabelState>,
    /// The position of the latest label. Instructions before it are final.
    pub(super) fence: usize,
    pub(super) reachable: bool,
    pub(super) assignment: Assignment,
    pub(super) origin: u32,
    /// The innermost region that catches exceptions.
    pub(super) region: Option<usize>,
    /// Where each of the function's constant vectors is.
    vector_indices: BTreeMap<u128, u64>,
}

impl<'a> Builder<'a> {
    /// Builds in the buffers of `function`.
    pub fn new(declarations: &'a Declarations, mut function: Function) -> Self {
        function.code.clear();
        function.origins.clear();
        function.vectors.clear();

        function.handlers = Handlers::default();
        Self {
            declarations,
            function,
            locals: Vec::new(),
            param_count: 0,
            result_count: 0,
            single_result: None,
            shared_slots: Slot(0),
            stack: Vec::with_capacity(16),
            top: Slot(0),
            peak: Slot(0),
            alias_floor: 0,
            labels: Vec::with_capacity(32),
            fence: 0,
            reachable: true,
            assignment: Assignment::default(),
            origin: 0,
            region: None,
            vector_indices: BTreeMap::new(),
        }
    }

    pub fn finish(mut self) -> Function {
        self.function.max_stack = self.function.temporaries.slots_to(self.peak);
        self.add_landings();
        self.resolve_labels();
        let prologue = self.prologue();
        self.function.prepend(&prologue);
        self.function
    }

    #[inline(always)]
    pub(super) fn emit(&mut self, instr: Instr) {
        self.function.code.push(instr);
        self.function.origins.push(self.origin);
    }

    /// Takes back the last instruction.
    pub(super) fn retract(&mut self) {
        self.function.code.pop();
        self.function.origins.pop();
    }

    /// Emits `instr`, and pushes its result if its row has one.
    #[inline(always)]
    fn produce(&mut self, mut instr: Instr) {
        if let Some(ty) = instr.op.result() {
            instr = instr.with_result(self.push_settled(ty), ty);
        }
        self.emit(instr);
    }

    /// The instructions that zero locals.
    fn prologue(&mut self) -> Vec<Instr> {
        let (count, end) = (self.locals.len() as u32 - self.param_count, self.function.temporaries);
        let local = |index: u32| self.locals.get((self.param_count + index) as usize).copied();
        let zero_range = |first: u32, after: u32| {
            let [from, to] = [first, after].map(|index| local(index).map_or(end, |(_, slot)| slot));
            Instr::new(Op::ZeroSlots).with_parameters([from.0 as u32, from.slots_to(to)])
        };
        let locals = Vec::from_iter(self.assignment.to_zero(count));
        match locals[..] {
            _ if count > TRACKED => vec![zero_range(*locals.first().unwrap_or(&TRACKED), count)],
            [first, .., last] if locals.len() > SINGLE_ZEROES => vec![zero_range(first, last + 1)],
            _ => locals.into_iter().map(|index| self.zero_one(self.param_count + index)).collect(),
        }
    }

    fn zero_one(&mut self, local: u32) -> Instr {
        let (ty, slot) = self.locals[local as usize];
        let zero = if ty.is_vector() { self.vector_index(V128::default()) } else { 0 };
        Instr::new(Op::move_of(ty)).with_source(0, Operand::Immediate(zero)).with_result(slot, ty)
    }

    /// Gives locals the slots from `next`, and gives the slot after them.
    fn add_locals(&mut self, types: &[ValType], mut next: Slot) -> Slot {
        self.locals.extend(types.iter().map(|&ty| {
            let slot = next;
            next = slot.plus(ty.slots() as u32);
            (ty, slot)
        }));
        next
    }

    fn vector_index(&mut self, vector: V128) -> u64 {
        *self.vector_indices.entry(vector.as_u128()).or_insert_with(|| {
            self.function.vectors.push(vector);
            self.function.vectors.len() as u64 - 1
        })
    }

    /// The type of a global, whether it is imported, and its index if so or else its first slot.
    fn global(&self, global: u32) -> (ValType, bool, u32) {
        let own = global.checked_sub(self.declarations.imported_globals());
        let place = own.map_or(global, |own| own * GLOBAL_SLOTS as u32);
        (self.declarations.globals[global as usize].content, own.is_none(), place)
    }
}

impl CodeSink for Builder<'_> {
    fn begin(&mut self, ty: &FuncType, locals: &[ValType]) {
        self.param_count = ty.params().len() as u32;
        self.result_count = ty.results().len();
        self.single_result = ty.single_result();
        self.shared_slots = Slot(-8 * ty.shared_slots() as i32);
        self.locals.reserve_exact(ty.params().len() + locals.len());
        self.add_locals(ty.params(), self.shared_slots);
        self.function.temporaries = self.add_locals(locals, FIRST_LOCAL);
        (self.top, self.peak) = (self.function.temporaries, self.function.temporaries);
    }

    #[inline]
    fn at(&mut self, offset: u32) {
        self.origin = offset;
    }

    #[inline]
    fn constant(&mut self, ty: ValType, bits: u64) {
        self.push(ty, Operand::Immediate(bits));
    }

    fn vector_constant(&mut self, vector: V128) {
        let index = self.vector_index(vector);
        self.constant(ValType::V128, index);
    }

    #[inline]
    fn local_get(&mut self, local: u32) {
        self.assignment.read(local.wrapping_sub(self.param_count));
        let (ty, slot) = self.locals[local as usize];
        self.push_local(ty, slot);
    }

    #[inline]
    fn local_set(&mut self, local: u32) {
        self.assignment.write(local.wrapping_sub(self.param_count));
        let (value, slot) = (self.pop(), self.locals[local as usize].1);
        self.settle_aliases_of(slot);
        self.deliver(value, slot);
    }

    fn global_get(&mut self, global: u32) {
        let (ty, imported, index) = self.global(global);
        self.produce(Instr::new(Op::global_get_of(ty, imported)).with_parameters([index]));
    }

    fn global_set(&mut self, global: u32) {
        let (ty, imported, index) = self.global(global);
        let instr = self.pop_sources(Op::global_set_of(ty, imported));
        self.emit(instr.with_parameters([index]));
    }

    fn discard(&mut self) {
        self.pop();
    }

    fn duplicate(&mut self) {
        let Entry { ty, place, .. } = self.stack[self.stack.len() - 1];
        match place {
            Operand::Immediate(bits) => self.constant(ty, bits),
            Operand::Slot(slot) if slot < self.function.temporaries => self.push_local(ty, slot),
            Operand::Slot(_) => {
                self.produce(Instr::new(Op::move_of(ty)).with_source(0, place).keeping_source());
            }
        }
    }

    fn select(&mut self) {
        let op = Op::select_of(self.stack[self.stack.len() - 2].ty);
        let instr = self.pop_into(Instr::new(op), 0);
        let instr = self.pop_into(instr, 2);
        let instr = self.pop_into(instr, 1);
        self.produce(instr);
    }

    #[inline]
    fn operation(&mut self, op: Op) {
        if !matches!(op.shape(), Shape::Binary | Shape::TryBinary) {
            let instr = self.pop_sources(op);
            return self.produce(instr);
        }
        // Only the second source can be a constant.
        let instr = match op.mirrored() {
            Some(mirror) if self.is_constant(self.stack.len() - 2) => {
                let instr = self.pop_into(Instr::new(mirror), 0);
                self.pop_into(instr, 1)
            }
            _ => self.pop_sources(op),
        };
        self.produce(simplify(instr));
    }

    #[inline]
    fn access(&mut self, op: Op, offset: u32) {
        let instr = self.pop_sources(op);
        self.produce(match offset.checked_add(op.info().width - 1) {
            Some(last_byte) => instr.with_parameters([last_byte]),
            // No memory is this large, so any access that always traps will do.
            None => instr
                .with_source(0, Operand::Immediate(u32::MAX.into()))
                .with_parameters([u32::MAX]),
        });
    }

    #[inline(always)]
    fn in_memory(&mut self, memory: u32, instruction: impl FnOnce(&mut Self)) {
        let switch_to = |builder: &mut Self, to| {
            if memory != 0 {
                builder.emit(Instr::new(Op::UseMemory).with_parameters([to]));
            }
        };
        switch_to(self, memory);
        instruction(self);
        switch_to(self, 0);
    }

    fn load_lane(&mut self, load: Op, offset: u32, replace: Op, lane: u8) {
        // The lane takes the place of its address, so the vector keeps its home.
        let vector = self.pop();
        self.access(load, offset);
        self.push(vector.ty, vector.place);
        let instr = Instr::new(replace).with_source(2, Operand::Immediate(lane.into()));
        let instr = self.pop_into(instr, 0);
        let instr = self.pop_into(instr, 1);
        self.produce(instr);
    }

    fn service(&mut self, op: Op, [x, y]: [u32; 2]) {
        let first = self.settle_top(op.info().sources.len());
        self.truncate(first);
        self.emit(Instr::new(op).with_parameters([self.home(first).0 as u32, x, y]));
        if let Some(ty) = op.info().result {
            self.push_settled(ty);
        }
    }

    fn call(&mut self, func: u32) {
        self.finish_call(Instr::new(Op::Call), func, self.declarations.func_type(func));
    }

    fn call_indirect(&mut self, type_id: u32, table: u32) {
        // Only the first table, the one that compilers use, is within reach of the dispatch loop.
        if table != 0 {
            self.service(Op::TableGet, [table, 0]);
        }
        let call = self.pop_sources(if table == 0 { Op::CallIndirect } else { Op::CallRef });
        self.finish_call(call, type_id, self.declarations.types.get(type_id));
    }

    fn tail_call(&mut self, callee: u32, table: Option<u32>) {
        let Some(table) = table else {
            return self.finish_tail_call(
                Op::TailCall,
                callee,
                self.declarations.func_type(callee),
            );
        };
        if table != 0 {
            self.service(Op::TableGet, [table, 0]);
        }
        let op = if table == 0 { Op::TailCallIndirect } else { Op::TailCallRef };
        self.finish_tail_call(op, callee, self.declarations.types.get(callee));
    }

    fn try_begin(&mut self, clauses: &[CatchClause], has_one_entry: bool) {
        self.open_region(clauses, has_one_entry);
    }

    fn try_end(&mut self) {
        self.close_region();
    }

    fn throw(&mut self, tag: u32) {
        self.emit_throw(Op::Throw, self.declarations.tag_type(tag).params().len(), tag);
    }

    fn throw_ref(&mut self) {
        self.emit_throw(Op::ThrowRef, 1, 0);
    }

    fn ret(&mut self) {
        self.leave_function();
    }

    fn unreachable(&mut self) {
        self.emit(Instr::new(Op::Unreachable));
        self.reachable = false;
    }

    fn height(&self) -> u32 {
        self.stack.len() as u32
    }

    fn label(&mut self, kept: u32, carried: u32) -> Label {
        // The paths to the label may differ in which locals they write.
        self.settle_aliases_below(kept as usize);
        self.new_label(kept as usize, carried as usize)
    }

    fn bind(&mut self, label: Label, carried: &[ValType]) {
        self.bind_label(label, carried);
    }

    fn jump(&mut self, label: Label) {
        self.branch(label);
    }

    fn jump_if(&mut self, label: Label, when: bool) {
        self.branch_if(label, when);
    }

    fn jump_table(&mut self, labels: &[Label]) {
        self.branch_table(labels);
    }
}
