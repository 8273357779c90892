//! No `.wasm` or `.vmi` image makes the machine panic, crash or hang.
#![no_main]

mod run;

use vmfast::Module;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let image = with_true_header(bytes.to_vec());
    let loads = |lazy| {
        let engine = run::engine(lazy);
        let module = Module::from_image(&engine, image.clone());
        module.map(|module| run::exports(&engine, &module)).is_ok()
    };
    let (eagerly, lazily) = (loads(false), loads(true));
    assert!(lazily || !eagerly);
});

/// Corrects the size and checksum of a `.vmi` image, which would stop nearly every mutation.
fn with_true_header(mut image: Vec<u8>) -> Vec<u8> {
    if image.starts_with(b"\0vmi") && image.len() >= 16 {
        let words = [image.len() as u32, crc32fast::hash(&image[16..])];
        image[8..16].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    }
    image
}
