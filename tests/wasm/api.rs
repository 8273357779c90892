//! The library as an embedder meets it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use vmfast::*;

use crate::support::*;

/// `f` adds its argument to what the host makes of it.
const CALLS_HOST: &str = r#"(module (import "host" "h" (func $h (param i32) (result i32)))
    (func $f (export "f") (param i32) (result i32)
      (i32.add (i32.mul (local.get 0) (i32.const 1)) (call $h (local.get 0)))))"#;

fn with_host(
    engine: &Engine,
    host: impl Fn(Caller<'_, ()>, i32) -> Result<i32> + Send + Sync + 'static,
) -> Guest {
    Guest::linked(engine, Linker::new().func_wrap("host", "h", host), CALLS_HOST)
}

fn call_back(caller: &mut Caller<'_, ()>, name: &str, n: i32) -> Result<i32> {
    let func = caller.get_export(name).unwrap().into_func().unwrap();
    func.typed::<i32, i32>(caller)?.call(caller, n)
}

#[test]
fn a_host_function_calls_back_up_to_a_limit() {
    on_every_backend(|engine| {
        let mut guest = with_host(engine, |mut caller, n| match n {
            0 => Ok(0),
            _ => call_back(&mut caller, "f", n - 1),
        });
        assert_eq!(guest.call("f", &[99]).unwrap(), "4950");
        assert_eq!(guest.call("f", &[100]).unwrap_err().trap(), Some(Trap::FrameBudget));
        assert_eq!(guest.call("f", &[99]).unwrap(), "4950");
    });
}

#[test]
fn a_host_function_fails_with_its_own_error() {
    on_every_backend(|engine| {
        let mut guest =
            with_host(engine, |_, n| u8::try_from(n).map(i32::from).map_err(Error::host));
        let error = guest.call("f", &[256]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Host);
        assert!(error.downcast_ref::<std::num::TryFromIntError>().is_some());
        assert_eq!(error.backtrace().unwrap().frames()[0].func_name(), "f");
        assert_eq!(guest.call("f", &[2]).unwrap(), "4");
    });
}

#[test]
fn a_host_function_recovers_from_a_failure_further_in() {
    on_every_backend(|engine| {
        let mut guest = with_host(engine, |mut caller, n| match n {
            0 => Err(Trap::Unreachable.into()),
            _ => Ok(call_back(&mut caller, "f", n - 1).unwrap_or(100)),
        });
        assert_eq!(guest.call("f", &[3]).unwrap(), "106");
    });
}

#[test]
fn the_panic_of_a_host_function_reaches_the_caller() {
    on_every_backend_with(
        |config| config.max_reentry(3),
        |engine| {
            let mut guest = with_host(engine, |mut caller, n| match n {
                0 => std::panic::resume_unwind(Box::new(7u8)),
                1 => call_back(&mut caller, "f", 0),
                _ => Ok(n),
            });
            for _ in 0..5 {
                let panic = catch_unwind(AssertUnwindSafe(|| guest.call("f", &[1]))).unwrap_err();
                assert_eq!(panic.downcast_ref(), Some(&7u8));
            }
            assert_eq!(guest.call("f", &[2]).unwrap(), "4");
        },
    );
}

#[test]
fn a_host_function_must_give_results_of_its_type() {
    on_every_backend(|engine| {
        let mut linker = Linker::new();
        let ty = FuncType::new([ValType::I32], [ValType::I32]);
        linker.func_new("host", "h", ty, |_, _, results| {
            results[0] = Val::F64(1.0);
            Ok(())
        });
        let error = Guest::linked(engine, &linker, CALLS_HOST).call("f", &[0]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage);
    });
}

#[test]
fn a_store_that_is_taken_away_in_a_call_and_put_back_is_sound() {
    // The inner call crosses into another instance, so that it has a caller to go back to.
    let outer = r#"(module (import "host" "h" (func $h (param i32) (result i32)))
        (import "inner" "f" (func $f (param i32) (result i32)))
        (func (export "cross") (param i32) (result i32)
          (i32.add (call $f (local.get 0)) (i32.const 1000)))
        (func (export "f") (param i32) (result i32) (call $h (local.get 0))))"#;
    on_every_backend(|engine| {
        let spare = Mutex::new(Store::new(engine, ()));
        let mut linker = Linker::new();
        linker.func_wrap("host", "h", move |mut caller: Caller<'_, ()>, n: i32| {
            if n == 1 {
                assert_eq!(
                    call_back(&mut caller, "cross", 0).unwrap_err().kind(),
                    ErrorKind::Usage
                );
            }
            std::mem::swap(&mut *caller, &mut spare.lock().unwrap());
            5
        });
        let Guest { mut store, instance } = Guest::linked(engine, &linker, CALLS_HOST);
        linker.instance(&store, "inner", instance);
        let module = Module::new(engine, outer).unwrap();
        let instance = linker.instantiate(&mut store, &module).unwrap();
        let mut guest = Guest { store, instance };
        match guest.call("f", &[1]) {
            Ok(result) => assert_eq!(result, "5"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Usage),
        }
    });
}

