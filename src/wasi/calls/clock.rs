//! The four clocks.

use rustix::time::{ClockId, Timespec, clock_getres, clock_gettime};

use super::{Errno, Out, Result, Wasi, abi};

pub fn clock_res_get(_: &mut Wasi, memory: &mut [u8], id: u32, out: Out<8>) -> Result {
    out.put(memory, nanoseconds(clock_getres(host_clock(id)?)).to_le_bytes());
    Ok(())
}

pub fn clock_time_get(
    _: &mut Wasi,
    memory: &mut [u8],
    id: u32,
    _precision: u64,
    out: Out<8>,
) -> Result {
    out.put(memory, now(host_clock(id)?).to_le_bytes());
    Ok(())
}

pub(super) fn host_clock(id: u32) -> Result<ClockId> {
    match id {
        0 => Ok(ClockId::Realtime),
        1 => Ok(ClockId::Monotonic),
        2 => Ok(ClockId::ProcessCPUTime),
        3 => Ok(ClockId::ThreadCPUTime),
        _ => Err(Errno::INVAL),
    }
}

pub(super) fn now(clock: ClockId) -> u64 {
    nanoseconds(clock_gettime(clock))
}

pub(super) fn timespec(nanoseconds: u64) -> Timespec {
    const SECOND: u64 = 1_000_000_000;
    Timespec { tv_sec: (nanoseconds / SECOND) as _, tv_nsec: (nanoseconds % SECOND) as _ }
}

fn nanoseconds(time: Timespec) -> u64 {
    abi::timestamp(time.tv_sec, time.tv_nsec as _)
}
