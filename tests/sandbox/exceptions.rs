//! Exceptions across boundaries, and the references to them.

use vmfast::*;

use crate::support::guests;

const THROWER: &str = r#"
  (import "host" "back" (func $back (param i32) (result i32)))
  (tag $tag (export "tag") (param i32))
  (func $throw (export "throw") (export "callback") (param i32) (result i32) (throw $tag (local.get 0)))
  (func (export "via_host") (param i32) (result i32) (call $back (local.get 0)))
  (func (export "via_tail") (param i32) (result i32)
    (block $left (try_table (catch_all $left) (return_call $throw (local.get 0)))) (i32.const -1))
  (func (export "via_host_tail") (param i32) (result i32)
    (block $left (try_table (catch_all $left) (return_call $back (local.get 0)))) (i32.const -1))"#;

#[test]
fn they_pass_through_instances_the_host_and_tail_calls() {
    for mut guest in guests(|config| config.frame_budget(4096)) {
        guest.load(THROWER);
        for path in ["throw", "via_host", "via_tail", "via_host_tail"] {
            guest.load(&format!(
                r#"(import "m" "{path}" (func $throw (param i32) (result i32)))
                   (import "m" "tag" (tag $tag (param i32)))
                   (tag $lookalike (param i32))
                   (func (export "uncaught") (param i32) (result i32)
                     (try_table (result i32) (catch $lookalike 0) (call $throw (local.get 0))))
                   (func (export "sum") (param $n i32) (result i32) (local $sum i32)
                     (loop $next
                       (local.set $sum (i32.add (local.get $sum) (block (result i32)
                         (try_table (catch $tag 0) (drop (call $throw (local.get $n)))) unreachable)))
                       (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
                     (local.get $sum))"#
            ));
            assert_eq!(
                guest.call("uncaught", 1).unwrap_err().kind(),
                ErrorKind::Exception,
                "{path}"
            );
            assert_eq!(guest.call("sum", 300).unwrap(), 45150, "{path}");
        }
    }
}

const KEEPER: &str = r#"
  (import "host" "wait" (func $wait (param i32) (result i32)))
  (tag $number (param i32)) (tag $box (param exnref))
  (global $global (mut exnref) (ref.null exn)) (table $table 2 exnref)
  (func $make (param i32) (result exnref)
    (try_table (catch_all_ref 0) (throw $number (local.get 0))) unreachable)
  (func $wrap (param exnref) (result exnref)
    (try_table (catch_all_ref 0) (throw $box (local.get 0))) unreachable)
  (func $value (param exnref) (result i32)
    (try_table (catch $number 0) (throw_ref (local.get 0))) unreachable)
  (func $unwrap (param exnref) (result exnref)
    (try_table (catch $box 0) (throw_ref (local.get 0))) unreachable)
  (func (export "keep") (param i32) (result i32)
    (global.set $global (call $make (i32.const 1)))
    (table.set $table (i32.const 0) (call $make (i32.const 20)))
    (table.set $table (i32.const 1) (call $wrap (call $make (i32.const 300))))
    (i32.const 0))
  (func (export "churn") (param $n i32) (result i32)
    (loop $next
      (drop (call $wrap (call $make (local.get $n))))
      (br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (i32.const 0))
  (func (export "sum") (param i32) (result i32) (local $own exnref)
    (local.set $own (call $make (i32.const 4000)))
    (drop (call $wait (i32.const 0)))
    (i32.add (i32.add (call $value (global.get $global)) (call $value (local.get $own)))
      (i32.add (call $value (table.get $table (i32.const 0)))
        (call $value (call $unwrap (table.get $table (i32.const 1)))))))
  (func (export "hoard") (param i32) (result i32) (local $chain exnref)
    (loop (local.set $chain (call $wrap (local.get $chain))) (br 0)) unreachable)"#;

#[test]
fn those_that_are_held_survive_and_the_rest_are_freed() {
    for mut guest in guests(|config| config.max_memory(8 << 10)) {
        guest.load(KEEPER);
        guest.call("keep", 0).unwrap();
        let waiting = crate::support::paused(guest.start("sum", 0));
        guest.call("churn", 1000).unwrap();
        let progress = waiting.resume(&mut guest.store, &[Val::I32(0)]).unwrap();
        assert!(matches!(progress, Progress::Finished(sum) if sum == [Val::I32(4321)]));
    }
}

#[test]
fn those_that_are_held_count_as_memory() {
    for mut guest in guests(|config| config.max_memory(8 << 10)) {
        guest.load(KEEPER);
        assert_eq!(guest.trap("hoard", 0), Trap::MemoryLimit);
    }
}

#[test]
fn the_error_of_an_earlier_exception_does_not_throw_a_later_one() {
    let mut guest = crate::support::Guest::new(&Config::new());
    guest.linker.func_wrap("host", "twice", |mut caller: Caller<'_, _>| -> Result<()> {
        let throw = caller.get_export("throw").and_then(Extern::into_func).unwrap();
        let mut fail = |value| throw.call(&mut caller, &[Val::I32(value)], &mut []).unwrap_err();
        let (first, _second) = (fail(1), fail(2));
        Err(first)
    });
    guest.load(
        r#"(import "host" "twice" (func $twice)) (tag $tag (param i32))
           (func (export "throw") (param i32) (throw $tag (local.get 0)))
           (func (export "run") (param i32) (result i32)
             (try_table (catch $tag 0) (call $twice)) (i32.const 0))"#,
    );
    assert_eq!(guest.call("run", 0).unwrap_err().kind(), ErrorKind::Exception);
}
