//! Runs a call from the host to its end, entering a back end's loop as often as it takes.
//!
//! The loops exit for everything rare: building a function on its first call, growing the stack,
//! calls to the host or to another instance, exceptions, limits and services. So all of that is
//! written once, and no host code ever runs below a handler.
//!
//! # Contract
//!
//! Every program in the store has been built by the driver's [`Backend`] alone. Each [`Position`]
//! that is resumed was made here, from a function's entry or from where its loop stopped, and the
//! frames below it have not been touched since.
#![allow(unsafe_code)]

mod calls;
mod limits;
mod throw;

pub use calls::HostCall;
pub use limits::Suspended;

use super::{Backend, Dispatch, array, threaded};
use crate::image::ImageError;
use crate::isa::{Op, Trap};
use crate::runtime::{
    Backtrace, Context, Exit, Frame, InstanceId, Ip, Position, Store, Uncaught, serve,
};

/// Why a call does not return.
#[derive(Debug)]
pub enum Fault {
    Trap {
        trap: Trap,
        /// More than the kind of trap says.
        detail: Option<String>,
        backtrace: Backtrace,
    },
    /// Nothing caught an exception, which the store now holds.
    Exception(Uncaught, Backtrace),
    /// A function failed verification on its first call.
    Invalid(ImageError),
    /// It reached a limit, and can go on once that is lifted.
    Limit(Trap, Suspended),
}

type Outcome<T> = Result<T, Box<Fault>>;

/// The owner of the store, and of the host functions.
pub trait Host {
    type Error: From<Box<Fault>>;

    fn store(&mut self) -> &mut Store;

    /// Carries out a call. If it does not fail, the store is still the same one.
    fn call(&mut self, call: HostCall) -> Result<HostOutcome, Self::Error>;
}

pub enum HostOutcome {
    /// The results are where the arguments were.
    Returned,
    /// It passed on an exception, which the store holds.
    Threw,
}

/// Where a loop is to be entered, and the result that the call before that place waits for.
#[derive(Clone, Copy, Debug)]
pub struct Resumption {
    at: Position,
    result: Option<u64>,
}

impl From<Position> for Resumption {
    #[inline]
    fn from(at: Position) -> Self {
        Self { at, result: None }
    }
}

/// Drives one call from the host, whose arguments are at `base` and whose results go there.
#[derive(Clone, Copy)]
pub struct Driver {
    pub backend: Backend,
    pub base: usize,
}

impl Driver {
    /// Readies a call to the function `func` of `instance`, which defines it.
    #[inline]
    pub fn start(
        self,
        store: &mut Store,
        instance: InstanceId,
        func: u32,
        shared: usize,
    ) -> Outcome<Resumption> {
        let frame = self.base + 8 * shared;
        let ip = self.prepare(store, instance, func, frame, None)?;
        self.cross(store, func, frame, None);
        Ok(Position { instance, ip, frame }.into())
    }

    /// Runs until the call returns, and gives its result if it has exactly one.
    #[inline]
    pub fn run<H: Host>(self, host: &mut H, mut next: Resumption) -> Result<u64, H::Error> {
        let mut context = Context::new(host.store());
        loop {
            if self.backend.probes.metered {
                next = self.checkpoint(host.store(), next)?;
            }
            let mut frame = context.refresh(host.store(), next.at);
            // Calls to imported host functions go round here, for as long as nothing moves.
            let (exit, stop) = loop {
                let store = host.store();
                let exit = self.enter(store, &mut context, (next.at.ip, frame), next.result);
                frame = context.stop.1;
                let stop =
                    Position { ip: context.stop.0, frame: store.stack.offset_of(frame), ..next.at };
                let Some(call) = calls::to_import(store, exit, stop, &context.request) else {
                    break (Some(exit), stop);
                };
                let epoch = store.epoch;
                next = self.call_host(host, call)?;
                if host.store().epoch != epoch || self.backend.probes.metered {
                    break (None, stop);
                }
            };
            let store = host.store();
            next = match exit {
                None => continue,
                Some(Exit::Leave) => match store.stack.crossings.pop().flatten() {
                    None => return Ok(context.request.value),
                    Some(caller) => calls::leave(store, stop, caller, context.request.value),
                },
                Some(exit) => match self.handle(store, exit, stop, &context)? {
                    Ok(resumption) => resumption,
                    Err(call) => self.call_host(host, call)?,
                },
            };
        }
    }

