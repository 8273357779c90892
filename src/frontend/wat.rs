//! WebAssembly's text format, by the `wast` crate.

use wast::Wat;
use wast::core::{Func, FuncKind, ModuleField, ModuleKind};
use wast::lexer::Lexer;
use wast::parser::{ParseBuffer, parse};

use super::Diagnostic;
use crate::image::{Flaw, first_flaw};

impl From<wast::Error> for Diagnostic {
    fn from(error: wast::Error) -> Self {
        let at = error.span().offset();
        Self { message: error.message(), span: at..at }
    }
}

/// The tokens of a module or a script. Names may hold any character, as the format allows.
pub fn tokens(text: &str) -> Result<ParseBuffer<'_>, wast::Error> {
    let mut lexer = Lexer::new(text);
    lexer.allow_confusing_unicode(true);
    ParseBuffer::new_with_lexer(lexer)
}

/// What is wrong with a module that parses but is not valid, at the instruction at fault if it is
/// one, and otherwise at the module.
pub fn explain(text: &str) -> Option<Diagnostic> {
    let mut tokens = tokens(text).ok()?;
    tokens.track_instr_spans(true);
    let Wat::Module(mut module) = parse(&tokens).ok()? else { return None };
    let Flaw { message, instruction } = first_flaw(&module.encode().ok()?)?;
    let ModuleKind::Text(fields) = &module.kind else { return None };
    let mut bodies = fields.iter().filter_map(|field| match field {
        ModuleField::Func(Func { span, kind: FuncKind::Inline { expression, .. }, .. }) => {
            Some((*span, expression))
        }
        _ => None,
    });
    let span = instruction.and_then(|(body, index)| {
        // The `end` of a function is not in its text.
        let (function, code) = bodies.nth(body)?;
        Some(code.instr_spans.as_ref()?.get(index).copied().unwrap_or(function))
    });
    let at = span.unwrap_or(module.span).offset();
    Some(Diagnostic { message, span: at..at })
}

pub fn compile(text: &str) -> Result<Vec<u8>, Diagnostic> {
    Ok(parse::<Wat<'_>>(&tokens(text)?)?.encode()?)
}
