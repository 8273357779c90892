//! Values as the host sees them.

use std::any::Any;
use std::fmt;

use super::store::StoreId;
use super::typed::sealed::Bits;
use super::{Error, Func, Result, Store};
use crate::image::GLOBAL_SLOTS;
use crate::isa::{V128, ValType};

/// A value of any type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Val {
    /// A 32-bit integer.
    I32(i32),
    /// A 64-bit integer.
    I64(i64),
    /// A single-precision float.
    F32(f32),
    /// A double-precision float.
    F64(f64),
    /// A 128-bit vector.
    V128(V128),
    /// A function, or null.
    FuncRef(Option<Func>),
    /// A value of the host's, or null.
    ExternRef(Option<ExternRef>),
    /// An exception that a guest caught, or null.
    ExnRef(Option<ExnRef>),
}

impl Val {
    /// Zero, or null.
    pub fn zero(ty: ValType) -> Self {
        match ty {
            ValType::I32 => Self::I32(0),
            ValType::I64 => Self::I64(0),
            ValType::F32 => Self::F32(0.0),
            ValType::F64 => Self::F64(0.0),
            ValType::V128 => Self::V128(V128::default()),
            ValType::FuncRef => Self::FuncRef(None),
            ValType::ExternRef => Self::ExternRef(None),
            ValType::ExnRef => Self::ExnRef(None),
        }
    }

    /// Its type.
    pub fn ty(&self) -> ValType {
        match self {
            Self::I32(_) => ValType::I32,
            Self::I64(_) => ValType::I64,
            Self::F32(_) => ValType::F32,
            Self::F64(_) => ValType::F64,
            Self::V128(_) => ValType::V128,
            Self::FuncRef(_) => ValType::FuncRef,
            Self::ExternRef(_) => ValType::ExternRef,
            Self::ExnRef(_) => ValType::ExnRef,
        }
    }

    pub(super) fn read(ty: ValType, slots: &[u64], store: StoreId) -> Self {
        match ty {
            ValType::I32 => Self::I32(Bits::decode(slots, store)),
            ValType::I64 => Self::I64(Bits::decode(slots, store)),
            ValType::F32 => Self::F32(Bits::decode(slots, store)),
            ValType::F64 => Self::F64(Bits::decode(slots, store)),
            ValType::V128 => Self::V128(Bits::decode(slots, store)),
            ValType::FuncRef => Self::FuncRef(Bits::decode(slots, store)),
            ValType::ExternRef => Self::ExternRef(Bits::decode(slots, store)),
            ValType::ExnRef => Self::ExnRef(Bits::decode(slots, store)),
        }
    }

    /// What [`Self::write`] writes, padded to the size of a global.
    pub(super) fn to_slots(self, ty: ValType, store: StoreId) -> Result<[u64; GLOBAL_SLOTS]> {
        let mut slots = [0; GLOBAL_SLOTS];
        self.write(ty, &mut slots, store).map(|()| slots)
    }

    /// Writes its bits, if it has the type `ty` and refers to nothing outside `store`.
    pub(super) fn write(self, ty: ValType, slots: &mut [u64], store: StoreId) -> Result<()> {
        if self.ty() != ty {
            return Err(Error::usage(format!("expected a value of type {ty}, got {}", self.ty())));
        }
        match self {
            Self::I32(value) => value.encode(slots, store),
            Self::I64(value) => value.encode(slots, store),
            Self::F32(value) => value.encode(slots, store),
            Self::F64(value) => value.encode(slots, store),
            Self::V128(value) => value.encode(slots, store),
            Self::FuncRef(value) => value.encode(slots, store),
            Self::ExternRef(value) => value.encode(slots, store),
            Self::ExnRef(value) => value.encode(slots, store),
        }
    }
}

impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::I32(value) => value.fmt(f),
            Self::I64(value) => value.fmt(f),
            Self::F32(value) => value.fmt(f),
            Self::F64(value) => value.fmt(f),
            Self::V128(value) => value.fmt(f),
            Self::FuncRef(None) | Self::ExternRef(None) | Self::ExnRef(None) => f.write_str("null"),
            _ => write!(f, "<{}>", self.ty()),
        }
    }
}

/// A value of the host's that a guest can hold and hand back, but not look into. It lives as long
/// as its store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExternRef {
    pub(super) store: StoreId,
    pub(super) index: usize,
}

impl ExternRef {
    /// Moves `value` into the store.
    pub fn new<T>(store: &mut Store<T>, value: impl Any + Send) -> Self {
        store.extern_values.push(Box::new(value));
        Self { store: store.id, index: store.extern_values.len() - 1 }
    }

    /// The value.
    pub fn data<T>(self, store: &Store<T>) -> &(dyn Any + Send) {
        store.assert_owns(self.store);
        &*store.extern_values[self.index]
    }
}

/// An exception that a guest caught. The host's copy does not keep it: once no guest holds it,
/// throwing it may trap as throwing null does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExnRef {
    pub(super) store: StoreId,
    pub(super) bits: u64,
}
