//! Gives a WASI guest its input from bytes, and collects its output in a buffer.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use vmfast::wasi::{self, Wasi};
use vmfast::{Engine, Linker, Module, Result, Store};

/// Copies its input to its output. The words at 0 and 4 describe the buffer, which is at 16.
const CAT: &str = r#"(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func (export "_start")
    (i32.store (i32.const 0) (i32.const 16))
    (loop $more
      (i32.store (i32.const 4) (i32.const 1024))
      (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
      (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
      (br_if $more (i32.load (i32.const 4))))))"#;

/// A buffer that the guest writes through one clone, and the host reads through another.
#[derive(Clone, Default)]
struct Captured(Arc<Mutex<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut buffer = self.0.lock().unwrap();
        // No limit of the guest's covers this memory.
        if buffer.len() + bytes.len() > 1 << 20 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        buffer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn main() -> Result<()> {
    let engine = Engine::default();
    let mut linker = Linker::new();
    wasi::add_to_linker(&mut linker, |wasi| wasi);

    let (input, output) = (&b"to the guest and back\n"[..], Captured::default());
    let mut store = Store::new(&engine, Wasi::new().stdin(input).stdout(output.clone()));
    let instance = linker.instantiate(&mut store, &Module::new(&engine, CAT)?)?;
    instance.get_typed_func::<(), ()>(&store, "_start")?.call(&mut store, ())?;

    let output = output.0.lock().unwrap();
    println!("the guest wrote {:?}", String::from_utf8_lossy(&output));
    assert_eq!(*output, input);
    Ok(())
}
