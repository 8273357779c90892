//! No text makes a front end panic, crash or hang, nor the machine on what it yields.
#![no_main]

mod run;

use vmfast::{Language, Module};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let engine = run::engine(false);
    for language in [Language::Vasm, Language::Wat] {
        match Module::from_source(&engine, language, "input", text) {
            Ok(module) => run::exports(&engine, &module),
            Err(error) => assert!(error.to_string().contains("input"), "no file in: {error}"),
        }
    }
});
