//! Images that are damaged, dishonest, older or newer.

use vmfast::*;

use crate::support::{CODE, METHODS, build, dir_with, section, seeded, vmfast, word};

const SAMPLE: &str = include_str!("../../bytecode/machine.vasm");

/// Gives a changed image the right checksum, so that the change reaches the verifier.
fn resealed(mut image: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&image[16..]);
    image[12..16].copy_from_slice(&checksum.to_le_bytes());
    image
}

fn patched(image: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    let mut image = image.to_vec();
    image[at..at + bytes.len()].copy_from_slice(bytes);
    resealed(image)
}

#[track_caller]
fn assert_refused(image: Vec<u8>, message: &str) {
    let error = Module::from_image(&Engine::default(), image).unwrap_err().to_string();
    assert!(error.contains(message) && !error.contains('\n'), "{error}");
}

#[test]
fn every_truncation_is_called_one() {
    let image = build(SAMPLE);
    assert_refused(Vec::new(), "empty");
    (1..image.len()).for_each(|size| assert_refused(image[..size].to_vec(), "truncated"));
}

#[test]
fn every_flipped_bit_is_noticed() {
    let image = build(SAMPLE);
    for bit in 0..8 * image.len() {
        let mut image = image.clone();
        image[bit / 8] ^= 1 << (bit % 8);
        assert_refused(image, "");
    }
}

#[test]
fn a_newer_image_is_called_one() {
    let image = build(SAMPLE);
    assert_refused(patched(&image, 4, &[2]), "format version 2, and needs a newer vmfast");
    let lines_entry = 20 + 12 * (word(&image, 16) - 1);
    assert_refused(patched(&image, lines_entry, &[99]), "unknown section 0x63");
    let files_entry = lines_entry - 12;
    let with_optional = patched(&image, files_entry, &[99, 0, 0, 0x80]);
    assert!(Module::from_image(&Engine::default(), with_optional).is_ok());
}

#[test]
fn the_stored_max_stack_is_checked() {
    let image = build(include_str!("../../bytecode/count.vasm"));
    for wrong in [1, 3] {
        let image = patched(&image, section(&image, METHODS).start + 8, &[wrong]);
        assert_refused(image, &format!("in main: its max stack is 2, but the image says {wrong}"));
    }
}

#[test]
fn wrong_code_is_refused() {
    let image = build(".func f(i32) | nop | nop | nop | nop | nop | ret | .end");
    for (code, message) in [
        (&[0x0C, 9][..], "no instruction 9"),
        (&[0x20, 1], "no local 1"),
        (&[0x23, 0], "no global 0"),
        (&[0x10, 1], "no function 1"),
        (&[0x42, 0], "no constant 0"),
        (&[0x3F], "no memory"),
        (&[0xD2], "unknown opcode 0xd2"),
        (&[0x20, 0, 0x50], "expected [i64]"),
        (&[0x20, 0, 0x0C, 0], "stacks differ"),
        (&[0x20, 0, 1, 1, 0x0E, 0], "past the end"),
        (&[0x0E, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F], "end-of-file"),
    ] {
        assert_refused(patched(&image, section(&image, CODE).start, code), message);
    }
}

#[test]
fn records_cannot_share_bytes() {
    let image = build(".func f() | ret | nop | .end | .func g() | ret | .end");
    assert_refused(patched(&image, section(&image, METHODS).start + 28, &[2]), "overlap");
}

/// What loads is also predecoded and disassembled. It is not run, as it may loop for ever.
#[test]
fn corruptions_never_panic() {
    let (image, dir) = (build(SAMPLE), dir_with(""));
    let mut random = seeded(1);
    let mut accepted = 0;
    for round in 0..10_000 {
        let part = if round % 2 == 0 { section(&image, CODE) } else { 16..image.len() };
        let mut image = image.clone();
        for _ in 0..=random(3) {
            let byte = [random(256) as u8, random(8) as u8, image[part.start + random(part.len())]];
            image[part.start + random(part.len())] = byte[random(3)];
        }
        let image = resealed(image);
        if let Err(error) = Module::from_image(&Engine::default(), image.clone()) {
            assert!(!error.to_string().contains('\n'), "{error}");
            continue;
        }
        accepted += 1;
        if accepted % 16 == 0 {
            std::fs::write(dir.path().join("a.vmi"), image).unwrap();
            for command in ["check a.vmi", "disasm a.vmi"] {
                assert_eq!(vmfast(dir.path(), command, "").err, "", "round {round}");
            }
        }
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn code_that_changes_under_the_mapping_is_verified_again() {
    use std::os::unix::fs::FileExt;
    let (image, dir) = (build(".func main() | nop | ret | .end"), dir_with(""));
    let (path, engine) = (dir.path().join("a.vmi"), Engine::default());
    std::fs::write(&path, &image).unwrap();
    let module = Module::from_file(&engine, &path).unwrap();
    let file = std::fs::OpenOptions::new().write(true).open(&path).unwrap();
    file.write_at(&[0x1A], section(&image, CODE).start as u64).unwrap();
    let mut store = Store::new(&engine, ());
    let instance = Linker::new().instantiate(&mut store, &module).unwrap();
    let error =
        instance.get_func(&store, "main").unwrap().call(&mut store, &[], &mut []).unwrap_err();
    assert!(error.to_string().contains("too few values"), "{error}");
}

/// `version1.vmi` was built from `version1.vasm`, and must never be built again.
#[test]
fn an_image_of_version_1_still_runs() {
    let ran = vmfast(env!("CARGO_MANIFEST_DIR").as_ref(), "run tests/vasm/version1.vmi", "");
    assert_eq!(ran.out, "version 1\n-5000000000\n0.75\n");
    assert!(ran.err.contains("main at version1.vasm:"), "{}", ran.err);
}
