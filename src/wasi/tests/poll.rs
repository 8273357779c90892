//! Clocks and `poll_oneoff`.

use super::super::stream::Stream;
use super::*;

const REALTIME: u64 = 0;
const MONOTONIC: u64 = 1;
const PROCESS_TIME: u64 = 2;
const MILLISECOND: u64 = 1_000_000;
const NEVER: [u64; 5] = after(MONOTONIC, u64::MAX);

const fn after(clock: u64, delay: u64) -> [u64; 5] {
    [0, clock, delay, 0, 0]
}

fn at(clock: u64, time: u64) -> [u64; 5] {
    [0, clock, time, 0, 1]
}

fn readable(fd: impl Into<u64>) -> [u64; 5] {
    [1, fd.into(), 0, 0, 0]
}

fn now(guest: &mut Guest, clock: u64) -> u64 {
    guest.call("clock_time_get", &[clock, 0, RESULT]).unwrap();
    guest.load64(RESULT)
}

/// Each event as its subscription's index, its errno, the bytes available and the hang-up flag.
fn poll(guest: &mut Guest, subscriptions: &[[u64; 5]]) -> Vec<[u64; 4]> {
    let words = (0..).zip(subscriptions).flat_map(|(index, &rest)| [index].into_iter().chain(rest));
    guest.store(IOVECS, &words.flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    guest.call("poll_oneoff", &[IOVECS, BUFFER, subscriptions.len() as u64, RESULT]).unwrap();
    let events = guest.load(BUFFER, 32 * guest.load32(RESULT)).as_chunks::<32>().0;
    let without_kind =
        |[index, error, bytes, flags]: [u64; 4]| [index, error & 0xffff, bytes, flags];
    events.iter().map(abi::words).map(without_kind).collect()
}

#[test]
fn there_are_four_clocks() {
    let mut guest = Guest::new(Wasi::new());
    for clock in 0..4 {
        assert_ne!(now(&mut guest, clock), 0);
        guest.call("clock_res_get", &[clock, RESULT]).unwrap();
    }
    assert_eq!(guest.call("clock_time_get", &[4, 0, RESULT]), Err(Errno::INVAL));
}

#[test]
fn only_the_deadline_that_has_passed_is_reported() {
    let mut guest = Guest::new(Wasi::new());
    for clock in [REALTIME, MONOTONIC] {
        let deadline = now(&mut guest, clock) + MILLISECOND;
        assert_eq!(poll(&mut guest, &[NEVER, at(clock, deadline)]), [[1, 0, 0, 0]]);
        assert!(now(&mut guest, clock) >= deadline);

        let start = now(&mut guest, MONOTONIC);
        assert_eq!(poll(&mut guest, &[after(clock, MILLISECOND), NEVER]), [[0, 0, 0, 0]]);
        assert!(now(&mut guest, MONOTONIC) >= start + MILLISECOND);
    }
}

#[test]
fn a_bad_subscription_is_reported_in_its_event() {
    let mut guest = Guest::new(Wasi::new());
    let events =
        poll(&mut guest, &[NEVER, readable(9_u64), after(PROCESS_TIME, 1), readable(STDIN)]);
    let [badf, notsup] = [Errno::BADF, Errno::NOTSUP].map(|errno| errno.0.into());
    assert_eq!(events, [[1, badf, 0, 0], [2, notsup, 0, 0], [3, 0, 0, 0]]);
    assert_eq!(guest.call("poll_oneoff", &[IOVECS, BUFFER, 0, RESULT]), Err(Errno::INVAL));
}

#[test]
fn a_pipe_is_ready_when_it_has_input_or_is_closed() {
    let (reader, mut writer) = io::pipe().unwrap();
    let host = keep_open(reader);
    let mut guest = Guest::new(Wasi::new().with_stream(STDIN, Stream::HostInput(host)));
    guest.call("fd_fdstat_set_flags", &[STDIN.into(), fdflags::NONBLOCK.into()]).unwrap();
    assert!(!rustix::fs::fcntl_getfl(host).unwrap().contains(rustix::fs::OFlags::NONBLOCK));

    assert_eq!(guest.read(STDIN), Err(Errno::AGAIN));
    assert_eq!(poll(&mut guest, &[readable(STDIN), after(MONOTONIC, 0)]), [[1, 0, 0, 0]]);
    writer.write_all(b"abc").unwrap();
    assert_eq!(poll(&mut guest, &[readable(STDIN), NEVER]), [[0, 0, 3, 0]]);
    assert_eq!(guest.read(STDIN).unwrap(), b"abc");
    drop(writer);
    assert_eq!(poll(&mut guest, &[readable(STDIN), NEVER]), [[0, 0, 0, 1]]);
}
