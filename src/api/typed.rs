//! Rust types as guest types, for calls whose signatures are checked once.

use std::marker::PhantomData;

use self::sealed::{Bits, Slots};
use super::store::StoreId;
use super::{Caller, Error, ExnRef, ExternRef, Func, HostFunc, Result, Store};
use crate::isa::word::Word;
use crate::isa::{FuncType, V128, ValType, slot_count};
use crate::runtime::FuncRef;

/// The conversions. Guests trust the types that they claim, so nobody else may implement them.
pub(super) mod sealed {
    use super::{Result, StoreId, ValType};

    pub trait Bits: Sized {
        const TYPE: ValType;

        /// Reads a value from the first of `slots`.
        fn decode(slots: &[u64], store: StoreId) -> Self;

        fn encode(self, slots: &mut [u64], store: StoreId) -> Result<()>;
    }

    pub trait Slots: Sized {
        const TYPES: &[ValType];

        fn read(slots: &[u64], store: StoreId) -> Self;

        fn write(self, slots: &mut [u64], store: StoreId) -> Result<()>;
    }
}

/// A Rust type that is a guest value: `i32`, `u32`, `i64`, `u64`, `f32`, `f64`, [`V128`],
/// `Option<Func>` or `Option<ExternRef>`.
pub trait WasmTy: Bits {}

impl<V: Bits> WasmTy for V {}

/// Parameters or results: one [`WasmTy`], or a tuple of up to twelve.
pub trait WasmTypes: Slots {}

impl<V: Slots> WasmTypes for V {}

/// What a host closure may return: [`WasmTypes`], or a [`Result`] of them.
pub trait HostResult {
    /// The results.
    type Values: WasmTypes;

    /// The results, or the error that ends the guest's call.
    fn into_result(self) -> Result<Self::Values>;
}

impl<V: WasmTypes> HostResult for V {
    type Values = V;

    #[inline]
    fn into_result(self) -> Result<V> {
        Ok(self)
    }
}

impl<V: WasmTypes> HostResult for Result<V> {
    type Values = V;

    #[inline]
    fn into_result(self) -> Result<V> {
        self
    }
}

/// A closure that can be a host function. It takes a [`Caller`] if it wants one and then up to
/// twelve [`WasmTy`] parameters, and returns a [`HostResult`].
pub trait IntoFunc<T, Params, Results> {
    #[doc(hidden)]
    fn into_func(self) -> HostFunc<T>;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Bits for $number {
            const TYPE: ValType = <$number as Word>::TYPE;

            #[inline]
            fn decode(slots: &[u64], _: StoreId) -> Self {
                Word::from_bits(slots[0])
            }

            #[inline]
            fn encode(self, slots: &mut [u64], _: StoreId) -> Result<()> {
                slots[0] = Word::to_bits(self);
                Ok(())
            }
        }
    )*};
}

numbers!(i32 u32 i64 u64 f32 f64);

impl Bits for V128 {
    const TYPE: ValType = ValType::V128;

    #[inline]
    fn decode(slots: &[u64], _: StoreId) -> Self {
        V128::of([slots[0], slots[1]])
    }

    #[inline]
    fn encode(self, slots: &mut [u64], _: StoreId) -> Result<()> {
        [slots[0], slots[1]] = self.cast();
        Ok(())
    }
}

impl Bits for Option<Func> {
    const TYPE: ValType = ValType::FuncRef;

    fn decode(slots: &[u64], store: StoreId) -> Self {
        let bits = slots[0];
        (bits != 0).then_some(Func { store, func: FuncRef(bits) })
    }

    fn encode(self, slots: &mut [u64], store: StoreId) -> Result<()> {
        slots[0] = self.map_or(Ok(0), |func| store.check(func.store).map(|()| func.func.0))?;
        Ok(())
    }
}

impl Bits for Option<ExternRef> {
    const TYPE: ValType = ValType::ExternRef;

    fn decode(slots: &[u64], store: StoreId) -> Self {
        let bits = slots[0];
        Some(ExternRef { store, index: (bits as usize).checked_sub(1)? })
    }

    fn encode(self, slots: &mut [u64], store: StoreId) -> Result<()> {
        slots[0] =
            self.map_or(Ok(0), |value| store.check(value.store).map(|()| value.index as u64 + 1))?;
        Ok(())
    }
}

impl Bits for Option<ExnRef> {
    const TYPE: ValType = ValType::ExnRef;

    fn decode(slots: &[u64], store: StoreId) -> Self {
        let bits = slots[0];
        (bits != 0).then_some(ExnRef { store, bits })
    }

