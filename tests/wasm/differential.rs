//! Generated modules behave alike on every back end and on wasmi.
//!
//! `VMFAST_MODULES` sets how many are tried, and `VMFAST_SEED` the seed of the first. A module
//! depends on its seed alone. `VMFAST_CORPUS` names a directory to save them in.

use std::path::Path;

use crate::oracle;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

#[test]
fn generated_modules_behave_alike_everywhere() {
    let (first, count) = (setting("VMFAST_SEED", 0), setting("VMFAST_MODULES", 500));
    let mut returns = 0;
    for seed in first..first + count {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut entropy = vec![0; rng.usize(500..8000)];
        rng.fill(&mut entropy);
        let Some(case) = oracle::generate(&entropy) else { continue };
        if let Some(dir) = std::env::var_os("VMFAST_CORPUS") {
            std::fs::write(Path::new(&dir).join(format!("{seed}.wasm")), &case.wasm).unwrap();
        }
        returns += std::panic::catch_unwind(|| oracle::check(&case))
            .unwrap_or_else(|_| panic!("repeat this with VMFAST_SEED={seed} VMFAST_MODULES=1"));
    }
    println!("{count} modules, {returns} calls that returned");
    assert!(count < 100 || returns as u64 > count, "the modules do little but trap");
}
