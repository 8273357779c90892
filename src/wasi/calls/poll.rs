//! Waiting for clocks and descriptors.

use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::time::ClockId;

use super::{Array, Errno, Out, Result, Wasi, abi, clock, ensure, rights, stoppable};

const SUBSCRIPTION_BYTES: usize = 48;
const EVENT_BYTES: usize = 32;
/// Bounds the host memory that one call takes.
const MAX_SUBSCRIPTIONS: u32 = 1 << 16;
/// Longer waits are made in parts, so that a change to the wall clock is noticed.
const MAX_WAIT: Duration = Duration::from_secs(10);

const CLOCK: u8 = 0;
const FD_READ: u8 = 1;
const FD_WRITE: u8 = 2;
const ABSOLUTE_TIME: u16 = 1;

struct Subscription {
    userdata: u64,
    kind: u8,
    /// An error is reported at once, in this subscription's event.
    condition: Result<Condition>,
}

#[derive(Clone, Copy)]
enum Condition {
    /// An embedder's reader or writer cannot be asked, so it counts as ready.
    Always,
    Deadline(ClockId, u64),
    /// An index among the descriptors passed to the host's `poll`.
    Polled(usize),
}

#[derive(Default)]
struct Readiness {
    available_bytes: u64,
    hung_up: bool,
}

pub fn poll_oneoff(
    wasi: &mut Wasi,
    memory: &mut [u8],
    subscriptions: u32,
    events: u32,
    count: u32,
    out: Out<4>,
) -> Result {
    ensure((1..=MAX_SUBSCRIPTIONS).contains(&count), Errno::INVAL)?;
    let records = Array::new(memory, subscriptions, count)?.records(memory);
    let events = Array::<EVENT_BYTES>::new(memory, events, count)?;

    // A call that is resumed counts from when it was first made.
    if wasi.progress == 0 {
        wasi.progress = clock::now(ClockId::Monotonic);
    }
    let (start, mut polled) = (wasi.progress, Vec::new());
    let subscriptions = records
        .iter()
        .map(|record| Subscription::decode(wasi, record, start, &mut polled))
        .collect::<Result<Vec<_>>>()?;

    let longest = if wasi.alarm.is_set() { stoppable::TICK } else { MAX_WAIT };
    loop {
        let left = subscriptions.iter().map(Subscription::time_left).map(Duration::from_nanos);
        stoppable::poll(&mut polled, left.fold(longest, Duration::min))?;
        let mut occurred = 0;
        for event in subscriptions.iter().filter_map(|subscription| subscription.event(&polled)) {
            events.records_mut(memory)[occurred] = event;
            occurred += 1;
        }
        if occurred > 0 {
            return out.put_size(memory, occurred);
        }
        stoppable::check(&wasi.alarm)?;
    }
}

impl Subscription {
    /// Adds the descriptor that `record` waits for, if any, to `polled`.
    fn decode<'a>(
        wasi: &'a Wasi,
        record: &[u8; SUBSCRIPTION_BYTES],
        start: u64,
        polled: &mut Vec<PollFd<'a>>,
    ) -> Result<Self> {
        let [userdata, kind, subject, timeout, _precision, flags] = abi::words(record);
        let (kind, subject) = (kind as u8, subject as u32);
        let mut watch = |needed, interest| {
            let descriptor = wasi.table.get(subject, needed | rights::POLL_FD_READWRITE)?;
            Ok(descriptor.host_fd().map_or(Condition::Always, |host| {
                polled.push(PollFd::from_borrowed_fd(host, interest));
                Condition::Polled(polled.len() - 1)
            }))
        };
        let condition = match kind {
            CLOCK => deadline(subject, timeout, flags as u16, start),
            FD_READ => watch(rights::FD_READ, PollFlags::IN),
            FD_WRITE => watch(rights::FD_WRITE, PollFlags::OUT),
            _ => return Err(Errno::INVAL),
        };
        Ok(Self { userdata, kind, condition })
    }

    /// How long this subscription lets the call sleep, in nanoseconds.
    fn time_left(&self) -> u64 {
        match self.condition {
            Ok(Condition::Always) | Err(_) => 0,
            Ok(Condition::Deadline(id, time)) => time.saturating_sub(clock::now(id)),
            Ok(Condition::Polled(_)) => u64::MAX,
        }
    }

    fn event(&self, polled: &[PollFd]) -> Option<[u8; EVENT_BYTES]> {
        let Readiness { available_bytes, hung_up } = match self.condition {
            Ok(Condition::Polled(index)) => self.readiness(&polled[index])?,
            _ => (self.time_left() == 0).then(Readiness::default)?,
        };
        let error_and_kind = u64::from(Errno::code(self.condition)) | u64::from(self.kind) << 16;
        Some(abi::record([self.userdata, error_and_kind, available_bytes, hung_up.into()]))
    }

    /// A descriptor in error is ready too: the guest's next read or write says what is wrong.
    fn readiness(&self, polled: &PollFd) -> Option<Readiness> {
        let happened = polled.revents();
        (!happened.is_empty()).then(|| Readiness {
            available_bytes: match self.kind {
                FD_READ => rustix::io::ioctl_fionread(polled.as_fd()).unwrap_or(0),
                _ => 0,
            },
            hung_up: happened.intersects(PollFlags::HUP | PollFlags::ERR),
        })
    }
}

fn deadline(id: u32, timeout: u64, flags: u16, start: u64) -> Result<Condition> {
    let id = clock::host_clock(id)?;
    // A guest that waits uses no CPU time, so those clocks would never get there.
    ensure(matches!(id, ClockId::Realtime | ClockId::Monotonic), Errno::NOTSUP)?;
    match flags {
        0 => Ok(Condition::Deadline(ClockId::Monotonic, start.saturating_add(timeout))),
        ABSOLUTE_TIME => Ok(Condition::Deadline(id, timeout)),
        _ => Err(Errno::INVAL),
    }
}
