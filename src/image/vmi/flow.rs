//! Follows the types on the stack along every path through a function.
//!
//! The verifier gives it typed instructions to check. The assembler looks at the stack first, to
//! choose them. The first path to reach a label fixes the stack there and the others must agree, so
//! each instruction is visited once.

use super::regions::Nesting;
use super::{Instr, MAX_BRANCH_STACK, Region, uses_memory};
use crate::image::{Declarations, MAX_STACK};
use crate::isa::{FuncType, ValType};

/// What instructions can refer to outside their function.
pub trait Scope {
    fn function(&self, func: u32) -> Option<&FuncType>;

    fn global(&self, global: u32) -> Option<ValType>;

    /// The types of the values that a tag carries.
    fn tag(&self, tag: u32) -> Option<&[ValType]>;

    fn has_memory(&self) -> bool;
}

impl Scope for Declarations {
    fn function(&self, func: u32) -> Option<&FuncType> {
        self.functions.get(func as usize).map(|&id| self.types.get(id))
    }

    fn global(&self, global: u32) -> Option<ValType> {
        self.globals.get(global as usize).map(|global| global.content)
    }

    fn tag(&self, tag: u32) -> Option<&[ValType]> {
        self.tags.get(tag as usize).map(|&id| self.types.get(id).params())
    }

    fn has_memory(&self) -> bool {
        !self.memories.is_empty()
    }
}

/// The function that is being checked.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub scope: &'a dyn Scope,
    pub ty: &'a FuncType,
    /// The locals that are not parameters.
    pub locals: &'a [ValType],
    pub regions: &'a [Region],
}

/// What is known of a function that passed.
pub struct Flow {
    pub max_stack: u32,
    points: Vec<Point>,
}

/// The place before an instruction, or after the last.
#[derive(Clone, Default)]
struct Point {
    is_label: bool,
    reached: bool,
    /// Recorded for labels only.
    stack: Box<[ValType]>,
}

impl Flow {
    /// Calls `visit` once for each of the `count` instructions that can be reached. `labels` lists
    /// every target of a branch. A failure comes with the number of the instruction at fault.
    pub fn trace(
        context: Context<'_>,
        count: usize,
        labels: impl IntoIterator<Item = u32>,
        mut visit: impl FnMut(usize, &mut Checker<'_>) -> Result<(), String>,
    ) -> Result<Self, (usize, String)> {
        let mut flow = Self { max_stack: 0, points: vec![Point::default(); count + 1] };
        let mut nesting = Nesting::new(context.regions, count)?;
        for label in labels.into_iter().chain(context.regions.iter().map(|it| it.handler)) {
            if let Some(point) = flow.points.get_mut(label as usize) {
                point.is_label = true;
            }
        }
        let mut checker =
            Checker { context, flow, stack: Vec::new(), pending: Vec::new(), goes_on: true };
        checker.flow.points[0].is_label = true;
        checker.branch(0).map_err(|problem| (0, problem))?;
        while let Some(mut at) = checker.pending.pop() {
            checker.stack = checker.flow.points[at].stack.to_vec();
            checker.goes_on = true;
            while checker.goes_on {
                let step = nesting
                    .enter(at)
                    .try_for_each(|index| checker.reach_handler(&context.regions[index]))
                    .and_then(|()| visit(at, &mut checker))
                    .and_then(|()| checker.advance(at + 1));
                step.map_err(|problem| (at, problem))?;
                at += 1;
            }
        }
        Ok(checker.flow)
    }

    pub fn is_reached(&self, at: usize) -> bool {
        self.points[at].reached
    }

    /// The stack before an instruction, if that is the first or a label, and is reached.
    pub fn stack_at_label(&self, at: usize) -> Option<&[ValType]> {
        let point = &self.points[at];
        (point.is_label && point.reached).then_some(&point.stack)
    }
}

/// The state on the path that is being followed.
pub struct Checker<'a> {
    context: Context<'a>,
    flow: Flow,
    stack: Vec<ValType>,
    /// Labels that have been reached, whose code is still to be visited.
    pending: Vec<usize>,
    goes_on: bool,
}

