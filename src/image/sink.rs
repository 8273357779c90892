//! The interface between the readers of images and the predecoder.

use crate::isa::{FuncType, Op, V128, ValType};

/// A place in a function that branches can go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// What a region does with one kind of exception.
#[derive(Clone, Copy, Debug)]
pub struct CatchClause {
    /// The tag that it catches, whose values it carries to the label; or nothing, to catch all.
    pub tag: Option<u32>,
    /// Whether it also carries a reference to the exception.
    pub with_reference: bool,
    pub label: Label,
}

/// Receives one function as stack code.
///
/// # Contract
///
/// Predecoded code runs unchecked, so a reader may pass on only what it has verified:
///
/// - every operand is on the stack with the right type, and every index exists;
/// - after `jump`, `jump_table`, `ret`, `unreachable`, a tail call or a throw, the next code
///   comes after a `bind`; and the function ends with one of those;
/// - every label that is a target is bound exactly once, and all paths bring it the same types.
pub trait CodeSink {
    /// Starts the function. `locals` lists those that are not parameters; they start at zero.
    fn begin(&mut self, ty: &FuncType, locals: &[ValType]);

    /// Gives the offset, in the function's code, of the instruction that comes next.
    fn at(&mut self, offset: u32);

    /// Pushes a constant, given as zero-extended bits.
    fn constant(&mut self, ty: ValType, bits: u64);

    fn vector_constant(&mut self, vector: V128);

    /// Pushes a local. The parameters are the first locals.
    fn local_get(&mut self, local: u32);

    /// Pops a value into a local.
    fn local_set(&mut self, local: u32);

    fn global_get(&mut self, global: u32);

    fn global_set(&mut self, global: u32);

    /// Pops a value and forgets it.
    fn discard(&mut self);

    /// Pushes the top value again.
    fn duplicate(&mut self);

    /// Pops a condition and two values, and pushes the lower value unless the condition is zero.
    fn select(&mut self);

    /// An operation with no parameters: it pops its sources and pushes its result.
    fn operation(&mut self, op: Op);

    /// A load or a store at `offset` from its address.
    fn access(&mut self, op: Op, offset: u32);

    /// Pops a vector and an address, and pushes the vector with what `load` reads in one lane.
    fn load_lane(&mut self, load: Op, offset: u32, replace: Op, lane: u8);

    /// Calls `instruction`, which passes on one load, store or `memory.size`, for another memory
    /// than the first.
    fn in_memory(&mut self, memory: u32, instruction: impl FnOnce(&mut Self));

    /// An operation of the shape `Service`, with the indices of what it works on.
    fn service(&mut self, op: Op, indices: [u32; 2]);

    fn call(&mut self, func: u32);

    /// Pops an index, and calls that element of `table`, which must have the type `type_id`.
    fn call_indirect(&mut self, type_id: u32, table: u32);

    /// Like `call` or, given a type id and a table, `call_indirect`, in place of this function,
    /// which must have the callee's results.
    fn tail_call(&mut self, callee: u32, table: Option<u32>);

    /// Starts a region, at the offset last given to `at`, in which the first clause that matches
    /// catches an exception. Unless `has_one_entry`, branches may lead into its middle.
    fn try_begin(&mut self, clauses: &[CatchClause], has_one_entry: bool);

    /// Ends the innermost region, before the offset last given to `at`.
    fn try_end(&mut self);

    /// Throws a tag with the values on top of the stack.
    fn throw(&mut self, tag: u32);

    /// Throws again the exception whose reference is on top of the stack.
    fn throw_ref(&mut self);

    /// Returns the values on top of the stack.
    fn ret(&mut self);

    fn unreachable(&mut self);

    /// How many values are on the stack.
    fn height(&self) -> u32;

    /// Makes a label that keeps the lowest `kept` values of the stack, and to which each branch
    /// carries the `carried` on top, dropping any between.
    ///
    /// The kept values must be on the stack now, and stay there until the label's last use.
    fn label(&mut self, kept: u32, carried: u32) -> Label;

    /// Places a label here. `carried` gives the types of the values that arrive with it.
    fn bind(&mut self, label: Label, carried: &[ValType]);

    fn jump(&mut self, label: Label);

    /// Pops an `i32`, and branches if its being non-zero equals `when`.
    fn jump_if(&mut self, label: Label, when: bool);

    /// Pops an index into `labels`, and branches there; to the last if it is out of range. All of
    /// them carry the same number of values.
    fn jump_table(&mut self, labels: &[Label]);
}
