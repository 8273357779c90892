//! Guest backtraces. Names and lines are looked up only when one is read.

use std::fmt;
use std::sync::Arc;

use super::{Ip, Position, Program, Store};
use crate::image::Origin;

/// The most entries that a backtrace keeps. The outermost calls beyond them are only counted.
const MAX_ENTRIES: usize = 64;

/// The guest functions that were running when it trapped, innermost first.
#[derive(Clone, Default)]
pub struct Backtrace {
    frames: Vec<FrameInfo>,
    omitted: usize,
}

/// One entry of a [`Backtrace`]. A run of identical recursive calls is a single entry.
#[derive(Clone)]
pub struct FrameInfo {
    program: Arc<Program>,
    func: u32,
    ip: Ip,
    repeats: usize,
}

impl Backtrace {
    pub(crate) fn capture(store: &Store, innermost: Position) -> Self {
        let mut trace = Self::default();
        for (func, Position { instance, ip, .. }) in store.stack.walk(innermost) {
            let full = trace.frames.len() == MAX_ENTRIES;
            match trace.frames.last_mut() {
                Some(last) if last.ip == ip && trace.omitted == 0 => last.repeats += 1,
                _ if full => trace.omitted += 1,
                _ => {
                    let program = Arc::clone(&store.instance(instance).program);
                    trace.frames.push(FrameInfo { program, func, ip, repeats: 1 });
                }
            }
        }
        trace
    }

    /// The entries, innermost first.
    pub fn frames(&self) -> &[FrameInfo] {
        &self.frames
    }
}

impl FrameInfo {
    /// The function's index in its module.
    pub fn func_index(&self) -> u32 {
        self.func
    }

    /// The function's name, demangled.
    pub fn func_name(&self) -> String {
        self.program.image.function_name(self.func)
    }

    /// The source line, or else the offset in the module, as it is printed.
    pub fn location(&self) -> Option<String> {
        let offset = self.program.origin_of(self.func, self.ip)?;
        Some(match self.program.image.origin(self.func, offset) {
            Origin::Line { file, line } => format!("{file}:{line}"),
            Origin::Offset(offset) => format!("offset {offset:#x}"),
        })
    }
}

impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for frame in &self.frames {
            write!(f, "{depth:>5}: {}", frame.func_name())?;
            if let Some(location) = frame.location() {
                write!(f, " at {location}")?;
            }
            if frame.repeats > 1 {
                write!(f, " ({} times)", frame.repeats)?;
            }
            writeln!(f)?;
            depth += frame.repeats;
        }
        if self.omitted > 0 {
            writeln!(f, "       and {} more", self.omitted)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
