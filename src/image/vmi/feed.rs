//! Passes a verified function to a [`CodeSink`], leaving out what cannot be reached.

use super::methods::Function;
use super::{Flow, Instr, Region};
use crate::image::{CatchClause, CodeSink, Label};
use crate::isa::{FuncType, Op, Shape, ValType};

pub fn feed(function: &Function, ty: &FuncType, flow: &Flow, sink: &mut impl CodeSink) {
    let Function { locals, code, offsets, regions, .. } = function;
    sink.begin(ty, locals);
    // Jumps are arbitrary, so no part of the stack can be counted on to stay: all of it is carried.
    let label = |at| flow.stack_at_label(at).map(|stack| sink.label(0, stack.len() as u32));
    let labels = Vec::from_iter((0..code.len()).map(label));

    let (mut regions, mut open_ends) = (regions.iter().peekable(), Vec::new());
    let mut positions = (0..code.len()).filter(|&at| flow.is_reached(at));
    while let Some(at) = positions.next() {
        if let Some((label, stack)) = labels[at].zip(flow.stack_at_label(at)) {
            sink.bind(label, stack);
        }
        sink.at(offsets[at]);
        while open_ends.pop_if(|end| *end <= at as u32).is_some() {
            sink.try_end();
        }
        while let Some(region) = regions.next_if(|region| region.code.start <= at as u32) {
            // One that is over already has nothing in it that is reached and can throw.
            if region.code.end > at as u32 {
                begin_region(region, &labels, sink);
                open_ends.push(region.code.end);
            }
        }
        let next = code.get(at + 1).filter(|_| labels[at + 1].is_none());
        if next.is_some_and(|next| feed_pair(&code[at], next, sink)) {
            positions.next();
        } else {
            feed_one(&code[at], at as u32, &labels, sink);
        }
    }
    sink.at(offsets[code.len() - 1] + 1);
    open_ends.iter().for_each(|_| sink.try_end());
}

fn begin_region(region: &Region, labels: &[Option<Label>], sink: &mut impl CodeSink) {
    let &Region { tag, with_reference, handler, .. } = region;
    let label = labels[handler as usize].expect("the handler of a region that is reached");
    sink.try_begin(&[CatchClause { tag, with_reference, label }], false);
}

/// Passes on two instructions in a cheaper form, if they have one.
fn feed_pair(first: &Instr, second: &Instr, sink: &mut impl CodeSink) -> bool {
    match (first, second) {
        (Instr::Dup, &Instr::LocalSet(local)) => {
            sink.local_set(local);
            sink.local_get(local);
            // This makes no code, and keeps the sink's max stack equal to the image's.
            sink.duplicate();
            sink.discard();
        }
        // As before every shift of an `i64` by a constant.
        (&Instr::Constant(_, bits), Instr::Operation(Op::I64ExtendI32U)) => {
            sink.constant(ValType::I64, bits);
        }
        (&Instr::Constant(_, bits), Instr::Operation(Op::I64ExtendI32S)) => {
            sink.constant(ValType::I64, bits as i32 as u64);
        }
        _ => return false,
    }
    true
}

fn feed_one(instr: &Instr, at: u32, labels: &[Option<Label>], sink: &mut impl CodeSink) {
    let label = |target: u32| labels[target as usize].expect("a verified target");
    match *instr {
        Instr::Unreachable => sink.unreachable(),
        Instr::Nop => {}
        Instr::Dup => sink.duplicate(),
        Instr::Pop => sink.discard(),
        Instr::Select => sink.select(),
        Instr::Ret => sink.ret(),
        Instr::Constant(ty, bits) => sink.constant(ty, bits),
        Instr::LocalGet(local) => sink.local_get(local),
        Instr::LocalSet(local) => sink.local_set(local),
        Instr::GlobalGet(global) => sink.global_get(global),
        Instr::GlobalSet(global) => sink.global_set(global),
        Instr::Call(func) => sink.call(func),
        Instr::Throw(tag) => sink.throw(tag),
        Instr::ThrowRef => sink.throw_ref(),
        Instr::Jump(target) => sink.jump(label(target)),
        Instr::JumpIf(target, when) => sink.jump_if(label(target), when),
        Instr::Switch(ref targets) => {
            sink.jump_table(&Vec::from_iter(targets.iter().copied().chain([at + 1]).map(label)));
        }
        Instr::Operation(op) if op.shape() == Shape::Service => sink.service(op, [0, 0]),
        Instr::Operation(op) => sink.operation(op),
        Instr::Access(op, offset) => sink.access(op, offset),
    }
}
