//! Source text, and errors that point into it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::image::printable;

/// What is wrong with a source, and where, in bytes.
#[derive(Debug)]
pub struct Diagnostic {
    pub message: String,
    pub span: Range<usize>,
}

impl Diagnostic {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }
}

pub struct Source<'a> {
    pub name: &'a str,
    /// Without a byte order mark.
    pub text: &'a str,
}

impl<'a> Source<'a> {
    /// The text in `bytes`, or the error to print if it is not UTF-8.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self, String> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        str::from_utf8(bytes).map(|text| Self { name, text }).map_err(|error| {
            let at = error.valid_up_to();
            let diagnostic = Diagnostic { message: "the text is not UTF-8".into(), span: at..at };
            Source { name, text: &String::from_utf8_lossy(bytes) }.render(&diagnostic)
        })
    }

    /// The message with its file, line and column, above the line itself.
    pub fn render(&self, Diagnostic { message, span }: &Diagnostic) -> String {
        let span =
            self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let snippet = Snippet::source(self.text).path(printable(self.name));
        let report = Level::ERROR
            .no_name()
            .primary_title(printable(message))
            .element(snippet.annotation(AnnotationKind::Primary.span(span)));
        Renderer::plain().render(&[report])
    }
}
