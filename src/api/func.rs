//! Functions, of the guest's and of the host's.

use std::sync::Arc;

use smallvec::SmallVec;

use super::store::StoreId;
use super::{Caller, Error, IntoFunc, Result, Store, TypedFunc, Val, WasmTypes};
use crate::isa::{FuncType, ValType};
use crate::runtime::FuncRef;

/// Takes its arguments from the stack at the given offset, and leaves results of its type there,
/// zero-extended.
pub(super) type HostCallback<T> = Arc<dyn Fn(Caller<'_, T>, usize) -> Result<()> + Send + Sync>;

/// A host function that belongs to no store yet.
pub struct HostFunc<T> {
    ty: Arc<FuncType>,
    callback: HostCallback<T>,
}

impl<T> HostFunc<T> {
    /// A function that works on the stack itself: see [`HostCallback`].
    pub(crate) fn raw(
        ty: FuncType,
        callback: impl Fn(Caller<'_, T>, usize) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { ty: Arc::new(ty), callback: Arc::new(callback) }
    }

    pub(super) fn untyped(
        ty: FuncType,
        body: impl Fn(Caller<'_, T>, &[Val], &mut [Val]) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::raw(ty.clone(), move |mut caller, slots| {
            let id = caller.id;
            let params: Values =
                read_values(ty.params(), caller.inner.stack.from(slots), id).collect();
            let mut results: Values = ty.results().iter().map(|&ty| Val::zero(ty)).collect();
            body(caller.reborrow(), &params, &mut results)?;
            id.check(caller.id)?;
            write_values(&results, ty.results(), caller.inner.stack.from(slots), id)
        })
    }

    pub(super) fn add_to(&self, store: &mut Store<T>) -> Func {
        store.inner.host_types.push(Arc::clone(&self.ty));
        Arc::make_mut(&mut store.callbacks).push(Arc::clone(&self.callback));
        Func { store: store.id, func: FuncRef::host(store.callbacks.len() as u32 - 1) }
    }
}

type Values = SmallVec<[Val; 8]>;

/// A function in a [`Store`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Func {
    pub(super) store: StoreId,
    pub(super) func: FuncRef,
}

impl Func {
    /// A host function of the type `ty`, which gets its arguments and fills in its results.
    pub fn new<T>(
        store: &mut Store<T>,
        ty: FuncType,
        body: impl Fn(Caller<'_, T>, &[Val], &mut [Val]) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        HostFunc::untyped(ty, body).add_to(store)
    }

    /// A host function whose type is that of the closure. See [`IntoFunc`].
    pub fn wrap<T, Params, Results>(
        store: &mut Store<T>,
        body: impl IntoFunc<T, Params, Results>,
    ) -> Self {
        body.into_func().add_to(store)
    }

    /// Its signature.
    pub fn ty<T>(self, store: &Store<T>) -> &FuncType {
        store.assert_owns(self.store);
        store.inner.func_type(self.func)
    }

    /// Calls it. `results` must have a place for each result.
    pub fn call<T>(self, store: &mut Store<T>, params: &[Val], results: &mut [Val]) -> Result<()> {
        let id = store.id;
        id.check(self.store)?;
        let ty = self.ty(store);
        if results.len() != ty.results().len() {
            return Err(Error::usage(format!(
                "{} results do not suit the type {ty}",
                results.len()
            )));
        }
        let param_types = SmallVec::<[ValType; 16]>::from_slice(ty.params());
        for (result, &ty) in results.iter_mut().zip(ty.results()) {
            *result = Val::zero(ty);
        }
        let write = |slots: &mut [u64]| write_values(params, &param_types, slots, id);
        store.call(
            self.func,
            (ty.shared_slots(), ty.single_result().is_some()),
            write,
            |mut slots| {
                for result in results {
                    *result = take_value(result.ty(), &mut slots, id);
                }
            },
        )
    }

    /// Checks its signature once, for calls that need no further checks.
    pub fn typed<Params: WasmTypes, Results: WasmTypes>(
        self,
        store: &Store<impl Sized>,
    ) -> Result<TypedFunc<Params, Results>> {
        store.id.check(self.store)?;
        TypedFunc::new(self, self.ty(store))
    }
}

pub(super) fn read_values(
    types: &[ValType],
    mut slots: &[u64],
    id: StoreId,
) -> impl Iterator<Item = Val> {
    types.iter().map(move |&ty| take_value(ty, &mut slots, id))
}

/// Reads the first value of `slots`, and moves on past it.
fn take_value(ty: ValType, slots: &mut &[u64], id: StoreId) -> Val {
    let value = Val::read(ty, slots, id);
    *slots = &slots[ty.slots()..];
    value
}

pub(super) fn write_values(
    values: &[Val],
    types: &[ValType],
    slots: &mut [u64],
    id: StoreId,
) -> Result<()> {
    if values.len() != types.len() {
        return Err(Error::usage(format!("expected {} values, got {}", types.len(), values.len())));
    }
    let mut next = 0;
    for (value, &ty) in values.iter().zip(types) {
        value.write(ty, &mut slots[next..], id)?;
        next += ty.slots();
    }
    Ok(())
}