impl Checker<'_> {
    pub fn stack(&self) -> &[ValType] {
        &self.stack
    }

    /// Checks an instruction, and has its effect on the stack.
    pub fn apply(&mut self, instr: &Instr) -> Result<(), String> {
        let Context { scope, ty, locals, .. } = self.context;
        let missing = |what: &str, index: u32| format!("there is no {what} {index}");
        let local = |index: u32| {
            let mut all = ty.params().iter().chain(locals);
            all.nth(index as usize).map(|ty| ty.as_slice()).ok_or_else(|| missing("local", index))
        };
        let global = |index| {
            scope.global(index).map(ValType::as_slice).ok_or_else(|| missing("global", index))
        };
        match *instr {
            Instr::Nop | Instr::Jump(_) | Instr::Unreachable => {}
            Instr::Dup => self.exchange(&[], self.peek(0)?.as_slice())?,
            Instr::Pop => self.exchange(self.peek(0)?.as_slice(), &[])?,
            Instr::Select => {
                let ty = self.peek(1)?;
                self.exchange(&[ty, ty, ValType::I32], &[ty])?;
            }
            Instr::Constant(ty, _) => self.exchange(&[], &[ty])?,
            Instr::LocalGet(index) => self.exchange(&[], local(index)?)?,
            Instr::LocalSet(index) => self.exchange(local(index)?, &[])?,
            Instr::GlobalGet(index) => self.exchange(&[], global(index)?)?,
            Instr::GlobalSet(index) => self.exchange(global(index)?, &[])?,
            Instr::Call(func) => {
                let callee = scope.function(func).ok_or_else(|| missing("function", func))?;
                self.exchange(callee.params(), callee.results())?;
            }
            Instr::Throw(tag) => self.exchange(tag_values(scope, tag)?, &[])?,
            Instr::ThrowRef => self.exchange(&[ValType::ExnRef], &[])?,
            Instr::JumpIf(..) | Instr::Switch(_) => self.exchange(&[ValType::I32], &[])?,
            Instr::Ret if self.stack == ty.results() => {}
            Instr::Ret => {
                let (results, stack) = (show(ty.results()), show(&self.stack));
                return Err(format!("the function returns {results}, but the stack holds {stack}"));
            }
            Instr::Operation(op) | Instr::Access(op, _) => {
                if uses_memory(op) && !scope.has_memory() {
                    return Err("there is no memory".into());
                }
                self.exchange(op.info().sources, op.info().result.as_slice())?;
            }
        }
        self.goes_on = !matches!(
            instr,
            Instr::Jump(_) | Instr::Ret | Instr::Unreachable | Instr::Throw(_) | Instr::ThrowRef
        );
        instr.targets().iter().try_for_each(|&target| self.branch(target as usize))
    }

    /// The complaint that the top of the stack is none of `choices`, which are of one length.
    pub fn mismatch(&self, choices: &[&[ValType]]) -> String {
        let top = &self.stack[self.stack.len().saturating_sub(choices[0].len())..];
        let choices = Vec::from_iter(choices.iter().map(|types| show(types))).join(" or ");
        format!("expected {choices} on the stack, found {}", show(top))
    }

    /// A handler starts with what was caught on the stack, and nothing else.
    fn reach_handler(&mut self, region: &Region) -> Result<(), String> {
        let values = region.tag.map_or(Ok(&[][..]), |tag| tag_values(self.context.scope, tag))?;
        let own = std::mem::take(&mut self.stack);
        self.exchange(&[], values)?;
        self.exchange(&[], region.with_reference.then_some(ValType::ExnRef).as_slice())?;
        self.branch(region.handler as usize)?;
        self.stack = own;
        Ok(())
    }

    fn peek(&self, depth: usize) -> Result<ValType, String> {
        let found = self.stack.iter().rev().nth(depth).copied();
        found.ok_or_else(|| {
            format!("too few values on the stack, which holds {}", show(&self.stack))
        })
    }

    fn exchange(&mut self, popped: &[ValType], pushed: &[ValType]) -> Result<(), String> {
        if !self.stack.ends_with(popped) {
            return Err(self.mismatch(&[popped]));
        }
        self.stack.truncate(self.stack.len() - popped.len());
        self.stack.extend(pushed);
        self.flow.max_stack = self.flow.max_stack.max(self.stack.len() as u32);
        if self.flow.max_stack > MAX_STACK {
            return Err(format!("the operand stack holds over {MAX_STACK} values"));
        }
        Ok(())
    }

    /// Goes on to the instruction `next`, unless the path has ended or joins others there.
    fn advance(&mut self, next: usize) -> Result<(), String> {
        let is_end = next + 1 == self.flow.points.len();
        if self.goes_on && (is_end || self.flow.points[next].is_label) {
            self.goes_on = false;
            return self.branch(next);
        }
        self.flow.points[next].reached |= self.goes_on;
        Ok(())
    }

    fn branch(&mut self, target: usize) -> Result<(), String> {
        if target >= self.flow.points.len() - 1 {
            return Err("control runs past the end of the function, without a `ret`".into());
        }
        if self.stack.len() > MAX_BRANCH_STACK {
            return Err(format!(
                "over {MAX_BRANCH_STACK} values are on the stack at a branch or label"
            ));
        }
        let point = &mut self.flow.points[target];
        assert!(point.is_label, "every target is listed as a label");
        if !point.reached {
            (point.reached, point.stack) = (true, self.stack[..].into());
            self.pending.push(target);
        } else if *point.stack != *self.stack {
            let (here, other) = (show(&self.stack), show(&point.stack));
            return Err(format!(
                "the stacks differ at a label: this path brings {here}, another brings {other}"
            ));
        }
        Ok(())
    }
}

fn tag_values(scope: &dyn Scope, tag: u32) -> Result<&[ValType], String> {
    scope.tag(tag).ok_or_else(|| format!("there is no tag {tag}"))
}

/// A stack for a message, with its top on the right.
fn show(types: &[ValType]) -> String {
    const SHOWN: usize = 8;
    let hidden = types.len().saturating_sub(SHOWN);
    let names = Vec::from_iter(types[hidden..].iter().map(ValType::to_string)).join(", ");
    match (types.len(), hidden) {
        (0, _) => "nothing".into(),
        (_, 0) => format!("[{names}]"),
        _ => format!("[{hidden} more, {names}]"),
    }
}
