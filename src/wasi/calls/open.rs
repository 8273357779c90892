//! Opening a file or directory.

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{OpenOptions, OpenOptionsExt};
use rustix::fs::{FileType, OFlags};

use super::{
    Bytes, Descriptor, Errno, Out, Result, Rights, Wasi, ensure, fdflags, oflags, path, rights,
};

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
    options
        .read(access & rights::FD_READ != 0 || !write)
        .write(write)
        .follow(if follow { FollowSymlinks::Yes } else { FollowSymlinks::No })
        .custom_flags(host_flags.bits() as _);
    let file = dir.open_with(name, &options)?.into_std();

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
