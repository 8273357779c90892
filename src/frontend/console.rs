//! The host functions that assembly can call without importing them.

use crate::isa::FuncType;
use crate::isa::ValType::{self, *};

/// The module that they are imported from.
pub const MODULE: &str = "console";

/// The signature of the console's function `name`, if it has one.
pub fn signature(name: &str) -> Option<FuncType> {
    let number = |name| [I32, I64, F32, F64].into_iter().find(|ty| ty.to_string() == name);
    let (params, results): (&[ValType], &[ValType]) = match name.split_once('_') {
        None if name == "println" => (&[], &[]),
        Some(("print" | "println", "char" | "str")) => (&[I32], &[]),
        Some(("print" | "println", "bytes")) => (&[I32, I32], &[]),
        Some(("print" | "println", ty)) => (number(ty)?.as_slice(), &[]),
        Some(("read", "char" | "more")) => (&[], &[I32]),
        Some(("read", "line")) => (&[I32, I32], &[I32]),
        Some(("read", ty)) => (&[], number(ty)?.as_slice()),
        _ => return None,
    };
    Some(FuncType::new(params.iter().copied(), results.iter().copied()))
}
