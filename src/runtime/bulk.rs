//! Large changes to memory, made a part at a time so that a limit can stop them.

use super::{InstanceId, Store};
use crate::isa::numeric::span;
use crate::isa::{Op, Trap};

/// Up to this many bytes are copied or filled inside the dispatch loop.
pub const INLINE_BULK: u32 = 8 << 10;

/// About a millisecond's work, when every page has to be faulted in.
const PART: usize = 2 << 20;

/// How many bytes one unit of fuel pays for.
const BYTES_PER_FUEL: u64 = 64;

/// What is left of an operation whose bounds have been checked.
#[derive(Clone, Copy)]
pub struct Bulk {
    memory: usize,
    to: usize,
    count: usize,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Byte(u8),
    Memory { memory: usize, from: usize },
    Segment { instance: InstanceId, segment: usize, from: usize },
}

impl Store {
    /// Checks a `memory.copy`, `memory.fill` or `memory.init` with the given indices, and leaves it
    /// to [`Self::continue_bulk`].
    pub fn start_bulk(
        &mut self,
        id: InstanceId,
        op: Op,
        [x, y]: [u32; 2],
        [to, from, count]: [u32; 3],
    ) -> Result<(), Trap> {
        let instance = self.instance(id);
        let start = |offset, len| {
            span(offset, count, len).map(|range| range.start).ok_or(Trap::MemoryOutOfBounds)
        };
        let in_memory = |index: u32, offset| {
            let memory = instance.memories[index as usize] as usize;
            start(offset, self.memories[memory].bytes().len()).map(|start| (memory, start))
        };
        let (target, source) = match op {
            Op::MemoryFill | Op::MemoryFillAny => (x, Source::Byte(from as u8)),
            Op::MemoryInit => {
                let from = start(from, instance.data(x as usize).len())?;
                (y, Source::Segment { instance: id, segment: x as usize, from })
            }
            _ => in_memory(y, from).map(|(memory, from)| (x, Source::Memory { memory, from }))?,
        };
        let (memory, to) = in_memory(target, to)?;
        self.stack.bulk = Some(Bulk { memory, to, count: count as usize, source });
        if count > INLINE_BULK {
            self.meter.owe(u64::from(count) / BYTES_PER_FUEL);
        }
        Ok(())
    }

    /// Does all of the operation under way, free of charge.
    pub fn finish_bulk(&mut self) {
        while self.continue_bulk() {}
        self.meter.owed = 0;
    }

    /// Does a part of the operation under way, and says whether there was one.
    pub fn continue_bulk(&mut self) -> bool {
        let Some(mut bulk) = self.stack.bulk.take() else { return false };
        let len = bulk.count.min(PART);
        // A copy to higher addresses starts at the end, so that it reads no byte that it wrote.
        let backwards = !matches!(bulk.source, Source::Memory { from, .. } if from > bulk.to);
        let skip = if backwards { bulk.count - len } else { 0 };
        let part = |start: usize| start + skip..start + skip + len;
        match bulk.source {
            Source::Byte(byte) => self.memories[bulk.memory].bytes_mut()[part(bulk.to)].fill(byte),
            Source::Memory { memory, from } => {
                match self.memories.get_disjoint_mut([bulk.memory, memory]) {
                    Ok([target, source]) => target.bytes_mut()[part(bulk.to)]
                        .copy_from_slice(&source.bytes()[part(from)]),
                    Err(_) => {
                        self.memories[memory].bytes_mut().copy_within(part(from), bulk.to + skip)
                    }
                }
            }
            Source::Segment { instance, segment, from } => {
                // Not through the instance: another call may drop the segment while this one waits.
                let image = &self.instances[instance.0 as usize].program.image;
                let data = image.data(&image.declarations.data[segment]);
                self.memories[bulk.memory].bytes_mut()[part(bulk.to)]
                    .copy_from_slice(&data[part(from)]);
            }
        }
        bulk.count -= len;
        if let (false, Source::Memory { from, .. }) = (backwards, &mut bulk.source) {
            (*from, bulk.to) = (*from + len, bulk.to + len);
        }
        self.stack.bulk = (bulk.count > 0).then_some(bulk);
        true
    }
}
