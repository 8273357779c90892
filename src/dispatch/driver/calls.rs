//! The calls that a dispatch loop cannot make by itself.

use super::{Driver, Fault, Outcome, Resumption, fault};
use crate::dispatch::execute::ANY_TYPE;
use crate::dispatch::{Dispatch, array, threaded};
use crate::isa::Trap;
use crate::runtime::{
    Exit, FuncRef, Header, HostTarget, InstanceId, Ip, Owner, Position, Request, Store,
};

/// A guest's call to a host function.
#[derive(Clone, Copy, Debug)]
pub struct HostCall {
    pub func: u32,
    /// The offset in the stack of the arguments, where the results are to go too.
    pub slots: usize,
    /// The offset of the first slot above those.
    pub(super) top: usize,
    /// Where the guest goes on.
    pub caller: Position,
    has_single_result: bool,
}

impl HostCall {
    #[inline(always)]
    fn new(target: HostTarget, stop: Position, request: &Request) -> Self {
        let HostTarget { func, shared_bytes, has_single_result } = target;
        let (top, caller) =
            (stop.frame + request.slot as usize, Position { ip: request.resume, ..stop });
        Self { func, slots: top - shared_bytes as usize, top, caller, has_single_result }
    }

    /// The call instruction.
    #[inline]
    pub fn site(&self) -> Position {
        Position { ip: self.caller.ip.offset(-1), ..self.caller }
    }

    /// Where to go on once the results are in place.
    #[inline(always)]
    pub fn returned(&self, store: &Store) -> Resumption {
        let result = self.has_single_result.then(|| store.stack.slots[self.slots / 8]);
        Resumption { at: self.caller, result }
    }
}

/// The call that an exit stands for, if it is a direct one to an imported host function.
#[inline(always)]
pub fn to_import(store: &Store, exit: Exit, stop: Position, request: &Request) -> Option<HostCall> {
    if !matches!(exit, Exit::Call) || request.index != ANY_TYPE {
        return None;
    }
    let target = store.instance(stop.instance).host_imports.get(request.value as u32 as usize)?;
    Some(HostCall::new((*target)?, stop, request))
}

/// Where to go on when a function has returned to another instance.
pub fn leave(store: &Store, stop: Position, caller: Position, bits: u64) -> Resumption {
    let func = FuncRef::guest(stop.instance, store.stack.header(stop.frame).func);
    Resumption { at: caller, result: store.func_type(func).single_result().map(|_| bits) }
}

impl Driver {
    pub(super) fn call(
        self,
        store: &mut Store,
        stop: Position,
        request: Request,
    ) -> Outcome<Result<Resumption, HostCall>> {
        let callee = callee(store, stop, request)?;
        let (func, frame) = (callee.index(), stop.frame + request.slot as usize);
        let Owner::Guest(instance) = callee.owner() else {
            return Ok(Err(HostCall::new(store.host_target(func), stop, &request)));
        };
        // As the walker names calls, so that a backtrace sees a recursion as one run.
        let site = Position { ip: request.resume.offset(-1), ..stop };
        let ip = self.prepare(store, instance, func, frame, Some(site))?;
        if instance == stop.instance {
            let header = Header { return_to: request.resume, distance: request.slot, func };
            store.stack.set_header(frame, header);
        } else {
            self.cross(store, func, frame, Some(Position { ip: request.resume, ..stop }));
        }
        Ok(Ok(Position { instance, ip, frame }.into()))
    }

    pub(super) fn tail_call(
        self,
        store: &mut Store,
        stop: Position,
        request: Request,
    ) -> Outcome<Resumption> {
        let callee = callee(store, stop, request)?;
        let Owner::Guest(instance) = callee.owner() else {
            // The host takes no frame, so the ordinary call and return that follow will do.
            return Ok(Position { ip: request.resume, ..stop }.into());
        };
        let (func, old) = (callee.index(), store.stack.header(stop.frame));
        let own_shared = store.func_type(FuncRef::guest(stop.instance, old.func)).shared_slots();
        let layout = store.func_type(callee).layout();
        let base = stop.frame - 8 * own_shared;
        let frame = base + 8 * layout.shared as usize;
        let ip = self.prepare(store, instance, func, frame, Some(stop))?;

        let arguments = (stop.frame + request.slot as usize) / 8;
        store.stack.slots.copy_within(arguments..arguments + layout.params as usize, base / 8);
        let caller = stop.frame - old.distance as usize;
        if old.distance == 0 {
            store.stack.set_header(frame, Header { func, ..old });
        } else if instance == stop.instance {
            store
                .stack
                .set_header(frame, Header { func, distance: (frame - caller) as u32, ..old });
        } else {
            self.cross(
                store,
                func,
                frame,
                Some(Position { ip: old.return_to, frame: caller, ..stop }),
            );
        }
        Ok(Position { instance, ip, frame }.into())
    }

    /// Sees to it that a function has code, and room for a frame at `frame`.
    #[inline(always)]
    pub(super) fn prepare(
        self,
        store: &mut Store,
        instance: InstanceId,
        func: u32,
        frame: usize,
        caller: Option<Position>,
    ) -> Outcome<Ip> {
        match store.instance(instance).program.entries[func as usize].code() {
            Some((ip, size)) if store.stack.reserve(frame + size) => Ok(ip),
            _ => self.build_or_trap(store, instance, func, frame, caller),
        }
    }

    #[cold]
    fn build_or_trap(
        self,
        store: &mut Store,
        instance: InstanceId,
        func: u32,
        frame: usize,
        caller: Option<Position>,
    ) -> Outcome<Ip> {
        let program = &store.instance(instance).program;
        // Another thread may have built it since the caller looked.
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
        let budget = store.stack.budget();
        let left = budget.saturating_sub(frame);
        let detail = format!(
            "{name} needs {size} bytes, and {left} are left of the frame budget of {budget}"
        );
        Err(fault(store, Trap::FrameBudget, Some(detail), caller))
    }

    /// Gives a frame a header that exits the loop on return, and notes where to go on then.
    #[inline(always)]
    pub(super) fn cross(
        self,
        store: &mut Store,
        func: u32,
        frame: usize,
        caller: Option<Position>,
    ) {
        let return_to = match self.backend.dispatch {
            Dispatch::Match | Dispatch::Table => array::leave(),
            Dispatch::Threaded => threaded::leave(),
        };
        store.stack.set_header(frame, Header { return_to, distance: 0, func });
        store.stack.crossings.push(caller);
    }
}

/// The function that a call request comes to, once imports are resolved and its type is checked.
fn callee(store: &mut Store, stop: Position, request: Request) -> Outcome<FuncRef> {
    let (func, instance) = (FuncRef(request.value), store.instance(stop.instance));
    if request.index == ANY_TYPE {
        return Ok(instance.func(stop.instance, func.index()));
    }
    let trap = match func.owner() {
        Owner::Nobody => Trap::IndirectCallToNull,
        _ if store.func_type(func)
            == instance.program.image.declarations.types.get(request.index) =>
        {
            return Ok(func);
        }
        _ => Trap::BadSignature,
    };
    Err(fault(store, trap, None, Some(stop)))
}
