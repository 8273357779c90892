//! Source lines in the backtraces of modules that have DWARF.

use vmfast::{Config, Dispatch, Engine, FrameInfo, Linker, Module, Store};

const MODULE: &[u8] = include_bytes!("dwarf/divide.wasm");

/// Where each function was when the module divided by zero, if the module loads.
fn locations(bytes: &[u8], dispatch: Dispatch) -> Option<Vec<String>> {
    let engine = Engine::new(Config::new().dispatch(dispatch));
    let module = Module::new(&engine, bytes).ok()?;
    let mut store = Store::new(&engine, ());
    let instance = Linker::new().instantiate(&mut store, &module).unwrap();
    let share = instance.get_typed_func::<i32, i32>(&store, "share").unwrap();
    let error = share.call(&mut store, 0).unwrap_err();
    error.backtrace().unwrap().frames().iter().map(FrameInfo::location).collect()
}

/// The module with other text of the same length in place of `old`.
fn replaced(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = MODULE.to_vec();
    for start in (0..MODULE.len()).filter(|&start| MODULE[start..].starts_with(old.as_bytes())) {
        bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
    }
    bytes
}

#[test]
fn frames_have_a_file_and_a_line() {
    for &dispatch in Dispatch::ALL.iter() {
        assert_eq!(locations(MODULE, dispatch).unwrap(), ["./divide.c:5", "./divide.c:10"]);
    }
}

#[test]
fn frames_have_an_offset_without_a_line_table() {
    let found = locations(&replaced(".debug_line", ".other_line"), Dispatch::default()).unwrap();
    assert!(found.iter().all(|location| location.starts_with("offset 0x")), "{found:?}");
}

#[test]
fn file_names_cannot_drive_a_terminal() {
    let found = locations(&replaced("divide.c", "\x1b[2J\nx.c"), Dispatch::default()).unwrap();
    assert_eq!(found[0], r"./\u{1b}[2J\nx.c:5");
}

#[test]
fn corrupt_dwarf_still_gives_every_frame() {
    let first = MODULE.windows(7).position(|window| window == b".debug_").unwrap();
    for index in first..MODULE.len() {
        for byte in [0, 1, 0x7F, 0x80, 0xFF, MODULE[index] ^ 1] {
            let mut bytes = MODULE.to_vec();
            bytes[index] = byte;
            assert!(locations(&bytes, Dispatch::default()).is_none_or(|found| found.len() == 2));
        }
    }
}
