//! Feeds a validated function body to a [`CodeSink`], turning its blocks into labels.
//!
//! It goes by opcode bytes, since the instruction table is keyed by them: a row there is all that
//! a new arithmetic or memory instruction needs.

use wasmparser::{BinaryReader, Catch, HeapType, VisitSimdOperator};

use super::{FEATURES, unsupported, val_type, vector};
use crate::image::{CatchClause, CodeSink, Declarations, ImageError, Label};
use crate::isa::{Op, Shape, ValType};

/// The opcodes that have no row in the instruction table.
mod opcode {
    pub const UNREACHABLE: u8 = 0x00;
    pub const NOP: u8 = 0x01;
    pub const BLOCK: u8 = 0x02;
    pub const LOOP: u8 = 0x03;
    pub const IF: u8 = 0x04;
    pub const ELSE: u8 = 0x05;
    pub const THROW: u8 = 0x08;
    pub const THROW_REF: u8 = 0x0A;
    pub const END: u8 = 0x0B;
    pub const BR: u8 = 0x0C;
    pub const BR_IF: u8 = 0x0D;
    pub const BR_TABLE: u8 = 0x0E;
    pub const RETURN: u8 = 0x0F;
    pub const CALL: u8 = 0x10;
    pub const CALL_INDIRECT: u8 = 0x11;
    pub const RETURN_CALL: u8 = 0x12;
    pub const RETURN_CALL_INDIRECT: u8 = 0x13;
    pub const DROP: u8 = 0x1A;
    pub const SELECT: u8 = 0x1B;
    pub const TYPED_SELECT: u8 = 0x1C;
    pub const TRY_TABLE: u8 = 0x1F;
    pub const LOCAL_GET: u8 = 0x20;
    pub const LOCAL_SET: u8 = 0x21;
    pub const LOCAL_TEE: u8 = 0x22;
    pub const GLOBAL_GET: u8 = 0x23;
    pub const GLOBAL_SET: u8 = 0x24;
    pub const I32_CONST: u8 = 0x41;
    pub const I64_CONST: u8 = 0x42;
    pub const F32_CONST: u8 = 0x43;
    pub const F64_CONST: u8 = 0x44;
    pub const REF_NULL: u8 = 0xD0;
    pub const REF_IS_NULL: u8 = 0xD1;
    pub const PREFIX: u8 = 0xFC;
    pub const VECTOR_PREFIX: u8 = 0xFD;
}

/// The block type byte that stands for no parameters and no results, as a signed LEB128.
const EMPTY_BLOCK: i64 = -0x40;

/// The bit of an alignment which says that the index of a memory follows.
const HAS_MEMORY_INDEX: u32 = 1 << 6;

/// A block that has been entered and not yet ended.
struct Block<'a> {
    /// Where a branch to the block goes: a loop's start, or any other block's end.
    label: Label,
    is_loop: bool,
    is_try: bool,
    targeted: bool,
    /// Where an `if` goes when its condition is zero, until that place is reached.
    otherwise: Option<Label>,
    params: &'a [ValType],
    results: &'a [ValType],
}

struct Body<'a, S> {
    reader: BinaryReader<'a>,
    declarations: &'a Declarations,
    type_ids: &'a [u32],
    sink: &'a mut S,
    blocks: Vec<Block<'a>>,
    reachable: bool,
}

pub fn read(
    code: &[u8],
    declarations: &Declarations,
    type_ids: &[u32],
    func: u32,
    sink: &mut impl CodeSink,
) -> Result<(), ImageError> {
    let mut reader = BinaryReader::new_features(code, 0, FEATURES);
    let mut locals = Vec::new();
    for _ in 0..reader.read_var_u32()? {
        let count = reader.read_var_u32()? as usize;
        locals.resize(locals.len() + count, val_type(reader.read()?)?);
    }
    let ty = declarations.func_type(func);
    sink.begin(ty, &locals);

    let mut body =
        Body { reader, declarations, type_ids, sink, blocks: Vec::new(), reachable: true };
    body.enter(&[], ty.results(), false);
    while !body.blocks.is_empty() {
        if !body.reachable {
            body.skip_dead_code()?;
        }
        body.instruction()?;
    }
    if body.reachable {
        body.sink.ret();
    }
    Ok(())
}

