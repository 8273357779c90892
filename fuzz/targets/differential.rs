//! Generated modules behave alike on every back end and on wasmi.
#![no_main]

#[path = "../../tests/wasm/backends.rs"]
mod backends;
#[path = "../../tests/wasm/oracle.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|entropy: &[u8]| {
    if let Some(case) = oracle::generate(entropy) {
        oracle::check(&case);
    }
});