    #[inline(always)]
    pub fn call_host<H: Host>(self, host: &mut H, call: HostCall) -> Result<Resumption, H::Error> {
        // The host may call back into a guest, whose frames then go above the waiting ones.
        host.store().stack.top = call.top;
        if self.backend.probes.sampled {
            host.store().sample(call.site(), 0);
        }
        match host.call(call)? {
            HostOutcome::Returned => Ok(call.returned(host.store())),
            HostOutcome::Threw => Ok(throw::rethrow(host.store(), call.site())?),
        }
    }

    /// Deals with an exit, or gives the call to the host that it comes to.
    #[inline(never)]
    fn handle(
        self,
        store: &mut Store,
        exit: Exit,
        stop: Position,
        context: &Context,
    ) -> Outcome<Result<Resumption, HostCall>> {
        let request = context.request;
        let after = Position { ip: request.resume, ..stop };
        let operands = stop.frame + request.slot as usize;
        let indices = [request.index, request.value as u32];
        let trapped = |store: &mut Store, trap| fault(store, trap, None, Some(stop));
        match exit {
            Exit::Trap(trap) => return Err(trapped(store, trap)),
            Exit::Call => return self.call(store, stop, request),
            Exit::TailCall => return self.tail_call(store, stop, request).map(Ok),
            Exit::Service(Op::Throw) => {
                return throw::throw(store, stop, operands, request.index).map(Ok);
            }
            Exit::Service(Op::ThrowRef) => return throw::throw_ref(store, stop, operands).map(Ok),
            Exit::Service(op) => serve(store, stop.instance, op, operands, indices)
                .map_err(|trap| trapped(store, trap))?,
            Exit::Bulk(op) => {
                let operands = [request.slot, request.index, request.value as u32];
                store
                    .start_bulk(stop.instance, op, [0, 0], operands)
                    .map_err(|trap| trapped(store, trap))?;
            }
            Exit::Fuel => {
                store.meter.owe(request.value);
                store.stack.pins = context.pins;
            }
            Exit::Sample => store.sample(stop, request.index as usize),
            Exit::Leave => unreachable!("the caller deals with returns"),
        }
        // With limits the next checkpoint does this, a part at a time.
        if !self.backend.probes.metered {
            store.finish_bulk();
        }
        Ok(Ok(after.into()))
    }

    /// Runs the back end's loop until it exits.
    #[inline(always)]
    fn enter(
        self,
        store: &mut Store,
        context: &mut Context,
        (ip, frame): (Ip, Frame),
        result: Option<u64>,
    ) -> Exit {
        // SAFETY: by the module's contract `ip` is in this back end's code and has its frame, and
        // `store` is borrowed until the loop exits.
        let exit = unsafe {
            match self.backend.dispatch {
                Dispatch::Threaded => threaded::run(context, ip, frame, result),
                _ => self.run_array(store, context, (ip, frame), result),
            }
        };
        store.meter.slice = context.fuel;
        exit
    }

    /// # Safety
    /// As for [`array::run_match`].
    #[inline(never)]
    unsafe fn run_array(
        self,
        store: &mut Store,
        context: &mut Context,
        (ip, frame): (Ip, Frame),
        result: Option<u64>,
    ) -> Exit {
        // SAFETY: by this function's contract.
        unsafe {
            match (self.backend.dispatch, &mut store.counts) {
                (_, Some(counts)) => array::run_counting(context, ip, frame, result, counts),
                (Dispatch::Match, _) => array::run_match(context, ip, frame, result),
                _ => array::run_table(context, ip, frame, result, |_, _| {}),
            }
        }
    }
}

#[cold]
fn fault(
    store: &mut Store,
    trap: Trap,
    detail: Option<String>,
    at: Option<Position>,
) -> Box<Fault> {
    at.inspect(|&at| store.sample(at, 0));
    let backtrace = at.map(|at| Backtrace::capture(store, at)).unwrap_or_default();
    Box::new(Fault::Trap { trap, detail, backtrace })
}