impl<'a, S: CodeSink> Body<'a, S> {
    #[inline(always)]
    fn instruction(&mut self) -> Result<(), ImageError> {
        let (reader, sink) = (&mut self.reader, &mut *self.sink);
        sink.at(reader.current_position() as u32);
        match reader.read_u8()? {
            opcode::LOCAL_GET => sink.local_get(reader.read_var_u32()?),
            opcode::LOCAL_SET => sink.local_set(reader.read_var_u32()?),
            opcode::LOCAL_TEE => {
                let local = reader.read_var_u32()?;
                sink.local_set(local);
                sink.local_get(local);
            }
            opcode::GLOBAL_GET => sink.global_get(reader.read_var_u32()?),
            opcode::GLOBAL_SET => sink.global_set(reader.read_var_u32()?),
            opcode::I32_CONST => {
                sink.constant(ValType::I32, (reader.read_var_i32()? as u32).into())
            }
            opcode::I64_CONST => sink.constant(ValType::I64, reader.read_var_i64()? as u64),
            opcode::F32_CONST => sink.constant(ValType::F32, reader.read_f32()?.bits().into()),
            opcode::F64_CONST => sink.constant(ValType::F64, reader.read_f64()?.bits()),
            // Past validation a reference is a 64-bit word, and null is zero.
            opcode::REF_NULL => {
                reader.read::<HeapType>()?;
                sink.constant(ValType::I64, 0);
            }
            opcode::REF_IS_NULL => sink.operation(Op::I64Eqz),
            opcode::NOP => {}
            opcode::DROP => sink.discard(),
            opcode::SELECT => sink.select(),
            opcode::TYPED_SELECT => {
                reader.read_var_u32()?;
                reader.read::<wasmparser::ValType>()?;
                sink.select();
            }
            opcode::CALL => sink.call(reader.read_var_u32()?),
            opcode::CALL_INDIRECT => {
                let type_id = self.type_ids[reader.read_var_u32()? as usize];
                sink.call_indirect(type_id, reader.read_var_u32()?);
            }
            opcode::RETURN_CALL => {
                sink.tail_call(reader.read_var_u32()?, None);
                self.reachable = false;
            }
            opcode::RETURN_CALL_INDIRECT => {
                let type_id = self.type_ids[reader.read_var_u32()? as usize];
                sink.tail_call(type_id, Some(reader.read_var_u32()?));
                self.reachable = false;
            }
            opcode::THROW => {
                sink.throw(reader.read_var_u32()?);
                self.reachable = false;
            }
            opcode::THROW_REF => {
                sink.throw_ref();
                self.reachable = false;
            }
            opcode::TRY_TABLE => self.enter_try()?,
            opcode::BLOCK => {
                let (params, results) = self.block_type()?;
                self.enter(params, results, false);
            }
            opcode::LOOP => {
                let (params, results) = self.block_type()?;
                self.enter(params, results, true);
            }
            opcode::IF => self.enter_if()?,
            opcode::ELSE => self.enter_else(),
            opcode::END => self.end(),
            opcode::BR => {
                let depth = reader.read_var_u32()?;
                self.branch(depth);
            }
            opcode::BR_IF => {
                let label = self.target()?;
                self.sink.jump_if(label, true);
            }
            opcode::BR_TABLE => self.branch_table()?,
            opcode::RETURN => self.branch(self.blocks.len() as u32 - 1),
            opcode::UNREACHABLE => {
                sink.unreachable();
                self.reachable = false;
            }
            opcode::PREFIX => {
                let code = u16::from_be_bytes([opcode::PREFIX, reader.read_var_u32()? as u8]);
                self.table_instruction(code)?;
            }
            opcode::VECTOR_PREFIX => {
                let code =
                    u16::from_be_bytes([opcode::VECTOR_PREFIX, reader.read_var_u32()? as u8]);
                if let Some(code) = vector::prepare(code, reader, sink)? {
                    self.table_instruction(code)?;
                }
            }
            byte => self.table_instruction(byte.into())?,
        }
        Ok(())
    }

