//! Reading a directory a little at a time.

use std::fs;

use super::super::listing::DIRENT_BYTES;
use super::*;

/// Holds one entry and part of the next.
const SMALL_BUFFER: u64 = 50;

fn thousand_files() -> (Guest, TempDir, Vec<String>) {
    let (guest, dir) = Guest::in_temp_dir(Wasi::new());
    let names: Vec<_> = (0..1000).map(|number| format!("file{number:04}")).collect();
    for name in &names {
        fs::write(dir.path().join(name), "").unwrap();
    }
    (guest, dir, names)
}

/// The whole entries that one call returns, each with the cookie of the next.
fn read_entries(guest: &mut Guest, cookie: u64, capacity: u64) -> Vec<(String, u64)> {
    guest.call("fd_readdir", &[ROOT, BUFFER, capacity, cookie, RESULT]).unwrap();
    let mut rest = guest.load(BUFFER, guest.load32(RESULT));
    std::iter::from_fn(|| {
        let (dirent, after) = rest.split_first_chunk::<DIRENT_BYTES>()?;
        let [next_cookie, _inode, length_and_type] = abi::words(dirent);
        let name;
        (name, rest) = after.split_at_checked(length_and_type as u32 as usize)?;
        Some((String::from_utf8(name.to_vec()).unwrap(), next_cookie))
    })
    .collect()
}

/// Lists as wasi-libc does, until a buffer comes back short. Leaves out `.` and `..`.
fn list(guest: &mut Guest, capacity: u64, mut visit: impl FnMut(&str)) -> Vec<String> {
    let (mut names, mut cookie) = (Vec::new(), 0);
    loop {
        for (name, next_cookie) in read_entries(guest, cookie, capacity) {
            cookie = next_cookie;
            if !name.starts_with('.') {
                visit(&name);
                names.push(name);
            }
        }
        if guest.load32(RESULT) < capacity {
            names.sort();
            return names;
        }
    }
}

#[test]
fn a_thousand_entries_are_each_listed_once() {
    let (mut guest, _dir, names) = thousand_files();
    for capacity in [32, SMALL_BUFFER, 4096, 40_000] {
        assert_eq!(list(&mut guest, capacity, |_| {}), names);
    }
}

#[test]
fn removing_entries_while_listing_skips_none() {
    let (mut guest, dir, names) = thousand_files();
    let remove = |name: &str| fs::remove_file(dir.path().join(name)).unwrap();
    assert_eq!(list(&mut guest, SMALL_BUFFER, remove), names);
    assert!(list(&mut guest, SMALL_BUFFER, |_| {}).is_empty());
}

#[test]
fn a_cookie_can_be_returned_to() {
    let (mut guest, _dir, _) = thousand_files();
    let all = read_entries(&mut guest, 0, 40_000);
    assert_eq!(all.len(), 1002);
    for index in [900, 3, 500] {
        assert_eq!(read_entries(&mut guest, all[index].1, SMALL_BUFFER)[0], all[index + 1]);
    }
    assert!(read_entries(&mut guest, u64::MAX, SMALL_BUFFER).is_empty());
}
