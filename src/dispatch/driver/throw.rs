//! Throws exceptions: finds a handler with the frame walker, and goes on there.

use super::{Fault, Outcome, Resumption, fault};
use crate::isa::Trap;
use crate::runtime::{Backtrace, Exception, Position, Store};

/// Throws the instance's tag `tag`, with the values at `operands`.
pub fn throw(store: &mut Store, at: Position, operands: usize, tag: u32) -> Outcome<Resumption> {
    let tag = store.instance(at.instance).tags[tag as usize];
    let count = store.tags[tag as usize].layout().params as usize;
    let payload = store.stack.from(operands)[..count].into();
    unwind(store, at, Exception { tag, payload, reference: 0 })
}

/// Throws again the exception whose reference is at `operand`.
pub fn throw_ref(store: &mut Store, at: Position, operand: usize) -> Outcome<Resumption> {
    match store.exceptions.get(store.stack.slots[operand / 8]).cloned() {
        Some(exception) => unwind(store, at, exception),
        None => Err(fault(store, Trap::NullException, None, Some(at))),
    }
}

/// Throws the exception that a host function has passed on.
pub fn rethrow(store: &mut Store, at: Position) -> Outcome<Resumption> {
    // The call goes on in another frame.
    store.epoch += 1;
    let (_, exception) = store.exceptions.uncaught.take().expect("the host saw one");
    unwind(store, at, exception)
}

fn unwind(store: &mut Store, from: Position, mut exception: Exception) -> Outcome<Resumption> {
    let mut crossed = 0;
    let found = store.stack.walk(from).find_map(|(func, at)| {
        let instance = store.instance(at.instance);
        let catches =
            |tag: Option<u32>| tag.is_none_or(|tag| instance.tags[tag as usize] == exception.tag);
        let found = instance.program.handler_at(func, at.ip, catches);
        crossed += usize::from(found.is_none() && store.stack.header(at.frame).distance == 0);
        found.map(|(catch, ip)| (catch, Position { ip, ..at }))
    });
    let Some((catch, landing)) = found else {
        let uncaught = store.exceptions.hold(exception);
        return Err(Box::new(Fault::Exception(uncaught, Backtrace::capture(store, from))));
    };
    if catch.with_reference && exception.reference == 0 {
        exception.reference = store
            .keep_exception(&exception)
            .map_err(|trap| fault(store, trap, None, Some(from)))?;
    }
    store.stack.crossings.truncate(store.stack.crossings.len() - crossed);
    let payload = if catch.tag.is_some() { &exception.payload[..] } else { &[] };
    let values = payload.iter().chain(catch.with_reference.then_some(&exception.reference));
    for (slot, &value) in
        store.stack.from(landing.frame + catch.values.0 as usize).iter_mut().zip(values)
    {
        *slot = value;
    }
    Ok(landing.into())
}
