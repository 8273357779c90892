//! Reading and changing the attributes of a file, by descriptor or by path.

use std::time::{Duration, UNIX_EPOCH};

use cap_fs_ext::{DirExt, SystemTimeSpec};
use cap_std::fs::{Metadata, MetadataExt};
use cap_std::time::SystemTime;
use rustix::fs::{FileType, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};

use super::{Bytes, Errno, Out, Resource, Result, Wasi, abi, clock, ensure, path, rights};

const FILESTAT_BYTES: usize = 64;

pub fn fd_filestat_get(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    out: Out<FILESTAT_BYTES>,
) -> Result {
    let metadata = match &wasi.table.get(fd, rights::FD_FILESTAT_GET)?.resource {
        Resource::File(file) => Some(Metadata::from_file(file)),
        Resource::Directory(directory) => Some(directory.dir.dir_metadata()),
        Resource::Stream(stream) => {
            stream.host_fd().map(|host| Metadata::from_file(&host.try_clone_to_owned()?.into()))
        }
    };
    out.put(memory, metadata.transpose()?.as_ref().map_or([0; FILESTAT_BYTES], filestat));
    Ok(())
}

pub fn path_filestat_get(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    lookup: u32,
    name: Bytes,
    out: Out<FILESTAT_BYTES>,
) -> Result {
    let dir = wasi.table.dir(fd, rights::PATH_FILESTAT_GET)?;
    let name = name.path(memory)?;
    let metadata = if path::follows_symlink(lookup, name)? {
        dir.metadata(name)?
    } else {
        dir.symlink_metadata(name)?
    };
    out.put(memory, filestat(&metadata));
    Ok(())
}

fn filestat(metadata: &Metadata) -> [u8; FILESTAT_BYTES] {
    abi::record([
        metadata.dev(),
        metadata.ino(),
        abi::filetype(FileType::from_raw_mode(metadata.mode() as _)).into(),
        metadata.nlink(),
        metadata.size(),
        abi::timestamp(metadata.atime(), metadata.atime_nsec()),
        abi::timestamp(metadata.mtime(), metadata.mtime_nsec()),
        abi::timestamp(metadata.ctime(), metadata.ctime_nsec()),
    ])
}

pub fn fd_filestat_set_size(wasi: &mut Wasi, _: &mut [u8], fd: u32, size: u64) -> Result {
    Ok(rustix::fs::ftruncate(wasi.table.host_fd(fd, rights::FD_FILESTAT_SET_SIZE)?, size)?)
}

pub fn fd_filestat_set_times(
    wasi: &mut Wasi,
    _: &mut [u8],
    fd: u32,
    accessed: u64,
    modified: u64,
    flags: u32,
) -> Result {
    let [last_access, last_modification] =
        NewTime::decode(accessed, modified, flags)?.map(NewTime::timespec);
    let host = wasi.table.host_fd(fd, rights::FD_FILESTAT_SET_TIMES)?;
    Ok(rustix::fs::futimens(host, &Timestamps { last_access, last_modification })?)
}

pub fn path_filestat_set_times(
    wasi: &mut Wasi,
    memory: &mut [u8],
    fd: u32,
    lookup: u32,
    name: Bytes,
    accessed: u64,
    modified: u64,
    flags: u32,
) -> Result {
    let [accessed, modified] = NewTime::decode(accessed, modified, flags)?.map(NewTime::spec);
    let dir = wasi.table.dir(fd, rights::PATH_FILESTAT_SET_TIMES)?;
    // Not `set_times`, which opens the file for writing, and so would block on a pipe.
    let name = path::resolve(dir, lookup, name.path(memory)?)?;
    Ok(dir.set_symlink_times(name, accessed, modified)?)
}

#[derive(Clone, Copy)]
enum NewTime {
    Unchanged,
    At(u64),
    Now,
}

impl NewTime {
    /// `flags` has two bits for the access time, and then two for the modification time.
    fn decode(accessed: u64, modified: u64, flags: u32) -> Result<[Self; 2]> {
        ensure(flags >> 4 == 0, Errno::INVAL)?;
        let decode = |time, bits| match bits & 0b11 {
            0b00 => Ok(Self::Unchanged),
            0b01 => Ok(Self::At(time)),
            0b10 => Ok(Self::Now),
            _ => Err(Errno::INVAL),
        };
        Ok([decode(accessed, flags)?, decode(modified, flags >> 2)?])
    }

    fn timespec(self) -> Timespec {
        match self {
            Self::Unchanged => Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
            Self::At(time) => clock::timespec(time),
            Self::Now => Timespec { tv_sec: 0, tv_nsec: UTIME_NOW },
        }
    }

    fn spec(self) -> Option<SystemTimeSpec> {
        match self {
            Self::Unchanged => None,
            Self::At(time) => {
                Some(SystemTime::from_std(UNIX_EPOCH + Duration::from_nanos(time)).into())
            }
            Self::Now => Some(SystemTimeSpec::SymbolicNow),
        }
    }
}
