//! Lines and tokens of assembly text. A statement is one line, and `;` starts a comment.

use std::borrow::Cow;
use std::ops::Range;

use super::Diagnostic;

pub type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A word, or any text in quotes.
#[derive(Clone)]
pub struct Name<'a> {
    pub text: Cow<'a, str>,
    pub span: Range<usize>,
}

impl Name<'_> {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }
}

/// What is left of one line. A copy can read the same tokens again later.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Starts with a token, or is empty.
    rest: &'a str,
    /// Where `rest` starts in the source.
    pub offset: usize,
    /// Where the last token that was read ends.
    end: usize,
    /// Counted from 1.
    pub number: u32,
}

/// The lines of a source, whichever characters end them.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.split_inclusive(['\n', '\r']).scan((0, 1), |(offset, number), piece| {
        let rest = piece.trim_end_matches(['\n', '\r']);
        let mut line = Line { rest, offset: *offset, end: *offset, number: *number };
        line.take(0);
        *offset += piece.len();
        *number += u32::from(piece.ends_with('\n'));
        Some(line)
    })
}

pub fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '$')
}

impl<'a> Line<'a> {
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn starts_with(&self, test: impl Fn(char) -> bool) -> bool {
        self.rest.starts_with(test)
    }

    /// From `start` to the end of the last token that was read.
    pub fn span_from(&self, start: usize) -> Range<usize> {
        start..self.end.max(start)
    }

    /// Reads a piece of punctuation, if it is next.
    pub fn eat(&mut self, punctuation: &str) -> bool {
        let found = self.rest.starts_with(punctuation);
        if found {
            self.take(punctuation.len());
        }
        found
    }

    pub fn expect(&mut self, punctuation: &str) -> Result {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    pub fn expect_end(&self) -> Result {
        if self.is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// Reads a word in any letter case, if it is next.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found =
            self.attempt(|line| line.word().filter(|w| w.text.eq_ignore_ascii_case(keyword)));
        found.is_some()
    }

    /// Reads with `read`, or nothing at all if that fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Reads a mnemonic, a name or a number, if one is next.
    pub fn word(&mut self) -> Option<Name<'a>> {
        let length = |text: &str| text.find(|c| !is_word_character(c)).unwrap_or(text.len());
        let mut size = length(self.rest);
        // The sign of an exponent belongs to its number.
        let (word, after) = self.rest.split_at(size);
        let mantissa = word.strip_suffix(['e', 'E']);
        if after.starts_with(['+', '-']) && mantissa.is_some_and(|text| text.parse::<f64>().is_ok())
        {
            size += 1 + length(&after[1..]);
        }
        let span = self.offset..self.offset + size;
        (size > 0).then(|| Name { text: self.take(size).into(), span })
    }

    /// Reads a name. `what` says what it is to name.
    pub fn name(&mut self, what: &str) -> Result<Name<'a>> {
        let start = self.offset;
        if let Some(bytes) = self.quoted('"')? {
            let span = self.span_from(start);
            return match String::from_utf8(bytes) {
                Ok(text) => Ok(Name { text: text.into(), span }),
                Err(_) => Err(Diagnostic::new(span, "a name must be UTF-8")),
            };
        }
        let word = if self.starts_with(|c| c.is_ascii_digit()) { None } else { self.word() };
        word.ok_or_else(|| self.expected(what))
    }

    /// Reads the bytes between two `quote`s, if that is next.
    pub fn quoted(&mut self, quote: char) -> Result<Option<Vec<u8>>> {
        let Some(mut rest) = self.rest.strip_prefix(quote) else { return Ok(None) };
        let end = self.offset + self.rest.len();
        let mut bytes = Vec::new();
        loop {
            let plain = rest.find([quote, '\\']).ok_or_else(|| {
                Diagnostic::new(self.offset..end, format!("the closing {quote} is missing"))
            })?;
            bytes.extend(&rest.as_bytes()[..plain]);
            let Some(escape) = rest[plain..].strip_prefix('\\') else {
                self.take(self.rest.len() - rest.len() + plain + 1);
                return Ok(Some(bytes));
            };
            rest = unescape(escape, &mut bytes).ok_or_else(|| {
                let at = end - escape.len();
                let known = r#"\n \r \t \0 \\ \" \' \xHH \u{H...}"#;
                Diagnostic::new(
                    at - 1..end.min(at + 1),
                    format!("unknown escape; these exist: {known}"),
                )
            })?;
        }
    }

    /// Reads items, with or without commas, up to the end of the line or a `)`.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.starts_with(|c| c != ')') {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    /// Reads a [`list`](Self::list) that may be in parentheses.
    pub fn group<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let opened = self.eat("(");
        let items = self.list(item)?;
        if opened {
            self.expect(")")?;
        }
        Ok(items)
    }

    /// The complaint that the next token is not `what`.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let mut ahead = *self;
        match ahead.word().map(|word| word.text.len()).or(self
            .rest
            .chars()
            .next()
            .map(char::len_utf8))
        {
            Some(size) => Diagnostic::new(
                self.offset..self.offset + size,
                format!("expected {what}, found `{:.40}`", &self.rest[..size]),
            ),
            None => Diagnostic::new(self.end..self.end, format!("expected {what}")),
        }
    }

    /// Moves past `size` bytes, and any space or comment after them.
    fn take(&mut self, size: usize) -> &'a str {
        let (token, after) = self.rest.split_at(size);
        let rest = after.trim_start();
        self.end = self.offset + size;
        self.offset = self.end + after.len() - rest.len();
        self.rest = if rest.starts_with(';') { "" } else { rest };
        token
    }
}

/// Adds the meaning of the escape that `text` starts with, and gives the text after it.
fn unescape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let (letter, mut rest) = text.split_at_checked(1)?;
    match letter {
        "n" => bytes.push(b'\n'),
        "r" => bytes.push(b'\r'),
        "t" => bytes.push(b'\t'),
        "0" => bytes.push(0),
        "\\" | "\"" | "'" => bytes.extend(letter.bytes()),
        "x" => {
            let digits;
            (digits, rest) = rest.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
        }
        "u" => {
            let digits;
            (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
            let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
        _ => return None,
    }
    Some(rest)
}
