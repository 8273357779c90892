//! Calls on a descriptor itself: its number, flags, rights, name and listing.

use rustix::fs::FileType;

use super::{
    Bytes, Errno, Listing, Out, Resource, Result, Rights, Wasi, abi, ensure, fdflags, rights,
};

pub fn fd_close(wasi: &mut Wasi, _: &mut [u8], fd: u32) -> Result {
    wasi.table.remove(fd).map(drop)
}

pub fn fd_renumber(wasi: &mut Wasi, _: &mut [u8], from: u32, to: u32) -> Result {
    wasi.table.get(to, rights::NONE)?;
    let descriptor = wasi.table.remove(from)?;
    wasi.table.replace(to, descriptor);
    Ok(())
}

pub fn fd_fdstat_get(wasi: &mut Wasi, memory: &mut [u8], fd: u32, out: Out<24>) -> Result {
    let descriptor = wasi.table.get(fd, rights::NONE)?;
    let mut held = descriptor.rights;
    let filetype = match (&descriptor.resource, descriptor.host_fd()) {
        // wasi-libc asks this of the directory before every open, so it costs no host call.
        (Resource::Directory(_), _) => FileType::Directory,
        (_, None) => FileType::Unknown,
        (_, Some(host)) => {
            let filetype = FileType::from_raw_mode(rustix::fs::fstat(host)?.st_mode);
            // To a guest's `isatty`, a terminal is a character device without a position.
            if filetype == FileType::CharacterDevice && rustix::termios::isatty(host) {
                held &= !rights::POSITION;
            }
            filetype
        }
    };
    let type_and_flags = u64::from(abi::filetype(filetype)) | u64::from(descriptor.flags) << 16;
    out.put(memory, abi::record([type_and_flags, held, descriptor.inheritable]));
    Ok(())
}

pub fn fd_fdstat_set_flags(wasi: &mut Wasi, _: &mut [u8], fd: u32, flags: u32) -> Result {
    ensure(flags & !fdflags::ALL == 0, Errno::INVAL)?;
    let changed = flags ^ wasi.table.get(fd, rights::NONE)?.flags;
    if changed == 0 {
        return Ok(());
    }
    let descriptor = wasi.table.get_mut(fd, rights::FD_FDSTAT_SET_FLAGS)?;
    if let Resource::File(file) = &descriptor.resource {
        // Linux would ignore a change to the other flags in silence.
        ensure(changed & !(fdflags::APPEND | fdflags::NONBLOCK) == 0, Errno::NOTSUP)?;
        rustix::fs::fcntl_setfl(file, fdflags::to_host(flags))?;
    } else {
        // The host's standard input keeps its own flags: `fd_read` emulates this one.
        ensure(changed == fdflags::NONBLOCK, Errno::NOTSUP)?;
    }
    descriptor.flags = flags;
    Ok(())
}

pub fn fd_fdstat_set_rights(
    wasi: &mut Wasi,
    _: &mut [u8],
    fd: u32,
    kept: Rights,
    inheritable: Rights,
) -> Result {
    let descriptor = wasi.table.get_mut(fd, rights::NONE)?;
    let gained = (kept & !descriptor.rights) | (inheritable & !descriptor.inheritable);
    ensure(gained == rights::NONE, Errno::NOTCAPABLE)?;
    descriptor.rights = kept;
    descriptor.inheritable = inheritable;
    Ok(())
}

pub fn fd_prestat_get(wasi: &mut Wasi, memory: &mut [u8], fd: u32, out: Out<8>) -> Result {
    // The low half is the tag, and zero means a directory.
    out.put(memory, abi::record([(preopened_name(wasi, fd)?.len() as u64) << 32]));
    Ok(())
}

pub fn fd_prestat_dir_name(wasi: &mut Wasi, memory: &mut [u8], fd: u32, buffer: Bytes) -> Result {
    let name = preopened_name(wasi, fd)?;
    ensure(buffer.fill_from(memory, name) == name.len(), Errno::NAMETOOLONG)
}

fn preopened_name(wasi: &Wasi, fd: u32) -> Result<&[u8]> {
    match &wasi.table.get(fd, rights::NONE)?.resource {
        Resource::Directory(directory) => directory.preopened_as.as_deref().ok_or(Errno::BADF),
        _ => Err(Errno::BADF),
    }
}

/// Fills the buffer to its last byte, even in mid-entry: anything less tells the guest that the
/// directory has ended.
pub fn fd_readdir(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    buffer: Bytes,
    cookie: u64,
    used: Out<4>,
) -> Result {
    let Resource::Directory(directory) = &mut wasi.table.get_mut(fd, rights::FD_READDIR)?.resource
    else {
        return Err(Errno::NOTDIR);
    };
    let listing = match &mut directory.listing {
        Some(listing) if cookie != 0 => listing,
        // Starting again must show the directory as it is now.
        stale => stale.insert(Box::new(Listing::new(&directory.dir)?)),
    };
    let length = buffer.fill_from(memory, listing.entries(cookie, buffer.range().len())?);
    used.put_size(memory, length)
}
