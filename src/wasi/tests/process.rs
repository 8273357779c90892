//! What a guest starts with, its standard streams, and how it ends.

use std::fs;

use super::super::stream::Stream;
use super::*;

fn with_host_stdout(host: BorrowedFd<'static>) -> Guest {
    Guest::new(Wasi::new().with_stream(STDOUT, Stream::HostOutput(host)))
}

#[test]
fn the_table_is_complete() {
    use Param::{I32, I64};

    assert_eq!(SYSCALLS.len(), 46);
    assert_eq!(syscall("path_open").params, [I32, I32, I32, I32, I32, I64, I64, I32, I32]);
    assert_eq!((syscall("proc_exit").call)(&mut Wasi::new(), &mut [], &[u64::MAX]), Err(Exit(-1)));
}

#[test]
fn a_wasi_can_move_between_threads() {
    let wasi = Wasi::new();
    std::thread::spawn(move || drop(wasi)).join().unwrap();
}

#[test]
fn nothing_is_inherited_by_default() {
    let mut guest = Guest::new(Wasi::new());
    for name in ["args_sizes_get", "environ_sizes_get"] {
        guest.store(RESULT, &[0xff; 8]);
        guest.call(name, &[RESULT, RESULT + 4]).unwrap();
        assert_eq!(guest.load64(RESULT), 0);
    }
    assert_eq!(guest.call("fd_prestat_get", &[ROOT, RESULT]), Err(Errno::BADF));
    assert_eq!(guest.open(".", 0, rights::FD_READ, 0), Err(Errno::BADF));
    assert_eq!(guest.read(STDIN).unwrap(), b"");
    assert_eq!(guest.write(STDOUT, "lost"), Ok(4));
    for fd in [STDIN, STDOUT, STDERR] {
        assert!(guest.wasi.table.host_fd(fd, rights::NONE).is_err());
    }
}

#[test]
fn a_variable_set_again_is_replaced() {
    let mut guest = Guest::new(Wasi::new().env("A", "old").env("AB", "").env("A", "new"));
    guest.call("environ_get", &[RESULT, BUFFER]).unwrap();
    assert_eq!(guest.load(BUFFER, 10), b"AB=\0A=new\0");
    assert_eq!([guest.load32(RESULT), guest.load32(RESULT + 4)], [BUFFER, BUFFER + 4]);
}

#[test]
fn the_host_shares_the_streams_that_the_guest_has_now() {
    let (stdout, stderr) = (Capture::default(), Capture::default());
    let mut guest =
        Guest::new(Wasi::new().stdin(&b"input"[..]).stdout(stdout.clone()).stderr(stderr.clone()));
    assert_eq!(guest.wasi.read_stdin(&mut [0; 2]).unwrap(), 2);
    assert_eq!(guest.read(STDIN).unwrap(), b"put");

    assert_eq!(guest.transfer("fd_write", 1, &[(BUFFER + 2, 1), (BUFFER, 2)], None), Ok(3));
    guest.wasi.write_stdout(&mut &b"!"[..]).unwrap();
    guest.call("fd_renumber", &[STDERR.into(), STDOUT.into()]).unwrap();
    guest.wasi.write_stdout(&mut &b"moved"[..]).unwrap();
    assert_eq!([stdout.bytes(), stderr.bytes()], [&b"tpu!"[..], b"moved"]);

    guest.call("fd_close", &[STDOUT.into()]).unwrap();
    assert!(guest.wasi.write_stdout(&mut &b"closed"[..]).is_err());
}

#[test]
fn a_full_writer_reports_its_progress_and_then_the_error() {
    let mut guest = Guest::new(Wasi::new().stdout(io::Cursor::new([0; 3])));
    assert_eq!(guest.write(STDOUT, "abcde"), Ok(3));
    assert_eq!(guest.write(STDOUT, "de"), Err(Errno::NOSPC));
}

#[test]
fn the_hosts_output_can_only_be_added_to() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let host = keep_open(file.reopen().unwrap());
    let mut guest = with_host_stdout(host);
    let fd = STDOUT.into();
    guest.write(fd, "kept").unwrap();
    assert_eq!(guest.call("fd_filestat_set_size", &[fd, 0]), Err(Errno::NOTCAPABLE));
    assert_eq!(
        guest.call("fd_fdstat_set_flags", &[fd, fdflags::NONBLOCK.into()]),
        Err(Errno::NOTCAPABLE)
    );
    assert_eq!(guest.seek(fd, 0, whence::SET), Err(Errno::SPIPE));
    assert_eq!(guest.transfer("fd_pwrite", fd, &[(BUFFER, 1)], Some(1)), Err(Errno::SPIPE));
    guest.call("fd_close", &[fd]).unwrap();
    rustix::io::write(host, b"!").unwrap();
    assert_eq!(fs::read(&file).unwrap(), b"kept!");
}

#[test]
fn a_closed_pipe_is_an_errno() {
    let writer = keep_open(io::pipe().unwrap().1);
    let mut guest = with_host_stdout(writer);
    assert_eq!(guest.write(STDOUT, "lost"), Err(Errno::PIPE));
}

#[test]
fn sockets_and_signals_are_refused() {
    let mut guest = Guest::new(Wasi::new());
    assert_eq!(guest.call("sock_shutdown", &[STDOUT.into(), 1]), Err(Errno::NOTSOCK));
    assert_eq!(guest.call("sock_accept", &[9, 0, RESULT]), Err(Errno::BADF));
    assert_eq!(guest.call("proc_raise", &[9]), Err(Errno::NOTSUP));
}
