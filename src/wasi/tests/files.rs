//! Positions, buffers, flags, attributes and descriptor numbers.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::*;

#[test]
fn appending_writes_at_the_end_and_moves_the_position_there() {
    let (mut guest, dir) = Guest::in_temp_dir(Wasi::new());
    fs::write(dir.path().join("log"), "12345").unwrap();
    let fd = guest.open("log", 0, rights::READ_WRITE, fdflags::APPEND).unwrap();
    let tell =
        |guest: &mut Guest| guest.call("fd_tell", &[fd, RESULT]).map(|()| guest.load64(RESULT));

    assert_eq!(tell(&mut guest), Ok(0));
    guest.write(fd, "67").unwrap();
    assert_eq!(tell(&mut guest), Ok(7));
    assert_eq!(guest.seek(fd, 1, whence::SET), Ok(1));
    guest.write(fd, "8").unwrap();
    assert_eq!(tell(&mut guest), Ok(8));
    assert_eq!(guest.seek(fd, -3, whence::END), Ok(5));
    assert_eq!(guest.read(fd).unwrap(), b"678");
    assert_eq!(guest.transfer("fd_pwrite", fd, &[(BUFFER, 2)], Some(0)), Ok(2));
    assert_eq!(tell(&mut guest), Ok(8));
}

#[test]
fn append_combines_with_truncate_and_can_be_turned_off() {
    let (mut guest, dir) = Guest::in_temp_dir(Wasi::new());
    fs::write(dir.path().join("log"), "stale").unwrap();
    let fd = guest.open("log", oflags::TRUNC, rights::FD_WRITE, fdflags::APPEND).unwrap();
    guest.write(fd, "abc").unwrap();
    guest.call("fd_fdstat_set_flags", &[fd, 0]).unwrap();
    guest.seek(fd, 0, whence::SET).unwrap();
    guest.write(fd, "X").unwrap();
    assert_eq!(fs::read(dir.path().join("log")).unwrap(), b"Xbc");
    assert_eq!(guest.read(fd), Err(Errno::BADF));
}

#[test]
fn buffers_are_filled_in_the_order_given() {
    let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new());
    let fd = guest.create("file").unwrap();
    guest.write(fd, "abcdef").unwrap();
    let backwards: Vec<_> = (0..6).rev().flat_map(|at| [(BUFFER, 0), (BUFFER + at, 1)]).collect();
    assert_eq!(guest.transfer("fd_pread", fd, &backwards, Some(0)), Ok(6));
    assert_eq!(guest.load(BUFFER, 6), b"fedcba");

    let overlapping = [(BUFFER + 1, 2), (BUFFER, 2)];
    assert_eq!(guest.transfer("fd_pread", fd, &overlapping, Some(0)), Ok(2));
    assert_eq!(guest.load(BUFFER, 3), b"fab");
    assert_eq!(guest.transfer("fd_write", fd, &[(BUFFER, 1); 1500], None), Ok(1024));
}

#[test]
fn the_open_file_limit_refuses_before_creating() {
    let (mut guest, dir) = Guest::in_temp_dir(Wasi::new().max_open_files(6));
    assert_eq!(guest.create("a"), Ok(4));
    assert_eq!(guest.create("b"), Ok(5));
    assert_eq!(guest.create("c"), Err(Errno::MFILE));
    assert!(!dir.path().join("c").exists());
    guest.call("fd_close", &[4]).unwrap();
    assert_eq!(guest.create("c"), Ok(4));
    guest.call("fd_renumber", &[5, 5]).unwrap();
    assert_eq!(guest.create("d"), Err(Errno::MFILE));
    guest.call("fd_renumber", &[5, 4]).unwrap();
    assert_eq!(guest.create("d"), Ok(5));
}

#[test]
fn allocating_grows_a_file_and_never_shrinks_it() {
    let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new());
    let fd = guest.create("file").unwrap();
    guest.call("fd_allocate", &[fd, 10, 90]).unwrap();
    guest.call("fd_allocate", &[fd, 0, 10]).unwrap();
    assert_eq!(guest.seek(fd, 0, whence::END), Ok(100));
    assert_eq!(guest.call("fd_allocate", &[fd, i64::MAX as u64, 1]), Err(Errno::FBIG));
}

#[test]
fn times_go_to_a_link_or_to_its_target() {
    let (mut guest, dir) = Guest::in_temp_dir(Wasi::new());
    let link = dir.path().join("link");
    guest.create("file").unwrap();
    symlink("file", &link).unwrap();
    for (lookup, seconds) in [(FOLLOW, 7), (0, 9)] {
        let time = Word(seconds * 1_000_000_000);
        let args = [Word(ROOT), Word(lookup), Text("link"), time, time, Word(5)];
        guest.call_with("path_filestat_set_times", &args).unwrap();
    }
    assert_eq!(link.metadata().unwrap().mtime(), 7);
    assert_eq!(link.symlink_metadata().unwrap().mtime(), 9);
}

#[test]
fn a_trailing_slash_means_a_directory() {
    let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new());
    let root = Word(ROOT);
    guest.create("file").unwrap();
    let stat = [root, Word(0), Text("file/"), Word(RESULT)];
    assert_eq!(guest.call_with("path_filestat_get", &stat), Err(Errno::NOTDIR));
    let rename = [root, Text("file"), root, Text("new/")];
    assert_eq!(guest.call_with("path_rename", &rename), Err(Errno::NOTDIR));
    guest.call_with("path_create_directory", &[root, Text("dir/")]).unwrap();
    guest.call_with("path_remove_directory", &[root, Text("dir//")]).unwrap();
}

#[test]
fn dropped_rights_stay_dropped_in_what_is_opened() {
    let (mut guest, _dir) = Guest::in_temp_dir(Wasi::new());
    guest.create("file").unwrap();
    guest.call("fd_fdstat_set_rights", &[ROOT, rights::PATH_OPEN, rights::FD_READ]).unwrap();
    assert_eq!(guest.create("other"), Err(Errno::NOTCAPABLE));
    assert_eq!(guest.open("file", 0, rights::FD_WRITE, 0), Err(Errno::NOTCAPABLE));
    let fd = guest.open("file", 0, rights::FD_READ | rights::FD_SEEK, 0).unwrap();
    assert_eq!(guest.seek(fd, 0, whence::END), Err(Errno::NOTCAPABLE));
}
