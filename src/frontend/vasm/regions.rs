//! `.try` and `catch`, as blocks in braces or by labels.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::outline::{Function, Symbols};
use crate::frontend::lexer::{Line, Name, Result};
use crate::image::vmi::{Instr, Region};
use crate::isa::ValType;

/// What the first pass finds in one function. Places count statements.
#[derive(Default)]
pub struct Tries<'a> {
    /// Of two that cover the same code, the earlier is tried first.
    clauses: Vec<Clause<'a>>,
    /// The blocks whose `}` is still to come.
    open: Vec<Block<'a>>,
    /// The statements whose meaning comes from the blocks around them.
    implied: HashMap<u32, Implied>,
}

struct Clause<'a> {
    /// The start, the end and the handler.
    places: [Place<'a>; 3],
    tag: Option<Name<'a>>,
    with_reference: bool,
    /// Whether a `rethrow` needs the exception kept in a local.
    is_kept: bool,
}

enum Place<'a> {
    Label(Name<'a>),
    At(u32),
}

struct Block<'a> {
    directive: Name<'a>,
    start: u32,
    /// The jumps that end the protected code, and each handler so far but the last.
    exits: Vec<u32>,
    /// The clause of the innermost handler that this is, or lies in.
    handling: Option<usize>,
}

#[derive(Clone, Copy)]
enum Implied {
    Jump(u32),
    /// The start of this clause's handler.
    Caught(usize),
    Rethrow(usize),
}

/// The regions of a function, and the code of its implied statements.
pub struct Resolved {
    pub regions: Vec<Region>,
    pub implied: HashMap<u32, Vec<Instr>>,
}

impl<'a> Function<'a> {
    /// Reads what follows `.try`.
    pub(super) fn begin_try(&mut self, directive: &Name<'a>, line: &mut Line<'a>) -> Result {
        let Tries { clauses, open, .. } = &mut self.tries;
        if line.eat("{") {
            let (directive, start) = (directive.clone(), self.lines.len() as u32);
            let handling = open.last().and_then(|block| block.handling);
            open.push(Block { directive, start, exits: Vec::new(), handling });
            return Ok(());
        }
        let start = line.word().ok_or_else(|| line.expected("`{` or a label"))?;
        let end = label_after("to", line)?;
        let (tag, with_reference) =
            catch(line, |mut rest| label_after("handler", &mut rest).is_ok() && rest.is_empty())?;
        let places = [start, end, label_after("handler", line)?].map(Place::Label);
        clauses.push(Clause { places, tag, with_reference, is_kept: false });
        Ok(())
    }

    /// Reads what follows a `}`.
    pub(super) fn end_block(&mut self, brace: &Name<'a>, line: &mut Line<'a>) -> Result {
        let Tries { clauses, open, implied } = &mut self.tries;
        let mut block = open.pop().ok_or_else(|| brace.error("this `}` closes no `.try`"))?;
        let here = self.lines.len() as u32;
        if line.is_empty() && !block.exits.is_empty() {
            implied.extend(block.exits.iter().map(|&exit| (exit, Implied::Jump(here))));
            return Ok(());
        }
        self.lines.extend([*line; 2]);
        let (tag, with_reference) = catch(line, |mut rest| rest.eat("{"))?;
        line.expect("{")?;
        block.exits.push(here);
        block.handling = Some(clauses.len());
        implied.insert(here + 1, Implied::Caught(clauses.len()));
        let places = [block.start, block.exits[0], here + 1].map(Place::At);
        clauses.push(Clause { places, tag, with_reference, is_kept: false });
        open.push(block);
        line.expect_end()
    }

    /// Notes that the next statement is a `rethrow`.
    pub(super) fn rethrow(&mut self, word: &Name<'_>) -> Result {
        let Tries { clauses, open, implied } = &mut self.tries;
        let clause = open.last().and_then(|block| block.handling);
        let clause = clause.ok_or_else(|| word.error("`rethrow` is outside any `catch` block"))?;
        clauses[clause].is_kept = true;
        implied.insert(self.lines.len() as u32, Implied::Rethrow(clause));
        Ok(())
    }

    /// Looks up the names, and adds a local for each exception that is kept.
    pub(super) fn resolve_tries(&mut self, symbols: &Symbols<'_>) -> Result<Resolved> {
        let Tries { clauses, open, implied } = std::mem::take(&mut self.tries);
        if let Some(block) = open.last() {
            return Err(block.directive.error("this `.try` has no closing `}`"));
        }
        let (mut regions, mut keepers) = (Vec::new(), Vec::new());
        for clause in &clauses {
            let [start, end, handler] = clause.places.each_ref().map(|place| match place {
                Place::Label(name) => self.label(name),
                Place::At(at) => Ok(*at),
            });
            let tag = clause.tag.as_ref().map(|name| symbols.tag(name)).transpose()?;
            let with_reference = clause.with_reference || clause.is_kept;
            regions.push(Region { code: start?..end?, tag, with_reference, handler: handler? });
            keepers.push((self.ty.params().len() + self.locals.len()) as u32);
            self.locals.extend(clause.is_kept.then_some(ValType::ExnRef));
        }
        regions.retain(|region| region.code.start != region.code.end);
        regions.reverse();
        regions.sort_by_key(|region| (region.code.start, Reverse(region.code.end)));

        let code = |implied| match implied {
            Implied::Jump(target) => vec![Instr::Jump(target)],
            Implied::Caught(index) if clauses[index].is_kept => {
                let copy = clauses[index].with_reference.then_some(Instr::Dup);
                copy.into_iter().chain([Instr::LocalSet(keepers[index])]).collect()
            }
            Implied::Caught(_) => Vec::new(),
            Implied::Rethrow(index) => vec![Instr::LocalGet(keepers[index]), Instr::ThrowRef],
        };
        let implied = implied.into_iter().map(|(at, implied)| (at, code(implied))).collect();
        Ok(Resolved { regions, implied })
    }
}

/// Reads `catch` or `catch.ref`, and then a tag unless the line `goes_on` without one.
fn catch<'a>(
    line: &mut Line<'a>,
    goes_on: impl Fn(Line<'a>) -> bool,
) -> Result<(Option<Name<'a>>, bool)> {
    let with_reference = line.eat_keyword("catch.ref");
    if !with_reference && !line.eat_keyword("catch") {
        return Err(line.expected("`catch`"));
    }
    Ok((if goes_on(*line) { None } else { Some(line.name("a tag")?) }, with_reference))
}

fn label_after<'a>(keyword: &str, line: &mut Line<'a>) -> Result<Name<'a>> {
    if !line.eat_keyword(keyword) {
        return Err(line.expected(&format!("`{keyword}`")));
    }
    line.word().ok_or_else(|| line.expected("a label"))
}