#[test]
fn handles_of_another_store_are_refused() {
    let text = r#"(module (func (export "f") (param funcref)) (memory (export "m") 1)
        (table (export "t") 1 funcref) (global (export "g") (mut i32) (i32.const 0)))"#;
    on_every_backend(|engine| {
        let (ours, mut theirs) = (Guest::new(engine, text), Guest::new(engine, text));
        let (store, other) = (&ours.store, &mut theirs.store);
        let func = ours.instance.get_func(store, "f").unwrap();
        let memory = ours.instance.get_memory(store, "m").unwrap();
        let importer = Module::new(engine, r#"(module (import "" "" (memory 1)))"#).unwrap();
        let their_func = theirs.instance.get_func(other, "f").unwrap();
        let their_table = theirs.instance.get_table(other, "t").unwrap();
        let results = [
            func.call(other, &[Val::FuncRef(None)], &mut []),
            func.typed::<Option<Func>, ()>(store).unwrap().call(other, None),
            their_func.call(other, &[Val::FuncRef(Some(func))], &mut []),
            their_table.set(other, 0, Val::FuncRef(Some(func))),
            memory.write(other, 0, &[1]),
            ours.instance.get_global(store, "g").unwrap().set(other, Val::I32(1)),
            Instance::new(other, &importer, &[memory.into()]).map(drop),
        ];
        assert_eq!(results.map(|result| result.unwrap_err().kind()), [ErrorKind::Usage; 7]);
        assert!(catch_unwind(AssertUnwindSafe(|| memory.size(other))).is_err());
    });
}

#[test]
fn a_module_of_another_back_end_is_refused() {
    let module = Module::new(&Engine::default(), "(module)").unwrap();
    let mut store = Store::new(&Engine::new(Config::new().dispatch(Dispatch::Match)), ());
    assert_eq!(Instance::new(&mut store, &module, &[]).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn a_store_keeps_its_state_after_a_trap() {
    let text = r#"(module (global $calls (mut i32) (i32.const 0))
        (func (export "f") (param i32) (result i32)
          (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
          (i32.div_u (global.get $calls) (local.get 0))))"#;
    on_every_backend(|engine| {
        let mut guest = Guest::new(engine, text);
        for _ in 0..200 {
            let error = guest.call("f", &[0]).unwrap_err();
            assert_eq!(error.trap(), Some(Trap::IntegerDivisionByZero));
        }
        assert_eq!(guest.call("f", &[1]).unwrap(), "201");
    });
}

#[test]
fn threads_share_a_module_and_race_to_predecode_it() {
    let link = |n| format!("(func (result i32) (i32.add (call {}) (i32.const 1)))", n + 1);
    let chain = words((0..300).map(link));
    let text = format!(r#"(module (export "f" (func 0)) {chain} (func (result i32) i32.const 0))"#);
    on_every_backend(|engine| {
        let (module, linker) = (Module::new(engine, &text).unwrap(), Linker::new());
        let start = std::sync::Barrier::new(4);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                let (mut guest, start) = (Guest::of(engine, &linker, &module), &start);
                scope.spawn(move || {
                    start.wait();
                    assert_eq!(guest.call("f", &[]).unwrap(), "300");
                });
            }
        });
    });
}

const _: () = {
    const fn shared<T: Send + Sync>() {}
    const fn sent<T: Send>() {}
    shared::<(Engine, Module, Linker<()>, Error)>();
    sent::<Store<()>>();
};
