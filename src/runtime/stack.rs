//! The guest's stack, as seen from outside the dispatch loop: by offsets, and checked.

use super::bulk::Bulk;
use super::{Frame, Header, InstanceId, Ip};

/// The largest frame budget. It keeps every frame size and distance within 31 bits.
pub const MAX_FRAME_BUDGET: usize = 1 << 30;

/// The size of a new stack in bytes. It doubles as needed, up to the budget.
const INITIAL_SIZE: usize = 1024;

/// The bytes past the end of the stack, for the header that a call writes before it checks.
pub(super) const SPARE: usize = size_of::<Header>();

pub type SavedPins = [(f32, f64); 2];

/// A point in a running function.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub instance: InstanceId,
    pub ip: Ip,
    /// The frame's offset in the stack, in bytes.
    pub frame: usize,
}

pub struct Stack {
    pub slots: Vec<u64>,
    /// In bytes.
    budget: usize,
    /// The offset at which a call from the host may start, above any frames that wait for it.
    pub top: usize,
    /// For each frame whose header has no distance, where its caller goes on; nothing for the host.
    pub crossings: Vec<Option<Position>>,
    /// The operation that the innermost frame is in the middle of.
    pub bulk: Option<Bulk>,
    pub pins: SavedPins,
}

impl Stack {
    pub fn new(budget: usize) -> Self {
        Self {
            slots: Vec::new(),
            budget: budget / 8 * 8,
            top: 0,
            crossings: Vec::new(),
            bulk: None,
            pins: SavedPins::default(),
        }
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    /// Makes the stack at least `end` bytes long, if the budget and the host's memory allow it.
    #[inline]
    pub fn reserve(&mut self, end: usize) -> bool {
        end + SPARE <= self.slots.len() * 8 || self.grow(end)
    }

    #[cold]
    fn grow(&mut self, end: usize) -> bool {
        let slots = (end.next_power_of_two().max(INITIAL_SIZE).min(self.budget) + SPARE) / 8;
        let allowed =
            end <= self.budget && self.slots.try_reserve_exact(slots - self.slots.len()).is_ok();
        if allowed {
            self.slots.resize(slots, 0);
        }
        allowed
    }

    /// The slots from a byte offset on.
    #[inline]
    pub fn from(&mut self, offset: usize) -> &mut [u64] {
        &mut self.slots[offset / 8..]
    }

    #[inline]
    pub fn offset_of(&self, frame: Frame) -> usize {
        frame.0.addr() - self.slots.as_ptr().addr()
    }

    #[inline]
    pub fn header(&self, frame: usize) -> Header {
        let (address, rest) = (self.slots[frame / 8], self.slots[frame / 8 + 1]);
        Header::from_slots([address, rest])
    }

    #[inline]
    pub fn set_header(&mut self, frame: usize, header: Header) {
        self.from(frame)[..2].copy_from_slice(&header.to_slots());
    }

    /// The function and position of each frame, from `innermost` out to the call from the host.
    /// A caller's position is within its call instruction.
    pub fn walk(&self, innermost: Position) -> impl Iterator<Item = (u32, Position)> {
        let mut crossings = self.crossings.iter().rev();
        let caller = move |callee: &Position| {
            let resumed = match self.header(callee.frame) {
                Header { distance: 0, .. } => (*crossings.next()?)?,
                Header { distance, return_to, .. } => {
                    Position { ip: return_to, frame: callee.frame - distance as usize, ..*callee }
                }
            };
            Some(Position { ip: resumed.ip.offset(-1), ..resumed })
        };
        std::iter::successors(Some(innermost), caller).map(|at| (self.header(at.frame).func, at))
    }
}