    /// An instruction that has a row in the instruction table.
    #[inline]
    fn table_instruction(&mut self, code: u16) -> Result<(), ImageError> {
        let op =
            Op::from_code(code).ok_or_else(|| unsupported(format_args!("opcode {code:#x}")))?;
        match op.shape() {
            Shape::Load | Shape::Store => {
                let (memory, offset) = memory_operand(&mut self.reader)?;
                self.sink.in_memory(memory, |sink| sink.access(op, offset));
            }
            Shape::MemorySize => {
                self.sink.in_memory(self.reader.read_var_u32()?, |sink| sink.operation(op))
            }
            Shape::Service => {
                let indices = self.indices(op)?;
                self.sink.service(op, indices);
            }
            Shape::Bulk => match self.indices(op)? {
                [0, 0] => self.sink.operation(op),
                memories if op == Op::MemoryCopy => self.sink.service(Op::MemoryCopyAny, memories),
                memories => self.sink.service(Op::MemoryFillAny, memories),
            },
            _ => self.sink.operation(op),
        }
        Ok(())
    }

    fn indices(&mut self, op: Op) -> Result<[u32; 2], ImageError> {
        let two = matches!(op, Op::MemoryCopy | Op::MemoryInit | Op::TableCopy | Op::TableInit);
        Ok([self.reader.read_var_u32()?, if two { self.reader.read_var_u32()? } else { 0 }])
    }

    fn block_type(&mut self) -> Result<(&'a [ValType], &'a [ValType]), ImageError> {
        let mut ahead = self.reader.clone();
        let number = ahead.read_var_s33()?;
        if number < 0 && number != EMPTY_BLOCK {
            return Ok((&[], val_type(self.reader.read()?)?.as_slice()));
        }
        self.reader = ahead;
        if number == EMPTY_BLOCK {
            return Ok((&[], &[]));
        }
        let ty = self.declarations.types.get(self.type_ids[number as usize]);
        Ok((ty.params(), ty.results()))
    }

    fn enter(&mut self, params: &'a [ValType], results: &'a [ValType], is_loop: bool) {
        let kept = self.sink.height() - params.len() as u32;
        let label = self.sink.label(kept, if is_loop { params } else { results }.len() as u32);
        if is_loop {
            self.sink.bind(label, params);
        }
        self.blocks.push(Block {
            label,
            is_loop,
            is_try: false,
            targeted: false,
            otherwise: None,
            params,
            results,
        });
    }

    fn enter_if(&mut self) -> Result<(), ImageError> {
        let (params, results) = self.block_type()?;
        let kept = self.sink.height() - 1 - params.len() as u32;
        let otherwise = self.sink.label(kept, params.len() as u32);
        self.sink.jump_if(otherwise, false);
        self.enter(params, results, false);
        self.innermost().otherwise = Some(otherwise);
        Ok(())
    }

    fn enter_try(&mut self) -> Result<(), ImageError> {
        let (params, results) = self.block_type()?;
        let mut clauses = Vec::new();
        for _ in 0..self.reader.read_var_u32()? {
            let (tag, with_reference, depth) = match self.reader.read()? {
                Catch::One { tag, label } => (Some(tag), false, label),
                Catch::OneRef { tag, label } => (Some(tag), true, label),
                Catch::All { label } => (None, false, label),
                Catch::AllRef { label } => (None, true, label),
            };
            clauses.push(CatchClause { tag, with_reference, label: self.label_at(depth) });
        }
        self.enter(params, results, false);
        self.innermost().is_try = true;
        self.sink.try_begin(&clauses, true);
        Ok(())
    }

