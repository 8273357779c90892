//! The second pass over one function: chooses each instruction by the types on the stack.

use super::Assembler;
use super::mnemonics::Form;
use super::outline::Function;
use super::regions::Resolved;
use super::statement::Statement;
use crate::frontend::Diagnostic;
use crate::frontend::lexer::Result;
use crate::image::vmi::{Body, Checker, Context, Flow, Instr};

impl Assembler<'_> {
    pub(super) fn function(&mut self, mut function: Function<'_>) -> Result {
        let Resolved { mut regions, mut implied } = function.resolve_tries(&self.symbols)?;
        let statements = (0..).zip(&function.lines).map(|(at, &line)| match implied.remove(&at) {
            Some(code) => Ok(Statement::Implied(code)),
            None => self.statement(&function, line),
        });
        let statements = statements.collect::<Result<Vec<_>>>()?;
        let Function { name, ty, locals, lines, max_stack: limit, .. } = function;

        let context = Context { scope: &self.writer, ty: &ty, locals: &locals, regions: &regions };
        let labels = statements.iter().flat_map(Statement::targets).copied();
        let mut chosen = vec![(None, 0); statements.len()];
        let flow = Flow::trace(context, statements.len(), labels, |at, checker| {
            chosen[at] = (choose(&statements[at], checker)?, checker.stack().len());
            expand(&statements[at], chosen[at]).try_for_each(|instr| checker.apply(&instr))
        });
        let flow = flow.map_err(|(at, problem)| {
            let mnemonic = lines.get(at).and_then(|line| line.clone().word());
            mnemonic.unwrap_or(name).error(problem)
        })?;
        if let Some((limit, span)) = limit.filter(|(limit, _)| flow.max_stack > *limit) {
            let message = format!("the function needs a stack of {}, not {limit}", flow.max_stack);
            return Err(Diagnostic::new(span, message));
        }

        // What cannot be reached has no types, and is left out.
        let (mut code, mut starts) = (Vec::new(), Vec::new());
        for (at, statement) in statements.iter().enumerate() {
            starts.push(code.len() as u32);
            if flow.is_reached(at) {
                code.extend(expand(statement, chosen[at]).map(|instr| (instr, lines[at].number)));
            }
        }
        for target in code.iter_mut().flat_map(|(instr, _)| instr.targets_mut()) {
            *target = starts[*target as usize];
        }
        starts.push(code.len() as u32);
        regions.retain_mut(|region| {
            region.code = starts[region.code.start as usize]..starts[region.code.end as usize];
            region.handler = starts[region.handler as usize];
            !region.code.is_empty()
        });
        let (max_stack, file) = (flow.max_stack, self.file);
        self.writer.define(&Body { locals, max_stack, file, code, regions });
        Ok(())
    }
}

/// The form of an overloaded statement that suits the stack.
fn choose(
    statement: &Statement,
    checker: &Checker<'_>,
) -> std::result::Result<Option<&'static Form>, String> {
    let &Statement::Overloaded(forms, _) = statement else { return Ok(None) };
    match forms.iter().find(|form| checker.stack().ends_with(&form.sources)) {
        None => Err(checker.mismatch(&Vec::from_iter(forms.iter().map(|form| &form.sources[..])))),
        form => Ok(form),
    }
}

/// The typed instructions that a statement stands for, in a form and on a stack of some height.
fn expand(
    statement: &Statement,
    (form, height): (Option<&'static Form>, usize),
) -> impl Iterator<Item = Instr> {
    let (first, operand, last) = match *statement {
        Statement::Typed(ref instr) => (Vec::new(), 0, Some(instr.clone())),
        Statement::Implied(ref code) => (code.clone(), 0, None),
        Statement::Leave(target) => (vec![Instr::Pop; height], 0, Some(Instr::Jump(target))),
        Statement::Overloaded(_, operand) => {
            let branch = form.and_then(|form| form.branch);
            (Vec::new(), operand, branch.map(|when| Instr::JumpIf(operand, when)))
        }
    };
    let ops = form.into_iter().flat_map(|form| &form.ops).map(move |&op| Instr::of(op, operand));
    first.into_iter().chain(ops).chain(last)
}
