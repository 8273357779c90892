//! Limits on memory, tables, depth and open files.

use vmfast::wasi::Wasi;
use vmfast::*;

use crate::blocking::{READ, guest_with_file};
use crate::support::guests;

const GROWER: &str = r#"
  (memory 1) (memory $second 1) (table 0 funcref)
  (func (export "first") (param i32) (result i32) (memory.grow (local.get 0)))
  (func (export "second") (param i32) (result i32) (memory.grow $second (local.get 0)))
  (func (export "table") (param i32) (result i32) (table.grow (ref.null func) (local.get 0)))"#;

#[test]
fn memories_and_tables_share_the_memory_limit() {
    for mut guest in guests(|config| config.max_memory(5 << 16)) {
        guest.load(GROWER);
        let steps = [("first", 4), ("second", 2), ("table", 8192), ("first", 1), ("table", 1)];
        assert_eq!(steps.map(|(name, by)| guest.call(name, by).unwrap()), [-1, 1, 0, -1, -1]);
        assert_eq!(guest.try_load("(memory 1)").unwrap_err().trap(), Some(Trap::MemoryLimit));
    }
}

#[test]
fn a_table_keeps_to_its_limit() {
    for mut guest in guests(|config| config.max_table_size(10)) {
        guest.load(GROWER);
        assert_eq!([11, 10, 1].map(|by| guest.call("table", by).unwrap()), [-1, 0, -1]);
        let error = guest.try_load("(table 11 funcref)").unwrap_err();
        assert_eq!(error.trap(), Some(Trap::MemoryLimit));
    }
}

#[test]
fn calls_through_the_host_nest_only_so_deep() {
    for mut guest in guests(|config| config.max_reentry(5)) {
        guest.load(
            r#"(import "host" "back" (func $back (param i32) (result i32)))
               (func (export "callback") (param i32) (result i32)
                 (if (result i32) (local.get 0)
                   (then (call $back (i32.sub (local.get 0) (i32.const 1)))) (else (i32.const 7))))"#,
        );
        assert_eq!(guest.trap("callback", 5), Trap::FrameBudget);
        assert_eq!(guest.call("callback", 4).unwrap(), 7);
    }
}

#[test]
fn open_files_are_counted() {
    const EMFILE: i32 = 33;
    let (mut guest, _dir) = guest_with_file("touch", Wasi::new().max_open_files(6));
    assert_eq!([READ; 3].map(|rights| guest.call("open", rights).unwrap()), [0, 0, EMFILE]);
}
