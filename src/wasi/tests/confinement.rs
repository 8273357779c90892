//! No path leads out of a preopened directory.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::*;

/// A guest confined to `jail`, which lies beside `secret`, `link` and `empty`.
fn jailed() -> (Guest, TempDir) {
    let outside = TempDir::new().unwrap();
    let jail = outside.path().join("jail");
    fs::create_dir_all(jail.join("sub")).unwrap();
    fs::create_dir(outside.path().join("empty")).unwrap();
    fs::write(outside.path().join("secret"), "secret").unwrap();
    fs::write(jail.join("file"), "inside").unwrap();
    symlink("secret", outside.path().join("link")).unwrap();
    symlink("..", jail.join("up")).unwrap();
    symlink(outside.path(), jail.join("absolute")).unwrap();
    symlink("../secret", jail.join("to_secret")).unwrap();
    symlink("../new", jail.join("to_new")).unwrap();
    (Guest::new(Wasi::new().preopen_dir(jail, "/").unwrap()), outside)
}

/// The calls that can follow a symbolic link at the end of `path`.
fn assert_not_followed(guest: &mut Guest, path: &str) {
    let (root, follow, zero) = (Word(ROOT), Word(FOLLOW), Word(0));
    assert_eq!(guest.open(path, 0, rights::FD_READ, 0), Err(Errno::PERM), "{path}");
    assert_refused(guest, "path_filestat_get", &[root, follow, Text(path), Word(RESULT)]);
    assert_refused(
        guest,
        "path_filestat_set_times",
        &[root, follow, Text(path), zero, zero, Word(5)],
    );
    assert_refused(guest, "path_link", &[root, follow, Text(path), root, Text("stolen")]);
}

fn assert_refused(guest: &mut Guest, name: &str, args: &[Arg]) {
    assert_eq!(guest.call_with(name, args), Err(Errno::PERM), "{name} {args:?}");
}

fn assert_untouched(outside: &TempDir) {
    let secret = outside.path().join("secret");
    assert_eq!(fs::read_dir(outside).unwrap().count(), 4);
    assert_eq!(fs::read(&secret).unwrap(), b"secret");
    assert_eq!(secret.metadata().unwrap().nlink(), 1);
    assert_ne!(secret.metadata().unwrap().mtime(), 0);
    assert_ne!(outside.path().metadata().unwrap().mtime(), 0);
}

#[test]
fn every_path_call_refuses_every_way_out() {
    let (mut guest, outside) = jailed();
    let (root, zero, file) = (Word(ROOT), Word(0), Text("file"));
    for way_out in ["..", "sub/../..", "up", "absolute", outside.path().to_str().unwrap()] {
        let names = ["secret", "link", "empty", "new", ""].map(|name| format!("{way_out}/{name}"));
        let [secret, link, empty, new, parent] = names.each_ref().map(|name| Text(name));
        assert_not_followed(&mut guest, &names[0]);
        assert_not_followed(&mut guest, way_out);
        assert_eq!(guest.create(&names[3]), Err(Errno::PERM));
        let calls: [(_, &[Arg]); _] = [
            ("path_create_directory", &[root, new]),
            ("path_remove_directory", &[root, empty]),
            ("path_unlink_file", &[root, secret]),
            ("path_rename", &[root, secret, root, Text("stolen")]),
            ("path_rename", &[root, file, root, secret]),
            ("path_link", &[root, zero, secret, root, Text("stolen")]),
            ("path_link", &[root, zero, file, root, new]),
            ("path_symlink", &[file, root, new]),
            ("path_readlink", &[root, link, Word(BUFFER), Word(64), Word(RESULT)]),
            ("path_filestat_get", &[root, zero, secret, Word(RESULT)]),
            ("path_filestat_get", &[root, zero, parent, Word(RESULT)]),
            ("path_filestat_set_times", &[root, zero, secret, zero, zero, Word(5)]),
            ("path_filestat_set_times", &[root, zero, parent, zero, zero, Word(5)]),
        ];
        for (name, args) in calls {
            assert_refused(&mut guest, name, args);
        }
    }
    assert_untouched(&outside);
}

#[test]
fn a_last_symlink_is_not_followed_out() {
    let (mut guest, outside) = jailed();
    guest.call_with("path_symlink", &[Text("../secret"), Word(ROOT), Text("own")]).unwrap();
    for link in ["to_secret", "own"] {
        assert_not_followed(&mut guest, link);
        assert_eq!(guest.open(link, oflags::TRUNC, rights::FD_WRITE, 0), Err(Errno::PERM));
    }
    assert_eq!(guest.create("to_new"), Err(Errno::PERM));
    assert_untouched(&outside);
}

#[test]
fn absolute_symlinks_are_neither_made_nor_read() {
    let (mut guest, _outside) = jailed();
    assert_refused(&mut guest, "path_symlink", &[Text("/"), Word(ROOT), Text("root")]);
    let args = [Word(ROOT), Text("absolute"), Word(BUFFER), Word(64), Word(RESULT)];
    assert_refused(&mut guest, "path_readlink", &args);
}

#[test]
fn paths_that_stay_inside_work() {
    let (mut guest, _outside) = jailed();
    let root = Word(ROOT);
    guest.call_with("path_symlink", &[Text("../file"), root, Text("sub/soft")]).unwrap();
    guest
        .call_with("path_link", &[root, Word(FOLLOW), Text("sub/soft"), root, Text("hard")])
        .unwrap();
    for path in ["sub/../file", "sub/soft", "hard"] {
        let fd = guest.open(path, 0, rights::FD_READ, 0).unwrap();
        assert_eq!(guest.read(fd).unwrap(), b"inside");
    }
}
