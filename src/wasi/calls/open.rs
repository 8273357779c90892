//! Opening a file or directory.

use std::fs::File;
use std::path::Path;

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, FileTypeExt, OpenOptions, OpenOptionsExt};
use rustix::fs::{FileType, OFlags};

use super::{
    Bytes, Descriptor, Errno, Out, Result, Rights, Wasi, ensure, fdflags, oflags, path, rights,
    stoppable,
};
use crate::runtime::Alarm;

/// Of the `requested` rights only reading and writing count, and the new descriptor gets all the
/// others that its directory passes on. Toolchains ask for too few, as other runtimes allow that.
pub fn path_open(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    lookup: u32,
    name: Bytes,
    how: u32,
    requested: Rights,
    _inheritable: Rights,
    flags: u32,
    out: Out<4>,
) -> Result {
    ensure(how & !oflags::ALL == 0 && flags & !fdflags::ALL == 0, Errno::INVAL)?;
    let [create, only_directory, exclusive, truncate] =
        [oflags::CREAT, oflags::DIRECTORY, oflags::EXCL, oflags::TRUNC].map(|flag| how & flag != 0);
    ensure(!(only_directory && (create || truncate)), Errno::INVAL)?;

    let mut needed = rights::PATH_OPEN;
    if create {
        needed |= rights::PATH_CREATE_FILE;
    }
    if truncate {
        needed |= rights::PATH_FILESTAT_SET_SIZE;
    }
    let dir = wasi.table.dir(fd, needed)?;
    let inherited = wasi.table.get(fd, rights::NONE)?.inheritable;
    let access = requested & rights::READ_WRITE;
    ensure(access & !inherited == rights::NONE, Errno::NOTCAPABLE)?;
    wasi.table.ensure_room()?;

    // These are raw flags because `OpenOptions` refuses combinations that POSIX allows, such as
    // creating a file to read it, or truncating one to append to it.
    let mut host_flags = fdflags::to_host(flags) | OFlags::NOCTTY;
    host_flags.set(OFlags::CREATE, create);
    host_flags.set(OFlags::EXCL, create && exclusive);
    host_flags.set(OFlags::TRUNC, truncate);
    if only_directory {
        // The type is checked after opening, which must not wait if this is a pipe.
        host_flags |= OFlags::NONBLOCK;
    }
    let name = name.path(memory)?;
    let follow = path::follows_symlink(lookup, name)?;
    let write = access & rights::FD_WRITE != 0 || truncate;
    let mut options = OpenOptions::new();
    options.read(access & rights::FD_READ != 0 || !write).write(write).follow(if follow {
        FollowSymlinks::Yes
    } else {
        FollowSymlinks::No
    });
    let file = open(dir, name, &mut options, host_flags, &wasi.alarm)?;

    // What opened for writing is no directory, which saves asking.
    let is_directory =
        !write && FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode).is_dir();
    let descriptor = if is_directory {
        Descriptor::directory(file, None, inherited)
    } else {
        ensure(!only_directory, Errno::NOTDIR)?;
        Descriptor::file(file, flags, (inherited & !rights::READ_WRITE) | access)
    };
    out.put(memory, wasi.table.insert(descriptor).to_le_bytes());
    Ok(())
}

/// Opening a FIFO waits for its other end, where no alarm could stop it. So under an alarm a writer
/// tries again and again, and a reader does its waiting when it reads.
fn open(
    dir: &Dir,
    name: &Path,
    options: &mut OpenOptions,
    flags: OFlags,
    alarm: &Alarm,
) -> Result<File> {
    let mut attempt = |flags: OFlags| -> Result<File> {
        Ok(dir.open_with(name, options.custom_flags(flags.bits() as _))?.into_std())
    };
    if !alarm.is_set() || flags.contains(OFlags::NONBLOCK) {
        return attempt(flags);
    }
    let is_fifo = || dir.metadata(name).is_ok_and(|found| found.file_type().is_fifo());
    let file = loop {
        match attempt(flags | OFlags::NONBLOCK) {
            Err(Errno::NXIO) if is_fifo() => stoppable::check(alarm)?,
            outcome => break outcome?,
        }
        std::thread::sleep(stoppable::TICK);
    };
    rustix::fs::fcntl_setfl(&file, flags)?;
    Ok(file)
}