    fn encode(self, slots: &mut [u64], store: StoreId) -> Result<()> {
        slots[0] =
            self.map_or(Ok(0), |exception| store.check(exception.store).map(|()| exception.bits))?;
        Ok(())
    }
}

impl<V: Bits> Slots for V {
    const TYPES: &[ValType] = &[V::TYPE];

    #[inline]
    fn read(slots: &[u64], store: StoreId) -> Self {
        V::decode(slots, store)
    }

    #[inline]
    fn write(self, slots: &mut [u64], store: StoreId) -> Result<()> {
        self.encode(slots, store)
    }
}

/// Where the member `index` of a tuple starts.
const fn first_slot<Tuple: Slots>(index: usize) -> usize {
    slot_count(Tuple::TYPES.split_at(index).0)
}

macro_rules! tuple {
    ($($ty:ident $index:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($ty: Bits),*> Slots for ($($ty,)*) {
            const TYPES: &[ValType] = &[$($ty::TYPE),*];

            #[inline]
            fn read(slots: &[u64], store: StoreId) -> Self {
                ($($ty::decode(&slots[const { first_slot::<Self>($index) }..], store),)*)
            }

            #[inline]
            fn write(self, slots: &mut [u64], store: StoreId) -> Result<()> {
                $(self.$index.encode(&mut slots[const { first_slot::<Self>($index) }..], store)?;)*
                Ok(())
            }
        }

        #[allow(unused_variables)]
        impl<T, Body, $($ty: WasmTy,)* R: HostResult> IntoFunc<T, ($($ty,)*), R> for Body
        where
            Body: Fn($($ty),*) -> R + Send + Sync + 'static,
        {
            fn into_func(self) -> HostFunc<T> {
                host_func(move |_, params: ($($ty,)*)| self($(params.$index),*))
            }
        }

        #[allow(unused_variables)]
        impl<T, Body, $($ty: WasmTy,)* R: HostResult> IntoFunc<T, (Store<T>, $($ty,)*), R> for Body
        where
            Body: Fn(Caller<'_, T>, $($ty),*) -> R + Send + Sync + 'static,
        {
            fn into_func(self) -> HostFunc<T> {
                host_func(move |caller, params: ($($ty,)*)| self(caller, $(params.$index),*))
            }
        }
    };
}

/// Implements the traits for each prefix of the list.
macro_rules! tuples {
    ([$($done:tt)*]) => { tuple!($($done)*); };
    ([$($done:tt)*] $ty:ident $index:tt $($rest:tt)*) => {
        tuple!($($done)*);
        tuples!([$($done)* $ty $index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

fn signature<Params: Slots, Results: Slots>() -> FuncType {
    FuncType::new(Params::TYPES.iter().copied(), Results::TYPES.iter().copied())
}

fn host_func<T, Params: Slots, R: HostResult>(
    body: impl Fn(Caller<'_, T>, Params) -> R + Send + Sync + 'static,
) -> HostFunc<T> {
    HostFunc::raw(signature::<Params, R::Values>(), move |mut caller, slots| {
        let id = caller.id;
        let params = Params::read(caller.inner.stack.from(slots), id);
        let results = body(caller.reborrow(), params).into_result()?;
        id.check(caller.id)?;
        results.write(caller.inner.stack.from(slots), id)
    })
}

/// A [`Func`] whose signature is known to be `Params` to `Results`.
#[derive(Debug)]
pub struct TypedFunc<Params, Results> {
    func: Func,
    signature: PhantomData<fn(Params) -> Results>,
}

impl<Params, Results> Clone for TypedFunc<Params, Results> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Params, Results> Copy for TypedFunc<Params, Results> {}

impl<Params: WasmTypes, Results: WasmTypes> TypedFunc<Params, Results> {
    pub(super) fn new(func: Func, ty: &FuncType) -> Result<Self> {
        if ty.params() != Params::TYPES || ty.results() != Results::TYPES {
            let wanted = signature::<Params, Results>();
            return Err(Error::usage(format!("the function has the type {ty}, not {wanted}")));
        }
        Ok(Self { func, signature: PhantomData })
    }

    /// The function without its type.
    pub fn func(self) -> Func {
        self.func
    }

    /// Calls it.
    #[inline]
    pub fn call<T>(self, store: &mut Store<T>, params: Params) -> Result<Results> {
        let id = store.id;
        id.check(self.func.store)?;
        let results = const { slot_count(Results::TYPES) };
        let shared = const { slot_count(Params::TYPES) }.max(results);
        let write = |slots: &mut [u64]| params.write(slots, id);
        store.call(self.func.func, (shared, results == 1), write, |slots| Results::read(slots, id))
    }
}
