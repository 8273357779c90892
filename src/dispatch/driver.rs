//! Runs a call from the host to its end, entering a back end's loop as often as it takes.
//!
//! The loops exit for everything rare: building a function on its first call, growing the stack,
//! calls to the host or to another instance, and services. So all of that is written once, and no
//! host code ever runs below a handler.
//!
//! # Contract
//!
//! Every program in the store has been built by the activation's [`Backend`] alone. Each
//! [`Position`] that is resumed was made here, from a function's entry or from where its loop
//! stopped, and the frames below it have not been touched since.
#![allow(unsafe_code)]

use super::execute::ANY_TYPE;
use super::{Backend, Dispatch, array, threaded};
use crate::image::ImageError;
use crate::isa::{Trap, ValType};
use crate::runtime::{
    Backtrace, Context, Exit, FuncRef, Header, InstanceId, Ip, Owner, Position, Request, Store,
    serve,
};

/// Why a call cannot go on.
#[derive(Debug)]
pub enum Fault {
    Trap {
        trap: Trap,
        /// More than the kind of trap says.
        detail: Option<String>,
        backtrace: Backtrace,
    },
    /// A function failed verification on its first call.
    Invalid(ImageError),
}

/// A guest's call to a host function.
#[derive(Clone, Copy)]
pub struct HostCall {
    pub func: u32,
    /// The offset in the stack of the arguments, where the results are to go too.
    pub slots: usize,
    /// Where the guest goes on.
    pub caller: Position,
    /// The type of the result, if there is exactly one.
    result: Option<ValType>,
}

impl HostCall {
    pub fn backtrace(&self, store: &Store) -> Backtrace {
        Backtrace::capture(store, Position { ip: self.caller.ip.offset(-1), ..self.caller })
    }
}

pub enum Event {
    /// The results are where the arguments were.
    Returned,
    /// Carry it out, and then [`Activation::resume`].
    Host(HostCall),
}

type Outcome<T> = Result<T, Box<Fault>>;

/// Where a loop is to be entered, and the result that the call before that place waits for.
type Resumption = (Position, Option<u64>);

/// One call from the host. Its arguments are at the top of the stack when it starts.
pub struct Activation {
    backend: Backend,
    /// The stack's top and number of crossings before the call.
    base: usize,
    crossings: usize,
}

impl Activation {
    #[inline]
    pub fn new(backend: Backend, store: &Store) -> Self {
        Self { backend, base: store.stack.top, crossings: store.stack.crossings.len() }
    }

    /// Calls the function `func` of `instance`, which defines it.
    #[inline]
    pub fn start(&self, store: &mut Store, instance: InstanceId, func: u32) -> Outcome<Event> {
        let frame = self.base + 8 * store.func_type(FuncRef::guest(instance, func)).shared_slots();
        let ip = self.prepare(store, instance, func, frame, None)?;
        self.cross(store, func, frame, None);
        self.run(store, (Position { instance, ip, frame }, None))
    }

    /// Goes on after a host function has left its results.
    #[inline]
    pub fn resume(&self, store: &mut Store, call: HostCall) -> Outcome<Event> {
        let result = call.result.map(|ty| ty.trim(store.stack.from(call.slots)[0]));
        self.run(store, (call.caller, result))
    }

    /// Takes the call's frames off the stack, however it ended.
    #[inline]
    pub fn end(&self, store: &mut Store) {
        store.stack.top = self.base;
        store.stack.crossings.truncate(self.crossings);
    }

    fn run(&self, store: &mut Store, mut next: Resumption) -> Outcome<Event> {
        loop {
            let (exit, stop, request) = self.enter(store, next);
            let after = Position { ip: request.resume, ..stop };
            let slot = stop.frame + request.slot as usize;
            next = match exit {
                Exit::Trap(trap) => return Err(fault(store, trap, None, Some(stop))),
                Exit::Service(op) => {
                    serve(store, stop.instance, op, slot, [request.index, request.value as u32])
                        .map_err(|trap| fault(store, trap, None, Some(stop)))?;
                    (after, None)
                }
                Exit::Call => {
                    let callee = callee(store, stop.instance, request)
                        .map_err(|trap| fault(store, trap, None, Some(stop)))?;
                    let func = callee.index();
                    let Owner::Guest(instance) = callee.owner() else {
                        return Ok(Event::Host(host_call(store, func, slot, after)));
                    };
                    let ip = self.prepare(store, instance, func, slot, Some(stop))?;
                    if instance == stop.instance {
                        let header = Header { return_to: after.ip, distance: request.slot, func };
                        store.stack.set_header(slot, header);
                    } else {
                        self.cross(store, func, slot, Some(after));
                    }
                    (Position { instance, ip, frame: slot }, None)
                }
                Exit::Leave => {
                    let func = FuncRef::guest(stop.instance, store.stack.header(stop.frame).func);
                    let result =
                        (store.func_type(func).results().len() == 1).then_some(request.value);
                    match store.stack.crossings.pop().flatten() {
                        Some(caller) => (caller, result),
                        None => {
                            if let Some(bits) = result {
                                store.stack.from(self.base)[0] = bits;
                            }
                            return Ok(Event::Returned);
                        }
                    }
                }
            };
        }
    }

