//! Deadlines and interrupts stop a guest that waits for the host, and lose none of its data.

use std::io::{self, Read, Write};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use vmfast::wasi::Wasi;
use vmfast::*;

use crate::support::{Guest, metered, noise};

/// `open` takes rights, and opens `file` in the first directory. Transfers use the bytes from 1024.
pub const CALLS: &str = r#"
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_renumber" (func $renumber (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "console" "print_bytes" (func $print (param i32 i32)))
  (import "console" "read_i32" (func $number (result i32)))
  (import "console" "read_line" (func $line (param i32 i32) (result i32)))
  (memory (export "memory") 32768)
  (data (i32.const 200) "file") (data (i32.const 208) "\00\04\00\00")
  (func (export "sleep") (param $ms i32) (result i32)
    (i64.store (i32.const 24) (i64.mul (i64.extend_i32_u (local.get $ms)) (i64.const 1000000)))
    (call $poll (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128)))
  (func (export "random") (param i32) (result i32) (call $random (i32.const 1024) (local.get 0)))
  (func (export "open") (param i32) (result i32)
    (call $open (i32.const 3) (i32.const 0) (i32.const 200) (i32.const 4) (i32.const 0)
      (i64.extend_i32_u (local.get 0)) (i64.const 0) (i32.const 0) (i32.const 128)))
  (func (export "redirect") (param i32) (result i32) (call $renumber (i32.const 4) (local.get 0)))
  (func (export "read") (param i32) (result i32)
    (i32.store (i32.const 212) (local.get 0))
    (drop (call $read (i32.const 4) (i32.const 208) (i32.const 1) (i32.const 128)))
    (i32.load (i32.const 128)))
  (func (export "write") (param i32) (result i32)
    (i32.store (i32.const 212) (local.get 0))
    (drop (call $write (i32.const 4) (i32.const 208) (i32.const 1) (i32.const 128)))
    (i32.load (i32.const 128)))
  (func (export "print") (param $size i32) (result i32) (local $at i32)
    (loop $next
      (call $print (i32.add (local.get $at) (i32.const 1024)) (local.get $size))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (local.get $size))) (i32.const 400000))))
    (i32.const 0))
  (func (export "parse") (param i32) (result i32 i32)
    (call $number) (call $line (i32.const 1024) (i32.const 100)))"#;

pub const READ: i32 = 1 << 1;
const WRITE: i32 = 1 << 6;

/// A guest with a directory, in which `program` has made `file`.
pub fn guest_with_file(program: &str, wasi: Wasi) -> (Guest, TempDir) {
    let (mut guest, dir) = (Guest::new(Config::new().metered(true)), TempDir::new().unwrap());
    assert!(Command::new(program).arg(dir.path().join("file")).status().unwrap().success());
    *guest.store.data_mut() = wasi.preopen_dir(&dir, "/").unwrap();
    guest.load(CALLS);
    guest.store.set_timeout(Duration::from_secs(600)).unwrap();
    (guest, dir)
}

#[test]
fn they_stop_sleep_and_huge_requests() {
    for mut guest in metered().take(Dispatch::ALL.len()) {
        guest.load(CALLS);
        guest.assert_stoppable(|guest| guest.call("sleep", i32::MAX));
        guest.assert_stoppable(|guest| guest.call("random", i32::MAX - 1024));
    }
}

/// Neither would ever end if it started over after each pause.
#[test]
fn sleep_and_random_numbers_go_on_where_they_stopped() {
    for mut guest in metered().take(Dispatch::ALL.len()) {
        guest.load(CALLS);
        assert_eq!(guest.in_slices("sleep", 60).0, [Val::I32(0)]);
        assert_eq!(guest.in_slices("random", 8 << 20).0, [Val::I32(0)]);
        let mut pages = guest.memory()[1024..][..8 << 20].chunks(4096);
        assert!(pages.all(|page| page != [0; 4096]));
    }
}

#[test]
fn they_stop_each_wait_for_a_fifo() {
    let (mut guest, _dir) = guest_with_file("mkfifo", Wasi::new());
    guest.assert_stoppable(|guest| guest.call("open", WRITE));
    assert_eq!(guest.call("open", READ | WRITE).unwrap(), 0);
    guest.assert_stoppable(|guest| guest.call("read", 1));
    guest.assert_stoppable(|guest| -> Result<()> {
        loop {
            guest.call("write", 1 << 20)?;
        }
    });
}

#[test]
fn an_alarm_that_does_not_ring_shortens_no_transfer() {
    const SIZE: i32 = 3_000_001;
    let (mut guest, dir) = guest_with_file("touch", Wasi::new());
    guest.call("random", SIZE).unwrap();
    guest.call("open", WRITE).unwrap();
    assert_eq!(guest.call("write", SIZE).unwrap(), SIZE);
    let written = std::fs::read(dir.path().join("file")).unwrap();
    assert!(guest.memory()[1024..].starts_with(&written));

    guest.call("random", SIZE).unwrap();
    guest.call("redirect", 1).unwrap();
    guest.call("open", READ).unwrap();
    assert_eq!(guest.call("read", 2 * SIZE).unwrap(), SIZE);
    assert!(guest.memory()[1024..].starts_with(&written));
}

#[test]
fn the_console_prints_everything_once_across_pauses() {
    let text = Vec::from_iter((0..400_000).map(noise));
    for size in [1000, 200_000] {
        let (mut guest, dir) = guest_with_file("mkfifo", Wasi::new());
        let reader = std::thread::spawn(move || {
            let mut fifo = std::fs::File::open(dir.path().join("file")).unwrap();
            let mut output = Vec::new();
            while (&mut fifo).take(50_000).read_to_end(&mut output).unwrap() > 0 {
                std::thread::sleep(Duration::from_millis(15));
            }
            output
        });
        guest.memory()[1024..][..text.len()].copy_from_slice(&text);
        guest.call("open", WRITE).unwrap();
        guest.call("redirect", 1).unwrap();
        guest.in_slices("print", size);
        while let Err(error) = guest.store.data_mut().flush() {
            assert_eq!(error.kind(), io::ErrorKind::Interrupted);
        }
        drop(guest);
        assert!(reader.join().unwrap() == text);
    }
}

#[test]
fn the_console_loses_no_input_across_pauses() {
    let (mut guest, dir) = guest_with_file("mkfifo", Wasi::new());
    guest.call("open", READ).unwrap();
    guest.call("redirect", 0).unwrap();
    let mut fifo = std::fs::File::create(dir.path().join("file")).unwrap();
    std::thread::spawn(move || {
        for byte in b" 123 and\n" {
            fifo.write_all(&[*byte]).unwrap();
            std::thread::sleep(Duration::from_millis(15));
        }
    });
    assert_eq!(guest.in_slices("parse", 0).0, [Val::I32(123), Val::I32(4)]);
    assert!(guest.memory()[1024..].starts_with(b" and\0"));
}
