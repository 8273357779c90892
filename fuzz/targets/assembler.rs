//! No text makes a front end panic, crash or hang, nor the predecoder on what it yields.
#![no_main]

mod predecode;

use vmfast::{Config, Engine, Language, Module};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let config = Config::new();
    for language in [Language::Vasm, Language::Wat] {
        match Module::from_source(&Engine::new(&config), language, "input", text) {
            Ok(module) => predecode::exports(&config, &module),
            Err(error) => assert!(error.to_string().contains("input"), "no file in: {error}"),
        }
    }
});