    /// Runs the back end's loop until it exits.
    #[inline(always)]
    fn enter(&self, store: &mut Store, (at, result): Resumption) -> (Exit, Position, Request) {
        let (mut context, frame) = Context::new(store, at.instance, at.ip, at.frame);
        // SAFETY: by the module's contract `at` is in this back end's code and has its frame, and
        // `store` is borrowed until the loop exits.
        let exit = unsafe {
            match self.backend.dispatch {
                Dispatch::Match => array::run_match(&mut context, at.ip, frame, result),
                Dispatch::Table => match &mut store.counts {
                    None => array::run_table(&mut context, at.ip, frame, result, |_, _| {}),
                    Some(counts) => array::run_counting(&mut context, at.ip, frame, result, counts),
                },
                Dispatch::Threaded => threaded::run(&mut context, at.ip, frame, result),
            }
        };
        let (ip, frame) = context.stop;
        (exit, Position { ip, frame: store.stack.offset_of(frame), ..at }, context.request)
    }

    /// Sees to it that a function has code, and room for a frame at `frame`.
    #[inline]
    fn prepare(
        &self,
        store: &mut Store,
        instance: InstanceId,
        func: u32,
        frame: usize,
        caller: Option<Position>,
    ) -> Outcome<Ip> {
        let program = &store.instance(instance).program;
        let (ip, size) = loop {
            match program.entries[func as usize].code() {
                Some(code) => break code,
                None => self.backend.build(program, func).map_err(Fault::Invalid)?,
            }
        };
        if store.stack.reserve(frame + size) {
            return Ok(ip);
        }
        let name = store.instance(instance).program.image.function_name(func);
        let (budget, left) = (store.stack.budget(), store.stack.budget().saturating_sub(frame));
        let detail = format!(
            "{name} needs {size} bytes, and {left} are left of the frame budget of {budget}"
        );
        Err(fault(store, Trap::FrameBudget, Some(detail), caller))
    }

    /// Gives a frame a header that exits the loop on return, and notes where to go on then.
    #[inline]
    fn cross(&self, store: &mut Store, func: u32, frame: usize, caller: Option<Position>) {
        let return_to = match self.backend.dispatch {
            Dispatch::Match | Dispatch::Table => array::leave(),
            Dispatch::Threaded => threaded::leave(),
        };
        store.stack.set_header(frame, Header { return_to, distance: 0, func });
        store.stack.crossings.push(caller);
    }
}

/// The function that a call request comes to, once imports are resolved and its type is checked.
#[inline]
fn callee(store: &Store, caller: InstanceId, request: Request) -> Result<FuncRef, Trap> {
    let (func, instance) = (FuncRef(request.value), store.instance(caller));
    if request.index == ANY_TYPE {
        return Ok(instance.func(caller, func.index()));
    }
    if matches!(func.owner(), Owner::Nobody) {
        return Err(Trap::IndirectCallToNull);
    }
    let expected = instance.program.image.declarations.types.get(request.index);
    if store.func_type(func) == expected { Ok(func) } else { Err(Trap::BadSignature) }
}

#[inline]
fn host_call(store: &mut Store, func: u32, frame: usize, caller: Position) -> HostCall {
    let ty = &store.host_types[func as usize];
    let result = if let [result] = *ty.results() { Some(result) } else { None };
    // The host may call back into a guest, whose frames then go above the waiting ones.
    store.stack.top = frame;
    HostCall { func, slots: frame - 8 * ty.shared_slots(), caller, result }
}

#[cold]
fn fault(store: &Store, trap: Trap, detail: Option<String>, at: Option<Position>) -> Box<Fault> {
    let backtrace = at.map(|at| Backtrace::capture(store, at)).unwrap_or_default();
    Box::new(Fault::Trap { trap, detail, backtrace })
}
