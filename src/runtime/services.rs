//! The meanings of the instructions that need the whole store. They run outside the dispatch loop,
//! so they may move memories and tables, and are written once for every back end.

use super::{InstanceId, Store};
use crate::isa::numeric::span;
use crate::isa::{Op, Trap};

/// What `memory.grow` and `table.grow` give when they cannot.
const FAILED: u32 = u32::MAX;

/// How many elements of a table one unit of fuel pays for.
const ELEMENTS_PER_FUEL: u64 = 8;

/// Carries out `op` for an instance, on the operands at the byte offset `operands` of the stack.
pub fn serve(
    store: &mut Store,
    id: InstanceId,
    op: Op,
    operands: usize,
    [x, y]: [u32; 2],
) -> Result<(), Trap> {
    let mut values = [0; 3];
    let count = op.info().sources.len();
    values[..count].copy_from_slice(&store.stack.from(operands)[..count]);
    let [a, b, c] = values.map(|value| value as u32);

    let instance = &mut store.instances[id.0 as usize];
    let table = |index: u32| instance.tables[index as usize] as usize;
    let mut result = 0;
    match op {
        Op::MemoryGrow => {
            let memory = instance.memories[x as usize];
            result = store.grow_memory(memory, a).unwrap_or(FAILED).into();
        }
        Op::MemoryInit | Op::MemoryCopyAny | Op::MemoryFillAny => {
            store.start_bulk(id, op, [x, y], [a, b, c])?
        }
        Op::DataDrop => instance.dropped_data[x as usize] = true,
        Op::RefFunc => result = instance.func(id, x).0,
        Op::TableGet => result = store.tables[table(x)].slice(a, 1)?[0],
        Op::TableSet => store.tables[table(x)].slice(a, 1)?[0] = values[1],
        Op::TableSize => result = store.tables[table(x)].size().into(),
        Op::TableGrow => {
            let table = instance.tables[x as usize];
            result = store.grow_table(table, b, values[0]).unwrap_or(FAILED).into();
        }
        Op::TableFill => store.tables[table(x)].slice(a, c)?.fill(values[1]),
        Op::TableCopy => match store.tables.get_disjoint_mut([table(x), table(y)]) {
            Ok([to, from]) => to.slice(a, c)?.copy_from_slice(from.slice(b, c)?),
            Err(_) => {
                let same = &mut store.tables[table(x)];
                same.slice(a.max(b), c)?;
                same.elements.copy_within(b as usize..(b + c) as usize, a as usize);
            }
        },
        Op::TableInit => init_table(store, id, x, y, [a, b, c])?,
        Op::ElemDrop => instance.elements[x as usize] = Vec::new(),
        _ => unreachable!("{op:?} is not a service"),
    }
    let elements = match op {
        Op::TableFill | Op::TableCopy | Op::TableInit => c,
        Op::TableGrow if result != u64::from(FAILED) => b,
        _ => 0,
    };
    store.meter.owed += u64::from(elements) / ELEMENTS_PER_FUEL;
    if op.info().result.is_some() {
        store.stack.from(operands)[0] = result;
    }
    Ok(())
}

pub(super) fn init_table(
    store: &mut Store,
    id: InstanceId,
    segment: u32,
    table: u32,
    range: [u32; 3],
) -> Result<(), Trap> {
    let (instance, [to, from, count]) = (&store.instances[id.0 as usize], range);
    let items = &instance.elements[segment as usize];
    let from = span(from, count, items.len()).ok_or(Trap::TableOutOfBounds)?;
    store.tables[instance.tables[table as usize] as usize]
        .slice(to, count)?
        .copy_from_slice(&items[from]);
    Ok(())
}
