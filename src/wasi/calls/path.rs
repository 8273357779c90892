//! Calls that make, move and remove names, and the rules for a path's last component.
//!
//! A guest's path only ever goes to a [`Dir`], which refuses one that leads outside.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use cap_std::fs::Dir;

use super::{Bytes, Errno, Out, Result, Wasi, abi, ensure, rights};

pub fn path_create_directory(wasi: &mut Wasi, memory: &mut [u8], fd: u32, name: Bytes) -> Result {
    Ok(wasi.table.dir(fd, rights::PATH_CREATE_DIRECTORY)?.create_dir(name.path(memory)?)?)
}

pub fn path_remove_directory(wasi: &mut Wasi, memory: &mut [u8], fd: u32, name: Bytes) -> Result {
    let dir = wasi.table.dir(fd, rights::PATH_REMOVE_DIRECTORY)?;
    Ok(dir.remove_dir(without_trailing_slashes(name.path(memory)?))?)
}

pub fn path_unlink_file(wasi: &mut Wasi, memory: &mut [u8], fd: u32, name: Bytes) -> Result {
    Ok(wasi.table.dir(fd, rights::PATH_UNLINK_FILE)?.remove_file(name.path(memory)?)?)
}

pub fn path_rename(
    wasi: &mut Wasi,
    memory: &mut [u8],
    old_fd: u32,
    old: Bytes,
    new_fd: u32,
    new: Bytes,
) -> Result {
    let old_dir = wasi.table.dir(old_fd, rights::PATH_RENAME_SOURCE)?;
    let new_dir = wasi.table.dir(new_fd, rights::PATH_RENAME_TARGET)?;
    let (old, new) = (old.path(memory)?, new.path(memory)?);
    let source = without_trailing_slashes(old);
    // cap-std ignores a slash after the new name, which only a directory may be given.
    if has_trailing_slash(old) || has_trailing_slash(new) {
        ensure(old_dir.symlink_metadata(source)?.is_dir(), Errno::NOTDIR)?;
    }
    Ok(old_dir.rename(source, new_dir, new)?)
}

pub fn path_link(
    wasi: &mut Wasi,
    memory: &mut [u8],
    old_fd: u32,
    lookup: u32,
    old: Bytes,
    new_fd: u32,
    new: Bytes,
) -> Result {
    let old_dir = wasi.table.dir(old_fd, rights::PATH_LINK_SOURCE)?;
    let new_dir = wasi.table.dir(new_fd, rights::PATH_LINK_TARGET)?;
    let old = resolve(old_dir, lookup, old.path(memory)?)?;
    Ok(old_dir.hard_link(old, new_dir, new.path(memory)?)?)
}

pub fn path_symlink(
    wasi: &mut Wasi,
    memory: &mut [u8],
    target: Bytes,
    fd: u32,
    name: Bytes,
) -> Result {
    let dir = wasi.table.dir(fd, rights::PATH_SYMLINK)?;
    Ok(dir.symlink(target.path(memory)?, name.path(memory)?)?)
}

pub fn path_readlink(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    name: Bytes,
    buffer: Bytes,
    used: Out<4>,
) -> Result {
    let target = wasi.table.dir(fd, rights::PATH_READLINK)?.read_link(name.path(memory)?)?;
    let length = buffer.fill_from(memory, target.as_os_str().as_bytes());
    used.put_size(memory, length)
}

/// Whether a symbolic link at the end of `path` is followed. After a slash it always is.
pub(super) fn follows_symlink(lookup: u32, path: &Path) -> Result<bool> {
    ensure(lookup & !abi::LOOKUP_SYMLINK_FOLLOW == 0, Errno::INVAL)?;
    let ends_in_dot = path.as_os_str().as_bytes().ends_with(b"/.");
    Ok(lookup == abi::LOOKUP_SYMLINK_FOLLOW || has_trailing_slash(path) || ends_in_dot)
}

/// The path to give an operation that never follows a last symbolic link, so that it obeys `lookup`.
pub(super) fn resolve<'a>(dir: &Dir, lookup: u32, path: &'a Path) -> Result<Cow<'a, Path>> {
    if follows_symlink(lookup, path)? && dir.symlink_metadata(path)?.is_symlink() {
        Ok(dir.canonicalize(path)?.into())
    } else {
        Ok(path.into())
    }
}

fn has_trailing_slash(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b"/")
}

/// The root keeps its slash, and so is still refused as absolute.
fn without_trailing_slashes(path: &Path) -> &Path {
    let bytes = path.as_os_str().as_bytes();
    let last = bytes.iter().rposition(|&byte| byte != b'/');
    last.map_or(path, |last| Path::new(OsStr::from_bytes(&bytes[..=last])))
}
