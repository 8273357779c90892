//! Bad arguments give an errno, and nothing else happens.

use super::*;

#[test]
fn pointers_outside_memory_are_faults() {
    let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new().arg("program").env("A", "b"));
    for bad in [MEMORY_BYTES - 1, MEMORY_BYTES, u32::MAX.into()] {
        let calls: [(_, &[u64]); _] = [
            ("args_get", &[bad, BUFFER]),
            ("environ_get", &[BUFFER, bad]),
            ("args_sizes_get", &[RESULT, bad]),
            ("clock_time_get", &[0, 0, bad]),
            ("random_get", &[bad, 2]),
            ("random_get", &[2, bad]),
            ("fd_write", &[1, bad, 1, RESULT]),
            ("fd_read", &[0, IOVECS, bad, RESULT]),
            ("fd_readdir", &[ROOT, BUFFER, bad, 0, RESULT]),
            ("fd_filestat_get", &[ROOT, bad]),
            ("path_create_directory", &[ROOT, bad, 2]),
            ("poll_oneoff", &[bad, BUFFER, 1, RESULT]),
            ("poll_oneoff", &[BUFFER, bad, 1, RESULT]),
        ];
        for (name, words) in calls {
            assert_eq!(guest.call(name, words), Err(Errno::FAULT), "{name} {words:?}");
        }
        assert_eq!(
            guest.transfer("fd_write", 1, &[(BUFFER, 1), (bad, 2)], None),
            Err(Errno::FAULT)
        );
    }
    assert_eq!(guest.call("random_get", &[MEMORY_BYTES - 2, 2]), Ok(()));
}

#[test]
fn a_bad_result_pointer_prevents_the_effect() {
    let (mut guest, dir) = Guest::in_temp_dir(Wasi::new());
    let (zero, create) = (Word(0), Word(oflags::CREAT.into()));
    let args = [Word(ROOT), zero, Text("file"), create, zero, zero, zero, Word(MEMORY_BYTES)];
    assert_eq!(guest.call_with("path_open", &args), Err(Errno::FAULT));
    assert!(!dir.path().join("file").exists());
}

#[test]
fn malformed_paths_are_refused() {
    let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new());
    assert_eq!(guest.create(&"./".repeat(3000)), Err(Errno::NAMETOOLONG));
    assert_eq!(guest.create("a\0b"), Err(Errno::INVAL));
    assert_eq!(guest.create(""), Err(Errno::NOENT));
}

#[test]
fn the_upper_half_of_an_i32_is_ignored() {
    let mut guest = Guest::new(Wasi::new());
    assert_eq!(guest.call("fd_fdstat_get", &[7 << 32 | 1, 7 << 32 | RESULT]), Ok(()));
}

#[test]
fn no_mix_of_extreme_arguments_panics() {
    const VALUES: [u64; 10] =
        [0, 1, 2, ROOT, 4, 8, MEMORY_BYTES - 4, MEMORY_BYTES, 1 << 63, u64::MAX];
    let mut seed = 1_u64;
    let mut pick = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        VALUES[(seed >> 33) as usize % VALUES.len()]
    };
    for syscall in SYSCALLS {
        let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new());
        guest.create("file").unwrap();
        for _ in 0..500 {
            // What one `poll_oneoff` wrote could read as a long timeout to the next.
            guest.store(0, &[0; 512]);
            let words: Vec<_> = syscall.params.iter().map(|_| pick()).collect();
            let result = (syscall.call)(&mut guest.wasi, &mut guest.memory, &words);
            assert_eq!(result.is_ok(), syscall.returns_errno);
        }
    }
}
