//! Gives many runs the same input.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

const CHUNK_SIZE: usize = 64 << 10;
const MAX_SIZE: usize = 1 << 30;

/// Reads its source only as far as some run asks, so that a pipe that stays open, or never ends,
/// holds up no program that would not wait for it anyway.
pub struct Input(Arc<Mutex<Recording>>);

struct Recording {
    /// None once it has ended.
    source: Option<Box<dyn Read + Send>>,
    /// What each read of the source gave. A program can see how its input is cut up.
    chunks: Vec<Box<[u8]>>,
    size: usize,
    error: Option<io::Error>,
}

impl Input {
    pub fn new(source: impl Read + Send + 'static) -> Self {
        let source = Some(Box::new(source) as _);
        Self(Arc::new(Mutex::new(Recording { source, chunks: Vec::new(), size: 0, error: None })))
    }

    /// A reader from the beginning.
    pub fn replay(&self) -> impl Read + Send + 'static {
        Replay { recording: self.0.clone(), chunk: 0, offset: 0 }
    }

    /// Fails if what a run saw as the end of its input was an error.
    pub fn check(&self) -> io::Result<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).error.take().map_or(Ok(()), Err)
    }
}

impl Recording {
    fn read_chunk(&mut self) -> io::Result<()> {
        let Some(mut source) = self.source.take() else { return Ok(()) };
        let mut chunk = vec![0; CHUNK_SIZE];
        let size = source.read(&mut chunk)?;
        self.size += size;
        if self.size > MAX_SIZE {
            return Err(io::Error::other("more than 1 GiB is too much to keep for the next run"));
        }
        if size > 0 {
            self.chunks.push(chunk[..size].into());
            self.source = Some(source);
        }
        Ok(())
    }
}

struct Replay {
    recording: Arc<Mutex<Recording>>,
    chunk: usize,
    offset: usize,
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut recording = self.recording.lock().unwrap_or_else(PoisonError::into_inner);
        if self.chunk == recording.chunks.len()
            && !buffer.is_empty()
            && let Err(error) = recording.read_chunk()
        {
            recording.error = Some(error);
        }
        let Some(chunk) = recording.chunks.get(self.chunk) else { return Ok(0) };
        let size = (&chunk[self.offset..]).read(buffer)?;
        self.offset += size;
        if self.offset == chunk.len() {
            (self.chunk, self.offset) = (self.chunk + 1, 0);
        }
        Ok(size)
    }
}
