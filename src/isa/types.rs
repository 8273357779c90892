//! The types of values and functions.

use std::fmt;

/// The type of a value. A vector takes two 64-bit slots of a frame, and any other value one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValType {
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// A single-precision float.
    F32,
    /// A double-precision float.
    F64,
    /// A 128-bit vector.
    V128,
    /// A function, or null.
    FuncRef,
    /// A value of the host's, or null.
    ExternRef,
    /// An exception that was caught, or null.
    ExnRef,
}

impl ValType {
    /// How many bytes of its slots a value uses.
    #[inline(always)]
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::I32 | Self::F32 => 4,
            Self::V128 => 16,
            _ => 8,
        }
    }

    #[inline(always)]
    pub(crate) const fn slots(self) -> usize {
        1 + self.is_vector() as usize
    }

    #[inline(always)]
    pub(crate) const fn is_vector(self) -> bool {
        matches!(self, Self::V128)
    }

    #[inline(always)]
    pub(crate) const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// This type as a list of one.
    pub(crate) const fn as_slice(self) -> &'static [ValType] {
        match self {
            Self::I32 => &[Self::I32],
            Self::I64 => &[Self::I64],
            Self::F32 => &[Self::F32],
            Self::F64 => &[Self::F64],
            Self::V128 => &[Self::V128],
            Self::FuncRef => &[Self::FuncRef],
            Self::ExternRef => &[Self::ExternRef],
            Self::ExnRef => &[Self::ExnRef],
        }
    }

    /// Clears the part of a slot that a value of this type leaves unspecified.
    #[inline]
    pub(crate) const fn trim(self, slot: u64) -> u64 {
        if self.size() == 4 { slot as u32 as u64 } else { slot }
    }
}

impl fmt::Display for ValType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::V128 => "v128",
            Self::FuncRef => "funcref",
            Self::ExternRef => "externref",
            Self::ExnRef => "exnref",
        })
    }
}

/// How many slots values of these types take together.
#[inline]
pub const fn slot_count(mut types: &[ValType]) -> usize {
    let mut count = 0;
    while let [first, rest @ ..] = types {
        (count, types) = (count + first.slots(), rest);
    }
    count
}

/// How many slots a function's arguments take, and how many it shares with its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub params: u32,
    pub shared: u32,
}

/// The signature of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FuncType {
    /// The parameters, then the results.
    types: Box<[ValType]>,
    param_count: usize,
    layout: Layout,
}

impl FuncType {
    /// A signature with these parameters and results.
    pub fn new(
        params: impl IntoIterator<Item = ValType>,
        results: impl IntoIterator<Item = ValType>,
    ) -> Self {
        let mut types = Vec::from_iter(params);
        let param_count = types.len();
        types.extend(results);
        let [params, results] = [&types[..param_count], &types[param_count..]].map(slot_count);
        let layout = Layout { params: params as u32, shared: params.max(results) as u32 };
        Self { types: types.into(), param_count, layout }
    }

    /// The types of the parameters.
    #[inline]
    pub fn params(&self) -> &[ValType] {
        &self.types[..self.param_count]
    }

    /// The types of the results.
    #[inline]
    pub fn results(&self) -> &[ValType] {
        &self.types[self.param_count..]
    }

    /// The type of the result, if there is exactly one and it fits a slot. That one is returned in
    /// a register.
    #[inline]
    pub(crate) fn single_result(&self) -> Option<ValType> {
        match *self.results() {
            [result] if !result.is_vector() => Some(result),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    /// The slots that caller and callee share: arguments go in and results come out there.
    #[inline]
    pub(crate) fn shared_slots(&self) -> usize {
        self.layout.shared as usize
    }
}

impl fmt::Display for FuncType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |types: &[ValType]| Vec::from_iter(types.iter().map(ValType::to_string));
        write!(f, "({})", list(self.params()).join(", "))?;
        match self.results() {
            [] => Ok(()),
            [result] => write!(f, " -> {result}"),
            results => write!(f, " -> ({})", list(results).join(", ")),
        }
    }
}
