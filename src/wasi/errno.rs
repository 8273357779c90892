//! WASI's error numbers, and their translation from the host's.

use std::io::{self, ErrorKind};

use rustix::io::Errno as HostErrno;

pub(super) type Result<T = ()> = std::result::Result<T, Errno>;

/// Defines the errors that the host knows by the same name, and then the rest.
macro_rules! errnos {
    ($($name:ident = $number:literal),* ; $($own_name:ident = $own_number:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) struct Errno(pub u16);

        impl Errno {
            $(pub const $name: Self = Self($number);)*
            $(pub const $own_name: Self = Self($own_number);)*
        }

        impl From<HostErrno> for Errno {
            fn from(error: HostErrno) -> Self {
                match error {
                    $(HostErrno::$name => Self::$name,)*
                    // Equal to NOTSUP on Linux only, so it cannot be a pattern beside it.
                    _ if error == HostErrno::OPNOTSUPP => Self::NOTSUP,
                    _ => Self::IO,
                }
            }
        }
    };
}

errnos! {
    TOOBIG = 1, ACCESS = 2, AGAIN = 6, BADF = 8, BUSY = 10, CONNABORTED = 13, CONNRESET = 15,
    DEADLK = 16, DQUOT = 19, EXIST = 20, FAULT = 21, FBIG = 22, ILSEQ = 25, INTR = 27, INVAL = 28,
    IO = 29, ISDIR = 31, LOOP = 32, MFILE = 33, MLINK = 34, MSGSIZE = 35, NAMETOOLONG = 37,
    NFILE = 41, NOBUFS = 42, NODEV = 43, NOENT = 44, NOLCK = 46, NOMEM = 48, NOSPC = 51,
    NOSYS = 52, NOTCONN = 53, NOTDIR = 54, NOTEMPTY = 55, NOTSOCK = 57, NOTSUP = 58, NOTTY = 59,
    NXIO = 60, OVERFLOW = 61, PERM = 63, PIPE = 64, RANGE = 68, ROFS = 69, SPIPE = 70, STALE = 72,
    TIMEDOUT = 73, TXTBSY = 74, XDEV = 75;
    NOTCAPABLE = 76
}

impl Errno {
    /// The number that the guest sees for `result`: zero for success.
    pub fn code<T>(result: Result<T>) -> u16 {
        result.err().map_or(0, |errno| errno.0)
    }
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        if let Some(host) = HostErrno::from_io_error(&error) {
            return host.into();
        }
        match error.kind() {
            // This is how cap-std reports a path that leads out of its directory.
            ErrorKind::PermissionDenied => Self::PERM,
            ErrorKind::BrokenPipe => Self::PIPE,
            ErrorKind::Interrupted => Self::INTR,
            ErrorKind::InvalidInput => Self::INVAL,
            ErrorKind::NotFound => Self::NOENT,
            ErrorKind::StorageFull | ErrorKind::WriteZero => Self::NOSPC,
            ErrorKind::TimedOut => Self::TIMEDOUT,
            ErrorKind::Unsupported => Self::NOTSUP,
            ErrorKind::WouldBlock => Self::AGAIN,
            _ => Self::IO,
        }
    }
}

/// Fails with `errno` unless `condition` holds.
pub(super) fn ensure(condition: bool, errno: Errno) -> Result {
    if condition { Ok(()) } else { Err(errno) }
}