    fn enter_else(&mut self) {
        if self.reachable {
            self.branch(0);
        }
        self.bind_otherwise();
    }

    fn bind_otherwise(&mut self) {
        let block = self.innermost();
        let params = block.params;
        if let Some(otherwise) = block.otherwise.take() {
            self.sink.bind(otherwise, params);
            self.reachable = true;
        }
    }

    fn end(&mut self) {
        // Without an `else` the results have the types of the parameters, so the first arm can
        // fall into the empty second one.
        self.bind_otherwise();
        let block = self.blocks.pop().expect("validated nesting");
        if block.is_try {
            self.sink.try_end();
        }
        if block.targeted && !block.is_loop {
            self.sink.bind(block.label, block.results);
            self.reachable = true;
        }
    }

    fn branch(&mut self, depth: u32) {
        if depth as usize == self.blocks.len() - 1 {
            self.sink.ret();
        } else {
            let label = self.label_at(depth);
            self.sink.jump(label);
        }
        self.reachable = false;
    }

    fn branch_table(&mut self) -> Result<(), ImageError> {
        let count = self.reader.read_var_u32()?;
        let labels = (0..=count).map(|_| self.target()).collect::<Result<Vec<_>, _>>()?;
        self.sink.jump_table(&labels);
        self.reachable = false;
        Ok(())
    }

    /// Reads a branch depth, and gives its label.
    fn target(&mut self) -> Result<Label, ImageError> {
        let depth = self.reader.read_var_u32()?;
        Ok(self.label_at(depth))
    }

    fn label_at(&mut self, depth: u32) -> Label {
        let index = self.blocks.len() - 1 - depth as usize;
        self.blocks[index].targeted = true;
        self.blocks[index].label
    }

    fn innermost(&mut self) -> &mut Block<'a> {
        self.blocks.last_mut().expect("validated nesting")
    }

    /// Moves to the `else` or `end` of the current block.
    fn skip_dead_code(&mut self) -> Result<(), ImageError> {
        let mut depth = 0;
        loop {
            match self.reader.clone().read_u8()? {
                opcode::ELSE | opcode::END if depth == 0 => return Ok(()),
                opcode::END => depth -= 1,
                opcode::BLOCK | opcode::LOOP | opcode::IF | opcode::TRY_TABLE => depth += 1,
                _ => {}
            }
            self.reader.visit_operator(&mut Skip)?;
        }
    }
}

/// Reads which memory a load or store uses, and its offset.
#[inline(always)]
pub fn memory_operand(reader: &mut BinaryReader<'_>) -> Result<(u32, u32), ImageError> {
    let has_index = reader.read_var_u32()? & HAS_MEMORY_INDEX != 0;
    let memory = if has_index { reader.read_var_u32()? } else { 0 };
    Ok((memory, reader.read_var_u64()? as u32))
}

/// Ignores an instruction, once the reader has stepped over it.
struct Skip;

macro_rules! ignore_all {
    ($(@$proposal:ident $op:ident $({ $($arg:ident: $ty:ty),* })? => $visit:ident $arity:tt)*) => {
        $(fn $visit(&mut self $($(, _: $ty)*)?) {})*
    };
}

impl<'a> wasmparser::VisitOperator<'a> for Skip {
    type Output = ();

    fn simd_visitor(&mut self) -> Option<&mut dyn VisitSimdOperator<'a, Output = ()>> {
        Some(self)
    }

    wasmparser::for_each_visit_operator!(ignore_all);
}

impl VisitSimdOperator<'_> for Skip {
    wasmparser::for_each_visit_simd_operator!(ignore_all);
}

impl wasmparser::FrameStack for Skip {
    /// The one kind of block in which any instruction may stand.
    fn current_frame(&self) -> Option<wasmparser::FrameKind> {
        Some(wasmparser::FrameKind::If)
    }
}
