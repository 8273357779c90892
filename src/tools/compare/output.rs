//! Takes in any amount of output in a fixed amount of memory.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

/// How much is kept to show where two outputs part.
const KEPT: usize = 64 << 10;

/// How much of a line is shown on each side of that place.
const CONTEXT: usize = 40;

/// A stream for a guest to write to. Clones share it.
#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<(Printed, DefaultHasher)>>);

/// What went into an [`Output`].
#[derive(Default, PartialEq)]
pub struct Printed {
    pub size: u64,
    pub beginning: Vec<u8>,
    hash: u64,
}

impl Output {
    pub fn finish(self) -> Printed {
        let (printed, hasher) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Printed { hash: hasher.finish(), ..mem::take(printed) }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (printed, hasher) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        hasher.write(bytes);
        printed.size += bytes.len() as u64;
        let room = KEPT - printed.beginning.len();
        printed.beginning.extend(&bytes[..room.min(bytes.len())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Printed {
    /// Describes each of the two at the place where they first differ, if they do.
    pub fn contrast(&self, other: &Self) -> Option<[String; 2]> {
        let same = self.beginning.iter().zip(&other.beginning).take_while(|(a, b)| a == b).count();
        (self != other).then(|| [self.describe_at(same), other.describe_at(same)])
    }

    fn describe_at(&self, offset: usize) -> String {
        if offset == KEPT {
            return format!("{} bytes with hash {:016x}", self.size, self.hash);
        }
        let (before, after) = self.beginning.split_at(offset);
        let lines = Vec::from_iter(before.split(|&byte| byte == b'\n'));
        let column = lines.last().map_or(0, |line| line.len());
        let rest = after.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let shown = &self.beginning[offset - column.min(CONTEXT)..offset + rest.len().min(CONTEXT)];
        format!("{} bytes, line {}: {}", self.size, lines.len(), String::from_utf8_lossy(shown))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(pieces: &[&str]) -> Printed {
        let mut output = Output::default();
        pieces.iter().for_each(|piece| output.write_all(piece.as_bytes()).unwrap());
        output.finish()
    }

    #[test]
    fn ignores_how_the_output_was_cut_up() {
        assert_eq!(printed(&["ab", "", "c"]).contrast(&printed(&["a", "bc"])), None);
    }

    #[test]
    fn shows_the_first_line_that_differs() {
        let contrast = printed(&["a\nbcd\ne"]).contrast(&printed(&["a\nb"])).unwrap();
        assert_eq!(contrast, ["7 bytes, line 2: bcd\n", "3 bytes, line 2: b"]);
    }

    #[test]
    fn notices_a_difference_beyond_what_is_kept() {
        let long = "x".repeat(2 * KEPT);
        let (first, second) = (printed(&[&long, "a"]), printed(&[&long, "b"]));
        assert_eq!(first.beginning.len(), KEPT);
        let [expected, found] = first.contrast(&second).unwrap();
        assert_ne!(expected, found);
    }
}
