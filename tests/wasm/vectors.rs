//! Vectors among other values: in frames, globals and exceptions, and across the API.

use std::path::Path;

use vmfast::*;

use crate::backends::backends;
use crate::support::vmfast;

#[test]
fn vectors_keep_their_slots_on_every_back_end() {
    let dir = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wasm"));
    for (option, _) in backends() {
        let ran = vmfast(dir, &format!("wast {option} vectors.wast"));
        assert_eq!(ran.status, 0, "{option}:\n{}", ran.err);
    }
}

#[test]
fn vectors_pass_between_host_and_guest() -> Result<()> {
    let engine = Engine::default();
    let text = r#"(module
        (import "host" "typed" (func $typed (param i32 v128 i64) (result v128)))
        (import "host" "untyped" (func $untyped (param v128 i32) (result i32 v128)))
        (import "host" "global" (global $global (mut v128)))
        (func (export "run") (param v128 i32) (result i32 v128)
          (global.set $global (call $typed (i32.const 1) (local.get 0) (i64.const 2)))
          (call $untyped (v128.not (global.get $global)) (local.get 1))))"#;
    let module = Module::new(&engine, text)?;
    let (mut store, mut linker) = (Store::new(&engine, ()), Linker::new());
    linker.func_wrap("host", "typed", |a: u32, b: V128, c: u64| {
        V128::from(b.as_u128() + u128::from(a) + (u128::from(c) << 64))
    });
    let ty = FuncType::new([ValType::V128, ValType::I32], [ValType::I32, ValType::V128]);
    linker.func_new("host", "untyped", ty, |_, params, results| {
        results.copy_from_slice(&[params[1], params[0]]);
        Ok(())
    });
    let ty = GlobalType { content: ValType::V128, mutable: true };
    let global = Global::new(&mut store, ty, Val::zero(ValType::V128))?;
    linker.define("host", "global", global);
    let run = linker.instantiate(&mut store, &module)?.get_func(&store, "run").unwrap();

    let (argument, sum) = (V128::from(5 << 64 | 6), 7 << 64 | 7);
    let typed = run.typed::<(V128, i32), (i32, V128)>(&store)?;
    assert_eq!(typed.call(&mut store, (argument, 9))?, (9, V128::from(!sum)));
    assert_eq!(global.get(&store), Val::V128(sum.into()));
    let mut results = [Val::I32(0); 2];
    run.call(&mut store, &[Val::V128(argument), Val::I32(9)], &mut results)?;
    assert_eq!(results, [Val::I32(9), Val::V128(V128::from(!sum))]);
    Ok(())
}
