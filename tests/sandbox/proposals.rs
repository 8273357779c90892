//! Several memories, and the proposals that are refused.

use vmfast::*;

use crate::support::guests;

#[test]
fn each_memory_has_its_own_contents_and_bounds() {
    for mut guest in guests(|config| config) {
        guest.load(r#"(memory (export "shared") 1) (data (i32.const 0) "\07")"#);
        guest.load(
            r#"(import "m" "shared" (memory $a 1)) (import "m" "shared" (memory $alias 1)) (memory $b 2)
               (func (export "far") (param i32) (result i32) (i32.load8_u $b (local.get 0)))
               (func (export "near") (param i32) (result i32) (i32.load8_u $a (local.get 0)))
               (func (export "copy") (param i32) (result i32)
                 (memory.copy $b $a (local.get 0) (i32.const 0) (i32.const 1)) (memory.size $b))
               (func (export "grow") (param i32) (result i32)
                 (drop (memory.grow $alias (i32.const 100)))
                 (i32.store $alias (local.get 0) (i32.const 9))
                 (i32.load $a (local.get 0)))"#,
        );
        assert_eq!(guest.call("copy", 70_000).unwrap(), 2);
        assert_eq!([0, 70_000].map(|at| guest.call("far", at).unwrap()), [0, 7]);
        assert_eq!(guest.trap("near", 70_000), Trap::MemoryOutOfBounds);
        assert_eq!(guest.call("grow", 6_000_000).unwrap(), 9);
        assert_eq!(guest.trap("far", 2 << 16), Trap::MemoryOutOfBounds);
    }
}

#[test]
fn the_others_are_refused_by_name() {
    let cases: [(&[u8], &str); _] = [
        (b"(module (type (struct)))", "gc"),
        (b"(module (func (drop (ref.i31 (i32.const 0)))))", "gc"),
        (b"(module (type $t (func)) (func (param (ref $t))))", "function references"),
        (b"(module (func (drop (ref.as_non_null (ref.null func)))))", "function references"),
        (b"(module (memory i64 1))", "memory64"),
        (b"(module (func unreachable i8x16.relaxed_swizzle drop))", "relaxed simd"),
        (b"(module (memory 1 1 shared))", "threads"),
        (b"(module (func atomic.fence))", "threads"),
        (b"\0asm\x0D\0\x01\0", "component"),
        (b"(component)", "component"),
        (b"(module (func try catch_all end))", "legacy"),
    ];
    let unnamed = Vec::from_iter(cases.iter().filter_map(|(module, name)| {
        let error = Module::new(&Engine::default(), module).unwrap_err().to_string();
        // The first line only, since the rest may quote the source.
        let message = error.lines().next().unwrap().to_lowercase().replace(['-', '_'], " ");
        (!message.contains(name)).then(|| format!("{name}: {error}"))
    }));
    assert!(unnamed.is_empty(), "{unnamed:#?}");
}
