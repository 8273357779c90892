//! WebAssembly's text format, by the `wast` crate.

use wast::lexer::Lexer;
use wast::parser::{ParseBuffer, parse};

use super::Diagnostic;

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

pub fn compile(text: &str) -> Result<Vec<u8>, Diagnostic> {
    Ok(parse::<wast::Wat<'_>>(&tokens(text)?)?.encode()?)
}
