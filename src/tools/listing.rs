//! What the verifier and the predecoder make of each function.

use std::io::Write;

use super::Outcome;
use crate::api::Module;
use crate::predecode::predecode;

/// Lists each function's max stack and frame size.
pub fn frames(module: &Module, out: &mut impl Write) -> Outcome {
    let image = &module.program.image;
    writeln!(out, "max stack  frame bytes  function")?;
    for func in image.declarations.defined_functions() {
        let function = predecode(image, func)?;
        let name = image.function_name(func);
        writeln!(out, "{:>9}  {:>11}  {name}", function.max_stack, function.frame_size())?;
    }
    Ok(())
}

/// Lists each function's register instructions.
pub fn predecoded(module: &Module, out: &mut impl Write) -> Outcome {
    let image = &module.program.image;
    for func in image.declarations.defined_functions() {
        let function = predecode(image, func)?;
        let (name, ty) = (image.function_name(func), image.declarations.func_type(func));
        writeln!(out, "func {func} {name}{ty}, operand stack from {}", function.temporaries)?;
        for (index, instr) in function.code.iter().enumerate() {
            writeln!(out, "{index:>6}  {instr}")?;
        }
        for (index, vector) in function.vectors.iter().enumerate() {
            writeln!(out, "        vector{index} = {vector}")?;
        }
    }
    Ok(())
}
